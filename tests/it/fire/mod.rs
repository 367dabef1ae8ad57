//! Reading scopes, and a fire's life from arming to disarming.

mod arming;
pub mod matching;
mod reading;
mod widening;
