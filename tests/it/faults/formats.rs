//! What earlier versions stored, which every later one must open. See
//! `tests/data/formats/README.md`.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{assert_has_every_record, failures, record_files};
use crate::support::Sandbox;

/// The sample repository, with its state in place.
fn sample() -> Sandbox {
    let sandbox = Sandbox::empty();
    let samples = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/formats/1");
    sandbox.sh(&format!(
        "git init -q --template=
         git fast-import --quiet <'{samples}/repository.txt'
         git switch -qf work
         echo mine >>notes.txt
         firegate init --yes --host claude
         rm -r .git/firegate
         cp -R '{samples}/state' .git/firegate"
    ));
    sandbox
}

/// Makes a schema refuse the keys that the binary would pass over.
fn close(schema: &mut Value) {
    if let Value::Object(fields) = schema {
        if fields.get("type").is_some_and(|kind| kind == "object")
            && fields.contains_key("properties")
        {
            fields.entry("additionalProperties").or_insert(false.into());
        }
        fields.values_mut().for_each(close);
    } else if let Value::Array(items) = schema {
        items.iter_mut().for_each(close);
    }
}

#[test]
fn every_kind_of_record_has_a_sample_that_opens_with_all_its_keys() {
    let sandbox = sample();
    assert_has_every_record(&sandbox);
    assert_eq!(failures(&sandbox, ""), [""; 0]);
    let schemas: BTreeMap<_, _> = firegate::cli::schemas().into_iter().collect();
    let check = |name: &str, text: &str| {
        let mut schema = schemas
            .get(&format!("state-{name}"))
            .expect("list it in cli/records.rs")
            .clone()
            .to_value();
        close(&mut schema);
        jsonschema::validate(&schema, &serde_json::from_str(text).unwrap())
            .unwrap_or_else(|fault| panic!("{name}: {fault}"));
    };
    for file in record_files(&sandbox) {
        check(file.rsplit('/').next().unwrap().trim_end_matches(".json"), &sandbox.read(&file));
    }
    sandbox.read(".git/firegate/log.jsonl").lines().for_each(|line| check("log-entry", line));
}

#[test]
fn the_samples_mean_what_they_meant() {
    let sandbox = sample();
    let entries = sandbox.read(".git/firegate/log.jsonl").lines().count();
    assert_eq!(sandbox.sh("firegate log").json()["matching"], entries);
    sandbox.show_write("docs/new.md", "").is("allow");
    sandbox.show_write("fines/rate", "").is("deny").says("LIB-7");
    sandbox.sh("firegate status").says("The manual too").says("Loans renew").says("Looks right");
    sandbox.sh("firegate diff-verify --worktree; firegate context").says("cut short");
    sandbox.sh("firegate issue LIB-7").says("Renew twice.").says("in-flight");
    sandbox.run("firegate preflight LIB-8").exits(3).complains("Not yet");
    // The checkpoint's commit is only in its pack.
    sandbox.sh("firegate rollback thrice --yes");
    assert_eq!(sandbox.read("loans/limit"), "3\n");
    // The config is still the one that was trusted.
    sandbox.sh("firegate scope-disarm; firegate config show").says("paranoid");
    sandbox.sh("firegate doctor").never_says("until trusted");
}
