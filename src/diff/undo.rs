//! The command that takes a denied change back.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::model::{RepoPath, text};

/// What `firegate undo` needs to be told beside the paths. Paths for which that is equal can share
/// one command.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Undo {
    /// The branch that holds the change, if it is not the one that is checked out.
    pub branch: Option<String>,
    /// The revision to go back to, where no fire says which.
    pub base: Option<String>,
}

impl Undo {
    /// One line of bash. `root` is the work tree, to be given unless the command will be run there.
    pub fn command(&self, paths: &[&RepoPath], root: Option<&Path>) -> String {
        let quote = |path: &Path| text::shell_word(path.as_os_str().as_bytes());
        let mut line = String::new();
        if let Some(branch) = &self.branch {
            let place = root.map(|root| format!(" -C {}", quote(root))).unwrap_or_default();
            line += &format!("git{place} switch {} && ", text::shell_word(branch));
        }
        line += "firegate undo";
        line.extend(self.base.iter().map(|base| format!(" --base {}", text::shell_word(base))));
        line.extend(paths.iter().map(|path| match root {
            Some(root) => format!(" {}", quote(&root.join(path.as_path()))),
            None => format!(" {}", path.shell_word()),
        }));
        line
    }
}
