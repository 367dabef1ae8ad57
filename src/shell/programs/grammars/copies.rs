//! `cp`, `install`, `mv`, `ln` and `dd`: where each source lands.

use std::path::{Path, PathBuf};

use super::archives::pack;
use super::printing::split_name;
use crate::model::{Effect, Extent, FileKind};
use crate::shell::command::Stream;
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::options::Args;
use crate::shell::programs::{roles, walk};
use crate::shell::word::Word;

/// Each source with its destination, where that is known.
fn placements<'w>(call: &mut Invocation, args: &'w Args) -> Vec<(&'w Word, Option<PathBuf>)> {
    let here = Word::literal(".");
    let (sources, destination) = match (args.value("-t"), &args.operands[..]) {
        (Some(dir), sources) => (sources, dir),
        (None, sources @ [_]) if call.name == "ln" => (sources, &here),
        (None, [sources @ .., last]) => (sources, last),
        (None, []) => return Vec::new(),
    };
    let Some(target) = call.path(destination) else {
        return sources.iter().map(|source| (source, None)).collect();
    };
    let keeps_link =
        args.has("--no-dereference") && call.name == "ln" && !destination.text.ends_with('/');
    let is_dir = if keeps_link {
        call.facts().kind(&target) == Some(FileKind::Dir)
    } else {
        call.facts().is_dir(&target)
    };
    if sources.len() > 1 && !is_dir && !call.is_draft(&target) {
        call.doubt(&destination.text, "is no directory yet");
    }
    let place = |source: &'w Word| {
        let is_source_dir = || call.locate(source).is_some_and(|path| call.facts().is_dir(&path));
        let is_slashed = destination.text.ends_with('/') && !is_source_dir();
        if args.has("-T")
            || !(is_dir || is_slashed || args.has("-t") || sources.len() > 1 || source.may_split)
        {
            return (source, Some(target.clone()));
        }
        let name = source.known().map(|text| match split_name(text).1 {
            _ if args.has("--parents") => text.trim_start_matches('/'),
            ".." | "/" => ".",
            name => name,
        });
        (source, name.map(|name| target.join(name)))
    };
    sources.iter().filter(|source| source.known() != Some("")).map(place).collect()
}

/// Writes at `target` each file that the directory `source` holds, less those that `keep` refuses.
pub fn copy_tree(
    call: &mut Invocation,
    source: &Path,
    target: &Path,
    keep: impl Fn(&Path) -> bool,
) {
    call.shell.emit(Effect::MakeDir(target.to_owned()));
    let Some(files) = walk::files(call.facts(), source, |path, _| keep(path)) else {
        call.doubt(&source.to_string_lossy(), "holds too many files to follow");
        return call.write_into(&Word::literal(target.to_string_lossy()));
    };
    // Outside any repository, a new directory is judged as a whole.
    if call.facts().repo(target).is_none() && call.facts().list(target).is_empty() {
        return call.write_path(target.to_owned(), Extent::Tree);
    }
    for rest in files.iter().filter_map(|file| file.strip_prefix(source).ok()) {
        call.write_path(target.join(rest), Extent::File);
    }
}

/// Writes `target` with what `source` holds.
fn carry(call: &mut Invocation, source: &Word, target: PathBuf, extent: Extent) {
    let content = call.content(source);
    call.write_path(target.clone(), extent);
    if content == Stream::Download {
        call.shell.note_content(target, content);
    }
}

pub fn copy(call: &mut Invocation, args: &Args) {
    if args.has("--directory") {
        return args.operands.iter().for_each(|dir| call.touch(dir, Effect::MakeDir));
    }
    for (source, target) in placements(call, args) {
        if call.is_recursive {
            pack(call, source, &[], "rsync -a --exclude={}")
        } else {
            call.read(source)
        }
        let Some(target) = target else { continue };
        match call.locate(source).filter(|path| call.facts().is_dir(path)) {
            Some(dir) if call.is_recursive => {
                let destination = args.operands.last().and_then(|last| call.locate(last));
                let is_ambiguous =
                    call.name == "cp" && source.text.ends_with('/') && !args.has("-t");
                // With that slash BSD's `cp` copies what the directory holds, and GNU's the
                // directory.
                if is_ambiguous && destination.is_some_and(|it| it != target && !call.is_draft(&it))
                {
                    call.doubt(&source.text, "lands in one place on Linux and in another on macOS");
                }
                copy_tree(call, &dir, &target, |_| true)
            }
            Some(_) => {}
            // `install` removes what is there; `cp` writes through a link.
            None => carry(
                call,
                source,
                target,
                if call.name == "cp" { Extent::File } else { Extent::Entry },
            ),
        }
    }
}

pub fn rename(call: &mut Invocation, args: &Args) {
    for (source, target) in placements(call, args) {
        let path = call.path(source);
        let kind = path.as_ref().and_then(|path| call.facts().kind(path));
        match (&path, target) {
            (Some(path), Some(target)) if kind == Some(FileKind::Dir) => {
                copy_tree(call, path, &target, |_| true)
            }
            (Some(path), Some(target)) if kind == Some(FileKind::Link) => {
                call.write_path(target.clone(), Extent::Entry);
                call.shell.note_link(target, None);
                call.shell.emit(Effect::List(path.clone()));
            }
            (_, Some(target)) => carry(call, source, target, Extent::Entry),
            (_, None) => {}
        }
        let Some(path) = path else { continue };
        // Moving counts as reading, since a renamed secret would no longer be guarded.
        if kind != Some(FileKind::Link) {
            call.shell.emit(Effect::Read(path.clone()));
        }
        let extent = if kind == Some(FileKind::Dir) { Extent::Tree } else { Extent::Entry };
        call.shell.emit(Effect::Delete { path, extent, moved: true });
    }
}

pub fn link(call: &mut Invocation, args: &Args) {
    for (source, link) in placements(call, args) {
        if !args.has("-s") {
            call.read(source);
            call.doubt(&source.text, "gets a hard link, through which writes cannot be followed");
        }
        let Some(link) = link else {
            call.doubt(&source.text, "gets a link whose name is not known");
            continue;
        };
        call.write_path(link.clone(), Extent::Entry);
        if !args.has("-s") && call.content(source) == Stream::Download {
            call.shell.note_content(link.clone(), Stream::Download);
        }
        // `ln` never replaces a directory, and without `-f` it replaces nothing.
        let is_made =
            call.facts().kind(&link).is_none_or(|kind| kind != FileKind::Dir && args.has("-f"));
        if !is_made {
            call.doubt(&link.to_string_lossy(), "is in the way of the link");
        } else if args.has("-s") {
            let beside_link = source.known().zip(link.parent()).map(|(text, dir)| dir.join(text));
            let target = if args.has("-r") { call.locate(source) } else { beside_link };
            call.shell.note_link(link, target);
        }
    }
}

pub fn dd(call: &mut Invocation, args: &Args) {
    for word in &args.operands {
        match roles::assignment(word) {
            Some((name, file)) if name == "if" => call.read(&file),
            Some((name, file)) if name == "of" => call.save(&file),
            _ => {}
        }
    }
}
