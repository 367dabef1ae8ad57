//! Pathspecs to paths.

use std::path::{Path, PathBuf};

use super::Git;
use crate::model::{Case, FileKind, name_matches};
use crate::shell::command::Word;

/// How many directory entries one wildcard may have looked at.
const MAX_ENTRIES: usize = 20_000;

#[derive(Default)]
pub struct Paths {
    pub included: Vec<PathBuf>,
    pub excluded: Vec<PathBuf>,
}

#[derive(Default)]
struct Magic {
    is_from_top: bool,
    excludes: bool,
    is_literal: bool,
    /// `icase`, `attr` or `glob`, which are not followed.
    is_other: bool,
}

fn magic(spec: &str) -> (Magic, &str) {
    let mut magic = Magic::default();
    if let Some((names, path)) = spec.strip_prefix(":(").and_then(|rest| rest.split_once(')')) {
        for name in names.split(',') {
            match name {
                "top" => magic.is_from_top = true,
                "exclude" => magic.excludes = true,
                "literal" => magic.is_literal = true,
                _ => magic.is_other = true,
            }
        }
        return (magic, path);
    }
    let Some(rest) = spec.strip_prefix(':') else { return (magic, spec) };
    let path = rest.trim_start_matches(['/', '!', '^']);
    let signs = &rest[..rest.len() - path.len()];
    (magic.is_from_top, magic.excludes) = (signs.contains('/'), signs.contains(['!', '^']));
    (magic, path.strip_prefix(':').unwrap_or(path))
}

impl Git<'_, '_> {
    /// The paths that `specs` name. With `expands` a wildcard stands for the files that it matches on the
    /// disk, and else for itself.
    pub(super) fn paths(&mut self, specs: &[Word], expands: bool) -> Paths {
        let (mut paths, mut only_excludes) = (Paths::default(), !specs.is_empty());
        for spec in specs {
            let (magic, name) = match self.has_literal_paths {
                true => (Magic { is_literal: true, ..Magic::default() }, spec.text.as_str()),
                false => magic(&spec.text),
            };
            only_excludes &= magic.excludes;
            let base = if magic.is_from_top { self.root() } else { self.call.dir.clone() };
            let found = spec.known().and(base).and_then(|base| {
                let path = if name.is_empty() { base.clone() } else { base.join(name) };
                let is_wild = expands && !magic.is_literal && name.contains(['*', '?', '[']);
                // `app/[id]` names itself, if it exists.
                let is_wild = is_wild
                    && (name.contains(['*', '?']) || self.call.facts().kind(&path).is_none());
                if is_wild { self.matching(&base, name) } else { Some(vec![path]) }
            });
            if found.is_none() || magic.is_other && expands {
                self.call.doubt(&spec.text, "is a pathspec that cannot be resolved");
            }
            if magic.excludes { &mut paths.excluded } else { &mut paths.included }
                .extend(found.into_iter().flatten());
        }
        paths.included.extend(self.call.dir.clone().filter(|_| only_excludes));
        paths
    }

    /// In a pathspec `*` matches slashes too.
    fn matching(&self, base: &Path, pattern: &str) -> Option<Vec<PathBuf>> {
        let fixed =
            pattern[..pattern.find(['*', '?', '['])?].rfind('/').map_or(0, |slash| slash + 1);
        let (top, pattern) =
            (self.call.facts().real_path(&base.join(&pattern[..fixed])), &pattern[fixed..]);
        if pattern.bytes().all(|byte| byte == b'*') {
            return Some(vec![top]);
        }
        let repo = self.repo().filter(|_| !pattern.contains(['[', '\\']))?;
        let (mut pending, mut found, mut left) = (vec![top.clone()], Vec::new(), MAX_ENTRIES);
        while let Some(dir) = pending.pop() {
            for (name, kind) in self.call.facts().list(&dir) {
                left = left.checked_sub(1)?;
                let path = dir.join(&name);
                let is_match = || {
                    name_matches(
                        pattern,
                        &path.strip_prefix(&top).unwrap_or(&path).to_string_lossy(),
                        Case::Sensitive,
                    )
                };
                if name != ".git"
                    && (kind == FileKind::Dir || is_match())
                    && !repo.is_ignored(&path)
                {
                    if kind == FileKind::Dir { &mut pending } else { &mut found }.push(path);
                }
            }
        }
        Some(found)
    }
}
