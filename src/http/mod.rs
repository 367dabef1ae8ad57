//! The only code that talks to a network: retries, rate limits, paging, and secrets that stay
//! secret.

mod client;
mod failure;
mod retry;
mod token;

pub use client::{Client, Reply, Request, encode, host_of};
pub use failure::{Forbidden, NotFound, TransientError};
pub use retry::{retrying, send_once};
pub use token::Token;
