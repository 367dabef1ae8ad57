//! Bash's grammar, and git and gh on the command line.
