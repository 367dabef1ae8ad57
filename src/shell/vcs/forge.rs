//! What GitHub's and GitLab's command lines have in common.

use crate::model::{Act, Control, Effect, Push, RunKind};
use crate::shell::git_state::{Head, Position};
use crate::shell::programs::Invocation;
use crate::shell::programs::options::{Args, Syntax};
use crate::shell::table::option_lists;
use crate::shell::word::Word;

const GROUP: Syntax = Syntax::new(option_lists::GH_GROUP).until_operand();

/// A line such as `gh -R o/r pr view 7`, whose group is `pr` and whose verb is `view`.
pub struct Line {
    pub group: String,
    /// Empty if there is none.
    pub verb: String,
    pub after_group: Vec<Word>,
    pub after_verb: Vec<Word>,
    /// What `--repo` names before the verb.
    repos: Vec<Word>,
}

impl Line {
    /// `None` if it has no group.
    pub fn read(words: &[Word]) -> Option<Self> {
        let outer = GROUP.read(words);
        let (group, after_group) = outer.operands.split_first()?;
        let inner = GROUP.read(after_group);
        Some(Self {
            group: group.text.clone(),
            verb: inner.operands.first().map(|verb| verb.text.clone()).unwrap_or_default(),
            after_group: after_group.to_vec(),
            after_verb: inner.operands.iter().skip(1).cloned().collect(),
            repos: outer.values("-R").chain(inner.values("-R")).cloned().collect(),
        })
    }

    /// Opening a pull request is routine on the default host. Its branch must be in the target
    /// repository or a fork of it, so it cannot send code to a stranger.
    pub fn opening_kind(&self, args: &Args) -> RunKind {
        let mut repos = self.repos.iter().chain(args.values("-R"));
        if repos.all(is_on_own_host) { RunKind::Routine } else { RunKind::Opaque }
    }
}

fn is_on_own_host(repo: &Word) -> bool {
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
    // A remote branch with no local branch of that name is someone else's.
    let is_local = || {
        call.facts().repo(&dir).is_some_and(|repo| repo.is_commit(&format!("refs/heads/{branch}")))
    };
    if delete && !is_local() {
        call.act(Act::ForgeAdmin);
    }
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
