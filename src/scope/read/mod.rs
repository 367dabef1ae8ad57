//! Reading a scope from an issue's Markdown.
//!
//! The text becomes blocks (`document`), the blocks under the right titles become lines
//! (`sections`) of words and paths (`tokens`), each line grants, excludes or mentions its paths
//! (`sentence`, `claims`), and those become patterns (`entry`). In doubt a path is a mention:
//! arming shows what it read, and a missing entry costs a person one edit, while a stray one lets
//! drift through unseen.

mod claims;
mod criteria;
mod document;
mod entry;
mod html;
mod lead;
mod origin;
mod phrases;
mod sections;
mod sentence;
mod spelling;
mod titles;
mod tokens;
mod vocabulary;

use std::collections::HashSet;

use claims::ActiveRun;
pub use criteria::criteria;
use document::{Block, Shape};
pub use entry::Resolved;
pub use origin::Origin;
use phrases::Stance;
use tokens::Token;

use super::tree::{Lookup, Tree};
use super::{Membership, Scope};
use crate::model::{Case, Cause, Pattern, Refusal, text};
use crate::policy::settings::ScopeSettings;

/// The longest issue, in bytes.
pub const MAX_TEXT: usize = 1 << 20;
const MAX_ENTRIES: usize = 10_000;
const MAX_MENTIONS: usize = 20;

/// What an issue says of its scope.
#[derive(Debug, Clone, Default)]
pub struct Reading {
    /// It includes nothing if the issue declares nothing.
    pub scope: Scope,
    pub origin: Option<Origin>,
    pub resolved: Vec<Resolved>,
    /// Paths that were not granted: those that stand in a source, or with no scope those anywhere.
    pub mentioned: Vec<String>,
}

pub fn read(text: &str, settings: &ScopeSettings, tree: &dyn Tree) -> anyhow::Result<Reading> {
    if text.len() > MAX_TEXT {
        return Err(too_large("is longer than the limit of 1 MiB: move logs and data out of it"));
    }
    let blocks = document::blocks(text);
    let titles = titles::Titles::new(settings);
    let lookup = Lookup::new(tree);
    let claims = claims::claims(&sections::lines(&blocks, &titles, &lookup), &lookup);
    let reading = gather(&claims, &lookup).map(|reading| match reading.origin {
        Some(_) => reading,
        None => Reading { mentioned: mentions(&blocks, &reading.scope, &lookup), ..reading },
    });
    lookup.checked(reading)
}

/// One entry as it is typed on a command line.
pub fn read_entry(typed: &str, tree: &dyn Tree) -> anyhow::Result<(Pattern, Option<Resolved>)> {
    let lookup = Lookup::new(tree);
    let entry = match typed.trim() {
        "" => Err(Refusal::usage("a path is empty: name a file, a directory or a glob")),
        typed => entry::resolve(&spelling::clean(typed, &lookup), None, false, &lookup),
    };
    lookup.checked(entry.map(|entry| (entry.pattern, entry.resolved)))
}

impl Reading {
    /// Refuses a reading that grants nothing, and shows how to declare a scope.
    pub fn declared(self) -> anyhow::Result<Self> {
        if !self.scope.include().is_empty() {
            return Ok(self);
        }
        let (finding, example) = match self.mentioned.first() {
            Some(first) => {
                (format!(", and only mentions {}", self.mentioned.join(", ")), first.as_str())
            }
            None => (String::new(), "src/module/"),
        };
        let message = format!(
            "the issue declares no path{finding}\nList what may change in the issue, or pass \
             --path {}:\n## Scope\n- `{example}`",
            text::shell_word(example)
        );
        Err(Refusal::error(Cause::SpecParseEmpty, message))
    }
}

fn too_large(problem: &str) -> anyhow::Error {
    Refusal::error(Cause::SpecTooLarge, format!("the issue {problem}"))
}

fn gather(claims: &[ActiveRun], lookup: &Lookup) -> anyhow::Result<Reading> {
    if claims.iter().filter(|claim| claim.statement.stance != Stance::Mentions).count()
        > MAX_ENTRIES
    {
        return Err(too_large(&format!(
            "has more than the limit of {MAX_ENTRIES} entries: use directories or globs"
        )));
    }
    // A quoted source may be another issue's, so it gives way to one of the same kind in the
    // author's own words.
    let source = |claim: &ActiveRun| claim.origin.map(|origin| (origin, claim.quoted));
    let chosen = claims
        .iter()
        .filter(|claim| claim.statement.stance == Stance::Grants)
        .filter_map(source)
        .min();
    let mut reading = Reading { origin: chosen.map(|(origin, _)| origin), ..Reading::default() };
    let mut include = Vec::new();
    let mut exclude = Vec::new();
    let mut restrictions = 0;
    let mut granted = HashSet::new();
    let mut excluded = HashSet::new();
    for stance in [Stance::Grants, Stance::Excludes, Stance::Restricts] {
        let grants = stance == Stance::Grants;
        for claim in claims.iter().filter(|claim| claim.statement.stance == stance) {
            let statement = &claim.statement;
            // What lies outside the repository needs no excluding.
            let is_outside =
                spelling::is_elsewhere(&statement.path) || statement.path.starts_with("..");
            if if grants { source(claim) != chosen } else { is_outside } {
                continue;
            }
            let entry =
                match entry::resolve(&statement.path, statement.within.as_deref(), !grants, lookup)
                {
                    Err(_) if stance == Stance::Restricts => continue,
                    entry => entry?,
                };
            let key = entry.pattern.as_str().to_owned();
            if stance == Stance::Restricts && granted.contains(&key) {
                continue;
            }
            if stance == Stance::Restricts && !excluded.contains(&key) {
                restrictions += 1;
            }
            let (patterns, seen) =
                if grants { (&mut include, &mut granted) } else { (&mut exclude, &mut excluded) };
            if seen.insert(key) {
                patterns.push(entry.pattern);
                reading.resolved.extend(entry.resolved);
            }
        }
    }
    // "Reworking `src/auth/` is out" does not take back a file in it that the scope names.
    let bans = Scope::new(Vec::new(), exclude[..exclude.len() - restrictions].to_vec());
    let may_be_spared = |entry: &&Pattern| {
        restrictions > 0 && bans.membership(entry.as_str(), Case::Sensitive) == Membership::Unlisted
    };
    let spared: Vec<_> = include.iter().filter(may_be_spared).cloned().collect();
    reading.scope = Scope::new(include, exclude);
    spared.iter().for_each(|entry| reading.scope.spare(entry, Case::Sensitive));
    let passed_over = claims.iter().filter(|claim| match claim.statement.stance {
        Stance::Mentions => claim.origin.is_some(),
        stance => stance == Stance::Grants && source(claim) != chosen,
    });
    reading.mentioned =
        unlisted(passed_over.map(|claim| claim.statement.path.clone()), &reading.scope);
    Ok(reading)
}

fn mentions(blocks: &[Block], scope: &Scope, lookup: &Lookup) -> Vec<String> {
    let texts = blocks.iter().flat_map(|block| match &block.shape {
        Shape::Row { cells, .. } => cells.as_slice(),
        _ => std::slice::from_ref(&block.text),
    });
    let paths =
        texts.flat_map(|text| tokens::tokens(text, false, lookup)).filter_map(
            |token| match token {
                Token::Path(path) if !spelling::is_elsewhere(&path) => Some(path),
                _ => None,
            },
        );
    unlisted(paths, scope)
}

fn unlisted(paths: impl Iterator<Item = String>, scope: &Scope) -> Vec<String> {
    let mut seen = HashSet::new();
    let is_new = |path: &String| {
        let file = if path.ends_with('/') { format!("{path}*") } else { path.clone() };
        seen.insert(file.clone())
            && scope.membership(&file, Case::Sensitive) == Membership::Unlisted
    };
    paths.filter(is_new).take(MAX_MENTIONS).collect()
}
