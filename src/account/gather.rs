//! Working an account out from the work tree and the log, and keeping it.

use std::collections::{HashMap, HashSet};
use std::fs;

use super::sheet::{Account, Change, Counts, Point, Subject, Terms, WIDENED};
use crate::check::{self, Basis};
use crate::diff::Target;
use crate::engine::{IN_SCOPE, NO_FIRE};
use crate::fire::way_back::{self, SessionStart};
use crate::fire::{IssueText, Workspace};
use crate::git::Layout;
use crate::model::{Actor, ChangeKind, IssueId, RepoPath, Timestamp, Verdict, text};
use crate::proof::review::ReviewState;
use crate::proof::verify::GateState;
use crate::proof::{Proof, rollback, snapshots};
use crate::saves::{Checkpoint, Wanted};
use crate::scope::Scope;
use crate::store::audit::LogEntry;
use crate::store::{Fire, RecordDir, Store};

/// Up to this many files are judged by name, which spares a second `git status`.
const MOST_NAMED: usize = 200;

/// The account as it was last kept, of the issue's fire here or else of the actor's session, with
/// the place where it is kept. Its scope is today's. It asks nothing of git.
fn kept(workspace: &Workspace) -> anyhow::Result<Option<(Account, RecordDir)>> {
    let (of, records, began) = match (workspace.issues_fire(), workspace.session_records()) {
        (Some(fire), _) => (
            Subject::Issue(fire.issue.clone()),
            workspace.store.issue(&fire.issue),
            Some(fire.armed_at),
        ),
        (None, Some(records)) => {
            let changed = records.load::<SessionStart>()?.map(|start| start.at);
            let armed = workspace.fire.as_ref().map(|fire| fire.armed_at);
            let session = workspace.actor.clone().unwrap_or_default().session;
            (Subject::Session(session), records, changed.into_iter().chain(armed).min())
        }
        (None, None) => return Ok(None),
    };
    let Some(began) = began else { return Ok(None) };
    // An issue may have had an earlier fire. A record that cannot be read is worked out anew.
    let is_current = |old: &Account| matches!(of, Subject::Session(_)) || old.started_at == began;
    let old = records.load().ok().flatten().filter(is_current);
    let mut account = old.unwrap_or_else(|| blank(of, began));
    account.is_over &= workspace.fire.is_none();
    if !account.is_over {
        account.scope = workspace.fire.as_ref().map(terms);
    }
    Ok(Some((account, records)))
}

fn blank(of: Subject, started_at: Timestamp) -> Account {
    Account {
        of,
        title: String::new(),
        started_at,
        at: started_at,
        is_over: false,
        scope: None,
        changes: Vec::new(),
        counts: Counts::default(),
        proof: Vec::new(),
        way_back: None,
        stamp: String::new(),
    }
}

fn terms(fire: &Fire) -> Terms {
    Terms {
        source: fire.source.name.clone(),
        include: fire.scope.include().to_vec(),
        exclude: fire.scope.exclude().to_vec(),
        widenings: fire.widenings.clone(),
    }
}

/// What the log has on the account's fire or session, from `since` on.
fn logged(store: &Store, of: &Subject, since: Option<Timestamp>) -> anyhow::Result<Vec<LogEntry>> {
    let mut entries = store.log_entries_since(
        since,
        match of {
            Subject::Issue(issue) => issue.as_str(),
            Subject::Session(session) => session,
        },
    )?;
    entries.retain(|entry| match of {
        Subject::Issue(issue) => entry.fire.as_ref() == Some(issue),
        Subject::Session(session) => entry.session.as_ref() == Some(session),
    });
    Ok(entries)
}

/// Every decision on the account's fire or session that the log still has, the oldest first.
pub fn decisions(store: &Store, account: &Account) -> anyhow::Result<Vec<LogEntry>> {
    let since = matches!(account.of, Subject::Issue(_)).then_some(account.started_at);
    logged(store, &account.of, since)
}

/// Adds what has been logged since the account was kept.
fn count_on(store: &Store, account: &mut Account) -> anyhow::Result<()> {
    let mut entries = logged(store, &account.of, Some(account.at))?;
    entries.retain(|entry| entry.at > account.at);
    account.counts = entries.iter().fold(account.counts, Counts::and);
    account.at = Timestamp::now();
    Ok(())
}

/// With the calls counted up to now, and the files as they were when it was last kept.
pub fn without_git(workspace: &Workspace) -> anyhow::Result<Option<Account>> {
    let Some((mut account, _)) = kept(workspace)? else { return Ok(None) };
    count_on(&workspace.store, &mut account)?;
    Ok(Some(account))
}

pub fn counts(workspace: &Workspace) -> anyhow::Result<Counts> {
    Ok(without_git(workspace)?.map(|account| account.counts).unwrap_or_default())
}

/// Looks at the work tree again. Returns whether its changes are others than the account had.
fn refresh(workspace: &Workspace, account: &mut Account) -> anyhow::Result<bool> {
    if account.stamp.is_empty() {
        // A session's first calls may have been stopped before it had a record.
        let entries = decisions(&workspace.store, account)?;
        account.counts = entries.iter().fold(Counts::default(), Counts::and);
        account.at = Timestamp::now();
    } else {
        count_on(&workspace.store, account)?;
    }
    if workspace.fire.is_some() {
        account.title = IssueText::load(workspace)?.map(|issue| issue.title).unwrap_or_default();
    }
    account.is_over = false;
    account.scope = workspace.fire.as_ref().map(terms);
    account.changes = match workspace.issues_fire() {
        // Once the work is on the base, nothing differs from that any more.
        Some(_) if workspace.is_merged()? => return Ok(false),
        Some(_) => {
            let verified = check::verify(&Basis::of(workspace), Target::WorkTree)?;
            account.proof = points(&Proof::of(workspace, &verified)?);
            verified.files.into_iter().map(Change::from).collect()
        }
        None => match workspace.session_records().map_or(Ok(None), |records| records.load())? {
            Some(SessionStart { checkpoint, .. }) => {
                account.way_back = Some(snapshots::shortest_name(workspace, &checkpoint)?);
                changes_since(workspace, &checkpoint)?
            }
            None => Vec::new(),
        },
    };
    if let Some(fire) = workspace.fire.as_ref().filter(|fire| !fire.widenings.is_empty()) {
        let first = before_widenings(fire);
        for change in account.changes.iter_mut().filter(|change| change.rule == IN_SCOPE) {
            if !first.holds(&change.path.to_str(), workspace.case) {
                change.rule = WIDENED.into();
            }
        }
    }
    let stamps = account.changes.iter().map(|Change { path, .. }| {
        let written = fs::symlink_metadata(workspace.on_disk(path)).and_then(|it| it.modified());
        format!("{path} {:?}\n", written.ok())
    });
    let stamp = text::digest(stamps.collect::<String>());
    Ok(std::mem::replace(&mut account.stamp, stamp) != account.stamp)
}

fn before_widenings(fire: &Fire) -> Scope {
    let added: Vec<_> = fire.widenings.iter().flat_map(|widening| &widening.paths).collect();
    let first = fire.scope.include().iter().filter(|entry| !added.contains(entry));
    Scope::new(first.cloned().collect(), fire.scope.exclude().to_vec())
}

fn judged(workspace: &Workspace, target: Target) -> anyhow::Result<Vec<Change>> {
    Ok(check::verify(&Basis::of(workspace), target)?.files.into_iter().map(Change::from).collect())
}

/// What differs from the session's checkpoint, less the work of a person or of another session.
fn changes_since(workspace: &Workspace, checkpoint: &Checkpoint) -> anyhow::Result<Vec<Change>> {
    let dirty = workspace.repo()?.status()?;
    let (mut files, kept) = rollback::changes_to(workspace, checkpoint, &dirty)?;
    // A file that the agent edited still counts after someone else has edited it too.
    let named = workspace.actor.iter().filter(|_| !kept.is_empty());
    let named: HashSet<_> = named.flat_map(|actor| workspace.calls.reach_of(actor)).collect();
    files.extend(kept.into_iter().filter(|(path, _)| named.contains(&workspace.on_disk(path))));
    let verdicts = match workspace.fire {
        None => Vec::new(),
        Some(_) if files.len() > MOST_NAMED => judged(workspace, Target::SinceArming)?,
        Some(_) => judged(workspace, Target::Files(files.keys().cloned().collect()))?,
    };
    let mut verdicts: HashMap<RepoPath, Change> =
        verdicts.into_iter().map(|change| (change.path.clone(), change)).collect();
    let change = |(path, before): (RepoPath, Wanted)| {
        let change = match fs::symlink_metadata(workspace.on_disk(&path)) {
            Err(_) => ChangeKind::Deleted,
            Ok(_) if before == Wanted::Absent => ChangeKind::Added,
            Ok(_) => ChangeKind::Modified,
        };
        match verdicts.remove(&path) {
            Some(judged) => Change { change, ..judged },
            None => Change { path, change, verdict: Verdict::Pass, rule: NO_FIRE.into() },
        }
    };
    Ok(files.into_iter().map(change).collect())
}

fn points(proof: &Proof) -> Vec<Point> {
    let point = |label: String, detail: String, is_met| Point { label, detail, is_met };
    let gates = proof.gates.iter().map(|gate| {
        point(
            format!("Gate {}", gate.name),
            gate.state.to_string(),
            gate.state == GateState::Passed,
        )
    });
    let criteria = proof.criteria.iter().map(|criterion| {
        let detail = criterion.evidence.clone().unwrap_or_else(|| "no evidence".into());
        point(criterion.text.clone(), detail, criterion.evidence.is_some())
    });
    let is_approved = proof.review.state == ReviewState::Passed;
    let review = proof.review_line().map(|line| point("Review".into(), line, is_approved));
    let link = proof.link.clone().map(|link| point("Result".into(), link, true));
    let outcome = if proof.is_done { "has passed" } else { "has not passed" };
    let done = format!("{outcome} on tree {}", proof.tree.short());
    let done = point("firegate done".into(), done, proof.is_done);
    gates.chain(criteria).chain(review).chain(link).chain([done]).collect()
}

/// The whole account as things stand, with the place to keep it.
fn whole(workspace: &Workspace) -> anyhow::Result<Option<(Account, RecordDir)>> {
    let Some((mut account, records)) = kept(workspace)? else { return Ok(None) };
    if !account.is_over {
        refresh(workspace, &mut account)?;
    }

    Ok(Some((account, records)))
}

/// The account of the issue's fire here, or else of the actor's session. It writes nothing.
pub fn current(workspace: &Workspace) -> anyhow::Result<Option<Account>> {
    Ok(whole(workspace)?.map(|(account, _)| account))
}

/// Keeps the account of the fire here, which may be about to end. That must never fail for it.
pub fn keep(workspace: &Workspace) {
    if let Ok(Some((account, records))) = whole(workspace) {
        records.save(&account).ok();
    }
}

/// Keeps the account, and returns it if files have changed since it was last kept.
pub fn bring_up_to_date(workspace: &Workspace) -> anyhow::Result<Option<Account>> {
    let Some((mut account, records)) = kept(workspace)? else { return Ok(None) };
    let is_news = refresh(workspace, &mut account)?;
    let removed = account.changes.iter().filter(|change| change.change == ChangeKind::Deleted);
    workspace.note_removals(removed.map(|change| &change.path));
    records.save(&account)?;
    Ok(Some(account).filter(|account| is_news && !account.changes.is_empty()))
}

/// Whether `actor`'s session has had a fire in the work tree, or may have changed it.
pub fn has_session(store: &Store, layout: &Layout, actor: &Actor) -> bool {
    let records = store.session(&layout.tree_id(), &actor.session);
    records.path::<SessionStart>().exists() || records.path::<Fire>().exists()
}

/// The actor's session has ended. One that changed nothing leaves no record.
pub fn close_session(workspace: &Workspace) -> anyhow::Result<()> {
    if !way_back::has_begun(workspace) {
        return workspace.session_records().map_or(Ok(()), |records| records.clear());
    }
    let Some((mut account, records)) = kept(workspace)? else { return Ok(()) };
    if matches!(account.of, Subject::Session(_)) {
        refresh(workspace, &mut account)?;
        records.save(&Account { is_over: true, ..account })?;
    }
    Ok(())
}

/// The session that last had a fire or changed something in the work tree.
pub fn last_session(store: &Store, layout: &Layout) -> anyhow::Result<Option<Actor>> {
    let tree = layout.tree_id();
    let sessions = store.sessions(&tree)?.into_iter().map(|session| Actor { session, agent: None });
    let active = sessions.filter(|actor| has_session(store, layout, actor));
    Ok(active.max_by_key(|actor| store.session(&tree, &actor.session).last_change()))
}

/// The account of `issue`'s last fire, as it was last kept. `None` if it never had one.
pub fn of_ended_fire(store: &Store, issue: &IssueId) -> anyhow::Result<Option<Account>> {
    let records = store.issue(issue);
    let Some(fire) = records.load::<Fire>()? else { return Ok(None) };
    let old = records.load::<Account>()?.filter(|old| old.started_at == fire.armed_at);
    let mut account = old.unwrap_or_else(|| blank(Subject::Issue(issue.clone()), fire.armed_at));
    let at = account.at;
    count_on(store, &mut account)?;
    let scope = account.scope.clone().or_else(|| Some(terms(&fire)));
    Ok(Some(Account { at, is_over: true, scope, ..account }))
}
