//! How hooks find the firegate binary.

use std::env;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::Context;

use super::plan::is_executable;
use crate::model::text;

/// Where a shell would find `program`.
pub(super) fn on_path(program: &str) -> Option<PathBuf> {
    let dirs = env::var_os("PATH")?;
    env::split_paths(&dirs)
        .map(|dir| dir.join(program))
        .find(|file| file.is_absolute() && is_executable(file))
}

/// The binary that hooks are to run: the one on the path, or else this one.
pub(super) fn location() -> anyhow::Result<PathBuf> {
    on_path("firegate")
        .map_or_else(|| env::current_exe().context("cannot tell where firegate is"), Ok)
}

/// `word` quoted for a POSIX shell.
pub(super) fn quoted(word: &std::path::Path) -> anyhow::Result<String> {
    let quoted = shlex::bytes::try_quote(word.as_os_str().as_bytes())?.into_owned();
    String::from_utf8(quoted)
        .with_context(|| format!("{} is not UTF-8", text::plain(&word.to_string_lossy())))
}
