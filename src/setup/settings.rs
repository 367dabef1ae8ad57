//! Adding firegate's hooks to a host's settings file, and taking them out, with all else kept.

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use super::plan::{PLAIN, PRIVATE, Plan};
use crate::git::Layout;
use crate::host::Host;
use crate::host::registration::parse_settings;
use crate::model::text;

/// In the common git directory: settings files as they were before, to be given back byte for byte.
const ORIGINALS_DIR: &str = "firegate-originals";

fn original_of(file: &Path, layout: &Layout) -> PathBuf {
    let name =
        text::digest(super::plan::shown(file, layout.common_dir.parent().unwrap_or(&layout.root)));
    layout.common_dir.join(ORIGINALS_DIR).join(name.trim_start_matches("sha256:"))
}

pub(super) fn add(
    host: Host,
    file: &Path,
    wanted: &Value,
    layout: &Layout,
    plan: &mut Plan,
) -> anyhow::Result<()> {
    let content = plan.read(file)?;
    let merged = parse_settings(content.as_deref().unwrap_or_default())
        .and_then(|before| Ok((with_ours(host, before.clone(), wanted)?, before)));
    let (after, before) = match merged {
        Ok(both) => both,
        Err(error) => {
            let file = file.display();
            plan.problems.push(format!(
                "{file} does not parse ({error}), so it is left as it is and {host} has no hook: \
                 mend it and run `firegate init` again"
            ));
            return Ok(());
        }
    };
    if after == before {
        return Ok(());
    }
    if let Some(content) =
        content.as_ref().filter(|_| without_ours(host, before.clone(), &Value::Null) == before)
    {
        let purpose =
            format!("a copy of {}, for `uninstall`", super::plan::shown(file, &layout.root));
        plan.write(&original_of(file, layout), content.clone(), PRIVATE, &purpose)?;
    }
    plan.write(file, render(&after, content.as_deref())?, PLAIN, &format!("{host} hooks"))
}

pub(super) fn remove(
    host: Host,
    file: &Path,
    layout: &Layout,
    plan: &mut Plan,
) -> anyhow::Result<()> {
    let copy = original_of(file, layout);
    let purpose = format!("{host} hooks");
    if let Some(content) =
        plan.read(file)?.filter(|content| memchr::memmem::find(content, b"firegate").is_some())
    {
        let Ok(before) = parse_settings(&content) else {
            let file = file.display();
            plan.problems.push(format!(
                "{file} does not parse, so it is left as it is: mend it and run `firegate \
                 uninstall` again"
            ));
            return Ok(());
        };
        let after = without_ours(host, before.clone(), &Value::Null);
        let original = plan.read(&copy)?;
        let says_the_same = |original: &&Vec<u8>| {
            parse_settings(original).is_ok_and(|was| essence(was) == essence(after.clone()))
        };
        if after == before {
            // Nothing in it is ours.
        } else if let Some(original) = original.as_ref().filter(says_the_same) {
            plan.write(file, original.clone(), PLAIN, &purpose)?;
        } else if original.is_none() && essence(after.clone()).is_empty() {
            plan.remove(file, &purpose);
        } else {
            plan.write(file, render(&after, Some(&content))?, PLAIN, &purpose)?;
        }
    }
    plan.remove(&copy, "a copy of your settings");
    Ok(())
}

/// The settings less what says nothing: the format's version, and empty lists of hooks.
fn essence(settings: Value) -> serde_json::Map<String, Value> {
    let Value::Object(mut settings) = settings else { return serde_json::Map::new() };
    settings.shift_remove("version");
    if let Some(Value::Object(events)) = settings.get_mut("hooks") {
        events.retain(|_, groups| groups.as_array().is_none_or(|groups| !groups.is_empty()));
        if events.is_empty() {
            settings.shift_remove("hooks");
        }
    }
    settings
}

/// Entries that are right already stay where they are: Codex trusts a hook by its position.
fn with_ours(host: Host, settings: Value, wanted: &Value) -> anyhow::Result<Value> {
    let mut settings = without_ours(host, settings, wanted);
    let top = settings.as_object_mut().context("it is not a JSON object")?;
    for (key, value) in wanted.as_object().into_iter().flatten() {
        top.entry(key).or_insert_with(|| value.clone());
    }
    let events = settings["hooks"].as_object_mut().context("`hooks` is not an object")?;
    for (event, groups) in wanted["hooks"].as_object().into_iter().flatten() {
        let list = events.entry(event).or_insert_with(|| groups.clone());
        let list = list.as_array_mut().with_context(|| format!("`hooks.{event}` is not a list"))?;
        if !list.contains(&groups[0]) {
            list.push(groups[0].clone());
        }
    }
    Ok(settings)
}

/// Takes out firegate's handlers, but for the groups in `kept`, and whatever that leaves empty.
fn without_ours(host: Host, mut settings: Value, kept: &Value) -> Value {
    /// Returns false if this emptied the list.
    fn retain(list: &mut Value, keep: impl FnMut(&mut Value) -> bool) -> bool {
        list.as_array_mut().filter(|list| !list.is_empty()).is_none_or(|list| {
            list.retain_mut(keep);
            !list.is_empty()
        })
    }
    let Some(events) = settings
        .get_mut("hooks")
        .and_then(Value::as_object_mut)
        .filter(|events| !events.is_empty())
    else {
        return settings;
    };
    events.retain(|event, groups| {
        retain(groups, |group| {
            *group == kept["hooks"][event][0]
                || (!host.is_our_handler(group)
                    && group.get_mut("hooks").is_none_or(|handlers| {
                        retain(handlers, |handler| !host.is_our_handler(handler))
                    }))
        })
    });
    if events.is_empty() {
        settings.as_object_mut().map(|top| top.shift_remove("hooks"));
    }
    settings
}

/// The settings as text, with the indentation and line ends of `model`.
pub(super) fn render(settings: &Value, model: Option<&[u8]>) -> anyhow::Result<String> {
    let model = String::from_utf8_lossy(model.unwrap_or_default());
    let indent = model.lines().find_map(|line| line.split_once('"')).map(|(indent, _)| indent);
    let indent =
        indent.filter(|indent| !indent.is_empty() && indent.trim().is_empty()).unwrap_or("  ");
    let mut bytes = Vec::new();
    settings.serialize(&mut Serializer::with_formatter(
        &mut bytes,
        PrettyFormatter::with_indent(indent.as_bytes()),
    ))?;
    let text = String::from_utf8(bytes)? + "\n";
    Ok(if model.contains("\r\n") { text.replace('\n', "\r\n") } else { text })
}
