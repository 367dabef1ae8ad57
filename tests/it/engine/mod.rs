//! Verdicts on edit tools and paths.
