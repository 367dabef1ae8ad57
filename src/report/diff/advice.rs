//! What to do about the findings. It stands once, after all of them, and says only what works where
//! the report is read.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::Offence;
use crate::check::pull_request::PullCheck;
use crate::diff::Undo;
use crate::model::allowance::Allowance;
use crate::model::text::counted;
use crate::model::{Pattern, RepoPath};
use crate::policy::settings::ForgeKind;

/// The most paths that one piece of advice spells out.
const MAX_PATHS: usize = 30;

/// One way out.
#[derive(Serialize, JsonSchema)]
pub struct Advice {
    pub text: String,
    /// What to run, post or add, exactly as it stands here.
    pub lines: Vec<String>,
}

impl Advice {
    /// `None` with no lines. `total` counts the paths, of which `lines` hold at most [`MAX_PATHS`].
    fn of(text: &str, lines: Vec<String>, total: usize) -> Option<Self> {
        let cut = (total > MAX_PATHS).then(|| format!(" (the first {MAX_PATHS} of {total} files)"));
        let text = format!("{text}{}:", cut.unwrap_or_default());
        (!lines.is_empty()).then_some(Self { text, lines })
    }

    /// With each line set off below the text.
    pub(super) fn in_words(&self) -> String {
        self.lines.iter().fold(self.text.clone(), |words, line| format!("{words}\n  {line}"))
    }
}

/// `widen` is the advice of a fire that is armed where the report is read.
pub(super) fn advise(
    findings: &[Offence],
    pull: Option<&PullCheck>,
    widen: Option<String>,
    root: Option<&Path>,
) -> Vec<Advice> {
    // What a widening asks for is meant to stay.
    let waits = |offence: &&Offence| {
        pull.zip(offence.finding.path.as_ref())
            .is_some_and(|(pull, path)| pull.asked.contains(path))
    };
    let drift: Vec<_> = findings.iter().filter(|offence| !waits(offence)).collect();
    let mut advice = Vec::from_iter(pull.and_then(on_widenings));
    advice.extend(on_undoing(&drift, root));
    match (widen, pull) {
        (Some(text), _) => advice.push(Advice { text, lines: Vec::new() }),
        (None, pull) => {
            advice.extend(on_listing(&drift));
            advice.extend(pull.and_then(on_unexplained));
        }
    }
    advice
}

fn posts(pull: &PullCheck) -> &'static str {
    match pull.address.forge {
        ForgeKind::GitHub => "a person posts this comment on the pull request",
        ForgeKind::GitLab => {
            "a person posts this comment on the merge request and runs the job again"
        }
        ForgeKind::Bitbucket => {
            "a person posts this comment on the pull request and runs the step again"
        }
    }
}

/// One line for each set of rules to lift.
fn on_widenings(pull: &PullCheck) -> Option<Advice> {
    let mut merged: Vec<Allowance> = Vec::new();
    for waiting in pull.widenings.iter().filter(|widening| widening.allowed_by.is_none()) {
        match merged.iter_mut().find(|line| line.despite == waiting.allowance.despite) {
            Some(line) => line.paths.extend(waiting.allowance.paths.iter().cloned()),
            None => merged.push(waiting.allowance.clone()),
        }
    }
    let text = format!("To allow what the branch asks for, {}", posts(pull));
    Advice::of(&text, merged.iter().map(Allowance::comment).collect(), 0)
}

fn on_unexplained(pull: &PullCheck) -> Option<Advice> {
    let paths = pull.unexplained.iter().take(MAX_PATHS).flat_map(Pattern::literal);
    let allowance = Allowance { paths: paths.collect(), despite: Vec::new() };
    let lines = Vec::from_iter((!allowance.paths.is_empty()).then(|| allowance.comment()));
    let text = format!(
        "The branch gives no reason for {}. To allow that all the same, {}",
        counted(pull.unexplained.len(), "file"),
        posts(pull)
    );
    Advice::of(&text, lines, pull.unexplained.len())
}

fn on_listing(drift: &[&Offence]) -> Option<Advice> {
    let entries: Vec<_> =
        drift.iter().filter_map(|offence| offence.add_to_issue.as_ref()).collect();
    let lines = entries.iter().take(MAX_PATHS).map(ToString::to_string).collect();
    Advice::of("If the task needs them, a person adds to the issue's scope", lines, entries.len())
}

fn on_undoing(drift: &[&Offence], root: Option<&Path>) -> Option<Advice> {
    let undos = drift.iter().filter_map(|it| it.way_back.as_ref().zip(it.finding.path.as_ref()));
    let mut commands: Vec<(&Undo, Vec<&RepoPath>)> = Vec::new();
    for (undo, path) in undos.clone().take(MAX_PATHS) {
        match commands.iter_mut().find(|(shared, _)| *shared == undo) {
            Some((_, paths)) => paths.push(path),
            None => commands.push((undo, vec![path])),
        }
    }
    let lines = commands.iter().map(|(undo, paths)| undo.command(paths, root)).collect();
    Advice::of("To undo", lines, undos.count())
}
