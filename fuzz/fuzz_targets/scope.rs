//! An issue's text to a scope, and its lines as patterns.
#![no_main]

use firegate::model::{Case, Pattern, RepoPath};
use firegate::scope::{self, Footprint, Listing, Scope};
use firegate_fuzz::FILES;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let text = String::from_utf8_lossy(input);
    let tree = Listing::new(FILES.iter().map(|(path, _)| RepoPath::new(*path)).collect());
    scope::criteria(&text);
    if let Ok(reading) = scope::read(&text, &Default::default(), &tree) {
        reading.scope.include().iter().take(4).for_each(|entry| check(entry, &text));
    }
    let typed = text.lines().rev().take(2).filter_map(|line| scope::read_entry(line, &tree).ok());
    let scopes: Vec<_> = typed.map(|(entry, _)| Scope::new(vec![entry], Vec::new())).collect();
    scopes.iter().for_each(|scope| check(&scope.include()[0], &text));
    if let [ours, theirs] = &scopes[..] {
        let [ours, theirs] =
            [ours, theirs].map(|scope| Footprint::new(scope, Case::Sensitive, |_| false));
        ours.shared_with(&theirs, 1);
    }
});

fn check(entry: &Pattern, text: &str) {
    assert!(
        entry.as_str().parse::<Pattern>().is_ok(),
        "{entry:?} could not be loaded once it is stored"
    );
    assert!(!entry.globs().is_empty(), "{entry:?} matches nothing");
    for glob in entry.globs() {
        assert!(
            !glob.starts_with('/') && glob.split('/').all(|name| name != ".."),
            "{entry:?} leaves the root"
        );
    }
    let paths = FILES.iter().map(|(path, _)| *path).chain(text.lines().next());
    for path in paths.filter(|path| path.split('/').all(|name| !matches!(name, "" | "." | ".."))) {
        let matches =
            entry.globs().iter().any(|glob| Pattern::glob_matches(glob, path, Case::Insensitive));
        assert_eq!(
            entry.matches(path, Case::Insensitive),
            matches,
            "the shortcut is wrong for {entry:?}, {path:?}"
        );
    }
}
