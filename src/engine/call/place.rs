//! Where a path really lands, and what the ceiling says of that place.

use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::state::CallJudge;
use crate::engine::file_facts::FileFacts;
use crate::engine::{Judge, WorkTreeFacts};
use crate::model::{Case, Content, Finding, Layer, RepoPath, name_matches};
use crate::policy::{Access, AppliesTo, Rule, RulePath, Subject, words};

/// How much of a file is read to tell whether it is public. A bundle of certificates fits.
const MOST_READ: usize = 1 << 20;

const DEVICES: [&str; 9] =
    ["null", "zero", "full", "random", "urandom", "stdin", "stdout", "stderr", "tty"];

/// A path in a work tree.
#[derive(Clone)]
pub(super) struct InTree {
    pub site: Rc<dyn WorkTreeFacts>,
    pub path: RepoPath,
}

/// A path with its links resolved, and the work tree that it lies in.
#[derive(Clone)]
pub(super) struct ResolvedPath {
    pub real: PathBuf,
    /// The work tree that holds it.
    pub tree: Option<InTree>,
    /// The path that the session's own fire judges, if this is the session's repository: in
    /// another of its work trees the same relative path, and in a submodule the path from the
    /// outer root.
    pub in_session: Option<RepoPath>,
}

/// Whether `path` is `/dev/null`, `/dev/stdout` or the like. Ask before resolving links, since
/// `/dev/stdout` would resolve to the hook's own output.
pub(super) fn is_device(path: &Path) -> bool {
    path.parent() == Some(Path::new("/proc/self/fd"))
        || path.strip_prefix("/dev").is_ok_and(|name| {
            DEVICES.iter().any(|device| name == Path::new(device))
                || name.parent() == Some(Path::new("fd"))
        })
}

/// Whether `path` is a disk or the like, whose content a write replaces.
pub(super) fn is_disk(path: &Path) -> bool {
    let name = path.to_string_lossy();
    (path.starts_with("/dev") || path.starts_with("/proc"))
        && words::DISKS.iter().any(|disks| name_matches(disks, &name, Case::Sensitive))
}

impl ResolvedPath {
    pub(super) fn child(&self, name: &std::ffi::OsStr) -> Self {
        let below = |dir: &RepoPath| RepoPath::new(dir.as_path().join(name).as_os_str().as_bytes());
        Self {
            real: self.real.join(name),
            tree: self
                .tree
                .as_ref()
                .map(|tree| InTree { site: Rc::clone(&tree.site), path: below(&tree.path) }),
            in_session: self.in_session.as_ref().map(below),
        }
    }

    pub(super) fn is_ignored(&self, is_dir: bool) -> bool {
        self.tree.as_ref().is_some_and(|tree| tree.site.ignores(&tree.path, is_dir))
    }

    /// The path as the agent knows it.
    pub(super) fn subject(&self) -> String {
        match &self.in_session {
            Some(path) if path.is_root() => ".".into(),
            Some(path) => path.to_str().into_owned(),
            None => self.real.to_string_lossy().into_owned(),
        }
    }
}

impl CallJudge<'_> {
    /// Resolves `path`. A link at its end is followed only if `follow`, or if the path ends in a
    /// slash.
    pub(super) fn place(&self, path: &Path, follow: bool) -> ResolvedPath {
        let bytes = path.as_os_str().as_bytes();
        let follow = follow || bytes.ends_with(b"/") || bytes.ends_with(b"/.");
        self.place_at(match path.parent().zip(path.file_name()) {
            Some((dir, name)) if !follow => self.world.real_path(dir).join(name),
            _ => self.world.real_path(path),
        })
    }

    fn place_at(&self, real: PathBuf) -> ResolvedPath {
        let tree = self
            .world
            .work_tree(&real)
            .and_then(|site| Some(InTree { path: site.relative(&real)?, site }));
        let in_session = self.session.as_ref().and_then(|session| match &tree {
            Some(tree) if tree.site.common_dir() == session.common_dir() => Some(tree.path.clone()),
            _ => session.relative(&real),
        });
        // An agent's throw-away repository in a temp dir is scratch like anything else there.
        let is_throw_away = |tree: &InTree| {
            in_session.is_none()
                && self.session.is_some()
                && self.world.is_scratch(tree.site.root())
                && tree.site.judge().fire.is_none()
        };
        ResolvedPath { tree: tree.filter(|tree| !is_throw_away(tree)), in_session, real }
    }

    /// Whether the place is outside every work tree that matters, and free to write.
    pub(super) fn is_free(&self, place: &ResolvedPath) -> bool {
        place.in_session.is_none()
            && (self.world.is_hosts_own(&place.real)
                || (place.tree.is_none() && self.world.is_scratch(&place.real)))
    }

    /// The ceiling's finding on `path` as written, before links are resolved: `.env` is a secret
    /// wherever it points.
    pub(super) fn ceiling_by_name(
        &self,
        path: &Path,
        place: &ResolvedPath,
        access: Access,
        is_dir: bool,
    ) -> Option<Finding> {
        if path == place.real {
            return None;
        }
        let named = match path.components().any(|part| part == Component::ParentDir) {
            true => self.place(path, false),
            false => self.place_at(path.components().collect()),
        };
        self.ceiling(&named, access, is_dir)
    }

    /// The strictest path rule against `access`, by the session's policy and by that of the tree
    /// that holds the place.
    pub(super) fn ceiling(
        &self,
        place: &ResolvedPath,
        access: Access,
        is_dir: bool,
    ) -> Option<Finding> {
        self.ceiling_on(place, access, is_dir, None)
    }

    /// Whether the file's directory does not exist yet, and its nearest existing ancestor is a
    /// source directory (neither the root nor ignored).
    fn is_in_new_folder(&self, place: &ResolvedPath) -> bool {
        let mut dirs = place.real.ancestors().skip(1).enumerate();
        let found = dirs.find(|(_, dir)| self.world.kind(dir).is_some());
        found.zip(place.tree.as_ref()).is_some_and(|((missing, dir), tree)| {
            missing > 0 && dir != tree.site.root() && !tree.site.is_ignored(dir)
        })
    }

    /// As [`Self::ceiling`], for a file that is about to hold `new`.
    pub(super) fn ceiling_on(
        &self,
        place: &ResolvedPath,
        access: Access,
        is_dir: bool,
        new: Option<&Content>,
    ) -> Option<Finding> {
        let path = self.spelling(place);
        let in_home = self.world.in_home(&place.real);
        let in_home = in_home.map(|path| format!("~/{}", path.to_str()));
        let content = || {
            let present = self.world.read_start(&place.real, MOST_READ);
            match new {
                Some(Content::Whole(text)) => {
                    Some([present.unwrap_or_default(), text.clone().into()].concat())
                }
                _ => present,
            }
        };
        let file = FileFacts {
            is_ignored: &|| place.is_ignored(false),
            is_in_base: &|| {
                place.tree.as_ref().is_some_and(|tree| tree.site.is_in_base(&tree.path))
            },
            content: &content,
        };
        let by = |judge: Judge<'_>| {
            let rule_path = RulePath { path: &path, in_home: in_home.as_deref(), case: judge.case };
            let actor = match path.starts_with('/') && in_home.is_none() && self.is_free(place) {
                true => AppliesTo::Everyone,
                false if judge.fire.is_some() => AppliesTo::Fires,
                false => AppliesTo::Agents,
            };
            let covers_dir = |rule: &&Rule| {
                rule.stops(access) && !rule.ignored && rule.covers_dir(&rule_path, access)
            };
            let rule = match is_dir {
                true => judge.rules_at(Subject::Path, actor, &rule_path).find(covers_dir),
                false => judge.path_rule(&rule_path, access, actor, &file),
            }?;
            // A temp file named like a secret is an agent's experiment, not a real key.
            if actor == AppliesTo::Everyone && rule.layer == Layer::BuiltIn {
                return None;
            }
            // A `src/build/` that does not exist yet is new source, not build output.
            if rule.ignored && rule.layer == Layer::BuiltIn && self.is_in_new_folder(place) {
                return None;
            }
            // A generated file may be changed if the scope lists that exact file.
            if !rule.holding.is_empty()
                && rule.binds != AppliesTo::Everyone
                && place.in_session.as_ref().is_some_and(|path| judge.names(path))
            {
                return None;
            }
            if is_dir && let Some(finding) = lies_inside(rule, &rule_path, place) {
                return Some(finding);
            }
            Some(judge.ruling(rule, place.in_session.as_ref(), place.subject()))
        };
        let own = match &self.session {
            Some(session) => by(session.judge()),
            None => by(Judge::new(self.world.policy(), None, Case::default())),
        };
        let other = place
            .tree
            .as_ref()
            .filter(|tree| !self.is_session(&tree.site))
            .and_then(|tree| by(tree.site.judge()));
        other.into_iter().chain(own).max_by_key(|finding| finding.verdict)
    }

    pub(super) fn is_session(&self, site: &Rc<dyn WorkTreeFacts>) -> bool {
        self.session.as_ref().is_some_and(|session| session.root() == site.root())
    }

    /// The path that rules are matched against. Git's and firegate's own files are spelled
    /// `.git/...` and `.git/firegate/...`, wherever they really are.
    fn spelling(&self, place: &ResolvedPath) -> String {
        let own_files = self.session.as_ref().and_then(|session| {
            let under = |dir: &Path, name: &str| {
                Some(Path::new(name).join(place.real.strip_prefix(dir).ok()?))
            };
            under(&session.state_dir(), ".git/firegate")
                .or_else(|| under(session.common_dir(), ".git"))
        });
        let in_project = || match (&place.tree, &self.session) {
            (Some(tree), _) => Some(tree.path.as_path()),
            (None, None) => place.real.strip_prefix(self.world.cwd()).ok(),
            (None, Some(_)) => None,
        };
        own_files
            .as_deref()
            .or_else(in_project)
            .unwrap_or(&place.real)
            .to_string_lossy()
            .into_owned()
    }
}

/// Denies, rather than asks about, a directory above a working rule's files: a person who approves
/// removing `.github` may not realise that the workflows go too.
pub(super) fn lies_inside(rule: &Rule, at: &RulePath<'_>, dir: &ResolvedPath) -> Option<Finding> {
    (rule.working && !at.is_in(&rule.paths)).then(|| {
        let finding = rule.finding(dir.subject());
        Finding {
            message: format!("{} It lies in this directory: name it.", finding.message),
            ..finding
        }
    })
}
