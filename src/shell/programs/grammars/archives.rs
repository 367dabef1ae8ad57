//! Archivers and compressors. What an archive holds is not looked at.

use std::path::PathBuf;

use crate::model::{Effect, Extent, Sweep};
use crate::shell::command::Shown;
use crate::shell::programs::glob;
use crate::shell::programs::invocation::{Invocation, is_stdin};
use crate::shell::programs::options::Args;
use crate::shell::word::Word;

pub fn tar(call: &mut Invocation, args: &Args) {
    // With no mode on its line, it takes one from `TAR_OPTIONS`.
    let creates =
        args.has_any(&["-c", "-r", "-u", "-A", "--delete"]) || !args.has_any(&["-x", "-t", "-d"]);
    match args.value("-f") {
        Some(archive) if creates => call.write(archive),
        Some(archive) => call.read(archive),
        None => {}
    }
    // A listing shows the members' names only.
    if args.has("-t") {
        call.shown = Shown::Nothing;
    }
    args.values("-I").chain(args.values("--to-command")).for_each(|it| call.may_run_script(it));
    for dir in args.values("-C") {
        call.dir = call.path(dir);
    }
    if args.has("-x") && !args.has("-O") {
        let are_named = !args.has_any(&["--strip-components", "--transform", "--wildcards"]);
        extract(call, args.has("-C"), if are_named { &args.operands } else { &[] });
    } else if creates && !args.has("--delete") {
        let excluded: Vec<_> = args.values("--exclude").map(|word| word.text.clone()).collect();
        for member in &args.operands {
            pack(call, member, &excluded, "--exclude={}");
        }
        if args.has("--remove-files") {
            call.is_recursive = true;
            args.operands.iter().for_each(|member| call.delete(member));
        }
    }
}

/// Reads a file, or all that a directory holds, to put it into an archive or onto another machine.
pub fn pack(call: &mut Invocation, member: &Word, excluded: &[String], way_out: &'static str) {
    let excluded = excluded.to_vec();
    let typed = PathBuf::from(&member.text);
    call.read_tree(member, |sweep| {
        Sweep { way_out, ..sweep }.only(move |file| {
            Some(!glob::excludes(&excluded, &typed.join(file.below).to_string_lossy()))
        })
    });
}

pub fn zip(call: &mut Invocation, args: &Args) {
    // Each word after `-x` is a pattern.
    let patterns = args.last("-x").map_or(args.operands.len(), |option| option.operands_before);
    let ([archive, members @ ..], patterns) = args.operands.split_at(patterns) else { return };
    let excluded: Vec<_> = patterns.iter().map(|word| word.text.clone()).collect();
    call.write(archive);
    for member in members {
        if args.has("-r") { pack(call, member, &excluded, "-x *{}") } else { call.read(member) }
    }
    if args.has("-m") {
        call.is_recursive = true;
        members.iter().for_each(|member| call.delete(member));
    }
}

pub fn unzip(call: &mut Invocation, args: &Args) {
    let [archive, members @ ..] = &args.operands[..] else { return };
    call.read(archive);
    if !args.has("-l") {
        if let Some(dir) = args.value("-d") {
            call.dir = call.path(dir);
        }
        let are_named = !args.has_any(&["-j", "-x"])
            && !members.iter().any(|word| word.text.contains(['*', '?', '[']));
        extract(call, args.has("-d"), if are_named { members } else { &[] });
    }
}

fn extract(call: &mut Invocation, has_destination: bool, members: &[Word]) {
    call.doubt(call.name, "extracts files whose names are not known");
    if members.is_empty() && has_destination {
        call.write_into(&Word::literal("."));
    }
    for member in members {
        match call.locate(member).filter(|path| call.facts().is_dir(path)) {
            Some(_) => call.write_into(member),
            None => call.write(member),
        }
    }
}

/// `gzip` and its kin replace `a` with `a.gz`, or the reverse.
pub fn compress(call: &mut Invocation, args: &Args) {
    let suffix = match call.name {
        "gzip" | "gunzip" | "pigz" => ".gz",
        "bzip2" | "bunzip2" => ".bz2",
        "xz" | "unxz" => ".xz",
        _ => ".zst",
    };
    let expands = args.has("-d") || call.name.contains("un");
    let keeps = args.has("-k") || suffix == ".zst" && !args.has("--rm");
    for file in args.operands.iter().filter(|file| !is_stdin(file)) {
        if call.path(file).is_none() && !args.has("-c") {
            continue;
        }
        if call.is_recursive {
            pack(call, file, &[], "")
        } else {
            call.read(file)
        }
        let Some(path) = call.locate(file).filter(|_| !args.has_any(&["-c", "-o"])) else {
            continue;
        };
        match file.text.strip_suffix(suffix) {
            _ if call.facts().is_dir(&path) => {
                if call.is_recursive {
                    call.write_path(path, Extent::Tree);
                }
                continue;
            }
            _ if !expands => call.save(&Word::literal(file.text.clone() + suffix)),
            Some(stem) => call.save(&Word::literal(stem)),
            None => call.doubt(&file.text, "expands to a name that is not known"),
        }
        if !keeps {
            call.shell.emit(Effect::Delete { path, extent: Extent::Entry, moved: true });
        }
    }
}
