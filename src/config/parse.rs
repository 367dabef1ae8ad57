//! Reading one config file, with errors that name the line and the repair.

use anyhow::{anyhow, bail};
use serde::Deserialize;
use serde_json::Value;

use super::reserved;
use crate::model::{Layer, text};
use crate::policy::{PACK_ENTRIES, Settings, Source};

const MAX_BYTES: usize = 1 << 20;

/// Something wrong at a dotted key such as `rule.2.added`.
type Fault = (String, String);

/// Parses and checks the config in `bytes`. `origin` names it in messages.
pub fn parse(layer: Layer, origin: &str, bytes: &[u8]) -> anyhow::Result<Source> {
    if bytes.len() > MAX_BYTES {
        bail!("{origin} is past the limit of {} MiB for a config file", MAX_BYTES >> 20);
    }
    let text = str::from_utf8(bytes)
        .map_err(|_| anyhow!("{origin} is not UTF-8: save it in that encoding"))?;
    // A multi-line string would keep its carriage returns.
    let text = &text::tidy(text);
    let at = |offset: Option<usize>, message: &str| {
        let line = text.bytes().take(offset.unwrap_or(0)).filter(|byte| *byte == b'\n').count() + 1;
        anyhow!(
            "{origin}:{line}: {}",
            text::plain(&message.split_whitespace().collect::<Vec<_>>().join(" "))
        )
    };
    let located = |error: toml::de::Error| {
        at(error.span().map(|span| span.start), &with_suggestion(error.message()))
    };

    let content: Value = toml::from_str(text).map_err(located)?;
    // Only the slower, direct reading knows where a bad value stands.
    let settings =
        Settings::deserialize(&content).or_else(|_| toml::from_str(text).map_err(located))?;
    if let Some((key, message)) = fault(&settings, layer) {
        return Err(at(offset_of(text, &key), &message));
    }
    Ok(Source { layer, origin: origin.to_owned(), content })
}

/// Adds the likely intent to serde's "unknown field `a`, expected one of `b`, `c`".
fn with_suggestion(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let Some(typed) = quoted.next().filter(|_| message.starts_with("unknown")) else {
        return message.to_owned();
    };
    let table = message.starts_with("unknown field").then(|| table_of(typed)).flatten();
    let repair = text::nearest(typed, quoted).map(|meant| format!("did you mean `{meant}`?"));
    match repair.or_else(|| Some(format!("it belongs under [{}]", table?))) {
        Some(repair) => {
            format!("{}; {repair}", message.split(", expected").next().unwrap_or(message))
        }
        None => message.to_owned(),
    }
}

/// The table that has a setting called `key`.
fn table_of(key: &str) -> Option<String> {
    let Ok(Value::Object(tables)) = serde_json::to_value(Settings::default()) else { return None };
    tables.into_iter().find(|(_, table)| table.get(key).is_some()).map(|(name, _)| name)
}

fn offset_of(text: &str, key: &str) -> Option<usize> {
    let document = toml_edit::Document::parse(text).ok()?;
    let item =
        key.split('.').try_fold(document.as_item(), |item, name| match name.parse::<usize>() {
            Ok(index) => item.get(index),
            Err(_) => item.get(name),
        })?;
    Some(item.span()?.start)
}

fn unknown<'a>(
    what: &str,
    typed: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Option<String> {
    if known.clone().any(|name| name == typed) {
        return None;
    }
    let repair = text::nearest(typed, known).map(|meant| format!("did you mean `{meant}`?"));
    Some(format!(
        "no {what} is called `{typed}`; {}",
        repair.as_deref().unwrap_or("`firegate policy list` shows all")
    ))
}

fn fault(settings: &Settings, layer: Layer) -> Option<Fault> {
    fn first<T>(
        key: &str,
        list: &[T],
        check: impl Fn(&T) -> Option<(&'static str, String)>,
    ) -> Option<Fault> {
        let (index, (field, message)) =
            list.iter().enumerate().find_map(|(index, item)| Some((index, check(item)?)))?;
        Some((format!("{key}.{index}.{field}").trim_end_matches('.').to_owned(), message))
    }
    let built_in = PACK_ENTRIES.iter().map(|entry| entry.id);
    let optional_packs = PACK_ENTRIES.iter().filter(|entry| entry.optional).map(|entry| entry.pack);
    let own = settings.rule.iter().map(|rule| rule.id.as_str());
    let mut ids: Vec<_> =
        own.clone().chain(settings.collateral.iter().map(|mapping| mapping.id.as_str())).collect();
    if !ids.is_empty() {
        ids.extend(reserved::IDS.split(' '));
        ids.sort_unstable();
    }
    let taken = |id: &str| {
        let is_taken = ids.get(ids.partition_point(|other| *other < id) + 1) == Some(&id);
        is_taken.then(|| ("id", format!("the id `{id}` is taken: choose another")))
    };
    let is_blank = |command: &String| shlex::split(command).is_none_or(|words| words.is_empty());

    first("rule", &settings.rule, |rule| rule.fault().or_else(|| taken(&rule.id)))
        .or_else(|| {
            first("collateral", &settings.collateral, |mapping| {
                mapping.fault().or_else(|| taken(&mapping.id))
            })
        })
        .or_else(|| {
            first("confine.writable", &settings.confine.writable, |dir| {
                let is_anchored = ["/", "~/", "$"].iter().any(|start| dir.starts_with(start));
                (!is_anchored).then(|| ("", "start it with `/`, `~/` or `$NAME`".to_owned()))
            })
        })
        .or_else(|| {
            first("rules.off", &settings.rules.off, |id| {
                Some(("", unknown("built-in rule", id, built_in.clone())?))
            })
        })
        .or_else(|| {
            first("rules.packs", &settings.rules.packs, |pack| {
                Some(("", unknown("optional pack", pack, optional_packs.clone())?))
            })
        })
        .or_else(|| {
            first("waiver", &settings.waiver, |waiver| {
                let known = PACK_ENTRIES.iter().map(|entry| entry.id).chain(own.clone());
                Some(("rule", unknown("built-in rule or rule of this file", &waiver.rule, known)?))
            })
        })
        .or_else(|| {
            first("routine.commands", &settings.routine.commands, |command| {
                is_blank(command).then(|| {
                    ("", "write the words that a command starts with, as in \"just test\"".into())
                })
            })
        })
        .or_else(|| {
            first("gate", &settings.gate, |gate| {
                gate.run.is_empty().then(|| {
                    ("run", "list the program and its arguments, as in [\"npm\", \"test\"]".into())
                })
            })
        })
        .or_else(|| {
            (layer == Layer::Project && !settings.hosts.approve.is_empty()).then(|| {
                (
                    "hosts.approve".into(),
                    "only a user's own config may opt in: move [hosts] there".into(),
                )
            })
        })
}
