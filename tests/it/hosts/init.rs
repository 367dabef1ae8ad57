//! `init` and `uninstall`.

use serde_json::{Value, json};

use crate::support::Sandbox;

pub const ALL_HOSTS: &str = "--host claude,codex,gemini,copilot,cursor,opencode";
const DRIFT: &str = "scope-exceeded:src/fines/rate.ts";

/// Every file under the home, with its mode and content, but for git's and firegate's own records.
pub fn files(sandbox: &Sandbox) -> String {
    let list = r"cd ~
        find . \( -name objects -o -name index -o -path '*/.git/firegate' \) -prune -o -print |
          sort |
        while read -r f; do echo $f $(ls -ld $f | cut -c1-10) $(if [ -f $f ]; then cksum < $f
        fi); done";
    sandbox.sh(list).stdout
}

pub fn script(sandbox: &Sandbox, path: &str, body: &str) {
    sandbox.write(path, format!("#!/bin/sh\n{body}\n"));
    sandbox.sh(&format!("chmod +x {path}"));
}

/// Arms a fire, and shows that git stops drift at the commit and at the push, and lets the rest
/// through.
pub fn assert_git_is_guarded(sandbox: &Sandbox) {
    sandbox.arm();
    sandbox.show_bash("./generate");
    sandbox
        .run("echo '// drift' >> src/fines/rate.ts; git commit -qm Drift src/fines/rate.ts")
        .exits(1)
        .complains(DRIFT);
    sandbox
        .run("git commit -qm Drift --no-verify src/fines/rate.ts; git push -q")
        .exits(1)
        .complains(DRIFT);
    sandbox.sh("git reset -q --keep HEAD~
         echo '// work' >> src/loans/due.ts
         git commit -qm Work src/loans/due.ts
         git push -q");
    sandbox.sh("firegate scope-disarm");
}

#[test]
fn only_the_config_is_left_to_commit_and_a_second_run_changes_nothing() {
    let sandbox = Sandbox::new();
    let first = sandbox.sh(&format!("firegate init --yes --format text {ALL_HOSTS}"));
    first
        .says("Commit .firegate.toml")
        .says("people_push_protected")
        .says("trust each firegate hook")
        .says("--codex-rules");
    assert_eq!(sandbox.sh("git status --porcelain -uall").stdout, "?? .firegate.toml\n");
    assert!(
        sandbox.read(".claude/skills/work/SKILL.md")
            == sandbox.read(".agents/skills/work/SKILL.md")
    );
    let schema = sandbox.read(".firegate.toml").lines().next().unwrap().replace("#:schema ", "");
    assert!(sandbox.read(&schema).contains("people_push_protected"));
    let before = files(&sandbox);
    assert_eq!(sandbox.sh("firegate init --yes").json()["kind"], "unchanged");
    assert_eq!(files(&sandbox), before);
    assert_git_is_guarded(&sandbox);
}

#[test]
fn nothing_changes_without_consent() {
    let sandbox = Sandbox::new();
    let before = files(&sandbox);
    sandbox.sh("firegate init --dry-run").says(".claude/settings.local.json");
    sandbox.run("firegate init").exits(2).complains("--yes");
    assert_eq!(files(&sandbox), before);
}

#[test]
fn hosts_are_detected_in_the_project_and_the_home() {
    let sandbox = Sandbox::new();
    let detect = "PATH=$(dirname \"$(command -v firegate)\"):~/bin firegate init --dry-run";
    sandbox.sh("rm CLAUDE.md; mkdir ~/bin; ln -s \"$(command -v git)\" ~/bin");
    assert_eq!(sandbox.sh(detect).json()["hosts"], json!(["claude"]));
    sandbox.sh("mkdir ~/.codex; touch GEMINI.md");
    assert_eq!(sandbox.sh(detect).json()["hosts"], json!(["codex", "gemini"]));
}

#[test]
fn uninstall_gives_back_every_byte() {
    let sandbox = Sandbox::new();
    let theirs = concat!(
        r#"{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"lint"}]}],"#,
        r#""Stop":[]},"env":{"A":"é"}}"#
    );
    sandbox.write(".claude/settings.local.json", format!("\u{feff}{theirs}\r\n"));
    sandbox.write("../dotfiles/gemini.json", "{\n\t\"theme\": \"dark\"\n}");
    sandbox.write(".claude/skills/work/SKILL.md", "My own.\n");
    script(&sandbox, ".git/hooks/pre-commit", "true");
    sandbox.sh("chmod 600 .claude/settings.local.json
             mkdir .gemini
             ln -s ~/dotfiles/gemini.json .gemini/settings.json
             git worktree add -q --detach ../other");
    let before = files(&sandbox);
    sandbox.sh(&format!("firegate init --yes --codex-rules {ALL_HOSTS}"));
    let settings: Value = sandbox.read(".claude/settings.local.json").parse().unwrap();
    assert_eq!(
        (&settings["env"]["A"], &settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]),
        (&json!("é"), &json!("lint"))
    );
    assert!(sandbox.read("../dotfiles/gemini.json").contains("\n\t\"hooks\""));
    assert!(sandbox.read("../other/.gemini/settings.json").contains("firegate hook gemini"));
    assert_eq!(sandbox.read(".claude/skills/work/SKILL.md"), "My own.\n");
    sandbox.sh("firegate uninstall --yes");
    assert_eq!(files(&sandbox), before);
    assert_eq!(sandbox.sh("firegate uninstall").json()["kind"], "unchanged");
}

#[test]
fn uninstall_keeps_what_was_added_since() {
    let sandbox = Sandbox::new();
    sandbox.sh("firegate init --yes --host claude; echo '# Ours.' >> .firegate.toml");
    let mut settings: Value = sandbox.read(".claude/settings.local.json").parse().unwrap();
    settings["model"] = "fast".into();
    settings["hooks"]["Stop"][0]["hooks"]
        .as_array_mut()
        .unwrap()
        .push(json!({"command": "firegate status"}));
    sandbox.write(".claude/settings.local.json", settings.to_string());
    sandbox.sh("firegate uninstall --yes; test -f .firegate.toml");
    let left: Value = sandbox.read(".claude/settings.local.json").parse().unwrap();
    assert_eq!(
        left,
        json!({"hooks": {"Stop": [{"hooks": [{"command": "firegate status"}]}]}, "model": "fast"})
    );
}

#[test]
fn settings_that_do_not_parse_are_reported_and_left() {
    for broken in ["{\"a\": 1,}", "[]", "{\"hooks\": []}", "{\"hooks\": {\"Stop\": 3}}"] {
        let sandbox = Sandbox::new();
        sandbox.write(".claude/settings.local.json", broken);
        sandbox
            .run("firegate init --yes --host claude,codex")
            .exits(1)
            .complains("settings.local.json does not parse");
        assert_eq!(sandbox.read(".claude/settings.local.json"), broken);
        sandbox.sh("test -f .codex/hooks.json -a -x .git/hooks/pre-push");
    }
}

#[test]
fn the_teams_files_change_only_with_shared() {
    let sandbox = Sandbox::new();
    let second = "cd ../second";
    sandbox.write(".gemini/settings.json", "{}\n");
    sandbox.sh("git add -A
         git commit -qm Gemini
         git clone -q . ../second
         firegate init --yes --host gemini
         git diff --quiet");
    sandbox.sh(&format!("{second}; firegate init --yes --host gemini; firegate uninstall --yes"));
    assert!(
        sandbox.read("../.gemini/settings.json").contains("firegate hook gemini"),
        "one repository still needs it"
    );
    sandbox.sh("firegate uninstall --yes; test ! -e ~/.gemini");

    let commit =
        sandbox.sh("firegate init --yes --shared --host gemini,claude").json()["commit"].take();
    for file in [".gemini/settings.json", ".claude/settings.json", ".claude/skills/work/SKILL.md"] {
        assert!(commit.as_array().unwrap().contains(&file.into()), "{file} is not in {commit}");
        sandbox.sh("git status --porcelain -uall").says(file);
    }
}

#[test]
fn an_earlier_hook_keeps_its_name_neighbours_arguments_and_stdin() {
    let sandbox = Sandbox::new();
    script(
        &sandbox,
        ".git/hooks/dispatch",
        r#". "$(dirname "$0")/helper.sh"
            echo "$(basename "$0") $1 $(wc -l | tr -d ' ')" >> "$LOG""#,
    );
    sandbox.write(".git/hooks/helper.sh", "LOG=~/ran\n");
    sandbox.sh("ln -s dispatch .git/hooks/pre-push
         ln -s ../../.git/hooks/dispatch .git/hooks/pre-commit
         firegate init --yes
         firegate init --yes
         git commit -qm Empty --allow-empty
         git push -q
         git push -q");
    assert_eq!(sandbox.read("../ran"), "pre-commit  0\npre-push origin 1\npre-push origin 0\n");
    assert_git_is_guarded(&sandbox);
    sandbox.write(".git/hooks/helper.sh", "echo lint failed >&2; exit 1\n");
    sandbox.run("git commit -qm Empty --allow-empty").exits(1).complains("lint failed");
}

#[test]
fn a_hooks_directory_of_somebody_elses_is_forwarded_to_and_never_written() {
    for (dir, setting) in [
        ("tools/hooks", "git config core.hooksPath tools/hooks"),
        ("../global", "git config --global core.hooksPath '~/global'"),
        ("tools/hooks", "rm -r .git/hooks; ln -s ../tools/hooks .git/hooks"),
    ] {
        let sandbox = Sandbox::new();
        script(&sandbox, &format!("{dir}/pre-commit"), "echo before >> ~/ran");
        script(&sandbox, &format!("{dir}/post-commit"), "echo after >> ~/ran");
        sandbox.sh(setting);
        let before = files(&sandbox);
        sandbox.sh("firegate init --yes --host claude
             firegate doctor
             git commit -qm Empty --allow-empty");
        assert_eq!(sandbox.read("../ran"), "before\nafter\n");
        assert_eq!(sandbox.sh(&format!("ls {dir}")).stdout, "post-commit\npre-commit\n");
        // Setting it again, as a hook manager does, changes nothing.
        sandbox.sh(setting);
        assert_git_is_guarded(&sandbox);
        sandbox
            .run(
                "git worktree add -q ../other -b other
                 cd ../other
                 touch a.pem
                 git add a.pem
                 git commit -m Key",
            )
            .exits(1)
            .complains("a.pem");
        sandbox.sh("firegate uninstall --yes");
        let setup = |files: String| {
            files
                .lines()
                .filter(|line| line.contains("hooks") || line.contains("config "))
                .collect::<String>()
        };
        assert_eq!(setup(files(&sandbox)), setup(before));
    }
}

#[test]
fn a_line_added_to_a_shim_is_never_lost() {
    for command in ["init", "uninstall"] {
        let sandbox = Sandbox::new();
        sandbox.sh(&format!(
            "firegate init --yes
             echo 'make lint' >> .git/hooks/pre-push
             firegate {command} --yes"
        ));
        assert!(sandbox.read(".git/hooks/pre-push.replaced-1").ends_with("make lint\n"));
    }
}

#[test]
fn odd_names_and_a_bare_main_repository_work() {
    let sandbox = Sandbox::new();
    let key = "touch a.pem; git add a.pem; git commit -m Key";
    sandbox.sh(r#"git clone -q --bare . ~/'it'\''s "a" $x #b'
            cd ~/it*
            git worktree add -q ~/tree main
            cd ~/tree/src
        git config core.hooksPath "my 'hooks'"; firegate init --yes --host claude,codex"#);
    sandbox
        .run("cd ~/tree; firegate doctor")
        .complains("codex trust")
        .never_says("has no hook")
        .never_says("git looks for");
    sandbox.run(&format!("cd ~/tree; {key}")).exits(1).complains("a.pem");
}

#[test]
fn forwarding_survives_a_move_of_the_repository() {
    let sandbox = Sandbox::new();
    sandbox.sh("git config core.hooksPath tools/hooks; firegate init --yes");
    sandbox
        .run(
            "cd ..
             mv library moved
             cd moved/src
             touch a.pem
             git add a.pem
             git commit -m Key",
        )
        .exits(1)
        .complains("a.pem");
}

#[test]
fn a_new_session_puts_displaced_git_hooks_back() {
    let sandbox = Sandbox::new();
    sandbox.sh("firegate init --yes; git config core.hooksPath .husky/_");
    sandbox.hook("claude", &sandbox.payload("SessionStart", "", "", Value::Null)).exits(0);
    assert_git_is_guarded(&sandbox);
}

#[test]
fn git_refuses_while_the_binary_is_missing() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir ~/bin
         ln -s \"$(command -v firegate)\" \"$(command -v git)\" ~/bin
         PATH=~/bin firegate init --yes");
    let commit =
        "mkdir -p ~/bare; PATH=~/bare \"$(command -v git)\" commit -qm Empty --allow-empty";
    sandbox.sh(commit);
    sandbox
        .run(&format!("rm ~/bin/firegate; {commit}"))
        .exits(1)
        .complains("firegate is not on the PATH");
}

#[test]
fn the_state_moves_with_its_fire() {
    let sandbox = Sandbox::armed();
    sandbox.run("firegate init --yes --state-dir src").exits(2).complains("not empty");
    sandbox.sh("firegate init --yes --state-dir ../state
         test ! -e .git/firegate -a -f ~/state/fires/main/fire.json");
    sandbox.show_write("docs/fines.md", "").is("deny").says("scope-exceeded");
    assert_eq!(sandbox.sh("firegate init --yes --state-dir ~/state").json()["kind"], "unchanged");
    sandbox
        .sh("firegate init --yes --state-dir .state; git status --porcelain")
        .never_says("?? .state");
    sandbox.show_write("docs/fines.md", "").is("deny").says("scope-exceeded");
}

#[test]
fn the_state_outlasts_the_directory_that_init_ran_in() {
    let sandbox = Sandbox::armed();
    sandbox.sh("mkdir scratch
        (cd scratch; firegate init --yes --state-dir ../../state)
        rmdir scratch");
    sandbox.show_write("docs/fines.md", "").is("deny").says("scope-exceeded");
    assert!(!sandbox.read(".git/info/exclude").contains("state"));
}

#[test]
fn looms_settings_are_imported_once() {
    let sandbox = Sandbox::new();
    sandbox.write(".loom.json", r#"{"git": {"authorBranchPrefix": "dev/"}, "colour": "red"}"#);
    sandbox.sh("firegate init --yes").says("Not carried over").says("colour");
    assert!(sandbox.read(".firegate.toml").contains("branch_prefix = \"dev/\""));
    sandbox.sh("firegate init --yes").never_says("colour");
}

#[test]
fn it_works_before_the_first_commit() {
    Sandbox::empty().sh("git init -q --template=
         firegate init --yes --host claude
         firegate doctor
         git add -A
         git commit -qm Start");
}

#[test]
#[ignore = "needs util-linux's script for a terminal"]
fn on_a_terminal_it_asks_about_the_tracker_and_for_consent() {
    let sandbox = Sandbox::new();
    let answer = |last| {
        format!(
            r"printf 'trello\nLinear\nLIB\ndev/\n\n{last}\n' |
                  script -qec 'firegate init --host claude' /dev/null"
        )
    };
    sandbox.run(&answer("n")).exits(1).says(".git/hooks/pre-push").says("Nothing was changed");
    sandbox.sh(&format!("test ! -e .firegate.toml; {}", answer("y"))).says("firegate is set up");
    let config = sandbox.read(".firegate.toml");
    assert!(
        config.contains(
            "[tracker]\nkind = \"linear\"\nteam = \"LIB\"\n\n[git]\nbranch_prefix = \"dev/\"\n"
        ),
        "{config}"
    );
}

#[test]
fn it_writes_the_workflow_and_keeps_one_that_a_person_has_changed() {
    const FILE: &str = ".github/workflows/firegate.yml";
    let sandbox = Sandbox::new();
    let init = |action: &str| sandbox.run(&format!("firegate init --yes --workflow '{action}'"));
    for wrong in ["acme/firegate", "firegate@v1", "acme/firegate@", "acme/firegate@v1 # x"] {
        init(wrong).exits(2).complains("tag or commit");
    }
    assert!(init("acme/firegate@v1").exits(0).json()["commit"].to_string().contains(FILE));
    init("acme/firegate@v2").exits(0);
    let written = sandbox.read(FILE);
    assert_eq!(written.matches("uses: acme/firegate@v2\n").count(), 2);
    sandbox.write(FILE, written.replace("ubuntu-latest", "ours"));
    init("acme/firegate@v3").exits(1).complains("left as it is");
    assert!(sandbox.read(FILE).contains("ours"));
}

#[test]
fn a_teammate_sets_up_beside_the_teams_hooks_and_leaves_them_behind() {
    let sandbox = Sandbox::new();
    sandbox.sh("firegate init --yes --shared --host claude; git add -A; git commit -qm Team
         git clone -q . ~/mate; cd ~/mate; firegate init --yes --host claude");
    let hooks = |file: &str| {
        let settings = sandbox.read(&format!("../mate/.claude/{file}"));
        serde_json::from_str::<serde_json::Value>(&settings).unwrap()["hooks"].take()
    };
    assert_eq!(hooks("settings.local.json"), hooks("settings.json"));
    sandbox.sh("cd ~/mate; firegate uninstall --yes").says("The team's committed hooks stay");
    assert_eq!(sandbox.sh("git -C ~/mate status --porcelain --ignored").stdout, "");
    sandbox.sh("cd ~/mate; firegate uninstall --yes; test ! -e .claude/settings.json");
}
