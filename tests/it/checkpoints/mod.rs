//! Diffs, git hooks and the check after a tool call.
