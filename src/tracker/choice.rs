//! Which tracker and which forge a policy chooses. No other file tells them apart.

use super::bitbucket::Bitbucket;
use super::files::Files;
use super::forge::Forge;
use super::github::GitHub;
use super::gitlab::GitLab;
use super::hosting::{Access, service_of_origin};
use super::interface::Tracker;
use super::jira::Jira;
use super::linear::Linear;
use crate::git::Layout;
use crate::model::IssueId;
use crate::policy::Policy;
use crate::policy::settings::{ForgeKind, TrackerKind, TrackerSettings};
use crate::store::Store;

/// How a tracker names its issues.
#[derive(PartialEq)]
enum Names {
    /// Anything that a file may be called.
    Free,
    /// `42`, as the service that also holds repositories numbers them.
    Numbers(ForgeKind),
    /// `ACME-42`.
    Keys,
}

fn names(kind: TrackerKind) -> Names {
    match kind {
        TrackerKind::Files => Names::Free,
        TrackerKind::GitHub => Names::Numbers(ForgeKind::GitHub),
        TrackerKind::GitLab => Names::Numbers(ForgeKind::GitLab),
        TrackerKind::Linear | TrackerKind::Jira => Names::Keys,
    }
}

/// Whether the issues are files in the repository, so that no service is asked.
pub fn is_local(kind: TrackerKind) -> bool {
    names(kind) == Names::Free
}

/// The one name that an issue's state goes under: on Linear and Jira, `42` is the team's `ACME-42`.
pub fn full_name(settings: &TrackerSettings, id: &IssueId) -> IssueId {
    let is_short = names(settings.kind) == Names::Keys && id.is_number();
    let team = settings.team.as_ref().filter(|_| is_short);
    team.and_then(|team| format!("{team}-{id}").parse().ok()).unwrap_or_else(|| id.clone())
}

/// Whether a name in a pull request could be one of this tracker's issues.
pub fn may_have(settings: &TrackerSettings, id: &IssueId) -> bool {
    match names(settings.kind) {
        Names::Free => true,
        Names::Numbers(_) => id.as_str().parse::<i32>().is_ok(),
        // A bare `#42` is the forge's own number.
        Names::Keys => id.team().is_some_and(|named| {
            settings.team.as_ref().is_none_or(|team| team.eq_ignore_ascii_case(named))
        }),
    }
}

/// The tracker that `policy` chooses. Nothing is sent yet.
pub fn open(layout: &Layout, policy: &Policy) -> anyhow::Result<Box<dyn Tracker>> {
    open_as(layout, policy, policy.settings.tracker.kind)
}

/// The tracker of the service that `origin` points to, if that has one.
pub fn of_origin(layout: &Layout) -> anyhow::Result<Option<TrackerKind>> {
    let service = service_of_origin(layout)?.map(Names::Numbers);
    Ok([TrackerKind::GitHub, TrackerKind::GitLab]
        .into_iter()
        .find(|kind| Some(names(*kind)) == service))
}

/// A tracker of `kind`, which need not be the chosen one.
pub fn open_as(
    layout: &Layout,
    policy: &Policy,
    kind: TrackerKind,
) -> anyhow::Result<Box<dyn Tracker>> {
    let settings = &policy.settings;
    let access = || {
        // Beside issue files, the address and token in `[tracker]` are GitHub's.
        let chosen = settings.tracker.kind;
        let is_own = kind == chosen || (is_local(chosen) && kind == TrackerKind::GitHub);
        let own = if is_own { tracker_access(policy)? } else { Access::default() };
        let is_shared = settings.forge.kind.map(Names::Numbers) == Some(names(kind));
        anyhow::Ok(if is_shared { own.or(forge_access(policy)?) } else { own })
    };
    let team = settings.tracker.team.clone();
    Ok(match kind {
        TrackerKind::Files => Box::new(Files::new(layout, Store::of(layout)?)),
        TrackerKind::GitHub => Box::new(GitHub::open(layout, access()?)?),
        TrackerKind::GitLab => Box::new(GitLab::open(layout, access()?, false)?),
        TrackerKind::Linear => Box::new(Linear::open(access()?, team, &settings.labels)?),
        TrackerKind::Jira => Box::new(Jira::open(access()?, team)?),
    })
}

/// The forge that `policy` names, or else the one that `origin` points to, or else the tracker's.
pub fn forge_kind(layout: &Layout, policy: &Policy) -> anyhow::Result<ForgeKind> {
    if let Some(kind) = policy.settings.forge.kind {
        return Ok(kind);
    }
    Ok(service_of_origin(layout)?.unwrap_or(match names(policy.settings.tracker.kind) {
        Names::Numbers(service) => service,
        Names::Free | Names::Keys => ForgeKind::GitHub,
    }))
}

/// The forge of this repository. It fails with `NoRemote` or `NoToken` where there is none to ask.
pub fn open_forge(layout: &Layout, policy: &Policy) -> anyhow::Result<Box<dyn Forge>> {
    open_forge_at(layout, policy, forge_kind(layout, policy)?, None)
}

/// The same for a CI job, which knows its own service and repository better than any config.
pub fn open_forge_at(
    layout: &Layout,
    policy: &Policy,
    kind: ForgeKind,
    repository: Option<&str>,
) -> anyhow::Result<Box<dyn Forge>> {
    let settings = &policy.settings;
    let own = match settings.forge.kind {
        Some(other) if other != kind => Access::default(),
        _ => forge_access(policy)?,
    };
    // `[tracker]` also speaks for the forge, as far as it is not about another service.
    let repository_alone =
        Access { repository: settings.tracker.repository.as_deref(), ..Access::default() };
    let shared = match names(settings.tracker.kind) {
        Names::Numbers(service) if service == kind => tracker_access(policy)?,
        Names::Numbers(_) => Access::default(),
        Names::Free if kind == ForgeKind::GitHub => tracker_access(policy)?,
        Names::Free | Names::Keys => repository_alone,
    };
    let access = Access { repository, ..Access::default() }.or(own).or(shared);
    Ok(match kind {
        ForgeKind::GitHub => Box::new(GitHub::open(layout, access)?),
        ForgeKind::GitLab => Box::new(GitLab::open(layout, access, repository.is_some())?),
        ForgeKind::Bitbucket => Box::new(Bitbucket::open(layout, access)?),
    })
}

fn tracker_access(policy: &Policy) -> anyhow::Result<Access<'_>> {
    policy.require_trusted("tracker")?;
    let table = &policy.settings.tracker;
    Ok(Access::of(&table.repository, &table.api_url, &table.api_key_env))
}

fn forge_access(policy: &Policy) -> anyhow::Result<Access<'_>> {
    policy.require_trusted("forge")?;
    let table = &policy.settings.forge;
    // Otherwise a remote would choose whose token goes to that address.
    anyhow::ensure!(
        table.kind.is_some() || (table.api_url.is_none() && table.api_key_env.is_none()),
        "`[forge]` does not say whose address or token it has: set `kind` there"
    );
    Ok(Access::of(&table.repository, &table.api_url, &table.api_key_env))
}

impl<'a> Access<'a> {
    fn of(
        repository: &'a Option<String>,
        api_url: &'a Option<String>,
        api_key_env: &'a Option<String>,
    ) -> Self {
        Self {
            repository: repository.as_deref(),
            api_url: api_url.as_deref(),
            api_key_env: api_key_env.as_deref(),
        }
    }

    /// The gaps are filled from `other`, but its token is never lent to another address.
    fn or(self, other: Self) -> Self {
        let is_same_place = self.api_url.is_none() || self.api_url == other.api_url;
        Self {
            repository: self.repository.or(other.repository),
            api_url: self.api_url.or(other.api_url),
            api_key_env: self.api_key_env.or(other.api_key_env.filter(|_| is_same_place)),
        }
    }
}
