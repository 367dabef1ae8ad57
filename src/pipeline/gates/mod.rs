//! The gates between an issue and its merge.
