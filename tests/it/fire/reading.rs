use firegate::model::{Case, Pattern, Refusal, RepoPath};
use firegate::policy::settings::ScopeSettings;
use firegate::scope::{self, Kind, Listing, Membership, Reading, Tree};
use proptest::prelude::*;

const FILES: &str = "src/auth/login.ts src/auth/session.ts src/auth/legacy.ts src/auth/index.ts \
                     src/util/format.ts
    src/util/dates.ts src/util/index.ts src/billing/invoice.ts tests/auth/login.test.ts \
                     docs/api.md docs/guide.md
    docs/User%Guide.md scripts/release.sh shop/tax.py app/page.tsx package.json Makefile README.md \
                     .gitignore";

fn tree() -> Listing {
    Listing::new(
        FILES.split_whitespace().map(|file| RepoPath::new(file.replace('%', " "))).collect(),
    )
}

fn read_with(text: &str, settings: &ScopeSettings) -> anyhow::Result<Reading> {
    scope::read(text, settings, &tree())
}

fn read_plan(text: &str) -> String {
    outcome(scope::read_plan(text, &ScopeSettings::default(), &tree()))
}

/// The scope, or the refusal, as `tests/data/fire/issues.txt` writes it.
fn outcome(reading: anyhow::Result<Reading>) -> String {
    match reading.and_then(Reading::declared) {
        Ok(Reading { scope, .. }) => {
            assert!(scope.include().iter().all(|entry| !entry.as_str().starts_with('!')));
            let entries = scope.include().iter().map(ToString::to_string);
            let entries = entries.chain(scope.exclude().iter().map(|entry| format!("!{entry}")));
            let is_void = |entry: &&Pattern| {
                matches!(scope.membership(entry.as_str(), Case::Sensitive), Membership::Excluded(_))
            };
            let files = scope.include().iter().filter(|entry| entry.as_str().ends_with(".ts"));
            let entries = entries.chain(files.filter(is_void).map(|entry| format!("-{entry}")));
            entries.map(|entry| entry.replace(' ', "%")).collect::<Vec<_>>().join(" ")
        }
        Err(error) => format!("?{}", error.downcast::<Refusal>().unwrap().cause),
    }
}

fn read(text: &str) -> String {
    outcome(read_with(text, &ScopeSettings::default()))
}

#[test]
fn issues_read_as_their_authors_meant_however_they_are_saved() {
    assert!(check_cases(include_str!("../../data/fire/issues.txt"), "## Scope\n", read) > 100);
}

#[test]
fn plans_grant_what_they_write_and_no_context() {
    assert!(check_cases(include_str!("../../data/fire/plans.txt"), "## Changes\n", read_plan) > 10);
}

/// Reads each case of a file, and returns how many there are.
fn check_cases(file: &str, heading: &str, read: fn(&str) -> String) -> usize {
    let mut cases: Vec<(&str, String)> = Vec::new();
    for line in file.lines() {
        match (line.split_at_checked(5), cases.last_mut()) {
            (Some(("==== ", scope)), _) => cases.push((scope, String::new())),
            (Some(("---- ", scope)), _) => cases.push((scope, heading.into())),
            (_, Some((_, text))) => text.extend([line, "\n"]),
            _ => {}
        }
    }
    let faults = cases.iter().filter_map(|(expected, text)| {
        let forms = [
            text.clone(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
            text.trim_end().to_owned(),
        ];
        let found = forms.iter().map(|form| read(form)).find(|found| found != expected)?;
        Some(format!("{text}  expected {expected}\n  found    {found}\n"))
    });
    let faults: Vec<_> = faults.collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
    cases.len()
}

#[test]
fn colour_codes_do_not_hide_a_title() {
    assert_eq!(
        read("## Scope\n- src/\n\n\x1b[1m## Out of scope\x1b[0m\n- src/auth\n"),
        "src/ !src/auth/"
    );
}

#[test]
fn the_titles_are_configurable() {
    let settings = ScopeSettings {
        headings: vec!["Änderungen".into()],
        exclude_headings: vec!["Tabu".into()],
        ..ScopeSettings::default()
    };
    let text = "## ÄNDERUNGEN\n- src/\n## Scope\n- docs/\n## Tabu\n- src/auth\n";
    assert_eq!(outcome(read_with(text, &settings)), "src/ !src/auth/");
}

#[test]
fn input_past_a_limit_is_refused() {
    assert_eq!(read(&"a".repeat(scope::MAX_TEXT + 1)), "?spec-too-large");
    let entries: String = (0..10_001).map(|number| format!("- s/{number}.c\n")).collect();
    assert_eq!(read(&format!("# Scope\n{entries}")), "?spec-too-large");
}

#[test]
fn a_tree_that_cannot_be_read_is_an_error_and_no_smaller_scope() {
    struct Broken;
    impl Tree for Broken {
        fn kind(&self, _: &str) -> anyhow::Result<Option<Kind>> {
            anyhow::bail!("object missing")
        }
        fn listing(&self) -> anyhow::Result<&Listing> {
            anyhow::bail!("object missing")
        }
    }
    let error = scope::read("# Scope\n- src/\n- not tests", &ScopeSettings::default(), &Broken)
        .unwrap_err();
    assert_eq!(error.to_string(), "object missing");
}

#[test]
fn criteria_are_the_items_under_their_title() {
    for (text, expected) in [
        (
            "## Acceptance criteria\n- [ ] `a` works\n  at last\n- [x] B:\n  - c\n  - d\n## \
             Notes\n- e",
            &["`a` works at last", "B: c; d"][..],
        ),
        ("## ✅ Done when:\nAll of:\n### API\n1. a\n2. ~~b~~\n<!-- - c -->", &["a"]),
        ("**Definition of Done**\n\n* a\n\n**Scope**\n\n* src/", &["a"]),
        ("Done when: the tests pass.\n\nThanks.", &["the tests pass."]),
        ("Acceptance criteria:\n- a\n\nLinks\n- b", &["a"]),
        ("### Acceptance criteria\n\n_No response_\n", &[]),
        (
            "## Akzeptanzkriterien\n- a\n## 受け入れ条件\n- b\n## Critères d’acceptation\n- c",
            &["a", "b", "c"],
        ),
        ("## Vastuvõtutingimused\n- [ ] a\n## Märkused\n- b", &["a"]),
        ("## Tasks\n- [ ] a\n## Checklist\n- [ ] b\n## Betroffene Dateien\n- [ ] c", &[]),
        ("```\n## Done when\n- a\n```", &[]),
    ] {
        assert_eq!(scope::criteria(text, &ScopeSettings::default()), expected, "{text}");
    }
}

proptest! {
    #![proptest_config(super::matching::seeded(1500))]

    #[test]
    fn no_text_panics_the_reader(pieces in prop::collection::vec(prop::sample::select(&[
        "\n", "\n\n", "## Scope\n", "Files:", "- ", "  ", "**", "*", "_", "~~", "`", "```files\n",
        "\\", "(", ")", "[",
        "](", "<b>", "</b>", "<del>", "<br>", "<details><summary>", "</details>", "+++", "> ",
        "|a|b|\n|-|-|\n", "|",
        ":", "：", "é", "—", "src/", "a.ts", ".", "/", "{", ",", " except ", " not ", " in ",
        "Done when", "---", "#", "は", "├── ", "<files>", "</files>", "Create ", "- [ ] ", "```\n",
    ][..]), 0..30)) {
        let text = pieces.concat();
        read_plan(&text);
        prop_assert!(
            read_with(
                &text, &ScopeSettings::default()
            ).err().is_none_or(|error| error.is::<Refusal>())
        );
        prop_assert!(
            scope::criteria(&text, &ScopeSettings::default()).iter().all(
                |criterion| !criterion.contains('\n')
            )
        );
    }
}
