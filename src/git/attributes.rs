//! What `.gitattributes` says of the tracked files.

use super::Layout;
use crate::model::RepoPath;

impl Layout {
    /// The files for which `attribute` is set, or is `true`.
    pub fn files_marked(&self, attribute: &str) -> anyhow::Result<Vec<RepoPath>> {
        let wanted = ["", "=true"].map(|value| format!(":(top,attr:{attribute}{value})"));
        let git = self.git().env("GIT_LITERAL_PATHSPECS", "0");
        let listing = git.args(["ls-files", "-z", "--"]).args(wanted).bytes()?;
        Ok(listing
            .split(|byte| *byte == 0)
            .filter(|path| !path.is_empty())
            .map(RepoPath::new)
            .collect())
    }
}
