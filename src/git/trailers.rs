//! The trailers of a branch's commits.

use super::{Oid, Repo};

impl Repo {
    /// The values of the trailer `key` in the commits that `head` has and `base` lacks, oldest
    /// first, each on one line.
    pub fn trailers(&self, key: &str, base: Oid, head: Oid) -> anyhow::Result<Vec<String>> {
        let format = format!("--format=%(trailers:key={key},valueonly,unfold)");
        let git = self.layout.git().args(["rev-list", "--no-commit-header", "--reverse", &format]);
        let values = git.args([format!("{base}..{head}"), "--".into()]).text()?;
        Ok(values.lines().filter(|line| !line.is_empty()).map(str::to_owned).collect())
    }
}
