//! Changes inside `.git`. The engine denies them all, but staging and committing must work.

use std::path::Path;

use bstr::ByteSlice;
use rustix::io::Errno;

use super::lookup::{Found, Kind};
use super::reply::Outcome;
use crate::check::confined::Change;
use crate::confine::places::{below, is_within, lists};
use crate::fire::Workspace;
use crate::model::{Case, Finding, Verdict, name_matches};

/// The verdict on a change in the repository's git directory or among firegate's state; `None` if
/// the file lies elsewhere.
pub fn permit(workspace: &Workspace, file: &Found, change: Change) -> Option<Outcome> {
    let layout = &workspace.layout;
    // firegate's git hooks write the log. They can do without their other records.
    if is_within(&file.path, workspace.store.dir()) {
        let is_logging = file.path == workspace.store.log_files()[1] && change == Change::Append;
        return is_logging.then_some(Ok(()));
    }
    let name = below(&file.path, &layout.common_dir)?.to_str_lossy();
    // Denied this lock, git silently skips its automatic maintenance.
    if name == "objects/maintenance.lock" {
        return Some(Err(Errno::ACCESS.into()));
    }
    let is_listed = |list: &[&str], name: &str| {
        list.iter().any(|pattern| name_matches(pattern, name, Case::Sensitive))
    };
    let is_new = !file.exists();
    let is_removal = matches!(change, Change::Remove { .. });
    let own_name = below(&file.path, &layout.git_dir).map(|name| name.to_str_lossy());
    let is_own = |name: &str| {
        let is_detached = || layout.branch().is_ok_and(|branch| branch.is_none());
        let is_anothers =
            name.contains('/') && !name.starts_with("logs/") && !name.starts_with("modules/");
        (is_listed(lists::GIT_WORK_FILES, name) && !is_anothers)
            || (name == "HEAD" && !is_removal && is_detached())
    };
    let is_own_branch = || {
        let branch = name.strip_prefix("logs/").unwrap_or(&name).strip_prefix("refs/heads/");
        branch.is_some() && !is_removal && layout.branch().ok().flatten().as_deref() == branch
    };
    // Losing the index or a reflog loses work that exists nowhere else.
    let is_reflog = own_name.as_ref().unwrap_or(&name).starts_with("logs/");
    let is_lost = match change {
        Change::Remove { .. } => is_reflog || name.ends_with("index"),
        Change::Overwrite => is_reflog,
        _ => false,
    };
    if is_lost && file.kind == Kind::File {
        return Some(Err(refusal(&name).into()));
    }
    // A new lock file is harmless. Renaming it into place is judged by the target's name.
    let is_permitted = (is_new && (name.ends_with(".lock") || change == Change::MakeDir))
        || (file.kind == Kind::Dir && is_removal && name.contains('/'))
        || own_name.is_some_and(|name| is_own(&name))
        || is_listed(lists::GIT_SHARED_FILES, &name)
        || (is_store(&name) && (is_new || change == Change::Attributes))
        || is_own_branch();
    Some(if is_permitted { Ok(()) } else { Err(refusal(&name).into()) })
}

/// Whether `name` is in one of git's object stores. `objects/info` is not, since it can point git
/// at other repositories.
fn is_store(name: &str) -> bool {
    !name.starts_with("objects/info/")
        && lists::GIT_STORES.iter().any(|pattern| name_matches(pattern, name, Case::Sensitive))
}

fn refusal(name: &str) -> Finding {
    let message = "A confined command may stage, and commit on its own branch. Run any other git \
                   command in a call of its own.";
    Finding::new(Verdict::Deny, "git-directory", format!(".git/{name}"), message)
}

/// Whether `path` is the lock that git takes before it changes the index.
pub fn is_index_lock(workspace: &Workspace, path: &Path) -> bool {
    below(path, &workspace.layout.git_dir) == Some(b"index.lock")
}
