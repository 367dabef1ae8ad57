//! A person's addition to a live fire.

use schemars::JsonSchema;
use serde::Serialize;
use textwrap::{Options, WordSplitter};

use super::{Advice, Checkout, Workspace, lifting, locks};
use crate::model::allowance::{Allowance, TRAILER};
use crate::model::{Cause, IssueId, Layer, Pattern, Refusal, Timestamp, named_enum, text};
use crate::policy::{AppliesTo, PACK_ENTRIES, Policy, Subject, Waiver};
use crate::scope::{self, Membership, Scope};
use crate::store::audit::LogEntry;
use crate::store::{Fire, Widening};

const MAX_REASON: usize = 1000;
/// Linters of commit messages refuse longer lines.
const TRAILER_WIDTH: usize = 72;

/// What a person asks of `scope-widen`.
pub struct WidenRequest {
    pub issue: Option<IssueId>,
    pub paths: Vec<String>,
    pub reason: String,
    /// The ids of rules to lift on those paths.
    pub waive: Vec<String>,
    pub allow_overlap: bool,
}

/// The outcome of `scope-widen`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Widened {
    pub kind: WidenedKind,
    pub issue: IssueId,
    pub added: Vec<Pattern>,
    /// The exclusions that no longer hold.
    pub lifted: Vec<Pattern>,
    /// The rules that no longer hold on the added paths.
    pub waived: Vec<String>,
    pub reason: String,
    /// What a person posts on the pull request, for CI to pass these paths. Null if a rule that
    /// binds everyone was waived, which no comment lifts, and for a session's fire, which CI does
    /// not know.
    pub comment: Option<String>,
    #[serde(skip)]
    pub is_of_session: bool,
    #[serde(flatten)]
    pub advice: Advice,
}

named_enum! {
    pub enum WidenedKind { Widened }
}

pub fn widen(workspace: &Workspace, request: WidenRequest) -> anyhow::Result<Widened> {
    let reason = request.reason.trim().to_owned();
    if reason.is_empty() || reason.chars().count() > MAX_REASON {
        return Err(Refusal::usage(format!(
            "--reason goes on the record: say why in 1 to {MAX_REASON} characters"
        )));
    }
    if let Some(secret) = workspace.judge().secret_in_text("--reason", reason.as_bytes())? {
        let rule = secret.rule;
        return Err(Refusal::usage(format!("--reason holds a secret ({rule}): leave that out")));
    }
    request.waive.iter().try_for_each(|rule| require_waivable(workspace.policy(), rule))?;
    workspace.armed(request.issue.as_ref())?;
    let root = workspace.layout.root.clone();
    let tree = Checkout::of(workspace, &root)?;
    let here = Checkout::current_dir()?;
    let mut added = Vec::new();
    let mut advice = Advice::default();
    for typed in &request.paths {
        let (pattern, resolved) = scope::read_entry(typed, &here.to_str(), &tree)?;
        added.push(pattern);
        advice.resolved.extend(resolved);
    }

    let held = workspace.store.lock("fires")?;
    // Another widening may have been saved while this one waited for the lock.
    let mut fire = Workspace::open_for(workspace.layout.clone(), workspace.actor.clone())?
        .armed(request.issue.as_ref())?
        .clone();
    if fire.read_only {
        let message = format!(
            "{0} is read-only: a person gives it a scope with `firegate scope-arm {0}`",
            fire.issue
        );
        return Err(Refusal::error(Cause::ReadOnly, message));
    }
    let is_new = |entry: &&Pattern| {
        !fire.scope.include().contains(entry) || !fire.scope.holds(entry.as_str(), workspace.case)
    };
    let new: Vec<_> = added.iter().filter(is_new).cloned().collect();
    let lifted: Vec<_> =
        added.iter().flat_map(|entry| fire.scope.widen(entry, workspace.case)).collect();
    for entry in &added {
        if let Membership::Excluded(exclusion) =
            fire.scope.membership(&Pattern::sample(&entry.globs()[0], 'x'), workspace.case)
        {
            let message = format!(
                "{entry} lies in the excluded {exclusion}: widen by single files, or by \
                 {exclusion} to lift it"
            );
            return Err(Refusal::usage(message));
        }
    }
    if !request.allow_overlap && !fire.is_of_session {
        let mut gain = Scope::new(Vec::new(), fire.scope.exclude().to_vec());
        new.iter().for_each(|entry| drop(gain.widen(entry, workspace.case)));
        locks::require_free(workspace, &gain, Some(&workspace.layout))?;
    }
    fire.widenings.push(Widening {
        at: Timestamp::now(),
        paths: added.clone(),
        reason: reason.clone(),
    });
    let waiver = |rule: &String| Waiver {
        rule: rule.clone(),
        paths: added.clone(),
        reason: reason.clone(),
        is_exact: false,
        layer: Layer::Fire,
    };
    fire.waivers.extend(request.waive.iter().map(waiver));
    fire.waivers.extend(lifting::of_named(&workspace.judge(), &added));
    workspace.save_fire(&fire)?;
    drop(held);

    let entry = LogEntry::outcome("scope-widen", Some(&fire.issue), WidenedKind::Widened)
        .by(workspace.actor.as_ref())
        .because("reason", &reason);
    let entry = request.waive.iter().fold(entry, |entry, rule| entry.because("waive", rule));
    workspace
        .store
        .log(&added.iter().fold(entry, |entry, path| entry.because("scope", path.as_str())));
    let issue = fire.issue.clone();
    advice.check(workspace, fire.terms(), &tree, &added, &[]);
    let allowance = Allowance { paths: added.clone(), despite: request.waive.clone() };
    let rules =
        [Subject::Path, Subject::Lines].into_iter().flat_map(|it| workspace.policy().rules(it));
    let mut waived = rules.filter(|rule| request.waive.contains(&rule.id));
    let is_grantable =
        request.waive.is_empty() || waived.all(|rule| rule.binds != AppliesTo::Everyone);
    Ok(Widened {
        kind: WidenedKind::Widened,
        comment: (is_grantable && !fire.is_of_session).then(|| allowance.comment()),
        is_of_session: fire.is_of_session,
        issue,
        added,
        lifted,
        waived: request.waive,
        reason,
        advice,
    })
}

/// The trailers that carry a fire's widenings to CI, which shows them and grants nothing for them.
pub fn widening_trailers(fire: &Fire) -> Vec<String> {
    let trailer = |widening: &Widening| {
        let waivers = fire.waivers.iter();
        let own = waivers.filter(|it| it.paths == widening.paths && it.reason == widening.reason);
        let despite = own.map(|waiver| waiver.rule.clone()).collect();
        let allowance = Allowance { paths: widening.paths.clone(), despite };
        let line = format!("{TRAILER}: {allowance} - {}", without_orders(&widening.reason));
        // Git joins an indented line to the one above it.
        let folded = Options::new(TRAILER_WIDTH).subsequent_indent(" ").break_words(false);
        textwrap::fill(&line, folded.word_splitter(WordSplitter::NoHyphenation))
    };
    fire.widenings.iter().map(trailer).collect()
}

/// On one line. In a commit's message, a forge would obey `[skip ci]` and `fixes #12`.
fn without_orders(reason: &str) -> String {
    let words = reason.split_whitespace().map(|word| match word.split_once('#') {
        Some((before, number)) if number.starts_with(|c: char| c.is_ascii_digit()) => {
            format!("{before}no.{number}")
        }
        _ => word.to_owned(),
    });
    text::plain(&words.collect::<Vec<_>>().join(" ")).replace('[', "(").replace(']', ")")
}

/// A waiver names paths, so it can only lift a rule on files.
fn require_waivable(policy: &Policy, id: &str) -> anyhow::Result<()> {
    let built_in = PACK_ENTRIES.iter().map(|entry| (entry.id, entry.subject));
    let rules: Vec<_> = built_in
        .chain(policy.settings.rule.iter().map(|rule| (&*rule.id, rule.subject())))
        .collect();
    let message = match rules.iter().find(|(known, _)| *known == id) {
        Some((_, Subject::Path | Subject::Loss | Subject::Lines | Subject::Budget)) => {
            return Ok(());
        }
        Some(_) => format!("{id} is no rule on files, so it cannot be waived for paths"),
        None => match text::nearest(id, rules.iter().map(|(known, _)| *known)) {
            Some(nearest) => format!("there is no rule {id:?} to waive: did you mean {nearest}?"),
            None => format!("there is no rule {id:?} to waive: a denial starts with its rule's id"),
        },
    };
    Err(Refusal::usage(message))
}
