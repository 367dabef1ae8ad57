//! The folders in which it has the agent keep scratch files, plans and memory.

use std::path::{Component, Path, PathBuf};

use crate::host::fields::Fields;
use crate::host::registration::read_settings;
use crate::model::Call;
use crate::os::{dir_from_env, user_dir};

fn home() -> Option<PathBuf> {
    user_dir("CLAUDE_CONFIG_DIR", ".claude")
}

/// Those that need no look at its settings.
pub(super) fn of_session(payload: &Fields) -> Vec<PathBuf> {
    let mut dirs = Vec::from_iter(payload.absolute("scratchpad_dir"));
    if let Some(own) = home() {
        let projects = own.join("projects");
        let transcript =
            payload.absolute("transcript_path").ok().filter(|path| path.starts_with(&projects));
        dirs.extend(transcript.map(|path| path.with_file_name("memory")));
        dirs.extend([own.join("plans"), own.join("agent-memory")]);
    }
    dirs
}

/// The memory folder that holds `path`, if one does. In a subfolder or a linked work tree it is not
/// the one beside the transcript, and the payload does not name it.
pub(super) fn memory_around(path: &Path, call: &Call) -> Option<PathBuf> {
    let projects = home()?.join("projects");
    if let Ok(inside) = path.strip_prefix(&projects) {
        let Component::Normal(project) = inside.components().next()? else { return None };
        return Some(projects.join(project).join("memory"));
    }
    if !is_markdown(path) || path.starts_with(project(call)) {
        return None;
    }
    // The committed settings are anybody's to write, so they open no folder outside the project.
    let dir = setting("autoMemoryDirectory", call, &["settings.local.json"])?;
    let dir = match dir.strip_prefix("~/") {
        Some(inside) => dir_from_env("HOME")?.join(inside),
        None => dir.into(),
    };
    Some(dir).filter(|dir| path.starts_with(dir))
}

/// Whether `path` is the plan that is being drafted, in a folder that the settings choose. In plan
/// mode the host itself lets no other file be written.
pub(super) fn is_plan(payload: &Fields, path: &Path, call: &Call) -> bool {
    let dir = || setting("plansDirectory", call, &["settings.local.json", "settings.json"]);
    is_markdown(path)
        && payload.text("permission_mode").is_some_and(|mode| mode == "plan")
        && dir().is_some_and(|dir| path.parent() == Some(&project(call).join(dir)))
        && path.parent() != Some(project(call))
        && !path.is_symlink()
}

fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
}

fn project(call: &Call) -> &Path {
    call.launch_dir.as_ref().unwrap_or(&call.cwd)
}

/// The value in the first of the project's `files` that has one, else in the user's settings.
fn setting(key: &str, call: &Call, files: &[&str]) -> Option<String> {
    let files = files.iter().map(|name| project(call).join(".claude").join(name));
    let mut files = files.chain(home().map(|own| own.join("settings.json")));
    files.find_map(|file| Some(read_settings(&file)[key].as_str()?.to_owned()))
}
