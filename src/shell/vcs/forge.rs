//! What GitHub's and GitLab's command lines have in common.

use crate::model::{Act, Control, Effect, Push, RunKind};
use crate::shell::git_state::{Head, Position};
use crate::shell::programs::Invocation;
use crate::shell::programs::options::Syntax;
use crate::shell::table::option_lists;
use crate::shell::word::Word;

/// Whether `--repo` names a repository on the usual host. A pull request needs its branch in that
/// repository or in a fork of it, so it cannot go to a stranger's.
pub fn is_on_own_host(repo: &Word) -> bool {
    repo.known()
        .and_then(|name| name.split_once('/'))
        .is_some_and(|(owner, _)| !owner.contains(['.', ':', '@']))
        && repo.text.matches('/').count() == 1
}

/// `auth status`.
pub fn login_status(call: &mut Invocation, words: &[Word]) -> RunKind {
    let args = Syntax::new(option_lists::FORGE_LOGIN).read(words);
    if args.has("--show-token") {
        call.act(Act::ShowSecret);
    }
    if args.uncertain || !args.unlisted.is_empty() { RunKind::Opaque } else { RunKind::Inert }
}

/// Checks out a pull request's branch, whose name is not known.
pub fn check_out(call: &mut Invocation) {
    if let Some(repo) = call.dir.as_ref().and_then(|dir| call.facts().repo(dir)) {
        let position = Position { head: Head::Unknown, commit: None, is_pushed: true };
        call.shell.git_state().set_positions(repo.root(), [position]);
    }
}

pub fn push(call: &mut Invocation, branch: &str, delete: bool) {
    let dir = call.dir.clone().unwrap_or_else(|| "/".into());
    call.shell.emit(Effect::Push(Push {
        dir,
        remote: "origin".into(),
        branch: branch.to_owned(),
        delete,
        own: false,
    }));
}

/// Each word is a list with commas between its names.
pub fn labels<'w>(call: &mut Invocation, lists: impl IntoIterator<Item = &'w Word>, added: bool) {
    for list in lists {
        if list.known().is_none() {
            call.doubt(&list.text, "is a label that cannot be resolved");
        }
        for name in list.text.split(',') {
            let name = name.trim().trim_matches('"').to_owned();
            call.shell.emit(Effect::Control(Control::Label { name, added }));
        }
    }
}
