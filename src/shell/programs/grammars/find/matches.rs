//! Runs a search's tests against the disk.

use std::path::{Path, PathBuf};

use super::expression::{Expression, Matcher, Tests};
use crate::model::{Candidate, Facts, FileKind};
use crate::shell::programs::grammars::printing::split_name;
use crate::shell::programs::walk::MAX_ENTRIES;

#[derive(Debug, Clone)]
pub struct Found {
    /// The path as `find` prints it.
    pub shown: String,
    pub path: PathBuf,
    pub kind: FileKind,
    /// A specific test such as `-name '*.log'` selected it.
    pub is_picked: bool,
    /// It surely reaches the action: no undecided test such as `-mtime` came first.
    pub is_certain: bool,
}

/// How much of the tree was searched.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Everything,
    /// All but some of what git ignores.
    Tracked,
    Part,
}

/// A test's result, where `None` may go either way.
type Truth = Option<bool>;

struct Visit<'a> {
    search: &'a Tests,
    facts: &'a dyn Facts,
    file: Found,
    is_pruned: bool,
    hits: &'a mut [Vec<Found>],
}

/// Adds to `hits`, for each action, the files under `root` that may reach it.
pub fn collect(search: &Tests, facts: &dyn Facts, root: Found, hits: &mut [Vec<Found>]) -> Reach {
    let repo = facts.repo(&root.path);
    let is_ignored = |path: &Path| repo.as_ref().is_some_and(|repo| repo.is_ignored(path));
    // Ignored directories go last, since they are the large ones and matter least.
    let mut pending = vec![(root, 0)];
    let mut deferred = Vec::new();
    let mut reach = Reach::Part;
    for _ in 0..MAX_ENTRIES {
        if pending.is_empty() {
            pending = std::mem::take(&mut deferred);
            reach = Reach::Tracked;
        }
        let Some((file, depth)) = pending.pop() else { return Reach::Everything };
        let mut visit = Visit { search, facts, file, is_pruned: false, hits };
        if depth >= search.depths.0 {
            visit.evaluate(&search.expression, true);
        }
        let dir = visit.file;
        if dir.kind != FileKind::Dir || visit.is_pruned || depth >= search.depths.1 {
            continue;
        }
        let is_minor = reach == Reach::Part
            && depth > 0
            && (dir.shown.ends_with("/.git") || is_ignored(&dir.path));
        let separator = if dir.shown.ends_with('/') { "" } else { "/" };
        let children = facts.list(&dir.path).into_iter().rev().map(|(name, kind)| {
            let shown = format!("{}{separator}{}", dir.shown, name.to_string_lossy());
            (
                Found {
                    shown,
                    path: dir.path.join(name),
                    kind,
                    is_picked: false,
                    is_certain: true,
                },
                depth + 1,
            )
        });
        if is_minor { &mut deferred } else { &mut pending }.extend(children);
    }
    reach
}

/// Whether one file under the root `typed` may reach `action`, or any action.
pub fn reaches(search: &Tests, typed: &str, file: &Candidate, action: Option<usize>) -> bool {
    let names: Vec<_> = file.names().collect();
    if !(search.depths.0..=search.depths.1).contains(&names.len()) {
        return false;
    }
    let mut hits = Vec::new();
    for depth in search.depths.0..=names.len() {
        let shown =
            [&[typed.strip_suffix('/').unwrap_or(typed)], &names[..depth]].concat().join("/");
        let path = file.real.ancestors().nth(names.len() - depth).unwrap_or(file.real).to_owned();
        let kind = file.facts.kind(&path).unwrap_or(FileKind::File);
        let found = Found { shown, path, kind, is_picked: false, is_certain: true };
        hits = vec![Vec::new(); search.may_fail.len()];
        let mut visit =
            Visit { search, facts: file.facts, file: found, is_pruned: false, hits: &mut hits };
        visit.evaluate(&search.expression, true);
        if depth < names.len() && (visit.is_pruned || kind != FileKind::Dir) {
            return false;
        }
    }
    hits.iter()
        .enumerate()
        .any(|(index, hits)| !hits.is_empty() && action.is_none_or(|it| it == index))
}

impl Visit<'_> {
    /// `is_certain` says that evaluation surely gets here.
    fn evaluate(&mut self, expression: &Expression, is_certain: bool) -> Truth {
        match expression {
            Expression::All(steps) => self.until(false, steps, is_certain),
            Expression::Any(choices) => self.until(true, choices, is_certain),
            Expression::Not(inner) => self.evaluate(inner, is_certain).map(|truth| !truth),
            Expression::Name(matcher) => {
                self.test(matcher, matcher.matches(split_name(&self.file.shown).1))
            }
            Expression::Path(matcher) => self.test(matcher, matcher.matches(&self.file.shown)),
            Expression::Type(kinds) => Some(kinds.contains(match self.file.kind {
                FileKind::File => 'f',
                FileKind::Dir => 'd',
                FileKind::Link => 'l',
            })),
            Expression::Empty => Some(match self.file.kind {
                FileKind::File => {
                    self.facts.read(&self.file.path).is_some_and(|content| content.is_empty())
                }
                FileKind::Dir => self.facts.list(&self.file.path).is_empty(),
                FileKind::Link => false,
            }),
            Expression::Prune => {
                self.is_pruned |= is_certain && !self.search.is_depth_first;
                Some(true)
            }
            Expression::Fixed(truth) => Some(*truth),
            Expression::Maybe => None,
            Expression::Action(index) => {
                self.hits[*index].push(Found { is_certain, ..self.file.clone() });
                (!self.search.may_fail[*index]).then_some(true)
            }
        }
    }

    /// Evaluates `parts` until one gives `decisive`.
    fn until(&mut self, decisive: bool, parts: &[Expression], is_certain: bool) -> Truth {
        let mut truth = Some(!decisive);
        for part in parts {
            match self.evaluate(part, is_certain && truth.is_some()) {
                Some(value) if value == decisive => return Some(decisive),
                Some(_) => {}
                None => truth = None,
            }
        }
        truth
    }

    fn test(&mut self, matcher: &Matcher, truth: Truth) -> Truth {
        self.file.is_picked |= truth == Some(true) && matcher.is_specific();
        truth
    }
}
