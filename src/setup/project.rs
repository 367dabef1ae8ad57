//! The project's config file, and the place of its state.

use std::path::Path;

use anyhow::Context;
use toml_edit::{DocumentMut, Item, Table};

use super::plan::{PLAIN, Plan, entries, exists};
use super::{Installed, proposal};
use crate::config::{self, PROJECT_FILE};
use crate::git::{Layout, STATE_DIR_KEY};
use crate::model::{Refusal, text};
use crate::tracker::loom::{self, FILE as LOOM_FILE};

/// A copy of the config's schema, for editors.
pub(super) const SCHEMA_FILE: &str = ".firegate/config.schema.json";

/// The workflow that checks pull requests on GitHub.
pub(super) const WORKFLOW_FILE: &str = ".github/workflows/firegate.yml";

/// A setting that the user chose: its table, key and value.
pub type Choice = (&'static str, &'static str, String);

/// Whether `init` is about to write a config with nothing to import.
pub fn starts_afresh(layout: &Layout) -> bool {
    !exists(&layout.root.join(PROJECT_FILE)) && !exists(&layout.root.join(LOOM_FILE))
}

/// Writes the config if there is none, and returns what to tell about an import or a proposal.
pub(super) fn write_config(
    layout: &Layout,
    choices: &[Choice],
    installed: &mut Installed,
    plan: &mut Plan,
) -> anyhow::Result<Vec<String>> {
    let file = layout.root.join(PROJECT_FILE);
    let proposed = proposal::worktree_table(layout)?;
    if exists(&file) {
        let is_lacking = config::project_source(&layout.root)
            .is_ok_and(|source| source.is_some_and(|source| source.get("worktree").is_none()));
        let advice = format!(
            "To have `firegate start` set its work trees up, add this to {PROJECT_FILE} and run \
             `firegate trust`:"
        );
        let table = proposed.iter().filter(|_| is_lacking);
        return Ok(table
            .flat_map(|table| [advice.as_str()].into_iter().chain(table.lines()))
            .map(String::from)
            .collect());
    }
    let mut chosen = DocumentMut::new();
    for (table, key, value) in choices {
        chosen.entry(table).or_insert(Item::Table(Table::new()))[key] = toml_edit::value(value);
    }
    let (mut settings, mut notes) = match plan.read(&layout.root.join(LOOM_FILE))? {
        Some(loom) => import(&loom)?,
        None => (chosen.to_string(), Vec::new()),
    };
    if let Some(table) = proposed {
        settings += if settings.is_empty() { "" } else { "\n" };
        settings += "# What `firegate start` does in a new work tree, after `firegate trust`.\n";
        settings += &table;
        notes.push(format!(
            "[worktree] in {PROJECT_FILE} proposes how `firegate start` sets a work tree up: read \
             it, and run `firegate trust`."
        ));
    }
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

/// Writes the workflow with `action` in its `uses:` lines. One that a person has changed is kept.
pub(super) fn write_workflow(layout: &Layout, action: &str, plan: &mut Plan) -> anyhow::Result<()> {
    const TEMPLATE: &str = include_str!("../../hooks/ci/github.yml");
    const BLANK: &str = "OWNER/firegate@REF";
    let file = layout.root.join(WORKFLOW_FILE);
    let is_ours = |present: Vec<u8>| {
        let present = String::from_utf8_lossy(&present).replace("\r\n", "\n");
        let mut used = present.lines().filter_map(|line| line.split_once("- uses: "));
        used.any(|(_, earlier)| present == TEMPLATE.replace(BLANK, earlier))
    };
    if plan.read(&file)?.is_none_or(is_ours) {
        return plan.write(&file, TEMPLATE.replace(BLANK, action), PLAIN, "checks pull requests");
    }
    plan.problems.push(format!(
        "{WORKFLOW_FILE} is not as firegate writes it, so it is left as it is: remove it and run \
         this again"
    ));
    Ok(())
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
