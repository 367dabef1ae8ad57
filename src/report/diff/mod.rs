//! The formats of a verified diff.
