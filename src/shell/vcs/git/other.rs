//! The subcommands with verbs of their own, and the rarer ones.

use super::Git;
use crate::model::{Act, Effect, RunKind};
use crate::shell::programs::options::Syntax;
use crate::shell::table::{List, Options, option_lists};
use crate::shell::word::Word;

impl Git<'_, '_> {
    pub(super) fn other(&mut self, name: &str, words: &[Word]) -> Option<RunKind> {
        let is_verb = |word: &Word| !List("-q --quiet -v --verbose").holds(&word.text);
        let at = words.iter().position(is_verb).unwrap_or(words.len());
        let (verb, rest) =
            words[at..].split_first().map_or(("", &[][..]), |(verb, rest)| (&verb.text, rest));
        match (name, verb) {
            ("fetch" | "ls-remote", _) => return Some(self.fetch(words)),
            ("tag", _) => return Some(self.tag(words)),
            ("stash", "list" | "show") | ("reflog", "show") => self.show(rest, false),
            ("stash", _) if ["", "push", "save", "--"].contains(&verb) || verb.starts_with('-') => {
                return Some(
                    self.stash(if verb.starts_with('-') { words } else { rest }, verb == "save"),
                );
            }
            ("stash", "pop" | "apply")
                if rest.iter().all(|word| !is_verb(word)) && self.pops_own_stash() =>
            {
                return Some(RunKind::Routine);
            }
            ("reflog", _)
                if words.iter().all(|word| word.known().is_some())
                    && !List("expire delete drop write").holds(verb) =>
            {
                self.show(words, false)
            }
            ("remote", "" | "get-url") | ("worktree" | "notes", "list") | ("notes", "show") => {}
            ("submodule", "" | "status") | ("bisect", "log") => {}
            ("remote", "show") if rest.iter().all(is_remote_name) => self.call.connects(),
            ("help", _)
                if words.iter().all(|word| word.known().is_some_and(|it| !it.starts_with('-'))) => {
            }
            _ => return self.changing(name, verb, words, rest).then_some(RunKind::Opaque),
        }
        Some(RunKind::Inert)
    }

    /// Emits the effects of a subcommand that is never approved. False if git has no such
    /// subcommand.
    fn changing(&mut self, name: &str, verb: &str, words: &[Word], rest: &[Word]) -> bool {
        let act = match (name, verb) {
            ("stash", "drop" | "clear") => Some(Act::StashDrop),
            ("reflog", "delete" | "expire" | "drop") => {
                let is_stash = |word: &Word| List("stash* refs/stash* --all").holds(&word.text);
                let act =
                    if rest.iter().any(is_stash) { Act::StashDrop } else { Act::RewriteHistory };
                Some(act)
                    .filter(|_| !rest.iter().any(|word| List("-n --dry-run").holds(&word.text)))
            }
            ("worktree", "remove") => {
                let args = self.read(option_lists::GIT_WORKTREE_REMOVE, rest);
                let act = args.has("-f").then_some(Act::WorktreeForceRemove);
                match act.zip(args.operands.first().and_then(|tree| self.call.locate(tree))) {
                    Some((act, dir)) => {
                        self.call.shell.emit(Effect::Discard { act, dir });
                        None
                    }
                    None => act,
                }
            }
            ("read-tree", _) => {
                let args = self.read(option_lists::GIT_READ_TREE, words);
                (args.has("-u") && args.has("--reset")).then_some(Act::ResetHard)
            }
            ("checkout-index", _) => {
                let args = self.read(option_lists::GIT_CHECKOUT_INDEX, words);
                (args.has("-a") && args.has("-f") && !args.has("--prefix"))
                    .then_some(Act::DiscardTree)
            }
            _ => None,
        };
        act.into_iter().for_each(|act| self.call.act(act));
        match (name, verb) {
            ("submodule", "foreach") => self.in_each_submodule(rest),
            ("bisect", "run") => self.call.run(rest),
            ("subtree", _) => self.subtree(words),
            ("archive", _) => _ = self.read(option_lists::GIT_ARCHIVE, words),
            ("difftool", _) => _ = self.read(option_lists::GIT_DIFFTOOL, words),
            ("clone", _) => _ = self.read(option_lists::GIT_CLONE, words),
            ("bundle", "create") => self
                .read(Options::default(), rest)
                .operands
                .iter()
                .take(1)
                .for_each(|file| self.call.write(file)),
            ("merge-file", _) => {
                let args = self.read(option_lists::GIT_MERGE_FILE, words);
                args.operands
                    .iter()
                    .take(usize::from(!args.has("-p")))
                    .for_each(|file| self.call.write(file));
            }
            ("hash-object", _) => self
                .read(option_lists::GIT_HASH_OBJECT, words)
                .operands
                .iter()
                .for_each(|file| self.call.read(file)),
            _ => {
                return List(
                    "stash reflog worktree read-tree checkout-index remote notes submodule bisect \
                     help bundle format-patch",
                )
                .holds(name);
            }
        }
        true
    }

    /// Notes a subcommand that filters history, or that prunes what a reflog could have given back.
    pub(super) fn check_purge(&mut self, name: &str, words: &[Word]) {
        let has = |patterns| words.iter().any(|word| List(patterns).holds(&word.text));
        let purges = match name {
            "filter-repo" | "filter-branch" => !has("--analyze --dry-run --version -h"),
            "gc" => {
                let is_now = |(_, value): &(String, Word)| List("now all").holds(&value.text);
                has("--p*=now --p*=all --p*=0") || self.settings.iter().any(is_now)
            }
            "prune" => !has("-n --dry-run -h"),
            _ => false,
        };
        if purges {
            self.call.act(Act::RewriteHistory);
        }
    }

    /// Whether the only stash is one that this script made, so no person's stash can be popped.
    fn pops_own_stash(&mut self) -> bool {
        self.call.shell.git_state().has_stashed
            && self.repo().is_some_and(|repo| !repo.is_commit("refs/stash"))
    }

    /// Routine while it asks a configured remote and leaves local branches alone.
    fn fetch(&mut self, words: &[Word]) -> RunKind {
        let args = self.read_all(option_lists::GIT_FETCH, words);
        let is_plain = |refspec: &Word| refspec.known().is_some_and(|text| !text.contains(':'));
        let is_routine =
            args.operands.first().is_none_or(is_remote_name) && args.operands.iter().all(is_plain);
        if is_routine { RunKind::Routine } else { RunKind::Opaque }
    }

    fn tag(&mut self, words: &[Word]) -> RunKind {
        let args = self.read_all(option_lists::GIT_TAG, words);
        if args.has("-d") {
            self.drops("refs/tags/", &args.operands);
        }
        let lists = ["-l", "-n", "--contains", "--merged", "--points-at"]
            .iter()
            .any(|name| args.last(name).is_some());
        if lists || args.operands.is_empty() { RunKind::Inert } else { RunKind::Opaque }
    }

    fn in_each_submodule(&mut self, words: &[Word]) {
        self.call.dir = None;
        match &Syntax::new(option_lists::GIT_SUBMODULE_FOREACH).until_operand().read(words).operands
            [..]
        {
            [script] => self.call.run_script(script, &[]),
            command => self.call.run(command),
        }
    }

    fn subtree(&mut self, words: &[Word]) {
        if let [verb, remote, branch] = &self.read(option_lists::GIT_SUBTREE, words).operands[..]
            && verb.text == "push"
        {
            let refspec = Word::literal(format!("subtree:{}", branch.text));
            self.push(&[remote.clone(), refspec]);
        }
    }
}

pub(super) fn is_remote_name(word: &Word) -> bool {
    word.known().is_some_and(|name| !name.contains(['/', ':', '.']))
}
