//! Agent hosts and set-up.
