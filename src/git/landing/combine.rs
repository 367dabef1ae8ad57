//! Rebasing and merging in the object store alone, so that a conflict leaves nothing to abort.

use anyhow::Context;
use bstr::ByteSlice;
use gix::objs::{CommitRef, Kind};

use crate::git::history::{MergedTree, merge_trees};
use crate::git::program::Git;
use crate::git::{Oid, Repo};
use crate::model::RepoPath;

/// What comes of putting two lines of work together.
pub enum Combined {
    /// The new tip, and each commit that was rewritten on the way with its replacement.
    Clean {
        tip: Oid,
        rewritten: Vec<(Oid, Oid)>,
    },
    Conflict(Vec<RepoPath>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Signing {
    /// As `commit.gpgSign` says.
    Configured,
    Never,
}

impl Repo {
    /// Replays the commits that `onto` lacks on top of it. As in `git rebase`, authors and messages
    /// stay, and a commit whose change is already there is dropped.
    pub fn replay(&self, head: Oid, onto: Oid, signing: Signing) -> anyhow::Result<Combined> {
        let listing = [
            "rev-list",
            "--reverse",
            "--topo-order",
            "--no-merges",
            "--right-only",
            "--cherry-pick",
        ];
        let picks =
            self.layout.git().args(listing).arg(format!("{onto}...{head}")).arg("--").text()?;
        let is_signed = signing == Signing::Configured
            && self.gix.config_snapshot().boolean("commit.gpgSign") == Some(true);
        let mut tip = onto;
        let mut rewritten = Vec::new();
        for pick in picks.lines() {
            let pick: Oid = pick.parse()?;
            let content = self.read(pick, Kind::Commit)?;
            let commit = CommitRef::from_bytes(&content, pick.0.kind())?;
            let parent = Oid(commit
                .parents()
                .next()
                .context("the branch shares no history with its base")?);
            // A stand-in commit has the tip's tree and the picked commit's parent. Merging the two
            // then has that parent as its merge base, which is what a cherry-pick does.
            let tip_tree = self.tree_of(tip)?;
            let stand_in = self.scratch_commit(tip_tree, &[parent])?;
            let MergedTree { tree, conflicts } = merge_trees(self.layout.git(), stand_in, pick)?;
            if let Some(conflicts) = conflicts {
                return Ok(Combined::Conflict(conflicts));
            }
            if tree == tip_tree && self.tree_of(pick)? != self.tree_of(parent)? {
                continue;
            }
            let author = commit.author()?;
            let encoding = commit.encoding.unwrap_or("UTF-8".into());
            let git = self.layout.git().args(["-c", &format!("i18n.commitEncoding={encoding}")]);
            let git = git.env("GIT_AUTHOR_NAME", author.name.to_os_str()?);
            let git = git.env("GIT_AUTHOR_EMAIL", author.email.to_os_str()?);
            let git = git.env("GIT_AUTHOR_DATE", format!("@{}", author.time));
            tip = commit_tree(git, tree, &[tip])
                .args(is_signed.then_some("-S"))
                .stdin(commit.message.to_vec())
                .text()?
                .parse()?;
            rewritten.push((pick, tip));
        }
        Ok(Combined::Clean { tip, rewritten })
    }

    /// A throw-away commit with the tree and the parents that `git merge` would give.
    pub fn preview_merge(&self, head: Oid, other: Oid) -> anyhow::Result<Combined> {
        let MergedTree { tree, conflicts } = merge_trees(self.layout.git(), head, other)?;
        Ok(match conflicts {
            None => Combined::Clean {
                tip: self.scratch_commit(tree, &[head, other])?,
                rewritten: Vec::new(),
            },
            Some(conflicts) => Combined::Conflict(conflicts),
        })
    }

    fn scratch_commit(&self, tree: Oid, parents: &[Oid]) -> anyhow::Result<Oid> {
        let git = self.layout.git().args([
            "-c",
            "user.name=firegate",
            "-c",
            "user.email=firegate@localhost",
        ]);
        commit_tree(git, tree, parents).args(["-m", "firegate: a trial merge"]).text()?.parse()
    }
}

fn commit_tree(git: Git, tree: Oid, parents: &[Oid]) -> Git {
    let parents = parents.iter().flat_map(|parent| ["-p".to_owned(), parent.to_string()]);
    git.args(["commit-tree", &tree.to_string()]).args(parents)
}
