//! The programs whose arguments need code. Their options are still in the tables.

pub(super) mod archives;
mod awk;
mod batches;
mod comparing;
mod copies;
mod databases;
mod decoding;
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
use super::{elsewhere, search};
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
            Self::Awk
                | Self::Flock
                | Self::Parallel
                | Self::Perl
                | Self::Ssh
                | Self::Sudo
                | Self::Xargs
        )
    }

    pub fn describe(self, call: &mut Invocation, args: &Args) {
        let describe = match self {
            Self::ApplyPatch => patches::apply_patch,
            Self::Awk => awk::awk,
            Self::Base64 => decoding::base64,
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
            Self::Mongo => databases::mongo,
            Self::Move => copies::rename,
            Self::Openssl => decoding::openssl,
            Self::Parallel => xargs::parallel,
            Self::Patch => patches::patch,
            Self::Perl => sed::perl,
            Self::Printf => printing::printf,
            Self::Redis => databases::redis,
            Self::Ripgrep => search::ripgrep,
            Self::Rsync => rsync::rsync,
            Self::Sed => sed::sed,
            Self::Shell => shells::shell,
            Self::Silver => search::silver,
            Self::Socket => elsewhere::socket,
            Self::Sql => databases::sql,
            Self::Sqlite => databases::sqlite,
            Self::Ssh => elsewhere::ssh,
            Self::Sudo => shells::sudo,
            Self::Tar => archives::tar,
            Self::Tee => printing::tee,
            Self::Tmux => shells::tmux,
            Self::Unzip => archives::unzip,
            Self::Wget => downloads::wget,
            Self::Xargs => xargs::xargs,
            Self::Xxd => decoding::xxd,
            Self::Zip => archives::zip,
        };
        describe(call, args);
    }
}
