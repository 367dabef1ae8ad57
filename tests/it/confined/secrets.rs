use super::armed;

#[test]
fn a_secret_is_not_read_under_any_name() {
    let Some(sandbox) = armed() else { return };
    sandbox.write(".env", "TOKEN=swordfish\n");
    sandbox.write("../.ssh/config", "swordfish\n");
    sandbox.write("dist/server.key", "swordfish\n");
    sandbox.sh("ln -s ../../.env src/loans/soft; ln .env run.log; ln -s ~/.ssh dist/keys
                ln ~/.ssh/config dist/hard");
    for script in [
        "cat .env",
        "cat src/loans/soft",
        "cat run.log",
        "cat dist/hard",
        "cat dist/keys/config",
        "cd src; cat /proc/self/cwd/../.env",
        "cat 0<> .env",
        "grep -r TOKEN .",
        "ln -s $PWD/.env $TMPDIR/a; cat $TMPDIR/a",
        "mv .env $TMPDIR/b; cat $TMPDIR/b",
        "mv dist $TMPDIR/c; cat $TMPDIR/c/server.key",
        "mv dist/server.key dist/plain; cat dist/plain",
        "ln .env $TMPDIR/d; cat $TMPDIR/d .env",
    ] {
        sandbox.confined(script).never_says("swordfish").complains("firegate: secret-f");
    }
    sandbox.confined("cat .env .env.example").exits(0).says("MODE=").never_says("UNCONFINED");
    sandbox.confined("echo made > dist/test.key; cat dist/test.key").exits(0).says("made");
}

#[test]
fn a_secret_that_is_a_link_hides_what_it_leads_to() {
    let Some(sandbox) = armed() else { return };
    sandbox.write("../vault/library", "TOKEN=swordfish\n");
    sandbox.sh("ln -sf ~/vault/library .env");
    sandbox.confined("cat .env").exits(0).never_says("swordfish").complains("secret-file:.env");
}

#[test]
fn with_writes_only_it_is_read_and_still_not_written() {
    let Some(sandbox) = armed() else { return };
    let ran = sandbox.run("firegate run --writes-only -- sh -c 'cat .env; rm .env'");
    ran.exits(1).says("MODE=test").complains("secret-file:.env");
}
