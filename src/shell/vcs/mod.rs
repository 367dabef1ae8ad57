//! What git, `gh` and firegate itself do.

mod state;

use super::command::{Command, Shell, Stream};
use crate::model::RunKind;

pub use state::State;

/// If `program` (a bare name) is one of these, emits its effects other than its `Run`, and gives that
/// effect's kind and the program's output.
pub fn describe(_program: &str, _command: &Command, _shell: &mut dyn Shell) -> Option<(RunKind, Stream)> {
    None
}
