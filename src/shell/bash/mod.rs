//! Bash's grammar and expansions.
