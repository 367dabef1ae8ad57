//! The subcommands that make, switch, rename and delete branches.

use super::Git;
use super::history::original_name;
use crate::model::{Act, Effect, RunKind};
use crate::shell::command::Stream;
use crate::shell::git_state::{Head, Position};
use crate::shell::programs::options::Args;
use crate::shell::table::option_lists;
use crate::shell::word::Word;

impl Git<'_, '_> {
    pub(super) fn checkout(&mut self, words: &[Word]) -> RunKind {
        let args = self.read_all(option_lists::GIT_CHECKOUT, words);
        let created = args.value("-b").or(args.value("-B")).or(args.value("--orphan"));
        let revisions = match (args.dashes, args.operands.first()) {
            (Some(before), _) => before,
            (None, Some(first)) => {
                usize::from(created.is_some() || self.is_revision(first, args.operands.len() == 1))
            }
            (None, None) => 0,
        };
        match args.operands.split_at(revisions) {
            (_, []) => self.change_branch(&args, created, args.has("-B")),
            (from, specs) => self.restore_paths(specs, from.first()),
        }
    }

    /// Git takes a name for a revision before it takes it for a path.
    fn is_revision(&mut self, word: &Word, is_alone: bool) -> bool {
        let is_path =
            self.call.locate(word).is_some_and(|path| self.call.facts().kind(&path).is_some());
        if word.known().is_none() || word.text == "-" {
            return true;
        }
        let is_spec = word.text.starts_with([':', '.', '/']) || word.text.contains(['*', '?']);
        !is_spec
            && (self.is_commit(word) || is_alone && !is_path && self.is_on_a_remote(&word.text))
    }

    fn is_on_a_remote(&self, branch: &str) -> bool {
        let remote_refs = self.repo().map(|repo| repo.refs("refs/remotes/")).unwrap_or_default();
        // A name with no extension is more likely a branch that is about to be fetched than a
        // deleted file.
        !branch.contains('.')
            || remote_refs.iter().any(|name| name.splitn(4, '/').nth(3) == Some(branch))
    }

    pub(super) fn switch(&mut self, words: &[Word]) -> RunKind {
        let args = self.read_all(option_lists::GIT_SWITCH, words);
        self.change_branch(
            &args,
            args.value("-c").or(args.value("-C")).or(args.value("--orphan")),
            args.has("-C"),
        )
    }

    fn change_branch(&mut self, args: &Args, created: Option<&Word>, may_reset: bool) -> RunKind {
        if args.has_any(&["--force", "--discard-changes"]) {
            self.call.act(Act::DiscardTree);
        }
        let start = args.operands.first();
        let tracked =
            start.filter(|_| args.has("--track")).and_then(|start| start.known()?.split_once('/'));
        let tracked = tracked.map(|(_, branch)| Word::literal(branch));
        match (created.or(tracked.as_ref()), start) {
            (Some(name), _) => {
                let resets = may_reset && (name.known().is_none() || self.is_commit(name));
                if resets && (start.is_some() || self.only_branch().as_ref() != Some(&name.text)) {
                    self.drops("refs/heads/", std::slice::from_ref(name));
                }
                self.create(
                    name,
                    start.filter(|_| args.last("--track").is_none_or(|track| !track.negated)),
                );
                let head = name.known().map_or(Head::Unknown, |name| Head::Branch(name.to_owned()));
                self.move_head(|at| match start {
                    Some(start) => Position {
                        head: head.clone(),
                        commit: original_name(&at, start),
                        is_pushed: false,
                    },
                    None => Position { head: head.clone(), ..at },
                });
                return if resets { RunKind::Opaque } else { RunKind::Routine };
            }
            (None, Some(target)) => self.go_to(target),
            (None, None) => {}
        }
        if args.has("--detach") {
            self.move_head(|at| Position { head: Head::Detached, ..at });
        }
        if self.positions().iter().all(|at| matches!(at.head, Head::Branch(_) | Head::AsFound)) {
            RunKind::Routine
        } else {
            RunKind::Opaque
        }
    }

    /// Notes a new branch, which follows `start` if that is a remote's.
    fn create(&mut self, name: &Word, start: Option<&Word>) {
        self.call.shell.git_state().add_branch(&name.text);
        if let Some(start) = start {
            self.follow(&name.text, start);
        }
    }

    fn follow(&mut self, branch: &str, upstream: &Word) {
        let full =
            upstream.known().filter(|name| name.contains('/')).and_then(|name| self.full_ref(name));
        if let Some((_, merged)) =
            full.as_deref().and_then(|full| full.strip_prefix("refs/remotes/")?.split_once('/'))
        {
            self.call
                .shell
                .git_state()
                .set(&format!("branch.{branch}.merge"), Word::literal(merged));
        }
    }

    /// Checks out a branch or a commit.
    pub(super) fn go_to(&mut self, target: &Word) {
        let position = match target.known() {
            Some("HEAD" | "@") => return,
            Some("-" | "@{-1}") => return self.go_back(),
            Some(name) => self.position_of(name),
            None => Position { head: Head::Unknown, ..Position::default() },
        };
        self.move_head(|_| position.clone());
    }

    fn position_of(&mut self, name: &str) -> Position {
        let branch = |name: &str| Head::Branch(name.to_owned());
        let (head, commit) = match self.full_ref(name) {
            _ if self.call.shell.git_state().has_added_branch(name) => (branch(name), None),
            Some(full) => (
                full.strip_prefix("refs/heads/").map_or(Head::Detached, branch),
                Some(name.to_owned()),
            ),
            None if self.is_commit(&Word::literal(name)) => (Head::Detached, Some(name.to_owned())),
            // Git makes the branch from the remote's.
            None => return Position { head: branch(name), commit: None, is_pushed: true },
        };
        Position { head, commit, is_pushed: false }
    }

    /// Checks out `-`, the previous branch. After a switch in the script, that is where it began.
    fn go_back(&mut self) {
        let before = self.full_ref("@{-1}").map(|_| self.position_of("@{-1}"));
        let before = before.unwrap_or(Position { head: Head::Unknown, ..Position::default() });
        self.move_head(|at| {
            if at.head == Head::AsFound { before.clone() } else { Position::as_found() }
        });
    }

    pub(super) fn branch(&mut self, words: &[Word]) -> RunKind {
        let args = self.read_all(option_lists::GIT_BRANCH, words);
        let filters = ["--contains", "--merged", "--points-at", "--list"]
            .iter()
            .any(|name| args.last(name).is_some());
        if args.has_any(&["-d", "-D"]) {
            args.operands
                .iter()
                .filter(|_| !args.has("-r"))
                .for_each(|name| self.delete_branch(name));
            // Without force, git itself keeps a branch that is not merged.
            if args.has_any(&["-D", "-f"]) && !args.has("-r") {
                self.drops("refs/heads/", &args.operands);
            }
        } else if args.has_any(&["-m", "-M"]) {
            self.rename_branch(&args.operands);
        } else if let Some(upstream) = args.value("-u") {
            if let Some(branch) =
                args.operands.first().map(|name| name.text.clone()).or_else(|| self.only_branch())
            {
                self.follow(&branch, upstream);
            }
        } else if args.has_any(&["-c", "-C", "-f", "--unset-upstream", "--edit-description"]) {
            if let ([name, ..], false) = (&args.operands[..], args.has_any(&["-c", "-C"]))
                && args.has("-f")
            {
                self.drops("refs/heads/", std::slice::from_ref(name));
            }
            return RunKind::Opaque;
        } else if let Some(name) = args.operands.first().filter(|_| !filters) {
            self.create(name, args.operands.get(1));
            return RunKind::Routine;
        } else {
            if args.has("--show-current") {
                self.call.output = Stream::line(self.only_branch().as_deref());
            }
            return RunKind::Inert;
        }
        RunKind::Opaque
    }

    /// The refs `names` under `prefix` are deleted or moved. Reports commits that only they hold.
    pub(super) fn drops(&mut self, prefix: &str, names: &[Word]) {
        let state = self.call.shell.git_state();
        let unmerged = names.iter().filter(|name| !state.has_merged(&name.text));
        let mut going: Vec<_> = unmerged.map(|name| format!("{prefix}{}", name.text)).collect();
        let Some(repo) = self.repo().cloned() else { return };
        // An unknown list, as from `xargs`, may name any ref but the checked-out branch.
        if names.iter().any(|name| name.known().is_none() && name.may_split) {
            let own = self.only_branch().map(|own| format!("{prefix}{own}"));
            going.extend(repo.refs(prefix).into_iter().filter(|name| Some(name) != own.as_ref()));
        }
        if repo.hold_alone(&going) {
            self.call.act(Act::DropCommits);
        }
    }

    fn delete_branch(&mut self, name: &Word) {
        let previous = name.text.starts_with("@{").then(|| self.full_ref(&name.text)).flatten();
        let branch =
            previous.as_deref().unwrap_or(&name.text).trim_start_matches("refs/heads/").to_owned();
        self.call.shell.emit(Effect::DeleteBranch { dir: self.dir(), branch });
    }

    fn rename_branch(&mut self, names: &[Word]) {
        let current = self.only_branch().map(Word::literal);
        let Some((new, old)) = names
            .split_last()
            .and_then(|(new, old)| Some((new, old.first().or(current.as_ref())?)))
        else {
            return;
        };
        // `git branch -M main` is how a new repository is set up, and loses nothing.
        let is_shared = self.repo().is_some_and(|repo| !repo.refs("refs/remotes/").is_empty());
        if old != new && is_shared {
            self.delete_branch(old);
            if self.is_commit(new) {
                self.delete_branch(new);
            }
        }
        if current.as_ref() == Some(old) {
            self.move_head(|at| Position { head: Head::Branch(new.text.clone()), ..at });
        }
    }

    pub(super) fn symbolic_ref(&mut self, words: &[Word]) -> RunKind {
        let args = self.read_all(option_lists::GIT_SYMBOLIC_REF, words);
        match &args.operands[..] {
            [name] if !args.has("--delete") => {
                if name.text == "HEAD" && args.has("--short") {
                    self.call.output = Stream::line(self.only_branch().as_deref());
                }
                return RunKind::Inert;
            }
            [name, target] if name.text == "HEAD" => self.go_to(target),
            _ => {}
        }
        RunKind::Opaque
    }

    pub(super) fn update_ref(&mut self, words: &[Word]) -> RunKind {
        let args = self.read(option_lists::GIT_UPDATE_REF, words);
        let mut deleted = Vec::from_iter(
            args.operands.first().filter(|_| args.has("-d")).map(|name| name.text.clone()),
        );
        if let [name, value, ..] = &args.operands[..] {
            deleted.extend(value.text.bytes().all(|byte| byte == b'0').then(|| name.text.clone()));
        }
        let script = args
            .has("--stdin")
            .then(|| self.call.text_of(self.call.stdin()))
            .flatten()
            .unwrap_or_default();
        deleted.extend(
            script
                .lines()
                .filter_map(|line| line.strip_prefix("delete ")?.split(' ').next())
                .map(String::from),
        );
        for name in deleted {
            if name == "refs/stash" {
                self.call.act(Act::StashDrop);
            } else if let Some(branch) = if name == "HEAD" {
                self.only_branch()
            } else {
                name.strip_prefix("refs/heads/").map(String::from)
            } {
                self.delete_branch(&Word::literal(&branch));
                self.drops("refs/heads/", &[Word::literal(branch)]);
            }
        }
        if args.operands.first().is_some_and(|name| {
            name.text.starts_with("refs/firegate/") || name.text == "FIREGATE_HEAD"
        }) {
            self.call.act(Act::RedirectState);
        }
        RunKind::Opaque
    }
}
