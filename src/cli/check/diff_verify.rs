use std::env;
use std::path::PathBuf;

use crate::check::{self, Description, Outcome, Request, pull_request};
use crate::cli::Exit;
use crate::diff::Target;
use crate::fire::{IssueText, Workspace};
use crate::model::IssueId;
use crate::report::diff::{DiffReport, failure_annotation, failure_code_quality};
use crate::report::{self, Report};

/// Check the changes since the base against the scope
///
/// It judges the net change from the merge base, and searches every new commit for secrets. It
/// exits 6 if a change is not allowed, and 3 if there is no scope. It never changes the repository.
///
/// In a pull-request job of GitHub, GitLab or Bitbucket it needs no arguments: it finds the base,
/// the head and the issue, and reads the policy from the base commit.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate diff-verify ACME-42 --base origin/main \
                        --from-description issue.md")]
pub struct DiffVerify {
    /// The issue [default: the fire armed here, or the one that the pull request names]
    // As typed: in CI the work tree's config has no say in which issue this is.
    #[arg(value_parser = str::parse::<IssueId>)]
    issue: Option<IssueId>,
    /// The branch that the work will land on [default: the fire's base, else the remote's default
    /// branch]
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
    /// Honour the comments that allow widenings on this pull request [default: the job's own]
    #[arg(long, value_name = "NUMBER", requires = "base")]
    pull_request: Option<u64>,
    /// How to print the report [default: text on a terminal, JSON in a pipe]
    #[arg(long, value_enum)]
    format: Option<Format>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// Annotations for GitHub Actions, and the job's summary
    Github,
    /// GitLab's Code Quality report, with the text on stderr
    Gitlab,
    /// SARIF 2.1.0
    Sarif,
    Markdown,
}

impl DiffVerify {
    pub fn run(self) -> anyhow::Result<Exit> {
        let format = self.format;
        match self.judge() {
            Ok((report, exit)) => print(&report, format).map(|()| exit),
            Err(error) if format == Some(Format::Github) => {
                report::print(failure_annotation(&error)).and(Err(error))
            }
            Err(error) if format == Some(Format::Gitlab) => {
                report::print(failure_code_quality(&error)).and(Err(error))
            }
            Err(error) => Err(error),
        }
    }

    fn judge(self) -> anyhow::Result<(DiffReport, Exit)> {
        let target = match self.head {
            Some(rev) => Target::Commit(rev),
            None if self.staged => Target::Staged,
            None if self.worktree => Target::WorkTree,
            None => Target::Head,
        };
        let text = self.from_description.as_deref().map(IssueText::from_file).transpose()?;
        let description = text.map(|IssueText { origin, text, .. }| Description { origin, text });
        let layout = Workspace::layout_here()?;
        let root = Some(layout.root.clone())
            .filter(|root| env::current_dir().is_ok_and(|dir| dir != *root));
        let request = Request {
            issue: self.issue,
            base: self.base,
            target,
            description,
            optional: self.optional,
            pull_request: self.pull_request,
        };
        let (outcome, pull) = check::diff_verify(layout.clone(), &request)?;
        let Outcome::Judged { verified, .. } = &outcome else {
            return Ok((DiffReport::new(outcome, pull, None), Exit::Stopped));
        };
        let exit = if verified.is_clean() { Exit::Ok } else { Exit::Exceeded };
        let has_places =
            matches!(self.format, Some(Format::Github | Format::Gitlab | Format::Sarif));
        let lines = has_places
            .then(|| pull_request::first_changed_lines(&layout, verified))
            .transpose()?
            .unwrap_or_default();
        // A path on the runner means nothing where the reader will type the undo.
        let root = root.filter(|_| pull.is_none());
        Ok((DiffReport::new(outcome, pull, root.as_deref()).anchored(&lines), exit))
    }
}

fn print(diff: &DiffReport, format: Option<Format>) -> anyhow::Result<()> {
    match format {
        None => report::emit(report::Format::for_stdout(), diff),
        Some(Format::Text) => report::emit(report::Format::Text, diff),
        Some(Format::Json) => report::emit(report::Format::Json, diff),
        Some(Format::Markdown) => report::print(diff.markdown()),
        Some(Format::Gitlab) => {
            report::warn(diff);
            report::print(diff.code_quality())
        }
        Some(Format::Sarif) => {
            report::warn(diff.findings().join("\n"));
            report::print(diff.sarif())
        }
        Some(Format::Github) => {
            let summary = env::var_os("GITHUB_STEP_SUMMARY").filter(|file| !file.is_empty());
            // The verdict stands without its summary.
            if let Some(Err(error)) = summary.map(|file| diff.append_summary(file.as_ref())) {
                report::warn(format!("note: {error:#}"));
            }
            report::print(diff.annotations())
        }
    }
}
