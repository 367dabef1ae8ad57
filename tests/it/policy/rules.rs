use super::configured;
use crate::support::Sandbox;

#[test]
fn a_command_rule_sees_through_wrappers_but_not_into_text() {
    let sandbox = configured(
        "[[rule]]\nid = 'no-apply'\ncommand = 'terraform apply'\nmessage = 'Plans only.'\n",
    );
    for command in [
        "terraform apply",
        "cd infra && sudo env TF_LOG=1 timeout 60 /opt/terraform -chdir=prod apply -auto-approve",
        "bash -c 'verb=apply; terraform $verb'",
    ] {
        sandbox.show_bash(command).is("deny").says("no-apply").says("Plans only.");
    }
    for command in ["terraform plan", "echo terraform apply", "git commit -m 'terraform apply'"] {
        sandbox.show_bash(command).is("pass");
    }
}

#[test]
fn one_change_gets_one_rule_id_at_all_four_checkpoints() {
    let sandbox = configured(
        "[[rule]]\nid = 'no-print'\nadded = 'console\\.log'\npaths = ['src/']\n[[rule]]\nid = \
         'frozen'\npaths = ['src/loans/due.ts']\n",
    );
    sandbox.sh("firegate init --yes");
    sandbox.arm();
    let token = ["AKIA", "Q7RZ3MT5WX2BN6KD\n"].concat();
    for (path, content, heading) in [
        ("src/loans/new.ts", "run()\nconsole.log(1)\n", "no-print:src/loans/new.ts:2"),
        ("src/loans/due.ts", "changed\n", "frozen:src/loans/due.ts"),
        ("src/loans/new.ts", &token, "provider-token:src/loans/new.ts:1"),
        ("src/fines/rate.ts", "changed\n", "scope-exceeded:src/fines/rate.ts"),
        ("CLAUDE.md", "changed\n", "agent-instructions:CLAUDE.md"),
    ] {
        let wording = sandbox
            .show_write(path, content)
            .is("deny")
            .says(heading)
            .reason
            .replace("firegate: ", "");
        let wording = wording.lines().next().unwrap();
        sandbox.write(path, content);
        let after = sandbox.payload(
            "PostToolUse",
            "",
            "Bash",
            serde_json::json!({"command": "./generate"}),
        );
        sandbox.hook("claude", &after).says(heading).never_says(token.trim());
        sandbox
            .run(&format!("git add {path}; git commit -qm Work"))
            .exits(1)
            .complains(wording)
            .never_says(token.trim());
        sandbox.sh("git commit -qm Work --no-verify");
        sandbox.run("git push -q origin HEAD").exits(1).complains(heading).never_says(token.trim());
        sandbox.run("firegate diff-verify").exits(6).complains(wording).never_says(token.trim());
        sandbox.sh(&format!("git reset -q HEAD~1; git checkout -q -- {path} || rm {path}"));
    }
    sandbox.show_write("docs/loans.md", "console.log(1)\n").is("allow");
}

#[test]
fn a_false_alarm_has_a_way_out_that_only_a_person_can_take() {
    let key = ["-----BEGIN RSA ", "PRIVATE KEY-----\n", &"MIIE".repeat(16), "\n"].concat();
    let sandbox = configured(
        "[[waiver]]\nrule = 'private-key'\npaths = ['src/loans/fixtures/']\nreason = 'Test keys'\n",
    );
    sandbox.arm();
    sandbox.show_write("src/loans/fixtures/key.txt", &key).is("allow");
    sandbox.show_write("src/loans/key.txt", &key).is("deny").says("private-key");

    let waive =
        "firegate scope-widen --path src/loans/key.txt --waive private-key --reason fixture";
    sandbox.show_bash(waive).is("ask");
    sandbox.show_bash("echo '[[waiver]]' >> .firegate.toml").is("deny");
    sandbox.sh(waive);
    sandbox.show_write("src/loans/key.txt", &key).is("allow");
}

#[test]
fn a_team_maps_its_own_collateral_and_headings() {
    let sandbox = configured(
        "[scope]\nheadings = ['Umfang']\n[rules]\noff = ['readme']\n[[collateral]]\nid = \
         'story'\npaths = ['stories/<dir>/<name>.mdx']\nowners = ['src/<dir>/<name>.ts']\n",
    );
    sandbox.write("../issue.md", "## Umfang\n- `src/text/slug.ts`\n");
    sandbox.arm();
    sandbox.show_write("stories/text/slug.mdx", "x").is("allow");
    sandbox.show_write("stories/text/wrap.mdx", "x").is("deny");
    sandbox.show_write("README.md", "x").is("deny");
}

#[test]
fn policy_test_reports_each_wrong_example() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".firegate.toml",
        "[[rule]]\nid = 'no-apply'\ncommand = 'terraform apply'\nexamples = { matches = ['env \
         terraform apply', 'tofu apply'], passes = ['terraform plan; touch ran'] }\n[[rule]]\nid \
         = 'infra'\npaths = ['infra/**']\nexamples.passes = ['infra/main.tf']\n",
    );
    let report = sandbox.run("firegate policy test").exits(4).json();
    let failed: Vec<_> =
        report["failures"].as_array().unwrap().iter().map(|failure| &failure["example"]).collect();
    assert_eq!(failed, ["tofu apply", "infra/main.tf"]);
    assert!(!sandbox.repo.join("ran").exists());
}
