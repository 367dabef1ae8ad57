//! What a write or a delete would destroy that exists nowhere else.

use std::collections::HashSet;
use std::path::PathBuf;

use bstr::ByteSlice;

use super::pending::Touch;
use super::place::{InTree, ResolvedPath};
use super::state::CallJudge;
use crate::engine::judge::on_path;
use crate::engine::persons_work;
use crate::model::{Content, Effect, FileKind, Finding};

impl CallJudge<'_> {
    /// The finding against losing the file's current content. If the change may go ahead, the file
    /// is queued for saving first.
    pub(super) fn loss(&self, place: &ResolvedPath, touch: Touch<'_>) -> Option<Finding> {
        let tree @ InTree { site, path } = place.tree.as_ref()?;
        if self.is_free(place) {
            return None;
        }
        let to_save = (site.root().to_owned(), path.clone());
        if matches!(touch, Touch::Delete { moved: true }) {
            // A move loses nothing, but rolling it back would remove the moved file.
            if !place.is_ignored(false) && !site.is_too_large_to_save(path) {
                self.replaces.borrow_mut().push(to_save);
            }
            return None;
        }
        let is_whole = self.replaces_whole(place, touch);
        if place.is_ignored(false) {
            if self.world.kind(&place.real) != Some(FileKind::File) || site.is_agents_own(path) {
                return None;
            }
            let rule = site.judge().rule_against_loss(path)?;
            if is_whole || site.is_too_large_to_save(path) {
                return Some(on_path(rule, path));
            }
            self.discards.borrow_mut().push(to_save);
            return None;
        }
        if is_whole && site.judge().fire.is_some() && site.is_persons(path) {
            match touch {
                Touch::Delete { .. } => return Some(persons_work::discarded(path)),
                Touch::Write(Content::Whole(new), _)
                    if self.keeps_persons_lines(place, tree, new) => {}
                Touch::Write(..) => return Some(persons_work::replaced(path)),
            }
        }
        if site.is_too_large_to_save(path) && !site.is_agents_own(path) {
            return site.judge().rule_against_loss(path).map(|rule| on_path(rule, path));
        }
        let is_named_discard = site.judge().fire.is_none() && matches!(touch, Touch::Delete { .. });
        if is_named_discard { &self.discards } else { &self.replaces }.borrow_mut().push(to_save);
        None
    }

    /// Whether all of the old content may be lost. A file that the call also reads counts as
    /// edited, not replaced: `sed -i`, `jq . a > b && mv b a`.
    fn replaces_whole(&self, place: &ResolvedPath, touch: Touch<'_>) -> bool {
        let read = || {
            let files = self.steps.iter().filter_map(|step| match &step.effect {
                // `git show HEAD:a > a` reads another version of `a`, so it is no edit.
                Effect::Read(path) if !step.source.starts_with("git ") => {
                    Some(self.world.real_path(path))
                }
                _ => None,
            });
            files.collect()
        };
        match touch {
            Touch::Delete { .. } | Touch::Write(Content::Whole(_), _) => true,
            Touch::Write(Content::Unknown, _) => !self.read.get_or_init(read).contains(&place.real),
            Touch::Write(Content::Fragment(_) | Content::Edits(_), _) => false,
        }
    }

    /// Whether `new` has at least half of the lines that the person added and that are still there.
    fn keeps_persons_lines(
        &self,
        place: &ResolvedPath,
        InTree { site, path }: &InTree,
        new: &str,
    ) -> bool {
        let lines = |content: &[u8]| -> HashSet<Vec<u8>> {
            content
                .lines()
                .map(|line| line.trim().to_vec())
                .filter(|line| !line.is_empty())
                .collect()
        };
        let (theirs, committed) = site.persons_version(path);
        let present = lines(&self.world.read(&place.real).unwrap_or_default());
        let added = &(&lines(&theirs) - &lines(&committed)) & &present;
        2 * added.intersection(&lines(new.as_bytes())).count() >= added.len()
    }

    pub(super) fn stash(&self, paths: &[PathBuf], untracked: bool) -> Vec<Finding> {
        let trees = paths.iter().filter_map(|path| self.place(path, false).tree);
        let armed = trees.filter(|tree| tree.site.judge().fire.is_some());
        let changes = armed.flat_map(|tree| tree.site.persons_changes(&tree.path));
        let mut swept =
            changes.filter(|change| untracked || change.is_tracked).map(|change| change.path);
        swept.next().map(|path| persons_work::stashed(&path)).into_iter().collect()
    }
}
