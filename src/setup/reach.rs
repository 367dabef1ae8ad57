//! Telling hosts of the work trees that `start` makes, which lie outside the folder that they were
//! started in.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Context;
use serde_json::{Value, json};

use super::hosts::SetupTree;
use super::installed::MUTEX;
use super::plan::{PLAIN, Plan};
use super::{Installed, exclude, settings};
use crate::git::Layout;
use crate::host::registration::parse_settings;
use crate::store::Store;

/// Adds `new_tree` to the hosts' lists of further directories, and takes out those of firegate's
/// entries whose work trees are gone.
pub fn tell_hosts_of_trees(layout: &Layout, new_tree: Option<&Path>) -> anyhow::Result<()> {
    let store = Store::of(layout)?;
    let _held = store.lock(MUTEX)?;
    let Some(mut installed) = Installed::load(layout) else { return Ok(()) };
    let mut wanted = installed.trees.clone();
    wanted.retain(|root| Path::new(root).join(".git").exists());
    wanted.extend(new_tree.and_then(Path::to_str).map(String::from));
    let mut plan = Plan::default();
    list_trees(layout, &installed, &wanted, &mut plan)?;
    if wanted != installed.trees {
        installed.trees = wanted;
        store.shared().save(&installed)?;
    }
    plan.apply(layout)
}

/// Plans for `wanted` to take the place of the work trees that the hosts were told of before. The
/// lists are in the main checkout's personal settings.
pub(super) fn list_trees(
    layout: &Layout,
    installed: &Installed,
    wanted: &BTreeSet<String>,
    plan: &mut Plan,
) -> anyhow::Result<()> {
    if wanted.is_empty() && installed.trees.is_empty() {
        return Ok(());
    }
    let Some(main) = layout.main_tree()? else { return Ok(()) };
    for host in &installed.hosts {
        let name = host.setup().registration().personal;
        let Some(key) = host.setup().further_directories() else { continue };
        if SetupTree::new(&main, false)?.is_tracked(name)? {
            continue;
        }
        let file = main.root.join(name);
        let content = plan.read(&file)?;
        let cannot = || format!("cannot tell {host} of work trees, since {name} is malformed");
        let before = parse_settings(content.as_deref().unwrap_or_default()).with_context(cannot)?;
        let after = relisted(before.clone(), key, &installed.trees, wanted).with_context(cannot)?;
        let purpose = format!("the work trees that {host} may reach");
        if after == before {
            continue;
        }
        if content.is_none() {
            exclude::edit(&main, plan, |paths| paths.extend([name.to_owned()]))?;
        }
        if after == json!({}) {
            plan.remove(&file, &purpose);
        } else {
            plan.write(&file, settings::render(&after, content.as_deref())?, PLAIN, &purpose)?;
        }
    }
    Ok(())
}

/// `None` if the table or the list has another type. What this leaves empty is taken out.
fn relisted(
    mut settings: Value,
    [table_key, list_key]: [&str; 2],
    earlier: &BTreeSet<String>,
    wanted: &BTreeSet<String>,
) -> Option<Value> {
    let top = settings.as_object_mut()?;
    let table = top.entry(table_key).or_insert(json!({})).as_object_mut()?;
    let list = table.entry(list_key).or_insert(json!([])).as_array_mut()?;
    list.retain(|dir| {
        dir.as_str().is_none_or(|dir| wanted.contains(dir) || !earlier.contains(dir))
    });
    for dir in wanted.iter().map(|dir| json!(dir)) {
        if !list.contains(&dir) {
            list.push(dir);
        }
    }
    if list.is_empty() {
        table.shift_remove(list_key);
    }
    if table.is_empty() {
        top.shift_remove(table_key);
    }
    Some(settings)
}
