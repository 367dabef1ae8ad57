//! `npx` and its kin, which run a package's program and download the package if need be.

use std::path::Path;

use super::invocation::Invocation;
use crate::model::RunKind;
use crate::shell::table::{self, List, Program, lists};
use crate::shell::word::Word;

/// `words` are a package, perhaps with a version, and its program's arguments.
pub fn run(call: &mut Invocation, entry: &Program, words: &[Word]) {
    let Some((package, version)) = words[0].known().map(split_version) else {
        return call.run(words);
    };
    let program = program_of(package);
    let words = [&[Word::literal(program)], &words[1..]].concat();
    if !entry.connects && version.is_none() && is_installed(call, package) {
        return call.run_installed(&words);
    }
    call.connects();
    // A tool's name may belong to a stranger's package: `biome` is not Biome. A plain `npx tsc` is
    // exempt, since that package only says how to install the real one.
    let is_namesake =
        lists::TOOL_PACKAGES.items().any(|item| item.starts_with(&format!("{package}=")));
    let is_spared = package == "tsc" && !call.downloads && !entry.connects && version.is_none();
    let is_trusted = List(&entry.known).holds(program)
        && (!is_namesake || is_spared)
        && version.is_none_or(is_release);
    // A program without an entry is unknown anyway, and a team may list it as routine.
    if !is_trusted && table::program(program).is_some() {
        call.raise(RunKind::Opaque);
    }
    call.run(&words);
}

/// `@scope/name@1.2` as its name and its version.
fn split_version(text: &str) -> (&str, Option<&str>) {
    match text.rsplit_once('@').filter(|(name, _)| !name.is_empty()) {
        Some((name, version)) => (name, Some(version)),
        None => (text, None),
    }
}

/// Whether `version` is a plain release. `npm:other` or a URL would fetch different code.
fn is_release(version: &str) -> bool {
    version == "latest" || version.chars().all(|c| c.is_ascii_digit() || ".^~".contains(c))
}

/// The program that a package provides.
fn program_of(package: &str) -> &str {
    let mut pairs = lists::TOOL_PACKAGES.items().filter_map(|item| item.split_once('='));
    pairs.find(|(_, known)| *known == package).map_or(package, |(program, _)| program)
}

/// Whether Node would find the package's program in the project.
fn is_installed(call: &Invocation, package: &str) -> bool {
    let has_program = |dir: &Path| {
        let place =
            if program_of(package) == package { "node_modules/.bin" } else { "node_modules" };
        call.facts().kind(&dir.join(place).join(package)).is_some()
    };
    let mut dirs = call.dir.iter().flat_map(|dir| dir.ancestors());
    !package.starts_with(['.', '/'])
        && dirs.find(|dir| has_program(dir)).is_some_and(|dir| call.is_in_project(dir))
}
