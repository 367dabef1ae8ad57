//! An agent's notes on an issue. They outlast its conversation, its fire and its work tree.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Progress, Workspace};
use crate::model::{IssueId, Refusal, Timestamp, text};
use crate::store::{Record, Store};
use crate::webhook::{Event, EventKind};

const MAX_LENGTH: usize = 1_000;
/// Past this, the oldest note makes room.
const MAX_NOTES: usize = 100;

/// The notes on an issue, oldest first.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Journal {
    pub notes: Vec<Note>,
}

impl Record for Journal {
    const NAME: &'static str = "journal";
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Note {
    pub at: Timestamp,
    /// It says why the agent could not go on.
    pub blocked: bool,
    pub text: String,
}

impl Journal {
    pub fn load(store: &Store, issue: &IssueId) -> anyhow::Result<Self> {
        Ok(store.issue(issue).load()?.unwrap_or_default())
    }

    /// Adds a note. The issue is blocked from one that says so until one that does not.
    pub fn add(
        workspace: &Workspace,
        issue: &IssueId,
        typed: &str,
        blocked: bool,
    ) -> anyhow::Result<Note> {
        let text = text::tidy(typed).trim().to_owned();
        if text.is_empty() || text.chars().count() > MAX_LENGTH {
            return Err(Refusal::usage(format!(
                "a note takes 1 to {MAX_LENGTH} characters: post a longer text with `firegate \
                 comment`"
            )));
        }
        if let Some(secret) = workspace.judge().secret_in_text("the note", text.as_bytes())? {
            let rule = secret.rule;
            return Err(Refusal::usage(format!(
                "the note holds a secret ({rule}): leave that out"
            )));
        }
        let store = &workspace.store;
        let note = Note { at: Timestamp::now(), blocked, text };
        let held = store.lock(Self::NAME)?;
        let mut notes = Self::load(store, issue)?.notes;
        notes.push(note.clone());
        notes.drain(..notes.len().saturating_sub(MAX_NOTES));
        store.issue(issue).save(&Self { notes })?;
        Progress::update(store, issue, |progress| {
            progress.blocked = blocked.then(|| note.text.clone());
        })?;
        drop(held);
        if blocked {
            workspace.raise(Event::new(EventKind::Blocked, Some(issue), &note.text));
        }
        Ok(note)
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = if self.blocked { ", blocked" } else { "" };
        write!(f, "{} ago{mark}: {}", self.at.rough_age(), text::quoted(&self.text))
    }
}
