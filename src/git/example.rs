//! A tiny repository to try rules in.

use std::path::Path;

use super::Layout;

impl Layout {
    /// Makes a repository at the real path `root`. It is on the pushed branch `topic`, which has
    /// left `main` behind.
    pub fn init_example(root: &Path) -> anyhow::Result<Self> {
        let layout = Self::new(root.to_owned(), root.join(".git"))?;
        let commit = |branch: &str, time: u8| {
            format!("commit refs/heads/{branch}\ncommitter firegate <> {time} +0000\ndata 0\n")
        };
        let history = [
            commit("main", 1),
            commit("topic", 2),
            "from refs/heads/main\n".into(),
            commit("main", 3),
        ]
        .concat();
        layout.git().args(["init", "--quiet", "--template=", "--initial-branch=topic"]).run()?;
        layout.git().args(["fast-import", "--quiet"]).stdin(history).run()?;
        layout.git().args(["remote", "add", "origin", "."]).run()?;
        layout
            .git()
            .args(["-c", "core.hooksPath=/dev/null", "fetch", "--quiet", "origin"])
            .run()?;
        layout.git().args(["remote", "set-head", "origin", "main"]).run()?;
        Ok(layout)
    }
}
