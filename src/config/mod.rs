//! Finding, checking, trusting and merging the layers of a policy.

mod merge;
mod parse;
mod reserved;
pub mod trust;

use std::path::{Path, PathBuf};

pub use merge::{is_additive, merge};
pub use parse::parse;

use crate::model::Layer;
use crate::os::{dir_from_env, home, read_if_present};
use crate::policy::{Policy, Source};
use crate::store::Store;

pub const PROJECT_FILE: &str = ".firegate.toml";

/// Where the user's config is, or would be.
pub fn user_file() -> Option<PathBuf> {
    let dir = dir_from_env("XDG_CONFIG_HOME").or_else(|| Some(home()?.join(".config")))?;
    Some(dir.join("firegate/config.toml"))
}

fn read(layer: Layer, file: &Path) -> anyhow::Result<Option<Source>> {
    read_if_present(file)?.map(|bytes| parse(layer, &file.to_string_lossy(), &bytes)).transpose()
}

pub fn user_source() -> anyhow::Result<Option<Source>> {
    user_file().map_or(Ok(None), |file| read(Layer::User, &file))
}

/// The project's config as it is on disk in the work tree at `root`.
pub fn project_source(root: &Path) -> anyhow::Result<Option<Source>> {
    read(Layer::Project, &root.join(PROJECT_FILE))
}

/// The policy that the user's config and `project` give. `store` holds what has been trusted.
pub fn load(project: Option<&Source>, store: Option<&Store>) -> anyhow::Result<Policy> {
    let trusted = match project.zip(store) {
        Some((project, store)) => trust::is_trusted(project, store)?,
        None => false,
    };
    merge(user_source()?.as_ref(), project, trusted)
}

/// The JSON Schema of a config file, in the draft that TOML editors read.
pub fn schema() -> schemars::Schema {
    schemars::generate::SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<crate::policy::Settings>()
}
