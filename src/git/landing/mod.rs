//! Work that changes history or the work tree, done by the `git` program.
