//! Git's ignore rules, asked without opening the repository.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::env;
use std::path::{Path, PathBuf};

use anyhow::Context;
use bstr::ByteSlice;
use gix::config::path::interpolate;
use gix::config::{File as Config, Source, file};
use gix::glob::pattern::Case as GlobCase;
use gix::glob::search::pattern::List;
use gix::ignore::Search;
use gix::ignore::search::{Ignore, pattern_matching_relative_path};

use super::Layout;
use super::layout::may_mention;
use crate::model::{Case, RepoPath};

/// The ignore files of one work tree, each read when a question first needs it. It does not know
/// what is tracked.
pub struct Ignores {
    layout: Layout,
    /// Each directory's `.gitignore`.
    nested: RefCell<HashMap<Vec<u8>, Option<List<Ignore>>>>,
    /// `info/exclude` and `core.excludesFile`.
    global: OnceCell<Search>,
}

impl Ignores {
    pub fn new(layout: &Layout) -> Self {
        Self { layout: layout.clone(), nested: RefCell::default(), global: OnceCell::new() }
    }

    /// Whether a rule ignores `path` or a directory above it.
    pub fn is_ignored(&self, path: &RepoPath, is_dir: bool) -> anyhow::Result<bool> {
        let path = path.as_bytes();
        for end in path.find_iter("/") {
            if self.is_excluded(&path[..end], true)? {
                return Ok(true);
            }
        }
        Ok(!path.is_empty() && self.is_excluded(path, is_dir)?)
    }

    /// The last matching rule of the nearest file decides.
    fn is_excluded(&self, path: &[u8], is_dir: bool) -> anyhow::Result<bool> {
        let case = if self.layout.case()? == Case::Insensitive {
            GlobCase::Fold
        } else {
            GlobCase::Sensitive
        };
        let name_start = path.rfind_byte(b'/').map(|slash| slash + 1);
        let mut nested = self.nested.borrow_mut();
        for dir in path.rfind_iter("/").chain([0]).map(|end| &path[..end]) {
            if !nested.contains_key(dir) {
                nested.insert(dir.to_owned(), self.read_nested(dir));
            }
            let Some(Some(rules)) = nested.get(dir) else { continue };
            if let Some(rule) =
                pattern_matching_relative_path(rules, path.into(), name_start, Some(is_dir), case)
            {
                return Ok(!rule.pattern.is_negative());
            }
        }
        let rule = self.global()?.pattern_matching_relative_path(path.into(), Some(is_dir), case);
        Ok(rule.is_some_and(|rule| !rule.pattern.is_negative()))
    }

    /// Like git, this passes over a file that is a link or cannot be read.
    fn read_nested(&self, dir: &[u8]) -> Option<List<Ignore>> {
        let root = &self.layout.root;
        let file = root.join(RepoPath::new(dir).as_path()).join(".gitignore");
        List::from_file(file, Some(root), false, &mut Vec::new(), Ignore::default()).ok().flatten()
    }

    fn global(&self) -> anyhow::Result<&Search> {
        if let Some(search) = self.global.get() {
            return Ok(search);
        }
        let users = self.excludes_file().context("cannot read git's config")?;
        let search = Search::from_git_dir(
            &self.layout.common_dir,
            users,
            &mut Vec::new(),
            Ignore::default(),
        );
        let search = search.context("cannot read git's exclude files")?;
        Ok(self.global.get_or_init(|| search))
    }

    fn excludes_file(&self) -> anyhow::Result<Option<PathBuf>> {
        let home = env::var_os("HOME").map(PathBuf::from);
        let paths = interpolate::Context { home_dir: home.as_deref(), ..Default::default() };
        let condition = file::includes::conditional::Context {
            git_dir: Some(&self.layout.git_dir),
            branch_name: None,
        };
        let options = file::init::Options {
            includes: file::includes::Options::follow(paths, condition),
            ..Default::default()
        };
        // Not `Config::from_globals`, which runs git to learn where it is installed.
        let shared = [Source::System, Source::Git, Source::User]
            .map(|source| (source, source.storage_location(&mut |name| env::var_os(name))));
        let files = shared
            .into_iter()
            .chain([(Source::Local, Some(self.layout.common_dir.join("config")))]);
        let files: Vec<_> = files
            .filter_map(|(source, path)| Some((source, path.filter(|it| it.is_file())?)))
            .collect();
        let config =
            match files.iter().any(|(_, path)| may_mention(path, &["excludesfile", "include"])) {
                true => {
                    let files = files
                        .into_iter()
                        .map(|(source, path)| file::Metadata::from(source).at(path));
                    Config::from_paths_metadata(files, options)?
                }
                false => None,
            };
        Ok(match config.and_then(|config| config.path("core.excludesFile")) {
            Some(path) => path.interpolate(paths).ok().map(|path| self.layout.root.join(path)),
            None => Source::Git
                .storage_location(&mut |name| env::var_os(name))
                .map(|config| Path::with_file_name(&config, "ignore")),
        })
    }
}
