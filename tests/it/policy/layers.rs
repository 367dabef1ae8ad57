use serde_json::json;

use super::{USER_FILE, configured};
use crate::support::Sandbox;

#[test]
fn a_project_adds_to_the_user_but_lifts_nothing_of_theirs() {
    let sandbox = configured("[git]\nprotected = ['release/*']\n[rules]\noff = ['reset-hard']\n");
    sandbox.write(
        USER_FILE,
        "[git]\nprotected = ['prod']\n[[rule]]\nid = 'mine'\npaths = ['docs/']\n",
    );
    sandbox.show_bash("git reset --hard").is("pass");
    // The remote's default branch is protected whatever the list says.
    sandbox.sh("git remote set-head origin main");
    for branch in ["prod", "release/1.2", "main"] {
        sandbox.show_bash(&format!("git push origin HEAD:{branch}")).is("deny");
    }
    sandbox.show_bash("git push origin HEAD:develop").is("pass");
    sandbox.show_write("docs/loans.md", "x").is("deny").says("mine");

    let shown = sandbox.sh("firegate config show").json();
    let setting = |key: &str| {
        shown["settings"].as_array().unwrap().iter().find(|setting| setting["key"] == key).unwrap()
    };
    assert_eq!(setting("git.protected")["layers"], json!(["user", "project"]));
    assert_eq!(setting("git.branch_prefix")["layers"], json!(["built-in"]));
    assert_eq!(setting("rule")["layers"], json!(["user"]));

    for lifting in ["[rules]\noff = ['mine']\n", "[[waiver]]\nrule = 'mine'\npaths = ['docs/']\n"] {
        sandbox.write(".firegate.toml", lifting);
        sandbox.show_write("docs/loans.md", "x").is("deny");
    }
    sandbox.write(
        ".firegate.toml",
        "[[rule]]\nid = 'mine'\ncommand = 'x'\n[[waiver]]\nrule = 'mine'\npaths = ['docs/']\n",
    );
    sandbox.show_write("docs/loans.md", "x").is("deny");
}

#[test]
fn arming_freezes_the_policy() {
    let sandbox = configured("[[rule]]\nid = 'no-due'\npaths = ['src/loans/due.ts']\n");
    sandbox.arm();
    sandbox.write(".firegate.toml", "[rules]\noff = ['force-push']\n");
    sandbox.show_write("src/loans/due.ts", "x").is("deny").says("no-due");
    sandbox.show_bash("git push -f").is("deny");
    sandbox
        .sh("firegate config show --format text")
        .says("as frozen at arming")
        .says("fire.include");
}

#[test]
fn a_mistake_names_the_file_the_line_and_the_repair() {
    let sandbox = Sandbox::new();
    for (config, place, repair) in [
        ("[git]\n\nprotectd = []\n", ":3:", "did you mean `protected`"),
        ("require_review = true\n", ":1:", "belongs under [proof]"),
        ("[git]\nlock_stale_after = '1h'\n", ":2:", "belongs under [pipeline]"),
        ("[rule]\nid = 'a'\n", ":1:", "sequence"),
        (
            "[rules]\noff = [\n  'force-push',\n  'forse-push',\n]\n",
            ":4:",
            "did you mean `force-push`",
        ),
        ("[rules]\npacks = ['budget']\n", ":2:", "did you mean `budgets`"),
        ("[[rule]]\nid = 'a'\npaths = ['src/{a,b']\n", ":3:", "unclosed brace"),
        (
            "[[rule]]\nid = 'a'\ncommand = 'x'\n\n[[rule]]\nid = 'b'\nadded = '(x'\n",
            ":7:",
            "unclosed group",
        ),
        ("[[rule]]\nid = 'a'\nmessage = 'b'\n", ":2:", "give a rule one of"),
        ("[[rule]]\nid = 'a'\ncommand = 'x'\nverdict = 'allow'\n", ":4:", "[routine]"),
        ("[[rule]]\nid = 'force-push'\ncommand = 'x'\n", ":2:", "is taken"),
        (
            "[[collateral]]\nid = 'a'\npaths = ['x']\nowners = ['<name>.c']\n",
            ":4:",
            "<name> must appear",
        ),
        ("[hosts]\napprove = ['codex']\n", ":2:", "user's own config"),
    ] {
        sandbox.write(".firegate.toml", config);
        sandbox
            .run("firegate config show")
            .exits(1)
            .complains(&format!(".firegate.toml{place}"))
            .complains(repair);
    }
}

#[test]
fn a_config_saved_on_windows_reads_as_the_clean_one() {
    let clean = "[routine]\ncommands = ['chores test']\n[[rule]]\nid = 'a'\nadded = '''\n(?x)to\n  \
         do'''\nmessage = '''One\ntwo'''\n";
    let sandbox = configured(clean);
    sandbox.sh("firegate trust --yes");
    let shown = sandbox.sh("firegate config show").json();
    sandbox.write(".firegate.toml", format!("\u{feff}{}", clean.replace('\n', "\r\n")));
    assert_eq!(sandbox.sh("firegate config show").json(), shown);
}

#[test]
fn a_projects_approvals_wait_for_trust_and_its_restrictions_do_not() {
    let config = "[routine]\ncommands = ['chores test*']\n[[rule]]\nid = 'no-deploy'\ncommand = \
                  'chores deploy'\n";
    let sandbox = configured(config);
    sandbox.arm();
    sandbox.show_bash("chores test").is("pass");
    sandbox.show_bash("chores deploy").is("deny");
    sandbox.run("firegate trust").exits(2).complains("chores test*").complains("--yes");
    assert_eq!(
        sandbox.sh("firegate config show").json()["untrusted"][0]["key"],
        "routine.commands"
    );

    sandbox.sh("firegate trust --yes");
    sandbox.show_bash("chores test-unit -v").is("allow");
    for command in ["chores other", "PATH=/tmp chores test", "./chores test"] {
        sandbox.show_bash(command).is("pass");
    }
    sandbox.show_bash("chores test > docs/fines.md").is("deny");

    sandbox.sh("firegate scope-disarm");
    sandbox.write(".firegate.toml", config.replace("test*", "*"));
    sandbox.arm();
    sandbox.show_bash("chores test").is("pass");
}
