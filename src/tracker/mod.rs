//! Issues, labels and pull requests, wherever they are kept.
