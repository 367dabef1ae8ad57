//! How hooks find the firegate binary.

use std::env;
use std::path::PathBuf;

use anyhow::Context;

use super::plan::is_executable;

/// Where a shell would find `program`. What npx puts on the path is gone once it ends.
pub(super) fn on_path(program: &str) -> Option<PathBuf> {
    let dirs = env::var_os("PATH")?;
    env::split_paths(&dirs)
        .filter(|dir| !dir.ends_with("node_modules/.bin"))
        .map(|dir| dir.join(program))
        .find(|file| file.is_absolute() && is_executable(file))
}

/// The binary that hooks are to run: the one on the path, or else this one.
pub(super) fn location() -> anyhow::Result<PathBuf> {
    on_path("firegate")
        .map_or_else(|| env::current_exe().context("cannot tell where firegate is"), Ok)
}
