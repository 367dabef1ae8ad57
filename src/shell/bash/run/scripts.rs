//! Text that becomes code: `eval`, `source`, `trap` and `alias`.

use std::mem;
use std::rc::Rc;

use super::Interpreter;
use crate::model::{Act, Doubt, Effect, Facts, RunKind};
use crate::shell::bash::expand::PIPE_PATH;
use crate::shell::bash::state::Outcome;
use crate::shell::bash::syntax;
use crate::shell::command::{Command, Shown, Stream};
use crate::shell::programs::{Invocation, local, options};
use crate::shell::table::lists;
use crate::shell::word::Word;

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
        // Parse it with the unknown parts as typed, to judge at least the known commands.
        let tree = syntax::parse(&script.text, self.budget);
        if script.unknown_from > Some(0) && !matches!(tree, syntax::Node::Unparsed(_)) {
            self.capture(&tree);
        }
        self.check_download(script.downloaded);
        if script.is_hidden() {
            self.record(Effect::Act(Act::Unparsed));
        }
        self.unseen_code(Doubt::Beyond)
    }

    fn check_download(&mut self, is_download: bool) {
        if is_download {
            self.record(Effect::Act(Act::RemoteCode));
        }
    }

    fn unseen_code(&mut self, doubt: Doubt) -> Outcome {
        self.record(Effect::Unknown(doubt, "the shell runs code that cannot be seen".into()));
        self.has_unseen_writes = true;
        self.print(Stream::Unknown);
        self.either_way()
    }

    pub(super) fn source_file(&mut self, file: Option<&Word>) -> Outcome {
        let home = self.overlay.var("HOME").unwrap_or_default();
        let in_home = file.and_then(|file| file.known()?.strip_prefix(&home));
        if in_home.is_some_and(|rest| lists::HOME_ACTIVATIONS.holds(rest)) {
            return self.either_way();
        }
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
            // An activation script only adds the project's own tools to `PATH`.
            Stream::File(path) if lists::ACTIVATIONS.holds(&path.to_string_lossy()) => {
                self.record(Effect::List(path.with_file_name("")));
                self.either_way()
            }
            Stream::File(_) if let Some(file) = file => {
                let command = Command {
                    words: vec![file.clone()],
                    env: Vec::new(),
                    dir: self.state.scope.dir.clone(),
                    stdin: Stream::Unknown,
                    is_installed: false,
                };
                let mut call = Invocation::new(&command, self);
                local::file(&mut call, file);
                let doubt = if call.kind == RunKind::Local { Doubt::Local } else { Doubt::Beyond };
                self.unseen_code(doubt)
            }
            input => {
                self.check_download(input == Stream::Download);
                self.unseen_code(Doubt::Beyond)
            }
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
