//! How much work one script may cause. Work is counted, never timed, so a verdict does not depend
//! on load.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

/// Something that a script uses up.
#[derive(Debug, Clone, Copy)]
pub enum Resource {
    /// Bytes given to the parser. Substitutions and `eval` are parsed, and counted, again.
    Source,
    /// Commands followed, each round of a loop counted.
    Commands,
    /// Words made by expansions, and effects.
    Words,
    /// Directory entries that globs and walks looked at.
    Entries,
    /// Bytes made by expansions or compared with patterns.
    Text,
}

pub const MAX_SCRIPT_BYTES: usize = 8 << 20;
pub const MAX_COMMANDS: usize = 50_000;
/// Compound commands, substitutions, functions and wrappers inside one another.
pub const MAX_NESTING: usize = 100;

/// Runs of a task runner whose bodies are read.
const MAX_TASKS: usize = 64;

impl Resource {
    fn limit(self) -> (usize, &'static str) {
        match self {
            Self::Source => (3 * MAX_SCRIPT_BYTES, "it takes more than 24 MiB of parsing"),
            Self::Commands => (MAX_COMMANDS, "it runs more than 50,000 commands"),
            Self::Words => (250_000, "it expands to more than 250,000 words"),
            Self::Entries => (300_000, "it looks through more than 300,000 directory entries"),
            Self::Text => (64 << 20, "it expands to more than 64 MiB"),
        }
    }
}

/// Once a limit is passed every request fails, so that all work winds down at once.
#[derive(Debug, Default)]
pub struct Budget {
    spent: [Cell<usize>; 5],
    depth: Cell<usize>,
    exceeded: Cell<Option<&'static str>>,
    tasks: RefCell<BTreeSet<String>>,
}

/// One level of nesting, given back when dropped.
pub struct Level<'a>(&'a Cell<usize>);

impl Drop for Level<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get() - 1);
    }
}

impl Budget {
    /// Whether work may go on after using `amount`.
    pub fn spend(&self, resource: Resource, amount: usize) -> bool {
        let spent = &self.spent[resource as usize];
        spent.set(spent.get().saturating_add(amount));
        let (limit, cause) = resource.limit();
        if spent.get() > limit {
            self.exceed(cause);
        }
        self.exceeded().is_none()
    }

    /// Whether so many commands have been followed that loops should no longer be unrolled.
    pub fn is_running_low(&self) -> bool {
        self.spent[Resource::Commands as usize].get() > MAX_COMMANDS / 4
    }

    /// Whether to read the tasks named by `key`: only once each, and only while budget remains.
    pub fn read_tasks(&self, key: String) -> bool {
        let mut read = self.tasks.borrow_mut();
        let has_room = read.len() < MAX_TASKS && self.depth.get() < MAX_NESTING / 2;
        has_room && !self.is_running_low() && read.insert(key)
    }

    pub fn descend(&self) -> Option<Level<'_>> {
        if self.depth.get() >= MAX_NESTING {
            self.exceed_nesting();
        }
        self.exceeded().is_none().then(|| {
            self.depth.set(self.depth.get() + 1);
            Level(&self.depth)
        })
    }

    pub fn exceed_nesting(&self) {
        self.exceed("it nests more than 100 levels deep, or chains more than 1,000 commands");
    }

    pub fn exceed(&self, cause: &'static str) {
        self.exceeded.set(self.exceeded().or(Some(cause)));
    }

    pub fn exceeded(&self) -> Option<&'static str> {
        self.exceeded.get()
    }
}
