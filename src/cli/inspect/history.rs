//! The audit log, filtered and summed up.

use std::collections::{HashMap, HashSet};
use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::coloured::Coloured;
use crate::account::Counts;
use crate::confine;
use crate::engine::{LOCAL_CODE, UNKNOWN_PROGRAM};
use crate::model::{Actor, IssueId, Timestamp, Verdict, named_enum, text};
use crate::report::{FAINT, Report, STRONG};
use crate::store::audit::{LogCause, LogEntry};

/// Rows of each summary table that a terminal shows.
const ROWS_SHOWN: usize = 15;
/// Approving one of these by its name alone would approve anything.
const RUN_ANYTHING: [&str; 22] = [
    "bash", "sh", "zsh", "node", "deno", "bun", "python", "python3", "ruby", "perl", "php", "npx",
    "uvx", "bunx", "make", "java", "docker", "ssh", "curl", "wget", "git", "gh",
];

/// What a command installs or fetches differs each time, so no earlier prompt speaks for the next.
const FETCHING: [&str; 7] = ["install", "i", "add", "get", "update", "upgrade", "dlx"];
/// Stands for the session with the newest entry.
const LAST: &str = "last";

pub struct Filter {
    pub fire: Option<IssueId>,
    /// The start of its id, or [`LAST`].
    pub session: Option<String>,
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
    /// The conversations, the latest first.
    sessions: Vec<Session>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Session {
    id: String,
    last_at: Timestamp,
    counts: Counts,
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
    let session = match filter.session.as_deref() {
        Some(LAST) => {
            entries.iter().rev().find_map(|entry| entry.session.clone()).or(Some(LAST.into()))
        }
        start => start.map(str::to_owned),
    };
    entries.retain_mut(|entry| {
        entry.causes.retain(|cause| filter.rule.as_ref().is_none_or(|rule| cause.rule == *rule));
        (filter.fire.is_none() || entry.fire == filter.fire)
            && session
                .as_ref()
                .is_none_or(|start| entry.session.as_ref().is_some_and(|id| id.starts_with(start)))
            && (filter.verdict.is_none() || entry.verdict == filter.verdict)
            && (filter.rule.is_none() || !entry.causes.is_empty())
    });
    // A denied formatter names many files, and is still one call.
    let denied = entries.iter().filter(|entry| entry.verdict == Some(Verdict::Deny));
    let runs = denied.flat_map(|entry| entry.causes.chunk_by(|a, b| a.rule == b.rule));
    let blocked = tally(runs.map(|run| &run[0]));
    let prompted = without_confined(&entries).filter(|entry| {
        entry.tool.is_some()
            && (entry.verdict == Some(Verdict::Ask)
                || (entry.verdict == Some(Verdict::Pass) && entry.fire.is_some()))
    });
    let prompted = tally(prompted.flat_map(|entry| &entry.causes));
    let summary = Summary {
        config: config_lines(&prompted, approved),
        blocked,
        prompted,
        sessions: sessions(&entries),
    };
    let matching = entries.len();
    History {
        kind: HistoryKind::Log,
        matching,
        entries: entries.split_off(matching.saturating_sub(latest)),
        summary,
    }
}

/// The entries, less each call of local code that a later one shows to have run confined.
fn without_confined(entries: &[LogEntry]) -> impl Iterator<Item = &LogEntry> {
    let mut confined = Vec::new();
    entries.iter().rev().filter(move |entry| {
        confined.extend((entry.event == confine::LOG_EVENT).then_some(&entry.session));
        let is_local = entry.causes.iter().any(|cause| cause.rule == LOCAL_CODE);
        let waiting = confined.iter().position(|session| is_local && **session == entry.session);
        waiting.map(|index| confined.swap_remove(index)).is_none()
    })
}

fn sessions(entries: &[LogEntry]) -> Vec<Session> {
    let mut by_id = HashMap::new();
    for entry in entries {
        let Some(id) = &entry.session else { continue };
        let counts = by_id.get(id).map_or_else(Counts::default, |known: &Session| known.counts);
        by_id.insert(id, Session { id: id.clone(), last_at: entry.at, counts: counts.and(entry) });
    }
    let mut sessions: Vec<_> = by_id.into_values().collect();
    sessions.sort_by(|a, b| (b.last_at, &b.id).cmp(&(a.last_at, &a.id)));
    sessions
}

fn tally<'a>(causes: impl Iterator<Item = &'a LogCause>) -> Vec<Tally> {
    let mut counts: HashMap<_, usize> = HashMap::new();
    causes.for_each(|cause| *counts.entry((&cause.rule, &cause.subject)).or_default() += 1);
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
            || command.split(' ').skip(1).any(|word| FETCHING.contains(&word))
    };
    let commands = prompted
        .iter()
        .filter(|tally| [UNKNOWN_PROGRAM, LOCAL_CODE].contains(&tally.rule.as_str()))
        // A script that ran once was most likely written for that one time.
        .filter(|tally| tally.count > 1 || !tally.subject.contains(['/', '.']))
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
                "{FAINT}{time}{FAINT:#} {} {fire} {:12} {outcome} {}",
                Actor::short_id(entry.session.as_deref().unwrap_or("-")),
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
        if !self.summary.sessions.is_empty() {
            writeln!(f, "\n{STRONG}Sessions{STRONG:#}")?;
        }
        for Session { id, last_at, counts } in self.summary.sessions.iter().take(ROWS_SHOWN) {
            writeln!(
                f,
                "  {} {FAINT}{} ago{FAINT:#}  {counts}",
                Actor::short_id(id),
                last_at.rough_age()
            )?;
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
