//! The pull-request check.
