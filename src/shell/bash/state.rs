//! What is known of the shell at one point of a script.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use super::syntax::Node;
use crate::shell::command::Stream;
use crate::shell::git_state;
use crate::shell::word::Word;

/// Whether bash can get here. Code that it cannot reach is still described.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// A test on the loop's variable skips this code in the current round.
    Skipped,
    Dead,
    #[default]
    Live,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Variable {
    /// An array's elements, a scalar's one value, or none if it is unset. A word with `may_split`
    /// stands for any number of elements.
    pub values: Vec<Word>,
    pub is_exported: bool,
    /// An attribute such as `-i` or `-n` changes whatever is assigned.
    pub is_opaque: bool,
}

/// A shadowed variable: its name, and its earlier value if it had one.
pub type Hidden = (String, Option<Rc<Variable>>);

/// The options that change what a script does. Each holds `None` if it may be on or off.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Options(BTreeMap<&'static str, Option<bool>>);

impl Options {
    const FOLLOWED: &[&str] = &[
        "errexit",
        "allexport",
        "noglob",
        "physical",
        "nullglob",
        "dotglob",
        "extglob",
        "globstar",
        "nocaseglob",
        "nocasematch",
        "lastpipe",
    ];

    pub fn get(&self, name: &str) -> Option<bool> {
        self.0.get(name).copied().unwrap_or(Some(false))
    }

    pub fn set(&mut self, name: &str, is_on: bool) {
        self.0.extend(
            Self::FOLLOWED.iter().find(|known| **known == name).map(|name| (*name, Some(is_on))),
        );
    }
}

/// What a sub-shell keeps to itself. Cloning is cheap, as each branch takes a copy.
#[derive(Debug, Clone, Default)]
pub struct ShellEnv {
    pub dir: Option<PathBuf>,
    /// The stack of `pushd`, as far down as it is known.
    pub pushed: Vec<Option<PathBuf>>,
    /// Only the variables that the script has set or unset.
    pub variables: Rc<BTreeMap<String, Rc<Variable>>>,
    /// `$1` and the rest, with the same convention as [`Variable::values`].
    pub arguments: Rc<Vec<Word>>,
    /// Each name's possible bodies. `None` means that on some branch it is not a function.
    pub functions: Rc<BTreeMap<String, Vec<Option<Rc<Node>>>>>,
    pub options: Options,
    /// The host chooses the shell, or the script names zsh.
    pub may_be_zsh: bool,
}

#[derive(Debug, Clone, Default)]
pub struct State {
    pub reach: Reach,
    pub scope: ShellEnv,
    /// What has been printed so far.
    pub output: Rc<Stream>,
    pub git: git_state::State,
    /// How many of the overlay's changes are sure to have happened by this point.
    pub changes: usize,
}

/// The states after a command that succeeded and one that failed.
#[derive(Debug, Clone)]
pub struct Outcome {
    pub ok: State,
    pub failed: State,
}

impl Outcome {
    pub fn either(self) -> State {
        self.ok.merge(self.failed)
    }

    pub fn merge(self, other: Self) -> Self {
        Self { ok: self.ok.merge(other.ok), failed: self.failed.merge(other.failed) }
    }

    /// Restores the variables that temporary or local ones shadowed.
    pub fn uncovering(mut self, hidden: &[Hidden]) -> Self {
        for state in [&mut self.ok, &mut self.failed] {
            for (name, variable) in hidden.iter().rev() {
                let variables = Rc::make_mut(&mut state.scope.variables);
                match variable {
                    Some(variable) => variables.insert(name.clone(), variable.clone()),
                    None => variables.remove(name),
                };
            }
        }
        self
    }

    pub fn negated(self) -> Self {
        Self { ok: self.failed, failed: self.ok }
    }
}

impl State {
    pub fn at_most(mut self, reach: Reach) -> Self {
        self.reach = self.reach.min(reach);
        self
    }

    /// What is known if bash may have come either way.
    pub fn merge(mut self, other: Self) -> Self {
        if self.reach != other.reach {
            return if self.reach > other.reach { self } else { other };
        }
        if !Rc::ptr_eq(&self.output, &other.output) && self.output != other.output {
            self.output = Rc::new(blend(&self.output, &other.output));
        }
        self.scope.merge(&other.scope);
        self.git.merge(&other.git);
        self.changes = self.changes.min(other.changes);
        self
    }

    /// Whether another round of a loop from here would find nothing new.
    pub fn is_like(&self, other: &Self) -> bool {
        let ours = &self.scope;
        let theirs = &other.scope;
        (&ours.dir, &ours.variables, &ours.arguments)
            == (&theirs.dir, &theirs.variables, &theirs.arguments)
            && ours.options == theirs.options
            && ours.functions.len() == theirs.functions.len()
            && self.git == other.git
    }
}

/// What is known of a stream that holds some of both.
pub fn blend(one: &Stream, other: &Stream) -> Stream {
    if *one == Stream::Download || *other == Stream::Download {
        Stream::Download
    } else {
        Stream::Unknown
    }
}

impl ShellEnv {
    pub fn merge(&mut self, other: &Self) {
        if self.dir != other.dir {
            self.dir = None;
        }
        if self.pushed != other.pushed {
            self.pushed.clear();
        }
        if !Rc::ptr_eq(&self.arguments, &other.arguments) && self.arguments != other.arguments {
            self.arguments = Rc::new(vec![Word::unknown("$@")]);
        }
        for name in Options::FOLLOWED {
            if self.options.get(name) != other.options.get(name) {
                self.options.0.insert(name, None);
            }
        }
        if !Rc::ptr_eq(&self.variables, &other.variables) {
            self.merge_variables(other);
        }
        if !Rc::ptr_eq(&self.functions, &other.functions) {
            self.merge_functions(other);
        }
    }

    fn merge_variables(&mut self, other: &Self) {
        let names = self.variables.keys().chain(other.variables.keys());
        let merged = names.filter_map(|name| {
            let both = [self.variables.get(name), other.variables.get(name)];
            let any =
                |test: fn(&Variable) -> bool| both.iter().flatten().any(|variable| test(variable));
            let is_same = matches!(
                both, [Some(ours), Some(theirs)] if Rc::ptr_eq(ours, theirs) || ours == theirs
            );
            (!is_same).then(|| {
                let downloaded =
                    any(|variable| variable.values.iter().any(|value| value.downloaded));
                let is_secret = any(|variable| variable.values.iter().any(|value| value.is_secret));
                let values =
                    vec![Word { downloaded, is_secret, ..Word::unknown(format!("${name}")) }];
                let is_exported = any(|it| it.is_exported);
                let is_opaque = any(|it| it.is_opaque);
                (name.clone(), Rc::new(Variable { values, is_exported, is_opaque }))
            })
        });
        let merged: Vec<_> = merged.collect();
        Rc::make_mut(&mut self.variables).extend(merged);
    }

    fn merge_functions(&mut self, other: &Self) {
        let functions = Rc::make_mut(&mut self.functions);
        for name in other.functions.keys() {
            functions.entry(name.clone()).or_insert_with(|| vec![None]);
        }
        for (name, bodies) in functions {
            for body in other.functions.get(name).map_or(&[None][..], Vec::as_slice) {
                if !bodies
                    .iter()
                    .any(|known| known.as_ref().map(Rc::as_ptr) == body.as_ref().map(Rc::as_ptr))
                {
                    bodies.push(body.clone());
                }
            }
        }
    }
}

/// Merges `state` into the states that have reached the same point so far.
pub fn gather(so_far: &mut Option<State>, state: State) {
    *so_far = Some(match so_far.take() {
        Some(known) => known.merge(state),
        None => state,
    });
}
