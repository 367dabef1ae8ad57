//! Settings of the issue-to-merge pipeline and its tracker.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::Profile;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PipelineSettings {
    pub profile: Profile,
    /// A file, relative to the repository's root, whose presence halts every fire.
    pub halt_file: String,
}

impl Default for PipelineSettings {
    fn default() -> Self {
        Self { profile: Profile::default(), halt_file: ".firegate-halt".into() }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TrackerSettings {
    pub kind: TrackerKind,
    /// Another address for the tracker's API. A project's needs `firegate trust`.
    pub api_url: Option<String>,
    /// The variable that holds the tracker's token. A project's needs `firegate trust`.
    pub api_key_env: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TrackerKind {
    /// Markdown files in `.firegate/issues/`.
    #[default]
    Files,
    GitHub,
    Linear,
}

/// The names of the labels that steer the pipeline.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LabelSettings {
    pub dispatch_ok: String,
    pub dispatch_reject: String,
    pub dispatch_pending_review: String,
    pub halt: String,
    pub halt_all: String,
    pub in_flight: String,
    pub merge_ok: String,
    pub no_scope: String,
}

impl Default for LabelSettings {
    fn default() -> Self {
        Self {
            dispatch_ok: "automation:dispatch-ok".into(),
            dispatch_reject: "automation:dispatch-reject".into(),
            dispatch_pending_review: "automation:dispatch-pending-review".into(),
            halt: "automation:halt".into(),
            halt_all: "automation:halt-all".into(),
            in_flight: "automation:in-flight".into(),
            merge_ok: "automation:merge-ok".into(),
            no_scope: "automation:no-scope".into(),
        }
    }
}

impl LabelSettings {
    /// Whether applying (`added`) or removing the label opens a gate that is a person's.
    pub fn opens_gate(&self, name: &str, added: bool) -> bool {
        let gates: &[&String] =
            if added { &[&self.dispatch_ok, &self.merge_ok, &self.no_scope] } else { &[&self.halt, &self.halt_all] };
        gates.iter().any(|gate| gate.eq_ignore_ascii_case(name.trim()))
    }
}
