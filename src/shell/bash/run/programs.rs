//! Looks up what each program does, and applies its changes to the overlay.

use std::mem;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Interpreter;
use crate::model::{Act, Content, Effect, Extent, Facts, FileKind, RunKind, Step, Sweep, Writer};
use crate::shell::bash::expand::PIPE_PATH;
use crate::shell::bash::limits::Resource;
use crate::shell::bash::overlay::Made;
use crate::shell::bash::state::{ShellEnv, Variable};
use crate::shell::command::{Command, Shell, Shown, Stream};
use crate::shell::programs::options::Syntax;
use crate::shell::programs::{Invocation, call_name};
use crate::shell::table::option_lists;
use crate::shell::word::Word;
use crate::shell::{describe, git_state};

const MKTEMP: Syntax = Syntax::gnu(option_lists::BUILTIN_MKTEMP);

impl Interpreter<'_> {
    pub(super) fn program(&mut self, command: &Command) -> Stream {
        let Some(_level) = self.budget.descend() else { return Stream::Unknown };
        let first = self.steps.len();
        self.has_idle_export &=
            matches!(command.words[0].known(), Some("echo" | "printf" | "test" | "["));
        let printed = match command.words[0].known() {
            Some("mktemp") => self.mktemp(command),
            Some(_) => describe::describe(command, self),
            // Hosts run bash or zsh, but a person's own shell may be any other.
            None if ["$SHELL", "${SHELL}"].contains(&command.words[0].text.as_str()) => {
                let words = [&[Word::literal("zsh")], &command.words[1..]].concat();
                self.record_unresolved("which shell `$SHELL` names is not known");
                describe::describe(&Command { words, ..command.clone() }, self)
            }
            None => {
                if command.words[0].downloaded {
                    self.record(Effect::Act(Act::RemoteCode));
                }
                // `$RM -rf DIR` is most likely `rm`.
                if command.words.get(1).is_some_and(|it| ["-rf", "-fr", "-Rf"].contains(&&*it.text))
                {
                    let words = [&[Word::literal("rm")], &command.words[1..]].concat();
                    Invocation::new(command, self).may_run(words);
                }
                self.record_run(&command.words, RunKind::Opaque);
                self.record_unknown(&format!(
                    "the program `{}` cannot be resolved",
                    command.words[0].text
                ));
                Stream::Unknown
            }
        };
        self.conceal(self.steps_since(first), self.shown);
        // Skip the steps already applied, such as those of a command that a wrapper ran.
        self.note_changes(first.max(self.noted)..self.steps.len());
        self.noted = self.steps.len();
        self.report_doubt();
        printed
    }

    /// Models `mktemp`, with the step's number in place of the random part of the name.
    fn mktemp(&mut self, command: &Command) -> Stream {
        let args = MKTEMP.read(&command.words[1..]);
        self.record_run(&command.words, RunKind::Inert);
        let template = args.operands.first().map_or(Some("tmp.XXXXXXXXXX"), Word::known);
        let is_in_temp = args.operands.is_empty() || args.has_any(&["-t", "-p", "--tmpdir"]);
        let temp_dir = self.lookup("TMPDIR").and_then(|values| values.into_iter().next());
        let dir = args
            .value("-p")
            .or(args.value("--tmpdir"))
            .cloned()
            .or(temp_dir)
            .unwrap_or(Word::literal("/tmp"));
        let suffix = args.value("--suffix").map_or(Some(""), Word::known);
        let name = (|| {
            let name = template?.replacen("XXX", &format!("{:03}", self.steps.len()), 1) + suffix?;
            let name = if is_in_temp {
                format!("{}/{name}", dir.known()?.trim_end_matches('/'))
            } else {
                name
            };
            let path = if name.starts_with('/') {
                PathBuf::from(&name)
            } else {
                command.dir.as_ref()?.join(&name)
            };
            Some((name, path)).filter(|_| !args.uncertain && args.unlisted.is_empty())
        })();
        let Some((name, path)) = name else {
            self.record_unresolved("the file that `mktemp` makes cannot be resolved");
            return Stream::Unknown;
        };
        if args.has("-d") && !args.has("-u") {
            self.record(Effect::MakeDir(path));
        } else if !args.has("-u") {
            self.record(Effect::Write {
                path,
                extent: Extent::File,
                content: Content::Unknown,
                by: Writer::Shell,
            });
        }
        Stream::line(Some(&name))
    }

    pub(super) fn reroute(&self, effect: &mut Effect) {
        match effect {
            Effect::Read(path)
            | Effect::List(path)
            | Effect::MakeDir(path)
            | Effect::Search(Sweep { root: path, .. })
            | Effect::Rewrite(Sweep { root: path, .. }) => self.overlay.reroute(path, true),
            Effect::Write { path, extent, .. } | Effect::Delete { path, extent, .. } => {
                self.overlay.reroute(path, *extent == Extent::File);
            }
            _ => {}
        }
    }

    pub(super) fn report_doubt(&mut self) {
        if self.overlay.take_doubt() {
            self.record_unresolved("a path depends on what an earlier command may have made");
        }
    }

    /// Puts what one command's steps do to the disk into the overlay.
    pub(super) fn note_changes(&mut self, steps: Range<usize>) {
        let effects = || self.steps[steps.clone()].iter().map(|step| &step.effect);
        let has_unseen_writes = effects().any(|effect| match effect {
            Effect::Run { kind, .. } => *kind != RunKind::Inert,
            effect => {
                matches!(
                    effect,
                    Effect::Unknown(..)
                        | Effect::Rewrite(_)
                        | Effect::Write { extent: Extent::Tree, .. }
                )
            }
        });
        let copied = effects()
            .any(|effect| matches!(effect, Effect::Write { .. }))
            .then(|| self.copied(effects()));
        let mut changes = Vec::new();
        for effect in effects() {
            match effect {
                Effect::Write { path, .. } if path.starts_with("/dev") => {}
                Effect::Write { path, extent, content, .. } => {
                    changes.extend(self.written(path, *extent, content, copied.clone().flatten()));
                }
                Effect::Delete { path, extent, .. }
                    if *extent == Extent::Tree
                        || self.overlay.kind(path) != Some(FileKind::Dir) =>
                {
                    changes.push((self.overlay.entry_path(path), Made::Gone));
                }
                Effect::MakeDir(path) => {
                    let real = self.overlay.real_path(path);
                    let new: Vec<_> = real
                        .ancestors()
                        .take_while(|dir| self.overlay.kind(dir).is_none())
                        .collect();
                    let is_new =
                        |dir: &&Path| !changes.iter().rev().take(64).any(|(known, _)| known == dir);
                    changes.extend(
                        new.into_iter()
                            .rev()
                            .filter(is_new)
                            .map(|dir| (dir.to_owned(), Made::Dir))
                            .collect::<Vec<_>>(),
                    );
                }
                _ => {}
            }
        }
        changes.append(&mut self.told);
        for (path, made) in changes {
            self.overlay.note(path, made);
        }
        self.has_unseen_writes |= has_unseen_writes;
        self.state.changes = self.overlay.changes();
    }

    /// What a copy or a move creates, if its source is a directory or a link. `None` for plain
    /// files.
    fn copied<'e>(&self, effects: impl Iterator<Item = &'e Effect>) -> Option<Made> {
        let mut kinds = effects.filter_map(|effect| match effect {
            Effect::Read(path)
            | Effect::Search(Sweep { root: path, .. })
            | Effect::Delete { path, moved: true, .. } => self.overlay.kind(path),
            _ => None,
        });
        kinds
            .find(|kind| *kind != FileKind::File)
            .map(|kind| if kind == FileKind::Dir { Made::Tree } else { Made::Link(None) })
    }

    fn written(
        &self,
        path: &Path,
        extent: Extent,
        content: &Content,
        copied: Option<Made>,
    ) -> Option<(PathBuf, Made)> {
        let path = if extent == Extent::File {
            self.overlay.real_path(path)
        } else {
            self.overlay.entry_path(path)
        };
        if self.overlay.kind(&path) == Some(FileKind::Dir) {
            return None;
        }
        let text = if let Content::Whole(text) = content {
            Stream::Text(text.clone())
        } else {
            Stream::Unknown
        };
        Some((path, copied.filter(|_| extent != Extent::File).unwrap_or(Made::File(text))))
    }
}

impl Shell for Interpreter<'_> {
    fn facts(&self) -> &dyn Facts {
        &self.overlay
    }

    fn emit(&mut self, effect: Effect) {
        // The commands behind a process substitution have been judged, and the pipe is no file.
        if !matches!(
            &effect,
            Effect::Read(path) | Effect::List(path) | Effect::Write { path, .. }
                if path == Path::new(PIPE_PATH)
        ) {
            self.record(effect);
        }
    }

    fn run(&mut self, command: Command) -> Stream {
        // Each wrapper copies its words, so charge for them to cut `env env env ...` short.
        if command.words.is_empty()
            || !self.budget.spend(Resource::Commands, 1)
            || !self.budget.spend(Resource::Words, command.words.len())
        {
            return Stream::Unknown;
        }
        self.program(&command)
    }

    fn run_script(&mut self, script: &str, args: &[Word], outer: &Command) -> Stream {
        let stdin = mem::replace(&mut self.stdin, outer.stdin.clone());
        let variable = |value: &Word, is_exported| {
            Rc::new(Variable { values: vec![value.clone()], is_exported, is_opaque: false })
        };
        let exported = outer.env.iter().map(|(name, value)| (name.clone(), variable(value, true)));
        let scope = ShellEnv {
            dir: outer.dir.clone(),
            variables: Rc::new(
                exported
                    .chain(args.first().map(|name| ("0".into(), variable(name, false))))
                    .collect(),
            ),
            arguments: Rc::new(
                args.get(usize::from(args.first().is_some_and(|name| !name.may_split))..)
                    .unwrap_or_default()
                    .to_vec(),
            ),
            may_be_zsh: call_name(&outer.words[0]) == "zsh",
            ..ShellEnv::default()
        };
        let exported_functions = self.state.scope.functions.iter().map(|(name, bodies)| {
            let is_exported = self.exported_functions.contains(name);
            (name.clone(), if is_exported { bodies.clone() } else { vec![None] })
        });
        let scope = ShellEnv { functions: Rc::new(exported_functions.collect()), ..scope };
        let (_, printed) = self.divert(|this| {
            this.subshell(|this| {
                this.state.scope = scope;
                this.script(script)
            })
        });
        self.stdin = stdin;
        self.noted = self.steps.len();
        printed
    }

    fn suspect(&mut self, describe: &mut dyn FnMut(&mut dyn Shell)) -> Vec<Step> {
        self.report_doubt();
        let mut apart = Interpreter::new(Path::new("/"), &self.overlay, self.budget);
        apart.is_suspecting = true;
        apart.source.clone_from(&self.source);
        apart.state.scope.dir.clone_from(&self.state.scope.dir);
        apart.state.git = self.state.git.clone();
        describe(&mut apart);
        let steps = apart.into_steps();
        // Guesses made in suspected code must not cost the call its approval.
        self.overlay.take_doubt();
        steps
    }

    fn is_first_reading(&self, key: String) -> bool {
        self.budget.read_tasks(key)
    }

    fn spend(&self, bytes: usize) -> bool {
        self.budget.spend(Resource::Source, bytes)
    }

    fn note_link(&mut self, link: PathBuf, target: Option<PathBuf>) {
        self.told.push((self.overlay.entry_path(&link), Made::Link(target)));
    }

    fn note_content(&mut self, path: PathBuf, content: Stream) {
        if !path.starts_with("/dev") {
            self.told.push((self.overlay.real_path(&path), Made::File(content)));
        }
    }

    fn note_shown(&mut self, shown: Shown) {
        self.shown = shown;
    }

    fn content(&self, path: &Path) -> Stream {
        if path == Path::new(PIPE_PATH) { self.pipe.clone() } else { self.overlay.content(path) }
    }

    fn git_state(&mut self) -> &mut git_state::State {
        &mut self.state.git
    }
}
