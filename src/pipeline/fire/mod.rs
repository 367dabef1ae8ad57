//! A fire's life in its work tree: arming, widening, ending and disarming.

mod advice;
mod arm;
mod branch;
mod checkout;
mod disarm;
mod issue_text;
pub mod locks;
mod status;
mod widen;

pub use advice::Advice;
pub use arm::{Armed, Request, arm, arm_under};
pub use branch::branch_name;
pub use checkout::Checkout;
pub use disarm::{Disarmed, disarm, end, reopen};
pub use issue_text::IssueText;
pub use status::{FireStatus, Status, status};
pub use widen::{WidenRequest, Widened, widen};
