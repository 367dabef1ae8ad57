//! The README's commands do what it says, and the manual's links lead somewhere.

use std::fs;

use regex::Regex;

use super::{files_under, root};
use crate::support::Sandbox;

fn blocks(language: &str) -> Vec<String> {
    let readme = fs::read_to_string(root().join("README.md")).unwrap();
    let opening = format!("```{language}\n");
    readme
        .split(&opening)
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap().to_owned())
        .collect()
}

#[test]
fn the_first_screen_shows_real_output() {
    let session = &blocks("console")[0];
    let (commands, shown): (Vec<_>, Vec<_>) =
        session.lines().partition(|line| line.starts_with("$ "));
    let (last, earlier) = commands.split_last().unwrap();
    let sandbox = Sandbox::on_main();
    earlier.iter().for_each(|command| drop(sandbox.sh(&command[2..])));
    // The README shows a terminal, and this is a pipe.
    assert_eq!(
        sandbox.sh(&format!("{} --format text", &last[2..])).stdout.lines().collect::<Vec<_>>(),
        shown
    );
}

/// Installing is tried by `.ci/steps/package`; here the binary under test stands in.
#[test]
fn the_walk_through_runs() {
    let command =
        blocks("sh")[0].strip_prefix("cargo install --locked --path . && ").unwrap().to_owned();
    let sandbox = Sandbox::empty();
    sandbox
        .sh(&format!("cd '{}'; {command}", root().display()))
        .complains("scope-exceeded:src/billing/invoice.ts");
    assert_eq!(sandbox.sh("ls -A \"$TMPDIR\"; git config --global user.name").stdout, "Dev\n");
}

#[test]
fn the_first_steps_work() {
    let sandbox = Sandbox::on_main();
    let steps = &blocks("sh")[1];
    let (before, after) = steps.split_once("claude --permission-mode plan\n").unwrap();
    sandbox.sh(before);
    sandbox.agent_runs("rm docs/fines.md").is("pass");
    sandbox.sh(after).says("\"kind\":\"rolled-back\"");
    assert_eq!(sandbox.read("docs/fines.md"), "# Fines\n");
}

/// Each block of commands must succeed unless it says that it fails, and must print the block of
/// text that follows it.
#[test]
fn the_guide_does_what_it_says() {
    let guide = fs::read_to_string(root().join("docs/guide.md")).unwrap();
    let step = Regex::new(r"(?s)```sh\n(.*?)```\n(?:```text\n(.*?)\n```)?").unwrap();
    let sandbox = Sandbox::empty();
    // The guide shows a terminal, and this is a pipe.
    let prelude = r#"firegate() { command firegate "$@" --format text; }; cd ~/shop || :"#;
    let steps: Vec<_> = step.captures_iter(&guide).collect();
    assert_eq!(steps.len(), guide.matches("```sh").count());
    for step in steps {
        let ran = sandbox.run(&format!("{prelude}\n{}", &step[1]));
        let ran = ran.exits(step[1].contains("# fails").into());
        let shown = step.get(2).map_or("", |shown| shown.as_str());
        assert!(ran.stdout.contains(shown) || ran.stderr.contains(shown), "{shown}: {ran}");
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^)#:\s]*)(?:#([\w-]+))?\)").unwrap();
    let code = Regex::new(r"(?s)```.*?```|`[^`\n]*\]\([^`\n]*`").unwrap();
    let anchor = |heading: &str| -> String {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|c| c.is_alphanumeric() || "-_".contains(*c)).collect()
    };
    let mut broken = Vec::new();
    let pages = files_under(&root().join("docs")).into_iter();
    let pages = pages.chain(["README.md", "CONTRIBUTING.md"].map(|name| root().join(name)));
    for page in pages.filter(|page| page.extension().is_some_and(|end| end == "md")) {
        for found in link.captures_iter(&code.replace_all(&fs::read_to_string(&page).unwrap(), ""))
        {
            let target =
                if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let text = fs::read_to_string(&target).unwrap_or_default();
            let has = |wanted: &str| {
                text.lines().any(|line| line.starts_with('#') && anchor(line) == wanted)
            };
            if !target.exists() || found.get(2).is_some_and(|wanted| !has(wanted.as_str())) {
                broken.push(format!("{}: {}", page.display(), &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
