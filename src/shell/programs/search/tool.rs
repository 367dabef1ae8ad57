//! A host's own search tool. Each of them runs ripgrep.

use std::path::PathBuf;

use super::files::RipgrepFiles;
use super::lines::{Dialect, Query};
use crate::model::{Effect, Sweep};

/// The arguments of a search tool that decide what it prints.
#[derive(Default)]
pub struct ToolSearch {
    pub pattern: String,
    pub is_literal: bool,
    pub ignores_case: bool,
    pub is_multiline: bool,
    /// Blanks separate several, and so do commas outside braces.
    pub globs: String,
    pub file_type: Option<String>,
    pub shows_ignored: bool,
    /// It prints only names or counts.
    pub shows_no_lines: bool,
}

impl ToolSearch {
    pub fn effect(&self, path: PathBuf) -> Effect {
        if self.shows_no_lines {
            return Effect::List(path);
        }
        let mut query = Query::for_pattern(&self.pattern);
        query.dialect = if self.is_literal { Dialect::Fixed } else { Dialect::Perl };
        query.ignores_case = self.ignores_case;
        query.is_multiline = self.is_multiline;
        let globs = self
            .globs
            .split_whitespace()
            .flat_map(|glob| glob.split(move |c| c == ',' && !glob.contains('{')));
        let files = RipgrepFiles {
            dir: path.clone(),
            globs: globs.filter(|glob| !glob.is_empty()).map(str::to_owned).collect(),
            types: self.file_type.iter().map(|name| (name.clone(), true)).collect(),
            shows_hidden: true,
            shows_ignored: self.shows_ignored,
            ..RipgrepFiles::default()
        };
        let sweep = files.narrow(Sweep { way_out: "the glob !{}", ..Sweep::of(path) });
        // A file named outright counts as read, whether or not it matches now.
        Effect::Search(sweep.only(move |file| match file.below.as_os_str().is_empty() {
            true => Some(true),
            false => query.prints_from(&file.content()),
        }))
    }
}
