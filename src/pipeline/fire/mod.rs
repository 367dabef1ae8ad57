//! A fire's life in its work tree: arming, widening, ending and disarming.

mod advice;
mod arm;
mod checkout;
mod disarm;
mod issue_text;
pub mod locks;

pub use advice::Advice;
pub use arm::{Armed, Request, arm};
pub use checkout::Checkout;
pub use disarm::{Disarmed, disarm, end};
pub use issue_text::IssueText;
