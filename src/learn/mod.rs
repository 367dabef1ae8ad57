//! `firegate policy learn`: the collateral that a repository's own history shows.
//!
//! What is learned is only printed. No verdict looks at the history, so none depends on how much of
//! it a clone has.

mod history;
mod kinds;
mod propose;
mod replay;

use std::collections::BTreeSet;

use history::PastCommit;
use kinds::Kind;
use propose::Proposal;
use replay::Outcome;
use schemars::JsonSchema;
use serde::Serialize;
use toml_edit::Array;

use crate::config;
use crate::git::{Oid, Repo};
use crate::model::{Layer, RepoPath, named_enum, text};
use crate::policy::{Policy, Source};

const DOCS_PACK: &str = "docs";

/// The outcome of `policy learn`.
#[derive(Serialize, JsonSchema)]
pub struct Learned {
    /// `learned`, or `nothing` if the history calls for no more than the policy has.
    pub kind: LearnedKind,
    /// How many commits were replayed, each under a scope of its own source files.
    pub commits: usize,
    /// How many of them pass.
    pub passing: Counts,
    /// How many rewrites of a test were tried under the scope of an unrelated commit.
    pub rewrites: usize,
    /// How many of them are refused.
    pub refused: Counts,
    /// The proposed packs and mappings, as TOML.
    pub config: String,
}

named_enum! {
    pub enum LearnedKind { Learned, Nothing }
}

/// A count under the present policy, and with the proposed config added.
#[derive(Serialize, JsonSchema)]
pub struct Counts {
    pub before: usize,
    pub after: usize,
}

/// Learns from the newest `limit` commits up to `tip` what to add to the `project`'s config.
pub fn learn(
    repo: &Repo,
    project: Option<&Source>,
    tip: Oid,
    limit: usize,
) -> anyhow::Result<Learned> {
    let commits = history::read(repo, tip, limit)?;
    let present = config::load(project, None)?;
    let with = |config: &str| -> anyhow::Result<Policy> {
        let mut policy = config::load(project, None)?;
        let added = config::parse(Layer::Project, "the proposal", config.as_bytes())?;
        let added = config::merge(None, Some(&added), false)?.settings;
        policy.settings.rules.packs.extend(added.rules.packs);
        policy.settings.collateral.extend(added.collateral);
        Ok(policy)
    };
    // More collateral can only allow more, so only the commits that failed are judged again.
    let again = |policy: &Policy, earlier: &[Outcome]| {
        let both: Vec<_> = commits.iter().zip(earlier).collect();
        repo.map_parallel(&both, |repo, (commit, earlier)| {
            Ok(if earlier.passes() {
                (*earlier).clone()
            } else {
                replay::replay(repo, policy, commit)
            })
        })
    };
    let exists = |path: &str| repo.exists_at(tip, &RepoPath::new(path)).unwrap_or(false);

    let before =
        repo.map_parallel(&commits, |repo, commit| Ok(replay::replay(repo, &present, commit)))?;
    let mut config = String::new();
    let mut left = before.clone();
    if let Some(count) = commits_with_scattered_docs(&commits, &before) {
        config = format!(
            "# Existing docs travel with any change, as in {}.\n[rules]\npacks = \
             [\"{DOCS_PACK}\"]\n",
            text::counted(count, "commit")
        );
        left = again(&with(&config)?, &before)?;
    }
    let is_free = |id: &String| present.settings.collateral.iter().all(|mapping| mapping.id != *id);
    let ids = (1..).map(|number| format!("learned-{number}")).filter(is_free);
    for (proposal, id) in propose::propose(&commits, &left, &exists).iter().zip(ids) {
        config += if config.is_empty() { "" } else { "\n" };
        config += &as_toml(proposal, &id);
    }

    let proposed = with(&config)?;
    let after = again(&proposed, &left)?;
    let rewrites = replay::rewrites(&commits);
    let refused = repo.map_parallel(&rewrites, |repo, rewrite| {
        let before = rewrite.is_refused(repo, &present);
        Ok([before, before && rewrite.is_refused(repo, &proposed)])
    })?;
    let passing = |outcomes: &[Outcome]| outcomes.iter().filter(|outcome| outcome.passes()).count();
    let refused = |when: usize| refused.iter().filter(|both| both[when]).count();
    Ok(Learned {
        kind: if config.is_empty() { LearnedKind::Nothing } else { LearnedKind::Learned },
        commits: before.iter().filter(|outcome| !matches!(outcome, Outcome::Unread)).count(),
        passing: Counts { before: passing(&before), after: passing(&after) },
        rewrites: rewrites.len(),
        refused: Counts { before: refused(0), after: refused(1) },
        config,
    })
}

/// How many commits edited a doc along with code. `None` unless that is common, spans several pages
/// and was refused at least once: a few pages get mappings of their own instead.
fn commits_with_scattered_docs(commits: &[PastCommit], outcomes: &[Outcome]) -> Option<usize> {
    let mut pages = BTreeSet::new();
    let mut editing = BTreeSet::new();
    let mut is_refused = false;
    for (commit, outcome) in commits.iter().zip(outcomes) {
        for (place, file) in commit.files.iter().enumerate() {
            if file.kind == Kind::Doc && file.delta.old.is_some() && file.delta.new.is_some() {
                pages.insert(&file.path);
                editing.insert(commit.id);
                is_refused |=
                    matches!(outcome, Outcome::Exceeded(places) if places.contains(&place));
            }
        }
    }
    let is_habit = pages.len() >= 3 && editing.len() >= 3.max(commits.len() / 100);
    (is_habit && is_refused).then_some(editing.len())
}

fn as_toml(proposal: &Proposal, id: &str) -> String {
    let list = |key: &str, globs: &BTreeSet<String>| {
        let line = format!("{key} = {}\n", Array::from_iter(globs));
        if line.len() <= 100 {
            return line;
        }
        let rows: String =
            globs.iter().map(|glob| format!("  {},\n", toml_edit::Value::from(glob))).collect();
        format!("{key} = [\n{rows}]\n")
    };
    format!(
        "# As in {}.\n[[collateral]]\nid = \"{id}\"\n{}{}{}",
        text::counted(proposal.commits.len(), "commit"),
        list("paths", &proposal.paths),
        list("owners", &proposal.owners),
        if proposal.new_only { "new_only = true\n" } else { "" },
    )
}
