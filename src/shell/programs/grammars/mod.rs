//! The programs whose arguments need code. Their options are still in the tables.

mod archives;
mod awk;
mod batches;
mod comparing;
mod copies;
mod downloads;
mod find;
mod jq;
mod patches;
mod printing;
mod rsync;
mod sed;
mod shells;
mod xargs;

use super::invocation::Invocation;
use super::options::Args;
use super::search;
use crate::shell::table::Grammar;

impl Grammar {
    /// Whether it takes every argument as an operand, because its options follow no common rule.
    pub fn reads_options(self) -> bool {
        matches!(self, Self::Echo | Self::Printf | Self::Find | Self::Shell)
    }

    /// Whether its options end at the first operand.
    pub fn wraps(self) -> bool {
        matches!(
            self,
            Self::Awk | Self::Flock | Self::Parallel | Self::Perl | Self::Sudo | Self::Xargs
        )
    }

    pub fn describe(self, call: &mut Invocation, args: &Args) {
        let describe = match self {
            Self::ApplyPatch => patches::apply_patch,
            Self::Awk => awk::awk,
            Self::Basename => printing::basename,
            Self::Cat => printing::cat,
            Self::Compress => archives::compress,
            Self::Copy => copies::copy,
            Self::Curl => downloads::curl,
            Self::Cut => printing::cut,
            Self::Dd => copies::dd,
            Self::Diff => comparing::diff,
            Self::Dirname => printing::dirname,
            Self::Echo => printing::echo,
            Self::Find => find::find,
            Self::Flock => shells::flock,
            Self::Grep => search::grep,
            Self::Jq => jq::jq,
            Self::Link => copies::link,
            Self::Move => copies::rename,
            Self::Parallel => xargs::parallel,
            Self::Patch => patches::patch,
            Self::Perl => sed::perl,
            Self::Printf => printing::printf,
            Self::Ripgrep => search::ripgrep,
            Self::Rsync => rsync::rsync,
            Self::Sed => sed::sed,
            Self::Shell => shells::shell,
            Self::Silver => search::silver,
            Self::Sudo => shells::sudo,
            Self::Tar => archives::tar,
            Self::Tee => printing::tee,
            Self::Unzip => archives::unzip,
            Self::Wget => downloads::wget,
            Self::Xargs => xargs::xargs,
            Self::Zip => archives::zip,
        };
        describe(call, args);
    }
}
