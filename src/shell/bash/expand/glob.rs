//! Patterns to the files that they name.

use std::path::Path;

use super::Pattern;
use super::fields::Field;
use crate::model::{Facts, FileKind};
use crate::shell::bash::run::Interpreter;
use crate::shell::word::Word;

/// Past this many entries under a `**`, as in `node_modules`, its matches are left unknown.
const MAX_CROSSED: usize = 20_000;

impl Interpreter<'_> {
    pub(super) fn glob(&self, field: Field) -> Vec<Word> {
        if !field.is_glob() || self.state.scope.options.get("noglob") == Some(true) {
            return vec![field.word];
        }
        match field.word.known().and_then(|_| self.matches_in_either_shell(&field)) {
            Some(paths) => paths.into_iter().map(Word::literal).collect(),
            None => {
                let wildcard = field.word.text.find(['*', '?', '[', '(']).unwrap_or_default();
                let certain = field.word.text[..wildcard].trim_end_matches(['+', '@', '!']).len();
                let unknown_from =
                    Some(field.word.unknown_from.map_or(certain, |at| at.min(certain)));
                vec![Word { unknown_from, may_split: true, ..field.word }]
            }
        }
    }

    /// In zsh `**/` always stands for any number of directories, and in bash by default for one.
    fn matches_in_either_shell(&self, field: &Field) -> Option<Vec<String>> {
        let mut paths = self.matches(field, false)?;
        if self.state.scope.may_be_zsh && field.has_bare("**/") {
            paths.extend(self.matches(field, true)?);
            paths.sort_unstable();
            paths.dedup();
            // With no match bash keeps the pattern itself, which names no file.
            if paths.len() > 1 {
                paths.retain(|path| *path != field.word.text);
            }
        }
        Some(paths)
    }

    /// The words that a glob becomes, if they can be told.
    fn matches(&self, field: &Field, is_zsh: bool) -> Option<Vec<String>> {
        let scope = &self.state.scope;
        let text = field.pattern();
        let segments: Vec<_> =
            text.split('/').map(|name| Some((name, Pattern::new(name)?))).collect::<Option<_>>()?;
        if segments.iter().all(|(_, pattern)| pattern.literal().is_some()) {
            return Some(vec![field.word.text.clone()]);
        }
        let is_plain =
            ["noglob", "nocaseglob"].iter().all(|name| scope.options.get(name) == Some(false));
        if !is_plain || scope.variables.contains_key("GLOBIGNORE") {
            return None;
        }
        let base = if text.starts_with('/') { Path::new("/") } else { scope.dir.as_deref()? };
        let mut paths = vec![String::new()];
        let mut crossed = 0;
        for (index, (name, pattern)) in segments.iter().enumerate() {
            let slash = if index + 1 < segments.len() { "/" } else { "" };
            if let Some(name) = pattern.literal() {
                paths.iter_mut().for_each(|path| path.extend([&name, slash]));
                continue;
            }
            let crosses = *name == "**"
                && if is_zsh { !slash.is_empty() } else { scope.options.get("globstar")? };
            let mut pending = std::mem::take(&mut paths);
            paths.extend(pending.iter().filter(|_| crosses).cloned());
            while let Some(dir) = pending.pop() {
                for (name, kind) in self.entries(&base.join(&dir), pattern)? {
                    crossed += usize::from(crosses);
                    if crossed > MAX_CROSSED {
                        return None;
                    }
                    let path = format!("{dir}{name}");
                    pending.extend((crosses && kind == FileKind::Dir).then(|| format!("{path}/")));
                    if slash.is_empty()
                        || kind == FileKind::Dir
                        || self.overlay.is_dir(&base.join(&path))
                    {
                        paths.push(path + slash);
                    }
                }
            }
        }
        let is_listed = segments
            .last()
            .is_some_and(|(name, pattern)| *name != "**" && pattern.literal().is_none());
        paths.retain(|path| {
            is_listed || !path.is_empty() && self.overlay.kind(&base.join(path)).is_some()
        });
        paths.sort_unstable();
        paths.dedup();
        if paths.is_empty() && !scope.options.get("nullglob")? {
            paths.push(field.word.text.clone());
        }
        Some(paths)
    }

    fn entries(&self, dir: &Path, pattern: &Pattern) -> Option<Vec<(String, FileKind)>> {
        let shows_hidden = pattern.starts_with_dot() || self.state.scope.options.get("dotglob")?;
        let entries = self.overlay.list(dir);
        let matching = entries.into_iter().filter(|(name, _)| {
            let name = name.to_string_lossy();
            (shows_hidden || !name.starts_with('.')) && pattern.matches(&name, self.budget)
        });
        matching.map(|(name, kind)| Some((name.into_string().ok()?, kind))).collect()
    }
}
