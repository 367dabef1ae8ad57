//! What git, `gh` and firegate itself do.

use super::command::{Command, Shell, Stream};
use crate::model::RunKind;

/// What earlier git commands of a script have changed.
#[derive(Debug, Default)]
pub struct State {}

/// If `program` (a bare name) is one of these, emits its effects other than its `Run`, and gives that
/// effect's kind and the program's output.
pub fn describe(_program: &str, _command: &Command, _shell: &mut dyn Shell) -> Option<(RunKind, Stream)> {
    None
}
