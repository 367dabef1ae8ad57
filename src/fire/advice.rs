//! What a person should know about the entries that were just armed.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Checkout, Workspace};
use crate::engine::{FireTerms, Judge};
use crate::model::{Case, Pattern, RepoPath, text};
use crate::scope::{Listing, Membership, Reading, Resolved, Skipped, Tree};

/// Looking for a near miss reads the whole tree, so only the first few entries get one.
const MAX_SUGGESTIONS: usize = 20;
const MAX_SLIPS: usize = 2;

/// Entries that may not do what their author meant.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Advice {
    /// Short names that were taken to mean a path elsewhere.
    pub resolved: Vec<Resolved>,
    pub unmatched: Vec<Unmatched>,
    pub overruled: Vec<Overruled>,
    /// Paths that stand in the scope as remarks, or in a less specific source, and are not
    /// granted.
    pub mentioned: Vec<String>,
    /// Paths that may have been meant as entries and are not, each with the reason.
    pub skipped: Vec<Skipped>,
}

/// An entry that matches no file yet.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Unmatched {
    pub entry: Pattern,
    /// The real path that it may be a slip for.
    pub nearest: Option<String>,
}

/// An entry that grants nothing.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Overruled {
    pub entry: Pattern,
    /// The ceiling's rule, or `excluded`.
    pub rule: String,
}

impl Advice {
    /// The notes that reading a text left.
    pub(super) fn of(reading: &Reading) -> Self {
        Self {
            resolved: reading.resolved.clone(),
            mentioned: reading.mentioned.clone(),
            skipped: reading.skipped.clone(),
            ..Self::default()
        }
    }

    /// Looks at some of the entries of `fire`.
    pub(super) fn check(
        &mut self,
        workspace: &Workspace,
        fire: FireTerms,
        tree: &Checkout,
        granted: &[Pattern],
        excluded: &[Pattern],
    ) {
        let judge = Judge::new(workspace.policy(), Some(fire), workspace.case);
        let overruling =
            |path: &RepoPath| match fire.scope.membership(&path.to_str(), workspace.case) {
                Membership::Excluded(_) => Some("excluded".to_owned()),
                _ => {
                    let is_tracked = matches!(tree.tracked.kind(&path.to_str()), Ok(Some(_)));
                    judge.overrules(path, is_tracked).map(|finding| finding.rule)
                }
            };
        for (index, entry) in granted.iter().chain(excluded).enumerate() {
            let mut files = matching(entry, &tree.tracked, workspace.case).peekable();
            let is_there = files.peek().is_some()
                || matches!(tree.kind(entry.as_str().trim_end_matches('/')), Ok(Some(_)));
            // An entry is overruled if nothing in it may be written, be it there or new.
            let samples =
                entry.globs().iter().take(1).map(|glob| RepoPath::new(Pattern::sample(glob, 'x')));
            let rules: Option<Vec<_>> =
                samples.chain(files.cloned()).map(|path| overruling(&path)).collect();
            if let Some(rule) =
                rules.and_then(|mut rules| rules.pop()).filter(|_| index < granted.len())
            {
                self.overruled.push(Overruled { entry: entry.clone(), rule });
            } else if !is_there {
                let nearest = (self.unmatched.len() < MAX_SUGGESTIONS)
                    .then(|| nearest(entry.as_str(), &tree.tracked));
                self.unmatched.push(Unmatched { entry: entry.clone(), nearest: nearest.flatten() });
            }
        }
    }

    /// One line for each point, safe on a terminal.
    pub fn lines(&self) -> Vec<String> {
        let resolved =
            self.resolved.iter().map(|Resolved { name, path }| format!("{name} is read as {path}"));
        let unmatched = self.unmatched.iter().map(|Unmatched { entry, nearest }| match nearest {
            Some(nearest) => {
                format!("{entry} matches nothing yet; the nearest real path is {nearest}")
            }
            None => format!("{entry} matches nothing yet"),
        });
        let overruled =
            self.overruled.iter().map(|Overruled { entry, rule }| match rule.as_str() {
                "excluded" => format!("{entry} is listed, but an exclusion overrules it"),
                rule => format!("{entry} is listed, but the ceiling overrules it ({rule})"),
            });
        let mentioned = Some(&self.mentioned).filter(|paths| !paths.is_empty());
        let mentioned =
            mentioned.map(|paths| format!("only mentioned, so not granted: {}", paths.join(", ")));
        let skipped = self.skipped.iter().map(Skipped::to_string);
        resolved
            .chain(unmatched)
            .chain(overruled)
            .chain(mentioned)
            .chain(skipped)
            .map(|line| text::plain(&line).into_owned())
            .collect()
    }
}

fn matching<'a>(
    entry: &'a Pattern,
    tracked: &'a Listing,
    case: Case,
) -> impl Iterator<Item = &'a RepoPath> {
    entry.globs().iter().flat_map(move |glob| {
        // Accents and letter case may be spelled otherwise on disk, so they narrow nothing.
        let fixed = glob.find(|c: char| matches!(c, '*' | '?') || !c.is_ascii());
        let start = &glob[..fixed.unwrap_or(glob.len())];
        let start = if case == Case::Sensitive { start } else { "" };
        tracked
            .starting_with(start)
            .iter()
            .filter(move |file| Pattern::glob_matches(glob, &file.to_str(), case))
    })
}

/// The real path that is a few slips of the finger away, or else the same name in another
/// directory.
fn nearest(entry: &str, tracked: &Listing) -> Option<String> {
    let fixed = entry
        .find(['*', '?', '{'])
        .map_or(entry, |at| &entry[..entry[..at].rfind('/').unwrap_or(0)]);
    let fixed = fixed.trim_end_matches('/');
    if fixed.is_empty() || matches!(tracked.kind(fixed), Ok(Some(_))) {
        return None;
    }
    let mut path = String::new();
    for name in fixed.split('/') {
        let siblings: BTreeSet<_> = (tracked.starting_with(&path).iter())
            .filter_map(|file| {
                str::from_utf8(&file.as_bytes()[path.len()..]).ok()?.split('/').next()
            })
            .collect();
        let slips =
            |sibling: &&str| strsim::osa_distance(&name.to_lowercase(), &sibling.to_lowercase());
        let is_near = |sibling: &&str| slips(sibling) <= MAX_SLIPS.min(name.len() / 3);
        match siblings
            .get(name)
            .copied()
            .or_else(|| siblings.iter().copied().filter(is_near).min_by_key(slips))
        {
            Some(sibling) => path.extend([sibling, "/"]),
            None => {
                return elsewhere(fixed, tracked).or_else(|| {
                    let sibling =
                        text::nearest(name, siblings).filter(|_| fixed.ends_with(name))?;
                    Some(path + sibling)
                });
            }
        }
    }
    path.pop();
    Some(path)
}

fn elsewhere(entry: &str, tracked: &Listing) -> Option<String> {
    let name = entry.rsplit('/').next()?;
    let file_end = format!("/{name}");
    let dir = format!("/{name}/");
    let namesakes = tracked.starting_with("").iter().filter_map(|file| {
        let file = str::from_utf8(file.as_bytes()).ok()?;
        if file.ends_with(&file_end) {
            Some(file)
        } else {
            file.find(&dir).map(|at| &file[..at + dir.len()])
        }
    });
    namesakes.take(1000).min_by_key(|path| strsim::levenshtein(entry, path)).map(str::to_owned)
}
