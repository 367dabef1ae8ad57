//! The files that a formatter or fixer changes when it is given paths.

use std::path::{Path, PathBuf};

use super::invocation::Invocation;
use crate::model::{Case, Effect, Extent, Pattern, RunKind, Sweep};
use crate::shell::table::List;
use crate::shell::word::Word;

/// Each word is a file, a directory, Go's `dir/...`, a glob that the tool expands itself, or an
/// exclusion such as `!dist`. `touches` lists the file names that the tool changes in a directory.
pub fn operands(call: &mut Invocation, touches: &str, words: &[Word]) {
    let (spared, words): (Vec<_>, Vec<_>) =
        words.iter().partition(|word| word.text.starts_with('!'));
    call.spared.extend(spared.iter().filter_map(|word| Some(word.known()?[1..].to_owned())));
    if words.is_empty() {
        call.raise(RunKind::Local);
    }
    for word in words.into_iter().filter(|word| word.text != "-") {
        let dir = word.known().and_then(|text| text.strip_suffix("/..."));
        rewrite(call, touches, &dir.map_or_else(|| word.clone(), Word::literal));
    }
}

fn rewrite(call: &mut Invocation, touches: &str, word: &Word) {
    let Some(path) = call.path(word) else { return };
    let exists = call.facts().kind(&path).is_some();
    if let Some(at) = word.text.find(['*', '?', '{']).filter(|_| !exists) {
        let (base, glob) =
            word.text.split_at(word.text[..at].rfind('/').map_or(0, |slash| slash + 1));
        let Ok(pattern) = glob.parse::<Pattern>() else {
            return call.doubt(&word.text, "is a glob that cannot be read");
        };
        let base = call.dir.as_deref().unwrap_or(Path::new("/")).join(base);
        let matches = Sweep::of(base).only(move |file| {
            Some(pattern.matches(&file.below.to_string_lossy(), Case::Sensitive))
        });
        sweep(call, matches);
    } else if call.facts().is_dir(&path) {
        let touches = touches.to_owned();
        sweep(call, Sweep::of(path).only(move |file| Some(List(&touches).holds(file.name()))));
    } else if !exists && call.has_unlisted {
        // A formatter makes no file, so this is likelier a value, as in `--line-width 100`.
        call.doubt(&word.text, "names no file, and may be an option's value");
    } else if Spared::of(call).holds(&call.facts().real_path(&path)) {
        call.doubt(&word.text, "is both named and left out");
    } else {
        call.shell.emit(Effect::Read(path.clone()));
        call.revise(path, Extent::File);
    }
}

fn sweep(call: &mut Invocation, sweep: Sweep) {
    if !call.is_in_project(&sweep.root) {
        return call.write_path(sweep.root.join("*"), Extent::File);
    }
    let spared = Spared::of(call);
    call.shell.emit(Effect::Rewrite(sweep.only(move |file| Some(!spared.holds(file.real)))));
}

/// The files that the tool was told to skip. Patterns are anchored at its directory, since tools
/// differ on whether a bare name also matches deeper.
struct Spared {
    dir: PathBuf,
    patterns: Vec<Pattern>,
}

impl Spared {
    fn of(call: &Invocation) -> Self {
        let dir = call.dir.as_deref().map(|dir| call.facts().real_path(dir)).unwrap_or_default();
        // A negated exclusion re-includes files, so then no exclusion is trusted.
        let is_plain = !call.spared.iter().any(|text| text.starts_with('!'));
        let patterns = call.spared.iter().filter(|_| is_plain).filter_map(|text| text.parse().ok());
        Self { dir, patterns: patterns.collect() }
    }

    fn holds(&self, real: &Path) -> bool {
        real.strip_prefix(&self.dir).is_ok_and(|below| {
            self.patterns
                .iter()
                .any(|pattern| pattern.matches(&below.to_string_lossy(), Case::Sensitive))
        })
    }
}
