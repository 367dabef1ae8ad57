//! Reading a scope from the Markdown of an issue or a plan.
//!
//! | Step | Makes | Of this |
//! |---|---|---|
//! | `document` | blocks | a heading, and the item "`auth/`, but not `legacy.ts`" |
//! | `sections` | lines, each in its part | the item stands in a list of files |
//! | `tokens` | words and paths | path, comma, "but", "not", path |
//! | `claims`, `sentence`, `lead` | a stance on each path | granted, excluded |
//! | `entry`, `gather` | patterns, and one scope | `src/auth/` less `src/auth/legacy.ts` |
//!
//! In doubt a path is a mention: arming shows what it read, and a missing entry costs a person one
//! edit, while a stray one lets drift through unseen. The words are in `policies/wordings/`.

mod claims;
mod criteria;
mod document;
mod drawing;
mod entry;
mod gather;
mod html;
mod lead;
mod phrases;
mod pieces;
mod places;
mod planner;
mod reading;
mod role;
mod sections;
mod sentence;
mod spelling;
mod table;
mod titles;
mod token;
mod tokens;
mod typed;
mod words;

pub use criteria::criteria;
pub use entry::Resolved;
use reading::too_large;
pub use reading::{Origin, Reading, Skipped};
pub use typed::read_entry;
pub(super) use words::NAMES;

use super::tree::{Lookup, Tree};
use crate::policy::settings::ScopeSettings;

/// The longest issue or plan, in bytes.
pub const MAX_TEXT: usize = 1 << 20;

/// Reads an issue, in which only a list of files grants.
pub fn read(text: &str, settings: &ScopeSettings, tree: &dyn Tree) -> anyhow::Result<Reading> {
    read_as(text, false, settings, tree)
}

/// Reads a plan, in which a step that writes a path grants it too.
pub fn read_plan(text: &str, settings: &ScopeSettings, tree: &dyn Tree) -> anyhow::Result<Reading> {
    read_as(text, true, settings, tree)
}

fn read_as(
    text: &str,
    is_plan: bool,
    settings: &ScopeSettings,
    tree: &dyn Tree,
) -> anyhow::Result<Reading> {
    if text.len() > MAX_TEXT {
        return Err(too_large("is longer than the limit of 1 MiB: move logs and data out of it"));
    }
    let blocks = document::blocks(text, is_plan);
    let titles = titles::Titles::new(settings, is_plan);
    let lookup = Lookup::new(tree);
    let claims = claims::claims(&sections::lines(&blocks, &titles, &lookup), is_plan, &lookup);
    lookup.checked(gather::gather(&claims, is_plan, &lookup))
}
