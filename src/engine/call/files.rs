//! Reading, writing and deleting one file.

use std::cell::OnceCell;
use std::path::Path;

use super::pending::{Pending, Touch};
use super::place::{InTree, ResolvedPath, is_device, is_disk};
use super::state::{CallJudge, ROUTINE, SCRATCH, refusal};
use crate::engine::judge::NO_FIRE;
use crate::engine::{SCOPE_EXCEEDED, persons_work};
use crate::model::{
    Act, ChangeKind, Content, Extent, FileChange, FileKind, Finding, Layer, Verdict, Writer,
};
use crate::policy::Access;

pub(super) const UNDO: &str = "undo";
const OTHER_TREE: &str = "main-checkout";
const SECRET_FILE: &str = "secret-file";
const ISSUE_TEXT: &str = "issue-text";

fn strictest(findings: impl IntoIterator<Item = Option<Finding>>) -> Option<Finding> {
    crate::model::strictest(findings.into_iter().flatten(), |finding| finding.verdict)
}

impl CallJudge<'_> {
    pub(super) fn read(&self, path: &Path) -> Finding {
        if is_device(path) {
            return self.harmless(ROUTINE, path.to_string_lossy(), "A standard device.");
        }
        let place = self.place(path, true);
        let is_dir = self.world.kind(&place.real) == Some(FileKind::Dir);
        self.ceiling(&place, Access::Read, is_dir)
            .or_else(|| self.ceiling_by_name(path, &place, Access::Read, is_dir))
            .unwrap_or_else(|| self.look(&place, is_dir))
    }

    pub(super) fn list(&self, path: &Path) -> Finding {
        if is_device(path) {
            return self.harmless(ROUTINE, path.to_string_lossy(), "A standard device.");
        }
        let place = self.place(path, true);
        self.look(
            &place,
            place.in_session.is_none() && self.world.kind(&place.real) == Some(FileKind::Dir),
        )
    }

    /// The verdict on reading a place that no rule guards. A temp dir also holds other people's
    /// files, so reading one file there is approved, but reading a directory is not.
    fn look(&self, place: &ResolvedPath, is_dir: bool) -> Finding {
        match place.in_session.is_some()
            || (!is_dir && self.is_free(place))
            || self.is_reference(place)
        {
            true => {
                self.harmless(ROUTINE, place.subject(), "The scope limits changes, not reading.")
            }
            false => Finding::new(
                Verdict::Pass,
                "outside",
                place.subject(),
                "Reading outside the repository is not routine.",
            ),
        }
    }

    pub(super) fn touch(&self, path: &Path, extent: Extent, touch: Touch<'_>) -> Vec<Finding> {
        if matches!(touch, Touch::Write(..)) && is_device(path) {
            return vec![self.harmless(SCRATCH, path.to_string_lossy(), "A standard device.")];
        }
        let follow =
            extent == Extent::File || (extent == Extent::Tree && matches!(touch, Touch::Write(..)));
        let place = self.place(path, follow);
        let kind = self.world.kind(&place.real);
        self.written.borrow_mut().push(place.real.clone());
        let mut findings: Vec<_> = self.closed(&place).into_iter().collect();
        if matches!(touch, Touch::Write(..)) && is_disk(&place.real) {
            findings.push(self.act(Act::WipeDisk, &place.subject()));
        }
        findings.extend(self.ceiling_by_name(
            path,
            &place,
            touch.access(),
            kind == Some(FileKind::Dir),
        ));
        match extent {
            Extent::Tree => findings.extend(self.tree(&place, kind, touch)),
            Extent::Entry | Extent::File => findings.push(self.file(&place, kind.is_some(), touch)),
        }
        findings
    }

    /// Refuses a write while a fire is halted or awaits approval: the session's fire, or that of
    /// the work tree being written to.
    pub(super) fn closed(&self, place: &ResolvedPath) -> Option<Finding> {
        if self.is_free(place) {
            return None;
        }
        let other =
            place.tree.as_ref().map(|tree| &tree.site).filter(|site| !self.is_session(site));
        Some(refusal(
            self.session.iter().chain(other).find_map(|site| site.write_block())?,
            &place.subject(),
            true,
        ))
    }

    /// The verdict on one file. What would be stopped goes through if it only undoes the fire's own
    /// change.
    pub(super) fn file(&self, place: &ResolvedPath, exists: bool, touch: Touch<'_>) -> Finding {
        let new = if let Touch::Write(content, _) = touch { Some(content) } else { None };
        let mut ceiling = self.ceiling_on(place, touch.access(), false, new);
        // Creating an ignored `.env` is harmless: it reveals and overwrites nothing, and cannot be
        // committed.
        if !exists
            && matches!(touch, Touch::Write(_, Writer::Shell))
            && ceiling.as_ref().is_some_and(|found| found.rule == SECRET_FILE)
            && place.is_ignored(false)
        {
            ceiling = None;
        }
        // Git can give a tracked file back, and an agent's own scratch file is no loss.
        let is_no_loss = |InTree { site, path }: &InTree| {
            site.is_tracked(path) || (place.is_ignored(false) && site.is_surely_agents_own(path))
        };
        if ceiling.is_some()
            && matches!(touch, Touch::Delete { .. })
            && place.tree.as_ref().is_some_and(is_no_loss)
        {
            ceiling = self.ceiling(place, Access::Delete, false);
        }
        let is_ceiling = ceiling.is_some();
        let finding = match ceiling {
            // An issue's text is not part of the work, so the scope is not consulted.
            Some(finding) if finding.verdict == Verdict::Deny || finding.rule == ISSUE_TEXT => {
                finding
            }
            ceiling => {
                let placed = self.placed(place, exists, touch);
                ceiling.filter(|asked| asked.verdict >= placed.verdict).unwrap_or(placed)
            }
        };
        match &place.tree {
            Some(tree)
                if finding.verdict.stops()
                    && (exists || !is_ceiling)
                    && self.undoes(place, tree, touch) =>
            {
                self.undo(tree, exists)
            }
            Some(tree)
                if finding.rule == SCOPE_EXCEEDED
                    && matches!(touch, Touch::Delete { .. })
                    && tree.site.is_persons(&tree.path) =>
            {
                persons_work::discarded(&tree.path)
            }
            Some(_) if exists && finding.verdict != Verdict::Deny => self
                .loss(place, touch)
                .filter(|loss| loss.verdict > finding.verdict)
                .unwrap_or(finding),
            _ => finding,
        }
    }

    pub(super) fn undo(&self, tree: &InTree, discards: bool) -> Finding {
        if discards {
            self.discards.borrow_mut().push((tree.site.root().to_owned(), tree.path.clone()));
        }
        Finding::on_path(Verdict::Allow, UNDO, &tree.path, "Undoes the fire's own change.")
            .from_layer(Layer::Fire)
    }

    fn undoes(
        &self,
        place: &ResolvedPath,
        InTree { site, path }: &InTree,
        touch: Touch<'_>,
    ) -> bool {
        let is_own_tree = self.is_session(site) || !self.is_armed();
        let is_internal = path.as_path().iter().any(|name| name.eq_ignore_ascii_case(".git"))
            || place.real.starts_with(site.state_dir());
        if site.judge().fire.is_none() || !is_own_tree || is_internal {
            return false;
        }
        match touch {
            Touch::Delete { .. } => {
                !place.is_ignored(false)
                    && !site.existed_before_fire(path)
                    && !site.is_persons(path)
            }
            Touch::Write(Content::Unknown | Content::Fragment(_), _) => false,
            Touch::Write(..) => {
                let on_disk = OnceCell::new();
                let change = Pending::new(
                    self.world,
                    &place.real,
                    path,
                    ChangeKind::Modified,
                    touch,
                    &on_disk,
                );
                site.touched_since_arming(path)
                    && !site.persons_changes(path).iter().any(|change| change.is_recent)
                    && site.content_before_fire(path).is_some_and(|original| {
                        change.after().is_ok_and(|after| after.as_deref() == Some(&original))
                            && change.before().is_ok_and(|before| *before != original)
                    })
            }
        }
    }

    /// The verdict by the file's location: the stricter of what the session's fire says, and what
    /// the fire of the work tree holding the file says.
    fn placed(&self, place: &ResolvedPath, exists: bool, touch: Touch<'_>) -> Finding {
        if self.is_free(place) {
            return self.harmless(
                SCRATCH,
                place.subject(),
                "A temp dir, or one of the host's own folders.",
            );
        }
        let own = match self.session.as_ref().zip(place.in_session.as_ref()) {
            Some((session, path)) => Some(self.in_tree(session, path, place, exists, touch)),
            None => self.is_armed().then(|| {
                let message =
                    "A fire writes only inside its repository. Use a temp dir for scratch files.";
                Finding::new(Verdict::Deny, SCOPE_EXCEEDED, place.subject(), message)
                    .from_layer(Layer::Fire)
            }),
        };
        let other = place.tree.as_ref().filter(|tree| !self.is_session(&tree.site));
        if let Some((session, tree)) = self.session.as_ref().zip(other)
            && self.is_armed()
            && tree.site.common_dir() == session.common_dir()
            && !tree.site.is_linked()
            && !place.is_ignored(false)
        {
            let own = session.root().join(tree.path.as_path());
            let message =
                format!("That is the main checkout. This fire's own copy is {}.", own.display());
            return Finding::new(Verdict::Deny, OTHER_TREE, place.real.to_string_lossy(), message)
                .from_layer(Layer::Fire);
        }
        let other = other.map(|tree| self.in_tree(&tree.site, &tree.path, place, exists, touch));
        // A work tree with no fire must not override the other tree's verdict.
        strictest([own, other].map(|finding| finding.filter(|finding| finding.rule != NO_FIRE)))
            .unwrap_or_else(|| {
                Finding::new(Verdict::Pass, NO_FIRE, place.subject(), "No fire is armed.")
            })
    }
}
