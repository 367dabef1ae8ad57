use std::env;
use std::path::PathBuf;

use crate::cli::{Exit, Output};
use crate::gate::Workspace;
use crate::gate::changes::Target;
use crate::gate::changes::check::{Description, Outcome, Request, check};
use crate::model::IssueId;
use crate::pipeline::fire::IssueText;
use crate::report::diff::DiffReport;

/// Check the changes since the base against the scope
///
/// It judges the net change from the merge base, and searches every new commit for secrets. It exits 6
/// if a change is not allowed, and 3 if there is no scope. It never changes the repository.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate diff-verify ACME-42 --base origin/main --from-description issue.md")]
pub struct DiffVerify {
    /// The issue [default: the fire armed here]
    issue: Option<IssueId>,
    /// The branch that the work will land on [default: the fire's base, else the remote's default branch]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// The commit to judge [default: HEAD]
    #[arg(long, value_name = "REF", group = "target")]
    head: Option<String>,
    /// Judge what would be committed
    #[arg(long, group = "target")]
    staged: bool,
    /// Judge unstaged and untracked files too
    #[arg(long, group = "target")]
    worktree: bool,
    /// Read the scope from this Markdown file, or from stdin for -
    #[arg(long, value_name = "FILE")]
    from_description: Option<PathBuf>,
    /// With no scope, check secrets alone
    #[arg(long)]
    optional: bool,
    #[command(flatten)]
    output: Output,
}

impl DiffVerify {
    pub fn run(self) -> anyhow::Result<Exit> {
        let target = match self.head {
            Some(rev) => Target::Commit(rev),
            None if self.staged => Target::Staged,
            None if self.worktree => Target::WorkTree,
            None => Target::Head,
        };
        let text = self.from_description.as_deref().map(IssueText::from_file).transpose()?;
        let description = text.map(|IssueText { origin, text, .. }| Description { origin, text });
        let layout = Workspace::layout_here()?;
        let root = Some(layout.root.clone()).filter(|root| env::current_dir().is_ok_and(|dir| dir != *root));
        let outcome = check(
            layout,
            Request { issue: self.issue, base: self.base, target, description, optional: self.optional },
        )?;
        let exit = match &outcome {
            Outcome::NoScope(_) => Exit::Stopped,
            Outcome::Scoped(_, verified) | Outcome::SecretsOnly(verified) if verified.is_clean() => Exit::Ok,
            _ => Exit::Exceeded,
        };
        self.output.emit(&DiffReport::new(outcome, root.as_deref()), exit)
    }
}
