//! Finding a path that two globs both match, by a breadth-first search over their automata.

use std::collections::{HashSet, VecDeque};

use crate::model::Token;

/// The states to search for one pair of globs. Past that they are taken to overlap.
const MAX_STATES: usize = 50_000;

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
pub struct Machine(Vec<Step>);

impl Machine {
    pub fn new(glob: &str) -> Self {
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

pub enum Search {
    Found(String),
    Disjoint,
    GaveUp,
}

/// The shortest path that the first two machines accept and no other does.
pub fn search(machines: &[Machine]) -> Search {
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
