//! Confining a host's command by prepending one line, which restarts the shell confined.
//!
//! A wrapper such as `firegate run -- bash -c COMMAND` would hide the command from the user's own
//! deny rules, and would lose the shell's functions and its `cd`.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::probe;
use super::terms::UNCONFINED;
use crate::host::{Answer, Opening, Request, rewrite};
use crate::model::{Action, Call, Confinable, Decision, Finding, Verdict, text};
use crate::os::quoted_path;
use crate::store::audit::LogEntry;
use crate::store::{Store, write_atomically};

/// The audit log's event for a call that is rewritten to run confined.
pub const LOG_EVENT: &str = "confine";

const SCRIPT: &str = include_str!("../../hooks/hosts/confine.sh");

/// The answer to a call that is to run confined. `None` leaves the decision as it is, which is also
/// the outcome wherever confining would fail.
pub fn answer(request: &Request<'_>, call: &Call, decision: &Decision) -> Option<Answer> {
    let confinable = decision.confinable.as_ref()?;
    let [Action::Shell { script, .. }] = call.actions.as_slice() else { return None };
    let opening = request.opening()?;
    let is_unprompted = opening == Opening::NoPrompts;
    if is_unprompted && !confinable.is_for_issue {
        return None;
    }
    if opening == Opening::Later {
        // Withhold the approval: it would skip the host's later hook, where we can rewrite.
        let withheld = || request.verdict(&Decision { verdict: Verdict::Pass, ..decision.clone() });
        return (decision.verdict == Verdict::Allow && probe().is_ok()).then(withheld);
    }
    probe().ok()?;
    if script.contains(UNCONFINED) {
        let message = "This asks to run a program without holding it to the scope.";
        let verdict = if is_unprompted { Verdict::Ask } else { Verdict::Pass };
        let finding = Finding::new(verdict, "unconfined", UNCONFINED, message);
        return Some(request.verdict(&Decision::of(vec![finding])));
    }
    let line = first_line(call, confinable, is_unprompted).ok()?;
    let entry = LogEntry::outcome(LOG_EVENT, Some(&confinable.issue), "confined");
    Store::at(confinable.state_dir.clone())
        .log(&LogEntry { saved_prompt: !is_unprompted, ..entry.of(call) });
    let note = (!decision.notes.is_empty()).then(|| decision.notes.join("\n"));
    Some(Answer::Confined { command: format!("{line}\n{script}"), approves: !is_unprompted, note })
}

fn first_line(call: &Call, confinable: &Confinable, writes_only: bool) -> anyhow::Result<String> {
    let script = quoted_path(&install_script(&confinable.state_dir)?)?;
    let session = text::shell_word(format!("--session={}", call.actor.session));
    let mut words = vec![script, session];
    let launch_dir = call.launch_dir.as_ref().filter(|dir| **dir != confinable.root);
    for (option, dir) in [("--tree", Some(&confinable.root)), ("--launched-in", launch_dir)] {
        if let Some(dir) = dir {
            anyhow::ensure!(
                !dir.as_os_str().as_bytes().contains(&b'\n'),
                "it would take two lines"
            );
            words.push(format!("{option} {}", quoted_path(dir)?));
        }
    }
    words.extend(writes_only.then(|| "--writes-only --if-possible".to_owned()));
    Ok(rewrite::first_line(&words))
}

/// Writes the script into firegate's state directory, where no agent or confined command may change
/// it.
fn install_script(state_dir: &Path) -> anyhow::Result<PathBuf> {
    let file = state_dir.join(rewrite::SCRIPT_NAME);
    let script = SCRIPT.replace("PROGRAM", &quoted_path(&env::current_exe()?)?);
    if !fs::read(&file).is_ok_and(|present| present == script.as_bytes()) {
        write_atomically(&file, script.as_bytes(), 0o644)?;
    }
    Ok(file)
}
