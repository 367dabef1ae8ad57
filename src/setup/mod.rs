//! Installing firegate in a repository, checking that it is live, and taking it out again.

mod binary;
pub mod doctor;
mod exclude;
mod git_hooks;
mod hosts;
mod init;
mod plan;
mod project;
mod settings;
mod uninstall;

use std::collections::BTreeSet;

pub use doctor::trust::codex_trust_entries;
pub use init::{Init, Options, chosen_hosts, ensure_live, restore_git_hooks};
pub use plan::Change;
pub use project::{Choice, starts_afresh};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use uninstall::Uninstall;

use crate::git::Layout;
use crate::host::Host;
use crate::model::text;
use crate::store::{Record, Store};

/// The words by which firegate knows its own scripts.
const MARK: &str = "# Installed by firegate";

/// What `init` has set up in a repository.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Installed {
    pub hosts: BTreeSet<Host>,
    /// Whether the hosts' hooks go in the files that the team commits.
    pub shared: bool,
    pub codex_rules: bool,
    /// The digests of the files that it wrote, by which it tells them from ones that a user has changed.
    pub digests: BTreeSet<String>,
}

impl Record for Installed {
    const NAME: &'static str = "installed";
    const REPAIR: &'static str = "run `firegate init`";
}

impl Installed {
    /// A record that cannot be read counts as none, so that `init` and `uninstall` can mend it.
    fn load(layout: &Layout) -> Option<Self> {
        Store::of(layout).and_then(|store| store.shared().load()).ok().flatten()
    }

    fn wrote(&self, content: &[u8]) -> bool {
        self.digests.contains(&text::digest(content))
    }
}

/// The lines that `git config` prints; none if the key is not set.
fn git_config(layout: &Layout, option: &str, arguments: &[&str]) -> anyhow::Result<Vec<String>> {
    let printed = layout.git().args(["config", option]).args(arguments).answer()?;
    Ok(printed.iter().flat_map(|text| text.lines()).map(str::to_owned).collect())
}
