//! Work in other work trees, in the real Claude Code client.

use std::path::Path;

use serde_json::{Value, json};

use crate::hosts::rig::{self, Host, Session, ToolCall};
use crate::pipeline::skills::WORK;
use crate::support::Sandbox;

const CONFIG: &str = "[worktree]
copy = ['.env']
setup = [{ run = ['npm', 'ci', '--offline'] }]

[[gate]]
name = 'test'
run = ['npm', 'test']
";

/// It passes only with the dependency installed and `.env` in place.
const TEST: &str = "const assert = require('assert');
assert.equal(require('pad')('1'), '01');
assert.equal(require('fs').readFileSync('.env', 'utf8'), 'MODE=test\\n');
";

/// A Node project on `main`, with firegate set up, and an epic of two children.
fn project() -> Sandbox {
    let sandbox = Sandbox::on_main();
    let manifest = json!({
        "name": "library",
        "scripts": {"test": "node tests/run.js", "build": "sh tools/generate.sh"},
        "dependencies": {"pad": "file:tools/pad"}
    });
    sandbox.write("package.json", manifest.to_string());
    sandbox.write("tools/pad/package.json", r#"{"name": "pad", "version": "1.0.0"}"#);
    sandbox.write("tools/pad/index.js", "module.exports = (text) => text.padStart(2, '0')\n");
    sandbox.write("tools/generate.sh", "echo generated >> docs/fines.md\n");
    sandbox.write("tests/run.js", TEST);
    sandbox.write(".firegate.toml", CONFIG);
    sandbox.write(".firegate/issues/LIB-1.md", "# Lending\n");
    for (issue, folder) in [("LIB-7", "loans"), ("LIB-8", "fines")] {
        let text = format!(
            "---\nparent: LIB-1\n---\n# Terms\n\nFiles: src/{folder}/\n\n\
             ## Done when\n- It has a term.\n"
        );
        sandbox.write(&format!(".firegate/issues/{issue}.md"), text);
    }
    sandbox.sh("rm -r package-lock.json node_modules
         npm install --offline
         git add -A
         git commit -qm Plan
         git push -q
         git remote set-head origin main
         firegate init --yes --host claude
         firegate trust --yes");
    sandbox
}

fn shell(command: &str) -> ToolCall {
    rig::shell(Host::Claude, command)
}

fn write(file: &Path) -> ToolCall {
    rig::create(Host::Claude, file, "export const term = 21")
}

fn sub_agent(isolation: Option<&str>) -> ToolCall {
    let mut input = json!({"description": "Work", "prompt": "Work.", "run_in_background": false});
    if let Some(isolation) = isolation {
        input["isolation"] = isolation.into();
    }
    ToolCall { tool: "Agent", input }
}

/// The line of the skill's recipe for epics that holds `words`.
fn recipe(words: &str) -> &'static str {
    let blocks = WORK.split_once("## Epics").unwrap().1.split("```sh\n").skip(1);
    let mut lines = blocks.flat_map(|block| block.split_once("```").unwrap().0.lines());
    lines.find(|line| line.contains(words)).unwrap()
}

#[track_caller]
fn assert_hears(session: &Session, call: usize, text: &str) {
    let heard = session.heard_after(call);
    assert!(heard.contains(text), "call {call} lacks {text:?}: {heard}");
}

#[test]
#[ignore = "needs Claude Code and npm"]
fn the_recipe_takes_an_epic_of_two_children_to_its_end_with_no_prompt() {
    rig::isolated(|| {
        let sandbox = project();
        sandbox.sh("git branch epic");
        let drafts = tempfile::Builder::new().prefix("firegate-").tempdir_in("/tmp").unwrap();
        let children = [("LIB-7", "src/loans/term.ts"), ("LIB-8", "src/fines/term.ts")];
        let tree = |issue: &str| sandbox.home.join(format!("library-{}", issue.to_lowercase()));
        let step = |words: &str, (issue, file): (&str, &str), options: &str| {
            let line = recipe(words)
                .replace("EPIC", "LIB-1")
                .replace("ISSUE", issue)
                .replace("PATHS", file)
                .replace("MESSAGE", "'Set the term'")
                .replace("DIR", drafts.path().to_str().unwrap())
                .replace("TREE", tree(issue).to_str().unwrap());
            match line.strip_suffix(')') {
                Some(opened) => shell(&format!("{opened}{options})")),
                None => shell(&(line + options)),
            }
        };
        let mut script = vec![
            ToolCall { tool: "Skill", input: json!({"skill": "work", "args": "LIB-1"}) },
            step("plan", children[0], ""),
            step("next", children[0], ""),
        ];
        for child in children {
            script.extend([step("start", child, " --base epic"), step("preflight", child, "")]);
        }
        for child @ (issue, file) in children {
            let readme = json!({"file_path": tree(issue).join("README.md")});
            script.extend([sub_agent(None), step("context", child, "")]);
            script
                .extend([ToolCall { tool: "Read", input: readme }, write(&tree(issue).join(file))]);
            script.extend(["git add", "git commit", "verify"].map(|words| step(words, child, "")));
            script.push(rig::end_turn());
        }
        let evidence = drafts.path().join("evidence.md");
        script.push(rig::create(
            Host::Claude,
            &evidence,
            "1. term.ts sets 21, and npm test passed.",
        ));
        for child in children {
            script.extend([
                step("done", child, ""),
                step("finish", child, " --merge"),
                step("cleanup", child, ""),
            ]);
        }
        script.push(step("next", children[0], ""));

        let calls = script.len();
        // Granting the skill stands in for the person who types `/work`.
        let session =
            rig::run_with(Host::Claude, &sandbox, script, &["--allowedTools", "Skill(work)"]);
        let heard: Vec<_> = (1..calls).map(|call| session.heard_after(call)).collect();
        let failed: Vec<_> = heard
            .iter()
            .filter(|text| text.starts_with("Exit code") || text.contains("\nExit code"))
            .collect();
        assert_eq!(session.refused(), [] as [Value; 0], "{failed:#?}");
        assert!(failed.is_empty(), "{failed:#?}");
        assert_hears(&session, calls - 1, r#""kind":"complete""#);
        let gates = heard.iter().filter(|text| text.contains(r#""name":"test","state":"passed""#));
        assert!(gates.count() >= 4, "each child's gate runs in `verify` and in `finish`");
        assert_eq!(
            sandbox.sh("git diff --name-only main epic").stdout,
            "src/fines/term.ts\nsrc/loans/term.ts\n"
        );
        assert_eq!(
            sandbox.sh("git worktree list; git status --porcelain").stdout.lines().count(),
            1
        );
    });
}

/// The calls of an agent whose commands begin with `prefix`: one in scope, one that is denied, a
/// build that drifts, and a stop that is refused for it.
fn drifting(prefix: &str) -> Vec<ToolCall> {
    let commands = ["touch src/loans/term.ts", "touch src/fines/term.ts", "npm run build"];
    let calls = commands.iter().map(|command| shell(&format!("{prefix}{command}")));
    calls.chain([rig::end_turn()]).collect()
}

/// Runs `opening` and then [`drifting`], which must be held to LIB-7's scope outside the checkout.
#[track_caller]
fn assert_governed(sandbox: &Sandbox, opening: Vec<ToolCall>, prefix: &str, arguments: &[&str]) {
    let first = opening.len();
    let script = [opening, drifting(prefix)].concat();
    let session = rig::run_with(Host::Claude, sandbox, script, arguments);
    let refused = session.refused();
    assert!(refused.len() == 1 && refused[0].to_string().contains("src/fines"), "{refused:?}");
    assert_hears(&session, first + 1, "scope-exceeded:src/fines/term.ts");
    assert_hears(&session, first + 2, "scope-exceeded:docs/fines.md");
    assert_hears(&session, first + 3, "before you finish");
    assert_eq!(sandbox.sh("git status --porcelain --untracked-files=no").stdout, "");
    assert_eq!(sandbox.sh("find ~ -name term.ts -path '*/src/*'").stdout.lines().count(), 1);
}

fn armed() -> Sandbox {
    let sandbox = project();
    sandbox.sh("git switch -qc feat/lib-7; firegate scope-arm LIB-7");
    sandbox
}

#[test]
#[ignore = "needs Claude Code and npm"]
fn a_sub_agent_that_changes_to_a_started_tree_is_governed_there() {
    rig::isolated(|| {
        let sandbox = project();
        sandbox.sh("firegate start LIB-7");
        let prefix = sandbox.fill("cd {home}/library-lib-7 && ");
        assert_governed(&sandbox, vec![sub_agent(None)], &prefix, &[]);
    });
}

#[test]
#[ignore = "needs Claude Code and npm"]
fn a_sub_agent_in_a_tree_of_its_own_is_governed_there() {
    rig::isolated(|| assert_governed(&armed(), vec![sub_agent(Some("worktree"))], "", &[]));
}

#[test]
#[ignore = "needs Claude Code and npm"]
fn an_agent_that_enters_a_new_tree_is_governed_there() {
    let opening = vec![
        ToolCall { tool: "ToolSearch", input: json!({"query": "select:EnterWorktree"}) },
        ToolCall { tool: "EnterWorktree", input: json!({"name": "side"}) },
    ];
    rig::isolated(|| assert_governed(&armed(), opening, "", &[]));
}

#[test]
#[ignore = "needs Claude Code and npm"]
fn a_session_that_starts_in_a_tree_of_its_own_is_governed_there() {
    rig::isolated(|| assert_governed(&armed(), Vec::new(), "", &["--worktree", "side"]));
}

/// With no fire in the tree, firegate approves nothing, so only the client's own rules are left.
#[test]
#[ignore = "needs Claude Code and npm"]
fn a_running_client_takes_a_started_tree_for_a_folder_of_its_own() {
    rig::isolated(|| {
        let sandbox = project();
        let file = sandbox.home.join("library-lib-7/README.md");
        let script = vec![
            shell("sh tools/start.sh"),
            ToolCall { tool: "Read", input: json!({"file_path": file}) },
        ];
        // The client takes some two seconds to notice a change of its settings.
        sandbox.write(
            "tools/start.sh",
            "firegate start LIB-7\ncd ~/library-lib-7\nfiregate scope-disarm\nsleep 5\n",
        );
        let session = rig::run_with(Host::Claude, &sandbox, script, &["--allowedTools", "Bash"]);
        assert_eq!(session.refused(), [] as [Value; 0]);
        assert_hears(&session, 1, "# Library");
    });
}
