//! Proof before done, checkpoints, and landing the work.

mod checkpoints;
mod done;
mod finish;
mod gates;
mod kills;

use crate::support::{DESCRIPTION, Ran, Sandbox};

const CRITERIA: &str =
    "\n## Acceptance criteria\n- [ ] Loans renew twice\n- [ ] A third renewal is refused\n";

/// A `[[gate]]` that runs a shell script.
fn gate(name: &str, script: &str) -> String {
    format!("[[gate]]\nname = {name:?}\nrun = ['sh', '-c', {script:?}]\n")
}

/// On the branch `work`, armed under a trusted `config`, with one commit in scope that is not
/// pushed.
fn fire(config: &str) -> Sandbox {
    let sandbox = Sandbox::on_main();
    sandbox.write(".firegate.toml", config);
    sandbox.write("../issue.md", [DESCRIPTION, CRITERIA].concat());
    sandbox.sh("git add -A
         git commit -qm Configure
         git push -q
         firegate trust --yes
         git switch -qc work");
    sandbox.arm();
    sandbox.sh("echo '// twice' >> src/loans/renew.ts; git commit -qam 'Renew twice'");
    sandbox
}

/// Has someone else push a commit to the remote's `main`.
fn advance_main(sandbox: &Sandbox, change: &str) {
    sandbox.sh(&format!(
        r#"test -d ~/other || git clone -q "$ORIGIN" ~/other
           cd ~/other
           {change}
           git add -A
           git commit -qm 'Move on'
           git push -q"#
    ));
}

/// The branches here and on the remote, `HEAD`, the index and every file.
fn state(sandbox: &Sandbox) -> String {
    sandbox
        .sh(r#"git for-each-ref refs/heads refs/stash
               git -C "$ORIGIN" for-each-ref
               git symbolic-ref HEAD
               git status --porcelain
               git ls-files --stage
               find . -name .git -prune -o -type f -print0 | sort -z | xargs -0 cksum"#)
        .stdout
}

#[track_caller]
fn kind(ran: &Ran) -> String {
    ran.json()["kind"].as_str().unwrap().to_owned()
}

#[test]
fn the_epic_example_ends_in_a_linear_history() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/epic/run.sh");
    let ran = Ran::of(Sandbox::empty().command("bash").arg(script), b"").exits(0);
    let history: Vec<_> =
        ran.stdout.lines().filter_map(|line| line.strip_prefix("history: ")).collect();
    let narrowing = "Leave the schema to the renewals";
    assert_eq!(
        history,
        [
            "Start",
            "Store loans",
            narrowing,
            "Renew loans",
            "Charge fines",
            "Report on loans and fines"
        ]
    );
}
