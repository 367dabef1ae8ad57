//! Faults that must not open the gate or lose work.
