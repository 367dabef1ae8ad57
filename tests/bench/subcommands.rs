//! The subcommands that are no hook, each against `git status` in the same repository.

use crate::cases::{crowded, firegate, large, program};
use crate::fixtures::{Repo, SMALL};
use crate::timing::Group;

/// The arguments, the `kind` of the report, and the bash that must run before.
type Case = (&'static str, &'static str, &'static str);

const ARM: &str = "firegate scope-disarm; firegate scope-arm BENCH-1";
const DISPATCH: &str = "firegate dispatch 8 --from ../issue.md";
const APPROVE: &str = "firegate dispatch 8 --from ../issue.md; firegate approve 8";
const DONE: &str = "firegate verify; firegate done";

const ON_PROJECT: &[Case] = &[
    ("init --yes", "installed", "firegate uninstall --yes"),
    ("doctor", "healthy", ""),
    ("uninstall --dry-run", "dry-run", ""),
    ("scope-disarm", "disarmed", ARM),
    ("scope-widen --path docs/ --reason More", "widened", ARM),
    ("scope-arm BENCH-1", "armed", "firegate scope-disarm"),
    ("status", "armed", ""),
    ("context", "context", ""),
    ("explain --path src/app.ts", "explanation", ""),
    ("config show", "config", ""),
    ("policy list", "rules", ""),
    ("policy test", "ok", ""),
    ("trust --yes", "trusted", ""),
    ("log", "log", ""),
    ("labels --dry-run", "labels", ""),
    ("issue 7", "issue", ""),
    ("preflight 7", "preflight", "firegate cleanup 7"),
    ("cleanup 7", "cleaned", "firegate cleanup 7; firegate preflight 7"),
    ("dispatch 8 --from ../issue.md", "dispatched", ""),
    ("approve 8", "approved", DISPATCH),
    ("reject 8", "rejected", DISPATCH),
    ("poll-dispatch 8", "approved", APPROVE),
    ("comment 8 --from ../issue.md", "commented", ""),
    ("note Halfway", "noted", ""),
    ("webhook list", "deliveries", ""),
    ("halt 9", "halted", "firegate resume 9"),
    ("resume 9", "resumed", "firegate halt 9"),
    ("plan 1", "plan", ""),
    ("next 1", "ready", ""),
    ("start 10", "started", "firegate cleanup 10 --failed --remove-worktree"),
    ("verify", "ok", ""),
    ("review --pass --reviewer qa", "reviewed", ""),
    ("finish --dry-run", "dry-run", ""),
    ("checkpoint", "checkpoint", ARM),
    ("rollback armed --yes", "rolled-back", "echo more >> src/d0/f3.ts"),
    ("done", "done", "firegate verify"),
    ("reopen --reason More", "reopened", DONE),
];

const ON_LARGE: &[Case] = &[
    ("scope-arm BENCH-1 --from-description ../issue.md", "armed", "firegate scope-disarm"),
    ("status", "armed", ""),
    ("context", "context", ""),
    ("diff-verify --worktree", "ok", ""),
    ("checkpoint", "checkpoint", ""),
];

/// An epic of 1,000 issues, a trusted gate and a full audit log.
fn project() -> Repo {
    let issues = r#"mkdir -p .firegate/issues; echo '# Epic' > .firegate/issues/1.md
        cp ~/issue.md .firegate/issues/BENCH-1.md
        for n in $(seq 2 1001); do
          printf -- '---\nparent: 1\nblocked_by: [%s]\n---\n## Scope\n- packages/p%s/\n' \
            "$( ((n < 12)) || echo $((n / 3)))" $((n % 300)) > .firegate/issues/$n.md
        done
        printf '[[gate]]\nname = "nothing"\nrun = ["true"]\n' > .firegate.toml
        git add -A; git commit -qm Issues; git update-ref refs/remotes/origin/main HEAD
        git branch -f main HEAD
        firegate init --yes; firegate trust --yes; echo more >> src/d0/f2.ts; git commit -qam Work
        line=$(tail -1 .git/firegate/log.jsonl)
        yes "$line" | head -c 4000000 | sed '$d' |
          tee .git/firegate/log.1.jsonl > .git/firegate/log.jsonl"#;
    Repo::armed("project", SMALL, issues)
}

/// A group for each, since one leaves the repository in a state that another cannot use.
pub fn groups() -> Vec<Group> {
    let on = |repo: Repo, size: &'static str, cases: &'static [Case]| {
        cases.iter().map(move |(arguments, kind, before)| {
            let name: Vec<_> =
                arguments.split(' ').take_while(|word| !word.starts_with("--from")).collect();
            let job = firegate(
                &format!("`{}`{size}", name.join(" ")),
                &repo,
                arguments,
                &format!(r#""kind":"{kind}""#),
            );
            Group {
                baseline: program(&repo, "git status --porcelain"),
                jobs: vec![job.after(before)],
            }
        })
    };
    let listing = on(crowded(), ", 100 live fires", &[("list", "fires", "")]);
    on(project(), "", ON_PROJECT)
        .chain(listing)
        .chain(on(large(), ", 100,000 files", ON_LARGE))
        .collect()
}
