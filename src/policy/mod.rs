//! What a policy is made of: rules, collateral mappings, waivers and settings.

mod collateral;
mod effective;
mod lines;
mod packs;
mod rule;
pub mod settings;
mod spot;

pub use collateral::{Barrel, Collateral};
pub use effective::{Policy, Source};
pub use lines::LineRegex;
pub use packs::{PACK_ENTRIES, PackEntry};
pub use rule::{Access, Binds, Examples, Rule, Subject, Waiver};
pub use settings::Settings;
pub use spot::Spot;
