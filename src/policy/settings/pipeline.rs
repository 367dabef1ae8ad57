//! Settings of the issue-to-merge pipeline, with its tracker and its forge.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::Profile;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PipelineSettings {
    pub profile: Profile,
    /// A file, relative to the repository's root, whose presence halts every fire.
    pub halt_file: String,
    /// How long a run may show no sign of life before another may take its lock, such as `90m`.
    pub lock_stale_after: Span,
    /// A pull request's title. `{issue}` and `{title}` stand for the name and title.
    pub pr_title_template: String,
    /// The folder, relative to the repository's root, in which `build-team` keeps the personas for
    /// `/work`.
    pub personas_dir: String,
    /// Skills of your own that `/work` uses, by the step that they serve: `review =
    /// "security-review"`.
    pub skills: BTreeMap<String, String>,
}

/// A length of time: `30s`, `90m`, `2h`, or a number of seconds.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "WrittenSpan", into = "String")]
#[schemars(with = "WrittenSpan")]
pub struct Span(pub Duration);

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a length of time, such as \"90m\"")]
#[schemars(inline)]
enum WrittenSpan {
    Seconds(u64),
    Text(String),
}

impl std::str::FromStr for Span {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let length =
            typed.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(typed));
        length
            .map(Self)
            .map_err(|_| format!("{typed:?} is no length of time: write it as 30s, 90m or 2h"))
    }
}

impl TryFrom<WrittenSpan> for Span {
    type Error = String;

    fn try_from(written: WrittenSpan) -> Result<Self, String> {
        match written {
            WrittenSpan::Seconds(seconds) => Ok(Self(Duration::from_secs(seconds))),
            WrittenSpan::Text(typed) => typed.parse(),
        }
    }
}

impl From<Span> for String {
    fn from(span: Span) -> Self {
        humantime::format_duration(span.0).to_string()
    }
}

impl Default for PipelineSettings {
    fn default() -> Self {
        Self {
            profile: Profile::default(),
            halt_file: ".firegate-halt".into(),
            lock_stale_after: Span(Duration::from_secs(2 * 3_600)),
            pr_title_template: "{issue}: {title}".into(),
            personas_dir: "docs/team".into(),
            skills: BTreeMap::new(),
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TrackerSettings {
    pub kind: TrackerKind,
    /// The key of the Linear team or the Jira project: the `ACME` of `ACME-42`.
    pub team: Option<String>,
    /// The GitHub or GitLab repository, as `owner/name`. The default is the one that the remotes
    /// point to.
    pub repository: Option<String>,
    /// The Jira site, or another address for the tracker's API. A project's needs `firegate
    /// trust`.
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
    GitLab,
    /// Jira Cloud.
    Jira,
}

/// Where the pull requests are.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ForgeSettings {
    /// The default is the service that `origin` points to.
    pub kind: Option<ForgeKind>,
    /// As `owner/name`. The default is the one that the remotes point to.
    pub repository: Option<String>,
    /// Another address for the forge's API. A project's needs `firegate trust`.
    pub api_url: Option<String>,
    /// The variable that holds the forge's token. A project's needs `firegate trust`.
    pub api_key_env: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ForgeKind {
    GitHub,
    GitLab,
    /// Bitbucket Cloud.
    Bitbucket,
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
    pub fn all(&self) -> [&str; 8] {
        let Self {
            dispatch_ok,
            dispatch_reject,
            dispatch_pending_review,
            halt,
            halt_all,
            in_flight,
            merge_ok,
            no_scope,
        } = self;
        [
            dispatch_ok,
            dispatch_reject,
            dispatch_pending_review,
            halt,
            halt_all,
            in_flight,
            merge_ok,
            no_scope,
        ]
        .map(String::as_str)
    }

    /// Whether applying (`added`) or removing the label opens a gate that is a person's.
    pub fn opens_gate(&self, name: &str, added: bool) -> bool {
        let gates: &[&String] = if added {
            &[&self.dispatch_ok, &self.merge_ok, &self.no_scope]
        } else {
            &[&self.halt, &self.halt_all]
        };
        gates.iter().any(|gate| gate.eq_ignore_ascii_case(name.trim()))
    }
}
