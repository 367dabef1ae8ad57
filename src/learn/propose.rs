//! Choosing the mappings that let most past commits through for the least drift.
//!
//! A *link* says that some files travel with some source. Every refused file suggests many, from
//! the narrow (`tests/cli.rs` with `src/args.rs`) to the wide (`tests/**/*.rs` with `**`). A link's
//! worth is
//!
//! ```text
//! commits that it lets through  -  price x changes that it would let in by chance
//! ```
//!
//! Say `tests/cli.rs` changed 20 times, and a tenth of all
//! commits touch `src/args.rs`: their link would let in 2 changes by chance, and one with `**` all
//! 20. The worthiest link is taken, and then the worthiest for what is still refused.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;

use super::history::{PastCommit, PastFile};
use super::kinds::Kind;
use super::replay::Outcome;
use crate::model::{Pattern, RepoPath};

/// The most links proposed. Nobody would review more.
const MAX_LINKS: usize = 60;
/// What one more line of config costs, in commits let through.
const LINE_PRICE: f64 = 0.25;
/// The price of a change let in by chance. A rewritten test costs more since it can hide a fault,
/// which a new file or a doc edit cannot.
const REWRITE_PRICE: f64 = 0.45;
const OTHER_PRICE: f64 = 0.03;
/// The share of all rewritten tests that the links together may let in by chance.
const MAX_OPENED: f64 = 0.2;
/// Habits change, so a commit counts half as much as one that is this many commits newer.
const HALF_LIFE: f64 = 500.0;
/// Files move over time, so chances are estimated within each *era* of this many commits.
const ERA: usize = 100;

/// Files that travel with some sources, as the config spells it.
#[derive(Debug)]
pub(super) struct Proposal {
    pub paths: BTreeSet<String>,
    pub owners: BTreeSet<String>,
    pub new_only: bool,
    /// The past commits in which it lets a file through.
    pub commits: BTreeSet<usize>,
}

/// The travelling side of a link.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Followers {
    glob: String,
    new_only: bool,
}

/// One refused file.
struct Need {
    commit: usize,
    /// Its commit's weight, divided by the number of files refused in that commit.
    weight: f64,
}

struct Link<'a> {
    followers: &'a Followers,
    owner: &'a str,
    /// The refused files that it lets through.
    needs: Vec<usize>,
    /// How many rewritten tests, and how many other changes, it would let in by chance.
    rewrites: f64,
    others: f64,
}

/// How often something happened in each era.
struct Tally<K>(HashMap<K, Vec<f64>>);

impl<K: Hash + Eq> Tally<K> {
    fn add(&mut self, key: K, commit: usize, amount: f64) {
        let eras = self.0.entry(key).or_default();
        eras.resize(eras.len().max(commit / ERA + 1), 0.0);
        eras[commit / ERA] += amount;
    }

    fn of(&self, key: &K) -> &[f64] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }
}

/// How much each commit counts, the newest first. The mean is 1.
fn weights(count: usize) -> Vec<f64> {
    let falling = (0..count).map(|age| libm::exp2(-(age as f64) / HALF_LIFE));
    let mean = falling.clone().sum::<f64>() / count as f64;
    falling.map(|weight| weight / mean).collect()
}

/// The directories above `path`, innermost first, each with its slash.
fn dirs_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(slash, _)| &path[..=slash])
}

/// Whether `path` can be written into a mapping as it is, where `*`, `{` and `<` are special.
fn is_plain(path: &str) -> bool {
    !path.contains(['<', '\u{fffd}'])
        && Pattern::literal(&RepoPath::new(path)).is_ok_and(|pattern| pattern.as_str() == path)
}

/// The globs that could stand for a file. For `tests/a/b.rs`: itself, `tests/a/**/*.rs` and
/// `tests/**/*.rs`. A glob is offered only if it matches files of the same kind.
fn globs_for(file: &PastFile) -> Vec<Followers> {
    if file.kind == Kind::Source || !is_plain(&file.path) {
        return Vec::new();
    }
    let name = file.path.rsplit('/').next().unwrap_or_default();
    let endings = name.match_indices('.').map(|(dot, _)| &name[dot..]);
    let mut globs = vec![file.path.clone()];
    for ending in endings {
        for dir in dirs_above(&file.path) {
            if Kind::of(&format!("{dir}x{ending}")) == file.kind {
                globs.push(format!("{dir}**/*{ending}"));
            }
        }
    }
    let mut all: Vec<_> =
        globs.into_iter().map(|glob| Followers { glob, new_only: false }).collect();
    if file.delta.old.is_none() {
        let as_new = all[1..].iter().map(|any| Followers { new_only: true, ..any.clone() });
        let own_dirs =
            dirs_above(&file.path).filter(|dir| Kind::of(&format!("{dir}x")) != Kind::Source);
        let any_new = own_dirs.map(|dir| Followers { glob: format!("{dir}**"), new_only: true });
        all = as_new.chain(any_new).chain(all.iter().cloned()).collect();
    }
    all
}

fn owners_in(commit: &PastCommit) -> BTreeSet<String> {
    let mut owners = BTreeSet::from(["**".to_owned()]);
    for source in commit.sources().filter(|source| is_plain(&source.path)) {
        owners.insert(source.path.clone());
        owners.extend(dirs_above(&source.path).map(|dir| format!("{dir}**")));
    }
    owners
}

/// The mappings that the refusals in `outcomes` call for. `exists` says whether a file or a
/// directory is still there.
pub(super) fn propose(
    commits: &[PastCommit],
    outcomes: &[Outcome],
    exists: &dyn Fn(&str) -> bool,
) -> Vec<Proposal> {
    let weights = weights(commits.len());
    let owners: Vec<_> = commits.iter().map(owners_in).collect();
    let globs: Vec<Vec<_>> =
        commits.iter().map(|commit| commit.files.iter().map(globs_for).collect()).collect();

    let mut chances = Tally(HashMap::new());
    let mut changes = Tally(HashMap::new());
    let mut all_rewrites = 0.0;
    let mut needs = Vec::new();
    let mut met_by = BTreeMap::<(&Followers, &str), Vec<usize>>::new();
    for (at, commit) in commits.iter().enumerate() {
        let era_length = ERA.min(commits.len() - at / ERA * ERA);
        owners[at]
            .iter()
            .for_each(|owner| chances.add(owner.as_str(), at, 1.0 / era_length as f64));
        for (file, globs) in commit.files.iter().zip(&globs[at]) {
            globs
                .iter()
                .for_each(|glob| changes.add((glob, file.is_rewritten_test), at, weights[at]));
            all_rewrites += if file.is_rewritten_test { weights[at] } else { 0.0 };
        }
        let Outcome::Exceeded(refused) = &outcomes[at] else { continue };
        // No mapping lets a file be deleted without its owner.
        if refused.iter().any(|place| commit.files[*place].delta.new.is_none()) {
            continue;
        }
        for place in refused {
            for followers in &globs[at][*place] {
                for owner in &owners[at] {
                    met_by.entry((followers, owner)).or_default().push(needs.len());
                }
            }
            needs.push(Need { commit: at, weight: weights[at] / refused.len() as f64 });
        }
    }

    let mut known = HashMap::new();
    let mut is_there = |glob: &str| {
        let fixed = glob[..glob.find('*').unwrap_or(glob.len())].trim_end_matches('/').to_owned();
        *known.entry(fixed).or_insert_with_key(|fixed| fixed.is_empty() || exists(fixed))
    };
    met_by.retain(|(followers, owner), met| {
        let was_seen_twice = met.iter().any(|need| needs[*need].commit != needs[met[0]].commit);
        was_seen_twice && is_there(&followers.glob) && is_there(owner)
    });
    let links = met_by.into_iter().map(|((followers, owner), needs)| {
        let [rewrites, others] = [true, false].map(|is_rewrite| {
            let eras = changes.of(&(followers, is_rewrite)).iter().zip(chances.of(&owner));
            eras.map(|(changes, chance)| changes * chance).sum()
        });
        Link { followers, owner, needs, rewrites, others }
    });
    grouped(&worthiest(&links.collect::<Vec<_>>(), &needs, MAX_OPENED * all_rewrites), &needs)
}

/// Picks the links of highest worth, one at a time. `budget` is how many rewritten tests they may
/// let in by chance.
fn worthiest<'l, 'a>(links: &'l [Link<'a>], needs: &[Need], mut budget: f64) -> Vec<&'l Link<'a>> {
    let mut unmet: Vec<_> = needs.iter().map(|need| need.weight).collect();
    let mut chosen = Vec::new();
    let mut links: Vec<_> = links.iter().map(|link| (0.0, link)).collect();
    while chosen.len() < MAX_LINKS {
        links.retain_mut(|(worth, link)| {
            let gain: f64 = link.needs.iter().map(|need| unmet[*need]).sum();
            *worth = gain - LINE_PRICE - REWRITE_PRICE * link.rewrites - OTHER_PRICE * link.others;
            *worth > 0.0 && link.rewrites <= budget
        });
        // Of equal ones the narrowest wins: a file before a glob, and a deep glob before one above
        // it.
        let narrowness = |link: &Link| {
            [link.followers.glob.as_str(), link.owner].map(|glob| (!glob.contains('*'), glob.len()))
        };
        let best = links.iter().max_by(|one, other| {
            one.0.total_cmp(&other.0).then_with(|| narrowness(one.1).cmp(&narrowness(other.1)))
        });
        let Some((_, link)) = best else { break };
        link.needs.iter().for_each(|need| unmet[*need] = 0.0);
        budget -= link.rewrites;
        chosen.push(*link);
    }
    chosen
}

/// Merges the links that have the same files, and then the mappings that have the same owners.
fn grouped(links: &[&Link], needs: &[Need]) -> Vec<Proposal> {
    let mut by_files = BTreeMap::<&Followers, Vec<&Link>>::new();
    for link in links {
        by_files.entry(link.followers).or_default().push(link);
    }
    let mut proposals = Vec::<Proposal>::new();
    for (followers, links) in by_files {
        let is_within = |owner: &str, other: &str| {
            other != owner && other.strip_suffix("**").is_some_and(|dir| owner.starts_with(dir))
        };
        let all = links.iter().map(|link| link.owner);
        let widest = all.clone().filter(|owner| !all.clone().any(|other| is_within(owner, other)));
        let owners: BTreeSet<_> = widest.map(String::from).collect();
        let commits = links.iter().flat_map(|link| &link.needs).map(|need| needs[*need].commit);
        let Followers { glob, new_only } = followers.clone();
        match proposals.iter_mut().find(|same| same.owners == owners && same.new_only == new_only) {
            Some(same) => {
                same.paths.insert(glob);
                same.commits.extend(commits);
            }
            None => proposals.push(Proposal {
                paths: [glob].into(),
                owners,
                new_only,
                commits: commits.collect(),
            }),
        }
    }
    proposals.sort_by_key(|proposal| std::cmp::Reverse(proposal.commits.len()));
    proposals
}
