//! Denied changes as a few lines of text, for a hook.

use std::path::Path;

use super::Judged;
use crate::diff::Undo;
use crate::model::{Finding, RepoPath};

/// Findings that come with their reason. The rest of the same rule are only named.
const EXPLAINED: usize = 3;
/// Past either limit, files are only counted.
const MAX_NAMED: usize = 30;
const MAX_NAME_BYTES: usize = 1500;

/// What is denied and why, then the commands that undo it. `root` is as for [`Undo::command`].
pub fn advise(files: &[&Judged], others: &[&Finding], root: Option<&Path>) -> Vec<String> {
    let mut bytes = 0;
    let fits = |file: &&&Judged| {
        let is_within_limit = bytes < MAX_NAME_BYTES;
        bytes += file.path.as_bytes().len();
        is_within_limit
    };
    let named: Vec<&Judged> = files.iter().take(MAX_NAMED).take_while(fits).copied().collect();
    let mut lines: Vec<_> = others.iter().map(ToString::to_string).collect();
    let mut undos: Vec<(&Undo, Vec<&RepoPath>)> = Vec::new();
    for (number, file) in named.iter().enumerate() {
        let is_alike = |other: &&Judged| {
            other.finding.rule == file.finding.rule && other.is_persons == file.is_persons
        };
        let is_explained = number < EXPLAINED || !named[..number].iter().any(is_alike);
        let line = if is_explained { file.finding.to_string() } else { file.finding.heading() };
        lines.push(match file.commit {
            Some(commit) => {
                format!("{line} It is in commit {}, which must be rewritten.", commit.short())
            }
            None => line,
        });
        let Some(undo) = &file.undo else { continue };
        match undos.iter_mut().find(|(shared, _)| *shared == undo) {
            Some((_, paths)) => paths.push(&file.path),
            None => undos.push((undo, vec![&file.path])),
        }
    }
    lines.extend(
        undos.iter().map(|(undo, paths)| format!("To undo: {}", undo.command(paths, root))),
    );
    if let more @ 1.. = files.len() - named.len() {
        lines.push(format!(
            "{more} more like these: `firegate diff-verify --worktree` lists them with their undo."
        ));
    }
    lines
}
