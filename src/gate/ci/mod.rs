//! `diff-verify` as a pull-request check.
