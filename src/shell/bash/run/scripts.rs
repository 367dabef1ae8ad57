//! Text that becomes code: `eval`, `source`, `trap` and `alias`.

use std::mem;
use std::rc::Rc;

use super::Interpreter;
use crate::model::{Act, Effect};
use crate::shell::bash::expand::PIPE_PATH;
use crate::shell::bash::state::Outcome;
use crate::shell::bash::syntax;
use crate::shell::command::{Shown, Stream};
use crate::shell::programs::options;
use crate::shell::word::Word;

/// The scripts that switch to a project's Python environment.
const ACTIVATIONS: [&str; 2] = [".venv/bin/activate", "venv/bin/activate"];

impl Interpreter<'_> {
    pub(super) fn script(&mut self, script: &str) -> Outcome {
        let source = self.source.clone();
        let outcome = self.node(&syntax::parse(script, self.budget));
        self.shown = Shown::Everything;
        if !source.is_empty() {
            self.source = source;
        }
        outcome
    }

    pub(super) fn script_word(&mut self, script: &Word) -> Outcome {
        if let Some(script) = script.known() {
            return self.script(script);
        }
        // Its unresolved parts stand as they were typed, so what is around them can still be seen.
        let tree = syntax::parse(&script.text, self.budget);
        if script.unknown_from > Some(0) && !matches!(tree, syntax::Node::Unparsed(_)) {
            self.capture(&tree);
        }
        self.unseen_code(script.downloaded)
    }

    fn unseen_code(&mut self, downloaded: bool) -> Outcome {
        if downloaded {
            self.record(Effect::Act(Act::RemoteCode));
        }
        self.record_unknown("the shell runs code that cannot be seen");
        self.has_unseen_writes = true;
        self.print(Stream::Unknown);
        self.either_way()
    }

    pub(super) fn source_file(&mut self, file: Option<&Word>) -> Outcome {
        let input = match file.and_then(Word::known) {
            Some(PIPE_PATH) => mem::take(&mut self.pipe),
            Some("/dev/stdin" | "/dev/fd/0") => self.take_stdin(),
            _ => file.and_then(|file| self.path(file)).map_or(Stream::Unknown, |path| {
                self.record(Effect::Read(path.clone()));
                self.overlay.content(&path)
            }),
        };
        match input {
            Stream::Text(script) => self.script(&script),
            // It only puts a folder on the path whose programs count as the known ones anyway.
            Stream::File(path) if ACTIVATIONS.iter().any(|script| path.ends_with(script)) => {
                self.record(Effect::List(path.with_file_name("")));
                self.either_way()
            }
            input => self.unseen_code(input == Stream::Download),
        }
    }

    /// A handler is followed when its shell ends, by which time its variables are set.
    pub(super) fn trap(&mut self, words: &[Word]) {
        if let [handler, _, ..] = words
            && !handler.text.starts_with('-')
        {
            self.frame.traps.push(handler.clone());
        }
    }

    pub(super) fn define_aliases(&mut self, words: &[Word]) {
        self.record_unknown("an alias changes what a later command means");
        for word in words {
            if let Some((name, _)) = options::certain(word).split_once('=') {
                self.aliases.insert(name.to_owned(), options::tail(word, name.len() + 1));
            }
        }
    }

    pub(super) fn alias(&mut self, text: &Word, arguments: &[Word]) -> Outcome {
        let outer = mem::replace(&mut self.state.scope.arguments, Rc::new(arguments.to_vec()));
        let mut outcome =
            self.script_word(&Word { text: format!("{} \"$@\"", text.text), ..text.clone() });
        outcome.ok.scope.arguments = outer.clone();
        outcome.failed.scope.arguments = outer;
        outcome
    }
}
