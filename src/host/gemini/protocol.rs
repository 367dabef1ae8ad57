//! Its payloads and its replies.

use std::fs::File;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::host::fields::Fields;
use crate::host::protocol::Protocol;
use crate::host::tools::{self, Table, Tool};
use crate::host::{Answer, Event, Opening, claude, rewrite};
use crate::model::{Call, Verdict};
use crate::os::{arguments_of_ancestor, dir_from_env};

const TOOLS: &Table = &[
    (&["run_shell_command"], Tool::Shell { dir: &["dir_path"] }),
    (&["write_file"], Tool::Write { path: "file_path", content: "content" }),
    (
        &["replace"],
        Tool::Edit {
            path: "file_path",
            old: "old_string",
            new: "new_string",
            all: "allow_multiple",
        },
    ),
    (&["read_file"], Tool::Read("file_path")),
    (&["read_many_files"], Tool::Search("include")),
    (&["grep_search", "search_file_content"], Tool::Grep { path: "dir_path", lists: false }),
    (&["glob", "list_directory"], Tool::List("dir_path")),
];

/// The host looks into 50 directories, which seldom hold more.
const SEARCHED_ENTRIES: usize = 20_000;

pub struct Wire;

impl Protocol for Wire {
    fn event(&self, payload: &Fields) -> Option<Event> {
        match payload.text("hook_event_name").as_deref() {
            Some("BeforeTool") | None => Some(Event::PreTool),
            Some("AfterTool") => Some(Event::PostTool),
            Some("AfterAgent") => claude::first_stop(payload),
            Some("BeforeAgent") => Some(Event::Prompt),
            Some("SessionStart") => Some(Event::Start),
            Some(_) => None,
        }
    }

    fn session(&self, payload: &Fields) -> anyhow::Result<Call> {
        // The transcript lies in `chats/`, in the folder that the host keeps for this project.
        let transcript = payload.absolute("transcript_path").unwrap_or_default();
        let own = transcript.parent().filter(|dir| dir.ends_with("chats")).and_then(Path::parent);
        Ok(Call {
            cwd: payload.absolute("cwd")?,
            launch_dir: dir_from_env("GEMINI_PROJECT_DIR"),
            host_dirs: own
                .map(Path::to_owned)
                .into_iter()
                .chain(dir_from_env("GEMINI_PLANS_DIR"))
                .collect(),
            ..Call::default()
        })
    }

    fn carries_notes(&self) -> bool {
        false
    }

    fn read_tool(&self, payload: &Fields, call: &mut Call) -> anyhow::Result<bool> {
        let name = payload.required("tool_name")?;
        let cwd = call.cwd.clone();
        let searches = name == "replace";
        tools::read(
            TOOLS,
            name,
            payload.raw("tool_input"),
            &|typed| locate(typed, &cwd, searches),
            call,
        )?;
        Ok(false)
    }

    /// With no terminal, a question ends the run and the model never hears why.
    fn can_ask(&self) -> bool {
        File::open("/dev/tty").is_ok()
    }

    /// No reply skips a prompt. No payload has the mode, so the client's command line must tell.
    fn opening(&self, _payload: &Fields) -> Option<Opening> {
        let is_yolo =
            |word: &String| ["-y", "--yolo", "yolo", "--approval-mode=yolo"].contains(&&**word);
        arguments_of_ancestor("node").iter().any(is_yolo).then_some(Opening::NoPrompts)
    }

    fn shows_notices(&self) -> bool {
        true
    }

    fn reply(&self, payload: &Fields, answer: Answer) -> Option<Value> {
        match answer {
            Answer::Verdict { verdict: Verdict::Deny, reason, .. } | Answer::Continue(reason) => {
                Some(json!({"decision": "deny", "reason": reason}))
            }
            Answer::Verdict { verdict: Verdict::Ask, reason, .. } => {
                Some(json!({"decision": "ask", "reason": reason, "systemMessage": reason}))
            }
            Answer::Confined { command, .. } => {
                let input = rewrite::tool_input(payload, command);
                Some(json!({
                    "hookSpecificOutput": {"hookEventName": "BeforeTool", "tool_input": input}
                }))
            }
            Answer::Context(text) => Some(claude::context(payload, text)),
            Answer::Nothing | Answer::Verdict { .. } => None,
        }
    }
}

fn locate(typed: &str, cwd: &Path, searches: bool) -> PathBuf {
    let is_literal = || {
        Path::new(typed).iter().next().is_some_and(|first| first != "@" && cwd.join(first).exists())
    };
    let bare = typed
        .strip_prefix('@')
        .filter(|_| !is_literal())
        .map_or(typed, |rest| rest.trim_start_matches('/'));
    let path = cwd.join(&*percent_decode_str(bare).decode_utf8().unwrap_or(bare.into()));
    let is_misplaced = searches && Path::new(bare).is_relative() && !path.exists();
    is_misplaced.then(|| only_file_ending_in(bare, cwd)).flatten().unwrap_or(path)
}

/// Gemini edits the one file whose path ends as typed, among those that git does not ignore.
fn only_file_ending_in(typed: &str, cwd: &Path) -> Option<PathBuf> {
    let walk = WalkBuilder::new(cwd)
        .hidden(false)
        .filter_entry(|entry| entry.file_name() != ".git")
        .build();
    let paths = walk.flatten().take(SEARCHED_ENTRIES).map(DirEntry::into_path);
    let name = Path::new(typed).file_name()?;
    let mut found = paths
        .filter(|path| path.file_name() == Some(name) && path.to_string_lossy().ends_with(typed));
    found.next().filter(|_| found.next().is_none())
}
