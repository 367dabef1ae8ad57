use super::Tour;
use crate::pipeline::checks::{passed, with_pull};
use crate::pipeline::webhook::{Listener, settled};
use crate::support::{DESCRIPTION, Sandbox};

const CONFIG: &str = "[[gate]]\nname = 'test'\nrun = ['true']\n";

/// Takes `steps` on `main`, where the files tracker has the epic LIB-1 with two children.
fn tour(steps: impl FnOnce(&Tour)) {
    let sandboxes = [(); 2].map(|()| {
        let sandbox = Sandbox::on_main();
        sandbox.write(".firegate.toml", CONFIG);
        sandbox.write(".firegate/issues/LIB-1.md", "# Lending\n");
        sandbox.write(
            ".firegate/issues/LIB-7.md",
            format!("---\nparent: LIB-1\n---\n# Renewals\n\n{DESCRIPTION}"),
        );
        sandbox.write(
            ".firegate/issues/LIB-8.md",
            "---\nparent: LIB-1\nblocked_by: [LIB-7]\n---\n# Fines\n\nFiles: src/fines/\n",
        );
        sandbox.write("../prompt.md", "Goal: renew loans.\n");
        sandbox.sh("git add -A; git commit -qm Issues; git push -q");
        sandbox
    });
    steps(&Tour { sandboxes: sandboxes.each_ref(), environments: Default::default() });
}

#[test]
fn setting_up() {
    tour(|tour| {
        tour.show("init", "init --yes --host claude");
        tour.show("trust", "trust --yes");
        tour.show("doctor", "doctor");
        tour.show("config-show", "config show");
        tour.show("policy-list", "policy list");
        tour.show("policy-test", "policy test");
        tour.show("policy-learn", "policy learn");
        tour.show("uninstall", "uninstall --yes");
    });
}

#[test]
fn one_fire() {
    tour(|tour| {
        tour.sh("git switch -qc work");
        tour.show("diff-verify+no-scope", "diff-verify");
        tour.show("error", "scope-arm LIB-404");
        tour.show("scope-arm", "scope-arm LIB-7");
        tour.show("explain", "explain --command 'npm test && rm src/fines/rate.ts'");
        tour.sh("echo '// work' >> src/loans/due.ts; echo '// drift' >> src/fines/rate.ts");
        tour.show("diff-verify+drift", "diff-verify --worktree");
        tour.show("status", "status");
        tour.show(
            "scope-widen",
            "scope-widen --path src/fines/rate.ts --reason 'Fines change too'",
        );
        tour.show("diff-verify", "diff-verify --worktree");
        tour.sh("echo '// drift' >> docs/fines.md");
        tour.show("undo", "undo");
        tour.show("scope-disarm", "scope-disarm");
        tour.show("log", "log");
    });
}

#[test]
fn from_issue_to_dispatch() {
    tour(|tour| {
        tour.show("labels", "labels");
        tour.show("preflight", "preflight LIB-7");
        tour.show("dispatch", "dispatch LIB-7 --from ~/prompt.md");
        tour.show("reject", "reject LIB-7 --reason 'Leave the schema alone.'");
        tour.sh("firegate dispatch LIB-7 --from ~/prompt.md");
        tour.show("approve", "approve LIB-7");
        tour.show("poll-dispatch", "poll-dispatch LIB-7 --timeout 0");
        tour.show("comment", "comment LIB-7 --from ~/prompt.md");
        tour.show("halt", "halt LIB-7 --reason 'A release is under way'");
        tour.show("resume", "resume LIB-7");
        tour.show("issue", "issue LIB-8");
        tour.show("cleanup", "cleanup LIB-7");
    });
}

#[test]
fn a_pull_request() {
    let fakes = [(); 2].map(|()| with_pull());
    let tour = Tour {
        sandboxes: fakes.each_ref().map(|fake| &fake.sandbox),
        environments: fakes.each_ref().map(|fake| fake.environment()),
    };
    for fake in &fakes {
        fake.world().checks = vec![vec![passed("test")]];
    }
    tour.show("poll-ci", "poll-ci 3 --issue LIB-7 --timeout 0 --interval 10ms");
    for fake in &fakes {
        fake.world().pulls[0]["state"] = "MERGED".into();
    }
    tour.show("merge-gate", "merge-gate 3 --issue LIB-7 --timeout 0");
}

#[test]
fn a_person_who_is_away() {
    tour(|tour| {
        let _listeners = tour.sandboxes.map(Listener::of);
        tour.show("webhook-test", "webhook test");
        tour.show("note", "note --issue LIB-7 --blocked 'The staging database is down'");
        tour.sandboxes.iter().for_each(|sandbox| drop(settled(sandbox)));
        tour.show("webhook-list", "webhook list");
        tour.show("webhook-replay", "webhook replay");
    });
}

#[test]
fn an_epic() {
    tour(|tour| {
        tour.show("plan", "plan LIB-1");
        tour.show("next", "next LIB-1");
        tour.show("start", "start LIB-7");
        tour.show("list", "list");
    });
}

#[test]
fn a_work_tree() {
    tour(|tour| {
        tour.sh(
            r#"printf '[worktree]\ncopy = [".env"]\nsetup = [{ run = ["make"] }]' > .firegate.toml
               firegate trust --yes
               git worktree add -q ~/side"#,
        );
        tour.show_in("~/side", "prepare", "prepare");
    });
}

#[test]
fn proof_and_landing() {
    tour(|tour| {
        tour.sh("firegate trust --yes
                 git switch -qc work
                 firegate scope-arm LIB-7
                 echo '// work' >> src/loans/due.ts
                 git commit -qam Renew");
        tour.show("checkpoint", "checkpoint before-refactor");
        tour.sh("echo '// worse' >> src/loans/due.ts");
        tour.show("rollback", "rollback before-refactor --yes");
        tour.show("checkpoint-list", "checkpoint --list");
        tour.show("context", "context");
        tour.show("done+gaps", "done");
        tour.show("verify", "verify");
        tour.show("review", "review --pass --reviewer security");
        tour.show("done", "done");
        tour.show("reopen", "reopen --reason 'A third renewal goes through'");
        tour.show("finish", "finish");
    });
}
