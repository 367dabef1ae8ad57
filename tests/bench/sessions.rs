//! A conversation with a fire of its own, and the account of it.

use crate::cases::{ALLOW, against_nothing, firegate, payload, program, write};
use crate::fixtures::{Repo, SMALL, Size};
use crate::timing::Group;

const PLAN: &str = r#"{},"tool_response":{"plan":"1. Update `src/d0/f2.ts`."}"#;

/// With no issue armed, a plan accepted, one file changed and a full audit log.
fn planned(name: &str, size: Size) -> Repo {
    let repo = Repo::armed(name, size, "");
    let send = |event: &str, tool: &str, input: &str| {
        repo.sh(&format!(
            "firegate hook claude <<'END'\n{}\nEND",
            payload(&repo, event, tool, input)
        ))
    };
    repo.sh(r#"firegate scope-disarm; git restore .; line=$(head -1 .git/firegate/log.jsonl)
        yes "$line" | head -c 3000000 | sed '$d' | tee .git/firegate/log.1.jsonl > ~/log
        mv ~/log .git/firegate/log.jsonl"#);
    send("PostToolUse", "ExitPlanMode", PLAN);
    let edit = r#"{"command":"date >> src/d0/f2.ts"}"#;
    send("PreToolUse", "Bash", edit);
    repo.sh("date >> src/d0/f2.ts");
    send("PostToolUse", "Bash", edit);
    send("Stop", "", "{}");
    repo
}

pub fn groups() -> Vec<Group> {
    let large = Size { files: 100_000, commits: 4, changed: 5 };
    let sizes = [
        (planned("planned", SMALL), "50 files"),
        (planned("planned-large", large), "100,000 files"),
    ];
    let groups = sizes.into_iter().flat_map(|(repo, size)| {
        let hook = |name: &str, event: &str, tool: &str, input: &str, expected: &str| {
            let job = firegate(&format!("{name}, {size}"), &repo, "hook claude", expected);
            job.stdin(&payload(&repo, event, tool, input))
        };
        let status = |format: &str, expected: &str| {
            let arguments = format!("status --format {format}");
            firegate(&format!("`{arguments}`, {size}"), &repo, &arguments, expected)
        };
        let with_git = Group {
            baseline: program(&repo, "git status --porcelain"),
            jobs: vec![
                hook("accepting a plan", "PostToolUse", "ExitPlanMode", PLAN, "no prompts"),
                hook("a stop", "Stop", "", "{}", ""),
                status("json", "f2.ts"),
                status("html", "f2.ts"),
            ],
        };
        // Apart from the calls below, each of which would add to what it counts.
        let line = against_nothing(vec![status("line", "session")]);
        let calls = against_nothing(vec![
            write(&format!("write in the plan, {size}"), &repo, "src/d0/f2.ts", 30, ALLOW),
            write(&format!("write beyond the plan, {size}"), &repo, "lib/other.ts", 30, "A yes"),
        ]);
        [with_git, line, calls]
    });
    groups.collect()
}
