//! The audit log, filtered and summed up.

use std::collections::{HashMap, HashSet};
use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::coloured::Coloured;
use crate::engine::{LOCAL_CODE, UNKNOWN_PROGRAM};
use crate::model::{IssueId, Verdict, named_enum, text};
use crate::report::{FAINT, Report, STRONG};
use crate::store::audit::LogEntry;

/// Rows of each summary table that a terminal shows.
const ROWS_SHOWN: usize = 15;
/// Approving one of these by its name alone would approve anything.
const RUN_ANYTHING: [&str; 22] = [
    "bash", "sh", "zsh", "node", "deno", "bun", "python", "python3", "ruby", "perl", "php", "npx",
    "uvx", "bunx", "make", "java", "docker", "ssh", "curl", "wget", "git", "gh",
];

pub struct Filter {
    pub fire: Option<IssueId>,
    pub verdict: Option<Verdict>,
    pub rule: Option<String>,
}

/// Decisions from the audit log.
#[derive(Serialize, JsonSchema)]
pub struct History {
    kind: HistoryKind,
    /// How many entries the filter lets through.
    matching: usize,
    /// The latest of them, oldest first.
    entries: Vec<LogEntry>,
    summary: Summary,
}

named_enum! {
    pub enum HistoryKind { Log }
}

/// Over all the matching entries.
#[derive(Serialize, JsonSchema)]
struct Summary {
    /// What was denied, the most frequent first.
    blocked: Vec<Tally>,
    /// What was left to a person under a fire: `ask`, or `pass` to the host's own prompt.
    prompted: Vec<Tally>,
    /// The lines for `.firegate.toml` that would pre-approve the commands among those.
    config: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Tally {
    rule: String,
    subject: String,
    count: usize,
}

/// `approved` are the routine commands that the config lists already.
pub fn history(
    mut entries: Vec<LogEntry>,
    filter: &Filter,
    latest: usize,
    approved: &[String],
) -> History {
    entries.retain_mut(|entry| {
        entry.causes.retain(|cause| filter.rule.as_ref().is_none_or(|rule| cause.rule == *rule));
        (filter.fire.is_none() || entry.fire == filter.fire)
            && (filter.verdict.is_none() || entry.verdict == filter.verdict)
            && (filter.rule.is_none() || !entry.causes.is_empty())
    });
    let blocked = tally(entries.iter().filter(|entry| entry.verdict == Some(Verdict::Deny)));
    let prompted = tally(entries.iter().filter(|entry| {
        entry.tool.is_some()
            && (entry.verdict == Some(Verdict::Ask)
                || (entry.verdict == Some(Verdict::Pass) && entry.fire.is_some()))
    }));
    let summary = Summary { config: config_lines(&prompted, approved), blocked, prompted };
    let matching = entries.len();
    History {
        kind: HistoryKind::Log,
        matching,
        entries: entries.split_off(matching.saturating_sub(latest)),
        summary,
    }
}

fn tally<'a>(entries: impl Iterator<Item = &'a LogEntry>) -> Vec<Tally> {
    let mut counts: HashMap<_, usize> = HashMap::new();
    entries
        .flat_map(|entry| &entry.causes)
        .for_each(|cause| *counts.entry((&cause.rule, &cause.subject)).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_unstable_by_key(|(cause, count)| (std::cmp::Reverse(*count), *cause));
    counts
        .into_iter()
        .map(|((rule, subject), count)| Tally {
            rule: rule.clone(),
            subject: subject.clone(),
            count,
        })
        .collect()
}

fn config_lines(prompted: &[Tally], approved: &[String]) -> Option<String> {
    let is_too_wide = |command: &str| {
        RUN_ANYTHING.contains(&command.rsplit('/').next().unwrap_or(command))
            || [" run", " exec", " -m", " x"].iter().any(|runner| command.ends_with(runner))
            || command.contains(['*', '?', '$', '…'])
    };
    let commands = prompted
        .iter()
        .filter(|tally| [UNKNOWN_PROGRAM, LOCAL_CODE].contains(&tally.rule.as_str()))
        .map(|tally| &tally.subject);
    let mut seen = HashSet::<&String>::from_iter(approved);
    let new: Vec<_> =
        commands.filter(|command| !is_too_wide(command) && seen.insert(command)).collect();
    let list = toml_edit::Array::from_iter(approved.iter().chain(new.iter().copied()));
    (!new.is_empty()).then(|| format!("[routine]\ncommands = {list}\n"))
}

impl fmt::Display for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for entry in &self.entries {
            let outcome = entry.verdict.map(|verdict| Coloured(verdict).to_string());
            let outcome = outcome
                .or_else(|| Some(text::plain(entry.outcome.as_ref()?).into_owned()))
                .unwrap_or_default();
            let causes: Vec<_> = entry
                .causes
                .iter()
                .take(3)
                .map(|cause| format!("{}:{}", cause.rule, cause.subject))
                .collect();
            let fire = entry.fire.as_ref().map_or("-", IssueId::as_str);
            let causes = causes.join(", ");
            let time = humantime::format_rfc3339_seconds(entry.at.0);
            writeln!(
                f,
                "{FAINT}{time}{FAINT:#} {fire} {:12} {outcome} {}",
                text::plain(&entry.event),
                text::plain(&causes)
            )?;
        }
        writeln!(f, "{} in all", text::counted(self.matching, "matching decision"))?;
        for (title, rows) in
            [("Blocked", &self.summary.blocked), ("Still prompted", &self.summary.prompted)]
        {
            writeln!(
                f,
                "\n{STRONG}{title}{STRONG:#}{}",
                if rows.is_empty() { ": nothing" } else { "" }
            )?;
            for Tally { rule, subject, count } in rows.iter().take(ROWS_SHOWN) {
                writeln!(
                    f,
                    "{count:6}  {}  {FAINT}{}{FAINT:#}",
                    text::plain(subject),
                    text::plain(rule)
                )?;
            }
            if rows.len() > ROWS_SHOWN {
                writeln!(f, "        and {} more", rows.len() - ROWS_SHOWN)?;
            }
        }
        let Some(config) = &self.summary.config else { return Ok(()) };
        writeln!(
            f,
            "\nTo pre-approve those commands, put this in .firegate.toml and run `firegate \
             trust`:\n"
        )?;
        config.lines().try_for_each(|line| writeln!(f, "{}", text::plain(line)))
    }
}

impl Report for History {}
