use super::{fire, gate, kind};
use crate::support::Sandbox;

fn states(sandbox: &Sandbox) -> Vec<String> {
    let context = sandbox.sh("firegate context").json();
    context["gates"]
        .as_array()
        .unwrap()
        .iter()
        .map(|gate| gate["state"].as_str().unwrap().to_owned())
        .collect()
}

/// Holds a lock on `~/held` from a grandchild, says so in `~/started`, and hangs.
const HANGING: &str = "mkfifo ~/held; (exec 3<>~/held; echo > ~/started; exec sleep 600) & wait";

/// Reading the pipe ends only once its last writer has died.
const AWAIT_DEATH: &str = "exec 4<>~/held 5<~/held 4>&-; read -rt 60 -u 5 || test $? = 1";

#[test]
fn a_projects_gates_run_only_once_trusted() {
    let sandbox = Sandbox::new();
    sandbox.write(".firegate.toml", gate("mark", "touch ~/ran"));
    sandbox.run("firegate verify").exits(1).complains("firegate trust");
    assert!(!sandbox.home.join("ran").exists());
    assert_eq!(kind(&sandbox.sh("firegate trust --yes >&2; firegate verify")), "ok");
    assert!(sandbox.home.join("ran").exists());
}

#[test]
fn every_gate_runs_at_the_root_and_its_output_stays_out_of_the_json() {
    let config = gate("red", "echo '{noise'; echo why >&2; exit 7")
        + &gate("green", "echo noise; test -f Makefile");
    let sandbox = fire(&(config + "[[gate]]\nname = 'typo'\nrun = ['npm test']\n"));
    let ran = sandbox.run("cd src; firegate verify").exits(4).complains("no shell reads them");
    let gates = &ran.json()["gates"];
    assert_eq!((&gates[0]["exitCode"], &gates[0]["output"]), (&7.into(), &"{noise\nwhy".into()));
    assert!(ran.stderr.contains("| why"));
    assert_eq!(states(&sandbox), ["failed", "passed", "failed"]);
}

#[test]
fn a_result_holds_for_one_tree_and_one_definition() {
    let sandbox = fire("");
    sandbox.write("../.config/firegate/config.toml", gate("test", "true"));
    assert_eq!(states(&sandbox), ["not-run"]);
    sandbox.sh("echo new > src/loans/new.ts
         firegate verify
         git add -A
         git commit -qm New
         touch ignored.log");
    assert_eq!(states(&sandbox), ["passed"]);
    sandbox.sh("touch src/loans/later.ts");
    assert_eq!(states(&sandbox), ["stale"]);
    sandbox.sh("rm src/loans/later.ts");
    assert_eq!(states(&sandbox), ["passed"]);
    sandbox.write("../.config/firegate/config.toml", gate("test", "true; true"));
    assert_eq!(states(&sandbox), ["stale"]);
}

#[test]
fn a_gate_that_changes_the_tree_is_not_green_on_the_new_one() {
    let sandbox = fire(&(gate("test", "true") + &gate("format", "echo tidy > src/loans/due.ts")));
    sandbox.run("firegate verify").exits(4).complains("It changed src/loans/due.ts");
    assert_eq!(states(&sandbox), ["stale", "stale"]);
    sandbox.sh("firegate verify");
    assert_eq!(states(&sandbox), ["passed", "passed"]);
}

#[test]
fn a_time_out_kills_all_that_the_gate_started() {
    let sandbox = fire(&(gate("hang", HANGING) + "timeout = 1\n"));
    sandbox.run("firegate verify").exits(4).says("timed-out");
    sandbox.sh(AWAIT_DEATH);
}

#[test]
fn a_gate_dies_with_firegate() {
    let sandbox = fire(&gate("hang", HANGING));
    sandbox.sh("mkfifo ~/started; firegate verify & read -r < ~/started; kill -KILL $!");
    sandbox.sh(AWAIT_DEATH);
}

#[test]
fn a_command_line_in_place_of_a_list_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write(".firegate.toml", "[[gate]]\nname = 'test'\nrun = 'npm test'\n");
    sandbox.run("firegate verify").exits(1).complains("lists a program and its arguments");
}
