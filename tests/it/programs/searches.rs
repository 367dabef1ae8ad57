//! Searches, run for real: the hook refuses exactly those that print a secret's value, and the
//! option that it advises mends them.

use serde_json::json;

use crate::support::Sandbox;

/// Every line of a secret file holds this word, and no other file does.
const VALUE: &str = "sesame";

const PATTERNS: &[&str] = &[
    "limit",
    "MODE",
    "mode",
    "^MODE=",
    "M.DE",
    "MOD",
    "limit|MODE",
    r"limit\|MODE",
    "M(O)DE",
    r"M\(O\)DE",
    "MO+DE",
    r"MO\+DE",
    r"MO\{1,2\}DE",
    "MO{1}DE",
    "[[:upper:]]*=",
    "[]M]ODE",
    r"[\M]ODE",
    r"\<MODE\>",
    r"\w=",
    "$HOME",
    "sesame$",
    "*.ts",
    "RELAY",
];

fn with_secrets() -> Sandbox {
    let sandbox = Sandbox::armed();
    sandbox.write(".git/info/exclude", "vault/\n");
    sandbox.write(".env", "MODE=sesame\nDIR=$HOME/sesame\n");
    sandbox.write("vault/relay.key", "RELAY=sesame\n");
    sandbox.write("docs/samples/credentials.json", "{\"RELAY\": \"sesame\"}\n");
    sandbox
}

/// Tries each pattern in place of the `%` of each command.
fn check(commands: &[&str], patterns: &[&str]) {
    let sandbox = with_secrets();
    let run = |command: &str| sandbox.run(&format!("exec < /dev/null; {command}"));
    let mut faults = Vec::new();
    let mut leaks = 0;
    for (command, pattern) in commands.iter().flat_map(|it| patterns.iter().map(move |p| (it, p))) {
        let filled = |options: &str| command.replace('%', &format!("'{pattern}' {options}"));
        let ran = run(&filled(""));
        let reply = sandbox.show_bash(&filled(""));
        let is_leak = ran.stdout.contains(VALUE);
        // A program that refuses its pattern prints nothing, whatever the hook says.
        if ran.stderr.is_empty() && reply.verdict != if is_leak { "deny" } else { "allow" } {
            faults.push(format!("{}: {reply:?}", filled("")));
        }
        let advice = reply.reason.lines().next().and_then(|line| line.split_once("out with: "));
        if let Some((_, options)) = advice.filter(|_| is_leak) {
            leaks += 1;
            let mended = filled(options.trim_start_matches("the pathspec "));
            if run(&mended).stdout.contains(VALUE) || sandbox.show_bash(&mended).verdict != "allow"
            {
                faults.push(format!("{mended}: is no way out"));
            }
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
    assert!(leaks >= commands.len(), "only {leaks} searches printed a secret");
}

#[test]
fn patterns_against_grep() {
    check(&["grep -r %", "grep -rE %", "grep -rFi %", "grep -rw %"], PATTERNS);
}

#[test]
fn files_against_grep_and_git() {
    let commands = [
        "grep -r --include='*.key' %",
        "grep -r --include='*.json' --include='.e[n]v' %",
        "grep -r --exclude-dir=samples %",
        "grep -rv --exclude-dir=.git %",
        "find . -type f -not -path './vault/*' | xargs grep %",
        "find docs vault -maxdepth 1 -type f | xargs grep %",
        "git grep %",
        "git grep --untracked %",
        "git grep --no-index %",
    ];
    check(&commands, &["limit", "MODE", "RELAY"]);
}

#[test]
#[ignore = "needs ripgrep and ag; see .ci/steps/programs"]
fn against_ripgrep_and_ag() {
    check(&["rg -uu %", "rg -uu -S -w %"], PATTERNS);
    let commands = [
        "rg %",
        "rg --hidden %",
        "rg -u %",
        "rg -g '.env' %",
        "rg -g '*.key' %",
        "rg -g '*' %",
        "rg -uu -g '!vault' %",
        "rg -uu -t json %",
        "rg -uu -T json %",
        "rg -uu --max-depth 2 %",
        "rg % vault",
        "ag %",
        "ag -U %",
        "ag --hidden -U %",
    ];
    check(&commands, &["limit", "MODE", "RELAY"]);
}

#[test]
fn the_hosts_search_tool_is_judged_alike() {
    let sandbox = with_secrets();
    let grep = |input| sandbox.call_in("", "Grep", input);
    grep(json!({"pattern": "MODE", "output_mode": "content"})).is("allow");
    grep(json!({"pattern": "MODE", "glob": ".env", "output_mode": "count"})).is("allow");
    grep(json!({"pattern": "RELAY"})).is("allow");
    grep(json!({"pattern": "RELAY", "output_mode": "content", "type": "ts"})).is("allow");
    grep(json!({"pattern": "relay", "output_mode": "content"})).is("allow");
    grep(json!({"pattern": "relay", "output_mode": "content", "-i": true}))
        .is("deny")
        .says("the glob '!credentials.json'");
    grep(json!({"pattern": "MODE", "glob": "*.ts,.env", "output_mode": "content"})).is("deny");
    grep(json!({"pattern": "other", "path": ".env", "output_mode": "content"})).is("deny");
}

#[test]
fn a_secret_is_found_in_a_large_tree_and_past_an_ignored_one() {
    let sandbox = with_secrets();
    sandbox.sh("mkdir -p docs/pages/a/b/c dist/chunks; (cd docs/pages; seq 2500 | xargs touch)
         echo DEEP=sesame | tee docs/pages/a/b/c/mail.key > dist/chunks/copy.key");
    sandbox.show_bash("rg DEEP").is("deny").says("-g '!mail.key'");
    sandbox.show_bash("rg DEEP -g '!mail.key'").is("allow");
    sandbox.show_bash("grep -r DEEP --exclude=mail.key").is("deny").says("--exclude=copy.key");
}

#[test]
fn a_login_is_found_from_every_place_above_it_and_through_a_link() {
    let sandbox = Sandbox::armed();
    sandbox.write("../.config/gcloud/legacy_credentials.db", "RELAY=sesame\n");
    sandbox.write("../.config/editor/credentials_help.txt", "RELAY\n");
    sandbox.sh("ln -s ~/.config docs/settings");
    for place in ["~/.config/gcloud", "~/.config", "~", "~/.."] {
        sandbox.show_bash(&format!("grep -r RELAY {place}")).is("deny").says("login-file");
    }
    sandbox.show_bash("grep -R RELAY docs").is("deny").says("login-file");
    sandbox.show_bash("grep -r RELAY docs").is("allow");
    sandbox.show_bash("grep -r RELAY ~/.config/editor").is("pass");
}

#[test]
fn a_rule_on_the_middle_of_a_name_is_held_to() {
    let sandbox = Sandbox::new();
    let rule = "[[rule]]\nid = 'pay'\nnames = ['*salar*']\non = ['read']\n";
    sandbox.write("../.config/firegate/config.toml", rule);
    sandbox.write("docs/2026-salaries.csv", "RELAY=sesame\n");
    sandbox.arm();
    sandbox.show_bash("grep -r RELAY docs").is("deny").says("pay:docs/2026-salaries.csv");
    sandbox.show_bash("grep -r Loans docs").is("allow");
}
