//! Adding and listing linked work trees.
