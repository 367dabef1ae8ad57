//! What `init` has set up, and how firegate knows its own files.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::git::Layout;
use crate::host::Host;
use crate::model::text;
use crate::store::{Record, Store};

/// The words by which firegate knows its own scripts.
pub(super) const MARK: &str = "# Installed by firegate";

/// Held by the set-up steps that agents' sessions start, which may come at once.
pub(super) const MUTEX: &str = "setup";

/// What `init` has set up in a repository.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Installed {
    pub hosts: BTreeSet<Host>,
    /// Whether the hosts' hooks go in the files that the team commits.
    pub shared: bool,
    pub codex_rules: bool,
    /// The digests of the files that it wrote, by which it tells them from ones that a user has
    /// changed.
    pub digests: BTreeSet<String>,
    /// The roots of the work trees that hosts were told of.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub trees: BTreeSet<String>,
}

impl Record for Installed {
    const NAME: &'static str = "installed";
    const REPAIR: &'static str = "run `firegate init`";
}

impl Installed {
    /// A record that cannot be read counts as none, so that `init` and `uninstall` can mend it.
    pub(super) fn load(layout: &Layout) -> Option<Self> {
        Store::of(layout).and_then(|store| store.shared().load()).ok().flatten()
    }

    pub(super) fn wrote(&self, content: &[u8]) -> bool {
        self.digests.contains(&text::digest(content))
    }
}
