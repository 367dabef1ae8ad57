//! Reading a scope, and a fire's life.
