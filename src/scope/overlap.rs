//! Whether two scopes share a path. It is decided on the patterns, so it covers files yet to be
//! made.

use std::collections::{HashSet, VecDeque};

use schemars::JsonSchema;
use serde::Serialize;

use super::Scope;
use crate::model::{Case, Pattern, Token};

/// The states to search for one pair of globs. Past that they are taken to overlap.
const MAX_STATES: usize = 50_000;

/// Two entries that cover a path which neither scope excludes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Overlap {
    pub ours: Pattern,
    pub theirs: Pattern,
    /// One such path. It need not exist.
    pub path: String,
}

/// The paths that a scope locks.
pub struct Footprint<'a> {
    globs: Vec<Glob<'a>>,
    excluded: Vec<String>,
    spared: Vec<String>,
}

struct Glob<'a> {
    entry: &'a Pattern,
    text: String,
    /// What every match starts with. A whole path ends in a NUL, so that it is no prefix of a
    /// longer one.
    prefix: String,
    /// One path that it matches.
    sample: String,
}

impl<'a> Footprint<'a> {
    /// An entry with no slash may be a new directory, unless it has an extension or `is_file` says
    /// otherwise.
    pub fn new(scope: &'a Scope, case: Case, is_file: impl Fn(&str) -> bool) -> Self {
        let fold = |glob: &str| {
            if case == Case::Insensitive { glob.to_lowercase() } else { glob.to_owned() }
        };
        let mut globs = Vec::new();
        for entry in scope.include() {
            for (index, glob) in entry.globs().iter().enumerate() {
                let file = glob
                    .strip_suffix("/**")
                    .filter(|file| index > 0 && entry.globs()[index - 1] == *file);
                if file.is_some_and(|file| {
                    file.rsplit('/').next().is_some_and(|n| n.contains('.')) || is_file(file)
                }) {
                    continue;
                }
                let text = fold(glob);
                let prefix = if literal_prefix(&text) == text {
                    format!("{text}\0")
                } else {
                    literal_prefix(&text).into()
                };
                let sample = Pattern::sample(&text, 'x');
                globs.push(Glob { entry, text, prefix, sample });
            }
        }
        let excluded =
            scope.exclude.iter().flat_map(Pattern::globs).map(|glob| fold(glob)).collect();
        Self {
            globs,
            excluded,
            spared: scope.spared.iter().map(|file| fold(file.as_str())).collect(),
        }
    }

    /// At most `limit` pairs of entries that overlap.
    pub fn shared_with(&self, other: &Self, limit: usize) -> Vec<Overlap> {
        let mut found: Vec<Overlap> = Vec::new();
        candidates(&[self, other], |_, _, ours, theirs| {
            let is_known =
                |overlap: &Overlap| overlap.ours == *ours.entry && overlap.theirs == *theirs.entry;
            if found.len() < limit && !found.iter().any(is_known) {
                let path = shared_path(ours, theirs, [self, other]);
                found.extend(path.map(|path| Overlap {
                    ours: ours.entry.clone(),
                    theirs: theirs.entry.clone(),
                    path,
                }));
            }
        });
        found
    }

    /// For each of `all`, the indices of the others that it overlaps.
    pub fn conflicts(all: &[&Self]) -> Vec<Vec<usize>> {
        let mut conflicts = vec![Vec::new(); all.len()];
        let mut is_known = vec![false; all.len() * all.len()];
        candidates(all, |first, second, ours, theirs| {
            let known = &mut is_known[first * all.len() + second];
            if !*known && shared_path(ours, theirs, [all[first], all[second]]).is_some() {
                *known = true;
                conflicts[first].push(second);
                conflicts[second].push(first);
            }
        });
        conflicts
    }
}

/// Visits the globs of different owners where one's prefix starts the other's, the lower owner
/// first.
fn candidates(all: &[&Footprint], mut visit: impl FnMut(usize, usize, &Glob, &Glob)) {
    let owned = all
        .iter()
        .enumerate()
        .flat_map(|(owner, print)| print.globs.iter().map(move |glob| (owner, glob)));
    let mut sorted: Vec<_> = owned.collect();
    sorted.sort_by(|a, b| a.1.prefix.cmp(&b.1.prefix));
    for (at, &(owner, glob)) in sorted.iter().enumerate() {
        for &(other, longer) in
            sorted[at + 1..].iter().take_while(|(_, next)| next.prefix.starts_with(&glob.prefix))
        {
            if owner < other {
                visit(owner, other, glob, longer);
            } else if other < owner {
                visit(other, owner, longer, glob);
            }
        }
    }
}

fn matches(glob: &str, path: &str) -> bool {
    Pattern::glob_matches(glob, path, Case::Sensitive)
}

fn shared_path(ours: &Glob, theirs: &Glob, owners: [&Footprint; 2]) -> Option<String> {
    if differ_in_a_fixed_name(&ours.text, &theirs.text) {
        return None;
    }
    let excluder = |path: &str| {
        let excluding = owners.iter().filter(|owner| !owner.spared.iter().any(|file| file == path));
        excluding.flat_map(|owner| &owner.excluded).find(|glob| matches(glob, path))
    };
    for (one, other) in [(ours, theirs), (theirs, ours)] {
        let is_shared = matches(&other.text, &one.sample) && excluder(&one.sample).is_none();
        if is_shared || one.prefix.ends_with('\0') {
            return is_shared.then(|| one.sample.clone());
        }
    }
    // Only the exclusions that spoil a find join the search, so that a long list of them costs
    // little.
    let mut machines = vec![Machine::new(&ours.text), Machine::new(&theirs.text)];
    loop {
        match search(&machines) {
            Search::Found(path) => match excluder(&path) {
                Some(glob) => machines.push(Machine::new(glob)),
                None => {
                    // The shortest find for `*.rs` is `.rs`, which reads like a slip.
                    let named = path.replace("/.", "/x.");
                    let fits = matches(&ours.text, &named)
                        && matches(&theirs.text, &named)
                        && excluder(&named).is_none();
                    return Some(if fits { named } else { path });
                }
            },
            Search::Disjoint => return None,
            Search::GaveUp => return Some(ours.text.clone()),
        }
    }
}

/// The quick way to tell most globs apart: by the names before the first `**` or after the last.
fn differ_in_a_fixed_name(ours: &str, theirs: &str) -> bool {
    let is_fixed = |c: &(u8, u8)| ![c.0, c.1].iter().any(|byte| matches!(byte, b'*' | b'?'));
    let differ = |(a, b): (&str, &str)| {
        a.bytes().zip(b.bytes()).take_while(is_fixed).any(|(a, b)| a != b)
            || a.bytes().rev().zip(b.bytes().rev()).take_while(is_fixed).any(|(a, b)| a != b)
    };
    let is_aligned = |(a, b): &(&str, &str)| *a != "**" && *b != "**";
    ours.rsplit('/').zip(theirs.rsplit('/')).take_while(is_aligned).any(differ)
        || ours.split('/').zip(theirs.split('/')).take_while(is_aligned).any(differ)
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Char(char),
    /// One character of a name.
    One,
    /// Any number of characters of a name.
    Star,
    /// Any number of directories. [`Self::InDirectory`] follows it.
    Directories,
    InDirectory,
    /// Whatever is left.
    Rest,
    End,
}

/// A glob as a non-deterministic automaton, whose states are indices of steps.
struct Machine(Vec<Step>);

impl Machine {
    fn new(glob: &str) -> Self {
        let mut steps = Vec::new();
        for token in Token::all(glob) {
            match token {
                Token::Char(c) => steps.push(Step::Char(c)),
                Token::AnyChar => steps.push(Step::One),
                Token::AnyText => steps.push(Step::Star),
                Token::AnyDirs => steps.extend([Step::Directories, Step::InDirectory]),
                Token::Rest => steps.extend([Step::One, Step::Rest]),
            }
        }
        steps.push(Step::End);
        Self(steps)
    }

    fn enter(&self, at: usize, states: &mut Vec<usize>) {
        if !states.contains(&at) {
            states.push(at);
            match self.0[at] {
                Step::Star | Step::Rest => self.enter(at + 1, states),
                Step::Directories => self.enter(at + 2, states),
                _ => {}
            }
        }
    }

    fn advance(&self, states: &[usize], c: char) -> Vec<usize> {
        let mut next = Vec::new();
        for &at in states {
            match (self.0[at], c) {
                (Step::Char(wanted), c) if wanted == c => self.enter(at + 1, &mut next),
                (Step::Rest, _) => self.enter(at, &mut next),
                (Step::InDirectory, '/') => self.enter(at - 1, &mut next),
                (Step::Char(_) | Step::End, _) | (_, '/') => {}
                (Step::One | Step::Directories, _) => self.enter(at + 1, &mut next),
                (Step::Star | Step::InDirectory, _) => self.enter(at, &mut next),
            }
        }
        next.sort_unstable();
        next
    }
}

enum Search {
    Found(String),
    Disjoint,
    GaveUp,
}

/// The shortest path that the first two machines accept and no other does.
fn search(machines: &[Machine]) -> Search {
    let stranger =
        ('x'..).find(|c| !machines.iter().any(|machine| machine.0.contains(&Step::Char(*c))));
    let start = machines.iter().map(|machine| {
        let mut states = Vec::new();
        machine.enter(0, &mut states);
        states
    });
    let mut queue = VecDeque::from([(String::new(), start.collect::<Vec<_>>())]);
    let mut seen = HashSet::new();
    // The names that no path has: the empty one, `.` and `..`.
    let dots =
        |path: &str| ["", ".", ".."].iter().position(|name| path.rsplit('/').next() == Some(*name));
    while let Some((path, states)) = queue.pop_front() {
        let steps = |index: usize| states[index].iter().map(move |at| machines[index].0[*at]);
        let has_name = dots(&path).is_none();
        if has_name
            && (0..machines.len())
                .all(|index| steps(index).any(|step| step == Step::End) == (index < 2))
        {
            return Search::Found(path);
        }
        let wanted = (0..machines.len()).flat_map(steps).filter_map(|step| match step {
            Step::Char(c) if c != '/' => Some(c),
            _ => None,
        });
        for c in stranger.into_iter().chain(wanted).chain(has_name.then_some('/')) {
            let next: Vec<_> =
                machines.iter().zip(&states).map(|(machine, at)| machine.advance(at, c)).collect();
            let longer = format!("{path}{c}");
            if next[..2].iter().all(|states| !states.is_empty())
                && seen.insert((dots(&longer), next.clone()))
            {
                queue.push_back((longer, next));
            }
        }
        if seen.len() > MAX_STATES {
            return Search::GaveUp;
        }
    }
    Search::Disjoint
}

/// What a glob starts with before its first wildcard.
fn literal_prefix(glob: &str) -> &str {
    glob.split(['*', '?']).next().unwrap_or_default()
}
