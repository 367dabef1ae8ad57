//! The files that are made from the code. `UPDATE=1 cargo test generated` rewrites them.

use std::collections::BTreeMap;
use std::{env, fs};

use super::{files_under, root};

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
