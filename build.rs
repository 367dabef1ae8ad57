//! Checks the TOML in `policies/` and embeds it as JSON entries, so that a hook parses only the
//! entries that its call needs.

#[path = "src/shell/table/check.rs"]
mod check;
#[expect(dead_code, reason = "the build reads the tables, and only the crate acts on them")]
#[path = "src/shell/table/notation.rs"]
mod notation;
#[path = "src/policy/subject.rs"]
mod subject;

use std::collections::{BTreeSet, HashMap};
use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use check::Tables;
use serde_json::{Map, Value};
use subject::Subject;

type Outcome<T> = Result<T, Box<dyn Error>>;
type Table = Map<String, Value>;

fn main() -> Outcome<()> {
    println!("cargo::rerun-if-changed=policies");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let words = files("policies/languages")?.into_iter().map(|file| constants(&file));
    fs::write(out.join("words.rs"), words.collect::<Outcome<String>>()?)?;
    fs::write(out.join("packs.rs"), packs()?)?;
    fs::write(out.join("places.rs"), constants(Path::new("policies/confine/places.toml"))?)?;
    println!("cargo::rustc-check-cfg=cfg(can_confine)");
    let has_filter = ["x86_64", "aarch64"].contains(&env::var("CARGO_CFG_TARGET_ARCH")?.as_str());
    if has_filter && env::var("CARGO_CFG_TARGET_OS")? == "linux" {
        println!("cargo::rustc-cfg=can_confine");
    }
    let target = env::var("TARGET")?;
    if target.ends_with("-linux-gnu") && target == env::var("HOST")? {
        link_for_a_quick_start()?;
    }
    Ok(fs::write(out.join("programs.rs"), programs()?)?)
}

/// A hook spends a quarter of its time being loaded. Only this machine's libraries are known, so a
/// cross-build does without.
fn link_for_a_quick_start() -> Outcome<()> {
    // What `-static-libgcc` does for C: one library less to load.
    println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    // Packed relocations take 10 KB in place of 800. glibc reads them from 2.36 on.
    let glibc = Command::new("getconf").arg("GNU_LIBC_VERSION").output();
    let glibc = glibc.map(|output| output.stdout).unwrap_or_default();
    let minor = str::from_utf8(&glibc)?.split('.').nth(1).and_then(|it| it.trim().parse().ok());
    if minor >= Some(36_u32) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    Ok(())
}

/// The TOML files in `dir`, by name.
fn files(dir: &str) -> Outcome<Vec<PathBuf>> {
    let mut paths =
        fs::read_dir(dir)?.map(|entry| Ok(entry?.path())).collect::<Outcome<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    paths.sort();
    Ok(paths)
}

fn in_file(path: &Path, fault: impl ToString) -> String {
    format!("{}: {}", path.display(), fault.to_string())
}

fn packs() -> Outcome<String> {
    let mut rows = String::new();
    for path in files("policies")? {
        let document: Table =
            toml::from_str(&fs::read_to_string(&path)?).map_err(|error| in_file(&path, error))?;
        let pack = path.file_stem().unwrap_or_default();
        let optional = document.get("optional") == Some(&Value::Bool(true));
        let comes_with = document.get("comes_with").and_then(Value::as_str).unwrap_or(" ");
        for key in ["rule", "collateral"] {
            let entries = document.get(key).and_then(Value::as_array).into_iter().flatten();
            for mut entry in entries.filter_map(Value::as_object).cloned() {
                let examples =
                    entry.remove("examples").unwrap_or_else(|| Table::new().into()).to_string();
                let subject = match key {
                    "collateral" => Subject::Collateral,
                    _ => Subject::of_rule(|key| entry.contains_key(key)),
                };
                let hints = match entry.remove("hints") {
                    Some(Value::String(hints)) => hints,
                    _ if subject == Subject::Path => patterns_of(&entry),
                    _ => programs_of(&entry),
                };
                let id = entry
                    .get("id")
                    .and_then(Value::as_str)
                    .ok_or(in_file(&path, "an entry has no id"))?;
                let json = serde_json::to_string(&entry)?;
                writeln!(
                    rows,
                    "PackEntry {{ pack: {pack:?}, optional: {optional}, id: {id:?}, hints: \
                     {hints:?}, comes_with: {comes_with:?}, subject: Subject::{subject:?}, json: \
                     {json:?}, examples: {examples:?} }},"
                )?;
            }
        }
    }
    Ok(format!("&[\n{rows}]"))
}

fn texts<'r>(rule: &'r Table, key: &str) -> impl Iterator<Item = &'r str> {
    rule.get(key).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
}

/// A rule's `paths`, and its `names` in any directory.
fn patterns_of(rule: &Table) -> String {
    let paths = texts(rule, "paths").map(|path| format!("{path}\n"));
    paths.chain(texts(rule, "names").map(|name| format!("**/{name}\n"))).collect()
}

/// The programs that a rule's `commands` start with, each once.
fn programs_of(rule: &Table) -> String {
    let first_words = texts(rule, "commands").filter_map(|pattern| pattern.split(' ').next());
    let names: BTreeSet<_> = first_words.flat_map(|names| names.split('|')).collect();
    Vec::from_iter(names).join("|")
}

/// The programs, and a constant for each list, so that a slip in a list's name fails in code too.
fn programs() -> Outcome<String> {
    let mut tables = Tables::default();
    for path in files("policies/programs")? {
        tables.add(&fs::read_to_string(&path)?).map_err(|fault| in_file(&path, fault))?;
    }
    let mut text = String::new();
    let mut places = HashMap::new();
    let mut place = |piece: String| {
        let add = |piece: &String| {
            text += piece;
            text.len() - piece.len()..text.len()
        };
        places.entry(piece).or_insert_with_key(add).clone()
    };
    let rows: Vec<_> =
        tables.programs()?.into_iter().map(|(name, json)| (place(name), place(json))).collect();
    let mut code = format!("type Span = std::ops::Range<usize>;\nstatic TEXT: &str = {text:?};\n");
    writeln!(code, "static PROGRAMS: &[(Span, Span)] = &{rows:?};")?;
    for (module, kind, lists) in
        [("lists", "List", &tables.lists), ("option_lists", "Options", &tables.options)]
    {
        writeln!(code, "#[allow(dead_code)]\npub mod {module} {{")?;
        for (name, items) in lists {
            let name = name.to_uppercase().replace('-', "_");
            let items = tables.expand(items)?;
            writeln!(code, "pub const {name}: super::{kind} = super::{kind}({items:?});")?;
        }
        code += "}\n";
    }
    Ok(code)
}

/// A constant for each list in a file. A list of pairs of lists stays one.
fn constants(file: &Path) -> Outcome<String> {
    let mut code = String::new();
    for (name, list) in toml::from_str::<Table>(&fs::read_to_string(file)?)? {
        let name = name.to_uppercase();
        match serde_json::from_value::<Vec<(Vec<String>, Vec<String>)>>(list.clone()) {
            Ok(pairs) => {
                let pairs: String =
                    pairs.iter().map(|(a, b)| format!("(&{a:?}, &{b:?}),")).collect();
                writeln!(code, "pub const {name}: &[(&[&str], &[&str])] = &[{pairs}];")?;
            }
            Err(_) => {
                let words: Vec<String> = serde_json::from_value(list)?;
                writeln!(code, "pub const {name}: &[&str] = &{words:?};")?;
            }
        }
    }
    Ok(code)
}
