//! A tool call, in the one shape that every host's payload is mapped to.

use std::path::PathBuf;

use super::{Actor, Effect};

/// What an agent asks its host to do.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Call {
    pub actor: Actor,
    /// The same before the call and after it, and safe as a file name.
    pub id: String,
    pub prompts: Prompts,
    /// The host's name for the tool, for the audit log.
    pub tool: String,
    /// The absolute directory that the agent's session works in. Its fire governs the call.
    pub cwd: PathBuf,
    /// Where the session was started, if the host says. Its fire follows the agent into a nested
    /// work tree.
    pub launch_dir: Option<PathBuf>,
    pub actions: Vec<Action>,
    /// The tool is one that a server adds, and may change files that its arguments do not name.
    pub is_opaque: bool,
    /// Folders that the host keeps for this session (scratch files, plans), free to write.
    pub host_dirs: Vec<PathBuf>,
}

/// One part of a call. Every path in it is absolute.
#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    /// A bash script that starts in `dir`.
    Shell { script: String, dir: PathBuf },
    /// An `apply_patch` envelope, with paths relative to `dir`.
    Patch { text: String, dir: PathBuf },
    /// A tool whose arguments state its effect.
    Direct(Effect),
}

impl Call {
    /// Whether the host would ask a person before it lets the call change something.
    pub fn would_prompt(&self) -> bool {
        let is_command = self.actions.iter().any(|action| matches!(action, Action::Shell { .. }));
        self.prompts == Prompts::EditsAndCommands
            || (self.prompts == Prompts::Commands && is_command)
    }
}

/// What the host asks a person about, where firegate has no opinion.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Prompts {
    /// The host does not say.
    #[default]
    Unknown,
    EditsAndCommands,
    Commands,
    /// The person has switched prompts off.
    Off,
    /// The run is headless, so nobody can answer.
    Nobody,
}
