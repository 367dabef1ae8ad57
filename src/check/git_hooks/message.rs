//! `commit-msg`: naming the armed issue in each commit.

use std::fs;
use std::path::{self, Path};

use anyhow::Context;

use super::hook;

/// Adds a `Refs` trailer for the armed issue to the message in `file`, unless it has one.
pub fn commit_msg(file: &Path) -> anyhow::Result<()> {
    let workspace = hook::open()?;
    let (Some(issue), layout) = (workspace.issue(), &workspace.layout) else { return Ok(()) };
    let message = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    let lines = layout.written_lines(&message)?;
    let is_reference = |line: &String| {
        line.split_once(':').is_some_and(|(key, value)| {
            key.eq_ignore_ascii_case("refs") && issue.is_named_in(value)
        })
    };
    if lines.iter().skip(1).any(is_reference) {
        return Ok(());
    }
    // Git gives up on a message that is empty or an untouched template, and a trailer would prevent
    // that.
    if lines.is_empty()
        || layout.message_template()?.map(|text| layout.written_lines(&text)).transpose()?
            == Some(lines)
    {
        return Ok(());
    }
    let sign = if issue.team().is_none() && issue.number().is_some() { "#" } else { "" };
    layout.add_trailer(&path::absolute(file)?, &format!("Refs: {sign}{issue}"))
}
