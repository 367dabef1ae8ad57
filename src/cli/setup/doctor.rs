//! `firegate doctor`.

use std::collections::HashSet;
use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::cli::{Exit, Output};
use crate::fire::Workspace;
use crate::model::{named_enum, text};
use crate::pipeline;
use crate::proof::finish;
use crate::report::{self, BAD, Format, GOOD, Report, WARN};
use crate::setup::doctor::{self, Check, Status};

/// Prove that protection is live, and say how to mend what is not
///
/// It sends a harmless probe through each installed hook, and checks the git hooks, the hosts'
/// trust and off switches, the config, the state and the tracker. It changes nothing, and exits 1
/// if a check fails.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate doctor --json")]
pub(in crate::cli) struct Arguments {
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    #[command(flatten)]
    output: Output,
}

/// The state of firegate in one work tree.
#[derive(Serialize, JsonSchema)]
pub(super) struct Diagnosis {
    /// `healthy`, or `unhealthy` if a check failed.
    kind: DiagnosisKind,
    checks: Vec<Check>,
}

named_enum! {
    pub enum DiagnosisKind { Healthy, Unhealthy }
}

impl Arguments {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        let layout = Workspace::layout_here()?;
        let mut checks = doctor::examine(&layout, &crate::cli::records::all());
        // If the work tree cannot be opened, the checks above say why.
        checks.extend(Workspace::open(layout).iter().flat_map(check_pipeline));
        // One fault can stop several checks.
        let mut seen = HashSet::new();
        checks.retain(|check| check.status != Status::Fail || seen.insert(check.detail.clone()));
        let is_healthy = checks.iter().all(|check| check.status != Status::Fail);
        let diagnosis = Diagnosis {
            kind: if is_healthy { DiagnosisKind::Healthy } else { DiagnosisKind::Unhealthy },
            checks,
        };
        report::emit(if self.json { Format::Json } else { self.output.format() }, &diagnosis)?;
        Ok(if is_healthy { Exit::Ok } else { Exit::Error })
    }
}

/// The tracker, and what runs have left behind.
fn check_pipeline(workspace: &Workspace) -> Vec<Check> {
    let tracker = pipeline::health(workspace).into_iter().map(|checkup| match checkup.found {
        Ok(detail) => Check::ok(checkup.name, detail),
        Err(error) => {
            let failed = Check::of_error(checkup.name, &format!("{error:#}"));
            if checkup.is_optional { Check { status: Status::Warn, ..failed } } else { failed }
        }
    });
    let locks = workspace.store.issues().unwrap_or_default().into_iter().filter_map(|issue| {
        match pipeline::Lock::live(workspace, &issue) {
            Ok(lock) => lock.map(|(lock, _)| {
                let detail = format!("a run in {} holds {issue}", lock.worktree.display());
                Check::warn(
                    "lock",
                    detail,
                    format!("if that run is dead, run `firegate cleanup {issue}` there"),
                )
            }),
            Err(error) => Some(Check::of_error("lock", &format!("{error:#}"))),
        }
    });
    let finish = finish::is_under_way(workspace).unwrap_or(false).then(|| {
        Check::warn(
            "finish",
            "a `finish` is running here, or was cut short",
            "if it is dead, run `firegate finish` again",
        )
    });
    tracker.chain(locks).chain(finish).collect()
}

fn line(check: &Check) -> String {
    let (style, word) = match check.status {
        Status::Ok => (GOOD, "ok"),
        Status::Warn => (WARN, "warn"),
        Status::Fail => (BAD, "FAIL"),
    };
    let detail: Vec<_> = check.detail.lines().map(text::plain).collect();
    let fix = check
        .fix
        .as_ref()
        .map(|fix| format!("\n{:19}fix: {}", "", text::plain(fix)))
        .unwrap_or_default();
    format!(
        "{style}{word:4}{style:#} {:13} {}{fix}",
        text::plain(&check.name),
        detail.join(&format!("\n{:19}| ", ""))
    )
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.checks.iter().try_for_each(|check| writeln!(f, "{}", line(check)))?;
        match self.findings().len() {
            0 => writeln!(f, "{GOOD}Protection is live.{GOOD:#}"),
            failed => writeln!(f, "{BAD}{} failed.{BAD:#}", text::counted(failed, "check")),
        }
    }
}

impl Report for Diagnosis {
    fn findings(&self) -> Vec<String> {
        self.checks.iter().filter(|check| check.status == Status::Fail).map(line).collect()
    }
}
