//! Turns the TOML in `policies/` into static tables of JSON entries, so that a hook parses only the
//! entries that its call needs, and links the binary for a quick start.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::{Map, Value};

const HOT_CODE: &str = "hot-code.ld";

type Outcome<T> = Result<T, Box<dyn Error>>;
type Table = Map<String, Value>;

fn main() -> Outcome<()> {
    println!("cargo::rerun-if-changed=policies");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("packs.rs"), packs()?)?;
    fs::write(out.join("programs.rs"), programs()?)?;
    link_for_quick_start(&out)
}

/// Each TOML file in `dir`, by its stem.
fn documents(dir: &str) -> Outcome<Vec<(String, Table)>> {
    let mut paths =
        fs::read_dir(dir)?.map(|entry| Ok(entry?.path())).collect::<Outcome<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    paths.sort();
    let read = |path: &Path| -> Outcome<(String, Table)> {
        let table = toml::from_str(&fs::read_to_string(path)?)
            .map_err(|error| format!("{}: {error}", path.display()))?;
        Ok((path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), table))
    };
    paths.iter().map(|path| read(path)).collect()
}

fn entries<'a>(document: &'a Table, key: &str) -> impl Iterator<Item = &'a Table> {
    document.get(key).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_object)
}

fn packs() -> Outcome<String> {
    let mut rows = String::new();
    for (pack, document) in documents("policies")? {
        let optional = document.get("optional") == Some(&Value::Bool(true));
        for key in ["rule", "collateral"] {
            for entry in entries(&document, key) {
                let mut entry = entry.clone();
                let examples =
                    entry.remove("examples").unwrap_or_else(|| Table::new().into()).to_string();
                let id = entry
                    .get("id")
                    .and_then(Value::as_str)
                    .ok_or_else(|| format!("{pack}: an entry has no id"))?;
                let has = |keys: &[&str]| keys.iter().any(|key| entry.contains_key(*key));
                let subject = match key {
                    "collateral" => "Collateral",
                    _ if has(&["act"]) => "Act",
                    _ if has(&["command"]) => "Command",
                    _ if has(&["added", "removed"]) => "Lines",
                    _ if has(&["max_files", "max_lines"]) => "Budget",
                    _ => "Path",
                };
                rows += &format!(
                    "PackEntry {{ pack: {pack:?}, optional: {optional}, id: {id:?}, subject: Subject::{subject}, \
                     json: {:?}, examples: {examples:?} }},\n",
                    serde_json::to_string(&entry)?
                );
            }
        }
    }
    Ok(format!("&[\n{rows}]"))
}

/// `(name, JSON)` for each name of each `[[program]]`, sorted by name.
fn programs() -> Outcome<String> {
    let mut rows = Vec::new();
    for (file, document) in documents("policies/programs")? {
        for entry in entries(&document, "program") {
            let mut entry = entry.clone();
            let names: Vec<String> =
                serde_json::from_value(entry.remove("names").unwrap_or_default())
                    .map_err(|error| format!("{file}: a program needs a list of names: {error}"))?;
            let json = serde_json::to_string(&entry)?;
            rows.extend(names.into_iter().map(|name| (name, json.clone())));
        }
    }
    rows.sort();
    if let Some(pair) = rows.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(format!("the program {} is described twice", pair[0].0).into());
    }
    Ok(format!("&{rows:?}"))
}

/// Starting the process takes longer than a whole decision, so the link is where a hook's time is won.
fn link_for_quick_start(out: &Path) -> Outcome<()> {
    if env::var("CARGO_CFG_TARGET_OS")? != "linux" || env::var("CARGO_CFG_TARGET_ENV")? != "gnu" {
        return Ok(());
    }
    if !env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default().contains("crt-static") {
        // At a fixed address there is nothing to relocate. With the unwinder linked in, the C library is the
        // only one left to load.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
    println!("cargo::rerun-if-changed={HOT_CODE}");
    let script = format!("-T{}/{HOT_CODE}", env::var("CARGO_MANIFEST_DIR")?);
    if env::var("PROFILE")? == "release" && linker_takes(&script, out)? {
        println!("cargo::rustc-link-arg-bins={script}");
    }
    Ok(())
}

/// Whether an empty program links with `argument`. Not every linker reads scripts.
fn linker_takes(argument: &str, out: &Path) -> Outcome<bool> {
    let source = out.join("probe.rs");
    fs::write(&source, "fn main() {}")?;
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc.arg(source).arg("--out-dir").arg(out).args(["--target", &env::var("TARGET")?]);
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS")?.split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    Ok(rustc.arg(format!("-Clink-arg={argument}")).output()?.status.success())
}
