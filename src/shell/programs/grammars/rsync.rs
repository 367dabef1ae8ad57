//! `rsync` and `scp`.

use std::path::Path;

use super::archives::pack;
use super::copies::copy_tree;
use super::printing::split_name;
use crate::model::{Act, Effect, Extent, FileKind, RunKind};
use crate::shell::programs::elsewhere;
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::options::{Args, certain};
use crate::shell::programs::walk::{self, name_of};
use crate::shell::table::List;
use crate::shell::word::Word;

fn is_remote(word: &Word) -> bool {
    certain(word).split('/').next().is_some_and(|first| first.contains(':'))
}

pub fn rsync(call: &mut Invocation, args: &Args) {
    args.values("--rsh").for_each(|shell| call.may_run_script(shell));
    elsewhere::local_commands(call, args);
    let [sources @ .., destination] = &args.operands[..] else { return };
    if args.operands.iter().any(is_remote) {
        call.kind = RunKind::Opaque;
    }
    let excluded: Vec<_> = args.values("--exclude").map(|word| word.text.clone()).collect();
    let way_out = if call.name == "rsync" { "--exclude={}" } else { "" };
    for source in sources.iter().filter(|source| !is_remote(source)) {
        match call.is_recursive && !args.has_any(&["--dry-run", "--filter"]) {
            true => pack(call, source, &excluded, way_out),
            false => call.read(source),
        }
    }
    if args.has("--dry-run") || sources.is_empty() {
        return call.touch(destination, Effect::List);
    }
    if args.has("--remove-source-files") {
        sources.iter().filter(|source| !is_remote(source)).for_each(|source| call.delete(source));
    }
    if is_remote(destination) {
        return;
    }
    let Some(target) = call.path(destination) else {
        return if args.has("--delete") {
            call.act(Act::DeleteUnresolved)
        };
    };
    let is_dir =
        sources.len() > 1 || destination.text.ends_with('/') || call.facts().is_dir(&target);
    for source in sources {
        let Some(text) = source.known() else { continue };
        let name = split_name(text.rsplit(':').next().unwrap_or(text)).1;
        let means_contents =
            text.ends_with('/') && call.name == "rsync" || matches!(name, "." | "..");
        let inside = if means_contents { target.clone() } else { target.join(name) };
        match call.locate(source).filter(|path| !is_remote(source) && call.facts().is_dir(path)) {
            Some(dir) if call.is_recursive => mirror(call, args, &dir, &inside),
            Some(_) => {}
            None if means_contents || name.contains('*') => {
                if args.has("--delete") && !call.is_draft(&target) && !call.is_in_project(&target) {
                    call.act(Act::DeleteUnresolved);
                }
                call.doubt(text, "holds files that are not known");
                call.write_into(destination);
            }
            None => call.write_path(if is_dir { inside } else { target.clone() }, Extent::Entry),
        }
    }
}

fn mirror(call: &mut Invocation, args: &Args, source: &Path, target: &Path) {
    let patterns: Vec<_> =
        args.values("--exclude").map(|word| word.text.trim_end_matches('/')).collect();
    if args.has("--filter") || patterns.iter().any(|pattern| pattern.contains(['/', '[', ' '])) {
        return call.doubt("rsync", "has filters that leave unknown which files it changes");
    }
    let patterns = patterns.join(" ");
    let excluded = List(&patterns);
    if args.has("--delete") {
        let mut extra = Vec::new();
        let facts = call.facts();
        let is_complete = walk::files(facts, target, |path, kind| {
            let is_shared = path
                .strip_prefix(target)
                .is_ok_and(|rest| facts.kind(&source.join(rest)).is_some());
            let is_spared = excluded.holds(name_of(path)) && !args.has("--delete-excluded");
            if !is_shared && !is_spared {
                extra.push(path.to_owned());
            }
            is_shared && !is_spared && kind == FileKind::Dir
        });
        for path in if is_complete.is_some() { extra } else { vec![target.to_owned()] } {
            call.shell.emit(Effect::Delete { path, extent: Extent::Tree, moved: false });
        }
    }
    copy_tree(call, source, target, |path| !excluded.holds(name_of(path)));
}
