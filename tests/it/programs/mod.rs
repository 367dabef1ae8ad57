//! What programs do, as verdicts of the pre-tool hook.

mod searches;

use serde_json::json;

use crate::support::{Sandbox, check_cases};

#[test]
fn readers() {
    check_cases("programs-readers");
}

#[test]
fn secrets() {
    check_cases("secrets");
}

#[test]
fn local_code() {
    check_cases("local-code");
}

#[test]
fn irreversible_acts() {
    check_cases("irreversible");
}

#[test]
fn inline_code() {
    check_cases("inline-code");
}

#[test]
fn script_bodies() {
    check_cases("script-bodies");
}

#[test]
fn inline_code_past_a_limit_is_a_persons_to_judge() {
    let sandbox = Sandbox::new();
    let loops = "for a in [1, 2, 3, 4, 5, 6, 7, 8]:\n";
    let nested: String = (0..12).map(|depth| " ".repeat(depth) + loops).collect();
    for (code, verdict) in [
        ("a = 1\n".repeat(200_000), "ask"),
        (format!("{}1{}", "[".repeat(5_000), "]".repeat(5_000)), "ask"),
        (nested + &" ".repeat(12) + "pass", "ask"),
        ("a = 1\n".repeat(10_000), "pass"),
        (format!("a = 'a'{}", " + 'a'".repeat(2_000)), "pass"),
        (format!("a = 'a'\n{}", "a = a + a\n".repeat(100)), "pass"),
    ] {
        let command = format!("python3 <<'EOF'\n{code}\nEOF");
        let reply = sandbox.call_in("", "Bash", json!({"command": command}));
        assert_eq!(reply.verdict, verdict, "{}", &code[..40]);
    }
}

#[test]
fn a_servers_tool_that_destroys_is_a_persons_to_allow() {
    let sandbox = Sandbox::new();
    let repo = json!({"owner": "o", "repo": "r"});
    for (tool, input, verdict) in [
        ("github__delete_repository", &repo, "ask"),
        ("github__delete_branch_protection", &repo, "ask"),
        ("github__update_repository", &json!({"private": false}), "ask"),
        ("github__update_repository", &json!({"private": true}), "pass"),
        ("github__delete_project_item", &repo, "pass"),
        ("neon__delete_project", &json!({}), "ask"),
        ("supabase__execute_sql", &json!({"query": "truncate loans"}), "ask"),
        ("supabase__execute_sql", &json!({"query": "select 'truncate loans'"}), "pass"),
        ("gitlab__create_note", &json!({"body": "/label ~automation:merge-ok"}), "deny"),
        ("gitlab__create_note", &json!({"body": "/label ~bug"}), "pass"),
    ] {
        let reply = sandbox.call_in("", &format!("mcp__{tool}"), input.clone());
        assert_eq!(reply.verdict, verdict, "{tool} {input}");
    }
}

#[test]
fn writers() {
    check_cases("programs-writers");
}

#[test]
fn searches_that_act() {
    check_cases("programs-find");
}

#[test]
fn wrappers_and_remote_code() {
    check_cases("programs-wrappers");
}

#[test]
fn routine_tools() {
    check_cases("programs-routine");
}

#[test]
fn outsized_arguments_are_not_approved() {
    let sandbox = Sandbox::armed();
    for command in [
        format!("yarn {}test", "workspaces ".repeat(20_000)),
        format!("find . {}-delete", "! ".repeat(20_000)),
        format!("find . -name '{}' -delete", "[".repeat(200_000)),
        format!("sed '{}e' README.md", "p;".repeat(200_000)),
        format!("echo {} | xargs -I% touch {}", "a".repeat(100_000), "%".repeat(100_000)),
    ] {
        let reply = sandbox.call_in("", "Bash", json!({ "command": command }));
        assert!(
            ["pass", "ask"].contains(&reply.verdict.as_str()),
            "{}: {}",
            &command[..20],
            reply.verdict
        );
    }
}

/// The tables restate firegate's own command line, so each subcommand and option is tried on them.
#[test]
fn every_subcommand_of_firegate_is_described() {
    let sandbox = crate::support::Sandbox::armed();
    let cli = <firegate::cli::Cli as clap::CommandFactory>::command();
    for command in cli.get_subcommands().filter(|command| !command.is_hide_set()) {
        let name = command.get_name();
        let said = sandbox.run(&format!("firegate explain --command 'firegate {name}'")).stdout;
        let is_left_out = said.contains("is not a subcommand that an agent needs");
        assert_eq!(is_left_out, ["hook", "reject"].contains(&name), "{name}: {said}");
    }
    let table: toml::Table =
        include_str!("../../../policies/programs/firegate.toml").parse().unwrap();
    for option in table["options"]["firegate-own"].as_str().unwrap().split_whitespace() {
        let long = option.split(['=', '!']).next().unwrap().rsplit("--").next().unwrap();
        let mut arguments = cli.get_subcommands().flat_map(clap::Command::get_arguments);
        match arguments.find(|argument| argument.get_long() == Some(long)) {
            Some(argument) => {
                assert_eq!(argument.get_action().takes_values(), option.contains('='))
            }
            None => assert!(["help", "version"].contains(&long), "{option} is no option"),
        }
    }
}
