//! Many fires at once.
