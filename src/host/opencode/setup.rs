//! Where its hook is registered, and what keeps that from running.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::host::Host;
use crate::host::registration::{Commands, Registration, Setup};
use crate::model::text;
use crate::os;
use crate::os::user_dir;

/// The digest of the plugin that version 0.1.0 wrote, less its `PROGRAM`. That one still holds.
const WITHOUT_CONFINEMENT: &str =
    "sha256:ec6ed0cf031eaa03da12661ab8772f5711a4803030e664311788a65b00af5aa3";

/// The one line in which the team's plugin and one user's differ.
const SHARED: &str = "const IS_SHARED = true";
const PERSONAL: &str = "const IS_SHARED = false";

pub struct Files;

impl Setup for Files {
    fn host(&self) -> Host {
        Host::OpenCode
    }

    fn registration(&self) -> Registration {
        Registration {
            personal: ".opencode/plugins/firegate.js",
            shared: ".opencode/plugins/firegate.js",
            is_own_file: true,
            template: include_str!("../../../hooks/hosts/opencode.js"),
            pre_tool: "tool.execute.before",
            skills: ".agents/skills",
            signs: &[".opencode", "opencode.json", "opencode.jsonc"],
            program: "opencode",
            trust: None,
            trusts_each_folder: false,
        }
    }

    fn user_dir(&self) -> Option<PathBuf> {
        Some(user_dir("XDG_CONFIG_HOME", ".config")?.join("opencode"))
    }

    fn probe(&self, dir: &Path, input: Value) -> Value {
        json!({"directory": dir, "input": {"tool": "bash"}, "output": {"args": input}})
    }

    fn personal_template(&self) -> String {
        self.registration().template.replace(SHARED, PERSONAL)
    }

    fn template_for(&self, program: &Path) -> anyhow::Result<String> {
        let program = Value::from(program.to_string_lossy()).to_string();
        Ok(self.personal_template().replace("\"firegate\"", &program))
    }

    /// OpenCode silently drops a plugin that does not load, so it must be whole.
    fn commands(&self, content: &[u8]) -> Result<Commands, String> {
        const START: &str = "const PROGRAM = ";
        let plugin = String::from_utf8_lossy(content);
        let is_fixed = |line: &&str| !line.starts_with(START) && ![SHARED, PERSONAL].contains(line);
        let rest = |text: &str| text.lines().filter(is_fixed).collect::<String>();
        let is_unconfining = text::digest(rest(&plugin)) == WITHOUT_CONFINEMENT;
        let program = plugin
            .lines()
            .find_map(|line| serde_json::from_str::<String>(line.strip_prefix(START)?).ok())
            .filter(|_| is_unconfining || rest(&plugin) == rest(self.registration().template))
            .and_then(|program| os::quoted_path(Path::new(&program)).ok())
            .ok_or("was changed or is out of date")?;
        Ok(Commands {
            pre_tool: format!("{program} hook opencode"),
            others: BTreeSet::new(),
            lacking: Vec::from_iter(is_unconfining.then_some("running scripts confined")),
            lets_teammates_read: plugin.contains(SHARED),
        })
    }
}
