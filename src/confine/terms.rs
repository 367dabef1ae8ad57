//! The options of a confined run, and the constants that it shares with the approving hook.

use std::path::PathBuf;

/// The exit code when the command could not be confined, and so did not run or was cut short.
pub const CANNOT_CONFINE: u8 = 125;

/// An agent puts this before a command to ask a person for an unconfined run.
pub const UNCONFINED: &str = "FIREGATE_UNCONFINED=1";

/// Which fire a command runs under, and how much of it is confined.
#[derive(Debug, Default, clap::Args)]
pub struct Terms {
    /// Leave reads and the network alone
    #[arg(long)]
    pub writes_only: bool,
    /// Nothing was approved, so where confining fails, as in a host's own sandbox, run it as it is
    #[arg(long, hide = true)]
    pub if_possible: bool,
    /// The conversation whose call was approved
    #[arg(long, hide = true)]
    pub session: Option<String>,
    /// The work tree whose fire approved it
    #[arg(long, hide = true)]
    pub tree: Option<PathBuf>,
    /// Where that conversation began, for a fire that follows it into another work tree
    #[arg(long, hide = true)]
    pub launched_in: Option<PathBuf>,
}
