//! Folders of reference material, such as dependencies. Paths in the home directory start with
//! `~/`.

use std::ffi::OsStr;

use super::table::{List, lists};

/// Whether a directory of this name holds only installed packages or a tool's cache.
pub fn is_dependency_folder(name: &OsStr) -> bool {
    lists::DEPENDENCY_FOLDERS.items().any(|known| name == known)
}

/// Whether `path` lies among the packages that a tool chain keeps outside any project.
pub fn is_dependency_source(path: &str) -> bool {
    is_within(lists::DEPENDENCY_SOURCES, path)
}

/// Whether `path` lies among an agent host's skills, notes or saved tool output.
pub fn is_host_reference(path: &str) -> bool {
    is_within(lists::HOST_REFERENCES, path)
}

fn is_within(dirs: List, path: &str) -> bool {
    dirs.holds(path) || path.match_indices('/').any(|(end, _)| dirs.holds(&path[..end]))
}
