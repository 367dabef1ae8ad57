//! `commit-msg`: keeping secrets out of a message, and naming the armed issue and its
//! widenings in it.

use std::fs;
use std::path::{self, Path};

use anyhow::Context;

use super::hook;
use super::hook::Objections;
use crate::fire::widening_trailers;
use crate::git::Layout;
use crate::os;
use crate::store::Fire;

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
    workspace.fire.as_ref().map_or(Ok(()), |fire| add_trailers(layout, fire, file, &message))?;
    Ok(None)
}

/// Adds a `Refs` trailer and one for each widening, unless the message has them.
fn add_trailers(layout: &Layout, fire: &Fire, file: &Path, message: &[u8]) -> anyhow::Result<()> {
    let issue = &fire.issue;
    let lines = layout.written_lines(message)?;
    let is_reference = |line: &String| {
        line.split_once(':').is_some_and(|(key, value)| {
            key.eq_ignore_ascii_case("refs") && issue.is_named_in(value)
        })
    };
    let mut trailers = widening_trailers(fire);
    trailers.retain(|trailer| !lines.join("\n").contains(trailer));
    if !lines.iter().skip(1).any(is_reference) {
        let sign = if issue.team().is_none() && issue.number().is_some() { "#" } else { "" };
        trailers.insert(0, format!("Refs: {sign}{issue}"));
    }
    if trailers.is_empty() {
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
    layout.add_trailers(&path::absolute(file)?, &trailers)
}
