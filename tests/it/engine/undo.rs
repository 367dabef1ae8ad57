//! Drift can always be undone, and a person's work is never lost.

use super::edit;
use crate::support::{Reply, Sandbox};

fn way_back(reply: &Reply) -> &str {
    reply
        .reason
        .split_once("To get it back: ")
        .unwrap_or_else(|| panic!("{reply:?}"))
        .1
        .lines()
        .next()
        .unwrap()
}

#[test]
fn an_undo_is_approved_and_what_it_discards_can_be_had_back() {
    let sandbox = Sandbox::armed();
    for (path, undo) in [
        ("CLAUDE.md", "git restore CLAUDE.md"),
        ("odd name.txt", "rm 'odd name.txt'"),
        ("docs/fines.md", "git restore docs"),
    ] {
        sandbox.write(path, "edited meanwhile\n");
        let reply = sandbox.show_bash(undo).is("allow");
        sandbox.sh(undo);
        sandbox.sh(way_back(&reply));
        assert_eq!(sandbox.read(path), "edited meanwhile\n");
    }
}

#[test]
fn an_edit_may_put_the_old_content_back_and_nothing_else() {
    let sandbox = Sandbox::armed();
    sandbox.write("src/fines/rate.ts", "export const cents = 99\n");
    edit(&sandbox, "src/fines/rate.ts", "99", "20").is("allow");
    edit(&sandbox, "src/fines/rate.ts", "99", "21").is("deny");
    sandbox.show_bash("rm src/fines/rate.ts").is("deny");
}

#[test]
fn committed_drift_is_restored_from_the_base_only() {
    let sandbox = Sandbox::armed();
    sandbox.sh("echo 1 >> docs/fines.md
         git commit -qam One
         echo 2 >> docs/fines.md
         git commit -qam Two");
    sandbox.show_bash("git checkout main -- docs/fines.md").is("allow");
    sandbox.show_bash("git checkout HEAD~1 -- docs/fines.md").is("deny");
}

#[test]
fn a_persons_changes_are_neither_discarded_nor_swept_in() {
    let sandbox = Sandbox::new();
    sandbox
        .sh("echo mine | tee -a src/fines/rate.ts src/loans/due.ts src/loans/idea.ts 'to do.txt'");
    sandbox.arm();
    for command in ["git restore src/loans/due.ts", "git checkout -- src", "rm src/loans/idea.ts"] {
        sandbox.show_bash(command).is("deny").says("persons-work");
    }
    sandbox.show_bash("git add -A").is("deny").says("leave out: src/fines/rate.ts 'to do.txt'");
    sandbox.show_bash("git commit -am Work").is("deny").says("src/fines/rate.ts");
    sandbox.show_bash("git add src/loans && git restore --staged .").is("allow");
    sandbox.show_write("src/loans/due.ts", "mine\nmore\n").is("allow");
    sandbox.show_write("src/loans/due.ts", "more\n").is("ask").says("persons-work");
}
