//! How much a pipeline run checks by itself, and how much it leaves to a person.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Which gates a pipeline run has. The ceiling holds under all of them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Profile {
    Aggressive,
    Balanced,
    #[default]
    #[serde(rename = "balanced+self-checking")]
    SelfChecking,
    #[serde(rename = "balanced+paranoid-step-3")]
    ParanoidDispatch,
    Paranoid,
}

impl Profile {
    const NAMES: [(Self, &'static str); 5] = [
        (Self::SelfChecking, "balanced+self-checking"),
        (Self::Paranoid, "paranoid"),
        (Self::ParanoidDispatch, "balanced+paranoid-step-3"),
        (Self::Balanced, "balanced"),
        (Self::Aggressive, "aggressive"),
    ];

    /// A person approves the dispatch before the agent may write.
    pub fn needs_approval(self) -> bool {
        matches!(self, Self::Paranoid | Self::ParanoidDispatch)
    }

    /// A run without a scope is an error.
    pub fn needs_scope(self) -> bool {
        self == Self::SelfChecking
    }

    pub fn is_looser_than(self, other: Self) -> bool {
        let strictness = |profile: Self| (profile.needs_approval(), profile.needs_scope());
        strictness(self) < strictness(other)
    }
}

impl FromStr for Profile {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let known = Self::NAMES.iter().find(|(_, name)| *name == typed);
        known.map(|(profile, _)| *profile).ok_or_else(|| {
            format!(
                "no profile is called {typed:?}: choose {}",
                Self::NAMES.map(|(_, name)| name).join(", ")
            )
        })
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES.iter().find(|(profile, _)| profile == self).map_or("", |(_, name)| name))
    }
}
