//! A fire in its work tree: opening that tree, and arming, widening, ending and disarming the fire.

mod advice;
mod arm;
pub mod baseline;
mod branch;
mod checkout;
mod issue_text;
mod journal;
pub mod lifecycle;
pub mod lifting;
pub mod locks;
pub mod merged;
pub mod session_fire;
mod suggest;
pub mod way_back;
mod widen;
mod workspace;

pub use advice::Advice;
pub use arm::{Armed, ArmedKind, Request, arm, arm_under};
pub use branch::branch_name;
pub use checkout::Checkout;
pub use issue_text::IssueText;
pub use journal::{Journal, Note};
pub use lifecycle::{Progress, Stage, Wait, WaitsFor};
pub use suggest::Suggestion;
pub use widen::{WidenRequest, Widened, widen, widening_trailers};
pub use workspace::{Unreadable, Workspace};
