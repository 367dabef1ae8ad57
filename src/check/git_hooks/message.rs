//! `commit-msg`: keeping secrets out of a message, and naming the armed issue in it.

use std::fs;
use std::path::{self, Path};

use anyhow::Context;

use super::hook;
use super::hook::Objections;
use crate::git::Layout;
use crate::model::IssueId;
use crate::os;

/// Refuses a message in `file` that holds a secret, and otherwise names the armed issue in it.
pub fn commit_msg(file: &Path) -> anyhow::Result<Option<String>> {
    let workspace = hook::open()?;
    let layout = &workspace.layout;
    let message = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    let secret_in = |text: &[u8]| workspace.judge().secret_in_text("the commit's message", text);
    // Git is asked which lines it will keep only if there is something to look at.
    if secret_in(&message)?.is_some()
        && let Some(finding) = secret_in(layout.written_lines(&message)?.join("\n").as_bytes())?
    {
        let objections = Objections { files: Vec::new(), others: vec![finding] };
        return Ok(objections.conclude(&workspace, "commit-msg", "commit"));
    }
    workspace.issue().map_or(Ok(()), |issue| add_reference(layout, issue, file, &message))?;
    Ok(None)
}

/// Adds a `Refs` trailer, unless the message has one.
fn add_reference(
    layout: &Layout,
    issue: &IssueId,
    file: &Path,
    message: &[u8],
) -> anyhow::Result<()> {
    let lines = layout.written_lines(message)?;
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
        || layout
            .message_template(&os::arguments_of_ancestor("git"))?
            .map(|text| layout.written_lines(&text))
            .transpose()?
            == Some(lines)
    {
        return Ok(());
    }
    let sign = if issue.team().is_none() && issue.number().is_some() { "#" } else { "" };
    layout.add_trailer(&path::absolute(file)?, &format!("Refs: {sign}{issue}"))
}
