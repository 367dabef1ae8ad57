//! Where its hook is registered, and what keeps that from running.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::git::Layout;
use crate::host::Host;
use crate::host::registration::{
    Registration, Setup, Switches, Trust, holds, is_set, named_probe, read_settings,
};
use crate::os::dir_from_env;

pub struct Files;

impl Setup for Files {
    fn host(&self) -> Host {
        Host::Gemini
    }

    fn registration(&self) -> Registration {
        Registration {
            personal: ".gemini/settings.json",
            shared: ".gemini/settings.json",
            is_own_file: false,
            template: include_str!("../../../hooks/hosts/gemini.json"),
            pre_tool: "BeforeTool",
            skills: ".agents/skills",
            signs: &[".gemini", "GEMINI.md"],
            program: "gemini",
            trust: Some(
                "start `gemini` in the repository's root, never below it, and trust the folder",
            ),
            trusts_each_folder: true,
        }
    }

    fn user_dir(&self) -> Option<PathBuf> {
        Some(dir_from_env("GEMINI_CLI_HOME").or_else(|| dir_from_env("HOME"))?.join(".gemini"))
    }

    fn probe(&self, dir: &Path, input: Value) -> Value {
        named_probe("BeforeTool", "run_shell_command", dir, input)
    }

    fn switches(&self) -> Switches {
        Switches {
            project: &[".gemini/settings.json"],
            user: &["settings.json"],
            system: &["/etc/gemini-cli/settings.json"],
            keys: &[
                ("/hooksConfig/enabled", |value| *value == false),
                ("/hooksConfig/disabled", |names| {
                    names.as_array().is_some_and(|names| names.contains(&"firegate".into()))
                }),
            ],
        }
    }

    fn trust(&self, tree: &Layout, _files: &[PathBuf]) -> Trust {
        let own = self.user_dir().unwrap_or_default();
        Trust::of_folder(is_set("GEMINI_CLI_TRUST_WORKSPACE") || trusts_folder(&own, &tree.root))
    }
}

/// The longest rule that covers the folder decides.
fn trusts_folder(own: &Path, root: &Path) -> bool {
    let rules = read_settings(&own.join("trustedFolders.json"));
    let covers = |(dir, level): &(&String, &Value)| {
        holds(
            Path::new(dir).parent().filter(|_| *level == "TRUST_PARENT").unwrap_or(Path::new(dir)),
            root,
        )
    };
    let rule =
        rules.as_object().into_iter().flatten().filter(covers).max_by_key(|(dir, _)| dir.len());
    read_settings(&own.join("settings.json"))["security"]["folderTrust"]["enabled"] == false
        || rule.is_some_and(|(_, level)| level != "DO_NOT_TRUST")
}
