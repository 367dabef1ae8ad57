//! A changed file, as the engine sees it whichever checkpoint found it.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::RepoPath;

/// What happened to a path. A rename is a deletion and an addition; a mode change is a
/// modification.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    Added,
    Modified,
    Deleted,
}

/// One changed file. Its two sides are read only when a rule needs them.
pub trait FileChange {
    fn path(&self) -> &RepoPath;

    fn kind(&self) -> ChangeKind;

    /// The content before the change; empty for an added file or a submodule.
    fn before(&self) -> anyhow::Result<Cow<'_, [u8]>>;

    /// The content after the change; empty for a deleted file or a submodule, and `None` where it
    /// cannot be known yet.
    fn after(&self) -> anyhow::Result<Option<Cow<'_, [u8]>>>;
}
