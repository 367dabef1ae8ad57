//! Many fires at once: starting, listing and planning them.
