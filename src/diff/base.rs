//! The branch that work will land on, and the point at which the work left it.

use anyhow::{anyhow, bail};

use crate::git::{Oid, Repo};
use crate::model::{Refusal, text};
use crate::policy::Policy;
use crate::store::Fire;

/// Tried in order where no remote says which branch is its default.
const USUAL_DEFAULTS: [&str; 4] = ["main", "master", "trunk", "develop"];

/// The commits whose history is not the fire's.
#[derive(Debug, Clone)]
pub struct Base {
    pub name: String,
    /// The remotes' first. There are none before the repository's first commit.
    pub tips: Vec<Oid>,
    /// The work may share no history with it.
    may_be_unrelated: bool,
}

/// The state that the work started from.
#[derive(Debug, Clone, Default)]
pub struct Fork {
    /// The merge bases. There are two after merging both a local base and a remote one that have
    /// diverged.
    pub commits: Vec<Oid>,
    pub tree: Option<Oid>,
}

/// The base where none is given: the configured one, else the remote's default branch, else a
/// branch of a usual name. It is the remote's branch, as `origin/main`, if there is no local one.
pub fn default_base(repo: &Repo, policy: &Policy) -> anyhow::Result<Option<String>> {
    if let Some(configured) = &policy.settings.git.base {
        return Ok(Some(local_or_remote(repo, configured)?.unwrap_or_else(|| configured.clone())));
    }
    let usual = USUAL_DEFAULTS.map(str::to_owned);
    for branch in repo
        .remote_default(None)?
        .into_iter()
        .chain(usual)
        .chain(repo.config("init.defaultBranch")?.pop())
    {
        if let Some(name) = local_or_remote(repo, &branch)? {
            return Ok(Some(name));
        }
    }
    Ok(None)
}

/// The name under which `branch` exists here: its own, or a remote's for it.
pub fn local_or_remote(repo: &Repo, branch: &str) -> anyhow::Result<Option<String>> {
    if repo.branch_tip(branch)?.is_some() {
        return Ok(Some(branch.to_owned()));
    }
    Ok(remote_tips(repo, branch)?.into_iter().next().map(|(name, _)| name))
}

/// Where `name`, which may already be a remote's branch, stands on each remote.
pub fn remote_tips(repo: &Repo, name: &str) -> anyhow::Result<Vec<(String, Oid)>> {
    if name == "HEAD"
        || name.contains(['~', '^'])
        || name.contains("@{")
        || name.parse::<Oid>().is_ok()
    {
        return Ok(Vec::new());
    }
    let name = ["refs/heads/", "refs/remotes/"]
        .iter()
        .find_map(|prefix| name.strip_prefix(prefix))
        .unwrap_or(name);
    let remotes = repo.remotes();
    let names = match remotes
        .iter()
        .any(|remote| name.strip_prefix(remote).is_some_and(|rest| rest.starts_with('/')))
    {
        true => vec![name.to_owned()],
        false => remotes.iter().map(|remote| format!("{remote}/{name}")).collect(),
    };
    let mut tips = Vec::new();
    for name in names {
        tips.extend(repo.resolve(&format!("refs/remotes/{name}"))?.map(|tip| (name, tip)));
    }
    Ok(tips)
}

/// An object id wins over a remote's branch of the same name, that over a local one, and that over
/// a tag.
pub fn resolve(repo: &Repo, name: &str) -> anyhow::Result<Option<Oid>> {
    if name.parse::<Oid>().is_err() && name != "HEAD" {
        for prefix in ["refs/remotes/", "refs/heads/"] {
            if let Some(tip) = repo.resolve(&format!("{prefix}{name}"))? {
                return Ok(Some(tip));
            }
        }
    }
    repo.resolve(name)
}

pub fn missing(repo: &Repo, name: &str) -> anyhow::Result<anyhow::Error> {
    let remotes = repo.remotes();
    let (remote, branch) = match name
        .split_once('/')
        .filter(|(remote, _)| remotes.iter().any(|known| known == remote))
    {
        Some(parts) => parts,
        None if remotes.is_empty() => {
            return Ok(anyhow!("there is no base {name:?} here: name another with --base"));
        }
        None => (remotes[0].as_str(), name),
    };
    let deepen = if repo.shallow_commits()?.is_empty() { "" } else { "--unshallow " };
    let refspec = match branch.parse::<Oid>() {
        Ok(_) => branch.to_owned(),
        Err(_) => format!("+refs/heads/{branch}:refs/remotes/{remote}/{branch}"),
    };
    let remote = text::shell_word(remote);
    let refspec = text::shell_word(refspec);
    Ok(anyhow!(
        "the base {name:?} is not in this clone: run `git fetch {deepen}{remote} {refspec}`, or \
         name another with --base"
    ))
}

impl Base {
    pub fn choose(
        repo: &Repo,
        policy: &Policy,
        fire: Option<&Fire>,
        given: Option<&str>,
    ) -> anyhow::Result<Self> {
        match (given, fire) {
            (Some(""), _) => Err(Refusal::usage("--base is empty: name a branch or a commit")),
            (Some(name), _) => Self::named(repo, name),
            (None, Some(fire)) => Self::armed(repo, fire),
            (None, None) => Self::default(repo, policy),
        }
    }

    /// A base that has no commit.
    pub fn none(name: &str) -> Self {
        Self::new(name, Vec::new(), true)
    }

    /// Exactly one commit, whatever any ref is called.
    pub fn at(name: &str, commit: Oid) -> Self {
        Self::new(name, vec![commit], false)
    }

    /// A revision as it stands now, and for a branch as it stands on its remote.
    fn named(repo: &Repo, name: &str) -> anyhow::Result<Self> {
        let remote = remote_tips(repo, name)?.into_iter().map(|(_, tip)| tip);
        let tips: Vec<_> = remote.chain(resolve(repo, name)?).collect();
        if tips.is_empty() {
            return Err(missing(repo, name)?);
        }
        Ok(Self::new(name, tips, false))
    }

    /// The base as it stood at arming, and as it stands on its remote now. Where the local branch
    /// has moved since does not count: that would let a fire hide drift under it.
    pub fn armed(repo: &Repo, fire: &Fire) -> anyhow::Result<Self> {
        let name = &fire.base.name;
        let mut tips: Vec<_> = remote_tips(repo, name)?.into_iter().map(|(_, tip)| tip).collect();
        // With no remote, others land their work from the work tree that has the base checked out.
        if tips.is_empty() && is_checked_out_elsewhere(repo, name)? {
            tips.extend(repo.branch_tip(name)?);
        }
        if let Some(commit) = &fire.base.commit {
            tips.extend(repo.resolve(commit)?);
            if tips.is_empty() {
                bail!(
                    "{name} was rewritten, and its commit {commit} is gone: a person arms {} again",
                    fire.issue
                );
            }
        }
        Ok(Self::new(name, tips, fire.base.commit.is_none()))
    }

    fn default(repo: &Repo, policy: &Policy) -> anyhow::Result<Self> {
        let branch = repo.layout().branch()?;
        match default_base(repo, policy)? {
            // On the base itself, the work is what its remote lacks.
            Some(name) if Some(&name) == branch.as_ref() => match remote_tips(repo, &name)?.first()
            {
                Some((remote, tip)) => Ok(Self::new(remote, vec![*tip], false)),
                None => Self::named(repo, &name),
            },
            Some(name) => Self::named(repo, &name),
            None if repo.refs("refs/remotes/")?.is_empty()
                && repo.shallow_commits()?.is_empty() =>
            {
                Ok(Self::none(branch.as_deref().unwrap_or("HEAD")))
            }
            None => Err(missing(repo, USUAL_DEFAULTS[0])?),
        }
    }

    fn new(name: &str, mut tips: Vec<Oid>, may_be_unrelated: bool) -> Self {
        tips.dedup();
        Self { name: name.to_owned(), tips, may_be_unrelated }
    }

    /// The commit whose policy and issue files a change is held to.
    pub fn commit(&self) -> Option<Oid> {
        self.tips.first().copied()
    }

    /// The newest commits that the base shares with a merge of `heads`.
    pub fn merge_bases(&self, repo: &Repo, heads: &[Oid]) -> anyhow::Result<Vec<Oid>> {
        let mut newest: Vec<Oid> = Vec::new();
        for tip in &self.tips {
            for found in repo.merge_bases(*tip, heads)? {
                let shared = repo.merge_bases(found, &newest)?;
                if !shared.contains(&found) {
                    newest.retain(|older| !shared.contains(older));
                    newest.push(found);
                }
            }
        }
        Ok(newest)
    }

    /// `fallback` stands in where there is no merge base, which is otherwise an error.
    pub fn fork(&self, repo: &Repo, heads: &[Oid], fallback: Option<Oid>) -> anyhow::Result<Fork> {
        let mut commits = self.merge_bases(repo, heads)?;
        if commits.is_empty() && !heads.is_empty() && !self.may_be_unrelated {
            commits.push(fallback.map_or_else(|| Err(self.unrelated(repo)), Ok)?);
        }
        let tree = match commits[..] {
            [] => None,
            [only] => Some(repo.tree_of(only)?),
            [one, other, ..] => Some(repo.merged_tree(one, other)?),
        };
        Ok(Fork { commits, tree })
    }

    fn unrelated(&self, repo: &Repo) -> anyhow::Error {
        let name = &self.name;
        if repo.shallow_commits().is_ok_and(|cut| cut.is_empty()) {
            return anyhow!(
                "the work shares no history with {name}: name the branch that it will land on \
                 with --base"
            );
        }
        too_shallow(repo, &format!("the merge base with {name}"))
    }
}

pub fn too_shallow(repo: &Repo, for_what: &str) -> anyhow::Error {
    let remote = text::shell_word(repo.remotes().first().map_or("origin", String::as_str));
    anyhow!(
        "this clone is too shallow to hold {for_what}: run `git fetch --unshallow {remote}` \
         (`fetch-depth: 0` in GitHub Actions, `GIT_DEPTH: 0` in GitLab)"
    )
}

fn is_checked_out_elsewhere(repo: &Repo, branch: &str) -> anyhow::Result<bool> {
    for other in
        repo.layout().worktrees()?.iter().filter(|other| other.git_dir != repo.layout().git_dir)
    {
        if other.branch()?.as_deref() == Some(branch) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A commit that a fire names, unless git has dropped it since.
pub fn kept(repo: &Repo, commit: Option<&String>) -> anyhow::Result<Option<Oid>> {
    commit.map_or(Ok(None), |commit| repo.resolve(commit))
}
