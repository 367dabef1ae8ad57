//! Trackers and the pipeline's gates.
