use std::collections::BTreeSet;
use std::fs;

use regex::Regex;

use super::{files_under, root};

/// From the bottom up. A module imports only those that come before it.
const ORDER: [&str; 17] = [
    "model", "policy", "scope", "shell", "engine", "os", "git", "store", "config", "tracker",
    "host", "gate", "report", "inspect", "setup", "pipeline", "cli",
];
const PURE: [&str; 5] = ["model", "policy", "scope", "shell", "engine"];

/// Each source file's module, path and code, less its unit tests and comments.
fn sources() -> impl Iterator<Item = (String, String, String)> {
    let src = root().join("src");
    files_under(&src)
        .into_iter()
        .filter(|path| path.extension().is_some_and(|end| end == "rs"))
        .filter_map(move |path| {
            let relative = path.strip_prefix(&src).unwrap().to_str().unwrap().to_owned();
            let text = fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            let code: Vec<_> = code.filter(|line| !line.trim_start().starts_with("//")).collect();
            let module =
                relative.split_once('/').filter(|_| !relative.ends_with("/tests.rs"))?.0.to_owned();
            Some((module, relative, code.join("\n")))
        })
}

#[test]
fn imports_point_down() {
    let rank = |module: &str| {
        ORDER.iter().position(|name| *name == module).unwrap_or_else(|| panic!("place {module}"))
    };
    let import = Regex::new(r"\bcrate::(\w+|\{[^;]*\};)").unwrap();
    let word = Regex::new(r"(?:^|[{,]\s*)([a-z_]+)").unwrap();
    let mut upward = BTreeSet::new();
    for (module, path, code) in sources() {
        for found in import.captures_iter(&code) {
            let names = word.captures_iter(&found[1]).map(|name| name[1].to_owned());
            let higher =
                names.filter(|name| ORDER.contains(&name.as_str()) && rank(name) > rank(&module));
            upward.extend(higher.map(|name| format!("{path} imports {name}")));
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn each_kind_of_access_has_one_home() {
    let rules = [
        (r#"\bgix::|Command::new\("git"\)"#, &["git"][..]),
        (r"\bshuck_", &["shell"]),
        (r"\bureq::", &["tracker"]),
        (r"\bfs::|\benv::var|\bprocess::", &ORDER[PURE.len()..]),
    ];
    for (access, homes) in rules {
        let access = Regex::new(access).unwrap();
        let strays = sources()
            .filter(|(module, _, code)| !homes.contains(&module.as_str()) && access.is_match(code));
        assert_eq!(strays.map(|(_, path, _)| path).collect::<Vec<_>>(), [""; 0], "{access}");
    }
}
