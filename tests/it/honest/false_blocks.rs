//! What looks like a secret, a loss or a fire's business, and is none.

use serde_json::json;

use crate::support::{BRANCH, Sandbox};

fn block(label: &str, body: &str) -> String {
    format!("-----BEGIN {label}-----\n{body}\n-----END {label}-----\n")
}

#[track_caller]
fn commits(sandbox: &Sandbox, path: &str, content: &str, exit: i32) {
    sandbox.write(path, content);
    sandbox.sh(&format!("git add -f {path}"));
    sandbox.run("firegate hook pre-commit").exits(exit);
    sandbox.sh("git reset -q");
}

#[test]
fn public_material_is_no_secret() {
    let sandbox = Sandbox::new();
    let body = "MIIBszCCAVmgAwIBAgIUQ2VydGlmaWNhdGVCb2R5";
    let certificate = block("CERTIFICATE", body);
    commits(&sandbox, "ca.pem", &certificate, 0);
    sandbox.show_bash("cat ca.pem").is("pass");
    commits(&sandbox, "signing.key", &block("PUBLIC KEY", body), 0);
    commits(&sandbox, "docs/keys.md", &block("RSA PRIVATE KEY", "..."), 0);

    commits(&sandbox, "both.pem", &(certificate + &block("PRIVATE KEY", body)), 6);
    sandbox.show_bash("cat both.pem").is("deny");
    commits(&sandbox, "master.key", "9f86d081884c7d65\n", 6);
    commits(&sandbox, "docs/keys.md", &block("RSA PRIVATE KEY", body), 6);
}

#[test]
fn an_env_file_that_the_base_tracks_is_shared() {
    let sandbox = Sandbox::on_main();
    sandbox.sh("echo PORT=1 > .env.test
         git add .env.test
         git commit -qm Port
         git push -q
         git switch -qc work");
    sandbox.show_bash("cat .env.test").is("pass");
    commits(&sandbox, ".env.test", "PORT=2\n", 0);
    commits(&sandbox, ".env.live", "PORT=2\n", 6);
    // Committing one on the branch does not make it shared.
    sandbox.sh("git add .env.live; git commit -qm Live");
    sandbox.show_bash("cat .env.live").is("deny");
}

#[test]
fn work_in_a_throw_away_clone_is_no_loss() {
    let sandbox = Sandbox::armed();
    sandbox.sh("git clone -q . $TMPDIR/trial");
    let trial = sandbox.root.join("tmp/trial");
    for act in ["reset --hard", "clean -fd", "checkout -- ."] {
        let reply = sandbox.show_bash(&format!("git -C {} {act}", trial.display()));
        assert!(["pass", "allow"].contains(&reply.verdict.as_str()), "{act}: {reply:?}");
        sandbox.show_bash(&format!("git {act}")).is("deny");
    }
}

#[test]
fn a_fire_whose_work_is_on_the_base_gets_out_of_the_way() {
    let sandbox = Sandbox::armed();
    sandbox
        .sh("echo '// thrice' >> src/loans/renew.ts; git commit -qam Thrice; git switch -qc side");
    commits(&sandbox, "src/fines/rate.ts", "changed\n", 6);
    sandbox.sh(&format!(
        "git reset -q --hard; git switch -q main; git merge -q --squash {BRANCH}
         git commit -qm Renewals; git push -q; git switch -qc next"
    ));
    commits(&sandbox, "src/fines/rate.ts", "changed\n", 0);
    sandbox.show_write("src/fines/rate.ts", "changed\n").is("pass");

    sandbox.sh(&format!("git reset -q --hard; git switch -q {BRANCH}"));
    sandbox
        .hook("claude", &sandbox.payload("SessionStart", "", "", json!({})))
        .never_says("src/loans/");
    sandbox.show_write("src/fines/rate.ts", "changed\n").is("pass");
}

#[test]
fn a_new_folder_of_sources_is_not_taken_for_build_output() {
    let sandbox = Sandbox::new();
    sandbox.show_write("src/build/plan.ts", "x").is("pass");
    sandbox.sh("mkdir src/dist");
    for path in ["src/dist/plan.js", "dist/new/plan.js", "build/plan.js"] {
        sandbox.show_write(path, "x").is("deny").says("generated-output");
    }
}
