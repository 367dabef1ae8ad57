//! The git hooks.

use std::io::{self, Read};
use std::path::PathBuf;

use anyhow::Context;

use crate::check::git_hooks;
use crate::cli::Exit;
use crate::report;

#[derive(clap::Subcommand)]
pub(super) enum GitHook {
    /// Refuse a commit that holds a secret, or that leaves the armed scope
    PreCommit,
    /// Refuse a secret in a commit message, and add a Refs trailer for the armed issue
    CommitMsg {
        /// The file that holds the message
        file: PathBuf,
    },
    /// Refuse a push of a secret, to a protected branch, or that leaves the armed scope; the refs
    /// come on stdin
    PrePush {
        /// The remote's name, or its URL
        #[arg(default_value = "origin")]
        remote: String,
        /// The remote's URL
        url: Option<String>,
    },
    /// On a server, refuse secrets, and deleting or rewinding a protected branch; the refs come on
    /// stdin
    PreReceive,
}

impl GitHook {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        let refusal = match self {
            Self::PreCommit => git_hooks::pre_commit()?,
            Self::CommitMsg { file } => git_hooks::commit_msg(&file)?,
            Self::PrePush { remote, url } => {
                git_hooks::pre_push(&remote, url.as_ref().unwrap_or(&remote), &refs()?)?
            }
            Self::PreReceive => git_hooks::pre_receive(&refs()?)?,
        };
        Ok(refusal.inspect(|text| report::warn(text)).map_or(Exit::Ok, |_| Exit::Exceeded))
    }
}

fn refs() -> anyhow::Result<String> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input).context("cannot read the refs from stdin")?;
    Ok(String::from_utf8_lossy(&input).into_owned())
}
