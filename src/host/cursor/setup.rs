//! Where its hook is registered, and what keeps that from running.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::host::Host;
use crate::host::registration::{Registration, Setup, named_probe};
use crate::os::dir_from_env;

pub struct Files;

impl Setup for Files {
    fn host(&self) -> Host {
        Host::Cursor
    }

    fn registration(&self) -> Registration {
        Registration {
            personal: ".cursor/hooks.json",
            shared: ".cursor/hooks.json",
            is_own_file: false,
            template: include_str!("../../../hooks/hosts/cursor.json"),
            pre_tool: "preToolUse",
            skills: ".agents/skills",
            signs: &[".cursor", ".cursorrules"],
            program: "cursor-agent",
            trust: Some("trust the workspace, and restart any running agent"),
            trusts_each_folder: true,
        }
    }

    fn user_dir(&self) -> Option<PathBuf> {
        Some(dir_from_env("HOME")?.join(".cursor"))
    }

    fn probe(&self, dir: &Path, input: Value) -> Value {
        named_probe("preToolUse", "Shell", dir, input)
    }

    fn never_links(&self) -> &'static [&'static str] {
        &[".cursor", ".cursor/hooks.json"]
    }
}
