//! What a task runner is asked to do.

use crate::shell::word::Word;

/// One run of a task runner.
#[derive(Debug)]
pub struct Request<'w> {
    /// Empty for the default task.
    pub names: Vec<&'w str>,
    /// What follows the name, or make's `NAME=value` words.
    pub arguments: &'w [Word],
    /// The file that an option names.
    pub file: Option<&'w str>,
}
