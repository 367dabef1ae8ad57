//! Where its hook is registered, and what keeps that from running.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::git::Layout;
use crate::host::Host;
use crate::host::registration::{
    Registration, Setup, Switches, Trust, holds, is_set, read_settings,
};
use crate::os::user_dir;

pub struct Files;

impl Setup for Files {
    fn host(&self) -> Host {
        Host::Copilot
    }

    fn registration(&self) -> Registration {
        Registration {
            personal: ".github/hooks/firegate.json",
            shared: ".github/hooks/firegate.json",
            is_own_file: true,
            template: include_str!("../../../hooks/hosts/copilot.json"),
            pre_tool: "preToolUse",
            skills: ".agents/skills",
            signs: &[".github/copilot", ".github/copilot-instructions.md", ".github/hooks"],
            program: "copilot",
            trust: Some(
                "start `copilot` here and trust the folder; for `-p`, set \
                 GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true",
            ),
            trusts_each_folder: true,
        }
    }

    fn user_dir(&self) -> Option<PathBuf> {
        user_dir("COPILOT_HOME", ".copilot")
    }

    fn probe(&self, dir: &Path, input: Value) -> Value {
        json!({"cwd": dir, "toolName": "bash", "toolArgs": input})
    }

    fn switches(&self) -> Switches {
        Switches {
            project: &[
                ".claude/settings.json",
                ".claude/settings.local.json",
                ".github/copilot/settings.json",
                ".github/copilot/settings.local.json",
            ],
            user: &["settings.json"],
            system: &[],
            keys: &[("/disableAllHooks", |value| *value == true)],
        }
    }

    fn trust(&self, tree: &Layout, _files: &[PathBuf]) -> Trust {
        let config = read_settings(&self.user_dir().unwrap_or_default().join("config.json"));
        let lists = ["trustedFolders", "trusted_folders"].map(|key| config[key].as_array());
        let mut folders = lists.into_iter().flatten().flatten().filter_map(Value::as_str);
        Trust::of_folder(
            folders.any(|dir| holds(dir, &tree.root))
                || is_set("GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS"),
        )
    }
}
