use super::{armed, can_confine};
use crate::support::{Ran, Sandbox};

#[test]
fn streams_and_exit_codes_are_the_commands_own() {
    let Some(sandbox) = armed() else { return };
    let mut command = sandbox.command("firegate");
    command.args(["run", "--", "sh", "-c", "cat; echo \"$1\" >&2; exit 42", "sh", "--json"]);
    let ran = Ran::of(&mut command, b"typed\n").exits(42);
    assert_eq!([ran.stdout, ran.stderr], ["typed\n", "--json\n"]);
    sandbox.run("firegate run -- no-such-program").exits(127).complains("cannot run no-such");
    sandbox.run("firegate run -- ./README.md").exits(126).complains("cannot run ./README.md");
    sandbox.sh("firegate run -- sh -c 'echo kept > /dev/stdout' > ~/out; cat ~/out").says("kept");
    sandbox.sh("firegate run -- yes | head -1; echo ${PIPESTATUS[0]}").says("141");
    sandbox
        .run("firegate run -- firegate run -- rm README.md")
        .exits(1)
        .complains("scope-exceeded");
}

#[test]
fn with_no_fire_nothing_runs() {
    if can_confine() {
        let ran = Sandbox::new().confined("echo ran");
        ran.exits(3).complains("no fire is armed here").never_says("ran\n");
    }
}

#[test]
fn signals_reach_the_command_and_its_ending_reaches_the_caller() {
    let Some(sandbox) = armed() else { return };
    let ready = "until [ -s $TMPDIR/pid ]; do sleep 0.02; done";
    let spin = "echo $$ > $TMPDIR/pid; while sleep 0.02; do :; done";
    let script = format!("firegate run -- sh -c 'trap \"exit 7\" TERM; {spin}' & {ready}; kill $!");
    sandbox.run(&format!("{script}; wait $!")).exits(7);
    assert_eq!(sandbox.confined("kill -TERM $$").code, -1);
    sandbox.sh(&format!(
        "rm $TMPDIR/pid; firegate run -- sh -c '{spin}' & {ready}; kill -KILL $!
         while kill -0 $(cat $TMPDIR/pid); do sleep 0.02; done"
    ));
}

#[test]
fn a_background_child_outlives_the_command_and_stays_confined() {
    let Some(sandbox) = armed() else { return };
    let child = "until [ -e $TMPDIR/go ]; do sleep 0.02; done
                 echo x > Makefile; echo late > docs/loans.md; touch $TMPDIR/done";
    sandbox.confined(&format!("({child}) > /dev/null 2>&1 < /dev/null &")).exits(0);
    sandbox.sh("touch $TMPDIR/go; until [ -e $TMPDIR/done ]; do sleep 0.02; done");
    assert_eq!(sandbox.status(), " M docs/loans.md\n");
}

#[test]
fn with_the_supervisor_killed_no_write_lands() {
    let Some(sandbox) = armed() else { return };
    let ran = sandbox.run(
        r#"firegate run -- bash -c '
             (echo $PPID > $TMPDIR/pid
              until [ -e $TMPDIR/killed ]; do :; done
              echo x > Makefile; echo x > docs/loans.md; echo tried) & wait' &
           until [ -s $TMPDIR/pid ]; do sleep 0.02; done
           kill -KILL $(cat $TMPDIR/pid); touch $TMPDIR/killed; wait $!"#,
    );
    ran.exits(125).says("tried").complains("the supervisor has died");
    assert_eq!(sandbox.status(), "");
}
