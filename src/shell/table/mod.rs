//! The knowledge in `policies/programs/`, as `build.rs` has checked and embedded it.

#[cfg(test)]
mod check;
mod notation;

pub use notation::{
    Grammar, Kind, Mark, OptionSpec, Others, Program, Role, Style, Takes, TaskFile, named,
};

use crate::model::{Case, name_matches};

// `TEXT` holds every name and every entry's JSON, and `PROGRAMS` their places in it, sorted by
// name. A table of pointers would cost each hook a relocation for every one of them.
include!(concat!(env!("OUT_DIR"), "/programs.rs"));

/// A list of options that the build has checked.
#[derive(Debug, Clone, Copy, Default)]
pub struct Options<'a>(&'a str);

/// Patterns with blanks between them, in which `*` stands for any text.
#[derive(Debug, Clone, Copy)]
pub struct List<'a>(pub &'a str);

/// The options of a program, followed by those that it inherits from the commands above it.
#[derive(Default)]
pub struct InheritedOptions(String);

pub fn entry(name: &str) -> Option<Program> {
    let at = PROGRAMS.binary_search_by_key(&name, |(name, _)| &TEXT[name.clone()]).ok()?;
    serde_json::from_str(&TEXT[PROGRAMS[at].1.clone()]).ok()
}

/// The entry of a program, which may carry a version as `python3.12` does.
pub fn program(name: &str) -> Option<Program> {
    if name.contains(' ') {
        return None;
    }
    let unversioned = || entry(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'));
    entry(name).or_else(|| unversioned().filter(|found| found.operands.starts_with("program")))
}

impl<'a> Options<'a> {
    #[cfg(test)]
    pub const fn unchecked(text: &'a str) -> Self {
        Self(text)
    }

    pub fn as_str(self) -> &'a str {
        self.0
    }
}

impl InheritedOptions {
    pub fn under(&self, program: &Program) -> Self {
        Self(format!("{} {}", program.options, self.0))
    }

    pub fn options(&self) -> Options<'_> {
        Options(&self.0)
    }
}

impl<'a> List<'a> {
    pub fn items(self) -> impl Iterator<Item = &'a str> {
        self.0.split_ascii_whitespace()
    }

    pub fn holds(self, name: &str) -> bool {
        self.items().any(|pattern| name_matches(pattern, name, Case::Sensitive))
    }
}
