//! Arguments and wording that several steps share.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use anyhow::ensure;

use crate::fire::Workspace;
use crate::model::{IssueId, Refusal, text};
use crate::os;
use crate::pipeline::halting::Reach;
use crate::pipeline::{Run, Schedule};
use crate::policy::settings::Span;
use crate::report::{FAINT, Spinner, WARN};
use crate::store::Store;
use crate::store::audit::LogEntry;
use crate::tracker::Comment;

pub const HOUR: Duration = Duration::from_secs(3_600);

#[derive(clap::Args)]
pub struct Polling {
    /// Give up after this long, such as 90s or 2h; 0 looks once [default: 24h for a person, 1h for
    /// CI]
    #[arg(long, value_name = "TIME")]
    timeout: Option<Span>,
    /// Look this often
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = interval)]
    interval: Duration,
}

fn interval(typed: &str) -> Result<Duration, String> {
    Some(typed.parse::<Span>()?.0)
        .filter(|length| !length.is_zero())
        .ok_or("give it a length, such as 30s".into())
}

impl Polling {
    pub fn wait<T>(&self, default_timeout: Duration, poll: impl FnOnce(&Schedule) -> T) -> T {
        let spinner = Spinner::new();
        let timeout = self.timeout.map_or(default_timeout, |timeout| timeout.0);
        poll(&Schedule {
            timeout,
            interval: self.interval,
            show: &|awaited| spinner.show(&text::plain(awaited)),
        })
    }
}

#[derive(clap::Args)]
pub struct Pull {
    /// The pull request or merge request: 7, #7 or its address
    #[arg(value_name = "PR", value_parser = pull_number)]
    pub number: u64,
    /// Its issue [default: the one running here]
    #[arg(long)]
    pub issue: Option<IssueId>,
}

fn pull_number(typed: &str) -> Result<u64, String> {
    let number = ["/pull/", "/merge_requests/", "/pull-requests/"]
        .iter()
        .find_map(|page| typed.split_once(page))
        .and_then(|(_, rest)| rest.split(['/', '#', '?']).next())
        .unwrap_or(typed);
    number
        .trim_start_matches(['#', '!'])
        .parse()
        .map_err(|_| "write 7, #7 or the pull request's address".into())
}

#[derive(clap::Args)]
pub struct IssueOrAll {
    /// The issue [default: the one running here, or else all]
    issue: Option<IssueId>,
    /// Every issue, in every work tree of this repository
    #[arg(long, conflicts_with = "issue")]
    all: bool,
}

impl From<IssueOrAll> for Reach {
    fn from(IssueOrAll { issue, all }: IssueOrAll) -> Self {
        issue.map_or(if all { Self::All } else { Self::Here }, Self::Issue)
    }
}

/// Runs a step on an issue in the current work tree, and logs how it ended.
pub fn run_step<R: Step>(
    event: &str,
    issue: Option<IssueId>,
    step: impl FnOnce(&Run) -> anyhow::Result<R>,
) -> anyhow::Result<R> {
    let workspace = Workspace::here()?;
    let run = Run::new(&workspace, issue.clone());
    let issue = run.as_ref().map_or(issue, |run| Some(run.issue.clone()));
    logged(&workspace.store, event, issue.as_ref(), run.and_then(|run| step(&run)))
}

/// The report of a pipeline step, as the log needs it.
pub trait Step {
    /// The word for how it ended.
    fn outcome(&self) -> String;

    /// The issue, for a step that finds its own.
    fn issue(&self) -> Option<&IssueId> {
        None
    }
}

/// Logs how a step ended: its outcome, or the cause of its failure.
pub fn logged<R: Step>(
    store: &Store,
    event: &str,
    issue: Option<&IssueId>,
    ended: anyhow::Result<R>,
) -> anyhow::Result<R> {
    store.log(&match &ended {
        Ok(report) => LogEntry::outcome(event, issue.or(report.issue()), report.outcome()),
        Err(error) => LogEntry::outcome(event, issue, Refusal::cause_of(error)),
    });
    ended
}

/// The text of a file, or of stdin for `-`.
pub fn read_text(path: &Path) -> anyhow::Result<String> {
    let content = os::read_input(path)?;
    ensure!(
        !content.trim().is_empty(),
        "{} is empty: write the text into it first",
        path.display()
    );
    Ok(content)
}

/// Somebody's text, set off so that none of its lines passes for one of ours.
pub fn quote(f: &mut fmt::Formatter<'_>, words: &str) -> fmt::Result {
    words.lines().try_for_each(|line| {
        writeln!(f, "  {FAINT}|{FAINT:#} {}", text::plain(&line.replace('\t', "    ")))
    })
}

pub fn quote_comments(f: &mut fmt::Formatter<'_>, comments: &[Comment]) -> fmt::Result {
    comments.iter().try_for_each(|comment| {
        let author = comment
            .author
            .as_ref()
            .map(|author| format!(" by {}", text::plain(author)))
            .unwrap_or_default();
        writeln!(f, "comment{author}, {} ago:", comment.created_at.rough_age())?;
        quote(f, &comment.body)
    })
}

pub fn warning_lines(warnings: &[String]) -> Vec<String> {
    warnings
        .iter()
        .map(|warning| format!("{WARN}warning:{WARN:#} {}", text::plain(warning)))
        .collect()
}

pub fn write_warnings(f: &mut fmt::Formatter<'_>, warnings: &[String]) -> fmt::Result {
    warning_lines(warnings).iter().try_for_each(|line| writeln!(f, "{line}"))
}
