//! An issue's or a plan's text to a scope, and its lines as patterns.
#![no_main]

use firegate::model::{Case, Pattern, RepoPath};
use firegate::scope::{self, Footprint, Listing, Ranking, Scope};
use firegate_fuzz::FILES;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let text = String::from_utf8_lossy(input);
    let tree = Listing::new(FILES.iter().map(|(path, _)| RepoPath::new(*path)).collect());
    let settings = Default::default();
    scope::criteria(&text, &settings);
    for read in [scope::read, scope::read_plan] {
        if let Ok(reading) = read(&text, &settings, &tree) {
            reading.scope.include().iter().take(4).for_each(|entry| check(entry, &text));
        }
    }
    let ranking = Ranking::new(&text, FILES.iter().map(|(path, _)| *path));
    let contents: Vec<_> = ranking.paths().iter().map(|_| ranking.count(input)).collect();
    assert!(ranking.best(&contents, 10).iter().all(|(_, score)| score.is_finite()));
    let typed = text
        .lines()
        .rev()
        .take(2)
        .zip(["", "src"])
        .filter_map(|(line, here)| scope::read_entry(line, here, &tree).ok());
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
