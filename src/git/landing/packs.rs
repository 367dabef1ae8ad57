//! Copies of commits to keep outside the object store, where no `git gc` prunes and no push sends
//! them.

use crate::git::{Oid, Repo};

impl Repo {
    /// A pack of what `commit` holds and `known` does not.
    pub fn pack(&self, commit: Oid, known: Option<Oid>) -> anyhow::Result<Vec<u8>> {
        let revisions =
            known.map_or(format!("{commit}\n"), |known| format!("{commit}\n^{known}\n"));
        self.layout
            .git()
            .args(["pack-objects", "--quiet", "--revs", "--stdout"])
            .stdin(revisions)
            .bytes()
    }

    /// Brings back those of a pack's objects that the repository has dropped.
    pub fn unpack(&self, pack: Vec<u8>) -> anyhow::Result<()> {
        self.layout.git().args(["unpack-objects", "-q"]).stdin(pack).run()
    }
}
