//! Which repository is meant, and on which host: from the settings, or else from git's remotes.

use std::process::{Command, Stdio};

use anyhow::Context;

use crate::git::{Layout, Remote};
use crate::http::{Token, host_of};
use crate::os::variable;
use crate::policy::settings::ForgeKind;

pub const GITHUB: &str = "github.com";
pub const GITLAB: &str = "gitlab.com";
pub const BITBUCKET: &str = "bitbucket.org";

/// What the config says about one service. All of it has been trusted.
#[derive(Default, Clone, Copy)]
pub struct Access<'a> {
    pub repository: Option<&'a str>,
    pub api_url: Option<&'a str>,
    pub api_key_env: Option<&'a str>,
}

impl Access<'_> {
    /// Where to put the token. The setting is not quoted back: people paste the token itself there.
    pub fn variable_or(&self, usual: &'static str) -> &'static str {
        self.api_key_env.map_or(usual, |_| "the variable that `api_key_env` names")
    }
}

#[derive(Debug, PartialEq)]
pub struct RepoAddress {
    pub host: Option<String>,
    /// `owner/name`. On GitLab it may have groups before that.
    pub path: String,
}

/// The service on `host`, if it is a public one or a variable says so.
pub fn service_on(host: &str) -> Option<ForgeKind> {
    let is_in = |name| variable(name).and_then(|value| host_of(&value)).as_deref() == Some(host);
    if host == GITHUB || host.ends_with(".ghe.com") || is_in("GH_HOST") {
        Some(ForgeKind::GitHub)
    } else if host == GITLAB || is_in("GITLAB_HOST") || is_in("CI_SERVER_HOST") {
        Some(ForgeKind::GitLab)
    } else {
        (host == BITBUCKET).then_some(ForgeKind::Bitbucket)
    }
}

/// The service that `origin` points to, if that is known.
pub fn service_of_origin(layout: &Layout) -> anyhow::Result<Option<ForgeKind>> {
    Ok(layout.remotes()?.first().and_then(|origin| service_on(&real_host(origin)?)))
}

impl RepoAddress {
    /// The repository that is `named`, or else the one on `service` that the remotes point to.
    pub fn find(
        layout: &Layout,
        service: ForgeKind,
        named: Option<String>,
    ) -> anyhow::Result<Option<Self>> {
        let remote = Self::of_remotes(&layout.remotes()?, service);
        let Some(named) = named else { return Ok(remote) };
        let place = Self::parse(&named, service)
            .with_context(|| format!("{named:?} is no repository: write owner/name"))?;
        Ok(Some(Self { host: place.host.or(remote.and_then(|remote| remote.host)), ..place }))
    }

    /// As with `gh` and `glab`, a fork's issues and pull requests are those of `upstream`, unless
    /// the user has made another remote the default.
    fn of_remotes(remotes: &[Remote], service: ForgeKind) -> Option<Self> {
        let on_service = remotes.iter().filter_map(|remote| {
            let host = real_host(remote);
            let is_elsewhere = host.as_deref().and_then(service_on).is_some_and(|on| on != service);
            let path = repository_path(&remote.url.path, service).filter(|_| !is_elsewhere)?;
            Some((remote, Self { host, path }))
        });
        let found: Vec<_> = on_service.collect();
        let host = found.first()?.1.host.clone();
        let alike = found.into_iter().filter(|(_, place)| place.host == host);
        let best = alike.min_by_key(|(remote, _)| (!remote.is_default, remote.name != "upstream"));
        best.map(|(_, place)| place)
    }

    /// `[HOST/]owner/name`, or the repository's web address.
    fn parse(typed: &str, service: ForgeKind) -> Option<Self> {
        let (has_scheme, rest) = typed.split_once("://").map_or((false, typed), |it| (true, it.1));
        let (first, path) = rest.split_once('/')?;
        // On GitLab, the first of three names is a group unless it is a known host.
        let is_host = path.trim_end_matches('/').contains('/')
            && (has_scheme || service != ForgeKind::GitLab || service_on(first).is_some());
        Some(match is_host {
            true => Self {
                host: Some(public_name(&host_of(first)?)),
                path: repository_path(path, service)?,
            },
            false => Self { host: None, path: repository_path(rest, service)? },
        })
    }
}

fn repository_path(path: &str, service: ForgeKind) -> Option<String> {
    let path = path.trim_end_matches('/');
    let path = path.strip_suffix(".git").unwrap_or(path);
    let is_name = |part: &str| {
        !matches!(part, "" | "." | "..")
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let depth = path.split('/').count();
    let fits = depth == 2 || (depth > 2 && service == ForgeKind::GitLab);
    (fits && path.split('/').all(is_name)).then(|| path.to_owned())
}

/// `None` for an SSH alias that stands for nothing known, such as the `work` of `git@work:a/b`.
fn real_host(remote: &Remote) -> Option<String> {
    let host = public_name(&remote.url.host.to_lowercase());
    if !remote.url.is_ssh || service_on(&host).is_some() {
        return Some(host);
    }
    // `ssh -G` prints the user's settings for a host, and connects to nothing.
    let settings = output_of(Command::new("ssh").args(["-G", "--", &remote.url.host]));
    let resolved = settings.and_then(|text| {
        text.lines().find_map(|line| line.strip_prefix("hostname ").map(public_name))
    });
    match resolved {
        Some(resolved) if service_on(&resolved).is_some() => Some(resolved),
        _ if host.contains('.') => Some(host),
        resolved => resolved.filter(|resolved| resolved.contains('.')),
    }
}

/// `github.com` for `ssh.github.com`, and for `github.com-work`, the usual alias of a second
/// account.
fn public_name(host: &str) -> String {
    let is_form_of = |public: &&str| {
        ["ssh.", "altssh.", "www."].iter().any(|start| host.strip_prefix(start) == Some(public))
            || host.strip_prefix(public).is_some_and(|rest| rest.starts_with('-'))
    };
    [GITHUB, GITLAB, BITBUCKET].into_iter().find(is_form_of).unwrap_or(host).to_owned()
}

/// The token that a service's own tool has stored. With one of `variables` set, the tool would
/// print that for any host, so it is shown none of them.
pub fn stored_login(program: &str, arguments: &[&str], variables: &[&str]) -> Option<Token> {
    let mut command = Command::new(program);
    for name in variables {
        command.env_remove(name);
    }
    Token::new(&output_of(command.args(arguments))?, &format!("`{program} auth login`"))
}

fn output_of(command: &mut Command) -> Option<String> {
    let output = command.stdin(Stdio::null()).output().ok().filter(|it| it.status.success())?;
    String::from_utf8(output.stdout).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::RemoteUrl;

    fn found(service: ForgeKind, remotes: &[(&str, &str)]) -> Option<String> {
        let remote = |(name, url): &(&str, &str)| {
            Some(Remote { name: name.to_string(), url: RemoteUrl::parse(url)?, is_default: false })
        };
        let remotes: Vec<_> = remotes.iter().filter_map(remote).collect();
        let place = RepoAddress::of_remotes(&remotes, service)?;
        Some(format!("{} {}", place.host?, place.path))
    }

    #[test]
    fn every_form_of_remote_names_its_repository() {
        for url in [
            "https://github.com/acme/library.git",
            "https://user:secret@GitHub.com/acme/library/",
            "git@github.com:acme/library.git",
            "git@github.com-work:acme/library",
            "ssh://git@ssh.github.com:443/acme/library.git",
        ] {
            let place = found(ForgeKind::GitHub, &[("origin", url)]);
            assert_eq!(place.as_deref(), Some("github.com acme/library"), "{url}");
        }
        for url in [
            "/srv/acme/library.git",
            "../a:b/c",
            "file:///acme/library",
            "https://host.test/group/sub/name",
            "https://gitlab.com/acme/library",
        ] {
            assert_eq!(found(ForgeKind::GitHub, &[("origin", url)]), None, "{url}");
        }
    }

    #[test]
    fn upstream_wins_only_on_the_same_host() {
        let fork = ("origin", "git@altssh.gitlab.com:dev/library.git");
        for (upstream, place) in [
            ("https://gitlab.com/acme/books/library", "gitlab.com acme/books/library"),
            ("https://other.test/acme/library", "gitlab.com dev/library"),
        ] {
            assert_eq!(found(ForgeKind::GitLab, &[fork, ("upstream", upstream)]).unwrap(), place);
        }
    }

    #[test]
    fn a_group_is_no_host() {
        for (typed, host, path) in [
            ("acme.io/books/library", None, "acme.io/books/library"),
            ("gitlab.com/acme/library", Some("gitlab.com"), "acme/library"),
            ("https://code.test/acme/library.git", Some("code.test"), "acme/library"),
        ] {
            let place = RepoAddress::parse(typed, ForgeKind::GitLab).unwrap();
            assert_eq!((place.host.as_deref(), place.path.as_str()), (host, path));
        }
    }
}
