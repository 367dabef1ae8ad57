//! Many fires at once.

mod client;
mod locks;
mod planning;
mod preparing;
mod starting;
