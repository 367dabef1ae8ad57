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
fn the_steps_for_your_own_repository_work() {
    let work = "mkdir src/auth; echo 1 > src/auth/login.ts; git add -A; git commit -qm Work";
    let steps = &blocks("sh")[1];
    Sandbox::on_main()
        .sh(&steps.replace("# ... the agent works ...", work))
        .says("\"kind\":\"ok\"");
    let drift = "echo 1 >> docs/fines.md; git commit -qam Work --no-verify";
    Sandbox::on_main().run(&steps.replace("# ... the agent works ...", drift)).exits(6);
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
    for page in files_under(&root().join("docs")).into_iter().chain([root().join("README.md")]) {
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
