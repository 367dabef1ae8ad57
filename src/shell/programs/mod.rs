//! What programs do.

pub(super) mod options;
pub(super) mod patch;

use super::command::{Command, Shell, Stream};
use crate::model::Effect;

/// Emits the effects of `command`, its [`Effect::Run`] among them, and gives its output.
pub fn describe(_command: &Command, shell: &mut dyn Shell) -> Stream {
    shell.emit(Effect::Unknown("programs are not described".into()));
    Stream::Unknown
}
