//! Pathspecs to paths.

use std::path::{Path, PathBuf};

use gix_pathspec::{Defaults, MagicSignature, SearchMode};

use super::Git;
use crate::model::{Among, Case, FileKind, Sweep, name_matches};
use crate::shell::programs::{glob, walk};
use crate::shell::word::Word;

#[derive(Default)]
pub struct Paths {
    pub included: Vec<PathBuf>,
    pub excluded: Vec<PathBuf>,
}

impl Git<'_, '_> {
    /// The paths that `specs` name. With `expands` a wildcard stands for the files that it matches
    /// on the disk, and else for itself.
    pub(super) fn paths(&mut self, specs: &[Word], expands: bool) -> Paths {
        let mut paths = Paths::default();
        let mut only_excludes = !specs.is_empty();
        for spec in specs {
            let defaults = Defaults { literal: self.has_literal_paths, ..Defaults::default() };
            let Ok(parsed) = gix_pathspec::parse(spec.text.as_bytes(), defaults) else {
                self.call.doubt(&spec.text, "is a pathspec that cannot be read");
                only_excludes = false;
                continue;
            };
            let name = &*parsed.path().to_string();
            let is_literal = self.has_literal_paths || parsed.search_mode == SearchMode::Literal;
            let has_other_magic = parsed.signature.contains(MagicSignature::ICASE)
                || parsed.search_mode == SearchMode::PathAwareGlob
                || !parsed.attributes.is_empty();
            only_excludes &= parsed.is_excluded();
            let base = if parsed.signature.contains(MagicSignature::TOP) {
                self.root()
            } else {
                self.call.dir.clone()
            };
            let found = spec.known().and(base).and_then(|base| {
                let path = if name.is_empty() { base.clone() } else { base.join(name) };
                let is_wild = expands && !is_literal && name.contains(['*', '?', '[']);
                // `app/[id]` names itself, if it exists.
                let is_wild = is_wild
                    && (name.contains(['*', '?']) || self.call.facts().kind(&path).is_none());
                if is_wild { self.matching(&base, name) } else { Some(vec![path]) }
            });
            if found.is_none() || has_other_magic && expands {
                self.call.doubt(&spec.text, "is a pathspec that cannot be resolved");
            }
            if parsed.is_excluded() { &mut paths.excluded } else { &mut paths.included }
                .extend(found.into_iter().flatten());
        }
        paths.included.extend(self.call.dir.clone().filter(|_| only_excludes));
        paths
    }

    /// The files that `specs` pick from where git runs, for a subcommand that only reads.
    pub(super) fn sweep(&self, specs: &[Word], among: Among) -> Option<Sweep> {
        let dir = self.call.facts().real_path(self.call.dir.as_ref()?);
        let root = self.root().unwrap_or(dir.clone());
        let mut included = Vec::new();
        let mut excluded = Vec::new();
        for spec in specs {
            let parsed = spec
                .known()
                .and_then(|text| gix_pathspec::parse(text.as_bytes(), Defaults::default()).ok());
            let Some(parsed) = parsed else {
                included.push(root.clone());
                continue;
            };
            let base = if parsed.signature.contains(MagicSignature::TOP) { &root } else { &dir };
            let path = self.call.facts().real_path(&base.join(parsed.path().to_string()));
            if parsed.is_excluded() { &mut excluded } else { &mut included }.push(path);
        }
        if included.is_empty() {
            included.push(dir);
        }
        // The walk starts at the last directory that all of them share.
        let is_shared = |top: &&Path| {
            !top.to_string_lossy().contains(['*', '?', '['])
                && included.iter().all(|path| path.starts_with(top))
        };
        let top = included[0].ancestors().find(is_shared)?.to_owned();
        let is_picked = |specs: &[PathBuf], file: &Path| {
            specs.iter().any(|spec| {
                file.starts_with(spec)
                    || glob::matches(&spec.to_string_lossy(), &file.to_string_lossy())
            })
        };
        Some(Sweep { among, way_out: "the pathspec :!*{}", ..Sweep::of(top) }.only(move |file| {
            let is_ignored =
                || file.facts.repo(file.real).is_some_and(|repo| repo.is_ignored(file.real));
            Some(
                is_picked(&included, file.real)
                    && !is_picked(&excluded, file.real)
                    && (among == Among::All || !is_ignored()),
            )
        }))
    }

    /// In a pathspec `*` matches slashes too.
    fn matching(&self, base: &Path, pattern: &str) -> Option<Vec<PathBuf>> {
        let fixed =
            pattern[..pattern.find(['*', '?', '['])?].rfind('/').map_or(0, |slash| slash + 1);
        let top = self.call.facts().real_path(&base.join(&pattern[..fixed]));
        let pattern = &pattern[fixed..];
        if pattern.bytes().all(|byte| byte == b'*') {
            return Some(vec![top]);
        }
        let repo = self.repo().filter(|_| !pattern.contains(['[', '\\']))?;
        walk::files(self.call.facts(), &top, |path, kind| {
            let is_match = || {
                let below = path.strip_prefix(&top).unwrap_or(path);
                name_matches(pattern, &below.to_string_lossy(), Case::Sensitive)
            };
            !path.ends_with(".git")
                && (kind == FileKind::Dir || is_match())
                && !repo.is_ignored(path)
        })
    }
}
