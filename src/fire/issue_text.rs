//! The text that a fire was armed from.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Workspace;
use crate::diff::base;
use crate::model::{Cause, IssueId, Refusal, RepoPath};
use crate::os;
use crate::store::Record;
use crate::tracker::{self, Issue, IssueLink, NoSuchIssue, files};

/// An issue as it read at arming. Later edits to the issue do not reach the fire.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct IssueText {
    /// Empty unless a tracker gave it.
    pub title: String,
    /// A file's path, a web address or `stdin`.
    pub origin: String,
    pub text: String,
}

impl Record for IssueText {
    const NAME: &'static str = "issue";
    const REPAIR: &'static str = "a person runs `firegate scope-arm` again";
}

impl IssueText {
    /// That of the fire armed here; `None` if it was armed from paths alone.
    pub fn load(workspace: &Workspace) -> anyhow::Result<Option<Self>> {
        workspace.fire_records().load()
    }

    /// Reads a file, or stdin for `-`.
    pub fn from_file(file: &Path) -> anyhow::Result<Self> {
        Ok(Self { title: String::new(), origin: os::input_name(file), text: os::read_input(file)? })
    }
}

impl From<Issue> for IssueText {
    fn from(issue: Issue) -> Self {
        Self { title: issue.title, origin: issue.origin, text: issue.text }
    }
}

/// An issue as arming finds it.
pub(super) struct Found {
    pub issue: Issue,
    /// How it differs from what a person or CI would read.
    pub warning: Option<String>,
}

/// Reads an issue from the tracker. Where that is the issue files and none is this issue's, it asks
/// the service that `link` or, for a number, `origin` points to.
pub(super) fn find(
    workspace: &Workspace,
    id: &IssueId,
    link: Option<&IssueLink>,
    base: Option<&str>,
) -> anyhow::Result<Found> {
    let Workspace { layout, .. } = workspace;
    let policy = workspace.policy();
    let chosen = tracker::open(layout, policy)?.issue(id);
    if !tracker::is_local(policy.settings.tracker.kind) {
        return Ok(Found { issue: as_linked(chosen?, link)?, warning: None });
    }
    let missing = match (chosen, on_base(workspace, id, base)?) {
        (Ok(here), Some(issue)) if here.text != issue.text => {
            let warning = format!(
                "{} differs from the base's copy, which was read since CI reads it",
                here.origin
            );
            return Ok(Found { issue, warning: Some(warning) });
        }
        (Ok(issue), _) | (Err(_), Some(issue)) => return Ok(Found { issue, warning: None }),
        (Err(error), None) => error.downcast::<NoSuchIssue>()?,
    };
    let service = match link {
        Some(link) => Some(link.tracker),
        None if id.is_number() => tracker::of_origin(layout)?,
        None => None,
    };
    let Some(service) = service else { return Err(missing.into()) };
    let issue = match tracker::open_as(layout, policy, service).and_then(|it| it.issue(id)) {
        Ok(issue) => as_linked(issue, link)?,
        Err(error) => {
            let asked =
                format!("{} has no file for {id}, so {service:?} was asked: {error:#}", files::DIR);
            return Err(Refusal::error(Cause::NoScope, asked));
        }
    };
    let kind = format!("{service:?}").to_lowercase();
    let warning =
        format!("CI reads {service:?}'s issues only with `kind = \"{kind}\"` under [tracker]");
    Ok(Found { issue, warning: Some(warning) })
}

/// Another project's issue may have the same name as the one that the tracker gave.
fn as_linked(issue: Issue, link: Option<&IssueLink>) -> anyhow::Result<Issue> {
    match (link, IssueLink::parse(&issue.origin)) {
        (Some(link), Some(found)) if link.home != found.home => Err(Refusal::usage(format!(
            "the address is on {}, but this repository's issues are on {}: name one of those, or \
             give the text with --from-description",
            link.home, found.home
        ))),
        _ => Ok(issue),
    }
}

/// The base's copy of an issue file, if it has one and another branch is checked out.
fn on_base(
    workspace: &Workspace,
    id: &IssueId,
    given: Option<&str>,
) -> anyhow::Result<Option<Issue>> {
    let repo = workspace.repo()?;
    let armed = workspace.store.fire(&workspace.layout)?.filter(|fire| fire.issue == *id);
    let name = match given.map(String::from).or(armed.map(|fire| fire.base.name)) {
        Some(name) => Some(name),
        None => base::default_base(repo, workspace.policy())?,
    };
    let branch = workspace.layout.branch()?;
    let Some(name) = name.filter(|name| Some(name) != branch.as_ref()) else { return Ok(None) };
    let remote = base::remote_tips(repo, &name)?.first().map(|(_, tip)| *tip);
    let commit = match (remote, base::resolve(repo, &name)?) {
        // What a person has committed on the base counts before they push it.
        (Some(remote), Some(local)) if repo.is_ancestor(remote, local)? => Some(local),
        (remote, local) => remote.or(local),
    };
    let Some(commit) = commit else { return Ok(None) };
    let is_its = |path: &RepoPath| {
        let path = path.to_str();
        let name = path.strip_prefix(files::DIR).and_then(|name| name.strip_prefix('/'));
        name.and_then(files::id_of).as_ref() == Some(id)
    };
    let Some(path) = repo.files_at(commit, &RepoPath::new(files::DIR))?.into_iter().find(is_its)
    else {
        return Ok(None);
    };
    let content = repo.file_at(commit, &path)?.unwrap_or_default();
    files::parse(id, &format!("{name}:{path}"), &content).map(Some)
}
