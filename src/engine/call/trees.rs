//! Recursive writes and deletes, which cover all that a directory holds.

use std::cell::OnceCell;
use std::ops::ControlFlow;
use std::rc::Rc;

use anyhow::{bail, ensure};

use super::pending::Touch;
use super::place::{self, ResolvedPath};
use super::state::CallJudge;
use crate::engine::collateral::ANY_NAME;
use crate::engine::{TreeView, WorkTreeFacts};
use crate::model::{self, Act, Effect, FileKind, Finding, Next, RepoPath, Verdict};
use crate::policy::{Access, RulePath};

/// The most entries that one recursive effect may cover, not counting rebuildable directories.
const MAX_ENTRIES: usize = 200_000;
/// The limit for all the walks of one call. A delete may walk its directory twice.
const MAX_CALL_ENTRIES: usize = 2 * MAX_ENTRIES;
/// A walk ends once it has this many reasons to stop the call.
const MAX_REFUSALS: usize = 4;

impl CallJudge<'_> {
    pub(super) fn tree(
        &self,
        place: &ResolvedPath,
        kind: Option<FileKind>,
        touch: Touch<'_>,
    ) -> Vec<Finding> {
        if let Some(finding) = self.reckless_delete(place, touch) {
            return vec![finding];
        }
        match kind {
            Some(FileKind::File | FileKind::Link) => return vec![self.file(place, true, touch)],
            // An existing directory in a work tree is judged file by file.
            Some(FileKind::Dir)
                if place.tree.is_some() && !self.is_rebuilt(place) && !is_git_dir(place) =>
            {
                let mut findings = self.each_file(place, |file| self.entry(file, touch));
                let asked = findings.iter().filter(|finding| finding.verdict == Verdict::Ask);
                let unnamed = asked.filter_map(|asked| self.unnamed_part(place, asked)).next();
                findings.extend(unnamed);
                return findings;
            }
            _ => {}
        }
        let as_file = || self.ceiling(place, touch.access(), false).filter(|_| kind.is_none());
        if let Some(finding) = self.ceiling(place, touch.access(), true).or_else(as_file) {
            return vec![finding];
        }
        if kind == Some(FileKind::Dir)
            && let Some(finding) = self.kept_in_rebuilt(place, touch)
        {
            return vec![finding];
        }
        if place.in_session.is_some() && place.is_ignored(true) {
            return vec![self.harmless("ignored", place.subject(), "Git ignores it.")];
        }
        // Its content is not known, so judge it both as a file and as a directory.
        let as_file = self.file(place, false, touch);
        let as_dir = self.file(&place.child(ANY_NAME.as_ref()), false, touch);
        vec![match as_dir.verdict < as_file.verdict && matches!(touch, Touch::Write(..)) {
            true => Finding { subject: as_file.subject, path: as_file.path, ..as_dir },
            false => as_file,
        }]
    }

    /// Turns a question about files in `dir` into a denial if the command names only their parent,
    /// as `rm -r .github` does for the workflows.
    fn unnamed_part(&self, dir: &ResolvedPath, asked: &Finding) -> Option<Finding> {
        let tree = dir.tree.as_ref()?;
        let judge = tree.site.judge();
        let path = tree.path.to_str();
        let at = RulePath::in_repo(&path, judge.case);
        let rules = judge.working_rules(asked.path.as_ref()?);
        let mut around = rules.into_iter().filter(|rule| rule.covers_dir(&at, Access::Delete));
        around.find_map(|rule| place::lies_inside(rule, &at, dir))
    }

    /// The verdict on one entry that a walk does not enter.
    fn entry(&self, entry: &ResolvedPath, touch: Touch<'_>) -> Finding {
        let is_own_clone = is_git_dir(entry)
            && entry.is_ignored(true)
            && entry.tree.as_ref().is_some_and(|tree| tree.site.is_agents_own(&tree.path));
        if is_own_clone
            || (self.world.kind(&entry.real) == Some(FileKind::Dir) && !is_git_dir(entry))
        {
            let ignored = || self.harmless("ignored", entry.subject(), "Git ignores it.");
            return self.kept_in_rebuilt(entry, touch).unwrap_or_else(ignored);
        }
        self.file(entry, true, touch)
    }

    /// Whether a directory is ignored and can be made again, so that its files need no look.
    fn is_rebuilt(&self, dir: &ResolvedPath) -> bool {
        dir.is_ignored(true)
            && dir.tree.as_ref().is_some_and(|tree| tree.site.judge().is_rebuilt(&tree.path))
    }

    /// The finding against deleting a rebuildable directory that holds something of a person's: a
    /// work tree at any depth, or a secret or a repository directly inside.
    fn kept_in_rebuilt(&self, dir: &ResolvedPath, touch: Touch<'_>) -> Option<Finding> {
        let (Touch::Delete { moved: false }, Some(tree)) = (touch, &dir.tree) else { return None };
        if let Some(root) = tree.site.work_trees().iter().find(|root| root.starts_with(&dir.real)) {
            return self.world.policy().on_act(
                Act::WorktreeForceRemove,
                self.actor(),
                &root.to_string_lossy(),
            );
        }
        let entries =
            self.world.list(&dir.real).into_iter().map(|(name, kind)| (dir.child(&name), kind));
        let mut files =
            entries.filter(|(entry, kind)| *kind == FileKind::File || is_git_dir(entry));
        files.find_map(|(file, _)| {
            let is_persons = || {
                file.tree.as_ref().is_some_and(|tree| !tree.site.is_surely_agents_own(&tree.path))
            };
            self.ceiling(&file, touch.access(), false).filter(|_| is_persons())
        })
    }

    fn reckless_delete(&self, place: &ResolvedPath, touch: Touch<'_>) -> Option<Finding> {
        let Touch::Delete { moved } = touch else { return None };
        let holds_session =
            self.session.as_ref().is_some_and(|session| session.root().starts_with(&place.real));
        let is_root = place
            .in_session
            .as_ref()
            .or(place.tree.as_ref().map(|tree| &tree.path))
            .is_some_and(RepoPath::is_root);
        let is_inside =
            place.in_session.is_some() || (self.session.is_none() && place.tree.is_some());
        let act = if holds_session || (is_root && is_inside) {
            Act::DeleteRoot
        } else if !moved && !is_inside && !self.is_free(place) {
            Act::DeleteOutside
        } else {
            return None;
        };
        self.world.policy().on_act(act, self.actor(), &place.real.to_string_lossy())
    }

    /// The findings that stop the call among a directory's files, or else the strictest one.
    pub(super) fn each_file(
        &self,
        dir: &ResolvedPath,
        judge: impl Fn(&ResolvedPath) -> Finding,
    ) -> Vec<Finding> {
        let mut refusals = Vec::new();
        let mut strictest = None::<Finding>;
        let walked = self.walk(dir, &|dir| self.is_rebuilt(dir), &mut |file| {
            let finding = judge(file);
            if finding.verdict.stops() {
                refusals.push(finding);
            } else if strictest.as_ref().is_none_or(|so_far| finding.verdict > so_far.verdict) {
                strictest = Some(finding);
            }
            if refusals.len() < MAX_REFUSALS {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        if let Err(error) = walked {
            refusals.push(Finding::new(Verdict::Deny, "limit", dir.subject(), error.to_string()));
        }
        if refusals.is_empty() {
            refusals.push(strictest.unwrap_or_else(|| {
                self.harmless("ignored", dir.subject(), "It holds nothing that git tracks.")
            }));
        }
        refusals
    }

    /// Visits every file below `dir`. A `.git`, and a directory that `is_closed`, count as one
    /// file.
    fn walk(
        &self,
        dir: &ResolvedPath,
        is_closed: &dyn Fn(&ResolvedPath) -> bool,
        visit: &mut dyn FnMut(&ResolvedPath) -> ControlFlow<()>,
    ) -> anyhow::Result<()> {
        if self.walked.get() > MAX_CALL_ENTRIES {
            bail!(
                "The call covers more than the limit of {MAX_CALL_ENTRIES} entries. Split it up."
            );
        }
        let seen = model::walk(self.world, &dir.real, MAX_ENTRIES, |path, kind| {
            let entry = dir.child(path.strip_prefix(&dir.real).unwrap_or(path).as_os_str());
            if kind == FileKind::Dir && !is_git_dir(&entry) && !is_closed(&entry) {
                return Next::Enter;
            }
            if visit(&entry).is_break() { Next::Stop } else { Next::Skip }
        });
        self.walked.set(self.walked.get() + seen.unwrap_or(MAX_ENTRIES));
        ensure!(
            seen.is_some(),
            "It holds more than the limit of {MAX_ENTRIES} entries. Name smaller directories."
        );
        Ok(())
    }

    fn files_below(&self, dir: &ResolvedPath) -> anyhow::Result<Vec<ResolvedPath>> {
        let mut files = Vec::new();
        self.walk(dir, &|dir| dir.is_ignored(true), &mut |file| {
            files.extend((!file.is_ignored(true)).then(|| file.clone()));
            ControlFlow::Continue(())
        })?;
        Ok(files)
    }

    /// Every file that the call deletes.
    fn deleted(&self) -> &[std::path::PathBuf] {
        self.deleted.get_or_init(|| {
            let targets = self.steps.iter().filter_map(|step| match &step.effect {
                Effect::Delete { path, .. } => Some(self.place(path, false)),
                _ => None,
            });
            let files = targets.flat_map(|target| match self.world.kind(&target.real) {
                Some(FileKind::Dir) if target.tree.is_some() => {
                    self.files_below(&target).unwrap_or_default()
                }
                _ => vec![target],
            });
            files.map(|file| file.real).collect()
        })
    }
}

fn is_git_dir(place: &ResolvedPath) -> bool {
    place.real.file_name().is_some_and(|name| name == ".git")
}

/// A work tree on disk, around a change that a call is about to make.
pub(super) struct PendingTree<'a> {
    call: &'a CallJudge<'a>,
    site: &'a Rc<dyn WorkTreeFacts>,
    deleted: OnceCell<Vec<RepoPath>>,
}

impl<'a> PendingTree<'a> {
    pub(super) fn new(call: &'a CallJudge<'a>, site: &'a Rc<dyn WorkTreeFacts>) -> Self {
        Self { call, site, deleted: OnceCell::new() }
    }
}

impl TreeView for PendingTree<'_> {
    /// Includes the fire's earlier deletions, so a test may be deleted a call after its source.
    fn deleted(&self) -> &[RepoPath] {
        self.deleted.get_or_init(|| {
            let now = self.call.deleted().iter().filter_map(|file| self.site.relative(file));
            now.chain(self.site.deleted_by_fire().iter().cloned()).collect()
        })
    }

    fn content(&self, path: &RepoPath) -> anyhow::Result<Option<Vec<u8>>> {
        Ok(self.call.world.read(&self.site.root().join(path.as_path())))
    }

    fn files_under(&self, dir: &RepoPath) -> anyhow::Result<Vec<RepoPath>> {
        let files =
            self.call.files_below(&self.call.place(&self.site.root().join(dir.as_path()), true))?;
        Ok(files
            .into_iter()
            .filter(|file| !file.is_ignored(false))
            .filter_map(|file| Some(file.tree?.path))
            .collect())
    }
}
