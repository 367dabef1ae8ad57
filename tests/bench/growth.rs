//! Loads at a usual size and at ten times that. No ratio should pass ten.

use crate::cases::{bash, bash_payload, firegate, write};
use crate::fixtures::{Repo, SMALL, Size};
use crate::timing::{Group, Job};

const LOADS: [fn(usize) -> Job; 10] = [
    tags,
    removal,
    checkout,
    amend,
    after_large_file,
    checkpoint,
    after_start,
    repeated_env,
    new_file,
    stop,
];

pub fn groups() -> Vec<Group> {
    LOADS.iter().map(|load| Group { baseline: load(1), jobs: vec![load(10)] }).collect()
}

fn history(scale: usize) -> Repo {
    let size = Size { files: 5_000, commits: 5_000 * scale, changed: 1 };
    let tags = r#"git rev-list main..work |
        awk 'NR % 25 == 0 { print "create refs/tags/v" NR, $1 }' |
        git update-ref --stdin; git pack-refs --all"#;
    Repo::armed(&format!("history-{scale}"), size, tags)
}

fn tags(scale: usize) -> Job {
    let repo = history(scale);
    let format = format!("%(refname) %(objectname) %(refname) {}", "0".repeat(40));
    let lines = repo.sh(&format!("git for-each-ref --format='{format}' refs/tags")) + "\n";
    let name = format!("`pre-push` of {} tags on {} commits", 200 * scale, 5_000 * scale);
    firegate(&name, &repo, "hook pre-push origin url", "").stdin(&lines)
}

fn amend(scale: usize) -> Job {
    let name = format!("before `git commit --amend`, {} commits", 5_000 * scale);
    bash(&name, &history(scale), "git commit --amend --no-edit", "allow")
}

fn removal(scale: usize) -> Job {
    let count = 300 * scale;
    let untracked =
        format!("mkdir src/drafts; for n in $(seq {count}); do echo $n > src/drafts/$n; done");
    let repo =
        Repo::armed(&format!("untracked-{scale}"), Size { files: count, ..SMALL }, &untracked);
    let dirs = (1..count / 50).map(|dir| format!(" src/d{dir}")).collect::<String>();
    let name = format!("before `rm -rf` of {count} files, with as many untracked");
    bash(&name, &repo, &format!("rm -rf{dirs}"), "allow")
}

fn wide(scale: usize) -> Repo {
    Repo::armed(&format!("wide-{scale}"), Size { files: 10_000 * scale, ..SMALL }, "")
}

fn checkout(scale: usize) -> Job {
    let name = format!("before `git checkout main -- src`, {} files", 10_000 * scale);
    bash(&name, &wide(scale), "git checkout main -- src", "permissionDecision")
}

fn new_file(scale: usize) -> Job {
    let name = format!("denying a new file, {} files", 10_000 * scale);
    write(&name, &wide(scale), "lib/new.ts", 30, "scope-exceeded")
}

fn stop(scale: usize) -> Job {
    let repo = wide(scale);
    let name = format!("a stop, {} files", 10_000 * scale);
    firegate(&name, &repo, "hook claude", "").stdin(&bash_payload(&repo, "Stop", ""))
}

/// With a file of 30 MB times `scale` committed in scope after arming.
fn heavy(scale: usize) -> Repo {
    let repo = Repo::armed(&format!("heavy-{scale}"), SMALL, "");
    repo.sh(&format!(
        "test -e src/data.txt && exit; seq 99999999 | head -c {}000000 > src/data.txt
         git add src; git commit -qm Data; sleep 1; git status > /dev/null",
        30 * scale
    ));
    repo
}

fn after_script(name: &str, repo: &Repo) -> Job {
    let payload = bash_payload(repo, "PostToolUse", "node generate.js");
    firegate(name, repo, "hook claude", "").stdin(&payload)
}

fn after_large_file(scale: usize) -> Job {
    after_script(&format!("after a call, with {} MB committed", 30 * scale), &heavy(scale))
}

fn checkpoint(scale: usize) -> Job {
    let name = format!("`checkpoint`, with {} MB committed", 30 * scale);
    firegate(&name, &heavy(scale), "checkpoint", "checkpoint")
}

fn after_start(scale: usize) -> Job {
    let main = heavy(scale);
    let tree = main.home().join("started");
    if !tree.exists() {
        let made = main.sh("firegate start BENCH-2 --path lib/ --base work > /dev/null
            git worktree list --porcelain | sed -n 's/^worktree //p' | tail -1");
        std::os::unix::fs::symlink(made, &tree).unwrap();
    }
    let name = format!("after a call in a tree from `start`, with {} MB", 30 * scale);
    after_script(&name, &Repo { root: tree })
}

fn repeated_env(scale: usize) -> Job {
    let name = format!("refusing `env` {} times", 5_000 * scale);
    bash(&name, &wide(1), &"env ".repeat(5_000 * scale), "past a limit")
}
