//! The four checkpoints. Each gathers what is changing, asks the engine and logs the answer.

mod advice;
pub mod after_call;
mod attribution;
mod basis;
pub mod before_call;
mod confinable;
pub mod confined;
mod diff_verify;
pub mod git_hooks;
mod grants;
mod machine;
mod news;
pub mod pull_request;
mod repairs;
mod request;
mod run_saves;
mod secrets;
mod softening;
mod verified;
mod verify;

pub use basis::{Basis, CheckedScope};
pub use diff_verify::{Outcome, diff_verify};
pub use repairs::repairs;
pub use request::{Description, Request};
pub use verified::{Judged, Verified};
pub use verify::verify;
