//! What a fire has changed, and the engine's verdict on it.
