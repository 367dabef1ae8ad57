//! Proof before done, checkpoints and landing.
