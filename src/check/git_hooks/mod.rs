//! The git hooks. Each returns its refusal, if it has one, as text for whoever ran git.

mod commit;
mod hook;
mod message;
mod push;
mod receive;

pub use commit::pre_commit;
pub use message::commit_msg;
pub use push::pre_push;
pub use receive::pre_receive;
