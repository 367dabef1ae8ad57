//! Reading scopes and comparing them, each at two sizes, against `git status`.

use crate::cases::{firegate, program};
use crate::fixtures::{Repo, SMALL, Size};
use crate::timing::Group;

const BUG: &str = "The total of an order is off\n\nSome items count twice in `step7`.\n";

/// An epic whose children take turns at a directory, a kind of file and a folder's name.
fn mixed_epic(children: usize) -> Repo {
    let issues = format!(
        r#"mkdir -p .firegate/issues
        echo '# Epic' > .firegate/issues/0.md
        for n in $(seq {children}); do
          entries=("packages/p$n/" "**/*.kind$n" "packages/p$n/src/" "**/part$n/**")
          printf -- '---\nparent: 0\n---\n## Scope\n- `%s`\n' "${{entries[n % 4]}}" \
            > .firegate/issues/$n.md
        done"#
    );
    Repo::armed(&format!("mixed-{children}"), SMALL, &issues)
}

pub fn groups() -> Vec<Group> {
    let mut groups = Vec::new();
    for children in [500, 5_000] {
        let repo = mixed_epic(children);
        let name = format!("`plan`, {children} children that mix directories and globs");
        let jobs = vec![firegate(&name, &repo, "plan 0", r#""kind":"plan""#)];
        groups.push(Group { baseline: program(&repo, "git status --porcelain"), jobs });
    }
    for files in [10_000, 100_000] {
        let repo = Repo::armed(&format!("files-{files}"), Size { files, ..SMALL }, "");
        repo.sh("firegate scope-disarm");
        let arm = |option: &str| format!("scope-arm BENCH-1 {option} -");
        let name = format!("a suggestion, {files} files");
        let suggestion = firegate(&name, &repo, &arm("--from-description"), "--path");
        let steps = files / 1_000;
        let step = |n| format!("### Step {n}\nUpdate `d{n}/f2.ts` to use `lib/other.ts`.\n");
        let name = format!("`--from-plan`, {steps} steps, {files} files");
        let plan = firegate(&name, &repo, &arm("--from-plan"), r#""origin":"plan""#);
        let jobs =
            vec![suggestion.stdin(BUG), plan.stdin(&(0..steps).map(step).collect::<String>())];
        groups.push(Group { baseline: program(&repo, "git status --porcelain"), jobs });
    }
    groups
}
