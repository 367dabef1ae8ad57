//! The built-in packs of `policies/`, embedded by `build.rs`.

use serde::de::DeserializeOwned;

use super::{Examples, Subject};

/// One `[[rule]]` or `[[collateral]]` of a pack, parsed only when a call needs its kind.
#[derive(Debug)]
pub struct PackEntry {
    pub pack: &'static str,
    /// The pack is off until `[rules] packs` names it.
    pub optional: bool,
    /// Another pack that switches this one on too.
    pub comes_with: &'static str,
    /// For a mapping, texts in lower case, with blanks between them. Each path that it is about
    /// holds one. For a rule on paths, its patterns, one to a line. For another rule, the programs
    /// of its `commands`, with `|` between them.
    pub hints: &'static str,
    pub id: &'static str,
    pub subject: Subject,
    json: &'static str,
    examples: &'static str,
}

pub static PACK_ENTRIES: &[PackEntry] = include!(concat!(env!("OUT_DIR"), "/packs.rs"));

impl PackEntry {
    /// The entry as a [`super::Rule`] or a [`super::Collateral`], without its examples.
    pub fn parse<T: DeserializeOwned>(&self) -> T {
        serde_json::from_str(self.json).expect("a test loads every built-in entry")
    }

    pub fn examples(&self) -> Examples {
        serde_json::from_str(self.examples).expect("a test loads every built-in example")
    }
}
