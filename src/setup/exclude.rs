//! Keeping one user's files out of git, through a marked block in `info/exclude`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use bstr::ByteSlice;

use super::plan::{PLAIN, Plan};
use crate::git::Layout;
use crate::os::read_if_present;

const START: &str = "# firegate: files for this user only\n";
const END: &str = "# firegate: end\n";

fn file(layout: &Layout) -> PathBuf {
    layout.common_dir.join("info/exclude")
}

/// The text before the block, the paths in it, and the text after it.
fn split(content: &[u8]) -> (&[u8], BTreeSet<String>, &[u8]) {
    let parts = content
        .split_once_str(START)
        .and_then(|(before, rest)| Some((before, rest.split_once_str(END)?)));
    let (before, (block, after)) = parts.unwrap_or((content, (b"", b"")));
    (
        before,
        block.lines().map(|line| line.to_str_lossy().trim_start_matches('/').to_owned()).collect(),
        after,
    )
}

pub(super) fn lists(layout: &Layout, name: &str) -> bool {
    read_if_present(&file(layout))
        .ok()
        .flatten()
        .is_some_and(|content| split(&content).1.contains(name))
}

/// Changes the set of paths in the block. An empty block is taken out.
pub(super) fn edit(
    layout: &Layout,
    plan: &mut Plan,
    change: impl FnOnce(&mut BTreeSet<String>),
) -> anyhow::Result<()> {
    let file = file(layout);
    let content = plan.read(&file)?.unwrap_or_default();
    let (before, listed, after) = split(&content);
    let mut paths = listed.clone();
    change(&mut paths);
    if paths == listed {
        return Ok(());
    }
    let lines: String = paths.iter().map(|path| format!("/{path}\n")).collect();
    let gap = if before.is_empty() || before.ends_with(b"\n") { "" } else { "\n" };
    let block = if paths.is_empty() { String::new() } else { format!("{gap}{START}{lines}{END}") };
    plan.write(
        &file,
        [before, block.as_bytes(), after].concat(),
        PLAIN,
        "keeps one user's files out of git",
    )
}
