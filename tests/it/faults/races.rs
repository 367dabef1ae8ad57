//! Many processes that change the same records at once.

use serde_json::json;

use super::{busy, failures};

const RIVALS: usize = 8;

#[test]
fn no_update_is_lost_and_no_hook_meets_half_a_record() {
    let sandbox = &busy();
    sandbox.write("fines/rate", "2\n");
    let undo = &sandbox.payload(
        "BeforeTool",
        "",
        "run_shell_command",
        json!({"command": "git restore fines/rate"}),
    );
    std::thread::scope(|threads| {
        for rival in 0..RIVALS {
            for script in [
                format!("firegate scope-widen --path rival-{rival}/ --reason More"),
                format!("firegate checkpoint rival-{rival}"),
                format!("firegate review --pass --reviewer rival-{rival}"),
                format!("echo rival-{rival} | firegate comment LIB-7 --from -"),
            ] {
                threads.spawn(move || sandbox.sh(&script));
            }
            threads.spawn(|| sandbox.show_bash("touch loans/new").is("allow"));
            threads
                .spawn(|| sandbox.show_bash("touch fines/new").is("deny").says("scope-exceeded"));
            threads.spawn(|| sandbox.hook("gemini", undo).never_says("deny"));
        }
    });
    for record in
        ["fires/main/fire", "fires/main/reviews", "trees/main/checkpoints", "issues/LIB-7/comments"]
    {
        let stored = sandbox.read(&format!(".git/firegate/{record}.json"));
        assert!((0..RIVALS).all(|rival| stored.contains(&format!("rival-{rival}"))), "{stored}");
    }
    // One note was held before.
    assert_eq!(
        sandbox.read(".git/firegate/trees/main/notes.json").matches("is saved").count(),
        RIVALS + 1
    );
    assert_eq!(failures(sandbox, ""), [""; 0]);
}

#[test]
fn of_many_armings_of_one_work_tree_one_wins_whole() {
    let sandbox = &busy();
    sandbox.sh("firegate scope-disarm");
    let arm = |rival| {
        sandbox.run(&format!("firegate scope-arm RIVAL-{rival} --path rival-{rival}/")).code
    };
    let codes: Vec<_> = std::thread::scope(|threads| {
        let runs: Vec<_> = (0..RIVALS).map(|rival| threads.spawn(move || arm(rival))).collect();
        runs.into_iter().map(|run| run.join().unwrap()).collect()
    });
    assert_eq!(codes.iter().filter(|code| **code == 3).count(), RIVALS - 1, "{codes:?}");
    let winner = codes.iter().position(|code| *code == 0).unwrap();
    sandbox.show_write(&format!("rival-{winner}/a"), "").is("allow");
}
