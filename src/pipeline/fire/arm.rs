//! Arming a work tree with an issue's scope.

use std::fmt;
use std::path::PathBuf;

use anyhow::Context;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Advice, Checkout, IssueText, locks};
use crate::gate::Workspace;
use crate::git::Layout;
use crate::model::{IssueId, Pattern, Refusal, Timestamp, text};
use crate::pipeline::gates::{Progress, Stage};
use crate::policy::Source;
use crate::report::{FAINT, GOOD, Report, WARN};
use crate::scope::{self, Origin, Reading, Scope, Tree};
use crate::store::audit::Entry;
use crate::store::{Base, Ending, Fire, ScopeSource, Store};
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
                let message = format!("{error}\nOr give the scope here, with --from-description FILE or --path GLOB.");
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
        let mut lists = [reading.scope.include().to_vec(), reading.scope.exclude().to_vec()];
        for (list, typed) in lists.iter_mut().zip([&self.paths, &self.excludes]) {
            for typed in typed {
                let (pattern, resolved) = scope::read_entry(typed, tree)?;
                reading.resolved.extend(resolved);
                list.extend((!list.contains(&pattern)).then_some(pattern));
            }
        }
        let [include, exclude] = lists;
        reading.scope = Scope::new(include, exclude);
        reading.mentioned.retain(|path| !reading.scope.holds(path, workspace.case));
        reading.declared()
    }

    fn source(&self) -> ScopeSource {
        match &self.text {
            Some(issue) => ScopeSource { name: issue.origin.clone(), digest: text::digest(&issue.text) },
            None => ScopeSource { name: "the command line".into(), digest: text::digest(self.paths.join("\n")) },
        }
    }
}

/// Arms the work tree. If it fails, whatever was armed there stays as it was.
pub fn arm(layout: &Layout, request: Request) -> anyhow::Result<Armed> {
    let project = config::project_source(&layout.root)?;
    let policy = config::load(project.as_ref(), Some(&Store::of(layout)?))?;
    let mut workspace = Workspace::with(layout.clone(), None, policy)?;
    let request = request.with_text(&workspace)?;
    let tree = Checkout::of(&workspace, &layout.root)?;
    let Reading { scope, origin, resolved, mentioned } = request.read(&workspace, &tree)?;
    let (fire, rearmed) = save(&workspace, &request, scope, project)?;

    let entry = Entry::outcome("scope-arm", Some(&fire.issue), if rearmed { "rearmed" } else { "armed" });
    let entry = if request.allow_overlap { entry.because("allow-overlap", fire.issue.as_str()) } else { entry };
    workspace.store.log(&fire.scope.include().iter().fold(entry, |entry, path| entry.because("scope", path.as_str())));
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
        warnings: Vec::new(),
    };
    workspace.fire = Some(fire);
    armed.advice.check(&workspace, &tree, &armed.include, &armed.exclude);
    Ok(armed)
}

/// Takes the lock on the scope and stores the fire. Returns it, and whether it carries on an earlier one.
fn save(
    workspace: &Workspace,
    request: &Request,
    scope: Scope,
    policy: Option<Source>,
) -> anyhow::Result<(Fire, bool)> {
    let Workspace { layout, store, .. } = workspace;
    let _held = store.lock("fires")?;
    let old = store.fire(layout)?;
    if let Some(old) = old.as_ref().filter(|old| old.issue != request.issue && old.ended.is_none()) {
        let message = format!(
            "{} was armed here {} ago and has not ended\nA person ends it with `firegate scope-disarm`. \
             To work on both, run `firegate start {}`, which makes another work tree.",
            old.issue,
            old.armed_at.rough_age(),
            request.issue
        );
        return Err(Refusal::stopped("already-armed", message));
    }
    let replaces = old.is_some();
    let earlier = old.filter(|old| old.issue == request.issue && old.ended != Some(Ending::Merged));
    let source = request.source();
    if !request.allow_overlap {
        locks::require_free(workspace, &scope, Some(layout))?;
    }
    let repo = workspace.repo()?;
    let remote_default = repo.remote_default(None)?;
    let branch = layout.branch()?.filter(|branch| !workspace.policy.protects(branch, || remote_default));
    let named_base = |name: &String| {
        let commit = repo
            .resolve(name)?
            .with_context(|| format!("--base {name} names no commit here: fetch it, or name another"))?;
        anyhow::Ok(Base { name: name.clone(), commit: Some(commit.to_string()) })
    };
    let named_base = request.base.as_ref().map(named_base).transpose()?;
    let rearmed = earlier.is_some();
    // The first baseline stays, so that arming again cannot bless drift.
    let (armed_at, base, start, snapshot, branch) = match earlier {
        Some(old) => {
            let base = named_base.filter(|base| base.name != old.base.name).unwrap_or(old.base);
            (old.armed_at, base, old.start, old.snapshot, branch.or(old.branch))
        }
        None => {
            let _ = replaces;
            store.remove_fire(layout)?;
            let base = match named_base {
                Some(base) => base,
                None => Base { name: "main".into(), commit: repo.resolve("main")?.map(|id| id.to_string()) },
            };
            (Timestamp::now(), base, repo.head()?.map(|id| id.to_string()), None, branch)
        }
    };
    let fire = Fire {
        issue: request.issue.clone(),
        armed_at,
        worktree: layout.root.clone(),
        branch,
        base,
        start,
        snapshot,
        scope,
        source,
        widenings: Vec::new(),
        waivers: Vec::new(),
        read_only: request.read_only,
        unattended: request.unattended,
        policy,
        ended: None,
    };
    if let Some(text) = &request.text {
        store.fire_shelf(&layout.tree_id()).save(text)?;
    }
    store.save_fire(layout, &fire)?;
    Ok((fire, rearmed))
}

impl Report for Armed {
    fn findings(&self) -> Vec<String> {
        self.advice.lines().into_iter().chain(self.warnings.iter().map(|line| text::plain(line).into_owned())).collect()
    }
}

impl fmt::Display for Armed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.rearmed { "Re-armed" } else { "Armed" };
        let (source, base) = (text::plain(&self.source), text::plain(&self.base));
        writeln!(f, "{GOOD}{verb}{GOOD:#} {} {FAINT}from {source}, to land on {base}{FAINT:#}", self.issue)?;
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

pub(super) fn write_entries(f: &mut fmt::Formatter<'_>, include: &[Pattern], exclude: &[Pattern]) -> fmt::Result {
    include.iter().try_for_each(|entry| writeln!(f, "  + {entry}"))?;
    exclude.iter().try_for_each(|entry| writeln!(f, "  - {entry}"))
}
