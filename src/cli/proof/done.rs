use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::Here;
use crate::cli::{Exit, Output};
use crate::pipeline::proof::{GapKind, done};

const MAX_SIZE: u64 = 1 << 20;

/// End the fire if all is proved, or list what is missing
///
/// It passes if the diff is in scope and not empty, the gates are green on these very files, each acceptance
/// criterion has evidence, and any required review has passed. The exit code is 6 for drift and 4 for
/// anything else that is missing.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate done --evidence - <<'END'\n  \
    1. tests/renew.test.ts renews twice\n  2. `npm test -- refuses` passes\n  END")]
pub(in crate::cli) struct Done {
    #[command(flatten)]
    here: Here,
    /// A file outside the work tree, or - for stdin, with an entry for each criterion under its number or its
    /// text. For a read-only fire, a link to the result
    #[arg(long, value_name = "FILE")]
    evidence: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

impl Done {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        let workspace = self.here.workspace()?;
        let report = done::done(&workspace, self.evidence.as_deref().map(read).transpose()?.as_deref())?;
        let exit = match () {
            () if report.missing.is_empty() => Exit::Ok,
            () if report.lacks(GapKind::Scope) => Exit::Exceeded,
            () => Exit::Failed,
        };
        self.output.emit(&report, exit)
    }
}

fn read(argument: &Path) -> anyhow::Result<String> {
    if let Some(link) = argument.to_str().filter(|argument| done::is_link(argument)) {
        return Ok(link.to_owned());
    }
    let mut bytes = Vec::new();
    let mut read = |source: &mut dyn Read| source.take(MAX_SIZE + 1).read_to_end(&mut bytes);
    let size = if argument == "-" {
        read(&mut io::stdin())
    } else {
        File::open(argument).and_then(|mut file| read(&mut file))
    };
    let size = size.with_context(|| format!("cannot read the evidence from {}", argument.display()))?;
    ensure!(size as u64 <= MAX_SIZE, "the evidence is larger than 1 MiB: link to long output, and do not quote it");
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
