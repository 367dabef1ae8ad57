//! Reading scopes, and a fire's life from arming to disarming.

mod arming;
pub mod matching;
mod naming;
mod reading;
mod suggesting;
mod widening;
