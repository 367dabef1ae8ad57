//! What happened, and the JSON that tells it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::git::Layout;
use crate::model::{IssueId, Timestamp, text};
use crate::policy::settings::EventKind;

const VERSION: u32 = 1;
const MAX_DETAIL: usize = 1_000;

pub struct Event {
    pub(super) kind: EventKind,
    issue: Option<IssueId>,
    detail: String,
    url: Option<String>,
    pub(super) is_once: bool,
}

impl Event {
    /// `detail` ends a sentence such as "ACME-42 is blocked: ". It leaves the machine, so it holds
    /// no file's content and no command's arguments.
    pub fn new(kind: EventKind, issue: Option<&IssueId>, detail: impl Into<String>) -> Self {
        Self { kind, issue: issue.cloned(), detail: detail.into(), url: None, is_once: false }
    }

    /// Where to act on it. Anything but a web address is left out.
    pub fn at(self, url: &str) -> Self {
        let is_web = url.starts_with("https://") || url.starts_with("http://");
        Self { url: is_web.then(|| url.to_owned()), ..self }
    }

    /// For a state that is met again and again: nothing is sent if the issue's last event said it.
    pub fn once(self) -> Self {
        Self { is_once: true, ..self }
    }
}

/// The body of a webhook request.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Message {
    pub version: u32,
    pub kind: EventKind,
    /// The same in every try and replay.
    pub id: String,
    pub at: Timestamp,
    /// The name of the main work tree's folder.
    pub repository: String,
    /// Null for an event that concerns every issue.
    pub issue: Option<IssueId>,
    pub branch: Option<String>,
    /// What it waits for, or why.
    pub detail: String,
    /// The prompt or the pull request.
    pub url: Option<String>,
    /// All of that as one line, escaped for Slack.
    pub text: String,
    /// Always false, so that Slack reads no formatting into `text`.
    pub mrkdwn: bool,
}

impl Message {
    pub(super) fn new(layout: &Layout, event: &Event) -> Self {
        let root = layout.main_root().unwrap_or(&layout.root);
        let repository = root.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let detail = text::clip(&event.detail, MAX_DETAIL).into_owned();
        let subject = event.issue.as_ref().map_or("work", IssueId::as_str);
        let news = match event.kind {
            EventKind::Waiting => format!("{subject} waits for a person"),
            EventKind::Asking => format!("{subject} waits at a prompt"),
            EventKind::Halted => format!("{subject} is halted"),
            EventKind::Blocked => format!("{subject} is blocked"),
            EventKind::Red => format!("{subject} is red"),
            EventKind::Done => format!("{subject} is done"),
            EventKind::Test => "a test".into(),
        };
        let words = detail.split_whitespace().chain(event.url.as_deref()).collect::<Vec<_>>();
        let line = format!("firegate in {repository}, {news}: {}", words.join(" "));
        Self {
            version: VERSION,
            kind: event.kind,
            id: Uuid::new_v4().to_string(),
            at: Timestamp::now(),
            repository,
            issue: event.issue.clone(),
            branch: layout.branch().ok().flatten(),
            detail,
            url: event.url.clone(),
            // Unescaped, `<!channel>` would call everybody and `<URL|words>` would hide a link.
            text: text::plain(&line)
                .replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('>', "&gt;"),
            mrkdwn: false,
        }
    }
}
