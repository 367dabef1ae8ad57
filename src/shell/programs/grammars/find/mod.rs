//! `find`, judged by the files that it would really act on. The disk is searched only if it acts.

mod expression;
mod matches;

use std::sync::Arc;

use self::expression::{Action, Search};
use self::matches::{Found, Reach};
use super::batches;
use super::batches::unknown_item;
use super::printing::split_name;
use crate::model::{Act, Effect, Extent, FileKind, RunKind, Sweep};
use crate::shell::command::{Command, Stream};
use crate::shell::programs::call_name;
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::options::Args;
use crate::shell::table;
use crate::shell::word::{Listing, Word};

pub fn find(call: &mut Invocation, args: &Args) {
    let search = expression::parse(&args.operands);
    search.roots.iter().for_each(|root| call.touch(root, Effect::List));
    search.outputs.iter().for_each(|file| call.write(file));
    if let Some(word) = &search.unknown {
        call.doubt(&word.text, "is a part of the search that is not known");
    }
    if search.actions.iter().all(|action| matches!(action, Action::Print)) {
        if let Some(listing) = listing(call, &search, None).filter(|_| !search.prints_more) {
            call.output = Stream::Found(Box::new(call.command.clone()), listing);
        }
        return;
    }
    let is_sweep = |action: &Action| match action {
        Action::Run { words, .. } => sweeps(words),
        other => matches!(other, Action::Print),
    };
    let (hits, is_complete) = match search.actions.iter().all(is_sweep) {
        true => (vec![Vec::new(); search.actions.len()], false),
        false => {
            // Not inert: at run time it may find files that earlier commands created.
            call.kind = RunKind::Routine;
            look(call, &search)
        }
    };
    for (index, (action, found)) in search.actions.iter().zip(hits).enumerate() {
        match action {
            Action::Print => {}
            Action::Delete => delete(call, found, is_complete),
            Action::Run { words, is_batched, is_beside: false } => {
                let rest = (!is_complete).then(|| stand_in(listing(call, &search, Some(index))));
                let items = items(&found, rest);
                let template = call.inner(words.clone());
                match words.split_last().filter(|_| *is_batched) {
                    Some((_, words)) => {
                        batches::run(call, Command { words: [words, &items].concat(), ..template })
                    }
                    None => batches::run_for_each(call, &template, "{}", &items),
                }
            }
            Action::Run { words, .. } if !is_complete || found.len() > batches::MAX_RUNS => {
                // `-execdir` runs in directories that are not known, but the files still are.
                let files = listing(call, &search, Some(index));
                let item = stand_in(files.map(|files| Listing { dir: None, ..files }));
                let template = Command { dir: None, ..call.inner(words.clone()) };
                batches::run_for_each(call, &template, "{}", &[item]);
            }
            Action::Run { words, .. } => run_beside(call, words, &found),
        }
    }
}

/// The files that reach `action`, or any action, as a lazy list for the engine to query.
fn listing(call: &Invocation, search: &Search, action: Option<usize>) -> Option<Listing> {
    let parsed = Arc::new(search.tests());
    let sweep = |root: &Word| {
        let path = call.locate(root).filter(|_| search.unknown.is_none())?;
        let parsed = Arc::clone(&parsed);
        let typed = root.text.clone();
        // A program opens the link that it is handed, whether or not `find` follows it.
        let sweep = Sweep { follows_links: true, way_out: "-not -name {}", ..Sweep::of(path) };
        Some(sweep.only(move |file| Some(matches::reaches(&parsed, &typed, file, action))))
    };
    Some(Listing {
        dir: call.dir.clone(),
        sweeps: search.roots.iter().map(sweep).collect::<Option<_>>()?,
    })
}

fn stand_in(listing: Option<Listing>) -> Word {
    listing.as_ref().map_or_else(unknown_item, batches::listed_item)
}

/// The names that the `find` in `command` prints, as `xargs` would hand them on.
pub fn printed(call: &mut Invocation, command: &Command, splits_at_nul: bool) -> Option<Vec<Word>> {
    let search = expression::parse(command.words.get(1..)?);
    let prints_nul = command.words.iter().any(|word| word.text == "-print0");
    if prints_nul != splits_at_nul {
        return None;
    }
    let mut finding = Invocation::new(command, call.shell);
    let (hits, is_complete) = look(&mut finding, &search);
    let rest = (!is_complete).then(|| stand_in(listing(&finding, &search, None)));
    let items = items(&hits.concat(), rest);
    call.raise(RunKind::Routine);
    let is_split = |item: &Word| {
        !splits_at_nul && item.text.contains(|c: char| c.is_whitespace() || "'\"\\".contains(c))
    };
    if let Some(item) = items.iter().find(|item| is_split(item)) {
        call.doubt(&item.text, "is a name that xargs would split");
    }
    Some(items)
}

/// Whether a command only searches or counts in the files that it is given.
pub fn sweeps(words: &[Word]) -> bool {
    words
        .first()
        .and_then(|program| table::program(call_name(program)))
        .is_some_and(|entry| entry.sweeps)
}

/// The files that reach each action, and whether those lists are complete.
fn look(call: &mut Invocation, search: &Search) -> (Vec<Vec<Found>>, bool) {
    let mut hits = vec![Vec::new(); search.actions.len()];
    if search.unknown.is_some() {
        return (hits, false);
    }
    if search.follows_links {
        call.doubt("find", "follows links to places that are not known");
    }
    let tests = search.tests();
    let mut is_complete = true;
    for root in &search.roots {
        let Some(path) = call.locate(root) else {
            is_complete = false;
            continue;
        };
        let is_followed =
            root.text.ends_with('/') || root.text.ends_with('.') || search.follows_links;
        let kind = call.facts().kind(&if is_followed {
            call.facts().real_path(&path)
        } else {
            path.clone()
        });
        let is_foreign =
            kind.is_none_or(|kind| kind == FileKind::Dir) && call.facts().repo(&path).is_none();
        if is_foreign {
            // What lies outside any repository is not searched; `*` stands for it.
            call.doubt(&root.text, "holds files that are not known");
            let shown = format!("{}/*", root.text.trim_end_matches('/'));
            let path = path.join("*");
            let any =
                Found { shown, path, kind: FileKind::File, is_picked: true, is_certain: true };
            hits.iter_mut().for_each(|hits| hits.push(any.clone()));
        } else if let Some(kind) = kind {
            let found = Found {
                shown: root.text.clone(),
                path,
                kind,
                is_picked: kind != FileKind::Dir,
                is_certain: true,
            };
            match matches::collect(&tests, call.facts(), found, &mut hits) {
                Reach::Everything => {}
                Reach::Tracked => call.doubt(&root.text, "holds too many ignored files to search"),
                Reach::Part => is_complete = false,
            }
        } else {
            call.doubt(&root.text, "does not exist yet");
        }
    }
    // Refusing a file on a guess about its age or size would be a false block.
    let is_ignored = |file: &Found| {
        call.facts().repo(&file.path).is_some_and(|repo| repo.is_ignored(&file.path))
    };
    let is_guess = |file: &Found| !file.is_certain && !file.is_picked && !is_ignored(file);
    if hits.iter().flatten().any(is_guess) {
        hits.iter_mut().for_each(|hits| hits.retain(|file| file.is_certain || file.is_picked));
        is_complete = false;
    }
    if hits.iter().all(Vec::is_empty) {
        call.doubt("find", "matches nothing yet, so what it would act on is not known");
    }
    (hits, is_complete)
}

/// What stands for `{}`: the files that were found, and a word for the `rest` if there may be more.
fn items(found: &[Found], rest: Option<Word>) -> Vec<Word> {
    found.iter().map(|file| Word::literal(&file.shown)).chain(rest).collect()
}

fn delete(call: &mut Invocation, found: Vec<Found>, is_complete: bool) {
    if !is_complete {
        call.act(Act::DeleteUnresolved);
    }
    // `-delete` removes only empty directories, which git does not track.
    for file in found.into_iter().filter(|file| file.kind != FileKind::Dir) {
        let extent = if file.path.ends_with("*") { Extent::Tree } else { Extent::Entry };
        call.shell.emit(Effect::Delete { path: file.path, extent, moved: false });
    }
}

/// `-execdir` runs its command in each file's directory.
fn run_beside(call: &mut Invocation, words: &[Word], found: &[Found]) {
    let template = call.inner(words.to_vec());
    for file in found {
        let dir = call.locate(&Word::literal(split_name(&file.shown).0));
        let item = Word::literal(format!("./{}", split_name(&file.shown).1));
        batches::run_for_each(call, &Command { dir, ..template.clone() }, "{}", &[item]);
    }
    if found.is_empty() {
        batches::run_for_each(call, &template, "{}", &[]);
    }
}
