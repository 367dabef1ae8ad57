//! The gate at which a person approves what the agent is about to do.
//!
//! The decision is a label, so that it can be given in the tracker itself. What it covers is a
//! digest of the issue and the posted prompt.

use std::ops::ControlFlow::{Break, Continue};

use anyhow::ensure;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::poll::Round;
use super::run::Labels;
use super::{Lock, Run, Schedule};
use crate::fire;
use crate::fire::WaitsFor;
use crate::model::{Cause, IssueId, Refusal, Timestamp, named_enum, text};
use crate::report::Report;
use crate::store::{ActiveRun, Record};
use crate::tracker::{Comment, Issue};
use crate::webhook::{Event, EventKind};

const HEADING: &str = "## Dispatch prompt";
/// Is held while a review's record and its labels are changed together.
const MUTEX: &str = "reviews";

/// The review of an issue's dispatch.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    /// The key of the comment that holds the prompt.
    prompt: Option<String>,
    /// The digest of a prompt that may not have arrived. Sent again, it keeps its key.
    sending: Option<String>,
    /// The texts as they stood before any approval, or at `firegate approve`.
    shown: Option<Shown>,
    /// The digest that an approval covers, from when its label is taken off until the gate is
    /// open.
    granted: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Shown {
    digest: String,
    /// By the tracker's clock.
    last_edit: Option<Timestamp>,
}

impl Record for Review {
    const NAME: &'static str = "dispatch";
    const REPAIR: &'static str = "run `firegate dispatch` again";
}

/// What an approval covers.
struct Texts {
    issue: Issue,
    prompt: Option<Comment>,
    /// The comments after the prompt.
    replies: Vec<Comment>,
    digest: String,
}

/// What one poll has seen so far. Its later rounds read only the labels, to spare the rate limit.
#[derive(Default)]
struct Watch {
    has_read_texts: bool,
    has_lapsed: bool,
}

/// A prompt that waits for review.
#[derive(Serialize, JsonSchema)]
pub struct Dispatched {
    pub kind: DispatchedKind,
    pub issue: IssueId,
    /// Where to read it.
    pub link: String,
}

named_enum! {
    pub enum DispatchedKind { Dispatched }
}

named_enum! {
    pub enum Ruling {
        Approved,
        Rejected,
    }
}

/// A person's decision on a dispatch.
#[derive(Serialize, JsonSchema)]
pub struct Decided {
    pub kind: Ruling,
    pub issue: IssueId,
    /// The digest of the issue and the prompt.
    pub digest: String,
    /// What people wrote after the prompt was posted.
    pub comments: Vec<Comment>,
    /// The issue's fire is armed in this work tree.
    pub armed: bool,
    pub warnings: Vec<String>,
}

impl Run<'_> {
    fn review(&self) -> anyhow::Result<Review> {
        Ok(self.records().load()?.unwrap_or_default())
    }

    fn texts(&self, review: &Review) -> anyhow::Result<Texts> {
        let issue = self.tracker.issue(&self.issue)?;
        let mut replies = self.tracker.comments(&self.issue)?;
        let position = replies
            .iter()
            .position(|comment| comment.key.is_some() && comment.key == review.prompt);
        let prompt = position.and_then(|position| replies.drain(..=position).next_back());
        let covered = (&issue.title, &issue.text, prompt.as_ref().map(|prompt| &prompt.body));
        Ok(Texts { digest: text::digest(serde_json::to_vec(&covered)?), issue, prompt, replies })
    }

    fn shown(&self, texts: &Texts) -> anyhow::Result<Shown> {
        let prompt_edit = texts.prompt.as_ref().and_then(|prompt| prompt.edited_at);
        Ok(Shown {
            digest: texts.digest.clone(),
            last_edit: self.tracker.edited_at(&self.issue)?.max(prompt_edit),
        })
    }

    fn decided(&self, kind: Ruling, texts: Texts) -> Decided {
        let issue = self.issue.clone();
        let armed = self.workspace.issue() == Some(&self.issue);
        Decided {
            kind,
            issue,
            digest: texts.digest,
            comments: texts.replies,
            armed,
            warnings: Vec::new(),
        }
    }

    pub fn dispatch(&self, prompt: &str) -> anyhow::Result<Dispatched> {
        let names = self.names();
        let digest = text::digest(prompt);
        self.tracker.issue(&self.issue)?;
        let _held = self.workspace.store.lock(MUTEX)?;
        let earlier = self.review().unwrap_or_default();
        let unsent = earlier.prompt.filter(|_| earlier.sending.as_ref() == Some(&digest));
        let key = unsent.and_then(|key| key.parse().ok()).unwrap_or_else(Uuid::new_v4);
        let mut review =
            Review { prompt: Some(key.to_string()), sending: Some(digest), ..Review::default() };
        self.records().save(&review)?;
        if let Some(claim) = self.active_run()? {
            self.save_active_run(&ActiveRun { closed: claim.profile.needs_approval(), ..claim })?;
        }

        self.tracker.remove_labels(&self.issue, &[&names.dispatch_ok, &names.dispatch_reject])?;
        let Self { issue, tracker, .. } = self;
        let how = format!(
            "Decide with the label `{}` or `{}`, or with `firegate approve {issue}` or `firegate \
             reject {issue}`.",
            names.dispatch_ok, names.dispatch_reject
        );
        let link = tracker.comment(
            issue,
            key,
            &format!("{HEADING}\n\n{how}\n\n---\n\n{}", prompt.trim_end()),
        )?;
        tracker.add_label(issue, &names.dispatch_pending_review)?;
        review.shown = Some(self.shown(&self.texts(&review)?)?);
        review.sending = None;
        self.records().save(&review)?;
        self.workspace.raise(self.waits_for_decision().at(&link));
        Ok(Dispatched { kind: DispatchedKind::Dispatched, issue: issue.clone(), link })
    }

    fn waits_for_decision(&self) -> Event {
        let detail = format!("read `firegate issue {}`, then approve or reject it", self.issue);
        self.event(EventKind::Waiting, &detail)
    }

    /// A rejection beats this approval, unless `overrule` withdraws it.
    pub fn approve(&self, overrule: bool) -> anyhow::Result<Decided> {
        let _held = self.workspace.store.lock(MUTEX)?;
        let names = self.names();
        let review = self.review()?;
        let texts = self.texts(&review)?;
        // A label that is there already would keep its old date.
        let withdrawn = [names.dispatch_ok.as_str()]
            .into_iter()
            .chain(overrule.then_some(&*names.dispatch_reject));
        self.tracker.remove_labels(&self.issue, &withdrawn.collect::<Vec<_>>())?;
        self.records().save(&Review { shown: Some(self.shown(&texts)?), ..review })?;
        self.tracker.add_label(&self.issue, &names.dispatch_ok)?;
        let mut decided = self.decided(Ruling::Approved, texts);
        if Labels(self.tracker.labels(&self.issue)?).has(&names.dispatch_reject) {
            let command = format!("firegate approve {} --overrule", self.issue);
            decided.warnings.push(format!(
                "a rejection stands and beats this approval: withdraw it with `{command}`"
            ));
        }
        Ok(decided)
    }

    pub fn reject(&self, reason: Option<&str>) -> anyhow::Result<Decided> {
        self.tracker.issue(&self.issue)?;
        // The reason goes first, so that a poll never sees the label without it.
        if let Some(reason) = reason.filter(|reason| !reason.trim().is_empty()) {
            self.tracker.comment(&self.issue, Uuid::new_v4(), reason)?;
        }
        self.tracker.add_label(&self.issue, &self.names().dispatch_reject)?;
        Ok(self.decided(Ruling::Rejected, self.texts(&self.review().unwrap_or_default())?))
    }

    pub fn poll_dispatch(&self, schedule: &Schedule) -> anyhow::Result<Decided> {
        if let Some((lock, _)) = Lock::live(self.workspace, &self.issue)? {
            let claim = self.workspace.store.tree(&lock.tree).load::<ActiveRun>()?;
            let waits_there = claim.is_some_and(|claim| claim.closed && claim.issue == self.issue);
            let is_here = lock.tree == self.workspace.layout.tree_id();
            ensure!(
                is_here || !waits_there,
                "{} waits in {}: run this there",
                self.issue,
                lock.worktree.display()
            );
        }
        let mut watch = Watch::default();
        self.poll(WaitsFor::Approval, schedule, || self.look_for_decision(&mut watch))
    }

    fn look_for_decision(&self, watch: &mut Watch) -> Round<Decided> {
        let names = self.names();
        let labels = self.labels_unless_halted()?;
        let had_lapsed = watch.has_lapsed;
        let is_decided = labels.has(&names.dispatch_ok) || labels.has(&names.dispatch_reject);
        if (is_decided || !watch.has_read_texts)
            && let Some(decided) = self.weigh(watch)?
        {
            return Ok(Break(decided));
        }
        if !labels.has(&names.dispatch_pending_review) {
            self.tracker.add_label(&self.issue, &names.dispatch_pending_review)?;
        }
        // After a lapse the person must hear again, though the words are the same.
        let event = self.waits_for_decision();
        self.workspace.raise(if watch.has_lapsed && !had_lapsed { event } else { event.once() });
        let why = if watch.has_lapsed {
            "; an approval lapsed, since the issue or the prompt changed after it"
        } else {
            ""
        };
        Ok(Continue(format!(
            "a person's `firegate approve {0}` or `firegate reject {0}`{why}",
            self.issue
        )))
    }

    /// The labels are read between two readings of the texts: an approval is judged against what is
    /// newer than it, and what is noted as shown is older than any approval to come.
    fn weigh(&self, watch: &mut Watch) -> anyhow::Result<Option<Decided>> {
        let _held = self.workspace.store.lock(MUTEX)?;
        let names = self.names();
        let review = self.review()?;
        let before = self.shown(&self.texts(&review)?)?;
        let labels = self.labels_unless_halted()?;
        if labels.has(&names.dispatch_reject) {
            self.tracker.remove_labels(&self.issue, &[&names.dispatch_pending_review])?;
            return Ok(Some(self.decided(Ruling::Rejected, self.texts(&review)?)));
        }
        if labels.has(&names.dispatch_ok) || review.granted.is_some() {
            let texts = self.texts(&review)?;
            if review.granted.as_ref() == Some(&texts.digest)
                || (labels.has(&names.dispatch_ok) && self.approval_covers(&review, &texts)?)
            {
                // If this fails midway the label may be gone, so the next round must look at the
                // record.
                watch.has_read_texts = false;
                return self.open_work_tree(review, texts).map(Some);
            }
            watch.has_lapsed = true;
            self.tracker.remove_labels(&self.issue, &[&names.dispatch_ok])?;
        }
        self.records().save(&Review { shown: Some(before), granted: None, ..review })?;
        watch.has_read_texts = true;
        Ok(None)
    }

    /// Where the texts changed unseen, the tracker's history must show the change, and the approval
    /// after it.
    fn approval_covers(&self, review: &Review, texts: &Texts) -> anyhow::Result<bool> {
        if review.shown.as_ref().is_some_and(|shown| shown.digest == texts.digest) {
            return Ok(true);
        }
        let approved_at = self.tracker.labelled_at(&self.issue, &self.names().dispatch_ok)?;
        let last_edit = self.shown(texts)?.last_edit;
        let posted_at = texts.prompt.as_ref().map(|prompt| prompt.created_at);
        let is_explained = review.shown.as_ref().is_none_or(|shown| last_edit > shown.last_edit);
        let is_whole = review.prompt.is_none() || texts.prompt.is_some();
        Ok(is_whole && is_explained && last_edit.max(posted_at) < approved_at)
    }

    /// Arms first, so that the work tree is never open without its scope.
    fn open_work_tree(&self, review: Review, texts: Texts) -> anyhow::Result<Decided> {
        let names = self.names();
        let claim = self.active_run()?;
        let profile = claim
            .as_ref()
            .map_or(self.workspace.policy().settings.pipeline.profile, |claim| claim.profile);
        let armed = if profile.needs_approval() { self.arm_approved(&texts.issue)? } else { None };
        let review = Review { granted: Some(texts.digest.clone()), ..review };
        self.records().save(&review)?;
        self.tracker
            .remove_labels(&self.issue, &[&names.dispatch_ok, &names.dispatch_pending_review])?;
        if let Some(claim) = claim {
            self.save_active_run(&ActiveRun { closed: false, ..claim })?;
        }
        self.records().save(&Review { granted: None, ..review })?;
        let decided = self.decided(Ruling::Approved, texts);
        Ok(Decided {
            armed: decided.armed || armed.is_some(),
            warnings: armed.unwrap_or_default(),
            ..decided
        })
    }

    /// Arms the very text that was approved, and returns the warnings; `None` if there was nothing
    /// to arm.
    fn arm_approved(&self, issue: &Issue) -> anyhow::Result<Option<Vec<String>>> {
        let mut request = fire::Request {
            text: Some(issue.clone().into()),
            ..fire::Request::new(self.issue.clone())
        };
        if let Some(armed) = self.workspace.fire.as_ref().filter(|fire| fire.issue == self.issue) {
            let is_outdated = armed.source.name == issue.origin
                && armed.source.digest != text::digest(&issue.text);
            if !is_outdated {
                return Ok(None);
            }
            request.read_only = armed.read_only;
            request.unattended = armed.unattended;
        }
        match fire::arm(&self.workspace.layout, request) {
            Ok(armed) => Ok(Some(armed.findings())),
            Err(error) if Refusal::cause_of(&error) == Cause::SpecParseEmpty => Ok(None),
            Err(error) => Err(error),
        }
    }
}
