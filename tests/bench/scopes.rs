//! Reading scopes and comparing them, each at two sizes, against `git status`.

use crate::cases::{firegate, program};
use crate::fixtures::{Repo, SMALL};
use crate::timing::Group;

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
    groups
}
