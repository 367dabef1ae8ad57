//! Many fires at once.

mod locks;
mod planning;
mod starting;
