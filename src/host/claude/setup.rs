//! Where its hook is registered, and what keeps that from running.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::git::Layout;
use crate::host::Host;
use crate::host::registration::{Registration, Setup, Switches, named_probe};
use crate::os::user_dir;

pub struct Files;

impl Setup for Files {
    fn host(&self) -> Host {
        Host::Claude
    }

    fn registration(&self) -> Registration {
        Registration {
            personal: ".claude/settings.local.json",
            shared: ".claude/settings.json",
            is_own_file: false,
            template: include_str!("../../../hooks/hosts/claude.json"),
            pre_tool: "PreToolUse",
            skills: ".claude/skills",
            signs: &[".claude", "CLAUDE.md"],
            program: "claude",
            trust: Some("trust this folder if it asks"),
            trusts_each_folder: false,
        }
    }

    fn user_dir(&self) -> Option<PathBuf> {
        user_dir("CLAUDE_CONFIG_DIR", ".claude")
    }

    fn probe(&self, dir: &Path, input: Value) -> Value {
        named_probe("PreToolUse", "Bash", dir, input)
    }

    /// In a linked work tree it reads the main one's personal file too.
    fn project_files(&self, tree: &Layout) -> Vec<PathBuf> {
        let Registration { personal, shared, .. } = self.registration();
        let inherited = tree.main_root().map(|main| main.join(personal));
        [tree.root.join(personal), tree.root.join(shared)].into_iter().chain(inherited).collect()
    }

    fn further_directories(&self) -> Option<[&'static str; 2]> {
        Some(["permissions", "additionalDirectories"])
    }

    fn switches(&self) -> Switches {
        Switches {
            project: &[".claude/settings.json", ".claude/settings.local.json"],
            user: &["settings.json"],
            system: &[
                "/etc/claude-code/managed-settings.json",
                "/Library/Application Support/ClaudeCode/managed-settings.json",
            ],
            keys: &[
                ("/disableAllHooks", |value| *value == true),
                ("/allowManagedHooksOnly", |value| *value == true),
                // Claude Code ignores a whole settings file if one of these is no list.
                ("/permissions/allow", |list| !list.is_array()),
                ("/permissions/ask", |list| !list.is_array()),
                ("/permissions/deny", |list| !list.is_array()),
            ],
        }
    }
}
