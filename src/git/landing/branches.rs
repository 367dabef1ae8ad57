//! Moving `HEAD` and branches, here and on a remote. Each move runs the hooks that git has for it.

use std::io::Write;

use anyhow::Context;

use crate::git::{Layout, Oid, Repo};

/// The files by which git marks an operation that waits for the user, with its subcommand.
const UNFINISHED: [(&str, &str); 6] = [
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
    ("BISECT_LOG", "bisect"),
];

impl Layout {
    /// The git subcommand that is under way in this work tree, if one is.
    pub fn unfinished_operation(&self) -> Option<&'static str> {
        UNFINISHED
            .iter()
            .find(|(marker, _)| self.git_dir.join(marker).exists())
            .map(|(_, operation)| *operation)
    }

    /// The work tree that has `branch` checked out.
    pub fn checkout_of(&self, branch: &str) -> anyhow::Result<Option<Self>> {
        for layout in self.worktrees()? {
            if layout.branch()?.as_deref() == Some(branch) {
                return Ok(Some(layout));
            }
        }
        Ok(None)
    }
}

impl Repo {
    pub fn branch_tip(&self, branch: &str) -> anyhow::Result<Option<Oid>> {
        self.resolve(&format!("refs/heads/{branch}"))
    }

    /// Where a remote's branch stood at the last fetch or push.
    pub fn fetched_tip(&self, remote: &str, branch: &str) -> anyhow::Result<Option<Oid>> {
        self.resolve(&format!("refs/remotes/{remote}/{branch}"))
    }

    /// The remote that `git push` would send a branch to.
    pub fn push_remote(&self, branch: &str) -> anyhow::Result<Option<String>> {
        let remotes = self.remotes();
        for key in [
            &format!("branch.{branch}.pushRemote"),
            "remote.pushDefault",
            &format!("branch.{branch}.remote"),
        ] {
            if let Some(remote) = self.config(key)?.pop().filter(|remote| remotes.contains(remote))
            {
                return Ok(Some(remote));
            }
        }
        Ok(remotes.into_iter().next())
    }

    pub fn fetch_branch(&self, remote: &str, branch: &str) -> anyhow::Result<()> {
        let refspec = format!("+refs/heads/{branch}:refs/remotes/{remote}/{branch}");
        self.layout
            .git()
            .args([
                "fetch",
                "--quiet",
                "--no-tags",
                "--no-write-fetch-head",
                "--",
                remote,
                &refspec,
            ])
            .run()
    }

    /// Leaves the branch where it is, and touches no file.
    pub fn detach(&self, head: Oid) -> anyhow::Result<()> {
        self.layout
            .git()
            .args(["update-ref", "--no-deref", "-m", "firegate finish", "HEAD", &head.to_string()])
            .run()
    }

    /// Makes `branch` the checked-out one, and touches no file.
    pub fn attach(&self, branch: &str) -> anyhow::Result<()> {
        self.layout
            .git()
            .args([
                "symbolic-ref",
                "-m",
                "firegate finish",
                "HEAD",
                &format!("refs/heads/{branch}"),
            ])
            .run()
    }

    pub fn check_out_detached(&self, commit: Oid) -> anyhow::Result<()> {
        self.layout
            .git()
            .args(["checkout", "--quiet", "--detach", "--no-overwrite-ignore", &commit.to_string()])
            .run()
    }

    /// Merges a commit into `HEAD`, with the strategy that [`Self::preview_merge`] has.
    pub fn merge(&self, commit: Oid, message: &str) -> anyhow::Result<()> {
        let options = [
            "--quiet",
            "--no-ff",
            "--no-edit",
            "--no-autostash",
            "--no-overwrite-ignore",
            "--strategy=ort",
        ];
        self.layout
            .git()
            .arg("merge")
            .args(options)
            .args(["-m", message, &commit.to_string()])
            .run()
    }

    /// Forgets a merge in progress, and touches no file.
    pub fn forget_merge(&self) -> anyhow::Result<()> {
        self.layout.git().args(["merge", "--quit"]).run()
    }

    /// Fails unless the branch is still at `from`.
    pub fn move_branch(&self, branch: &str, from: Oid, to: Oid) -> anyhow::Result<()> {
        let git = self.layout.git().args([
            "update-ref",
            "-m",
            "firegate finish",
            &format!("refs/heads/{branch}"),
        ]);
        git.args([to.to_string(), from.to_string()]).run()
    }

    /// Moves a branch forward, or makes it, together with the files of the work tree that has it
    /// checked out.
    pub fn fast_forward(&self, branch: &str, to: Oid) -> anyhow::Result<()> {
        if let Some(checkout) = self.layout.checkout_of(branch)? {
            let options =
                ["--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore"];
            return checkout.git().arg("merge").args(options).arg(to.to_string()).run();
        }
        // Unlike `update-ref`, a fetch refuses to rewind, and to move a branch that is being
        // rebased.
        let options = ["--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
        self.layout
            .git()
            .arg("fetch")
            .args(options)
            .args([".", &format!("{to}:refs/heads/{branch}")])
            .run()
    }

    /// Never with force.
    pub fn push_commit(&self, commit: Oid, remote: &str, branch: &str) -> anyhow::Result<()> {
        self.layout
            .git()
            .args(["push", "--quiet", "--", remote, &format!("{commit}:refs/heads/{branch}")])
            .run()
    }

    /// What `git push --set-upstream` does, unless the branch already follows its namesake.
    pub fn set_upstream(&self, branch: &str, remote: &str) -> anyhow::Result<()> {
        let key = format!("branch.{branch}.merge");
        let full_name = format!("refs/heads/{branch}");
        if self.config(&key)?.contains(&full_name) {
            return Ok(());
        }
        let set = || {
            self.layout.git().args(["config", &format!("branch.{branch}.remote"), remote]).run()?;
            self.layout.git().args(["config", &key, &full_name]).run()
        };
        // Git does not wait for another process that is writing the config.
        for _ in 0..20 {
            if set().is_ok() {
                return Ok(());
            }
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        set()
    }

    /// Runs one of the user's hooks, if there is one, for a step that git's own commands did not
    /// take.
    pub fn run_hook(&self, hook: &str, arguments: &[&str]) -> anyhow::Result<()> {
        let git =
            self.layout.git().args(["hook", "run", "--ignore-missing", hook, "--"]).args(arguments);
        git.run().with_context(|| format!("the {hook} hook refused"))
    }

    /// Tells the `post-rewrite` hook of a rebase. Git passes a hook its input from 2.40 on.
    pub fn announce_rewrites(&self, rewritten: &[(Oid, Oid)]) -> anyhow::Result<()> {
        let mut list = tempfile::NamedTempFile::new()?;
        rewritten.iter().try_for_each(|(old, new)| writeln!(list, "{old} {new}"))?;
        let git = self
            .layout
            .git()
            .args(["hook", "run", "--ignore-missing", "--to-stdin"])
            .arg(list.path());
        git.args(["post-rewrite", "--", "rebase"]).run()
    }

    /// The names and addresses of whoever commits here, and of the authors of the commits in `head`
    /// since `base`.
    pub fn authors(&self, head: Option<Oid>, base: Option<Oid>) -> anyhow::Result<Vec<String>> {
        let mut names =
            [self.config("user.name")?.pop(), self.config("user.email")?.pop()].to_vec();
        names.extend(
            ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL"].map(|variable| std::env::var(variable).ok()),
        );
        if let Some(head) = head {
            let git = self.layout.git().args([
                "rev-list",
                "--no-commit-header",
                "--no-merges",
                "--format=%an%n%ae",
            ]);
            let listing = git
                .arg(head.to_string())
                .args(base.map(|base| format!("^{base}")))
                .arg("--")
                .text()?;
            names.extend(listing.lines().map(|line| Some(line.to_owned())));
        }
        Ok(names.into_iter().flatten().collect())
    }
}
