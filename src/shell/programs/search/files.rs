//! Which files of a tree each search program opens.

use std::path::{Path, PathBuf};

use ignore::Match;
use ignore::gitignore::GitignoreBuilder;
use ignore::overrides::OverrideBuilder;
use ignore::types::TypesBuilder;

use crate::model::{Among, Candidate, Facts, Sweep};
use crate::shell::programs::glob;

/// grep's `--include`, `--exclude` and `--exclude-dir`.
#[derive(Clone, Default)]
pub struct GrepFiles {
    /// In their order, each with whether it includes.
    pub globs: Vec<(String, bool)>,
    pub excluded_dirs: Vec<String>,
}

impl GrepFiles {
    pub fn narrow(&self, sweep: Sweep) -> Sweep {
        let files = self.clone();
        sweep.only(move |file| Some(files.takes(file)))
    }

    /// The last glob that matches decides. If none does, the file is skipped only if the first glob
    /// is an `--include`.
    fn takes(&self, file: &Candidate) -> bool {
        let is_excluded = |dir| {
            self.excluded_dirs.iter().any(|glob| glob::matches(glob.trim_end_matches('/'), dir))
        };
        let deciding = self.globs.iter().rfind(|(glob, _)| glob::matches(glob, file.name()));
        let by_default = !self.globs.first().is_some_and(|(_, includes)| *includes);
        !file.names().rev().skip(1).any(is_excluded)
            && deciding.map_or(by_default, |(_, includes)| *includes)
    }
}

/// ripgrep's rules, in their order of rank: globs, ignore files, types, then hidden names.
#[derive(Clone, Default)]
pub struct RipgrepFiles {
    /// Where the globs start from.
    pub dir: PathBuf,
    pub globs: Vec<String>,
    pub globs_ignore_case: bool,
    /// Each with whether it is wanted, or else left out.
    pub types: Vec<(String, bool)>,
    pub shows_hidden: bool,
    pub shows_ignored: bool,
    pub max_depth: Option<usize>,
}

impl RipgrepFiles {
    pub fn narrow(&self, sweep: Sweep) -> Sweep {
        // A `-g` glob overrides ignore files, so it can open an ignored directory too.
        let may_match_dir = |glob: &String| !glob.starts_with('!') && glob.ends_with(['*', '/']);
        let enters_ignored = self.shows_ignored || self.globs.iter().any(may_match_dir);
        let files = self.clone();
        let sweep =
            Sweep { among: if enters_ignored { Among::All } else { Among::Unignored }, ..sweep };
        sweep.only(move |file| files.takes(file))
    }

    fn takes(&self, file: &Candidate) -> Option<bool> {
        let depth = file.below.iter().count();
        if self.max_depth.is_some_and(|max| depth > max) {
            return Some(false);
        }
        let mut globs = OverrideBuilder::new(file.facts.real_path(&self.dir));
        globs.case_insensitive(self.globs_ignore_case).ok()?;
        for glob in &self.globs {
            globs.add(glob).ok()?;
        }
        let globs = globs.build().ok()?;
        let root = file.real.ancestors().nth(depth)?;
        let mut path = root.to_owned();
        for name in file.names() {
            path.push(name);
            let is_dir = path != file.real;
            let is_taken = match globs.matched(&path, is_dir) {
                Match::Whitelist(_) => true,
                Match::Ignore(_) => false,
                Match::None => {
                    let by_type = if is_dir { None } else { self.by_type(&path)? };
                    let by_file = self.by_ignore_file(file.facts, &path, is_dir);
                    let is_visible = self.shows_hidden || !name.starts_with('.');
                    by_type != Some(false)
                        && by_file.or(by_type).unwrap_or(is_visible)
                        && (by_file.is_some() || !self.is_ignored(file.facts, root, &path))
                }
            };
            if !is_taken {
                return Some(false);
            }
        }
        Some(true)
    }

    /// Whether `-t` and `-T` select the file. `Some(None)`: they do not say. `None`: an unknown
    /// type.
    fn by_type(&self, path: &Path) -> Option<Option<bool>> {
        if self.types.is_empty() {
            return Some(None);
        }
        let mut types = TypesBuilder::new();
        types.add_defaults();
        for (name, is_wanted) in &self.types {
            if *is_wanted {
                types.select(name)
            } else {
                types.negate(name)
            };
        }
        Some(wants(&types.build().ok()?.matched(path, false)))
    }

    /// What the nearest `.rgignore` or `.ignore` says, either of which outranks git's.
    fn by_ignore_file(&self, facts: &dyn Facts, path: &Path, is_dir: bool) -> Option<bool> {
        let dirs = || path.ancestors().skip(1).filter(|_| !self.shows_ignored);
        let mut files =
            [".rgignore", ".ignore"].iter().flat_map(|name| dirs().map(move |dir| (dir, name)));
        files.find_map(|(dir, name)| {
            let text = facts.read(&dir.join(name))?;
            let mut rules = GitignoreBuilder::new(dir);
            for line in String::from_utf8_lossy(&text).lines() {
                _ = rules.add_line(None, line);
            }
            wants(&rules.build().ok()?.matched(path, is_dir))
        })
    }

    /// A directory that is named is searched even if git ignores it.
    fn is_ignored(&self, facts: &dyn Facts, root: &Path, path: &Path) -> bool {
        !self.shows_ignored
            && facts.repo(path).is_some_and(|repo| repo.is_ignored(path) && !repo.is_ignored(root))
    }
}

fn wants<T>(found: &Match<T>) -> Option<bool> {
    (!found.is_none()).then(|| found.is_whitelist())
}
