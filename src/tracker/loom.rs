//! A `.loom.json`, as `.firegate.toml` would say it.

use anyhow::{Context, ensure};
use serde_json::{Map, Value, json};

use super::linear::KEY_VARIABLE;
use crate::model::{Pattern, Profile, text};
use crate::policy::settings::LabelSettings;

pub const FILE: &str = ".loom.json";

/// loom's keys that carry over, with the table and key that each becomes.
const RENAMED: [(&str, &str, &str); 9] = [
    ("linear.teamKey", "tracker", "team"),
    ("linear.apiKeyEnv", "tracker", "api_key_env"),
    ("git.mainBranch", "git", "base"),
    ("git.authorBranchPrefix", "git", "branch_prefix"),
    ("git.signoffEmail", "git", "signoff_email"),
    ("pipeline.profile", "pipeline", "profile"),
    ("pipeline.prTitleTemplate", "pipeline", "pr_title_template"),
    ("storage.haltFile", "pipeline", "halt_file"),
    ("skills.teamSkillName", "pipeline", "personas_dir"),
];

/// What loom does where its file is silent, and firegate would do otherwise.
const DEFAULTS: [(&str, &str); 3] = [
    ("pipeline.profile", "balanced+paranoid-step-3"),
    ("pipeline.prTitleTemplate", "${summary} (${issueKey})"),
    ("storage.haltFile", ".loom-halt"),
];

/// The entries of loom's default list that the ceiling covers. A rule of the project's would also
/// stop what loom lets through, such as `rm -rf dist`, and no person's yes could lift it.
const IN_CEILING: [&str; 10] = [
    ".github/workflows/",
    ".claude/skills/",
    "CLAUDE.md",
    "package-lock.json",
    ".env",
    ".pem",
    ".key",
    "build/",
    "dist/",
    "node_modules/",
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
    for (key, value) in DEFAULTS {
        carry(key, value, &mut config);
    }
    for (key, value) in leaves("", &loom) {
        match (key.as_str(), value) {
            ("$schema", _) | (_, Value::Null) => {}
            ("git.signoffEmail", address) if address == "" => {}
            // Writing the default out would change nothing, and would need `firegate trust`.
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
    *slot = match key {
        "pipeline.prTitleTemplate" => title_template(value),
        "git.authorBranchPrefix" if value.ends_with(char::is_alphanumeric) => format!("{value}/"),
        "skills.teamSkillName" => format!(".claude/skills/{value}/agents"),
        _ => value.to_owned(),
    }
    .into();
    Some(())
}

/// A title's template, with loom's placeholders spelled as firegate's.
pub fn title_template(template: &str) -> String {
    template.replace("${issueKey}", "{issue}").replace("${summary}", "{title}")
}

fn block(entries: &[Value], config: &mut Value, dropped: &mut Vec<String>) {
    let mut paths = Vec::new();
    for entry in entries.iter().filter(|entry| !IN_CEILING.iter().any(|known| *entry == known)) {
        match entry.as_str().and_then(globs_of) {
            Some(globs) => paths.extend(globs),
            None => dropped.push(format!("tier1.blockedPaths: {entry}")),
        }
    }
    if !paths.is_empty() {
        let message = "This path is closed to agents; a person changes it.";
        config["rule"] =
            json!([{"id": "blocked-paths", "paths": paths, "verdict": "deny", "message": message}]);
    }
}

/// In loom, an entry with a slash is the start of a path from the root, `.pfx` is a suffix, and any
/// other is a file's name at any depth. It has no wildcards, so one that is typed keeps its usual
/// meaning here.
fn globs_of(entry: &str) -> Option<Vec<String>> {
    let name = entry.trim_start_matches("./").trim_start_matches('/');
    let globs = match name {
        "" => return None,
        "credentials" => vec!["**/credentials.*".to_owned()],
        _ if name.ends_with('/') => vec![name.to_owned()],
        _ if entry.contains('/') && !name.ends_with('*') => {
            vec![format!("{name}*"), format!("{name}*/**")]
        }
        _ if entry.contains('/') => vec![name.to_owned()],
        _ if name.rfind('.') == Some(0) => vec![format!("**/*{name}")],
        _ => vec![format!("**/{name}")],
    };
    let is_valid = |glob: &String| serde_json::from_value::<Pattern>(glob.as_str().into()).is_ok();
    globs.iter().all(is_valid).then_some(globs)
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
                "mainBranch": "trunk", "authorBranchPrefix": "bot",
                "signoffEmail": "bot@example.com"
            },
            "pipeline": {"profile": "paranoid", "prTitleTemplate": "[${issueKey}] \"${summary}\""},
            "labels": {"haltAll": "stop", "colour": "red"},
            "skills": {"teamSkillName": "crew", "workSkillName": "work"},
            "storage": {"lockDir": "/var/loom"},
        }));
        assert_eq!(
            dropped,
            ["linear.workspace", "labels.colour", "skills.workSkillName", "storage.lockDir"]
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
            [&pipeline.halt_file, &pipeline.personas_dir, &labels.halt_all],
            [".loom-halt", ".claude/skills/crew/agents", "stop"]
        );
    }

    #[test]
    fn blocked_paths_keep_their_meaning() {
        let (settings, dropped) = imported(&json!({
            "tier1": {
                "blockedPaths": [
                    "infra/", ".pfx", "secrets.yml", "tf/prod", "credentials", "dist/", 7
                ]
            }
        }));
        let blocks = |path| {
            settings.rule[0].paths.iter().any(|pattern| pattern.matches(path, Case::Sensitive))
        };
        for path in [
            "infra/a/main.tf",
            "tls/site.pfx",
            "conf/credentials.yml",
            "secrets.yml",
            "conf/secrets.yml",
            "tf/prod.tfvars",
            "tf/prod/main.tf",
        ] {
            assert!(blocks(path), "{path}");
        }
        for path in [
            "infrastructure/x",
            "app/infra/x",
            "site.pfx.md",
            "my-secrets.yml",
            "app/tf/prod",
            "src/credentials/store.ts",
            "dist/a.js",
        ] {
            assert!(!blocks(path), "{path}");
        }
        assert_eq!(dropped, ["tier1.blockedPaths: 7"]);
    }

    #[test]
    fn looms_defaults_are_written_out() {
        let pipeline = imported(&json!({})).0.pipeline;
        assert!(pipeline.profile.needs_approval());
        assert_eq!(
            [pipeline.halt_file, pipeline.pr_title_template],
            [".loom-halt", "{title} ({issue})"]
        );
    }

    #[test]
    fn a_value_that_would_break_the_config_is_left_out() {
        assert_eq!(imported(&json!({"pipeline": {"profile": "bold"}})).1, ["pipeline.profile"]);
        assert!(import(b"[]").is_err() && import(b"{").is_err());
    }
}
