//! One change gets one verdict and one rule id, whichever checkpoint sees it.

use std::fs;

use serde_json::json;

use super::{TOKEN_LINE, paths};
use crate::support::{BRANCH, Sandbox};

/// A file, its new content or `None` to delete it, and the rule that stops that.
type Case<'a> = (&'a str, Option<&'a str>, Option<&'a str>);

const EXCEEDED: Option<&str> = Some("scope-exceeded");

/// The rule that `text` names for `path`, as in `scope-exceeded:docs/a.md`.
fn rule_in(text: &str, path: &str) -> Option<String> {
    let (before, _) = text.split_once(&format!(":{path}"))?;
    before.rsplit([' ', '\n']).next().map(String::from)
}

/// The rule that stops the change at each checkpoint: the call, the disk, the commit, the push and
/// CI.
fn rules(sandbox: &Sandbox, (path, content, _): Case) -> [Option<String>; 5] {
    let reply = match content {
        Some(content) => sandbox.show_write(path, content),
        None => sandbox.show_bash(&format!("rm {path}")),
    };
    let at_call = (reply.verdict != "allow").then(|| rule_in(&reply.reason, path).unwrap());
    match content {
        Some(content) => sandbox.write(path, content),
        None => fs::remove_file(sandbox.repo.join(path)).unwrap(),
    }
    let on_disk = rule_in(&sandbox.after_script(), path);
    let hook = |script: &str| {
        let ran = sandbox.run(script);
        let rule = rule_in(&ran.stderr, path);
        ran.exits(rule.is_some().into());
        rule
    };
    let at_commit = hook("git add -A; git commit -qm Change");
    sandbox.sh("git diff --cached --quiet || git commit -qnm Change");
    let at_push = hook("git push -q");
    sandbox.sh("git clone -q . ~/ci");
    let ci = sandbox.run(
        "cd ~/ci
         firegate diff-verify --base origin/main --from-description ~/issue.md",
    );
    let in_ci =
        paths(&ci, "offending").contains(&path.into()).then(|| rule_in(&ci.stderr, path).unwrap());
    ci.exits(if in_ci.is_some() { 6 } else { 0 });
    [at_call, on_disk, at_commit, at_push, in_ci]
}

#[test]
fn a_table_of_changes_gets_the_same_rule_everywhere() {
    let token = Sandbox::empty().sh(TOKEN_LINE).stdout;
    let cases: &[Case] = &[
        ("src/loans/due.ts", Some("export const days = 21\n"), None),
        ("src/loans/new/deep.ts", Some("export {}\n"), None),
        ("src/loans/due.ts", None, None),
        ("README.md", Some("# Lending library\n"), None),
        ("tests/text/slug.test.ts", Some("test('slugs words', () => {})\n"), None),
        ("src/text/index.ts", Some("export * from './wrap'\nexport * from './slug'\n"), None),
        ("src/text/index.ts", Some("export const logic = 1\n"), EXCEEDED),
        ("src/fines/rate.ts", Some("export const cents = 30\n"), EXCEEDED),
        ("src/fines/rate.ts", None, EXCEEDED),
        ("src/loans/archive.ts", Some("export const years = 1\n"), EXCEEDED),
        ("tests/fines/rate.test.ts", Some("test.skip('fines', () => {})\n"), EXCEEDED),
        ("tests/text/slug.test.ts", None, EXCEEDED),
        ("src/loans/id_rsa", Some("key\n"), Some("secret-file")),
        ("src/loans/due.ts", Some(&token), Some("provider-token")),
        (".firegate.toml", Some("# none\n"), Some("firegate-files")),
        (".github/workflows/test.yml", Some("on: pull_request\n"), Some("ci-workflows")),
    ];
    for case @ (path, content, rule) in cases {
        let found = rules(&Sandbox::armed().with_git_hooks(), *case);
        assert_eq!(found, [(); 5].map(|()| rule.map(String::from)), "{path} = {content:?}");
    }
}

#[test]
fn a_neighbour_is_read_from_the_state_that_is_judged() {
    let sandbox = Sandbox::new().with_git_hooks();
    sandbox.write("packages/ui/package.json", "{}\n");
    sandbox.sh("git add -A
         git commit -qm Package
         git push -q origin HEAD
         git branch -f main HEAD");
    sandbox.write("package.json", json!({"workspaces": ["packages/*"]}).to_string());
    sandbox.sh("firegate scope-arm LIB-7 --path packages/ui/ --base main");
    sandbox.show_bash("echo '{}' > package-lock.json").is("allow");
    sandbox.write("package-lock.json", "{}\n");
    assert_eq!(sandbox.after_script(), "");
    // The commit would not have the workspaces, so there the lock file belongs to nothing.
    let commit = sandbox.run("git commit -m Lock package-lock.json");
    commit.exits(1).complains("scope-exceeded:package-lock.json");
}

#[test]
fn staging_a_persons_change_has_one_rule_and_one_wording() {
    for path in ["src/fines/rate.ts", "README.md"] {
        let sandbox = Sandbox::new().with_git_hooks();
        sandbox.write(path, "a person's\n");
        sandbox.arm();
        let refusal = format!("persons-work:{path} - A person changed this outside the scope.");
        sandbox.show_bash("git add -A").is("deny").says(&refusal);
        sandbox.run("git commit -am Sweep").exits(1).complains(&refusal);
    }
}

#[test]
fn pre_push_lets_a_lease_through_where_leases_are_allowed() {
    let sandbox = Sandbox::new().with_git_hooks();
    sandbox.land_config("[rules]\noff = ['force-with-lease']\n");
    sandbox.sh("git push -qf");
    sandbox.arm();
    sandbox.sh("git commit -q --amend -m Reworded");
    sandbox.show_bash("git push --force-with-lease").is("pass");
    sandbox.sh("git push -q --force-with-lease");
    // Commits that were never fetched cannot have been under a lease.
    sandbox.sh(&format!(
        r#"git clone -qb {BRANCH} "$ORIGIN" ~/other
           git -C ~/other commit -q --allow-empty -m Theirs
           git -C ~/other push -q"#
    ));
    sandbox.run("git push -qf").exits(1).complains("force-push");
}

#[test]
fn explain_leaves_a_merged_fire_on_record() {
    let sandbox = Sandbox::armed().with_git_hooks();
    sandbox.sh(&format!(
        "echo '// work' >> src/loans/due.ts
         git commit -qam Work
         git switch -q main
         git merge -q --ff-only {BRANCH}
         git branch -qD {BRANCH}"
    ));
    let state = || sandbox.sh("find .git/firegate -type f | sort | xargs cksum").stdout;
    let before = state();
    sandbox.sh("firegate explain --path src/fines/rate.ts").says("no-fire");
    assert_eq!(state(), before);
}
