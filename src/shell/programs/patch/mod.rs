//! Patches to effects.

mod envelope;
mod unified;

use std::path::PathBuf;

pub use envelope::envelope;
pub use unified::{Apply, unified};

use crate::model::{Content, Effect, Extent, Replacement, Writer};

/// One file's changed passages, each with its context.
#[derive(Debug, Default)]
struct Hunks(Vec<Replacement>);

impl Hunks {
    fn begin(&mut self) {
        self.0.push(Replacement { old: String::new(), new: String::new(), all: false });
    }

    /// Adds a line to the latest hunk. `sign` is `-`, `+` or a blank.
    fn push(&mut self, sign: u8, line: &str) {
        if self.0.is_empty() {
            self.begin();
        }
        let Some(hunk) = self.0.last_mut() else { return };
        if sign != b'+' {
            hunk.old.extend([line, "\n"]);
        }
        if sign != b'-' {
            hunk.new.extend([line, "\n"]);
        }
    }

    fn new_text(self) -> String {
        self.0.into_iter().map(|hunk| hunk.new).collect()
    }

    fn edits(mut self) -> Content {
        self.0.retain(|hunk| hunk.old != hunk.new);
        if self.0.is_empty() { Content::Unknown } else { Content::Edits(self.0) }
    }

    /// The effects of writing `to` from the content of `from` with these changes.
    fn carried(self, from: PathBuf, to: PathBuf, removes_source: bool) -> Vec<Effect> {
        let content =
            if self.0.is_empty() { Content::Unknown } else { Content::Fragment(self.new_text()) };
        let removal = removes_source.then(|| Effect::Delete {
            path: from.clone(),
            extent: Extent::Entry,
            moved: true,
        });
        removal.into_iter().chain([Effect::Read(from), write(to, content)]).collect()
    }
}

fn write(path: PathBuf, content: Content) -> Effect {
    Effect::Write { path, extent: Extent::File, content, by: Writer::Tool }
}

fn delete(path: PathBuf) -> Effect {
    Effect::Delete { path, extent: Extent::Entry, moved: false }
}

/// The effects in few words, for tests.
#[cfg(test)]
fn outline(effects: &[Effect]) -> String {
    let line = |effect: &Effect| match effect {
        Effect::Write { path, content: Content::Edits(edits), .. } => {
            let edits: Vec<_> = edits.iter().map(|edit| (&edit.old, &edit.new)).collect();
            format!("edit {} {edits:?}", path.display())
        }
        Effect::Write { path, content, .. } => format!("write {} {content:?}", path.display()),
        Effect::Delete { path, moved, .. } => {
            format!("{} {}", if *moved { "move" } else { "delete" }, path.display())
        }
        other => format!("{other:?}"),
    };
    effects.iter().map(line).collect::<Vec<_>>().join("; ")
}
