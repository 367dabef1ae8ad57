//! Config layers, own rules, trust and the log.
