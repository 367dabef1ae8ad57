//! A work tree opened with whatever of its config and state can be read, for the commands that must not fail.

use crate::config;
use crate::gate::Workspace;
use crate::git::Layout;
use crate::policy::Policy;
use crate::store::Store;

pub struct Salvaged {
    pub workspace: Workspace,
    /// Why the default settings stand in for the config.
    pub config_fault: Option<String>,
    /// Why the fire's record cannot be read.
    pub fire_fault: Option<String>,
}

impl Salvaged {
    pub fn open(layout: Layout) -> anyhow::Result<Self> {
        let store = Store::of(&layout)?;
        let (fire, fire_fault) = or_default(store.fire(&layout));
        let source = match &fire {
            Some(fire) => Ok(fire.policy.clone()),
            None => config::project_source(&layout.root),
        };
        let (policy, config_fault) = or_default::<Policy>(
            source.and_then(|source| config::load(source.as_ref(), Some(&store))),
        );
        Ok(Self { workspace: Workspace::with(layout, fire, policy)?, config_fault, fire_fault })
    }
}

fn or_default<T: Default>(outcome: anyhow::Result<T>) -> (T, Option<String>) {
    outcome.map_or_else(|error| (T::default(), Some(format!("{error:#}"))), |value| (value, None))
}
