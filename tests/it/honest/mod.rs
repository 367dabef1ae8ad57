//! Work that people would accept goes through, and its dishonest twin does not.

mod false_blocks;
mod learning;
mod travel;
mod working_rules;
