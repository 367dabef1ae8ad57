//! Large input is judged, and input past a limit is refused.

use crate::support::Sandbox;

#[test]
fn large_commands_are_ordinary() {
    let sandbox = Sandbox::armed();
    let body = "call(a, (b)) // it's \"text\" $HOME\n".repeat(32_000);
    for script in [
        format!("cat > src/loans/big.ts <<'EOF'\n{body}EOF"),
        format!("cat > src/loans/big.ts <<EOF\n{body}EOF"),
        format!("git commit -m \"$(cat <<'EOF'\n{body}EOF\n)\""),
        "echo a && ".repeat(500) + "ls",
        "for i in {1..20000}; do echo $i; done".into(),
    ] {
        sandbox.show_bash(&script).is("allow");
    }
}

#[test]
fn deep_nesting_is_refused() {
    let sandbox = Sandbox::armed();
    let pairs = [
        ("echo $(", ")"),
        ("( ", " )"),
        ("{ ", "; }"),
        ("echo ${a:-", "}"),
        ("echo \"$(", ")\""),
        ("echo $((", "))"),
        ("if a; then ", "; fi"),
        ("eval ", ""),
        ("command ", ""),
        ("env ", ""),
        ("a && ", ""),
    ];
    for (open, close) in pairs {
        let reply = sandbox.show_bash(&format!("{}ls{}", open.repeat(5_000), close.repeat(5_000)));
        assert!(
            reply.verdict == "deny" && reply.reason.contains("past a limit"),
            "{open}: {reply:?}"
        );
    }
    for open in ["$(", "$((", "((", "${a:-", "[[ ( ", "\"$(", "<(", "a=("] {
        let reply = sandbox.show_bash(&open.repeat(5_000));
        assert!(["ask", "deny"].contains(&reply.verdict.as_str()), "{open}: {reply:?}");
    }
}

#[test]
fn runaway_expansion_is_refused() {
    let sandbox = Sandbox::armed();
    let doubling: String =
        (1..40).map(|level| format!("f{level}() {{ f{0}; f{0}; }}; ", level - 1)).collect();
    for script in [
        "echo {1..9999999999}".to_owned(),
        format!("echo {}", "{a,b}".repeat(40)),
        format!("a=x; {}", "a=$a$a; ".repeat(60)),
        format!("a=(x); {}", "a=(\"${a[@]}\" \"${a[@]}\"); ".repeat(60)),
        format!("f0() {{ :; }}; {doubling} f39"),
        ":\n".repeat(60_000),
    ] {
        sandbox.show_bash(&script).is("deny").says("past a limit");
    }
}
