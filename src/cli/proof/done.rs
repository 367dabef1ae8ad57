use std::path::{Path, PathBuf};

use super::here::Here;
use crate::cli::{Exit, Output};
use crate::proof::{GapKind, done};
use crate::{account, os};

/// End the fire if all is proved, or list what is missing
///
/// It passes if the diff is in scope and not empty, the gates are green on these very files, each
/// acceptance criterion has evidence, and any required review has passed. The exit code is 6 for
/// drift and 4 for anything else that is missing.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate done --evidence /tmp/evidence.md")]
pub(in crate::cli) struct Done {
    #[command(flatten)]
    here: Here,
    /// A file outside the work tree, or - for stdin, with an entry for each criterion under its
    /// number or its text. For a read-only fire, a link to the result
    #[arg(long, value_name = "FILE")]
    evidence: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

impl Done {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        let workspace = self.here.workspace()?;
        let mut report =
            done::done(&workspace, self.evidence.as_deref().map(read).transpose()?.as_deref())?;
        account::keep(&workspace);
        let file = self.evidence.and_then(|file| file.canonicalize().ok());
        if let Some(path) =
            file.as_ref().and_then(|file| file.strip_prefix(&workspace.layout.root).ok()?.to_str())
        {
            report.point_out_evidence(path);
        }
        let exit = if report.missing.is_empty() {
            Exit::Ok
        } else if report.lacks(GapKind::Scope) {
            Exit::Exceeded
        } else {
            Exit::Failed
        };
        self.output.emit(&report, exit)
    }
}

fn read(argument: &Path) -> anyhow::Result<String> {
    match argument.to_str().filter(|argument| done::is_link(argument)) {
        Some(link) => Ok(link.to_owned()),
        None => os::read_input(argument),
    }
}
