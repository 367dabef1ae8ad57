//! A work tree from `start` is ready to work in.

use serde_json::json;

use crate::support::Sandbox;

fn trusting(config: &str) -> Sandbox {
    let sandbox = Sandbox::on_main();
    sandbox.write(".firegate.toml", format!("[worktree]\n{config}\n"));
    sandbox.sh("firegate trust --yes");
    sandbox
}

#[test]
fn start_copies_the_ignored_files_and_then_runs_the_commands() {
    let sandbox = trusting(
        "copy = ['/.env', 'build/keys/', '**/*.log', 'README.md', 'missing', 'loose.txt']
         setup = [
           { run = ['cp', '.env', 'first.log'] },
           { run = ['cp', '../first.log', 'second.log'], dir = 'docs' },
         ]",
    );
    sandbox.write("build/keys/a b*", "key\n");
    sandbox.write("../elsewhere", "linked\n");
    sandbox.sh("chmod 600 .env
         ln -s ../../elsewhere src/run.log
         echo mine | tee loose.txt >> README.md");
    let started = sandbox.sh("firegate start 1 --path src/loans").never_says("MODE=").json();
    assert_eq!(started["kind"], "started");
    assert_eq!(started["setup"]["kind"], "ready");
    assert_eq!(started["setup"]["copied"], json!([".env", "build/keys/a b*", "src/run.log"]));
    let ran = sandbox.sh("cd ~/library-1
         cat docs/second.log src/run.log
         find .env -perm 600
         git status --porcelain");
    assert_eq!(ran.stdout, "MODE=test\nlinked\n.env\n");
}

#[test]
fn nothing_is_copied_or_run_until_it_is_trusted() {
    let sandbox = Sandbox::on_main();
    sandbox.write(
        ".firegate.toml",
        "[worktree]\ncopy = ['.env']\nsetup = [{ run = ['touch', 'ran.log'] }]",
    );
    let started = sandbox.sh("firegate start 1 --path docs").complains("firegate trust");
    assert_eq!(started.json()["setup"]["kind"], "untrusted");
    sandbox.run("cd ~/library-1; firegate prepare").exits(1).complains("firegate trust");
    sandbox.sh("cd ~/library-1; test ! -e .env; test ! -e ran.log");
    sandbox.sh("firegate trust --yes
         cd ~/library-1
         firegate prepare
         ls .env ran.log");
}

#[test]
fn a_failed_set_up_blocks_the_fire_until_it_is_run_again() {
    let sandbox = trusting(
        "copy = ['.env']
         setup = [{ run = ['sh', '-c', 'cat ~/registry'] }, { run = ['touch', 'ran.log'] }]",
    );
    let failed = sandbox.run("firegate start 1 --path docs").exits(4).complains("No such file");
    let setup = failed.complains("library-1 && firegate prepare").json()["setup"].take();
    assert_eq!(setup["kind"], "setup-failed");
    assert_eq!(setup["commands"].as_array().unwrap().len(), 1);
    sandbox.sh("firegate list --format text").says("blocked").says("firegate prepare");
    sandbox.show_bash("cd {home}/library-1 && firegate prepare").is("allow");

    sandbox.sh("touch ~/registry
         cd ~/library-1
         echo PORT=2 > .env
         firegate prepare
         ls ran.log");
    assert_eq!(sandbox.read("../library-1/.env"), "PORT=2\n");
    sandbox.sh("firegate list --format text").never_says("blocked");
}

#[test]
fn each_fault_of_the_config_is_named() {
    for (config, cause) in [
        ("setup = [{ run = ['npm ci'] }]", "no shell reads them"),
        ("setup = [{ run = ['true'], dir = 'web' }]", "no directory web"),
        ("setup = [{ run = ['sleep', '60'], timeout = '50ms' }]", "timed out"),
        ("copy = ['../issue.md']", "outside repository"),
        ("copy = ['dist']", "more than 1000 files or 64 MiB"),
    ] {
        let sandbox = trusting(config);
        let large = std::fs::File::create(sandbox.repo.join("dist/large")).unwrap();
        large.set_len(65 << 20).unwrap();
        sandbox.run("firegate start 1 --path docs").exits(4).complains(cause);
    }
    trusting("").run("firegate prepare").exits(2).complains("main checkout");
}

#[test]
fn a_secret_is_not_put_where_git_would_see_it_or_outside_the_tree() {
    let sandbox =
        trusting("copy = ['.env', 'conf/dev.log']\nsetup = [{ run = ['touch', 'made'] }]");
    sandbox.sh("git worktree add -q --detach ~/other
         mkdir conf ~/outside
         touch conf/dev.log
         cd ~/other
         echo '*.log' > .gitignore
         ln -s ~/outside conf");
    sandbox
        .sh("cd ~/other
             firegate prepare
             test ! -e .env
             rmdir ~/outside")
        .complains(".env was not copied")
        .complains("conf/dev.log was not copied")
        .complains("the set-up changed made");
}

#[test]
fn cleanup_removes_a_tree_with_its_copies_and_firegates_own_files() {
    let sandbox =
        trusting("copy = ['.env']\nsetup = [{ run = ['mkdir', '-p', 'node_modules/pad'] }]");
    sandbox.write(".claude/settings.local.json", r#"{"permissions": {"allow": ["Bash(ls)"]}}"#);
    sandbox.sh("firegate init --yes --host claude
         firegate start 1 --path docs
         firegate cleanup 1 --remove-worktree
         test ! -e ~/library-1");
}

#[test]
fn init_proposes_what_the_lock_files_call_for() {
    let sandbox = Sandbox::on_main();
    sandbox.sh("mkdir api web
         touch api/uv.lock api/poetry.lock api/.env web/yarn.lock web/.yarnrc.yml dist/yarn.lock");
    sandbox.sh("firegate init --yes --host claude").says("firegate trust");
    let config: toml::Table = toml::from_str(&sandbox.read(".firegate.toml")).unwrap();
    assert_eq!(
        json!(config["worktree"]),
        json!({"copy": [".env", "api/.env"], "setup": [
            {"run": ["npm", "ci"]},
            {"run": ["uv", "sync", "--frozen"], "dir": "api"},
            {"run": ["yarn", "install", "--immutable"], "dir": "web"},
        ]})
    );
    sandbox.sh("firegate trust --yes; firegate init --yes").never_says("[worktree]");

    sandbox.write(".firegate.toml", "# Ours\n");
    sandbox.sh("firegate init --yes --format text").says("[worktree]\ncopy = [");
    assert_eq!(sandbox.read(".firegate.toml"), "# Ours\n");
}
