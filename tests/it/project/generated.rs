//! The files that are made from the code. `UPDATE=1 cargo test generated` rewrites them.

use std::collections::BTreeMap;
use std::{env, fs};

use super::{files_under, root};
use crate::support::Sandbox;

#[test]
fn the_schemas_and_the_command_reference_are_current() {
    let schemas = firegate::cli::schemas().into_iter().map(|(name, schema)| {
        (
            root().join(format!("schema/{name}.json")),
            serde_json::to_string_pretty(&schema).unwrap() + "\n",
        )
    });
    let wanted: BTreeMap<_, _> =
        schemas.chain([(root().join("docs/commands.md"), firegate::cli::reference())]).collect();
    if env::var_os("UPDATE").is_some() {
        let _ = fs::remove_dir_all(root().join("schema"));
        fs::create_dir(root().join("schema")).unwrap();
        wanted.iter().for_each(|(path, text)| fs::write(path, text).unwrap());
    }
    let paths = wanted.keys().cloned().chain(files_under(&root().join("schema")));
    let stale: Vec<_> =
        paths.filter(|path| fs::read_to_string(path).ok().as_ref() != wanted.get(path)).collect();
    assert!(stale.is_empty(), "run `UPDATE=1 cargo test generated` for {stale:#?}");
}

#[test]
fn reports_fit_their_schemas() {
    let schemas: BTreeMap<_, _> = firegate::cli::schemas().into_iter().collect();
    let sandbox = Sandbox::on_main();
    sandbox.write(".firegate/issues/LIB-7.md", crate::support::DESCRIPTION);
    sandbox.write(".firegate.toml", "[[gate]]\nname = 'test'\nrun = ['true']\n");
    sandbox.sh("git add -A; git commit -qm Issue; git push -q; git switch -qc work");
    for (schema, arguments) in [
        ("init", "init --yes"),
        ("doctor", "doctor"),
        ("trust", "trust --yes"),
        ("preflight", "preflight LIB-7"),
        ("scope-arm", "scope-arm LIB-7"),
        ("scope-widen", "scope-widen --path docs/ --reason More"),
        ("status", "status"),
        ("diff-verify", "diff-verify"),
        ("explain", "explain --command 'rm -r src; ls'"),
        ("config-show", "config show"),
        ("policy-list", "policy list"),
        ("verify", "verify"),
        ("context", "context"),
        ("list", "list"),
        ("log", "log"),
        ("cleanup", "cleanup LIB-7"),
        ("scope-disarm", "scope-disarm"),
        ("error", "scope-arm LIB-404"),
    ] {
        let report = sandbox.run(&format!("firegate {arguments}")).json();
        let validator = jsonschema::validator_for(schemas[schema].as_value()).unwrap();
        let faults: Vec<_> =
            validator.iter_errors(&report).map(|fault| fault.to_string()).collect();
        assert!(faults.is_empty(), "{arguments}: {faults:?}");
    }
}
