//! Arming a work tree with an issue's scope.

use std::fmt;
use std::path::PathBuf;

use anyhow::bail;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Advice, Checkout, IssueText, locks};
use crate::gate::Workspace;
use crate::gate::changes::baseline::{self, Baseline};
use crate::git::Layout;
use crate::model::{IssueId, Pattern, Refusal, Timestamp, text};
use crate::policy::Source;
use crate::report::{FAINT, GOOD, Report, WARN};
use crate::scope::{self, Origin, Reading, Scope, Tree};
use crate::store::audit::LogEntry;
use crate::store::{Ending, Fire, Progress, ScopeSource, Stage, Store};
use crate::{config, tracker};

/// What to arm. With no text and no path, the issue is read from the tracker.
#[derive(Debug, Clone)]
pub struct Request {
    pub issue: IssueId,
    pub text: Option<IssueText>,
    /// Entries beside those of the text, as typed.
    pub paths: Vec<String>,
    pub excludes: Vec<String>,
    pub base: Option<String>,
    pub read_only: bool,
    pub unattended: bool,
    pub allow_overlap: bool,
}

/// The outcome of `scope-arm`.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Armed {
    /// `armed`, or `started` for a new work tree.
    pub kind: &'static str,
    pub issue: IssueId,
    pub worktree: PathBuf,
    /// Absent on a protected branch or a detached head.
    pub branch: Option<String>,
    /// The branch that the work will land on.
    pub base: String,
    pub include: Vec<Pattern>,
    pub exclude: Vec<Pattern>,
    /// Where the scope was read.
    pub source: String,
    /// The part of the issue that declared it.
    pub origin: Option<Origin>,
    pub read_only: bool,
    pub unattended: bool,
    /// The issue was armed here already, so the fire's changes still count from its first arming.
    pub rearmed: bool,
    #[serde(flatten)]
    pub advice: Advice,
    pub warnings: Vec<String>,
}

impl Request {
    pub fn new(issue: IssueId) -> Self {
        let (paths, excludes) = (Vec::new(), Vec::new());
        Self {
            issue,
            text: None,
            paths,
            excludes,
            base: None,
            read_only: false,
            unattended: false,
            allow_overlap: false,
        }
    }

    /// Fills in the text from the tracker, unless the request has its own or lists paths.
    pub fn with_text(mut self, workspace: &Workspace) -> anyhow::Result<Self> {
        if self.text.is_some() || !self.paths.is_empty() {
            return Ok(self);
        }
        match tracker::open(&workspace.layout, &workspace.policy)?.issue(&self.issue) {
            Ok(issue) => self.text = Some(issue.into()),
            Err(error) if !error.is::<tracker::NoSuchIssue>() => return Err(error),
            Err(_) if self.read_only => {}
            Err(error) => {
                let message = format!(
                    "{error}\nOr give the scope here, with --from-description FILE or --path GLOB."
                );
                return Err(Refusal::stopped("no-scope", message));
            }
        }
        Ok(self)
    }

    /// The scope that the text and the flags give together. With none it refuses as `spec-parse-empty`.
    pub fn read(&self, workspace: &Workspace, tree: &dyn Tree) -> anyhow::Result<Reading> {
        if self.read_only {
            return Ok(Reading::default());
        }
        let text = self.text.as_ref().map_or("", |issue| &issue.text);
        let mut reading = scope::read(text, &workspace.policy.settings.scope, tree)?;
        for (entries, grants) in [(&self.paths, true), (&self.excludes, false)] {
            for typed in entries {
                let (pattern, resolved) = scope::read_entry(typed, tree)?;
                reading.resolved.extend(resolved);
                if grants { reading.scope.add(pattern) } else { reading.scope.forbid(pattern) }
            }
        }
        reading.mentioned.retain(|path| !reading.scope.holds(path, workspace.case));
        reading.declared()
    }

    fn source(&self) -> ScopeSource {
        match &self.text {
            Some(issue) => {
                ScopeSource { name: issue.origin.clone(), digest: text::digest(&issue.text) }
            }
            None => ScopeSource {
                name: "the command line".into(),
                digest: text::digest(self.paths.join("\n")),
            },
        }
    }
}

/// Arms the work tree. If it fails, whatever was armed there stays as it was.
pub fn arm(layout: &Layout, request: Request) -> anyhow::Result<Armed> {
    arm_under(layout, request, config::project_source(&layout.root)?)
}

/// As [`arm`], with the project's config to freeze.
pub fn arm_under(
    layout: &Layout,
    request: Request,
    project: Option<Source>,
) -> anyhow::Result<Armed> {
    if layout.root.to_str().is_none() {
        bail!(
            "{} is not named in UTF-8, so no agent host can name it: rename it",
            layout.root.display()
        );
    }
    let policy = config::load(project.as_ref(), Some(&Store::of(layout)?))?;
    let mut workspace = Workspace::with(layout.clone(), None, policy)?;
    let request = request.with_text(&workspace)?;
    let tree = Checkout::of(&workspace, &layout.root)?;
    let Reading { scope, origin, resolved, mentioned } = request.read(&workspace, &tree)?;

    let held = workspace.store.lock("fires")?;
    let earlier = earlier_fire(&mut workspace, &request.issue)?;
    if !request.allow_overlap {
        locks::require_free(&workspace, &scope, Some(layout))?;
    }
    let fire = save(&workspace, &request, scope, project, earlier.as_ref())?;
    drop(held);

    let rearmed = earlier.is_some();
    let dropped = earlier.map(|old| old.widenings.len()).filter(|count| *count > 0);
    let dropped =
        dropped.map(|count| format!("arming again dropped {}", text::counted(count, "widening")));
    let entry = LogEntry::outcome(
        "scope-arm",
        Some(&fire.issue),
        if rearmed { "rearmed" } else { "armed" },
    );
    let entry = if request.allow_overlap {
        entry.because("allow-overlap", fire.issue.as_str())
    } else {
        entry
    };
    workspace.store.log(
        &fire
            .scope
            .include()
            .iter()
            .fold(entry, |entry, path| entry.because("scope", path.as_str())),
    );
    Progress::reach(&workspace.store, &fire.issue, Stage::InProgress)?;

    let mut armed = Armed {
        kind: "armed",
        issue: request.issue,
        worktree: layout.root.clone(),
        branch: fire.branch.clone(),
        base: fire.base.name.clone(),
        include: fire.scope.include().to_vec(),
        exclude: fire.scope.exclude().to_vec(),
        source: fire.source.name.clone(),
        origin,
        read_only: fire.read_only,
        unattended: fire.unattended,
        rearmed,
        advice: Advice { resolved, mentioned, ..Advice::default() },
        warnings: dropped.into_iter().collect(),
    };
    workspace.fire = Some(fire);
    armed.advice.check(&workspace, &tree, &armed.include, &armed.exclude);
    Ok(armed)
}

/// The fire on `issue` that this arming carries on. Another issue's must have ended.
fn earlier_fire(workspace: &mut Workspace, issue: &IssueId) -> anyhow::Result<Option<Fire>> {
    workspace.fire = workspace.store.fire(&workspace.layout)?;
    let has_landed = workspace.has_landed();
    let Some(old) = workspace.fire.take() else { return Ok(None) };
    if old.issue == *issue {
        return Ok(Some(old).filter(|old| old.ended != Some(Ending::Merged)));
    }
    if has_landed? {
        Progress::reach(&workspace.store, &old.issue, Stage::Done)?;
    } else if old.ended.is_none() {
        let message = format!(
            "{} was armed here {} ago and has not ended\nA person ends it with `firegate scope-disarm`. \
             To work on both, run `firegate start {issue}`, which makes another work tree.",
            old.issue,
            old.armed_at.rough_age(),
        );
        return Err(Refusal::stopped("already-armed", message));
    }
    // As at disarming: the issue's copy is all that will be left of it.
    workspace.store.issue(&old.issue).save(&old)?;
    Ok(None)
}

fn save(
    workspace: &Workspace,
    request: &Request,
    scope: Scope,
    policy: Option<Source>,
    earlier: Option<&Fire>,
) -> anyhow::Result<Fire> {
    let Workspace { layout, store, .. } = workspace;
    let remote_default = workspace.repo()?.remote_default(None)?;
    let branch =
        layout.branch()?.filter(|branch| !workspace.policy.protects(branch, || remote_default));
    let Baseline { base, start, snapshot } = match earlier {
        Some(old) => kept_baseline(workspace, old, request.base.as_deref())?,
        None => new_baseline(workspace, request.base.as_deref())?,
    };
    let fire = Fire {
        issue: request.issue.clone(),
        armed_at: earlier.map_or_else(Timestamp::now, |old| old.armed_at),
        worktree: layout.root.clone(),
        branch: branch.filter(|branch| *branch != base.name).or_else(|| earlier?.branch.clone()),
        base,
        start,
        snapshot,
        scope,
        source: request.source(),
        widenings: Vec::new(),
        waivers: Vec::new(),
        read_only: request.read_only,
        unattended: request.unattended,
        policy,
        ended: None,
    };
    if let Some(text) = &request.text {
        store.fire_records(&layout.tree_id()).save(text)?;
    }
    // The issue's copy outlasts the work tree, so that a later merge of the branch can be noticed.
    store.issue(&fire.issue).save(&fire)?;
    store.save_fire(layout, &fire)?;
    Ok(fire)
}

/// The first baseline stays, so that arming again cannot bless drift. Only a named base replaces the old one.
fn kept_baseline(
    workspace: &Workspace,
    old: &Fire,
    base: Option<&str>,
) -> anyhow::Result<Baseline> {
    let repo = workspace.repo()?;
    let is_gone =
        old.base.commit.as_ref().map(|commit| repo.resolve(commit)).transpose()? == Some(None);
    let base =
        match base.filter(|name| *name != old.base.name).or(is_gone.then_some(&old.base.name)) {
            Some(name) => baseline::settle_base(workspace, Some(name), repo.head()?)?,
            None => old.base.clone(),
        };
    Ok(Baseline { base, start: old.start.clone(), snapshot: old.snapshot.clone() })
}

fn new_baseline(workspace: &Workspace, base: Option<&str>) -> anyhow::Result<Baseline> {
    // What can go wrong with the base or the index does so before the old fire's records go.
    if workspace.store.fire(&workspace.layout)?.is_some() {
        baseline::settle_base(workspace, base, workspace.repo()?.head()?)?;
        workspace.layout.status()?;
        // The old scope holds until the new one takes its place.
        workspace.store.fire_records(&workspace.layout.tree_id()).clear_except::<Fire>()?;
    } else {
        workspace.store.remove_fire(&workspace.layout)?;
    }
    baseline::record(workspace, base)
}

impl Report for Armed {
    fn findings(&self) -> Vec<String> {
        self.advice
            .lines()
            .into_iter()
            .chain(self.warnings.iter().map(|line| text::plain(line).into_owned()))
            .collect()
    }
}

impl fmt::Display for Armed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.rearmed { "Re-armed" } else { "Armed" };
        let (source, base) = (text::plain(&self.source), text::plain(&self.base));
        writeln!(
            f,
            "{GOOD}{verb}{GOOD:#} {} {FAINT}from {source}, to land on {base}{FAINT:#}",
            self.issue
        )?;
        if self.read_only {
            writeln!(f, "  read-only: nothing in the repository may change")?;
        }
        write_entries(f, &self.include, &self.exclude)?;
        for line in self.findings() {
            writeln!(f, "{WARN}note:{WARN:#} {line}")?;
        }
        if self.kind == "started" {
            let branch = text::plain(self.branch.as_deref().unwrap_or_default());
            writeln!(
                f,
                "The work is on {branch}: cd {}",
                text::shell_word(self.worktree.as_os_str().as_encoded_bytes())
            )?;
        }
        Ok(())
    }
}

pub(super) fn write_entries(
    f: &mut fmt::Formatter<'_>,
    include: &[Pattern],
    exclude: &[Pattern],
) -> fmt::Result {
    include.iter().try_for_each(|entry| writeln!(f, "  + {entry}"))?;
    exclude.iter().try_for_each(|entry| writeln!(f, "  - {entry}"))
}
