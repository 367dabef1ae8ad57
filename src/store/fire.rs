//! The record of an armed fire. Every tool call reads it, so what is large lies beside it.

use std::fs;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Record, Store, write_atomically};
use crate::engine::FireTerms;
use crate::git::Layout;
use crate::model::{IssueId, Pattern, Timestamp, named_enum};
use crate::policy::{Source, Waiver};
use crate::scope::Scope;

/// Lies in a linked work tree's git directory, which git removes with the work tree. Without it, a
/// new work tree of the same name would inherit the old one's fire.
const MARKER: &str = "firegate-armed";

/// One run of an agent on one issue, in one work tree.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Fire {
    pub issue: IssueId,
    pub armed_at: Timestamp,
    pub worktree: PathBuf,
    /// The unprotected branch that the work is on, once there is one.
    pub branch: Option<String>,
    pub base: BaseAtArming,
    /// The commit that was checked out at arming.
    pub start: Option<String>,
    /// A commit of the work tree as it was at arming, a person's changes included.
    pub snapshot: Option<String>,
    /// With the widenings worked in. It is empty for a read-only fire.
    pub scope: Scope,
    pub source: ScopeSource,
    #[serde(default)]
    pub widenings: Vec<Widening>,
    /// The rules that a person lifted for this fire.
    #[serde(default)]
    pub waivers: Vec<Waiver>,
    /// No write to the repository is allowed.
    #[serde(default)]
    pub read_only: bool,
    /// Nobody can answer, so every `ask` is a `deny`.
    #[serde(default)]
    pub unattended: bool,
    /// It has no issue, and binds one conversation with an agent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_of_session: bool,
    /// The project's config as it was at arming.
    pub policy: Option<Source>,
    pub ended: Option<Ending>,
}

impl Fire {
    pub fn terms(&self) -> FireTerms<'_> {
        FireTerms {
            name: if self.is_of_session { "this session" } else { self.issue.as_str() },
            scope: &self.scope,
            waivers: &self.waivers,
            read_only: self.read_only,
        }
    }
}

impl Record for Fire {
    const NAME: &'static str = "fire";
    const REPAIR: &'static str = "a person runs `firegate scope-disarm` and arms again";
}

/// The branch that the work will land on.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BaseAtArming {
    /// As a revision: `main`, `origin/release`.
    pub name: String,
    /// Where it stood at arming; `None` before the first commit.
    pub commit: Option<String>,
}

/// Where a scope was read.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScopeSource {
    pub name: String,
    /// The digest of the text.
    pub digest: String,
}

/// A person's addition to a live scope.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Widening {
    pub at: Timestamp,
    pub paths: Vec<Pattern>,
    pub reason: String,
}

impl Store {
    /// The fire that is armed in a work tree.
    pub fn fire(&self, layout: &Layout) -> anyhow::Result<Option<Fire>> {
        if layout.is_linked() && !fs::exists(layout.git_dir.join(MARKER))? {
            return Ok(None);
        }
        self.fire_records(&layout.tree_id()).load()
    }

    pub fn save_fire(&self, layout: &Layout, fire: &Fire) -> anyhow::Result<()> {
        self.fire_records(&layout.tree_id()).save(fire)?;
        if layout.is_linked() {
            write_atomically(&layout.git_dir.join(MARKER), b"", 0o666)?;
        }
        Ok(())
    }

    /// Changes the armed fire, if there is one, without losing another process's change.
    pub fn update_fire(
        &self,
        layout: &Layout,
        change: impl FnOnce(&mut Fire),
    ) -> anyhow::Result<Option<Fire>> {
        let _held = self.lock("fires")?;
        let Some(mut fire) = self.fire(layout)? else { return Ok(None) };
        change(&mut fire);
        self.fire_records(&layout.tree_id()).save(&fire)?;
        Ok(Some(fire))
    }

    /// Forgets a work tree's fire and all that lies beside it, readable or not.
    pub fn remove_fire(&self, layout: &Layout) -> anyhow::Result<()> {
        let records = self.fire_records(&layout.tree_id());
        // The fire goes first, so that it is never seen without its other records.
        records.remove::<Fire>()?;
        records.clear()
    }
}

named_enum! {
    pub enum Ending {
        CiGreen,
        Merged,
        Done,
    }
}
