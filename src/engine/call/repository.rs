//! What git does to the index, the work tree and branches.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::pending::Touch;
use super::place::{InTree, ResolvedPath};
use super::state::{CallJudge, ROUTINE};
use crate::engine::file_facts::FileFacts;
use crate::engine::judge::on_path;
use crate::engine::{WorkTreeFacts, persons_work};
use crate::model::{
    Act, Content, Effect, FileKind, Finding, Push, RepoPath, Step, Verdict, Writer,
};
use crate::policy::{Access, AppliesTo, RulePath};

/// How many paths a refusal to stage lists. The rest are only counted.
const PATHS_SHOWN: usize = 20;

pub(super) fn protects(site: &dyn WorkTreeFacts, branch: &str, remote: Option<&str>) -> bool {
    site.judge().policy.protects(branch, || site.remote_default(remote))
}

impl CallJudge<'_> {
    pub(super) fn restore(&self, step: &Step, path: &Path, from: Option<&str>) -> Vec<Finding> {
        let place = self.place(path, false);
        if let Some(finding) = self.closed(&place) {
            return vec![finding];
        }
        if place.tree.as_ref().is_some_and(|tree| tree.path.is_root()) {
            return vec![self.act(Act::DiscardTree, &step.source)];
        }
        self.written.borrow_mut().push(place.real.clone());
        let kind = self.world.kind(&place.real);
        // Git overwrites only tracked files, which are saved first: count it as an edit.
        let revise = Touch::Write(&Content::revised(), Writer::Shell);
        let is_own_fire = |tree: &&InTree| {
            tree.site.judge().fire.is_some() && (self.is_session(&tree.site) || !self.is_armed())
        };
        let Some(tree) = place.tree.as_ref().filter(is_own_fire) else {
            if let Some(tree) = place.tree.as_ref().filter(|tree| tree.site.judge().fire.is_none())
            {
                self.discards.borrow_mut().push((tree.site.root().to_owned(), tree.path.clone()));
            }
            return self.tree(&place, kind, revise);
        };

        let not_restored = OnceCell::new();
        let is_undo = |file: &RepoPath| {
            let others = not_restored.get_or_init(|| tree.site.not_restored(&tree.path, from));
            others.as_ref().is_some_and(|others| !others.contains(file))
        };
        let mut persons =
            tree.site.persons_changes(&tree.path).into_iter().filter(|change| change.is_tracked);
        if let Some(change) = persons.find(|change| change.is_recent || !is_undo(&change.path)) {
            return vec![persons_work::discarded(&change.path)];
        }
        let undo = self.undo(tree, true);
        let restored = |file: &ResolvedPath, exists| match &file.tree {
            Some(file) if is_undo(&file.path) => undo.clone(),
            _ => self.file(file, exists, revise),
        };
        match kind {
            // Going back to the index or the last commit can only drop changes.
            _ if from.is_none_or(|commit| matches!(commit, "HEAD" | "@")) => vec![undo],
            Some(FileKind::Dir) => self.each_file(&place, |file| restored(file, true)),
            kind => vec![restored(&place, kind.is_some())],
        }
    }

    pub(super) fn stage(
        &self,
        step: &Step,
        paths: &[PathBuf],
        except: &[PathBuf],
        untracked: bool,
    ) -> Finding {
        let in_tree = |paths: &[PathBuf]| -> Vec<_> {
            paths.iter().filter_map(|path| self.place(path, false).tree).collect()
        };
        let staged = in_tree(paths);
        let spared = in_tree(except);
        if let Some(finding) = staged.iter().find_map(|tree| self.staged_secret(tree)) {
            return finding;
        }
        let outside = || {
            Finding::new(
                Verdict::Pass,
                "outside",
                self.shown(&step.source),
                "It is not the fire's work tree.",
            )
        };
        let Some(InTree { site, .. }) = staged.first() else { return outside() };
        let judge = site.judge();
        let covers =
            |trees: &[InTree], path: &RepoPath| trees.iter().any(|tree| path.is_within(&tree.path));
        let armed = staged.iter().filter(|_| judge.fire.is_some());
        let mut swept: Vec<_> = armed
            .flat_map(|tree| site.persons_changes(&tree.path))
            .filter(|change| !covers(&spared, &change.path) && (untracked || change.is_tracked))
            .filter(|change| !change.is_recent || !site.is_allowed(&change.path))
            .filter_map(|change| judge.persons_change(&change.path))
            .collect();
        swept.dedup();
        let Some(first) = swept.first() else {
            return match self.is_session(site) {
                true => self.harmless(
                    ROUTINE,
                    self.shown(&step.source),
                    "What is staged is checked at the commit.",
                ),
                false => outside(),
            };
        };
        let mut names: Vec<_> = swept
            .iter()
            .take(PATHS_SHOWN)
            .flat_map(|finding| &finding.path)
            .map(RepoPath::shell_word)
            .collect();
        names.extend(
            (swept.len() > PATHS_SHOWN).then(|| format!("and {} more", swept.len() - PATHS_SHOWN)),
        );
        let advice = format!("Stage your own files by name, and leave out: {}", names.join(" "));
        Finding { message: format!("{} {advice}", first.message), ..first.clone() }
    }

    /// A secret that is staged by name. Staging its deletion is fine.
    fn staged_secret(&self, InTree { site, path }: &InTree) -> Option<Finding> {
        let real = site.root().join(path.as_path());
        if self.world.kind(&real)? == FileKind::Dir {
            return None;
        }
        let judge = site.judge();
        let text = path.to_str();
        let file = FileFacts {
            is_ignored: &|| site.ignores(path, false),
            is_in_base: &|| site.is_in_base(path),
            content: &|| self.world.read(&real),
        };
        let rule = judge.path_rule(
            &RulePath::in_repo(&text, judge.case),
            Access::Write,
            AppliesTo::Everyone,
            &file,
        )?;
        Some(on_path(rule, path))
    }

    /// The verdict on `push --force-with-lease`. A person is asked only if the command shows the
    /// flag and pushes the checked-out branch. Otherwise it is denied.
    pub(super) fn lease(&self, step: &Step) -> Finding {
        let finding = self.act(Act::LeasePush, &step.source);
        let mut pushes = self
            .steps
            .iter()
            .filter(|other| other.source == step.source)
            .filter_map(|other| match &other.effect {
                Effect::Push(push) => Some(push),
                _ => None,
            })
            .peekable();
        let message = if finding.verdict != Verdict::Ask {
            return finding;
        } else if !step.source.contains("--force-w") {
            "The command hides a forced push. Spell it out, so that a person sees what they allow."
        } else if pushes.peek().is_none() || !pushes.all(|push| push.own && !push.delete) {
            "A lease may rewrite only the branch that is checked out. Push that by itself."
        } else {
            return finding;
        };
        Finding { verdict: Verdict::Deny, message: message.into(), ..finding }
    }

    /// An act that loses work is harmless in a clone or a work tree that an agent has put in a temp
    /// dir.
    pub(super) fn discard(&self, step: &Step, act: Act, dir: &Path) -> Finding {
        let place = self.place(dir, true);
        let is_own =
            |tree: &InTree| self.is_session(&tree.site) || tree.site.judge().fire.is_some();
        // All work trees of a repository share one stash and one history.
        let is_shared = matches!(act, Act::StashDrop | Act::DropCommits | Act::RewriteHistory)
            && place.in_session.is_some();
        if self.world.is_scratch(&place.real)
            && !place.tree.as_ref().is_some_and(is_own)
            && !is_shared
        {
            return Finding::new(
                Verdict::Pass,
                "scratch",
                self.shown(&step.source),
                "It is a throw-away copy.",
            );
        }
        self.act(act, &step.source)
    }

    pub(super) fn push(&self, push: &Push) -> Finding {
        let site = self.world.work_tree(&self.world.real_path(&push.dir));
        let is_protected = match &site {
            Some(site) => protects(&**site, &push.branch, Some(&push.remote)),
            None => self.world.policy().protects(&push.branch, || None),
        };
        if is_protected
            && (push.delete || !site.as_deref().is_some_and(|site| looks_empty(site, &push.remote)))
        {
            return self.act(Act::ProtectedPush, &push.branch);
        }
        let is_named_remote = !push.remote.contains(['/', ':', '.']);
        match push.own
            && !push.delete
            && !is_protected
            && is_named_remote
            && site.is_some_and(|site| self.is_session(&site))
        {
            true => self.harmless(
                ROUTINE,
                &push.branch,
                "The checked-out branch, which is not protected.",
            ),
            false => Finding::new(
                Verdict::Pass,
                "other-push",
                &push.branch,
                "It is not a routine push of the fire's branch.",
            ),
        }
    }

    pub(super) fn delete_branch(&self, dir: &Path, branch: &str) -> Finding {
        match self.place(dir, true).tree.is_some_and(|tree| protects(&*tree.site, branch, None)) {
            true => self.act(Act::ProtectedBranchDelete, branch),
            false => {
                Finding::new(Verdict::Pass, "other-branch", branch, "The branch is not protected.")
            }
        }
    }
}

/// Whether no branch of `remote` has been fetched, so this may be its first push. The `pre-push`
/// hook checks later whether the remote really is empty.
fn looks_empty(site: &dyn WorkTreeFacts, remote: &str) -> bool {
    let is_known = !site.config(&format!("remote.{remote}.url")).is_empty();
    let prefix = if is_known { format!("refs/remotes/{remote}/") } else { "refs/remotes/".into() };
    (is_known || !remote.contains(['/', ':'])) && site.refs(&prefix).is_empty()
}
