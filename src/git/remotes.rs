//! Where a repository's remotes are.

use super::Layout;

/// A remote on another machine.
pub struct Remote {
    pub name: String,
    pub url: RemoteUrl,
    /// The user has made it the default of `gh` or `glab`.
    pub is_default: bool,
}

#[derive(Debug, PartialEq)]
pub struct RemoteUrl {
    pub host: String,
    /// With no slash at its start.
    pub path: String,
    pub is_ssh: bool,
}

impl RemoteUrl {
    /// Reads any form that git takes; `None` for a local path.
    pub fn parse(url: &str) -> Option<Self> {
        let url = gix::url::parse(url).ok().filter(|url| url.scheme != gix::url::Scheme::File)?;
        Some(Self {
            host: url.host()?.to_owned(),
            path: url.path.to_string().trim_start_matches('/').to_owned(),
            is_ssh: url.scheme == gix::url::Scheme::Ssh,
        })
    }
}

impl Layout {
    /// With `origin` first, and after git's `insteadOf` rules.
    pub fn remotes(&self) -> anyhow::Result<Vec<Remote>> {
        let listing = self.git().args(["remote", "-v"]).text()?;
        let resolved = ["config", "--get-regexp", r"^remote\..*\.(gh|glab)-resolved$", "^base$"];
        let defaults = self.git().args(resolved).answer()?.unwrap_or_default();
        let remote = |line: &str| {
            let (name, rest) = line.split_once('\t').filter(|_| !line.ends_with("(push)"))?;
            Some(Remote {
                name: name.to_owned(),
                url: RemoteUrl::parse(rest.split(' ').next()?)?,
                is_default: defaults.contains(&format!("remote.{name}.g")),
            })
        };
        let mut remotes: Vec<_> = listing.lines().filter_map(remote).collect();
        remotes.sort_by_key(|remote| remote.name != "origin");
        Ok(remotes)
    }
}
