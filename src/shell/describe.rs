//! Finding the description of a command: in the tables, or among those of git, `gh` and firegate.

use std::path::Path;

use super::command::{Command, Shell, Stream};
use super::programs::{Invocation, call_name, disclosures, entry, local, processes, variables};
use super::table::InheritedOptions;
use super::word::Word;
use super::{table, vcs};
use crate::model::{Doubt, Effect, RunKind};
use crate::shell::table::lists;

/// Emits the effects of `command`, its [`Effect::Run`] among them, and gives its output.
pub fn describe(command: &Command, shell: &mut dyn Shell) -> Stream {
    let Some((program, arguments)) = command.words.split_first() else { return Stream::Unknown };
    let mut call = Invocation::new(command, shell);
    let origin = origin(&mut call, program);
    let mut is_vcs = false;
    if origin == Origin::Foreign {
        local::file(&mut call, program);
        local::arguments(&mut call, arguments);
    } else if vcs::describe(&mut call, arguments) {
        call.doubts = Doubt::Beyond;
        is_vcs = true;
    } else if let Some(entry) = table::program(call.name) {
        entry::describe(
            &mut call,
            &entry,
            call_name(program),
            &InheritedOptions::default(),
            arguments,
        );
    } else if origin == Origin::Project || command.is_installed {
        let is_far = local::is_far_name(call.name);
        local::code(&mut call, is_far);
        local::arguments(&mut call, arguments);
    } else {
        call.kind = RunKind::Opaque;
        // macOS finds `rm` under the name `RM`, and WSL starts `git.exe`.
        let usual = call.name.to_ascii_lowercase().trim_end_matches(".exe").to_owned();
        if usual != call.name {
            call.may_run([&[Word::literal(usual)], arguments].concat());
        }
    }
    if origin == Origin::Namesake {
        call.kind = RunKind::Opaque;
    }
    if call.kind == RunKind::Local {
        local::judge_directory(&mut call);
    }
    vcs::grants::describe(&mut call, arguments);
    vcs::curl::describe(&mut call, arguments);
    variables::judge(&mut call, is_vcs);
    processes::describe(&mut call, arguments);
    let argv: Vec<_> = command.words.iter().map(|word| word.text.clone()).collect();
    if call.kind == RunKind::Opaque {
        disclosures::describe(&mut call, &argv, arguments);
    }
    call.shell.emit(Effect::Run { argv, kind: call.kind });
    call.shell.note_shown(call.shown);
    call.output
}

/// Where a program comes from, which decides how far its name can be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Origin {
    /// It is found through `PATH`, or lies where the system keeps its tools.
    Known,
    /// It lies where the project keeps its tools.
    Project,
    /// Probably another installation of the known program: its effects count, but it is not
    /// approved.
    Namesake,
    Foreign,
}

fn origin(call: &mut Invocation, program: &Word) -> Origin {
    let Some(typed) = program.known() else { return Origin::Foreign };
    let Some((folder, name)) = typed.rsplit_once('/') else { return Origin::Known };
    let in_home = || Some(folder.strip_prefix(&call.facts().var("HOME")?)?.to_owned());
    let is_users =
        || in_home().is_some_and(|rest| !rest.contains("..") && lists::HOME_FOLDERS.holds(&rest));
    if lists::SYSTEM_FOLDERS.holds(folder) || is_users() {
        return Origin::Known;
    }
    let path = call.dir.as_deref().unwrap_or(Path::new("/")).join(typed);
    if lists::PROJECT_PROGRAMS.holds(&path.to_string_lossy())
        && path.parent().is_some_and(|folder| call.is_in_project(folder))
    {
        return Origin::Project;
    }
    let is_installed = folder.ends_with("bin") && !call.is_in_project(&path);
    let is_downloaded = call.shell.content(&path) == Stream::Download;
    if (is_installed || name == "firegate") && !is_downloaded {
        Origin::Namesake
    } else {
        Origin::Foreign
    }
}
