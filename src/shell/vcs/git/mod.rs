//! Git: its own options, its aliases, and which description each subcommand gets.

mod branches;
mod config;
mod files;
mod history;
mod other;
mod pathspec;
mod push;
mod reading;
mod settings;

use std::cell::OnceCell;
use std::path::PathBuf;
use std::rc::Rc;

use super::options::{doubt_unlisted, follow_options};
use crate::model::{Effect, RepoFacts, RunKind};
use crate::shell::git_state::{Head, Position};
use crate::shell::programs::Invocation;
use crate::shell::programs::options::{Args, Syntax};
use crate::shell::table::{Options, lists, option_lists};
use crate::shell::word::Word;

const OPTIONS: Syntax = Syntax::new(option_lists::GIT_OWN).until_operand();

/// How many aliases may lead to one another.
const MAX_ALIASES: usize = 16;

struct Git<'c, 'a> {
    call: &'c mut Invocation<'a>,
    /// What `-c` and the environment set, the winning one last.
    settings: Vec<(String, Word)>,
    has_literal_paths: bool,
    repo: OnceCell<Option<Rc<dyn RepoFacts>>>,
}

pub fn describe(call: &mut Invocation, words: &[Word]) -> RunKind {
    let mut git =
        Git { call, settings: Vec::new(), has_literal_paths: false, repo: OnceCell::new() };
    git.read_environment();
    let mut words = words.to_vec();
    for _ in 0..MAX_ALIASES {
        let args = git.own_options(&words);
        let Some((name, rest)) = args.operands.split_first() else { return RunKind::Inert };
        let Some(name) = name.known() else { break };
        if args.has_any(&["--help", "--version"]) || matches!(rest, [only] if only.text == "--help")
        {
            return RunKind::Inert;
        }
        git.call.touch(&Word::literal("."), Effect::List);
        git.check_purge(name, rest);
        if let Some(kind) = git.subcommand(name, rest) {
            git.check_hook_switches(name);
            if kind != RunKind::Inert && !lists::GIT_CONFINABLE.holds(name) {
                git.call.shell.emit(Effect::Unconfinable);
            }
            return kind;
        }
        let Some(alias) = git.setting(&format!("alias.{name}")) else { return RunKind::Opaque };
        if let Some(script) = alias.strip_prefix('!') {
            git.call.dir = git.root().or(git.call.dir.take());
            let arguments = [&[Word::literal(name)], rest].concat();
            let script =
                if rest.is_empty() { script.to_owned() } else { format!("{script} \"$@\"") };
            git.call.run_script(&Word::literal(script), &arguments);
            return RunKind::Inert;
        }
        let Some(expansion) = shlex::split(&alias) else { break };
        words = expansion.into_iter().map(Word::literal).chain(rest.iter().cloned()).collect();
    }
    git.call.doubt("git", "is given a subcommand that cannot be resolved");
    RunKind::Opaque
}

impl Git<'_, '_> {
    fn own_options(&mut self, words: &[Word]) -> Args<'static> {
        let mut args = OPTIONS.read(words);
        // With no options here, an unresolved word is left for the subcommand to judge.
        args.uncertain &= !args.options.is_empty();
        follow_options(self.call, &args);
        doubt_unlisted(self.call, &args);
        for dir in
            args.values("-C").chain(args.value("--work-tree")).filter(|dir| !dir.text.is_empty())
        {
            self.call.dir = self.call.locate(dir).map(|dir| self.call.facts().real_path(&dir));
            self.repo = OnceCell::new();
        }
        self.has_literal_paths |= args.has_any(&["--literal-pathspecs", "--noglob-pathspecs"]);
        self.read_setting_options(&args);
        args
    }

    /// `None` if git has no such subcommand built in.
    fn subcommand(&mut self, name: &str, words: &[Word]) -> Option<RunKind> {
        Some(match name {
            "add" | "stage" => self.add(words),
            "rm" => self.remove(words),
            "mv" => self.rename(words),
            "restore" => self.restore(words),
            "clean" => self.clean(words),
            "apply" => self.apply(words),
            "commit" => self.commit(words),
            "reset" => self.reset(words),
            "rebase" => self.rebase(words),
            "pull" => self.pull(words),
            "merge" | "cherry-pick" | "revert" | "am" => self.integrate(name, words),
            "checkout" => self.checkout(words),
            "switch" => self.switch(words),
            "branch" => self.branch(words),
            "symbolic-ref" => self.symbolic_ref(words),
            "update-ref" => self.update_ref(words),
            "push" | "send-pack" => self.push(words),
            "config" => self.config(words),
            _ if lists::GIT_UNDESCRIBED.holds(name) => RunKind::Opaque,
            _ => return self.reading(name, words).or_else(|| self.other(name, words)),
        })
    }

    /// Reads a subcommand's words, of whose options `options` lists those that matter.
    fn read(&mut self, options: Options<'static>, words: &[Word]) -> Args<'static> {
        let args = Syntax::git(options).read(words);
        follow_options(self.call, &args);
        args
    }

    /// As [`Self::read`], and withholds approval for an option that is not listed.
    fn read_all(&mut self, options: Options<'static>, words: &[Word]) -> Args<'static> {
        let args = self.read(options, words);
        doubt_unlisted(self.call, &args);
        args
    }

    fn repo(&self) -> Option<&Rc<dyn RepoFacts>> {
        self.repo
            .get_or_init(|| {
                self.call.facts().repo(&self.call.facts().real_path(self.call.dir.as_ref()?))
            })
            .as_ref()
    }

    fn root(&self) -> Option<PathBuf> {
        self.repo().map(|repo| repo.root().to_owned())
    }

    /// The directory by which the engine finds the repository.
    fn dir(&self) -> PathBuf {
        self.call.dir.clone().unwrap_or_else(|| "/".into())
    }

    fn positions(&mut self) -> Vec<Position> {
        let root = self.root().unwrap_or_default();
        self.call.shell.git_state().positions(&root)
    }

    fn move_head(&mut self, change: impl Fn(Position) -> Position) {
        let root = self.root().unwrap_or_default();
        let positions = self.positions();
        self.call.shell.git_state().set_positions(&root, positions.into_iter().map(change));
    }

    /// Where `HEAD` is at `position`; never [`Head::AsFound`].
    fn head(&self, position: &Position) -> Head {
        match (&position.head, self.repo()) {
            (Head::AsFound, Some(repo)) => repo.branch().map_or(Head::Detached, Head::Branch),
            (Head::AsFound, None) => Head::Unknown,
            (head, _) => head.clone(),
        }
    }

    /// The branch that is checked out by now, if there is only one that it can be.
    fn only_branch(&mut self) -> Option<String> {
        let heads: Vec<_> = self.positions().iter().map(|position| self.head(position)).collect();
        match heads.first()? {
            Head::Branch(name) if heads.iter().all(|head| *head == heads[0]) => Some(name.clone()),
            _ => None,
        }
    }

    fn full_ref(&self, rev: &str) -> Option<String> {
        self.repo()?.full_ref(rev)
    }

    fn is_commit(&mut self, word: &Word) -> bool {
        let is_new_branch = self.call.shell.git_state().has_added_branch(&word.text);
        is_new_branch
            || word.known().zip(self.repo()).is_some_and(|(rev, repo)| repo.is_commit(rev))
    }
}
