//! Random sequences of a person's edits, an agent's calls and firegate's own commands. Whatever the
//! order, each line that the person wrote stays on disk, in a commit, or in a listed checkpoint.

use proptest::prelude::*;
use proptest::sample::select;

use crate::fire::matching::seeded;
use crate::support::Sandbox;

/// In scope, outside it and ignored; tracked and not.
const FILES: &[&str] = &[
    "src/loans/due.ts",
    "src/loans/notes/idea.md",
    "src/loans/local.db",
    "src/fines/rate.ts",
    "README.md",
    "todo.txt",
    "data/rows.csv",
];

/// `F` is a file and `D` its directory. Each runs only if the hook approves it, and is harmless
/// here.
const CALLS: &[&str] = &[
    "rm -f F",
    "rm -rf D/*",
    "echo agent > F",
    "echo agent >> F",
    "cp docs/loans.md F",
    "sed -i /person/d F",
    "mv F src/loans/moved.ts",
    "mv src/loans/moved.ts F",
    "cat F; cp docs/loans.md F",
    "truncate -s 0 F",
    "git restore F",
    "git checkout HEAD -- D",
    "git checkout main -- F",
    "git rm -qf F",
    "git add F",
    "git add -A",
    "git commit -qm Work",
    "git stash -u",
    "firegate undo",
    "firegate undo F",
];

const COMMANDS: &[&str] = &[
    "firegate undo",
    "firegate undo F",
    "firegate checkpoint",
    "firegate rollback --yes",
    "firegate rollback armed --yes",
    "firegate rollback session --yes",
    "firegate finish",
    "firegate scope-disarm; firegate scope-arm LIB-7 --from-description ~/issue.md",
    "git reflog expire --expire=now --all; git gc -q --prune=now",
];

#[derive(Debug, Clone)]
enum Move {
    Person,
    Agent(&'static str),
    Command(&'static str),
}

fn moves() -> impl Strategy<Value = Vec<(Move, &'static str)>> {
    let one = prop_oneof![
        3 => Just(Move::Person),
        5 => select(CALLS).prop_map(Move::Agent),
        2 => select(COMMANDS).prop_map(Move::Command),
    ];
    proptest::collection::vec((one, select(FILES)), 25)
}

/// All that a person can get back with git's and firegate's documented commands.
fn recoverable(sandbox: &Sandbox) -> String {
    let listed = sandbox.sh("firegate checkpoint --list").json();
    let on_disk = "grep -rhI person --exclude-dir=.git . || true";
    let mut script = format!("{on_disk}\ngit log --all -p\ngit diff --cached\n");
    for checkpoint in listed["checkpoints"].as_array().unwrap() {
        script += &format!("firegate rollback {} --yes\n{on_disk}\n", checkpoint["commit"]);
        script += &format!("git grep -h person {} || true\n", checkpoint["commit"]);
    }
    sandbox.sh(&script).stdout
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 40, ..seeded(16) })]

    #[test]
    fn nothing_that_a_person_wrote_is_lost(moves in moves()) {
        let sandbox = Sandbox::new();
        sandbox.sh("printf '*.db\ndata/\n' >> .git/info/exclude");
        let mut written = Vec::new();
        let mut edit = |file: &str| {
            let line = format!("person-{}-wrote", written.len());
            sandbox.person_runs(&format!("mkdir -p $(dirname {file}); echo {line} >> {file}"));
            written.push(line);
        };
        FILES.iter().step_by(2).for_each(|file| edit(file));
        sandbox.arm();
        for (one, file) in &moves {
            let dir = file.rsplit_once('/').map_or("docs", |(dir, _)| dir);
            let fill = |line: &str| {
                format!("{line} ").replace(
                    " F", &format!(" {file}")
                ).replace(" D", &format!(" {dir}"))
            };
            match one {
                Move::Person => edit(file),
                Move::Agent(call) => sandbox.agent_runs_if_approved(&fill(call)),
                Move::Command(command) => drop(sandbox.run(&fill(command))),
            }
        }
        let found = recoverable(&sandbox);
        written.retain(|line| !found.contains(line));
        prop_assert_eq!(written, [""; 0]);
    }
}

impl Sandbox {
    /// The person turns down whatever is not approved.
    fn agent_runs_if_approved(&self, command: &str) {
        if self.show_bash(command).verdict == "allow" {
            self.agent_runs(command);
        } else {
            let prompt = self.payload("UserPromptSubmit", "", "", serde_json::Value::Null);
            self.hook("claude", &prompt).exits(0);
        }
    }
}
