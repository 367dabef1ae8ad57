//! What travels with an in-scope change. Each mapping's own examples cover its paths.

use super::edit;
use crate::support::Sandbox;

#[test]
fn a_barrel_takes_exports_but_no_logic() {
    let sandbox = Sandbox::armed();
    let barrel = "src/text/index.ts";
    let old = "export * from './wrap'";
    edit(&sandbox, barrel, old, &format!("{old}\nexport {{\n  separator,\n}} from './slug'"))
        .is("allow");
    edit(&sandbox, barrel, old, &format!("{old}\nexport const tries = 3"))
        .is("deny")
        .says("only its imports");
    edit(&sandbox, barrel, "text that is not there", "run()").is("pass");
    sandbox.show_bash("echo \"export * from './slug'\" >> src/text/index.ts").is("pass");
    edit(&sandbox, "src/fines/index.ts", "rate", "slug").is("deny");
}

#[test]
fn collateral_is_deleted_only_with_its_owner() {
    let sandbox = Sandbox::armed();
    for command in [
        "rm tests/text/slug.test.ts",
        "rm README.md src/text/slug.ts",
        "rm src/text/{index,slug}.ts",
    ] {
        sandbox.show_bash(command).is("deny").says("only together with");
    }
    sandbox.show_bash("rm tests/loans/renew.test.ts src/loans/due.ts").is("deny");
    sandbox.show_bash("rm tests/text/slug.test.ts src/text/slug.ts").is("allow");
    sandbox.sh("git rm -q src/text/slug.ts");
    sandbox.show_bash("rm tests/text/slug.test.ts").is("allow");
}

#[test]
fn a_flat_test_needs_its_source_to_exist_in_a_scoped_directory() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir -p shop/api
         touch shop/api/cart.py shop/tax.py
         git add -A
         git commit -qm Shop
         firegate scope-arm LIB-7 --path shop/api/");
    sandbox.show_write("tests/test_cart.py", "x").is("allow");
    sandbox.show_write("tests/test_tax.py", "x").is("deny");
}

#[test]
fn only_a_new_changeset_travels() {
    let sandbox = Sandbox::on_main();
    sandbox.write(".changeset/old.md", "Old\n");
    sandbox.sh("git add -A
         git commit -qm Changeset
         git push -q
         git switch -qc work");
    sandbox.arm();
    sandbox.show_write(".changeset/old.md", "x").is("deny");
    sandbox.show_write(".changeset/new.md", "x").is("allow");
    sandbox.write(".changeset/new.md", "New\n");
    edit(&sandbox, ".changeset/new.md", "New", "Newer").is("allow");
}

#[test]
fn a_lock_follows_a_nested_manifest_only_in_a_workspace() {
    for (root_manifest, verdict, exit) in
        [("{}", "deny", 6), (r#"{"workspaces": ["web"]}"#, "allow", 0)]
    {
        let sandbox = Sandbox::on_main();
        sandbox.write("package.json", root_manifest);
        sandbox.write("web/package.json", "{}");
        sandbox.sh("git add -A
             git commit -qm Web
             git push -q
             git switch -qc work
             firegate scope-arm LIB-7 --path web/");
        sandbox.show_bash("echo >> package-lock.json").is(verdict);
        sandbox
            .run("echo >> package-lock.json; git commit -qam Lock; firegate diff-verify")
            .exits(exit);
    }
}
