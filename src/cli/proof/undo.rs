use std::path::PathBuf;

use crate::check::before_call;
use crate::cli::{Exit, Output};
use crate::proof::undo::{self, UndoneKind};

/// Save drift, then put it back: on disk, in the index and in commits
///
/// Work in scope stays, and so do a person's changes. Committed drift is taken back by a new
/// commit. What is replaced shows in `firegate checkpoint --list`.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate undo src/billing/invoice.ts")]
pub(in crate::cli) struct Undo {
    /// Files or directories [default: all drift since arming]
    paths: Vec<PathBuf>,
    /// With no fire: the revision whose version the paths go back to
    #[arg(long, value_name = "REF", requires = "paths")]
    base: Option<String>,
    #[command(flatten)]
    output: Output,
}

impl Undo {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        let (workspace, paths) = before_call::locate(&self.paths)?;
        let undone = undo::undo(&workspace, &paths, self.base.as_deref())?;
        self.output.emit(
            &undone,
            if undone.kind == UndoneKind::Partial { Exit::Exceeded } else { Exit::Ok },
        )
    }
}
