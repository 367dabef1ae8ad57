//! Denied changes as a few lines of text, for a hook.

use std::path::Path;

use super::Judged;
use crate::diff::Undo;
use crate::engine::SCOPE_EXCEEDED;
use crate::fire::Workspace;
use crate::model::{Finding, Pattern, RepoPath, Verdict};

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

/// How to have the scope widened by the paths among `findings` that exceed it.
pub fn on_widening<'f>(
    workspace: &Workspace,
    findings: impl IntoIterator<Item = &'f Finding>,
) -> Option<String> {
    let fire = workspace.fire.as_ref().filter(|fire| !fire.read_only)?;
    let judge = workspace.judge();
    let is_working = |finding: &Finding| {
        finding
            .path
            .iter()
            .flat_map(|path| judge.working_rules(path))
            .any(|rule| rule.id == finding.rule)
    };
    let exceeding = findings.into_iter().filter(|finding| {
        finding.verdict == Verdict::Deny && (finding.rule == SCOPE_EXCEEDED || is_working(finding))
    });
    let mut paths: Vec<_> = exceeding
        .flat_map(|finding| &finding.path)
        .filter(|path| !path.is_root())
        .take(EXPLAINED)
        .collect();
    paths.dedup();
    let options: String =
        paths.iter().map(|path| format!(" --path {}", Pattern::argument(path))).collect();
    let way = match fire.unattended {
        true => "Nobody attends this fire to widen it, so go on without that and say so.".into(),
        false => format!(
            "If the task needs that, run `firegate scope-widen{options} --reason WHY`, which a \
             person confirms."
        ),
    };
    (!paths.is_empty()).then(|| format!("{way} Scratch files can go in a temp dir."))
}
