//! The ways in which a command's words change files.

use std::path::{Path, PathBuf};

use super::invocation::Invocation;
use crate::model::{Act, Content, Effect, Extent, FileKind, Writer};
use crate::shell::command::Stream;
use crate::shell::word::Word;

impl Invocation<'_> {
    /// Writes the file that `word` names, unless it stands for standard output.
    pub fn write(&mut self, word: &Word) {
        if word.known() != Some("-")
            && let Some(path) = self.path(word)
        {
            self.write_path(path, if self.is_recursive { Extent::Tree } else { Extent::File });
        }
    }

    pub fn write_path(&mut self, path: PathBuf, extent: Extent) {
        self.shell.emit(Effect::Write {
            path,
            extent,
            content: Content::Unknown,
            by: Writer::Shell,
        });
    }

    /// Changes a file but keeps its content in essence, as a formatter or `chmod` does.
    pub fn revise(&mut self, path: PathBuf, extent: Extent) {
        self.shell.emit(Effect::Write {
            path,
            extent,
            content: Content::revised(),
            by: Writer::Shell,
        });
    }

    /// Writes a file, and remembers a download in it in case the line goes on to run it.
    pub fn save(&mut self, word: &Word) {
        self.write(word);
        if matches!(self.output, Stream::Download | Stream::Decoded)
            && let Some(path) = self.locate(word)
        {
            self.shell.note_content(path, self.output.clone());
        }
    }

    /// Replaces a file with an edited copy, as `sed -i` does: a link at its end is replaced, not
    /// followed.
    pub fn edit(&mut self, word: &Word) {
        let Some(path) = self.path(word) else { return };
        self.shell.emit(Effect::Read(path.clone()));
        self.write_path(path, Extent::Entry);
        match self.backup.clone() {
            Some(suffix) if suffix.known().is_none_or(|suffix| suffix.contains(['*', '/'])) => {
                self.doubt(&suffix.text, "names backups that cannot be resolved");
            }
            Some(suffix) if !suffix.text.is_empty() => {
                self.write(&Word::literal(word.text.clone() + &suffix.text))
            }
            _ => {}
        }
    }

    /// Writes files whose names are not known into a directory. `*` stands for them.
    pub fn write_into(&mut self, word: &Word) {
        let Some(dir) = self.path(word) else { return };
        let real = self.facts().real_path(&dir);
        // `*` at the root would be denied, though the real names may well be in scope.
        if self.facts().repo(&real).is_some_and(|repo| repo.root() == real) {
            self.doubt(self.name, "writes files whose names are not known");
        } else {
            self.write_path(dir.join("*"), Extent::File);
        }
    }

    pub fn delete(&mut self, word: &Word) {
        let Some(path) = self.path(word) else {
            if self.is_recursive && word.known() != Some("") {
                self.act(Act::DeleteUnresolved);
            }
            return;
        };
        // Without recursion, only an empty directory can be removed.
        if self.means_dir_itself(word, &path) {
            return self.shell.emit(Effect::List(path));
        }
        let extent = if self.is_recursive { Extent::Tree } else { Extent::Entry };
        self.shell.emit(Effect::Delete { path, extent, moved: false });
    }

    /// Whether `word` means only a project directory itself, not its content. Git does not track
    /// that. Hidden directories do not count, since they may hold hooks or settings.
    pub fn means_dir_itself(&self, word: &Word, path: &Path) -> bool {
        let is_hidden = |path: &Path| {
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        };
        !self.is_recursive
            && self.facts().kind(path) == Some(FileKind::Dir)
            && !Path::new(&word.text).ancestors().any(is_hidden)
            && self.is_in_project(path)
    }
}
