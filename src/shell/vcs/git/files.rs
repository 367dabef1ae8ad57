//! The subcommands that stage, move, remove and restore files.

use std::collections::HashSet;
use std::path::PathBuf;

use super::Git;
use crate::model::{Act, Effect, Extent, RunKind};
use crate::shell::command::Command;
use crate::shell::programs::patch::{self, Apply};
use crate::shell::table::option_lists;
use crate::shell::word::Word;

impl Git<'_, '_> {
    pub(super) fn add(&mut self, words: &[Word]) -> RunKind {
        let args = self.read_all(option_lists::GIT_ADD, words);
        if args.has("--dry-run") {
            return RunKind::Inert;
        }
        if args.has("--chmod") {
            self.paths(&args.operands, true)
                .included
                .into_iter()
                .for_each(|path| self.call.write_path(path, Extent::Tree));
        }
        if !args.operands.is_empty() || args.has_any(&["--all", "--update"]) {
            self.stage(&args.operands, !args.has("--update"));
        }
        RunKind::Routine
    }

    /// With no pathspec it stages the whole work tree.
    pub(super) fn stage(&mut self, specs: &[Word], untracked: bool) {
        let mut paths = self.paths(specs, true);
        paths.included.extend(self.root().filter(|_| specs.is_empty()));
        self.call.shell.emit(Effect::Stage {
            paths: paths.included,
            except: paths.excluded,
            untracked,
        });
    }

    /// The operands of `git stash save` are its message.
    pub(super) fn stash(&mut self, words: &[Word], is_save: bool) -> RunKind {
        let args = self.read_all(option_lists::GIT_STASH_PUSH, words);
        let specs = if is_save { &[][..] } else { &args.operands };
        let mut paths = self.paths(specs, true).included;
        paths.extend(self.root().filter(|_| specs.is_empty()));
        let untracked = args.has_any(&["--include-untracked", "--all"]);
        self.call.shell.emit(Effect::Stash { paths, untracked });
        self.call.shell.git_state().has_stashed = true;
        // `--all` takes ignored files too, and so puts secrets into git.
        if args.has_any(&["--all", "--patch"]) { RunKind::Opaque } else { RunKind::Routine }
    }

    pub(super) fn remove(&mut self, words: &[Word]) -> RunKind {
        let args = self.read_all(option_lists::GIT_REMOVE, words);
        if args.has("--dry-run") {
            return RunKind::Inert;
        }
        // The file stays. Whether this unstages it or deletes it from the tree shows at the commit.
        if args.has("--cached") {
            return RunKind::Opaque;
        }
        let paths = self.paths(&args.operands, true);
        if args.has("-r") && args.operands.iter().any(|spec| self.call.locate(spec).is_none()) {
            self.call.act(Act::DeleteUnresolved);
        }
        let extent = if args.has("-r") { Extent::Tree } else { Extent::Entry };
        for path in self.without(paths.included, &paths.excluded) {
            let extent = if self.call.facts().is_dir(&path) { Extent::Tree } else { extent };
            self.call.shell.emit(Effect::Delete { path, extent, moved: false });
        }
        RunKind::Routine
    }

    /// `paths` less `excluded`. A directory that holds an exclusion is replaced by its other
    /// entries.
    fn without(&self, mut paths: Vec<PathBuf>, excluded: &[PathBuf]) -> Vec<PathBuf> {
        let mut kept = Vec::new();
        while let Some(path) = paths.pop() {
            if excluded.iter().any(|excluded| path.starts_with(excluded)) {
                continue;
            } else if excluded.iter().any(|excluded| excluded.starts_with(&path)) {
                let names =
                    self.call.facts().list(&path).into_iter().filter(|(name, _)| name != ".git");
                paths.extend(names.map(|(name, _)| path.join(name)));
            } else {
                kept.push(path);
            }
        }
        kept.reverse();
        kept
    }

    /// On the disk it does what `mv` does.
    pub(super) fn rename(&mut self, words: &[Word]) -> RunKind {
        let args = self.read_all(option_lists::GIT_MV, words);
        if args.has("--dry-run") {
            return RunKind::Inert;
        }
        let words = ["mv", "--"].map(Word::literal).into_iter().chain(args.operands).collect();
        self.call.shell.run(Command { env: Vec::new(), ..self.call.inner(words) });
        RunKind::Routine
    }

    pub(super) fn restore(&mut self, words: &[Word]) -> RunKind {
        let args = self.read_all(option_lists::GIT_RESTORE, words);
        if args.has("--staged") && !args.has("--worktree") {
            return if args.has("--source") { RunKind::Opaque } else { RunKind::Routine };
        }
        let head = args.has("--staged").then(|| Word::literal("HEAD"));
        self.restore_paths(&args.operands, args.value("--source").or(head.as_ref()))
    }

    pub(super) fn restore_paths(&mut self, specs: &[Word], from: Option<&Word>) -> RunKind {
        let paths = self.paths(specs, true);
        if self.is_whole_tree(&paths.included) {
            self.call.act(Act::DiscardTree);
        } else if let Some(from) = from.filter(|from| from.known().is_none()) {
            self.call.doubt(&from.text, "is a revision that cannot be resolved");
        } else {
            for path in self.without(paths.included, &paths.excluded) {
                self.call
                    .shell
                    .emit(Effect::Restore { path, from: from.map(|from| from.text.clone()) });
            }
        }
        RunKind::Routine
    }

    /// Whether `paths` include the root, or everything that `*` expands to there.
    fn is_whole_tree(&self, paths: &[PathBuf]) -> bool {
        let Some(root) = self.root() else { return false };
        let facts = self.call.facts();
        let real: HashSet<_> = paths.iter().map(|path| facts.real_path(path)).collect();
        let mut visible = facts
            .list(&root)
            .into_iter()
            .filter(|(name, _)| !name.as_encoded_bytes().starts_with(b"."));
        let has_dirs = paths.len() > 1 && paths.iter().any(|path| facts.is_dir(path));
        real.contains(&root)
            || has_dirs
                && visible.all(|(name, _)| real.contains(&facts.real_path(&root.join(name))))
    }

    pub(super) fn clean(&mut self, words: &[Word]) -> RunKind {
        let args = self.read_all(option_lists::GIT_CLEAN, words);
        if args.has("--dry-run") {
            return RunKind::Inert;
        }
        if args.has_any(&["--force", "--interactive"])
            || self.flag("clean.requireForce") == Some(false)
        {
            self.call.act(Act::Clean);
        }
        RunKind::Opaque
    }

    pub(super) fn apply(&mut self, words: &[Word]) -> RunKind {
        let args = self.read_all(option_lists::GIT_APPLY, words);
        let files =
            if args.operands.is_empty() { vec![Word::literal("-")] } else { args.operands.clone() };
        files.iter().for_each(|file| self.call.read(file));
        if args.has_any(&["--check", "--stat", "--numstat", "--summary"]) && !args.has("--apply") {
            return RunKind::Inert;
        }
        let strip = args.value("-p").map_or(Some(1), |count| count.known()?.parse().ok());
        for file in &files {
            let effects = self.call.text_of(self.call.content(file)).and_then(|diff| {
                // Git's own diffs name their files from the root, and others from where it runs.
                let is_gits = diff.starts_with("diff --git ") || diff.contains("\ndiff --git ");
                let base = self.root().filter(|_| is_gits).or(self.call.dir.clone())?;
                let dir = args.value("--directory").map_or(Some(""), Word::known)?;
                let apply = Apply { strip: Some(strip?), reverse: args.has("--reverse") };
                patch::unified(&diff, &base.join(dir), apply, self.call.facts()).ok()
            });
            match effects {
                Some(effects) => {
                    effects.into_iter().for_each(|effect| self.call.shell.emit(effect))
                }
                None => self.call.doubt(&file.text, "is a patch whose files cannot be told"),
            }
        }
        RunKind::Routine
    }
}
