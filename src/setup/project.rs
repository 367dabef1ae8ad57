//! The project's config file, and the place of its state.

use std::path::Path;

use anyhow::Context;
use toml_edit::{DocumentMut, Item, Table};

use super::Installed;
use super::plan::{PLAIN, Plan, entries, exists};
use crate::config::PROJECT_FILE;
use crate::git::{Layout, STATE_DIR_KEY};
use crate::model::{Refusal, text};
use crate::tracker::loom::{self, FILE as LOOM_FILE};

/// A copy of the config's schema, for editors.
pub(super) const SCHEMA_FILE: &str = ".firegate/config.schema.json";

/// A setting that the user chose: its table, key and value.
pub type Choice = (&'static str, &'static str, String);

/// Whether `init` is about to write a config with nothing to import.
pub fn starts_afresh(layout: &Layout) -> bool {
    !exists(&layout.root.join(PROJECT_FILE)) && !exists(&layout.root.join(LOOM_FILE))
}

/// Writes the config if there is none, and returns what to tell about an import.
pub(super) fn write_config(
    layout: &Layout,
    choices: &[Choice],
    installed: &mut Installed,
    plan: &mut Plan,
) -> anyhow::Result<Vec<String>> {
    let file = layout.root.join(PROJECT_FILE);
    if exists(&file) {
        return Ok(Vec::new());
    }
    let mut chosen = DocumentMut::new();
    for (table, key, value) in choices {
        chosen.entry(table).or_insert(Item::Table(Table::new()))[key] = toml_edit::value(value);
    }
    let (settings, notes) = match plan.read(&layout.root.join(LOOM_FILE))? {
        Some(loom) => import(&loom)?,
        None => (chosen.to_string(), Vec::new()),
    };
    let gap = if settings.is_empty() { "" } else { "\n" };
    let content = format!(
        "#:schema ./{SCHEMA_FILE}\n{}{gap}{settings}",
        include_str!("../../hooks/firegate.toml")
    );
    installed.digests.insert(text::digest(&content));
    plan.write(&file, content, PLAIN, "the project's settings")?;
    Ok(notes)
}

fn import(loom: &[u8]) -> anyhow::Result<(String, Vec<String>)> {
    let imported = loom::import(loom)
        .with_context(|| format!("cannot import {LOOM_FILE}: mend or remove it"))?;
    let mut notes = vec![format!("The settings in {LOOM_FILE} are now in {PROJECT_FILE}.")];
    if !imported.dropped.is_empty() {
        notes.push(format!("Not carried over from {LOOM_FILE}: {}.", imported.dropped.join(", ")));
    }
    Ok((imported.toml, notes))
}

/// Moves the state to the absolute path `to`, for every command and hook.
pub(super) fn move_state(layout: &Layout, to: &Path, plan: &mut Plan) -> anyhow::Result<()> {
    let from = layout.state_dir()?;
    if from == to
        || from.canonicalize().is_ok_and(|from| to.canonicalize().is_ok_and(|to| from == to))
    {
        return Ok(());
    }
    let name = to.to_str().context("the state directory's name is not UTF-8")?;
    if to.starts_with(&from) || (exists(to) && !to.is_dir()) {
        return Err(Refusal::usage(format!(
            "{name} cannot hold the state: name a directory outside {}",
            from.display()
        )));
    }
    // All of a state directory is guarded, and two repositories' fires would be taken for each
    // other's.
    if !entries(to).is_empty() {
        return Err(Refusal::usage(format!(
            "{name} is not empty: the state needs a directory of its own"
        )));
    }
    if exists(&from) {
        plan.move_state(&from, to, &format!("the state, to {name}"));
    } else {
        plan.git_config(layout, &[STATE_DIR_KEY, name], "where the state is");
    }
    Ok(())
}
