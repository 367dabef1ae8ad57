//! One command while it is being described, and the effects that its words can have.

use std::path::{Path, PathBuf};

use super::options::Args;
use crate::model::{Act, Doubt, Effect, Facts, Heed, RunKind, Step, Sweep, text};
use crate::shell::command::{Command, Shell, Shown, Stream};
use crate::shell::table::Mark;
use crate::shell::word::Word;

pub struct Invocation<'a> {
    pub command: &'a Command,
    pub shell: &'a mut dyn Shell,
    /// The program's name without its directory.
    pub name: &'a str,
    /// Where relative paths start, after options such as `-C`.
    pub dir: Option<PathBuf>,
    pub kind: RunKind,
    pub output: Stream,
    pub shown: Shown,
    /// Writes and deletes cover all that a directory holds.
    pub is_recursive: bool,
    /// The patterns for files that a formatter leaves alone.
    pub spared: Vec<String>,
    /// It has an option that is not listed, whose value may be among the operands.
    pub has_unlisted: bool,
    /// The suffix of the copy that an edit in place leaves behind.
    pub backup: Option<Word>,
    /// The variables that a wrapper adds for the command that it starts.
    pub exports: Vec<(String, Word)>,
    /// How many subcommands deep the description is.
    pub depth: usize,
    /// It was told to download what is missing without asking.
    pub downloads: bool,
    /// The kind of doubt to record for this program's unknown words.
    pub doubts: Doubt,
}

/// Whether a file name stands for standard input.
pub fn is_stdin(word: &Word) -> bool {
    matches!(word.known(), Some("-" | "/dev/stdin" | "/dev/fd/0"))
}

impl<'a> Invocation<'a> {
    pub fn new(command: &'a Command, shell: &'a mut dyn Shell) -> Self {
        let is_filter =
            command.stdin == Stream::Download || command.words.iter().any(|word| word.downloaded);
        Self {
            command,
            shell,
            name: command.words.first().map_or("", call_name),
            dir: command.dir.clone(),
            kind: RunKind::Inert,
            output: if is_filter { Stream::Download } else { Stream::Unknown },
            shown: Shown::Everything,
            spared: Vec::new(),
            has_unlisted: false,
            is_recursive: false,
            backup: None,
            exports: Vec::new(),
            depth: 0,
            downloads: false,
            doubts: Doubt::Local,
        }
    }

    pub fn facts(&self) -> &dyn Facts {
        self.shell.facts()
    }

    /// Withholds approval because of `word`. `why` completes "`word` ...".
    pub fn doubt(&mut self, word: &str, why: &str) {
        self.shell.emit(Effect::Unknown(self.doubts, format!("`{}` {why}", text::clip(word, 80))));
    }

    /// As [`Self::doubt`], for a risk that confining the command would not remove.
    pub fn doubt_beyond(&mut self, word: &str, why: &str) {
        self.doubts = Doubt::Beyond;
        self.doubt(word, why);
    }

    /// Notes that the command needs the network or a daemon.
    pub fn connects(&mut self) {
        self.doubts = Doubt::Beyond;
        self.shell.emit(Effect::Unconfinable);
    }

    /// Raises the command's kind to at least `kind`.
    pub fn raise(&mut self, kind: RunKind) {
        self.kind = self.kind.max(kind);
    }

    pub fn act(&mut self, act: Act) {
        let loses_work = matches!(
            act,
            Act::ResetHard
                | Act::Clean
                | Act::DiscardTree
                | Act::StashDrop
                | Act::DropCommits
                | Act::RewriteHistory
        );
        let dir = self.dir.clone().filter(|_| loses_work && self.command.env.is_empty());
        self.shell.emit(dir.map_or(Effect::Act(act), |dir| Effect::Discard { act, dir }));
    }

    /// The steps of `command`, which this one may start, described apart from the rest.
    pub fn steps_of(&mut self, command: &Command) -> Vec<Step> {
        self.shell.suspect(&mut |shell| _ = shell.run(command.clone()))
    }

    /// The command may start `words`. Their effects can stop the call, but never approve it.
    pub fn may_run(&mut self, words: Vec<Word>) {
        let steps = self.steps_of(&self.inner(words));
        self.suspects(steps, Heed::Everything);
    }

    /// The command may be `words` under another name, so command rules are tried on `words` too.
    pub fn may_be(&mut self, words: &[Word]) {
        let mut steps = self.steps_of(&self.inner(words.to_vec()));
        steps.retain(|step| matches!(step.effect, Effect::Run { .. }));
        self.suspects(steps, Heed::Ceiling);
    }

    /// As [`Self::may_run`], for a line that a shell reads.
    pub fn may_run_script(&mut self, script: &Word) {
        self.may_run(vec![Word::literal("sh"), Word::literal("-c"), script.clone()]);
    }

    /// Records the likely `steps` of code that the command runs, less those that cannot stop a
    /// call.
    pub fn suspects(&mut self, mut steps: Vec<Step>, heed: Heed) {
        steps.retain(|step| {
            !matches!(
                step.effect,
                Effect::List(_)
                    | Effect::MakeDir(_)
                    | Effect::Rewrite(_)
                    | Effect::Unknown(..)
                    | Effect::Unconfinable
            )
        });
        if !steps.is_empty() {
            self.shell.emit(Effect::Suspected(steps, heed));
        }
    }

    /// Acts on the marks of the options that were given.
    pub fn follow_marks(&mut self, args: &Args) {
        for option in args.options.iter().filter(|option| !option.negated) {
            match option.mark() {
                Some(Mark::Unknown) => {
                    self.doubt(option.name(), "runs or writes something that is not known")
                }
                Some(Mark::Beyond) => {
                    self.doubt_beyond(option.name(), "reaches beyond the project")
                }
                Some(Mark::Downloads) => self.downloads = true,
                Some(Mark::Tree) => self.is_recursive = true,
                Some(Mark::Quiet) => self.shown = Shown::Nothing,
                // A later `--verify` takes `--no-verify` back.
                Some(Mark::Bypass) if args.has(option.name()) => self.act(Act::HookBypass),
                Some(Mark::Person) => self.act(Act::PersonsDecision),
                Some(Mark::Bypass | Mark::Last) | None => {}
            }
        }
    }

    /// Where `word` leads, if that is known.
    pub fn locate(&self, word: &Word) -> Option<PathBuf> {
        let path = Path::new(word.known().filter(|text| !text.is_empty())?);
        if path.is_absolute() { Some(path.to_owned()) } else { Some(self.dir.as_ref()?.join(path)) }
    }

    /// As [`Self::locate`], but withholds approval if the path is unknown. An empty word names
    /// nothing.
    pub fn path(&mut self, word: &Word) -> Option<PathBuf> {
        let path = self.locate(word);
        if path.is_none() && word.known() != Some("") {
            self.doubt(&word.text, "is a path that cannot be resolved");
            // For `/etc/$x`, judge at least a look into `/etc/`.
            let start = &word.text[..word.unknown_from.unwrap_or(0)];
            let folder = start.rfind('/').map_or(".", |at| &start[..=at]);
            if let Some(dir) = self.locate(&Word::literal(folder)).filter(|dir| !self.is_draft(dir))
            {
                self.shell.emit(Effect::List(dir));
            }
        }
        path
    }

    /// Emits an effect on the path that `word` names.
    pub fn touch(&mut self, word: &Word, effect: impl FnOnce(PathBuf) -> Effect) {
        if let Some(path) = self.path(word) {
            self.shell.emit(effect(path));
        }
    }

    /// What reading `word` gives.
    pub fn content(&self, word: &Word) -> Stream {
        match self.locate(word) {
            _ if word.downloaded => Stream::Download,
            _ if is_stdin(word) => self.stdin(),
            Some(path) => self.shell.content(&path),
            None => Stream::Unknown,
        }
    }

    pub fn stdin(&self) -> Stream {
        match &self.command.stdin {
            Stream::File(path) => self.shell.content(path),
            other => other.clone(),
        }
    }

    /// The text of a stream, from the disk if it is a file's.
    pub fn text_of(&self, stream: Stream) -> Option<String> {
        match stream {
            Stream::Text(text) => Some(text),
            Stream::File(path) => {
                Some(String::from_utf8_lossy(&self.facts().read(&path)?).into_owned())
            }
            _ => None,
        }
    }

    /// As [`Self::text_of`], for the first `limit` bytes of what may be a large binary.
    pub fn start_of(&self, stream: Stream, limit: usize) -> Option<String> {
        match stream {
            Stream::File(path) => {
                Some(String::from_utf8_lossy(&self.facts().read_start(&path, limit)?).into_owned())
            }
            other => self.text_of(other),
        }
    }

    /// As [`Self::start_of`], and a here-document with unresolved parts stands as it was typed.
    pub fn typed_start_of(&self, stream: Stream, limit: usize) -> Option<String> {
        stream.spelled_out().map(|word| word.text).or_else(|| self.start_of(stream, limit))
    }

    pub fn read(&mut self, word: &Word) {
        self.show(word);
        if self.listed(word).is_some() {
            self.doubt(&word.text, "is a path that cannot be resolved");
        }
    }

    /// Reads a file only to print it, so `word` may be a placeholder for a whole list of files.
    pub fn show(&mut self, word: &Word) {
        if self.content(word) == Stream::Download {
            self.output = Stream::Download;
        }
        if word.text.starts_with("/proc/") && word.text.ends_with("/environ") {
            self.act(Act::ShowEnvironment);
        }
        match self.listed(word) {
            Some(sweeps) => {
                sweeps.into_iter().for_each(|sweep| self.shell.emit(Effect::Search(sweep)))
            }
            None if is_stdin(word) => {}
            None => {
                let path = self.path(word).or_else(|| self.namesake(word));
                path.into_iter().for_each(|path| self.shell.emit(Effect::Read(path)));
            }
        }
    }

    /// A stand-in for a file of which only the name is known: `$DIR/.env` is a secret wherever it
    /// is.
    fn namesake(&self, word: &Word) -> Option<PathBuf> {
        let is_plain = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
        let name = Path::new(&word.text).file_name()?.to_str().filter(is_plain)?;
        self.locate(&Word::literal(name))
    }

    pub fn list(&mut self, word: &Word) {
        if self.listed(word).is_none() {
            self.touch(word, Effect::List);
        }
    }

    /// The files that `word` may name, if it is a placeholder for a list such as `find` prints.
    pub fn listed(&self, word: &Word) -> Option<Vec<Sweep>> {
        word.listing()
            .filter(|listing| listing.dir == self.dir)
            .map(|listing| listing.sweeps.clone())
    }

    /// Reads a file, or each file of a directory that `narrow` leaves in its sweep.
    pub fn read_tree(&mut self, word: &Word, narrow: impl FnOnce(Sweep) -> Sweep) {
        match self.locate(word).filter(|path| self.facts().is_dir(path)) {
            Some(dir) => self.shell.emit(Effect::Search(narrow(Sweep::of(dir)))),
            None => self.read(word),
        }
    }

    /// Passes a list of file names through a filter, as in `find . | sort`.
    pub fn pass_names_on(&mut self) {
        if let Some(listing) =
            self.command.stdin.listing().filter(|_| self.output == Stream::Unknown)
        {
            self.output = Stream::Names(listing.clone());
        }
    }

    /// Whether `path` is in the work tree in which the command starts.
    pub fn is_in_project(&self, path: &Path) -> bool {
        let repo = self.command.dir.as_ref().and_then(|dir| self.facts().repo(dir));
        repo.is_some_and(|repo| self.facts().real_path(path).starts_with(repo.root()))
    }

    /// Whether `path` is in a temp dir, where agents keep their drafts.
    pub fn is_draft(&self, path: &Path) -> bool {
        self.facts().is_scratch(&self.facts().real_path(path).join("*"))
    }

    /// A tool runs or loads what `word` names. That is routine for the project's own files only,
    /// and so not for those in a temp dir.
    pub fn loads(&mut self, word: &Word) {
        let Some(path) = self.path(word) else { return };
        if word.text.contains("://") {
            self.doubt_beyond(&word.text, "is outside the project");
        } else if self.is_in_project(&path) {
            self.shell.emit(Effect::List(path));
        } else if self.is_draft(&path) {
            self.doubt(&word.text, "is outside the project");
        } else {
            self.doubt_beyond(&word.text, "is outside the project");
        }
    }

    /// The command that this one would start with `words`.
    pub fn inner(&self, words: Vec<Word>) -> Command {
        let env = self.command.env.iter().chain(&self.exports).cloned().collect();
        let stdin = self.command.stdin.clone();
        Command { words, env, dir: self.dir.clone(), stdin, is_installed: false }
    }

    pub fn run(&mut self, words: &[Word]) {
        if !words.is_empty() {
            self.output = self.shell.run(self.inner(words.to_vec()));
        }
    }

    /// As [`Self::run`], for a program that the project's package manager provides.
    pub fn run_installed(&mut self, words: &[Word]) {
        self.output = self.shell.run(Command { is_installed: true, ..self.inner(words.to_vec()) });
    }

    /// Has a shell run `script`. One that is partly unknown is read as typed, and not approved.
    pub fn run_script(&mut self, script: &Word, arguments: &[Word]) {
        if script.downloaded {
            return self.act(Act::RemoteCode);
        }
        if script.is_hidden() {
            return self.act(Act::Unparsed);
        }
        if script.known().is_none() {
            self.doubt(&script.text, "is a script that cannot be resolved");
        }
        let outer = self.inner(self.command.words.clone());
        self.output = self.shell.run_script(&script.text, arguments, &outer);
    }
}

/// A program's name without its directory.
pub fn call_name(program: &Word) -> &str {
    program.text.rsplit('/').next().unwrap_or_default()
}
