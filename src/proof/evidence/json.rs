//! Evidence as JSON: a map from criteria to evidence, or a list in the criteria's order or of
//! objects that name one.

use serde_json::Value;

use super::sheet::Sheet;

/// The keys under which an object names its criterion, the surest first.
const NAMING_KEYS: [&str; 7] =
    ["criterion", "text", "name", "title", "description", "number", "id"];

/// The keys that hold a verdict, which is no evidence.
const VERDICT_KEYS: [&str; 2] = ["status", "state"];

pub(super) fn read(value: &Value, sheet: &mut Sheet) {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(position, item)| read_item(position, item, sheet))
        }
        Value::Object(map) if map.contains_key("criterion") => read_item(0, value, sheet),
        Value::Object(map) => {
            for (key, value) in map {
                match sheet.opening(key) {
                    Some((index, _)) => sheet.note(index, &texts(value).join("\n")),
                    None if value.is_array() || value.is_object() => read(value, sheet),
                    None => sheet.unmatched.push(key.clone()),
                }
            }
        }
        _ => {}
    }
}

fn read_item(position: usize, item: &Value, sheet: &mut Sheet) {
    let by_position = Some(position).filter(|position| *position < sheet.criteria.len());
    let Value::Object(map) = item else {
        let text = texts(item).join("\n");
        match sheet.opening(&text).or(by_position.map(|index| (index, text.as_str()))) {
            Some((index, evidence)) => sheet.note(index, evidence),
            None => sheet.unmatched.push(text.clone()),
        }
        return;
    };
    let name = |key: &'static str| {
        Some((key, map.get(key).map(|name| name.as_str().map_or(name.to_string(), Into::into))?))
    };
    let names: Vec<_> = NAMING_KEYS.into_iter().filter_map(name).collect();
    let named = names.iter().find_map(|(_, name)| Some(sheet.opening(name)?.0));
    let Some(index) = named.or(by_position.filter(|_| names.is_empty())) else {
        sheet.unmatched.extend(names.into_iter().next().map(|(_, name)| name));
        return;
    };
    let is_evidence = |key: &str| !NAMING_KEYS.contains(&key) && !VERDICT_KEYS.contains(&key);
    let evidence: Vec<_> = map
        .iter()
        .filter(|(key, _)| is_evidence(key))
        .flat_map(|(_, value)| texts(value))
        .collect();
    sheet.note(index, &evidence.join("\n"));
}

fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(map) => map.values().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}
