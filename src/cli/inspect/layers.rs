//! The effective policy, with the layer that each part came from.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::config::{self, trust};
use crate::fire::Workspace;
use crate::model::{Layer, named_enum, text};
use crate::policy::Source;
use crate::report::{FAINT, Report, STRONG, WARN};

/// The policy in force, key by key.
#[derive(Serialize, JsonSchema)]
pub struct EffectiveConfig {
    kind: EffectiveConfigKind,
    /// The layers above the built-in packs, the lowest first.
    sources: Vec<Origin>,
    settings: Vec<Setting>,
    /// What the project sets, but is left out until `firegate trust`.
    untrusted: Vec<Setting>,
}

named_enum! {
    pub enum EffectiveConfigKind { Config }
}

#[derive(Serialize, JsonSchema)]
struct Origin {
    layer: Layer,
    origin: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Setting {
    /// Such as `git.protected`.
    key: String,
    value: Value,
    /// Each layer that has a part in the value.
    layers: Vec<Layer>,
}

/// The policy of `workspace`, or outside a repository the user's.
pub fn show(workspace: Option<&Workspace>) -> anyhow::Result<EffectiveConfig> {
    let fire = workspace.and_then(|workspace| workspace.fire.as_ref());
    let mut project = workspace.map(Workspace::project_config).transpose()?.flatten();
    if let Some(frozen) = project.as_mut().filter(|_| fire.is_some()) {
        frozen.origin.push_str(", as frozen at arming");
    }
    let policy = config::load(project.as_ref(), workspace.map(|workspace| &workspace.store))?;
    let untrusted: Vec<_> =
        project.iter().filter(|_| !policy.untrusted.is_empty()).flat_map(sensitive).collect();
    let files: Vec<_> = config::user_source()?.into_iter().chain(project).collect();

    let mut settings = Vec::new();
    for (name, part) in serde_json::to_value(&policy.settings)?.as_object().into_iter().flatten() {
        let setters = |key: &str| {
            let is_left_out =
                |file: &Source| file.layer == Layer::Project && policy.untrusted.contains(&key);
            files
                .iter()
                .filter_map(|file| {
                    Some((file.layer, file.get(key).filter(|_| !is_left_out(file))?))
                })
                .collect::<Vec<_>>()
        };
        let Some(table) = part.as_object() else {
            // A list of tables is shown entry by entry, as it was written.
            for (layer, entries) in setters(name) {
                let entries = entries.as_array().into_iter().flatten();
                settings.extend(entries.map(|entry| Setting {
                    key: name.clone(),
                    value: entry.clone(),
                    layers: vec![layer],
                }));
            }
            continue;
        };
        for (field, value) in table.iter().filter(|(_, value)| !value.is_null()) {
            let key = format!("{name}.{field}");
            let mut layers: Vec<_> = setters(&key).into_iter().map(|(layer, _)| layer).collect();
            if !config::is_additive(&key) || layers.is_empty() {
                layers = vec![layers.pop().unwrap_or_default()];
            }
            settings.push(Setting { value: shown(&key, value), key, layers });
        }
    }
    let mut sources: Vec<_> =
        files.into_iter().map(|file| Origin { layer: file.layer, origin: file.origin }).collect();
    if let Some(fire) = fire {
        sources.push(Origin { layer: Layer::Fire, origin: fire.issue.to_string() });
        let parts = [
            ("include", json!(fire.scope.include())),
            ("exclude", json!(fire.scope.exclude())),
            ("waivers", json!(fire.waivers)),
            ("read_only", json!(fire.read_only)),
            ("unattended", json!(fire.unattended)),
        ];
        settings.extend(parts.map(|(key, value)| Setting {
            key: format!("fire.{key}"),
            value,
            layers: vec![Layer::Fire],
        }));
    }
    Ok(EffectiveConfig { kind: EffectiveConfigKind::Config, sources, settings, untrusted })
}

/// The parts of a project's config that need trust.
pub fn sensitive(source: &Source) -> Vec<Setting> {
    let parts = trust::sensitive_parts(source).into_iter().flat_map(|(key, value)| {
        match value.as_array() {
            Some(entries) if entries.iter().all(Value::is_object) => {
                entries.iter().map(|entry| (key, entry)).collect()
            }
            _ => vec![(key, value)],
        }
    });
    parts
        .map(|(key, value)| Setting {
            key: key.into(),
            value: shown(key, value),
            layers: vec![source.layer],
        })
        .collect()
}

/// The webhook's address is a secret.
fn shown(key: &str, value: &Value) -> Value {
    let secret = value.as_str().filter(|_| key == "webhook.url");
    secret.map_or_else(|| value.clone(), |url| crate::webhook::redacted(url).into())
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = toml::Value::try_from(&self.value)
            .map_or_else(|_| self.value.to_string(), |value| value.to_string());
        let layers: Vec<_> = self.layers.iter().map(Layer::to_string).collect();
        write!(
            f,
            "{} = {}  {FAINT}# {}{FAINT:#}",
            self.key,
            text::plain(&value),
            layers.join(" + ")
        )
    }
}

impl fmt::Display for EffectiveConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{STRONG}# built-in:{STRONG:#} the packs that `firegate policy list` shows")?;
        for Origin { layer, origin } in &self.sources {
            writeln!(f, "{STRONG}# {layer}:{STRONG:#} {}", text::plain(origin))?;
        }
        self.settings.iter().try_for_each(|setting| writeln!(f, "{setting}"))?;
        if !self.untrusted.is_empty() {
            writeln!(f, "{WARN}# Left out until a person runs `firegate trust`:{WARN:#}")?;
        }
        self.untrusted.iter().try_for_each(|setting| writeln!(f, "# {setting}"))
    }
}

impl Report for EffectiveConfig {}
