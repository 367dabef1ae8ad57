//! Where a repository's remotes are.

use super::Layout;

/// A remote on another machine.
#[derive(Debug, PartialEq)]
pub struct RemoteUrl {
    pub host: String,
    /// With no slash at its start.
    pub path: String,
}

impl RemoteUrl {
    /// Reads any form that git takes; `None` for a local path.
    pub fn parse(url: &str) -> Option<Self> {
        let url = gix::url::parse(url).ok().filter(|url| url.scheme != gix::url::Scheme::File)?;
        Some(Self {
            host: url.host()?.to_owned(),
            path: url.path.to_string().trim_start_matches('/').to_owned(),
        })
    }
}

impl Layout {
    /// The address of `origin`, or else of the first remote, after git's `insteadOf` rules.
    pub fn remote_url(&self) -> anyhow::Result<Option<String>> {
        let listing = self.git().args(["remote", "-v"]).text()?;
        let remotes = listing.lines().filter_map(|line| line.split_once('\t'));
        let first = remotes.min_by_key(|(name, _)| *name != "origin");
        Ok(first.and_then(|(_, rest)| rest.split(' ').next()).map(str::to_owned))
    }
}
