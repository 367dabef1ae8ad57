use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use regex::Regex;

use super::{files_under, root};

/// From the bottom up. A module imports only those that come before it.
const ORDER: &[&str] = &[
    "model", "policy", "scope", "shell", "engine", "os", "git", "store", "config", "http",
    "tracker", "webhook", "saves", "session", "diff", "learn", "fire", "check", "host", "report",
    "confine", "setup", "pipeline", "proof", "parallel", "account", "cli",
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
        (r"\bureq::", &["http"]),
        (r"TrackerKind::", &["tracker"]),
        (r"\bfs::|\benv::var|\bprocess::", &ORDER[PURE.len()..]),
    ];
    for (access, homes) in rules {
        let access = Regex::new(access).unwrap();
        let strays = sources()
            .filter(|(module, _, code)| !homes.contains(&module.as_str()) && access.is_match(code));
        assert_eq!(strays.map(|(_, path, _)| path).collect::<Vec<_>>(), [""; 0], "{access}");
    }
}

type Module = Vec<String>;

/// The paths of `use a::{b, c::{d}};` and the like, each with whether it is re-exported.
fn imports(code: &str) -> Vec<(bool, Module)> {
    let statement = Regex::new(r"(?m)^\s*(pub\S* )?use ([^;]*);").unwrap();
    let innermost = Regex::new(r"([\w:]*)\{([^{}]*)\}").unwrap();
    let mut found = Vec::new();
    for captures in statement.captures_iter(code) {
        let mut text = captures[2].to_owned();
        while text.contains('{') {
            let spread = |group: &regex::Captures| {
                let names = group[2].split(',').map(str::trim).filter(|name| !name.is_empty());
                names.map(|name| format!("{}{name}", &group[1])).collect::<Vec<_>>().join(",")
            };
            text = innermost.replace_all(&text, spread).into_owned();
        }
        for path in text.split(',') {
            let path = path.trim().split(" as ").next().unwrap();
            let parts = path.split("::").filter(|part| *part != "self").map(String::from);
            found.push((captures.get(1).is_some(), parts.collect()));
        }
    }
    found
}

/// The file that defines what `path` names in the file `from`, through any re-exports.
fn defining_file(
    files: &BTreeMap<Module, Vec<(bool, Module)>>,
    from: &Module,
    path: &[String],
) -> Option<Module> {
    let mut file = from.clone();
    for (at, name) in path.iter().enumerate() {
        let child = [&file[..], std::slice::from_ref(name)].concat();
        match name.as_str() {
            "crate" => file.clear(),
            "super" => drop(file.pop()),
            _ if files.contains_key(&child) => file = child,
            _ if at == 0 => return None,
            _ => {
                let passed_on =
                    files.get(&file)?.iter().find(|(_, path)| path.last() == Some(name));
                return passed_on
                    .map_or(Some(file.clone()), |(_, path)| defining_file(files, &file, path));
            }
        }
    }
    Some(file)
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let module = |path: &str| -> Module {
        path.trim_end_matches(".rs")
            .split('/')
            .filter(|part| *part != "mod")
            .map(String::from)
            .collect()
    };
    let files: BTreeMap<_, _> =
        sources().map(|(_, path, code)| (module(&path), imports(&code))).collect();
    let mut needs: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (file, imports) in &files {
        let used = imports.iter().filter(|(is_re_export, _)| !is_re_export);
        let others = used.filter_map(|(_, path)| defining_file(&files, file, path));
        needs.insert(file.clone(), others.filter(|other| other != file).collect());
    }
    assert!(needs.values().map(Vec::len).sum::<usize>() > files.len());
    // What is left once every file that needs no other has been taken away holds a circle.
    while let Some(free) = needs
        .keys()
        .find(|file| needs[*file].iter().all(|other| !needs.contains_key(other)))
        .cloned()
    {
        needs.remove(&free);
    }
    assert_eq!(needs.keys().map(|file| file.join("/")).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn one_file_changes_a_fires_stage() {
    let assignment = Regex::new(r"\b(fire|progress)\.stage = ").unwrap();
    let writers = sources().filter(|(_, _, code)| assignment.is_match(code));
    assert_eq!(writers.map(|(_, path, _)| path).collect::<Vec<_>>(), ["fire/lifecycle.rs"]);
}

/// `rustfmt` leaves comments, strings and macros as they are.
#[test]
fn no_line_is_wider_than_100_columns() {
    let mut wide = Vec::new();
    for path in ["src", "tests"].iter().flat_map(|dir| files_under(&root().join(dir))) {
        if path.extension().is_some_and(|end| end == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.lines().zip(1..).filter(|(line, _)| line.chars().count() > 100);
            wide.extend(lines.map(|(_, number)| format!("{}:{number}", path.display())));
        }
    }
    assert_eq!(wide, [""; 0]);
}
