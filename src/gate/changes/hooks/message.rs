//! `commit-msg`: naming the armed issue in each commit.

use std::fs;
use std::path::Path;

use anyhow::Context;

use crate::git::Repo;

/// Everything from this line on is the diff that `git commit --verbose` shows.
const SCISSORS: &str = "------------------------ >8 ------------------------";

/// Adds a `Refs` trailer for the armed issue to the message in `file`, unless it has one.
pub fn commit_msg(file: &Path) -> anyhow::Result<()> {
    let workspace = super::open()?;
    let Some(issue) = workspace.issue() else { return Ok(()) };
    let repo = workspace.repo()?;
    let file = std::path::absolute(file)?;
    let message = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
    let comment = comment_prefix(repo)?;
    let lines = own_lines(&message, &comment);
    let is_reference = |line: &String| {
        line.split_once(':').is_some_and(|(key, value)| key.eq_ignore_ascii_case("refs") && issue.is_named_in(value))
    };
    // Git gives up on a message that is empty or an untouched template, and a trailer would prevent that.
    let is_abandoned = lines.is_empty() || template(repo)?.is_some_and(|text| own_lines(&text, &comment) == lines);
    if is_abandoned || lines.iter().skip(1).any(is_reference) {
        return Ok(());
    }
    let sign = if issue.team().is_none() && issue.number().is_some() { "#" } else { "" };
    repo.add_trailer(&file, &format!("Refs: {sign}{issue}"))
}

/// The lines that the author wrote: no comment, blank line or sign-off.
fn own_lines(message: &[u8], comment: &str) -> Vec<String> {
    let message = String::from_utf8_lossy(message);
    let lines = message.lines().take_while(|line| !line.ends_with(SCISSORS)).map(str::trim_end);
    let is_own = |line: &&str| !line.is_empty() && !line.starts_with(comment) && !line.starts_with("Signed-off-by: ");
    lines.filter(is_own).map(str::to_owned).collect()
}

fn comment_prefix(repo: &Repo) -> anyhow::Result<String> {
    let configured = repo.config("core.commentString")?.pop().or(repo.config("core.commentChar")?.pop());
    Ok(configured.filter(|prefix| !prefix.is_empty() && prefix != "auto").unwrap_or_else(|| "#".into()))
}

fn template(repo: &Repo) -> anyhow::Result<Option<Vec<u8>>> {
    Ok(repo.config_path("commit.template")?.and_then(|file| fs::read(file).ok()))
}
