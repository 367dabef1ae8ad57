//! The order of issues that block each other. Issues are indices, and nothing here recurses, since
//! a chain may be thousands long.

use std::cmp::Reverse;

use crate::scope::{Footprint, Taken};

/// For each issue, the issues that block it.
pub struct Graph {
    pub blockers: Vec<Vec<usize>>,
    dependents: Vec<Vec<usize>>,
}

/// Issues that can run side by side.
#[derive(Default)]
pub struct Schedule {
    pub waves: Vec<Vec<usize>>,
    /// For an issue that an overlap put off, the last issue that it gave way to.
    pub gave_way_to: Vec<Option<usize>>,
}

impl Graph {
    pub fn new(blockers: Vec<Vec<usize>>) -> Self {
        let mut dependents = vec![Vec::new(); blockers.len()];
        for (issue, blockers) in blockers.iter().enumerate() {
            blockers.iter().for_each(|blocker| dependents[*blocker].push(issue));
        }
        Self { blockers, dependents }
    }

    /// Marks everything that depends on a marked issue with that issue's mark.
    pub fn spread<T: Copy>(&self, marks: &mut [Option<T>]) {
        let mut stack: Vec<_> = (0..marks.len()).filter(|issue| marks[*issue].is_some()).collect();
        while let Some(issue) = stack.pop() {
            for &dependent in &self.dependents[issue] {
                if marks[dependent].is_none() {
                    marks[dependent] = marks[issue];
                    stack.push(dependent);
                }
            }
        }
    }

    /// Every issue after its blockers, as far as cycles allow.
    fn order(&self) -> Vec<usize> {
        let mut order = Vec::new();
        let mut seen = vec![false; self.blockers.len()];
        for first in 0..seen.len() {
            let mut stack =
                Vec::from_iter((!std::mem::replace(&mut seen[first], true)).then_some((first, 0)));
            while let Some((issue, next)) = stack.pop() {
                let Some(&blocker) = self.blockers[issue].get(next) else {
                    order.push(issue);
                    continue;
                };
                stack.push((issue, next + 1));
                stack
                    .extend((!std::mem::replace(&mut seen[blocker], true)).then_some((blocker, 0)));
            }
        }
        order
    }

    /// The groups of issues that wait for each other, by Kosaraju's algorithm.
    pub fn cycles(&self) -> Vec<Vec<usize>> {
        let mut cycles = Vec::new();
        let mut seen = vec![false; self.blockers.len()];
        for first in self.order().into_iter().rev() {
            let mut group = Vec::new();
            let mut stack = vec![first];
            while let Some(issue) = stack.pop() {
                if !std::mem::replace(&mut seen[issue], true) {
                    group.push(issue);
                    stack.extend(&self.dependents[issue]);
                }
            }
            if group.len() > 1 || (group.len() == 1 && self.blockers[first].contains(&first)) {
                group.sort_unstable();
                cycles.push(group);
            }
        }
        cycles.sort();
        cycles
    }

    /// The length of the longest chain that each open issue starts; 0 for the others. No open issue
    /// is in a cycle.
    pub fn heights(&self, is_open: &[bool]) -> Vec<usize> {
        let mut heights = vec![0; is_open.len()];
        for issue in self.order().into_iter().rev().filter(|issue| is_open[*issue]) {
            heights[issue] =
                1 + self.dependents[issue].iter().map(|next| heights[*next]).max().unwrap_or(0);
        }
        heights
    }

    /// The longest chain of blockers, first things first.
    pub fn critical_path(&self, heights: &[usize]) -> Vec<usize> {
        let rank = |issue: &usize| (heights[*issue], Reverse(*issue));
        let first = (0..heights.len()).max_by_key(rank);
        let chain = std::iter::successors(first, |issue| {
            self.dependents[*issue].iter().copied().max_by_key(rank)
        });
        chain.take_while(|issue| heights[*issue] > 0).collect()
    }

    /// Fills each wave with the unblocked issues that do not conflict: first those under way, then
    /// those that start the longest chains.
    pub fn schedule(
        &self,
        heights: &[usize],
        is_under_way: &[bool],
        footprints: &[Footprint],
    ) -> Schedule {
        let mut waits_for: Vec<_> = self.blockers.iter().map(Vec::len).collect();
        let mut ready: Vec<_> = (0..heights.len())
            .filter(|issue| heights[*issue] > 0 && waits_for[*issue] == 0)
            .collect();
        let mut schedule = Schedule { waves: Vec::new(), gave_way_to: vec![None; heights.len()] };
        while !ready.is_empty() {
            ready.sort_by_key(|issue| (!is_under_way[*issue], Reverse(heights[*issue]), *issue));
            let mut taken = Taken::default();
            let mut wave = Vec::new();
            ready.retain(|&issue| {
                let rival = taken.rivals(&footprints[issue]).next();
                if rival.is_some() {
                    schedule.gave_way_to[issue] = rival;
                } else {
                    taken.add(issue, &footprints[issue]);
                    wave.push(issue);
                }
                rival.is_some()
            });
            for &dependent in wave.iter().flat_map(|issue| &self.dependents[*issue]) {
                waits_for[dependent] -= 1;
                ready.extend(
                    (waits_for[dependent] == 0 && heights[dependent] > 0).then_some(dependent),
                );
            }
            wave.sort_unstable();
            schedule.waves.push(wave);
        }
        schedule
    }
}
