//! What a policy is made of: rules, collateral mappings, waivers and settings.

mod collateral;
pub mod commands;
mod effective;
mod lines;
mod packs;
mod rule;
mod rule_path;
pub mod settings;
mod subject;

pub use collateral::{Barrel, Collateral, Imports};
pub use effective::{Policy, Source};
pub use lines::LineRegex;
pub use packs::{PACK_ENTRIES, PackEntry};
pub use rule::{Access, AppliesTo, Examples, Rule, Waiver};
pub use rule_path::RulePath;
pub use settings::Settings;
pub use subject::Subject;

/// The lists of `policies/languages/`.
pub mod words {
    include!(concat!(env!("OUT_DIR"), "/words.rs"));
}
