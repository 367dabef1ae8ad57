//! The formats of the report, and users' text in each.

use std::fs;

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

use super::{DRIFT, IN_SCOPE, Pull, land, project};

const NAMES: [&str; 9] = [
    "::error::forged",
    " ::stop-commands::forged",
    "a ##[error]forged",
    "a\n::warning::forged",
    "a\r::warning::forged",
    "100%0A,line=9:forged",
    "\u{1b}[2J\u{9b}2J\u{202e}forged",
    "`` <img src=forged> | [forged](x) *forged* {0}",
    "www.forged.example @forged",
];

/// Each name is changed both inside the scope and outside it.
fn awkward() -> Pull {
    let sandbox = project();
    land(&sandbox, "printf '## Scope\\n- `*.ts`\\n' > .firegate/issues/LIB-7.md");
    for name in NAMES {
        sandbox.write(name, "x");
        sandbox.write(&format!("{name}.ts"), "x");
    }
    Pull::open(sandbox, "")
}

/// The lines that GitHub's runner would obey.
fn commands(output: &str) -> Vec<&str> {
    output
        .split(['\n', '\r'])
        .filter(|line| line.trim_start().starts_with("::") || line.contains("##["))
        .collect()
}

#[test]
fn an_annotation_is_on_the_changed_line() {
    let token = format!("printf '\\n\\nghp_%s\\n' {} >> src/loans/due.ts", "a1B2c3".repeat(6));
    let pull = Pull::of(&format!("{DRIFT}; {token}"));
    let ran = pull
        .run("GITHUB_STEP_SUMMARY=~/summary firegate diff-verify --format github")
        .exits(6)
        .never_says("a1B2c3");
    let places: Vec<_> = commands(&ran.stdout)
        .iter()
        .filter_map(|line| line.strip_prefix("::error ")?.split("::").next())
        .collect();
    assert_eq!(
        places,
        [
            "file=src/fines/rate.ts,line=2,title=firegate%3A scope-exceeded",
            "file=src/loans/due.ts,line=4,title=firegate%3A provider-token"
        ]
    );
    assert_eq!(
        pull.sandbox.read("../summary"),
        pull.run("firegate diff-verify --format markdown").exits(6).says("sha256:").stdout
    );
}

#[test]
fn no_scope_and_failure_are_annotated_too() {
    let mut pull = Pull::of(IN_SCOPE);
    pull.set("/head/ref", "tidy")
        .run("firegate diff-verify --format github")
        .exits(3)
        .says("::error title=firegate%3A no-scope::");
    pull.run("firegate diff-verify --format github --head gone").exits(3);
    pull.run("firegate diff-verify --format github --base gone")
        .exits(1)
        .says("::error title=firegate::");
}

#[test]
fn file_names_give_no_orders_in_any_format() {
    let pull = awkward();
    for format in ["text", "json", "sarif", "markdown", "github"] {
        let ran = pull.run(&format!("firegate diff-verify --format {format}")).exits(6);
        let output = [ran.stdout, ran.stderr].concat();
        assert!(
            !output.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']) && !output.contains("##["),
            "{output}"
        );
        let mut commands = commands(&output);
        let ours = ["this shallow clone", "To undo", "the pull request's comments"];
        commands.retain(|line| {
            !ours.iter().any(|start| line.starts_with(&format!("::notice title=firegate::{start}")))
        });
        assert_eq!(commands.len(), if format == "github" { NAMES.len() } else { 0 }, "{output}");
        let has_our_properties =
            |line: &&str| line.split("::").nth(1).unwrap().split(',').count() == 3;
        assert!(
            commands
                .iter()
                .all(|line| line.starts_with("::error file=") && has_our_properties(line)),
            "{output}"
        );
    }
    let mut names = NAMES;
    names.sort_unstable();
    assert_eq!(pull.verify().json()["offending"], json!(names));
}

#[test]
fn an_error_or_an_issues_text_gives_no_orders() {
    let pull = Pull::of(IN_SCOPE);
    pull.sandbox.write("../bad.md", "## Scope\n- `../\u{1b}[2Jerror]x.ts`\n");
    let forged = "$'x\\n::error::forged ##[error]x'";
    for (arguments, code) in [
        (format!("--base {forged}"), 1),
        (format!("--from-description {forged}"), 1),
        ("--from-description ~/bad.md".into(), 3),
    ] {
        for format in ["text", "json", "sarif", "markdown"] {
            let ran = pull
                .run(&format!("firegate diff-verify --format {format} {arguments}"))
                .exits(code);
            let output = [ran.stdout, ran.stderr].concat();
            assert!(commands(&output).is_empty() && !output.contains('\u{1b}'), "{output}");
        }
    }
}

#[test]
fn markdown_shows_file_names_as_code_alone() {
    let markdown = awkward().run("firegate diff-verify --format markdown").exits(6).stdout;
    let mut spans = Vec::new();
    for event in Parser::new_ext(&markdown, Options::all()) {
        match event {
            Event::Code(code) => spans.push(code.to_string()),
            Event::Text(text) => {
                assert!(
                    !text.contains(['<', '[', '@', '*', '|', '`']) && !text.contains("www."),
                    "{text}"
                )
            }
            Event::Html(_)
            | Event::InlineHtml(_)
            | Event::Start(Tag::Link { .. } | Tag::Image { .. } | Tag::Emphasis) => {
                panic!("{event:?} in {markdown}")
            }
            _ => {}
        }
    }
    assert!(spans.contains(&format!("{}.ts", NAMES[7])), "{markdown}");
}

#[test]
fn the_summary_stays_within_its_limit() {
    let pull = Pull::of("for n in $(seq 40); do echo > stray-$n; done");
    let earlier = "x".repeat((1 << 20) - 3_000);
    pull.sandbox.write("../summary", &earlier);
    pull.run("GITHUB_STEP_SUMMARY=~/summary firegate diff-verify --format github").exits(6);
    let summary = pull.sandbox.read("../summary");
    assert!(summary.len() <= 1 << 20);
    let ours = summary.strip_prefix(&earlier).unwrap();
    assert!(
        ours.contains("Offending (40)")
            && ours.contains("stray-1")
            && ours.contains("Cut for length"),
        "{ours}"
    );
    pull.run("GITHUB_STEP_SUMMARY=/ firegate diff-verify --format github")
        .exits(6)
        .complains("cannot write the job summary");
}

#[test]
fn sarif_locates_each_finding() {
    let log = Pull::of(&format!("{DRIFT}; echo > 'a [b]#.md'"))
        .run("firegate diff-verify --format sarif")
        .exits(6)
        .json();
    let results = log["runs"][0]["results"].as_array().unwrap();
    let place = |result: &Value| {
        let place = &result["locations"][0]["physicalLocation"];
        json!([result["ruleId"], place["artifactLocation"]["uri"], place["region"]["startLine"]])
    };
    assert_eq!(
        Value::from_iter(results.iter().map(place)),
        json!([
            ["scope-exceeded", "a%20%5Bb%5D%23.md", 1],
            ["scope-exceeded", "src/fines/rate.ts", 2]
        ])
    );
    assert!(
        results[0]["message"]["text"].as_str().unwrap().starts_with(r"scope-exceeded:a \[b\]#.md")
    );
}

#[test]
#[ignore = "needs the SARIF schema: run .ci/steps/recipes"]
fn sarif_validates_against_its_schema() {
    // Its pattern for language tags, which we do not write, has a stray bracket that a strict
    // validator refuses.
    let schema = fs::read_to_string(std::env::var("SARIF_SCHEMA").unwrap())
        .unwrap()
        .replace("{2}]?$", "{2}$");
    let validator = jsonschema::options()
        .should_validate_formats(true)
        .build(&serde_json::from_str(&schema).unwrap())
        .unwrap();
    let mut unnamed = Pull::of(IN_SCOPE);
    let budgeted = project();
    unnamed.set("/head/ref", "tidy");
    land(
        &budgeted,
        "printf \"[[rule]]\\nid = 'small'\\nmax_lines = 1\\nmessage = 'Split it.'\\n\" > \
         .firegate.toml",
    );
    let budgeted = Pull::open(budgeted, "seq 9 >> src/loans/due.ts");
    for (pull, code) in [(awkward(), 6), (budgeted, 6), (Pull::of(IN_SCOPE), 0), (unnamed, 3)] {
        let mut log = pull.run("firegate diff-verify --format sarif").exits(code).json();
        validator
            .validate(&log)
            .unwrap_or_else(|fault| panic!("{fault} at {}", fault.instance_path()));
        log["runs"][0]["stray"] = json!(1);
        assert!(!validator.is_valid(&log));
    }
}
