//! What file utilities and tool chains do.
