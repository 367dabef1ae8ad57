//! Arming a work tree with an issue's scope.

use std::path::{Path, PathBuf};

use anyhow::bail;
use schemars::JsonSchema;
use serde::Serialize;

use super::baseline::Baseline;
use super::suggest::suggest;
use super::{
    Advice, Checkout, IssueText, Workspace, baseline, issue_text, lifecycle, lifting, locks, merged,
};
use crate::config;
use crate::diff::base;
use crate::git::Layout;
use crate::model::{
    Actor, Cause, IssueId, Pattern, Refusal, RepoPath, Timestamp, named_enum, text,
};
use crate::policy::Source;
use crate::scope::{self, Membership, Origin, Reading, Scope};
use crate::store::audit::LogEntry;
use crate::store::{Ending, Fire, ScopeSource, Store};
use crate::tracker::{IssueLink, NoSuchIssue};

/// What to arm. With no text and no path, the issue is read from the tracker.
#[derive(Debug, Clone)]
pub struct Request {
    pub issue: IssueId,
    /// Its web address, if it was named by that.
    pub link: Option<IssueLink>,
    pub text: Option<IssueText>,
    /// What a person should know of where the text was found.
    pub warning: Option<String>,
    /// The text is a plan, whose steps grant too.
    pub is_plan: bool,
    /// Entries beside those of the text, as typed.
    pub paths: Vec<String>,
    pub excludes: Vec<String>,
    /// The directory that they were typed in.
    pub typed_in: RepoPath,
    pub base: Option<String>,
    pub read_only: bool,
    pub unattended: bool,
    pub allow_overlap: bool,
    /// The conversation that the fire is to bind, in the place of the whole work tree.
    pub session: Option<Actor>,
}

/// The outcome of `scope-arm`.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Armed {
    /// `armed`, or `started` for a new work tree.
    pub kind: ArmedKind,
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
    /// The one conversation that the fire binds. Null for a fire of the whole work tree.
    pub session: Option<String>,
    #[serde(flatten)]
    pub advice: Advice,
    pub warnings: Vec<String>,
}

named_enum! {
    pub enum ArmedKind { Armed, Started }
}

impl Request {
    pub fn new(issue: IssueId) -> Self {
        Self {
            issue,
            link: None,
            text: None,
            warning: None,
            is_plan: false,
            paths: Vec::new(),
            excludes: Vec::new(),
            typed_in: RepoPath::default(),
            base: None,
            read_only: false,
            unattended: false,
            allow_overlap: false,
            session: None,
        }
    }

    /// Fills in the text from the tracker, unless the request has its own or lists paths.
    pub fn with_text(mut self, workspace: &Workspace) -> anyhow::Result<Self> {
        if self.text.is_some() || !self.paths.is_empty() {
            return Ok(self);
        }
        let is_missing = |error: &anyhow::Error| {
            error.is::<NoSuchIssue>() || Refusal::cause_of(error) == Cause::NoScope
        };
        match issue_text::find(workspace, &self.issue, self.link.as_ref(), self.base.as_deref()) {
            Ok(found) => {
                self.text = Some(found.issue.into());
                self.warning = found.warning;
            }
            Err(error) if !is_missing(&error) => return Err(error),
            Err(_) if self.read_only => {}
            Err(error) => {
                let message = format!(
                    "{error}\nOr give the scope here, with --from-description FILE or --path GLOB."
                );
                return Err(Refusal::error(Cause::NoScope, message));
            }
        }
        Ok(self)
    }

    /// The scope that the text and the flags give together. With none it refuses as
    /// `spec-parse-empty`, and suggests how to run `subcommand` again.
    pub fn read(
        &self,
        workspace: &Workspace,
        tree: &Checkout,
        subcommand: &str,
    ) -> anyhow::Result<Reading> {
        if self.read_only {
            return Ok(Reading::default());
        }
        let text = self.text.as_ref().map_or("", |issue| &issue.text);
        let read = if self.is_plan { scope::read_plan } else { scope::read };
        let mut reading = read(text, &workspace.policy().settings.scope, tree)?;
        for (entries, grants) in [(&self.paths, true), (&self.excludes, false)] {
            for typed in entries {
                let (pattern, resolved) = scope::read_entry(typed, &self.typed_in.to_str(), tree)?;
                reading.resolved.extend(resolved);
                if grants { reading.scope.add(pattern) } else { reading.scope.forbid(pattern) }
            }
        }
        reading.mentioned.retain(|path| !reading.scope.holds(path, workspace.case));
        let needs_help = reading.scope.include().is_empty() && self.session.is_none();
        if let Some(issue) = self.text.as_ref().filter(|_| needs_help) {
            let command =
                format!("firegate {subcommand} {}{}", self.issue, self.text_option(issue));
            if let Some(suggestion) =
                suggest(workspace, tree, &format!("{}\n{text}", issue.title), &command)
            {
                let refusal =
                    Refusal { cause: Cause::SpecParseEmpty, message: reading.why_empty() };
                return Err(anyhow::Error::new(suggestion).context(refusal));
            }
        }
        reading.declared()
    }

    /// The option that gives the same text again, so that its exclusions and criteria still count.
    fn text_option(&self, issue: &IssueText) -> String {
        let option = if self.is_plan { "--from-plan" } else { "--from-description" };
        match issue.title.is_empty() && Path::new(&issue.origin).is_file() {
            true => format!(" {option} {}", text::shell_word(&issue.origin)),
            false => String::new(),
        }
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
    let mut workspace = Workspace::without_fire(layout.clone(), policy);
    if let Some(actor) = &request.session {
        workspace.enter_session(actor.clone());
    }
    let request = request.with_text(&workspace)?;
    let tree = Checkout::of(&workspace, &layout.root)?;
    let reading = request.read(&workspace, &tree, "scope-arm")?;
    let advice = Advice::of(&reading);
    let Reading { mut scope, origin, .. } = reading;

    let held = workspace.store.lock("fires")?;
    let earlier = match request.session {
        Some(_) => carry_on_session(&workspace, &mut scope)?,
        None => earlier_fire(&workspace, &request.issue)?,
    };
    if !request.allow_overlap && request.session.is_none() {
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
    )
    .by(request.session.as_ref());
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
    if !fire.is_of_session {
        lifecycle::begin_work(&workspace.store, &fire.issue)?;
    }

    let mut armed = Armed {
        kind: ArmedKind::Armed,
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
        session: request.session.map(|actor| actor.session),
        advice,
        warnings: request.warning.into_iter().chain(dropped).collect(),
    };
    armed.advice.check(&workspace, fire.terms(), &tree, &armed.include, &armed.exclude);
    Ok(armed)
}

/// The fire on `issue` that this arming carries on. Another issue's must have ended.
fn earlier_fire(workspace: &Workspace, issue: &IssueId) -> anyhow::Result<Option<Fire>> {
    let Some(old) = workspace.store.fire(&workspace.layout)? else { return Ok(None) };
    if old.issue == *issue {
        return Ok(Some(old).filter(|old| old.ended != Some(Ending::Merged)));
    }
    let is_merged = merged::is_merged(workspace.repo()?, &old)?;
    if !is_merged && old.ended.is_none() {
        let message = format!(
            "{} was armed here {} ago and has not ended\nA person ends it with `firegate \
             scope-disarm`. To work on both, run `firegate start {issue}`, which makes another \
             work tree.",
            old.issue,
            old.armed_at.rough_age(),
        );
        return Err(Refusal::error(Cause::AlreadyArmed, message));
    }
    lifecycle::make_way(&workspace.store, &old, is_merged)?;
    Ok(None)
}

/// The session's fire that this arming carries on. What it has changed so far stays in `scope`, so
/// that a second plan does not turn the work on the first into drift.
fn carry_on_session(workspace: &Workspace, scope: &mut Scope) -> anyhow::Result<Option<Fire>> {
    if let Some(fire) = Workspace::open(workspace.layout.clone())?.fire {
        let message = format!(
            "{} is armed here: `firegate scope-widen` adds to its scope, and a person ends it \
             with `firegate scope-disarm`",
            fire.issue
        );
        return Err(Refusal::error(Cause::AlreadyArmed, message));
    }
    let Some(old) = workspace.fire_records().load::<Fire>()? else { return Ok(None) };
    let repo = workspace.repo()?;
    let start = base::kept(repo, old.start.as_ref())?;
    let committed = repo.changes_under(start, repo.head()?, &RepoPath::default())?;
    let uncommitted = repo.status()?.into_iter().map(|file| file.path);
    for path in committed.into_iter().map(|delta| delta.path).chain(uncommitted) {
        let name = path.to_str();
        if old.scope.holds(&name, workspace.case)
            && scope.membership(&name, workspace.case) == Membership::Unlisted
        {
            scope.add(Pattern::literal(&path)?);
        }
    }
    Ok(Some(old))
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
    // A session's fire outlives a merge, so it follows no branch.
    let is_of_session = request.session.is_some();
    let branch = layout
        .branch()?
        .filter(|branch| !is_of_session && !workspace.policy().protects(branch, || remote_default));
    let Baseline { base, start, snapshot } = match earlier {
        Some(old) => kept_baseline(workspace, old, request.base.as_deref())?,
        None if is_of_session => {
            // An earlier fire's plan was kept for the session's account.
            workspace.fire_records().remove::<IssueText>()?;
            baseline::record(workspace, request.base.as_deref())?
        }
        None => new_baseline(workspace, request.base.as_deref())?,
    };
    let tree = Checkout::of(workspace, &layout.root)?;
    let typed = request.paths.iter().filter_map(|typed| {
        Some(scope::read_entry(typed, &request.typed_in.to_str(), &tree).ok()?.0)
    });
    let typed: Vec<_> = typed.collect();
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
        waivers: lifting::of_named(&workspace.judge(), &typed),
        read_only: request.read_only,
        unattended: request.unattended,
        is_of_session,
        policy,
        ended: None,
    };
    if let Some(text) = &request.text {
        workspace.fire_records().save(text)?;
    }
    // The issue's copy outlasts the work tree, so that a later merge of the branch can be noticed.
    if !is_of_session {
        store.issue(&fire.issue).save(&fire)?;
    }
    workspace.save_fire(&fire)?;
    Ok(fire)
}

/// The first baseline stays, so that arming again cannot bless drift. Only a named base replaces
/// the old one.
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
        workspace.fire_records().clear_except::<Fire>()?;
    } else {
        workspace.store.remove_fire(&workspace.layout)?;
    }
    baseline::record(workspace, base)
}
