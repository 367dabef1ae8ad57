//! What programs do.
//!
//! The knowledge is in `policies/programs/`. [`table`] finds a program's entry, [`roles`] turns its
//! arguments into effects, and [`grammars`] holds the few programs that need code. What a script or an
//! unlisted program does is not seen here; the post-tool hook sees the result.

mod entry;
mod grammars;
mod invocation;
pub(super) mod options;
pub(super) mod patch;
mod rewrite;
mod roles;
mod table;
mod variables;
mod walk;

use std::path::Path;

pub(super) use self::invocation::Invocation;
use super::command::{Command, Shell, Stream, Word};
use super::vcs;
use crate::model::{Effect, RunKind};

/// Emits the effects of `command`, its [`Effect::Run`] among them, and gives its output.
pub fn describe(command: &Command, shell: &mut dyn Shell) -> Stream {
    let Some((program, arguments)) = command.words.split_first() else { return Stream::Unknown };
    let mut call = Invocation::new(command, shell);
    let origin = origin(&mut call, program);
    let mut is_vcs = false;
    if origin == Origin::Foreign {
        call.runs_file(program);
    } else if let Some(entry) = table::program(call.name) {
        entry::describe(&mut call, &entry, call_name(program), "", arguments);
    } else if let Some((kind, output)) = vcs::describe(call.name, command, call.shell) {
        (call.kind, call.output, is_vcs) = (kind, output, true);
    } else {
        call.kind = RunKind::Opaque;
    }
    if origin == Origin::Namesake {
        call.kind = RunKind::Opaque;
    }
    variables::judge(&mut call, is_vcs);
    let argv = command.words.iter().map(|word| word.text.clone()).collect();
    call.shell.emit(Effect::Run { argv, kind: call.kind });
    call.output
}

/// A program's name without its directory.
fn call_name(program: &Word) -> &str {
    program.text.rsplit('/').next().unwrap_or_default()
}

/// How far a program's name can be believed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Origin {
    /// It is found through `PATH`, or lies where the system or the project keeps its tools.
    Known,
    /// Probably another installation of the known program: its effects count, but it is not approved.
    Namesake,
    Foreign,
}

fn origin(call: &mut Invocation, program: &Word) -> Origin {
    let Some(typed) = program.known() else { return Origin::Foreign };
    let Some((folder, name)) = typed.rsplit_once('/') else { return Origin::Known };
    if table::list("@system-folders").holds(folder) {
        return Origin::Known;
    }
    let path = call.dir.as_deref().unwrap_or(Path::new("/")).join(typed);
    if table::list("@project-programs").holds(&path.to_string_lossy())
        && path.parent().is_some_and(|folder| call.is_in_project(folder))
    {
        return Origin::Known;
    }
    let is_installed = folder.ends_with("bin") && !call.is_in_project(&path);
    let is_downloaded = call.shell.content(&path) == Stream::Download;
    if (is_installed || name == "firegate") && !is_downloaded {
        Origin::Namesake
    } else {
        Origin::Foreign
    }
}
