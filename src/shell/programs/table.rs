//! The entries of `policies/programs/`. `docs/programs.md` explains their language.

use serde::Deserialize;

use super::grammars::Grammar;
use crate::model::{Case, name_matches};

/// `(name, JSON)`, sorted by name.
static ENTRIES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/programs.rs"));

/// A program, a subcommand (`cargo test`) or a shared list (`@scripts`).
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Program {
    pub kind: Kind,
    pub style: Style,
    /// In the notation of [`super::options`], with a role as each value's label.
    pub options: String,
    pub others: Others,
    /// The operands' roles in order. `role*` repeats, and `role+` repeats with `.` for none.
    pub operands: String,
    /// `OPTIONS: ROLES`. The first line with one of its options given replaces `operands`; `-a+-b` needs both.
    pub when: Vec<String>,
    /// Code that reads the operands in place of `operands`.
    pub grammar: Option<Grammar>,
    /// Arguments that only print a version or help when alone, beside `--version` and `--help`.
    pub queries: String,
    /// The names that are routine as a `task` or a `tool`.
    pub known: String,
    /// The names of the files that `rewrite` changes in a directory.
    pub touches: String,
    /// The name under which its subcommands are listed, if not its own.
    pub family: Option<String>,
    /// The entry that describes a subcommand that has none.
    pub fallback: Option<String>,
    /// It hands the words after `--` to another program, whose options are listed with its own.
    pub forwards: bool,
    /// No argument can make it touch a file, so one that is not known does no harm.
    pub any_words: bool,
    /// It searches, counts or lists, so the files that `find` hands it wholesale are not disclosed.
    pub sweeps: bool,
    /// Given no file, it prints some of its input's lines, so a list of names stays one.
    pub filters: bool,
    /// The scripts that have entries of their own when this interpreter runs them.
    pub scripts: String,
    /// A line that stands for its output, where any such line would be judged the same.
    pub prints: Option<String>,
    /// A shared list's items.
    pub words: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// It has no effect but those of its arguments.
    #[default]
    Inert,
    /// A build, test, lint or type check: approved inside the project.
    Routine,
    /// Its arguments' effects count, but it may have others.
    Opaque,
    /// Seen through, but never approved, even by a team's own list.
    Privileged,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Style {
    /// Short options cluster, and long ones are spelled in full.
    #[default]
    Exact,
    /// Long options may be abbreviated too.
    Gnu,
    /// One dash begins a whole name.
    Go,
    /// As `Gnu`, and the first argument is a cluster even without a dash.
    Tar,
}

/// What to make of an option that is not listed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Others {
    #[default]
    Unknown,
    /// Every option that matters is listed.
    Harmless,
    /// Plugins add options without end: a long one is harmless unless its name has a word of `@wary`.
    Wary,
}

pub fn entry(name: &str) -> Option<Program> {
    let at = ENTRIES.binary_search_by_key(&name, |(name, _)| name).ok()?;
    serde_json::from_str(ENTRIES[at].1).ok()
}

/// The entry of a program, which may carry a version as `python3.12` does.
pub fn program(name: &str) -> Option<Program> {
    if name.contains(' ') || name.starts_with('@') {
        return None;
    }
    entry(name).or_else(|| {
        entry(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
            .filter(is_interpreter)
    })
}

fn is_interpreter(entry: &Program) -> bool {
    entry.operands.starts_with("program")
}

/// `text` with the items of each `@list` in its place.
pub fn expand(text: &str) -> String {
    let mut pieces = text.split('@');
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_at(piece.find(char::is_whitespace).unwrap_or(piece.len()));
        expanded.extend([&expand(&entry(&format!("@{name}")).unwrap_or_default().words), rest]);
    }
    expanded
}

/// Patterns with blanks between them, in which `*` stands for any text.
pub struct List(String);

pub fn list(text: &str) -> List {
    List(expand(text))
}

impl List {
    pub fn of(patterns: String) -> Self {
        Self(patterns)
    }

    pub fn items(&self) -> impl Iterator<Item = &str> {
        self.0.split_ascii_whitespace()
    }

    pub fn holds(&self, name: &str) -> bool {
        self.items().any(|pattern| name_matches(pattern, name, Case::Sensitive))
    }
}

#[cfg(test)]
mod tests {
    use super::super::roles::Role;
    use super::*;

    fn all() -> impl Iterator<Item = (&'static str, Program)> {
        ENTRIES.iter().map(|(name, json)| {
            (*name, serde_json::from_str(json).unwrap_or_else(|e| panic!("{name}: {e}")))
        })
    }

    #[test]
    fn every_reference_resolves() {
        for (name, found) in all() {
            let texts = [&found.options, &found.known, &found.touches, &found.words];
            let lists = texts
                .iter()
                .flat_map(|text| text.split_whitespace())
                .filter(|word| word.contains('@'));
            for reference in lists.chain(found.fallback.as_deref()) {
                assert!(entry(reference).is_some(), "{name} refers to {reference}");
            }
            if let Some((parent, _)) =
                name.rsplit_once(' ').filter(|_| !name.starts_with("python -m "))
            {
                assert!(
                    entry(parent).is_some_and(|parent| parent.operands.ends_with("subcommand")),
                    "{name} is out of reach"
                );
            }
        }
    }

    #[test]
    fn every_role_mark_and_condition_is_known() {
        for (name, found) in all() {
            let options = expand(&found.options);
            let mut spellings = Vec::new();
            let mut roles: Vec<&str> = found.operands.split_whitespace().collect();
            for option in options.split_whitespace() {
                let (option, mark) = option.split_once('!').unwrap_or((option, "last"));
                assert!(
                    ["last", "names", "tree", "unknown"].contains(&mark),
                    "{name} has the mark {mark}"
                );
                let (names, labels) = option.split_once('=').unwrap_or((option, ""));
                spellings.extend(names.split('|'));
                roles.extend(labels.trim_start_matches('?').split(','));
            }
            assert!(
                spellings.iter().all(|spelling| spelling.starts_with('-')),
                "{name}: {spellings:?}"
            );
            for line in &found.when {
                let (conditions, operands) = line.split_once(':').unwrap();
                roles.extend(operands.split_whitespace());
                for condition in conditions.split([' ', '+']) {
                    assert!(spellings.contains(&condition), "{name} does not list {condition}");
                }
            }
            for role in roles {
                assert!(
                    Role::named(role.trim_end_matches(['*', '+'])).is_some(),
                    "{name} has the role {role}"
                );
            }
        }
    }
}
