//! The working directory.

use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::Interpreter;
use crate::model::Facts;
use crate::shell::bash::expand::path_value;
use crate::shell::bash::state::{Outcome, Reach};
use crate::shell::command::Stream;
use crate::shell::programs::options::Syntax;
use crate::shell::table::option_lists;
use crate::shell::word::Word;

impl Interpreter<'_> {
    /// The absolute path that `word` names, if that is known.
    pub fn path(&self, word: &Word) -> Option<PathBuf> {
        let path = Path::new(word.known()?);
        if path.is_absolute() {
            Some(path.to_owned())
        } else {
            Some(self.state.scope.dir.as_ref()?.join(path))
        }
    }

    pub(super) fn cd(&mut self, words: &[Word]) -> Outcome {
        let args = Syntax::new(option_lists::BUILTIN_CD).until_operand().read(words);
        let target = match &args.operands[..] {
            [] => self.scalar("HOME"),
            [only] if only.known() == Some("-") => {
                self.print(Stream::Unknown);
                self.scalar("OLDPWD")
            }
            [only] if args.unlisted.is_empty() => only.clone(),
            _ => Word::unknown("cd"),
        };
        let is_searched = self.lookup("CDPATH").is_some() && !target.text.starts_with(['/', '.']);
        let is_physical =
            self.state.scope.options.get("physical").map(|is_on| is_on || args.has("-P"));
        let dir = self.path(&target).filter(|_| !is_searched).zip(is_physical).map(
            |(path, is_physical)| {
                let logical = without_dots(&path);
                if !is_physical && (logical == path || self.overlay.is_dir(&logical)) {
                    logical
                } else {
                    self.overlay.real_path(&path)
                }
            },
        );
        self.enter(dir)
    }

    fn enter(&mut self, dir: Option<PathBuf>) -> Outcome {
        let exists = dir.as_deref().map(|dir| self.overlay.is_dir(dir));
        let exists = exists
            .filter(|exists| !self.overlay.take_doubt() && (*exists || !self.has_unseen_writes));
        let failed = self.state.clone();
        let previous = path_value(failed.scope.dir.as_deref(), "$OLDPWD");
        self.change_variable("OLDPWD", |variable| variable.values = vec![previous]);
        Rc::make_mut(&mut self.state.scope.variables).remove("PWD");
        self.state.scope.dir = dir;
        match exists {
            Some(true) => self.success(),
            Some(false) => Outcome { ok: self.state.clone().at_most(Reach::Dead), failed },
            None => Outcome { ok: self.state.clone(), failed },
        }
    }

    pub(super) fn pushd(&mut self, words: &[Word]) -> Outcome {
        self.print(Stream::Unknown);
        let from = self.state.scope.dir.clone();
        if !matches!(words, [only] if !only.text.starts_with(['+', '-'])) {
            return self.lose_stack();
        }
        let mut outcome = self.cd(words);
        outcome.ok.scope.pushed.push(from);
        outcome
    }

    pub(super) fn popd(&mut self, words: &[Word]) -> Outcome {
        self.print(Stream::Unknown);
        match self.state.scope.pushed.pop().filter(|_| words.is_empty()) {
            Some(dir) => self.enter(dir),
            None => self.lose_stack(),
        }
    }

    fn lose_stack(&mut self) -> Outcome {
        self.state.scope.pushed.clear();
        self.enter(None)
    }

    pub(super) fn pwd(&mut self, words: &[Word]) {
        let is_physical = words.iter().any(|word| word.text != "-L");
        let dir = self.state.scope.dir.as_deref();
        let dir =
            dir.map(|dir| if is_physical { self.overlay.real_path(dir) } else { dir.to_owned() });
        self.print(Stream::line(dir.as_deref().and_then(Path::to_str)));
    }
}

/// `cd` takes `..` to undo the name before it, even if that is a link.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    plain
}
