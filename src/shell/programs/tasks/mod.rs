//! The commands behind the name of a package script or a target.
//!
//! A body is read as far as it is plain commands. What it does can stop a call, and never approves
//! one.

mod manifests;
mod recipes;
mod request;

use std::path::Path;

use request::Request;

use super::invocation::Invocation;
use super::options::Args;
use crate::model::{Act, Effect, Heed, RunKind, Step, text};
use crate::shell::command::{Command, Stream};
use crate::shell::table::{Program, TaskFile, lists};
use crate::shell::word::Word;

/// A larger file of tasks is generated, and is not read.
const MAX_FILE_BYTES: usize = 1 << 20;

/// Judges the tasks that the entry `name` starts. `words` are its arguments, as `args` reads them.
pub fn describe(call: &mut Invocation, entry: &Program, name: &str, words: &[Word], args: &Args) {
    let (Some(kind), Some(dir)) = (entry.tasks_in, call.dir.clone()) else { return };
    let is_elsewhere = |word: &Word| lists::WORKSPACE_OPTIONS.holds(&word.text);
    let mut own = call.command.words.iter().take_while(|word| word.text != "--");
    if args.has("--dry-run") {
        return;
    }
    if kind == TaskFile::Package && own.any(is_elsewhere) {
        // Which package's script it is cannot be told, but the name may be a program's.
        return call.may_be(words);
    }
    let operands = args.operands.iter().map(|word| word.text.as_str());
    let file = args.value("--file").map(|file| file.text.as_str());
    let request = match entry.operands.split(' ').next() {
        Some("task") => {
            let Some(first) = args.operands.first() else { return };
            let after = words.iter().position(|word| word == first).map_or(0, |at| at + 1);
            Request { names: vec![&first.text], arguments: &words[after..], file }
        }
        Some("task*" | "task+") => {
            let names = operands.filter(|it| !it.contains('=') && it.parse::<u32>().is_err());
            let arguments = if kind == TaskFile::Make { &args.operands[..] } else { &[] };
            Request { names: names.collect(), arguments, file }
        }
        // `npm test` and `npm t` are `npm run test`.
        _ => {
            let task = name.rsplit(' ').next().filter(|task| *task != "t").unwrap_or("test");
            Request { names: vec![task], arguments: words, file }
        }
    };
    let outer = Command { stdin: Stream::Idle, ..call.inner(vec![Word::literal("sh")]) };
    let mut steps = call.shell.suspect(&mut |shell| {
        let key = format!("{} {kind:?} {request:?}", dir.display());
        if shell.is_first_reading(key) {
            run(&mut Invocation::new(&outer, shell), kind, &dir, &request);
        }
    });
    steps.retain(is_plain);
    // Scripts often rewrite a file unchanged, and builds delete and remake their output. So the
    // scope applies only where a non-routine script deletes something that exists.
    let is_routine = call.kind == RunKind::Routine;
    let (removals, others) = steps.into_iter().partition(|step| match &step.effect {
        Effect::Delete { path, moved: false, .. } => {
            !is_routine && call.facts().kind(path).is_some()
        }
        Effect::Suspected(..) => !is_routine,
        _ => false,
    });
    call.suspects(others, Heed::Ceiling);
    call.suspects(removals, Heed::Everything);
}

fn run(call: &mut Invocation, kind: TaskFile, dir: &Path, request: &Request) {
    let names = request.file.map_or(kind.names().to_vec(), |file| vec![file]);
    // Make looks in its own directory only, and the others in those above it too.
    let dirs = dir.ancestors().take(if kind == TaskFile::Make { 1 } else { usize::MAX });
    let mut files = dirs.flat_map(|dir| names.iter().map(move |name| (dir, dir.join(name))));
    let found = files.find_map(|(dir, file)| {
        call.facts().kind(&file)?;
        Some((dir, call.start_of(Stream::File(file), MAX_FILE_BYTES)?))
    });
    let Some((home, text)) = found.filter(|(_, text)| text.len() < MAX_FILE_BYTES) else { return };
    let text = text::tidy(&text);
    let lines = match kind {
        TaskFile::Make | TaskFile::Just => recipes::lines(call, kind, &text, request),
        _ => manifests::lines(kind, &text, request),
    };
    call.dir = Some(home.to_owned());
    let handed_on = request.arguments.iter().filter(|word| word.text != "--").cloned();
    let arguments: Vec<_> = [Word::literal("sh")].into_iter().chain(handed_on).collect();
    for line in lines {
        call.run_script(&Word::literal(line), &arguments);
    }
}

/// Whether a task's step is worth judging. Unresolved steps are not, nor are reads that only load a
/// file: `. ./.env`, `$(cat .env)`.
fn is_plain(step: &Step) -> bool {
    match &step.effect {
        Effect::Act(Act::DeleteUnresolved | Act::Unparsed) | Effect::Search(_) => false,
        Effect::Read(_) => {
            step.source.split(' ').next().is_some_and(|it| lists::PRINTERS.holds(it))
        }
        _ => true,
    }
}

impl TaskFile {
    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Package => &["package.json"],
            Self::Deno => &["deno.json", "package.json"],
            Self::Composer => &["composer.json"],
            Self::Mise => &["mise.toml", ".mise.toml", ".config/mise.toml"],
            Self::Make => &["GNUmakefile", "makefile", "Makefile"],
            Self::Just => &["justfile", "Justfile", ".justfile"],
        }
    }
}
