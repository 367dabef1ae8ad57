//! Reading scopes, and a fire's life from arming to disarming.

mod arming;
mod matching;
mod reading;
mod widening;
