//! A change that a call is about to make, in the shape that the judge takes.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::Path;

use bstr::ByteSlice;

use crate::model::{ChangeKind, Content, Facts, FileChange, Replacement, RepoPath, Writer};
use crate::policy::Access;

#[derive(Clone, Copy)]
pub(super) struct Pending<'a> {
    pub facts: &'a dyn Facts,
    pub real: &'a Path,
    pub path: &'a RepoPath,
    pub kind: ChangeKind,
    pub touch: Touch<'a>,
    pub on_disk: &'a OnceCell<Vec<u8>>,
    /// The content from before the fire, where the change is judged against that.
    pub original: Option<&'a [u8]>,
    /// Treat new text as appended when its position is unknown. That is good enough for rules on
    /// added lines, but not for rules that need the whole new file.
    pub approximate: bool,
}

impl<'a> Pending<'a> {
    pub fn new(
        facts: &'a dyn Facts,
        real: &'a Path,
        path: &'a RepoPath,
        kind: ChangeKind,
        touch: Touch<'a>,
        on_disk: &'a OnceCell<Vec<u8>>,
    ) -> Self {
        Self { facts, real, path, kind, touch, on_disk, original: None, approximate: false }
    }

    fn present(&self) -> &[u8] {
        self.on_disk.get_or_init(|| self.facts.read(self.real).unwrap_or_default())
    }

    fn with_appended<'t>(
        &self,
        texts: impl IntoIterator<Item = &'t String>,
    ) -> Option<Cow<'_, [u8]>> {
        let texts = texts.into_iter().map(String::as_bytes);
        self.approximate.then(|| {
            let mut parts = vec![self.present().strip_suffix(b"\n").unwrap_or(self.present())];
            parts.retain(|present| !present.is_empty());
            parts.extend(texts.map(|text| -> &[u8] { text }));
            Cow::Owned(parts.join(&b'\n'))
        })
    }
}

impl FileChange for Pending<'_> {
    fn path(&self) -> &RepoPath {
        self.path
    }

    fn kind(&self) -> ChangeKind {
        self.kind
    }

    fn before(&self) -> anyhow::Result<Cow<'_, [u8]>> {
        Ok(Cow::Borrowed(self.original.unwrap_or_else(|| self.present())))
    }

    fn after(&self) -> anyhow::Result<Option<Cow<'_, [u8]>>> {
        Ok(match self.touch {
            Touch::Delete { .. } => Some(Cow::Borrowed(&[])),
            Touch::Write(Content::Unknown, _) => None,
            Touch::Write(Content::Whole(text), _) => Some(Cow::Borrowed(text.as_bytes())),
            Touch::Write(Content::Fragment(text), _) => self.with_appended([text]),
            Touch::Write(Content::Edits(edits), _) => {
                match edits.iter().try_fold(self.present().to_vec(), apply) {
                    Some(edited) => Some(Cow::Owned(edited)),
                    // Hosts match the old text loosely, so the edit may still succeed.
                    None => self.with_appended(edits.iter().map(|edit| &edit.new)),
                }
            }
        })
    }
}

fn apply(content: Vec<u8>, edit: &Replacement) -> Option<Vec<u8>> {
    if edit.old.is_empty() {
        return Some([&content, edit.new.as_bytes()].concat());
    }
    // Hosts show a CRLF file to the model with plain line ends.
    let content =
        if content.contains_str(&edit.old) { content } else { content.replace("\r\n", "\n") };
    content
        .contains_str(&edit.old)
        .then(|| content.replacen(&edit.old, &edit.new, if edit.all { usize::MAX } else { 1 }))
}

#[derive(Clone, Copy)]
pub(super) enum Touch<'a> {
    Write(&'a Content, Writer),
    Delete { moved: bool },
}

impl Touch<'_> {
    pub(super) fn access(self) -> Access {
        match self {
            Self::Write(_, Writer::Tool) => Access::Edit,
            Self::Write(_, Writer::Shell) => Access::Write,
            Self::Delete { .. } => Access::Destroy,
        }
    }
}
