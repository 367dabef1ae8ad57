//! From what a text says of each path to one scope.

use std::collections::HashSet;

use super::claims::Claim;
use super::entry::Resolver;
use super::phrases::Stance;
use super::reading::{Origin, Reading, Skipped, too_large};
use super::role::Role;
use super::sentence::Statement;
use super::spelling;
use crate::model::{Case, Cause, Pattern, Refusal};
use crate::scope::tree::{Lookup, last_name};
use crate::scope::{Membership, Scope};

const MAX_ENTRIES: usize = 10_000;
const MAX_NOTES: usize = 20;

pub fn gather(claims: &[Claim], is_plan: bool, lookup: &Lookup) -> anyhow::Result<Reading> {
    let with = |stance| claims.iter().filter(move |claim| claim.statement.stance == stance);
    if claims.len() - with(Stance::Mentions).count() > MAX_ENTRIES {
        return Err(too_large(&format!(
            "has more than the limit of {MAX_ENTRIES} entries: use directories or globs"
        )));
    }
    let chosen = with(Stance::Grants).filter_map(source).min();
    let counts = |claim: &&Claim| match (source(claim), chosen) {
        (Some((_, false)), Some((Origin::Callout, _))) if claim.part.is_sibling => true,
        (own, chosen) => is_plan || own == chosen,
    };
    let mut entries = Entries {
        resolver: Resolver::new(claims.iter().map(|claim| &claim.statement), is_plan, lookup),
        is_plan,
        reading: Reading::default(),
    };
    let mut include = entries.of(with(Stance::Grants).filter(counts))?;
    if is_plan {
        let listed = with(Stance::Grants).filter(|claim| source(claim).is_some());
        let listed = listed.map(|claim| claim.statement.path.trim_end_matches('/')).collect();
        entries.reading.skipped.extend(drop_groups(&mut include, &listed, lookup));
    }
    // What lies outside the repository needs no excluding.
    let is_inside = |claim: &&Claim| {
        !spelling::is_elsewhere(&claim.statement.path) && !claim.statement.path.starts_with("..")
    };
    let bans = entries.of(with(Stance::Excludes).filter(is_inside))?;
    let mut restrictions = entries.of(with(Stance::Restricts).filter(is_inside))?;
    // A plan's "there is no `pages/` here" forbids nothing.
    restrictions.retain(|entry| {
        !is_plan || spelling::is_glob(entry.as_str()) || lookup.exists(entry.as_str())
    });
    let scope = scope(include, bans, restrictions);

    let mut reading = Reading { scope, is_plan, ..entries.reading };
    let origin = if is_plan { Some(Origin::Plan) } else { chosen.map(|(origin, _)| origin) };
    reading.origin = origin.filter(|_| !reading.scope.include().is_empty());
    let passed_over = claims.iter().filter(|claim| match claim.statement.stance {
        Stance::Grants => !counts(claim),
        stance => stance == Stance::Mentions,
    });
    note(&mut reading, passed_over);
    Ok(reading)
}

/// Records the paths that appear in a list of files but were not granted, for arming to show.
fn note<'a>(reading: &mut Reading, passed_over: impl Iterator<Item = &'a Claim<'a>>) {
    let mut seen = HashSet::new();
    for Claim { statement: Statement { path, .. }, part, .. } in passed_over {
        let is_noted = matches!(part.role, Role::Lists(_) | Role::Unread) && seen.insert(path);
        if !is_noted || seen.len() > MAX_ENTRIES {
            continue;
        }
        if part.role == Role::Unread {
            let why = format!(
                "{:?} does not say whether the paths under it may change",
                part.title.trim()
            );
            reading.skipped.push(Skipped { name: path.clone(), why });
        } else if reading.mentioned.len() < MAX_NOTES && is_unlisted(path, reading) {
            reading.mentioned.push(path.clone());
        }
    }
    // An ambiguous short name needs no note if the plan grants such a file by its whole path.
    let names: HashSet<_> =
        reading.scope.include().iter().map(|entry| last_name(entry.as_str())).collect();
    reading.skipped.retain(|skipped| !reading.is_plan || !names.contains(&*skipped.name));
    reading.skipped.truncate(MAX_NOTES);
}

/// The kind of list that a claim is in, and whether it is quoted. The lowest value becomes the
/// issue's scope, so a quoted list, perhaps another issue's, loses to an unquoted one of its kind.
fn source(claim: &Claim) -> Option<(Origin, bool)> {
    let Role::Lists(origin) = claim.part.role else { return None };
    Some((origin, claim.quoted))
}

struct Entries<'a, 't> {
    resolver: Resolver<'a, 't>,
    is_plan: bool,
    /// Collects the resolved and skipped names.
    reading: Reading,
}

impl Entries<'_, '_> {
    /// The claims' patterns, without duplicates. A bad entry is an error in an issue. In a plan,
    /// which was not written as a scope, it is only skipped.
    fn of<'c>(
        &mut self,
        claims: impl Iterator<Item = &'c Claim<'c>>,
    ) -> anyhow::Result<Vec<Pattern>> {
        let mut seen = HashSet::new();
        let mut patterns = Vec::new();
        let Reading { resolved, skipped, .. } = &mut self.reading;
        for Claim { statement, .. } in claims {
            match self.resolver.entry(statement) {
                Ok(entry) if seen.insert(entry.pattern.as_str().to_owned()) => {
                    patterns.push(entry.pattern);
                    resolved.extend(entry.resolved);
                }
                Ok(_) => {}
                Err(_) if statement.stance == Stance::Restricts => {}
                Err(error) if !self.is_plan => return Err(error),
                Err(error)
                    if statement.stance == Stance::Grants
                        && seen.insert(statement.path.clone()) =>
                {
                    let why = match Refusal::cause_of(&error) {
                        Cause::SpecOutside => "it lies outside the repository".to_owned(),
                        _ => error.to_string().lines().next().unwrap_or_default().to_owned(),
                    };
                    skipped.push(Skipped { name: statement.path.clone(), why });
                }
                Err(_) => {}
            }
        }
        Ok(patterns)
    }
}

/// Drops the directories that only say where a plan's files lie, as "Backend (`api/`)" does above
/// files in `api/`. Those that are `listed` as files to change stay.
fn drop_groups(
    include: &mut Vec<Pattern>,
    listed: &HashSet<&str>,
    lookup: &Lookup,
) -> Vec<Skipped> {
    let above = |entry: &Pattern| {
        let path = entry.as_str().trim_end_matches('/');
        path.match_indices('/').map(|(at, _)| path[..=at].to_owned()).collect::<Vec<_>>()
    };
    let groups: HashSet<_> = include.iter().flat_map(above).collect();
    let is_group = |entry: &mut Pattern| {
        let dir = entry.as_str();
        groups.contains(dir)
            && !listed.contains(dir.trim_end_matches('/'))
            && lookup.is_directory(dir)
    };
    let why = "the plan names what it will write there";
    include
        .extract_if(.., is_group)
        .map(|dir| Skipped { name: dir.into(), why: why.into() })
        .collect()
}

/// Builds the scope. A restriction yields to listed entries: "reworking `src/auth/` is out"
/// excludes neither that directory nor a file in it, if the scope lists them.
fn scope(include: Vec<Pattern>, bans: Vec<Pattern>, mut restrictions: Vec<Pattern>) -> Scope {
    let listed: HashSet<_> = include.iter().chain(&bans).map(Pattern::as_str).collect();
    // Only single files can be exempted from an exclusion. So drop a restriction on `a/` if `a/b/`
    // is listed, unless a wider entry such as `**` would then open all of `a/`.
    let wide: Vec<_> = include.iter().filter(|entry| entry.single_path().is_none()).collect();
    restrictions.retain(|entry| {
        let holds = |wide: &&Pattern| {
            entry.as_str().ends_with('/') && wide.as_str().starts_with(entry.as_str())
        };
        let opens = |wide: &&Pattern| wide.matches(&format!("{entry}*"), Case::Sensitive);
        !listed.contains(entry.as_str()) && (!wide.iter().any(holds) || wide.iter().any(opens))
    });
    let banned = Scope::new(Vec::new(), bans.clone());
    let may_be_spared = |entry: &&Pattern| {
        !restrictions.is_empty()
            && banned.membership(entry.as_str(), Case::Sensitive) == Membership::Unlisted
    };
    let spared: Vec<_> = include.iter().filter(may_be_spared).cloned().collect();
    let mut scope = Scope::new(include, [bans, restrictions].concat());
    spared.iter().for_each(|entry| scope.spare(entry, Case::Sensitive));
    scope
}

fn is_unlisted(path: &str, reading: &Reading) -> bool {
    let resolved = reading.resolved.iter().any(|short| short.name == path);
    let file = if path.ends_with('/') { format!("{path}*") } else { path.to_owned() };
    !resolved
        && reading.scope.membership(file.trim_start_matches("./"), Case::Sensitive)
            == Membership::Unlisted
}
