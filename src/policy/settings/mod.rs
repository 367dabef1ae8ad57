//! The shape of `.firegate.toml` and of the user's config. The doc comments become the schema's.

mod ci;
mod confine;
mod pipeline;
mod proof;
mod webhook;
mod worktree;

pub use ci::*;
pub use confine::*;
pub use pipeline::*;
pub use proof::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use webhook::*;
pub use worktree::*;

use super::{Collateral, Rule, Waiver};

/// firegate's configuration. Every key is optional.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub git: GitSettings,
    pub scope: ScopeSettings,
    pub session: SessionSettings,
    pub rules: RuleSettings,
    pub routine: RoutineSettings,
    pub confine: ConfineSettings,
    pub hosts: HostSettings,
    pub ci: CiSettings,
    pub pipeline: PipelineSettings,
    pub tracker: TrackerSettings,
    pub forge: ForgeSettings,
    pub labels: LabelSettings,
    pub webhook: WebhookSettings,
    pub proof: ProofSettings,
    pub worktree: WorktreeSettings,
    /// Rules of your own.
    pub rule: Vec<Rule>,
    /// Collateral mappings of your own.
    pub collateral: Vec<Collateral>,
    /// Rules lifted on some paths.
    pub waiver: Vec<Waiver>,
    /// The commands that `firegate verify` runs. A project's need `firegate trust`.
    pub gate: Vec<Gate>,
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(ToString::to_string).collect()
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GitSettings {
    /// The branch that work lands on. The default is the remote's default branch.
    pub base: Option<String>,
    /// Branches that take no direct push, beside the remote's default branch. They may hold `*`.
    pub protected: Vec<String>,
    /// Lets people push straight to protected branches from a work tree with no fire. Agents never
    /// may.
    pub people_push_protected: bool,
    /// What the name of a branch made for an issue starts with.
    pub branch_prefix: String,
    /// The address that a pipeline's commits are signed off with.
    pub signoff_email: Option<String>,
}

impl Default for GitSettings {
    fn default() -> Self {
        Self {
            base: None,
            protected: strings(&["main", "master", "develop"]),
            people_push_protected: false,
            branch_prefix: "feat/".into(),
            signoff_email: None,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ScopeSettings {
    /// The headings under which an issue lists its scope, in any letter case. With `Files` come
    /// its everyday variants, such as "New files" and "Critical files".
    pub headings: Vec<String>,
    /// The headings under which it lists what to leave alone.
    pub exclude_headings: Vec<String>,
    /// More headings for acceptance criteria, beside "Done when" and the other built-in ones.
    pub criteria_headings: Vec<String>,
}

impl Default for ScopeSettings {
    fn default() -> Self {
        Self {
            headings: strings(&[
                "Scope",
                "In scope",
                "Files",
                "Files in scope",
                "Affected files",
                "Files to change",
                "Files to modify",
                "Files to touch",
            ]),
            exclude_headings: strings(&["Out of scope", "Non-goals", "Do not touch"]),
            criteria_headings: Vec::new(),
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RuleSettings {
    /// The ids of built-in rules and collateral mappings to switch off.
    pub off: Vec<String>,
    /// Optional packs to switch on: `docs`, `all-tests`, `weakened-tests`, `budgets`.
    pub packs: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RoutineSettings {
    /// More commands to pre-approve under a fire, each as the words that it starts with, such as
    /// `just test`. A word may hold `*`. A project's need `firegate trust`.
    pub commands: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct HostSettings {
    /// Hosts on which to pre-approve although that lifts their sandbox (`codex`) or overrides your
    /// deny rules (`copilot`). Only the user's config may set it.
    pub approve: Vec<RiskyHost>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RiskyHost {
    Codex,
    Copilot,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SessionSettings {
    /// Whether a plan that you accept, or an agent's `scope-arm --path` that you approve, arms a
    /// fire for that one conversation.
    pub fires: bool,
}

impl Default for SessionSettings {
    fn default() -> Self {
        Self { fires: true }
    }
}
