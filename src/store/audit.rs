//! The audit log: one JSON line per decision, in two files of bounded size.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::Context;
use bstr::ByteSlice;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{FORMAT_VERSION, Store};
use crate::model::{Actor, Call, Finding, IssueId, Timestamp, Verdict, text};

/// The size at which the current file becomes the older one.
const ROTATE_AT: u64 = 4 << 20;
/// How every entry starts.
const OPENING: &str = "{\"version\":";
const MAX_SUBJECTS: usize = 20;
const MAX_SUBJECT_LENGTH: usize = 200;

/// One decision or pipeline outcome. It holds no file content and no command's arguments.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LogEntry {
    pub version: u32,
    pub at: Timestamp,
    /// The checkpoint or subcommand: `pre-tool`, `pre-commit`, `scope-arm`.
    pub event: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fire: Option<IssueId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// The host's id of the conversation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// The host would have asked a person about the call, had firegate not approved it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub saved_prompt: bool,
    /// How a subcommand ended: the `kind` of its report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<String>,
    /// What decided.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<LogCause>,
}

/// A rule with the path, or the start of the command, that it decided on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LogCause {
    pub rule: String,
    pub subject: String,
}

impl LogEntry {
    fn new(event: &str, fire: Option<&IssueId>) -> Self {
        let event = event.to_owned();
        let fire = fire.cloned();
        let causes = Vec::new();
        Self {
            version: FORMAT_VERSION,
            at: Timestamp::now(),
            event,
            fire,
            tool: None,
            session: None,
            verdict: None,
            saved_prompt: false,
            outcome: None,
            causes,
        }
    }

    /// A checkpoint's verdict, with the findings that carry it.
    pub fn decision<'a>(
        event: &str,
        fire: Option<&IssueId>,
        verdict: Verdict,
        findings: impl IntoIterator<Item = &'a Finding>,
    ) -> Self {
        let entry = Self { verdict: Some(verdict), ..Self::new(event, fire) };
        findings
            .into_iter()
            .take(MAX_SUBJECTS)
            .fold(entry, |entry, finding| entry.because(&finding.rule, &finding.subject))
    }

    /// How a subcommand ended.
    pub fn outcome(event: &str, issue: Option<&IssueId>, outcome: impl ToString) -> Self {
        Self { outcome: Some(outcome.to_string()), ..Self::new(event, issue) }
    }

    /// Whether it is about what had already happened, so that nothing was stopped.
    pub fn is_after_the_fact(&self) -> bool {
        ["post-tool", "stop"].contains(&self.event.as_str())
    }

    /// Names the call's tool and session.
    pub fn of(self, call: &Call) -> Self {
        let tool = Some(call.tool.clone()).filter(|tool| !tool.is_empty());
        Self { tool, session: Some(call.actor.session.clone()), ..self }
    }

    /// Names the session that ran a subcommand, if one did.
    pub fn by(self, actor: Option<&Actor>) -> Self {
        Self { session: actor.map(|actor| actor.session.clone()), ..self }
    }

    pub fn because(mut self, rule: &str, subject: &str) -> Self {
        let cause = LogCause {
            rule: rule.to_owned(),
            subject: text::clip(subject, MAX_SUBJECT_LENGTH).into_owned(),
        };
        if self.causes.len() < MAX_SUBJECTS && !self.causes.contains(&cause) {
            self.causes.push(cause);
        }
        self
    }
}

impl Store {
    /// The older file, then the current one.
    pub fn log_files(&self) -> [PathBuf; 2] {
        ["log.1.jsonl", "log.jsonl"].map(|name| self.dir.join(name))
    }

    /// Appends to the log. A log that cannot be written changes no verdict, so failure is silent.
    pub fn log(&self, entry: &LogEntry) {
        let _ = self.append(entry);
    }

    fn append(&self, entry: &LogEntry) -> io::Result<()> {
        let [older, current] = self.log_files();
        let open = || File::options().create(true).append(true).open(&current);
        let mut file = open().or_else(|_| fs::create_dir_all(&self.dir).and_then(|()| open()))?;
        let mut line = serde_json::to_vec(entry)?;
        line.push(b'\n');
        // One append-mode write, so that concurrent writers never interleave.
        file.write_all(&line)?;
        // The second look, under the lock, keeps two writers from rotating one after the other.
        if file.metadata()?.len() > ROTATE_AT
            && file.try_lock().is_ok()
            && fs::metadata(&current)?.len() > ROTATE_AT
        {
            fs::rename(&current, older)?;
        }
        Ok(())
    }

    /// Every entry, oldest first.
    pub fn log_entries(&self) -> anyhow::Result<Vec<LogEntry>> {
        self.log_entries_since(None, "")
    }

    /// The entries from `since` on whose line holds `text`, oldest first. The older part of the log
    /// is not read.
    pub fn log_entries_since(
        &self,
        since: Option<Timestamp>,
        text: &str,
    ) -> anyhow::Result<Vec<LogEntry>> {
        let wanted = memchr::memmem::Finder::new(text);
        let mut entries = Vec::new();
        for path in self.log_files().iter().rev().filter(|path| path.exists()) {
            let (bytes, is_enough) =
                tail(path, since).with_context(|| format!("cannot read {}", path.display()))?;
            let lines = bytes.lines().filter(|line| wanted.find(line).is_some());
            entries.splice(..0, lines.filter_map(parse).filter(|entry| Some(entry.at) >= since));
            if is_enough {
                break;
            }
        }
        Ok(entries)
    }
}

/// A line that a crash cut short is passed over. The entry after it goes on where it broke off.
fn parse(line: &[u8]) -> Option<LogEntry> {
    let whole = |line: &[u8]| serde_json::from_slice(line).ok();
    whole(line).or_else(|| whole(&line[line.rfind(OPENING)?..]))
}

/// An end of the file that has all its entries from `since` on, and whether it reaches back before
/// that.
fn tail(path: &Path, since: Option<Timestamp>) -> io::Result<(Vec<u8>, bool)> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    let mut length = if since.is_some() { size.min(4 << 10) } else { size };
    loop {
        let mut bytes = vec![0; length as usize];
        file.read_exact_at(&mut bytes, size - length)?;
        let is_enough = bytes.lines().find_map(parse).is_some_and(|first| Some(first.at) < since);
        if is_enough || length == size {
            return Ok((bytes, is_enough));
        }
        length = size.min(4 * length);
    }
}
