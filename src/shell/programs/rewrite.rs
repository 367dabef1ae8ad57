//! The files that a formatter or fixer changes when it is given a path.

use std::path::{Path, PathBuf};

use super::invocation::Invocation;
use super::walk::{self, name_of};
use crate::model::{Case, Effect, Extent, FileKind, Pattern};
use crate::shell::table::{List, lists};
use crate::shell::word::Word;

/// `word` is a file, a directory, Go's `dir/...`, or a glob that the tool expands itself.
pub fn rewrite(call: &mut Invocation, touches: &str, word: &Word) {
    let word = word
        .known()
        .and_then(|text| text.strip_suffix("/..."))
        .map_or_else(|| word.clone(), Word::literal);
    let Some(path) = call.path(&word).filter(|_| word.text != "-") else { return };
    let glob_start = word.text.find(['*', '?', '{']).filter(|_| call.facts().kind(&path).is_none());
    if let Some(at) = glob_start {
        let (base, glob) =
            word.text.split_at(word.text[..at].rfind('/').map_or(0, |slash| slash + 1));
        let base = call.dir.as_deref().unwrap_or(Path::new("/")).join(base);
        let Ok(pattern) = glob.parse::<Pattern>() else {
            return call.doubt(&word.text, "is a glob that cannot be read");
        };
        sweep(call, &word, &base, |path| {
            path.strip_prefix(&base)
                .is_ok_and(|rest| pattern.matches(&rest.to_string_lossy(), Case::Sensitive))
        });
    } else if call.facts().is_dir(&path) {
        let touches = List(touches);
        sweep(call, &word, &path, |path| touches.holds(name_of(path)));
    } else {
        call.shell.emit(Effect::Read(path.clone()));
        call.revise(path, Extent::File);
    }
}

fn sweep(call: &mut Invocation, word: &Word, dir: &Path, is_touched: impl Fn(&Path) -> bool) {
    let repo = call.facts().repo(dir);
    let files = walk::files(call.facts(), dir, |path, kind| match kind {
        FileKind::Dir => {
            name_of(path) != ".git" && !repo.as_ref().is_some_and(|repo| repo.is_ignored(path))
        }
        FileKind::File => is_touched(path),
        FileKind::Link => false,
    });
    let bystanders = lists::BYSTANDERS;
    let is_target = |path: &PathBuf| {
        path.strip_prefix(dir)
            .is_ok_and(|rest| !rest.iter().any(|name| bystanders.holds(&name.to_string_lossy())))
    };
    let (targets, others): (Vec<_>, Vec<_>) = files.into_iter().flatten().partition(is_target);
    if targets.is_empty() || !others.is_empty() {
        call.doubt(&word.text, "is rewritten, and which of its files change is not known");
    }
    targets.into_iter().for_each(|path| call.revise(path, Extent::File));
}
