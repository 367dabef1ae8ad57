//! Matching and overlap against definitions that are too slow to use and too plain to be wrong.

use firegate::model::{Case, Pattern};
use firegate::scope::{Footprint, Membership, Scope, Taken};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn naive_name(glob: &[u8], name: &[u8]) -> bool {
    match (glob, name) {
        ([], _) => name.is_empty(),
        ([b'*', rest @ ..], _) => (0..=name.len()).any(|taken| naive_name(rest, &name[taken..])),
        ([wanted, rest @ ..], [found, more @ ..]) => {
            (*wanted == b'?' || wanted == found) && naive_name(rest, more)
        }
        _ => false,
    }
}

fn naive_names(glob: &[&str], names: &[&str]) -> bool {
    match glob {
        [] => names.is_empty(),
        ["**"] => !names.is_empty(),
        ["**", rest @ ..] => (0..=names.len()).any(|taken| naive_names(rest, &names[taken..])),
        [first, rest @ ..] => {
            !names.is_empty()
                && naive_name(first.as_bytes(), names[0].as_bytes())
                && naive_names(rest, &names[1..])
        }
    }
}

fn naive(entry: &str, path: &str) -> bool {
    if entry.contains("{a,b}") {
        return ["a", "b"].iter().any(|choice| naive(&entry.replacen("{a,b}", choice, 1), path));
    }
    let (mut glob, names): (Vec<_>, Vec<_>) =
        (entry.trim_end_matches('/').split('/').collect(), path.split('/').collect());
    let is_itself = !entry.ends_with('/') && naive_names(&glob, &names);
    let may_be_directory = entry.ends_with('/') || !glob[glob.len() - 1].contains(['*', '?']);
    glob.push("**");
    is_itself || (may_be_directory && naive_names(&glob, &names))
}

fn entry(names: &'static [&'static str]) -> impl Strategy<Value = String> {
    (prop::collection::vec(select(names), 1..4), select(&["", "", "/"][..]))
        .prop_map(|(names, end)| names.join("/") + end)
}

fn scope(names: &'static [&'static str], most: usize) -> impl Strategy<Value = Scope> {
    let entries = |range| {
        prop::collection::vec(
            entry(names).prop_map(|entry| entry.parse::<Pattern>().unwrap()),
            range,
        )
    };
    (entries(1..most), entries(0..3)).prop_map(|(include, exclude)| Scope::new(include, exclude))
}

fn paths(names: &[&str], depth: usize) -> Vec<String> {
    let deeper = if depth > 1 { paths(names, depth - 1) } else { Vec::new() };
    let nested =
        names.iter().flat_map(|name| deeper.iter().map(move |rest| format!("{name}/{rest}")));
    names.iter().map(ToString::to_string).chain(nested).collect()
}

const WILD: &[&str] = &["a", "b", "ab", "*", "a*", "*b", "?", "**", "{a,b}", "*a*"];

proptest! {
    #![proptest_config(seeded(150))]

    /// Enough paths are asked that a large scope builds its index on the way.
    #[test]
    fn a_scope_matches_as_the_naive_matcher_does(
        scope in scope(&["a", "b", "A", "a.b", "[a]", "*", "a*", "*.b", "?", "**", "{a,b}"], 40),
        case in select(&[Case::Sensitive, Case::Insensitive][..]),
    ) {
        let fold = |text: &str|
            if case == Case::Insensitive { text.to_lowercase() } else { text.to_owned() };
        for path in paths(&["a", "b", "A", "a.b", "[a]"], 3) {
            let matches = |entry: &&Pattern| naive(&fold(entry.as_str()), &fold(&path));
            let expected = match scope.exclude().iter().find(matches) {
                Some(entry) => Membership::Excluded(entry),
                None => scope.include().iter().find(matches).map_or(
                    Membership::Unlisted, Membership::Included
                ),
            };
            prop_assert_eq!(scope.membership(&path, case), expected, "{}", path);
        }
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn overlap_agrees_with_brute_force(ours in scope(WILD, 3), theirs in scope(WILD, 3)) {
        let is_shared = |path: &str| ours.holds(path, Case::Sensitive)
            && theirs.holds(path, Case::Sensitive);
        let [one, other] = [&ours, &theirs].map(
            |scope| Footprint::new(scope, Case::Sensitive, |_| false)
        );
        let found = one.shared_with(&other, 9);
        prop_assert!(found.iter().all(|overlap| is_shared(&overlap.path)), "{:?}", found);
        let mut taken = Taken::default();
        taken.add(7, &one);
        prop_assert_eq!(taken.rivals(&other).next(), found.first().map(|_| 7));
        if found.is_empty() {
            prop_assert_eq!(
                paths(
                    &["a", "b", "x", "ab", "ba", "axb"], 4
                ).into_iter().find(|path| is_shared(path)),
                None
            );
        }
    }
}

#[test]
fn a_file_is_no_directory_for_a_lock() {
    let scope = |entry: &str| Scope::new(vec![entry.parse().unwrap()], Vec::new());
    for (entry, overlaps) in
        [("src/a.ts", false), ("bin/tool", false), ("src/new", true), ("src/v1.2/", true)]
    {
        let scopes = [scope(entry), scope("**/*.md")];
        let [ours, theirs] = scopes
            .each_ref()
            .map(|scope| Footprint::new(scope, Case::Sensitive, |path| path == "bin/tool"));
        assert_eq!(!ours.shared_with(&theirs, 1).is_empty(), overlaps, "{entry}");
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    /// One entry has our own matcher, since compiling a glob takes longer than a hook may.
    #[test]
    fn an_entry_matches_as_globset_does(
        entry in entry(&["a", "b", "a.b", "*", "a*", "*.b", "?", "{a,b}"])
    ) {
        let pattern: Pattern = entry.parse().unwrap();
        let mut set = globset::GlobSetBuilder::new();
        for glob in pattern.globs() {
            set.add(globset::GlobBuilder::new(glob).literal_separator(true).build().unwrap());
        }
        let set = set.build().unwrap();
        for path in paths(&["a", "b", "a.b"], 3) {
            prop_assert_eq!(
                pattern.matches(&path, Case::Sensitive), set.is_match(&path), "{}", path
            );
        }
    }
}
