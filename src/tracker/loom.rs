//! A `.loom.json`, as `.firegate.toml` would say it.

use anyhow::{Context, ensure};
use serde_json::{Map, Value, json};

use super::linear::KEY_VARIABLE;
use crate::model::{Pattern, Profile, text};
use crate::policy::settings::LabelSettings;

pub const FILE: &str = ".loom.json";

/// loom's keys whose values carry over as they are, with the table and key that each becomes.
const RENAMED: [(&str, &str, &str); 8] = [
    ("linear.teamKey", "tracker", "team"),
    ("linear.apiKeyEnv", "tracker", "api_key_env"),
    ("git.mainBranch", "git", "base"),
    ("git.authorBranchPrefix", "git", "branch_prefix"),
    ("git.signoffEmail", "git", "signoff_email"),
    ("pipeline.profile", "pipeline", "profile"),
    ("pipeline.prTitleTemplate", "pipeline", "pr_title_template"),
    ("storage.haltFile", "pipeline", "halt_file"),
];

pub struct Imported {
    /// A whole config file.
    pub toml: String,
    /// The keys that were not carried over.
    pub dropped: Vec<String>,
}

pub fn import(bytes: &[u8]) -> anyhow::Result<Imported> {
    let content = str::from_utf8(bytes).with_context(|| format!("save {FILE} as UTF-8"))?;
    let loom: Value =
        serde_json::from_str(text::without_bom(content)).with_context(|| format!("mend {FILE}"))?;
    ensure!(loom.is_object(), "mend {FILE}: it must hold a JSON object");
    let mut config = Value::Object(Map::new());
    let mut dropped = Vec::new();
    if loom["linear"].is_object() {
        config["tracker"]["kind"] = "linear".into();
    }
    for (key, value) in leaves("", &loom) {
        match (key.as_str(), value) {
            ("$schema", _) | (_, Value::Null) => {}
            // Saying so would change nothing, and would need `firegate trust`.
            ("linear.apiKeyEnv", name) if name == KEY_VARIABLE => {}
            ("tier1.blockedPaths", Value::Array(entries)) => {
                block(entries, &mut config, &mut dropped)
            }
            (_, Value::String(value)) if carry(&key, value, &mut config).is_some() => {}
            _ => dropped.push(key),
        }
    }
    Ok(Imported { toml: toml::to_string(&config)?, dropped })
}

/// Every value that is no object, by its dotted key.
fn leaves<'a>(prefix: &str, value: &'a Value) -> Vec<(String, &'a Value)> {
    match value {
        Value::Object(table) => table
            .iter()
            .flat_map(|(key, value)| leaves(&format!("{prefix}{key}."), value))
            .collect(),
        _ => vec![(prefix.trim_end_matches('.').to_owned(), value)],
    }
}

fn carry(key: &str, value: &str, config: &mut Value) -> Option<()> {
    let slot = match key.split_once('.')? {
        ("pipeline", "profile") if value.parse::<Profile>().is_err() => return None,
        ("skills", step) => &mut config["pipeline"]["skills"][step],
        ("labels", name) => {
            let known = serde_json::to_value(LabelSettings::default()).ok()?;
            let is_same = |known: &&String| {
                known.replace('_', "").eq_ignore_ascii_case(&name.replace(['_', '-'], ""))
            };
            &mut config["labels"][known.as_object()?.keys().find(is_same)?]
        }
        _ => RENAMED
            .iter()
            .find(|(old, ..)| *old == key)
            .map(|(_, table, name)| &mut config[table][name])?,
    };
    *slot = value.into();
    Some(())
}

fn block(entries: &[Value], config: &mut Value, dropped: &mut Vec<String>) {
    let mut paths = Vec::new();
    for entry in entries {
        match entry.as_str().and_then(glob_of) {
            Some(glob) => paths.push(glob),
            None => dropped.push(format!("tier1.blockedPaths: {entry}")),
        }
    }
    if !paths.is_empty() {
        let message = "This path is closed to agents; a person changes it.";
        config["rule"] =
            json!([{"id": "blocked-paths", "paths": paths, "verdict": "deny", "message": message}]);
    }
}

/// A trailing slash is a directory, `.pem` a suffix and a plain name a base name, each at any
/// depth.
fn glob_of(entry: &str) -> Option<String> {
    let name = entry.trim_start_matches("./").trim_start_matches('/');
    let glob = match name.strip_suffix('/') {
        _ if name.is_empty() => return None,
        Some(dir) if name.len() < entry.len() || dir.starts_with('~') => format!("{dir}/"),
        Some(dir) => format!("**/{dir}/**"),
        None if entry.contains('/') => name.to_owned(),
        None if name.starts_with('.') => format!("**/*{name}"),
        None => format!("**/{name}"),
    };
    serde_json::from_value::<Pattern>(glob.as_str().into()).ok().map(|_| glob)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Case;
    use crate::policy::Settings;
    use crate::policy::settings::TrackerKind;

    fn imported(loom: &Value) -> (Settings, Vec<String>) {
        let Imported { toml, dropped } =
            import(format!("\u{feff}{loom:#}").replace('\n', "\r\n").as_bytes()).unwrap();
        (toml::from_str(&toml).unwrap(), dropped)
    }

    #[test]
    fn known_keys_carry_over_and_the_rest_is_named() {
        let (settings, dropped) = imported(&json!({
            "$schema": "v1.json",
            "linear": {"teamKey": "ACME", "apiKeyEnv": "ACME_KEY", "workspace": "acme"},
            "git": {
                "mainBranch": "trunk", "authorBranchPrefix": "bot/",
                "signoffEmail": "bot@example.com"
            },
            "pipeline": {"profile": "paranoid", "prTitleTemplate": "[{issue}] \"{title}\""},
            "labels": {"haltAll": "stop", "colour": "red"},
            "skills": {"review": "house-review", "depth": 2},
            "storage": {"haltFile": ".loom-halt", "lockDir": "/var/loom"},
        }));
        assert_eq!(
            dropped,
            ["linear.workspace", "labels.colour", "skills.depth", "storage.lockDir"]
        );
        let Settings { tracker, git, pipeline, labels, .. } = settings;
        assert_eq!(tracker.kind, TrackerKind::Linear);
        assert_eq!([tracker.team.unwrap(), tracker.api_key_env.unwrap()], ["ACME", "ACME_KEY"]);
        assert_eq!(
            [git.base.unwrap(), git.branch_prefix, git.signoff_email.unwrap()],
            ["trunk", "bot/", "bot@example.com"]
        );
        assert_eq!(
            (pipeline.profile, &*pipeline.pr_title_template),
            (Profile::Paranoid, "[{issue}] \"{title}\"")
        );
        assert_eq!(
            [&pipeline.halt_file, &pipeline.skills["review"], &labels.halt_all],
            [".loom-halt", "house-review", "stop"]
        );
    }

    #[test]
    fn blocked_paths_keep_their_meaning() {
        let (settings, dropped) = imported(
            &json!({"tier1": {"blockedPaths": ["infra/", ".pem", "secrets.yml", "a/b.txt", 7]}}),
        );
        let blocks = |path| {
            settings.rule[0].paths.iter().any(|pattern| pattern.matches(path, Case::Sensitive))
        };
        for path in [
            "infra/a/main.tf",
            "app/infra/x",
            "tls/site.pem",
            "secrets.yml",
            "conf/secrets.yml",
            "a/b.txt",
        ] {
            assert!(blocks(path), "{path}");
        }
        for path in ["infrastructure/x", "site.pem.md", "my-secrets.yml", "b.txt"] {
            assert!(!blocks(path), "{path}");
        }
        assert_eq!(dropped, ["tier1.blockedPaths: 7"]);
    }

    #[test]
    fn a_value_that_would_break_the_config_is_left_out() {
        assert_eq!(imported(&json!({"pipeline": {"profile": "bold"}})).1, ["pipeline.profile"]);
        assert!(import(b"[]").is_err() && import(b"{").is_err());
    }
}
