//! Installing, removing and checking the hooks.
