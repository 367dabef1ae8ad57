//! The agent hosts. Each has a folder: `protocol.rs` turns its payloads into calls and verdicts
//! into its exact reply, and `setup.rs` says where its hook is registered and what keeps that from
//! running.

pub mod caller;
mod claude;
pub mod codex;
mod copilot;
mod cursor;
mod fields;
mod gemini;
mod mcp;
mod name;
pub mod notes;
mod opencode;
mod protocol;
pub mod registration;
mod request;
pub mod rewrite;
mod tools;
mod writes;

pub use name::Host;
use protocol::Protocol;
pub use protocol::{Answer, Event};
use registration::Setup;
pub use request::{PAYLOAD_LIMIT, Request};
pub use rewrite::Opening;

impl Host {
    fn parts(self) -> (&'static dyn Protocol, &'static dyn Setup) {
        match self {
            Self::Claude => (&claude::Wire, &claude::Files),
            Self::Codex => (&codex::Wire, &codex::Files),
            Self::Gemini => (&gemini::Wire, &gemini::Files),
            Self::Copilot => (&copilot::Wire, &copilot::Files),
            Self::Cursor => (&cursor::Wire, &cursor::Files),
            Self::OpenCode => (&opencode::Wire, &opencode::Files),
        }
    }

    fn protocol(self) -> &'static dyn Protocol {
        self.parts().0
    }

    pub fn setup(self) -> &'static dyn Setup {
        self.parts().1
    }
}
