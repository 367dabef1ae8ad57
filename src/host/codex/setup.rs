//! Where its hook is registered, and what keeps that from running.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::git::Layout;
use crate::host::Host;
use crate::host::registration::{Registration, Setup, Switches, Trust, named_probe, read_settings};
use crate::model::text;
use crate::os::user_dir;

pub struct Files;

impl Setup for Files {
    fn host(&self) -> Host {
        Host::Codex
    }

    fn registration(&self) -> Registration {
        Registration {
            personal: ".codex/hooks.json",
            shared: ".codex/hooks.json",
            is_own_file: false,
            template: include_str!("../../../hooks/hosts/codex.json"),
            pre_tool: "PreToolUse",
            skills: ".agents/skills",
            signs: &[".codex"],
            program: "codex",
            trust: Some(
                "start `codex` here, trust the project, then review and trust each firegate hook \
                 under /hooks",
            ),
            trusts_each_folder: false,
        }
    }

    fn user_dir(&self) -> Option<PathBuf> {
        user_dir("CODEX_HOME", ".codex")
    }

    fn probe(&self, dir: &Path, input: Value) -> Value {
        named_probe("PreToolUse", "Bash", dir, input)
    }

    /// In a linked work tree it reads the main one's file alone.
    fn project_files(&self, tree: &Layout) -> Vec<PathBuf> {
        vec![tree.main_root().unwrap_or(&tree.root).join(self.registration().personal)]
    }

    fn switches(&self) -> Switches {
        Switches {
            project: &[".codex/config.toml"],
            user: &["config.toml"],
            system: &[],
            keys: &[
                ("/features/hooks", |value| *value == false),
                ("/features/codex_hooks", |value| *value == false),
            ],
        }
    }

    fn trust(&self, tree: &Layout, files: &[PathBuf]) -> Trust {
        let own = self.user_dir().unwrap_or_default();
        let config = read_settings(&own.join("config.toml"));
        let is_in_project = files.iter().all(|file| !file.starts_with(&own));
        let trusts_root =
            |root: &Path| config["projects"][&*root.to_string_lossy()]["trust_level"] == "trusted";
        if is_in_project && !trusts_root(&tree.root) && !tree.main_root().is_some_and(trusts_root) {
            return Trust::Lacking("this project");
        }
        let trusts_hook = |(key, digest): &(String, String)| {
            let state = &config["hooks"]["state"][key];
            state["trusted_hash"] == **digest && state["enabled"] != false
        };
        match files.iter().any(|file| trust_entries(file).iter().all(trusts_hook)) {
            true => Trust::Given,
            false => Trust::Lacking("each firegate hook as it is now"),
        }
    }

    fn sandbox_rules(&self) -> Option<(&'static str, &'static str)> {
        Some((".codex/rules/firegate.rules", include_str!("../../../hooks/hosts/codex.rules")))
    }
}

/// The key and the digest under which Codex records its trust in each of firegate's hooks in
/// `file`.
pub fn trust_entries(file: &Path) -> Vec<(String, String)> {
    let settings = read_settings(file);
    let mut entries = Vec::new();
    for event in settings["hooks"].as_object().into_iter().flat_map(|events| events.keys()) {
        let words = event
            .chars()
            .flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()));
        let snake_case: String = words.skip(1).collect();
        for handler in Host::Codex.our_handlers(&settings, event) {
            let mut identity = handler.group.clone();
            identity["event_name"] = json!(snake_case);
            identity["hooks"] = json!([{"async": false, "timeout": 600}]);
            for (key, value) in handler.value.as_object().into_iter().flatten() {
                identity["hooks"][0][key] = value.clone();
            }
            identity.sort_all_objects();
            let key = format!(
                "{}:{snake_case}:{}:{}",
                file.display(),
                handler.group_index,
                handler.index
            );
            entries.push((key, text::digest(identity.to_string())));
        }
    }
    entries
}
