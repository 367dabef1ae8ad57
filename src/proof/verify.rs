//! `verify`: running the project's gates, and pinning each result to a tree and to the gate's
//! definition.

use std::fmt;
use std::path::Path;
use std::time::Instant;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::process;
use super::steps::{log, paths_of};
use crate::fire::Workspace;
use crate::git::Oid;
use crate::model::text::listed;
use crate::model::{RepoPath, Timestamp, named_enum, text};
use crate::policy::settings::Gate;
use crate::report::{BAD, GOOD, Report, Spinner, WARN};
use crate::store::Record;
use crate::webhook::{Event, EventKind};

/// The last lines of a failed gate's output that a report shows.
const LINES_SHOWN: usize = 60;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum GateState {
    Passed,
    Failed,
    TimedOut,
    /// It last ran on another tree, or as another command.
    Stale,
    NotRun,
}

impl fmt::Display for GateState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::TimedOut => "timed out",
            Self::Stale => "stale",
            Self::NotRun => "not run",
        })
    }
}

/// The latest result of each gate in one work tree. It holds no output.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct GateResults {
    results: Vec<GateResult>,
}

impl Record for GateResults {
    const NAME: &'static str = "gates";
    const REPAIR: &'static str = "run `firegate verify`";
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
struct GateResult {
    name: String,
    /// The digest of the gate's definition.
    definition: String,
    /// The work tree when the gate started.
    tree: Oid,
    state: GateState,
    at: Timestamp,
}

impl GateResults {
    pub(super) fn load(workspace: &Workspace) -> anyhow::Result<Self> {
        Ok(workspace.tree_records().load()?.unwrap_or_default())
    }

    pub(super) fn save(&self, workspace: &Workspace) -> anyhow::Result<()> {
        workspace.tree_records().save(self)
    }

    pub(super) fn state_of(&self, gate: &Gate, tree: Oid) -> GateState {
        let definition = definition(gate);
        match self
            .results
            .iter()
            .rfind(|result| result.definition == definition && result.tree == tree)
        {
            Some(result) => result.state,
            None if self.results.iter().any(|result| result.name == gate.name) => GateState::Stale,
            None => GateState::NotRun,
        }
    }
}

fn definition(gate: &Gate) -> String {
    text::digest(serde_json::json!(gate).to_string())
}

/// How one gate fared.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GateRun {
    pub name: String,
    /// On the tree that the run left behind.
    pub state: GateState,
    /// Missing if it was killed, or did not start.
    pub exit_code: Option<i32>,
    pub seconds: f64,
    /// The files that it changed, git-ignored ones aside.
    pub changed: Vec<RepoPath>,
    /// The end of what a failed gate printed.
    pub output: Option<String>,
}

impl GateRun {
    pub fn is_green(&self) -> bool {
        self.state == GateState::Passed
    }
}

impl fmt::Display for GateRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let style = match self.state {
            GateState::Passed => GOOD,
            GateState::Stale => WARN,
            _ => BAD,
        };
        write!(
            f,
            "{style}{:9}{style:#} {} ({:.1}s",
            self.state,
            text::plain(&self.name),
            self.seconds
        )?;
        self.exit_code
            .filter(|code| *code != 0)
            .map_or(Ok(()), |code| write!(f, ", exit {code}"))?;
        f.write_str(")")?;
        if !self.changed.is_empty() {
            write!(
                f,
                "\n  It changed {}. Keep or git-ignore that, and run the gates again.",
                listed(&self.changed)
            )?;
        }
        let mut lines = self.output.iter().flat_map(|output| output.lines());
        lines.try_for_each(|line| write!(f, "\n  | {}", text::plain(&line.replace('\t', "    "))))
    }
}

/// Every gate's run on the work tree as it is now.
pub(super) struct Round {
    pub(super) runs: Vec<GateRun>,
    pub(super) results: GateResults,
    /// The work tree after the last gate.
    pub(super) tree: Oid,
}

/// Runs every gate, whether or not an earlier one failed. Nothing is recorded.
pub(super) fn run_all(workspace: &Workspace) -> anyhow::Result<Round> {
    workspace.policy().require_trusted("gate")?;
    let repo = workspace.repo()?;
    let spinner = Spinner::new();
    let mut round =
        Round { runs: Vec::new(), results: GateResults::default(), tree: repo.work_tree_id()? };
    for gate in &workspace.policy().settings.gate {
        spinner.show(&format!("running {}", gate.name));
        let mut run = run_one(&workspace.layout.root, gate);
        let tree = round.tree;
        round.tree = repo.work_tree_id()?;
        run.changed = paths_of(repo.diff_trees(Some(tree), Some(round.tree))?);
        let name = gate.name.clone();
        let definition = definition(gate);
        round.results.results.push(GateResult {
            name,
            definition,
            tree,
            state: run.state,
            at: Timestamp::now(),
        });
        round.runs.push(run);
    }
    for (run, result) in round.runs.iter_mut().zip(&round.results.results) {
        if run.is_green() && result.tree != round.tree {
            run.state = GateState::Stale;
        }
    }
    Ok(round)
}

pub fn run_one(dir: &Path, gate: &Gate) -> GateRun {
    let started = Instant::now();
    let (state, exit_code, output) =
        match process::run(&gate.run, dir, gate.timeout.map(|span| span.0)) {
            Ok(process::Ended { status: Some(status), .. }) if status.success() => {
                (GateState::Passed, Some(0), None)
            }
            Ok(process::Ended { status: Some(status), output }) => {
                (GateState::Failed, status.code(), Some(output))
            }
            Ok(process::Ended { status: None, output }) => {
                (GateState::TimedOut, None, Some(output))
            }
            Err(error) => {
                let program = gate.run.first().map_or("", String::as_str);
                let hint = "`run` lists a program and its arguments, and no shell reads them";
                (
                    GateState::Failed,
                    None,
                    Some(format!("cannot start {program:?}: {error}; {hint}")),
                )
            }
        };
    let seconds = started.elapsed().as_millis() as f64 / 1000.0;
    let output = output.as_deref().map(last_lines);
    GateRun { name: gate.name.clone(), state, exit_code, seconds, changed: Vec::new(), output }
}

fn last_lines(output: &str) -> String {
    let colourless = anstream::adapter::strip_str(output).to_string();
    let lines: Vec<_> = colourless.trim_end().lines().collect();
    lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n")
}

/// The gates' results on one tree.
#[derive(Serialize, JsonSchema)]
pub struct Verification {
    /// `ok`, `gates-failed`, or `no-gates` if none is configured.
    pub kind: VerificationKind,
    /// The work tree, untracked files included, as a git tree id.
    pub tree: Oid,
    pub gates: Vec<GateRun>,
}

named_enum! {
    pub enum VerificationKind { Ok, GatesFailed, NoGates }
}

impl Verification {
    pub fn is_green(&self) -> bool {
        self.gates.iter().all(GateRun::is_green)
    }
}

impl fmt::Display for Verification {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.gates.is_empty() {
            return f.write_str(
                "There is no gate to run: a person adds [[gate]] tables to .firegate.toml.",
            );
        }
        self.gates.iter().try_for_each(|run| writeln!(f, "{run}"))
    }
}

impl Report for Verification {
    fn findings(&self) -> Vec<String> {
        failures(&self.gates).collect()
    }
}

pub(super) fn failures(runs: &[GateRun]) -> impl Iterator<Item = String> {
    runs.iter().filter(|run| !run.is_green()).map(ToString::to_string)
}

pub fn verify(workspace: &Workspace) -> anyhow::Result<Verification> {
    let Round { runs, results, tree } = run_all(workspace)?;
    let kind = match runs.iter().all(GateRun::is_green) {
        _ if runs.is_empty() => VerificationKind::NoGates,
        true => VerificationKind::Ok,
        false => VerificationKind::GatesFailed,
    };
    results.save(workspace)?;
    log(workspace, "verify", kind);
    let failed: Vec<_> = runs.iter().filter(|run| !run.is_green()).map(|run| &*run.name).collect();
    if !failed.is_empty() && workspace.fire.is_some() {
        let detail = format!("`firegate verify` failed {}", failed.join(", "));
        workspace.raise(Event::new(EventKind::Red, workspace.issue(), detail).once());
    }
    Ok(Verification { kind, tree, gates: runs })
}
