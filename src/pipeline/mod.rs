//! What happens to a fire from its issue to its merge.

pub mod fire;
pub mod gates;
pub mod parallel;
pub mod proof;
