//! Many fires at once: starting them, watching them, and ordering an epic's children.

mod copies;
mod drawing;
mod epic;
mod graph;
mod list;
mod names;
mod next;
mod plan;
mod prepare;
mod start;
mod survey;

pub use epic::Epic;
pub use list::{List, list};
pub use next::{Next, next};
pub use plan::{Plan, plan};
pub use prepare::{Prepared, PreparedKind, prepare};
pub use start::{Started, start};
