//! Whether two scopes share a path. It is decided on the patterns, so it covers files yet to be
//! made.

mod search;

use std::collections::BTreeMap;
use std::ops::Bound;

use schemars::JsonSchema;
use search::{Machine, Search, search};
use serde::Serialize;

use super::Scope;
use crate::model::{Case, Pattern};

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
    /// It excludes nothing, and has a glob that starts with `**/`.
    is_everywhere: bool,
}

struct Glob<'a> {
    entry: &'a Pattern,
    text: String,
    /// The fixed prefix and the reversed fixed suffix: `src/` and `st.` for `src/*.ts`. Without a
    /// wildcard both end in a NUL, so that `a.ts` is not taken for a prefix of `a.tsx`.
    ends: [String; 2],
    /// One path that it matches.
    sample: String,
}

/// The footprints of work that is under way. A look-up visits only globs with a compatible prefix
/// and suffix, so unrelated scopes do not slow it down.
#[derive(Default)]
pub struct Taken<'a> {
    /// The globs by each of their two [ends](Glob::ends).
    by_end: [BTreeMap<&'a str, Vec<Held<'a>>>; 2],
    /// Any one holder of a whole directory. It overlaps every footprint that [is
    /// everywhere](Footprint::is_everywhere), which saves a search for those.
    directory_holder: Option<usize>,
}

#[derive(Clone, Copy)]
struct Held<'a> {
    holder: usize,
    footprint: &'a Footprint<'a>,
    glob: &'a Glob<'a>,
}

impl<'a> Footprint<'a> {
    /// An entry with no slash may be a new directory, unless it has an extension or `is_file` says
    /// otherwise.
    pub fn new(scope: &'a Scope, case: Case, is_file: impl Fn(&str) -> bool) -> Self {
        let fold = |glob: &str| case.fold(glob).into_owned();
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
                let ends = [fixed_start(&text), fixed_end(&text)];
                let sample = Pattern::sample(&text, 'x');
                globs.push(Glob { entry, text, ends, sample });
            }
        }
        let excluded =
            scope.exclude.iter().flat_map(Pattern::globs).map(|glob| fold(glob)).collect();
        let is_everywhere =
            scope.exclude.is_empty() && globs.iter().any(|glob| glob.text.starts_with("**/"));
        Self {
            is_everywhere,
            globs,
            excluded,
            spared: scope
                .spared
                .iter()
                .filter_map(|file| Some(fold(&file.single_path()?)))
                .collect(),
        }
    }

    /// At most `limit` pairs of entries that overlap.
    pub fn shared_with(&self, other: &Self, limit: usize) -> Vec<Overlap> {
        let mut taken = Taken::default();
        taken.add(0, other);
        let mut found: Vec<Overlap> = Vec::new();
        for (ours, theirs, path) in taken.shared_with(self) {
            let is_known =
                |known: &Overlap| known.ours == *ours && known.theirs == *theirs.glob.entry;
            if found.len() == limit {
                break;
            } else if !found.iter().any(is_known) {
                found.push(Overlap { ours: ours.clone(), theirs: theirs.glob.entry.clone(), path });
            }
        }
        found
    }
}

impl<'a> Taken<'a> {
    pub fn add(&mut self, holder: usize, footprint: &'a Footprint<'a>) {
        for glob in &footprint.globs {
            if footprint.excluded.is_empty() && glob.text.ends_with("/**") {
                self.directory_holder = Some(holder);
            }
            for (globs, end) in self.by_end.iter_mut().zip(&glob.ends) {
                globs.entry(end).or_default().push(Held { holder, footprint, glob });
            }
        }
    }

    /// The holders that share a path with `wanted`, found one by one. Some come more than once.
    pub fn rivals(&self, wanted: &'a Footprint<'a>) -> impl Iterator<Item = usize> {
        let known = self.directory_holder.filter(|_| wanted.is_everywhere);
        known.into_iter().chain(self.shared_with(wanted).map(|(_, held, _)| held.holder))
    }

    fn shared_with(
        &self,
        wanted: &'a Footprint<'a>,
    ) -> impl Iterator<Item = (&'a Pattern, Held<'a>, String)> {
        wanted.globs.iter().flat_map(move |glob| {
            // Every rival is in both lists, so the search can stop when the shorter one ends.
            let in_turn = self.alike(0, glob).zip(self.alike(1, glob));
            in_turn.flat_map(<[Held; 2]>::from).filter_map(move |held| {
                Some((glob.entry, held, shared_path(glob, held.glob, [wanted, held.footprint])?))
            })
        })
    }

    /// The globs whose prefix (`side` 0) or suffix (1) is compatible with that of `glob`: one
    /// starts with the other.
    fn alike(&self, side: usize, glob: &'a Glob<'a>) -> impl Iterator<Item = Held<'a>> {
        let globs = &self.by_end[side];
        let end = glob.ends[side].as_str();
        let shorter = end.char_indices().filter_map(move |(at, _)| globs.get(&end[..at]));
        let longer = globs
            .range::<&str, _>((Bound::Included(end), Bound::Unbounded))
            .take_while(move |(other, _)| other.starts_with(end));
        shorter.chain(longer.map(|(_, held)| held)).flatten().copied()
    }
}

fn fixed_start(glob: &str) -> String {
    glob.split_once(['*', '?']).map_or_else(|| format!("{glob}\0"), |(start, _)| start.to_owned())
}

/// The slash of `**/a.ts` is left out, since that glob matches `a.ts` too.
fn fixed_end(glob: &str) -> String {
    match glob.rsplit_once(['*', '?']) {
        Some((_, end)) => end.trim_start_matches('/').chars().rev().collect(),
        None => glob.chars().rev().chain(['\0']).collect(),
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
        // Whatever `**/*.md` matches, it matches under any directory too.
        let inside = one.text.strip_suffix("**").filter(|_| other.text.starts_with("**/"));
        if let Some(path) = inside.map(|dir| Pattern::sample(dir, 'x') + &other.sample)
            && excluder(&path).is_none()
        {
            return Some(path);
        }
        let is_shared = matches(&other.text, &one.sample) && excluder(&one.sample).is_none();
        if is_shared || one.ends[0].ends_with('\0') {
            return is_shared.then(|| one.sample.clone());
        }
    }
    // An exclusion joins the search only once it rules out a result, so a long list costs little.
    let mut machines = vec![Machine::new(&ours.text), Machine::new(&theirs.text)];
    loop {
        match search(&machines) {
            Search::Found(path) => match excluder(&path) {
                Some(glob) => machines.push(Machine::new(glob)),
                None => {
                    // The shortest match for `*.rs` is `.rs`, which looks like a bug. Prefer
                    // `x.rs`.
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
