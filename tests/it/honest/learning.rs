//! `firegate policy learn`.

use crate::support::Sandbox;

/// Forty commits in which the options' page and schema follow `src/options.ts`, and one test
/// followed the fines once.
fn with_history() -> Sandbox {
    let sandbox = Sandbox::on_main();
    sandbox.sh(r#"mkdir api
           change() { for file; do echo "$RANDOM$RANDOM" > "$file"; done
           git add -A
           git commit -qm Change
           }
           change docs/options.md api/options.json tests/whole.test.ts
           change src/fines/rate.ts tests/whole.test.ts
           git tag early
           for round in {1..8}; do
           change src/options.ts docs/options.md api/options.json
           for other in loans/due loans/renew text/wrap fines/rate; do change src/$other.ts; done
           done
           git push -q"#);
    sandbox
}

#[test]
fn what_always_follows_a_source_is_proposed_and_works_as_config() {
    let sandbox = with_history();
    let learned = sandbox.sh("firegate policy learn").json();
    assert_eq!(learned["commits"], 41);
    assert_eq!(learned["passing"], serde_json::json!({"before": 32, "after": 40}));
    assert_eq!(sandbox.sh("cd \"$ORIGIN\"; firegate policy learn").json(), learned);
    sandbox.sh("firegate policy learn --format text").says("78% now,  97% with this config");
    sandbox.sh("test -z \"$(git status --porcelain)\"");

    sandbox.sh("firegate policy learn --format toml > ~/learned; cp ~/learned .firegate.toml
         firegate scope-arm A-1 --path src/options.ts");
    sandbox.show_write("docs/options.md", "changed\n").is("allow");
    sandbox.show_write("api/options.json", "changed\n").is("allow");
    sandbox.show_write("docs/fines.md", "changed\n").is("deny");
    sandbox.sh("firegate scope-arm A-1 --path src/fines/rate.ts");
    sandbox.show_write("docs/options.md", "changed\n").is("deny");
    sandbox.show_write("tests/whole.test.ts", "changed\n").is("deny");
    assert_eq!(sandbox.sh("firegate policy learn").json()["kind"], "nothing");
}

#[test]
fn it_needs_no_checkout_and_stops_where_it_is_told() {
    let sandbox = with_history();
    sandbox.sh("git clone -q --no-checkout . ../bare");
    sandbox.sh("cd ../bare; firegate policy learn --format toml").says("docs/options.md");
    assert_eq!(sandbox.sh("firegate policy learn --until early --format toml").stdout, "");
    sandbox.run("firegate policy learn --until nowhere").exits(1).complains("is no commit");
    sandbox.sh("git clone -q --depth 1 file://$PWD ../shallow");
    sandbox.sh("cd ../shallow; firegate policy learn --format text").says("--unshallow");
}

#[test]
fn init_offers_it_where_there_is_a_history() {
    with_history().sh("firegate init --yes").says("firegate policy learn");
    Sandbox::on_main().sh("firegate init --yes").never_says("policy learn");
}
