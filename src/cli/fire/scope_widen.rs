use std::ffi::OsString;

use crate::cli::{Exit, Output, caller};
use crate::fire::{self, WidenRequest};
use crate::model::IssueId;

/// Add paths to the armed scope, on the record
///
/// Naming an excluded path lifts its exclusion. The widening lasts until the fire is armed again.
/// Later commits carry it to CI, where it passes once a person posts the comment that this prints.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate scope-widen --path src/util/dates.ts --reason 'The \
                        bug is in the parser'")]
pub struct ScopeWiden {
    /// Refuse if another issue is armed [default: the fire armed here]
    issue: Option<IssueId>,
    /// A file, directory or glob; ./ is the current directory and / the repository's root
    #[arg(long = "path", value_name = "GLOB", required = true)]
    paths: Vec<OsString>,
    /// Why, for `status`, the log and the commits
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// Also lift this rule on those paths, for this fire
    #[arg(long, value_name = "RULE")]
    waive: Vec<String>,
    /// Widen even if another live fire's scope holds the paths
    #[arg(long)]
    allow_overlap: bool,
    #[command(flatten)]
    output: Output,
}

impl ScopeWiden {
    pub fn run(self) -> anyhow::Result<Exit> {
        let Self { issue, paths, reason, waive, allow_overlap, output } = self;
        // A name that is not UTF-8 is matched in this form too.
        let paths = paths.iter().map(|path| path.to_string_lossy().into_owned()).collect();
        output.emit(
            &fire::widen(
                &caller::workspace()?,
                WidenRequest { issue, paths, reason, waive, allow_overlap },
            )?,
            Exit::Ok,
        )
    }
}
