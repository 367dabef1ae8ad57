//! Jira's rich text, and what else only Jira has.

use serde_json::{Value, json};

use super::fake::{Fake, Service};

fn node(kind: &str, content: impl IntoIterator<Item = Value>) -> Value {
    json!({"type": kind, "content": Value::from_iter(content)})
}

fn with(mut node: Value, attributes: Value) -> Value {
    node["attrs"] = attributes;
    node
}

fn text(words: &str) -> Value {
    json!({"type": "text", "text": words})
}

fn marked(words: &str, mark: &str) -> Value {
    let mut mark = json!({"type": mark});
    if mark["type"] == "link" {
        mark["attrs"] = json!({"href": format!("http://{words}")});
    }
    json!({"type": "text", "text": words, "marks": [mark]})
}

fn line(words: &str) -> Value {
    node("paragraph", [text(words)])
}

fn heading(words: &str) -> Value {
    with(node("heading", [text(words)]), json!({"level": 2}))
}

fn bullets<const N: usize>(items: [Vec<Value>; N]) -> Value {
    node("bulletList", items.map(|item| node("listItem", [node("paragraph", item)])))
}

fn row<const N: usize>(kind: &str, cells: [&str; N]) -> Value {
    node("tableRow", cells.map(|words| node(kind, [line(words)])))
}

#[test]
fn rich_text_gives_the_scope_that_its_markdown_gives() {
    let task =
        |words| with(node("taskItem", [text(words)]), json!({"localId": "a", "state": "TODO"}));
    let tasks = |items: Vec<Value>| with(node("taskList", items), json!({"localId": "b"}));
    let card = json!({"type": "inlineCard", "attrs": {"url": "http://README.md"}});
    let line_break = json!({"type": "hardBreak"});
    let cases = [
        (
            "## Scope\n- `src/**/*.ts`\n- `app/[id]/__init__.py`\n- docs/loans.md\n- README.md\n\
             ## Out of scope\n- src/fines/",
            vec![
                heading("Scope"),
                bullets([
                    vec![text("src/**/*.ts")],
                    vec![text("app/[id]/__init__.py\u{a0}")],
                    vec![text("docs/"), marked("loans.md", "link")],
                    vec![card],
                ]),
                with(
                    node("panel", [heading("Out of scope"), bullets([vec![text("src/fines/")]])]),
                    json!({"panelType": "warning"}),
                ),
            ],
        ),
        (
            "**Files:** `src/loans/`, `Makefile`\n\nSee src/fines/rate.ts",
            vec![
                node(
                    "paragraph",
                    [
                        marked("Files: ", "strong"),
                        marked("src/loans/", "code"),
                        text(", "),
                        marked("Makefile", "code"),
                    ],
                ),
                line("See src/fines/rate.ts"),
            ],
        ),
        (
            "## Scope\n- [ ] src/loans/\n  - [ ] do not change src/loans/archive.ts\n\
             - ~~docs/fines.md~~",
            vec![
                heading("Scope"),
                tasks(vec![
                    task("src/loans/"),
                    tasks(vec![task("do not change src/loans/archive.ts")]),
                ]),
                bullets([vec![marked("docs/fines.md", "strike")]]),
            ],
        ),
        (
            "## Scope\n| File | Why |\n|-|-|\n| src/loans/due.ts | a \\| b |\n\
             | docs/ | like src/fines/rate.ts |",
            vec![
                heading("Scope"),
                node(
                    "table",
                    [
                        row("tableHeader", ["File", "Why"]),
                        row("tableCell", ["src/loans/due.ts", "a | b"]),
                        row("tableCell", ["docs/", "like src/fines/rate.ts"]),
                    ],
                ),
            ],
        ),
        (
            "```files\nsrc/text/*.ts\n```\n```sh\ncat src/fines/rate.ts\n```",
            vec![
                with(node("codeBlock", [text("src/text/*.ts")]), json!({"language": "files"})),
                with(node("codeBlock", [text("cat src/fines/rate.ts")]), json!({"language": "sh"})),
            ],
        ),
        (
            "**Affected files**\n\nsrc/loans/due.ts\ntools/seed.sh",
            vec![with(
                node(
                    "expand",
                    [node(
                        "paragraph",
                        [text("src/loans/due.ts"), line_break, text("tools/seed.sh")],
                    )],
                ),
                json!({"title": "Affected files"}),
            )],
        ),
        ("## Scope\n- `src/**/a_b.ts`", vec![line("## Scope"), line("- `src/**/a_b.ts`")]),
    ];
    let fake = Fake::of(Service::Jira);
    let scope = |arguments: &str| {
        let armed = fake.run(&format!("firegate scope-arm LIB-7 {arguments}")).exits(0).json();
        json!([armed["include"], armed["exclude"]])
    };
    for (markdown, blocks) in cases {
        let description = json!({"type": "doc", "version": 1, "content": blocks});
        fake.world().jira_fields = json!({"description": description});
        fake.sandbox.write("../issue.md", markdown);
        assert_eq!(scope(""), scope("--from-description ~/issue.md"), "{markdown}");
    }
    fake.world().jira_fields = json!({"description": null});
    fake.run("firegate scope-arm LIB-7").exits(3).complains("spec-parse-empty");
}

#[test]
fn a_comment_keeps_its_form_on_its_way_through_rich_text() {
    let markdown = "## Plan\n\nDo **this**, _then_ `that` in [docs](<https://docs.test>).\n\n\
                    1. One\n   - nested\n2. Two\n\n> Quoted\n\n---\n\n```sh\nmake test\n```\n\n\
                    | a | b |\n| --- | --- |\n| 1 | 2 |";
    let fake = Fake::of(Service::Jira);
    let read_back = |markdown: &str| {
        fake.sandbox.write("../prompt.md", markdown);
        fake.run("firegate comment 7 --from ~/prompt.md").exits(0).says("browse/LIB-7?focused");
        let shown = fake.run("firegate issue 7").exits(0).json();
        shown["comments"].as_array().unwrap().last().unwrap()["body"].as_str().unwrap().to_owned()
    };
    assert_eq!(read_back(markdown), markdown);
    let awkward =
        "- # Title\n- > quote\n-\n  - **`deep`**\n- | a |\n  |-|\n  | b |\n\n<b>\n\n```\n```";
    let kept = read_back(awkward);
    assert!(["Title", "quote", "`deep`", "b>"].iter().all(|word| kept.contains(word)), "{kept}");
    assert!(read_back(&format!("{}end", "> - ".repeat(2_000))).contains("end"));
}

#[test]
fn a_resolution_tells_done_from_dropped() {
    let fake = Fake::of(Service::Jira);
    for (category, resolution, state) in [
        ("indeterminate", "Done", "open"),
        ("done", "Fixed", "done"),
        ("done", "Won't Do", "cancelled"),
    ] {
        let status = json!({"name": "Closed", "statusCategory": {"key": category}});
        fake.world().jira_fields = json!({"status": status, "resolution": {"name": resolution}});
        assert_eq!(fake.run("firegate issue 7").exits(0).json()["state"], state);
    }
}

#[test]
fn a_bare_number_is_never_sent_as_an_id() {
    let fake = Fake::of(Service::Jira);
    fake.sandbox.write("../.config/firegate/config.toml", "[tracker]\nkind = 'jira'\n");
    fake.run("firegate issue LIB-7").exits(1).complains("JIRA_URL");
    let site = format!("export JIRA_URL={}/jira/", fake.url);
    fake.run(&format!("{site}; firegate issue 7")).exits(1).complains("name it as ACME-42");
    fake.run(&format!("{site}; firegate issue lib-7")).exits(0).says("/jira/browse/LIB-7");
}
