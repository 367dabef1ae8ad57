//! Whether a host trusts the project. One that does not skips the project's hooks without a word.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::Check;
use super::switches::read_settings;
use crate::git::Layout;
use crate::host::Host;
use crate::model::text;

/// `files` are those that register firegate with the host.
pub(super) fn check(host: Host, layout: &Layout, files: &[PathBuf]) -> Option<Check> {
    let own = host.user_dir().unwrap_or_default();
    let is_set = |variable| env::var_os(variable).is_some_and(|value| value == "true");
    let in_project = || files.iter().all(|file| !file.starts_with(&own));
    let lack = match host {
        Host::Codex => {
            codex_lack(&read_settings(&own.join("config.toml")), layout, files, in_project())
        }
        Host::Gemini => (!is_set("GEMINI_CLI_TRUST_WORKSPACE")
            && !gemini_trusts(&own, &layout.root))
        .then_some("this folder"),
        Host::Copilot => {
            let config = read_settings(&own.join("config.json"));
            let lists = ["trustedFolders", "trusted_folders"].map(|key| config[key].as_array());
            let is_listed = lists
                .into_iter()
                .flatten()
                .flatten()
                .filter_map(Value::as_str)
                .any(|dir| holds(dir, &layout.root));
            (!is_listed && !is_set("GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS"))
                .then_some("this folder")
        }
        Host::Claude | Host::Cursor | Host::OpenCode => return None,
    };
    let name = format!("{} trust", host.name());
    Some(match lack {
        None => Check::ok(&name, format!("{host} trusts the hooks here")),
        Some(what) => Check::fail(
            &name,
            format!("{host} does not trust {what}, so it skips firegate"),
            host.registration().trust?,
        ),
    })
}

fn holds(dir: impl AsRef<Path>, root: &Path) -> bool {
    dir.as_ref().canonicalize().is_ok_and(|dir| root.starts_with(dir))
}

fn codex_lack(
    config: &Value,
    layout: &Layout,
    files: &[PathBuf],
    in_project: bool,
) -> Option<&'static str> {
    let roots = [layout.root.as_path()].into_iter().chain(layout.main_root());
    if in_project
        && !roots
            .into_iter()
            .any(|root| config["projects"][&*root.to_string_lossy()]["trust_level"] == "trusted")
    {
        return Some("this project");
    }
    let is_trusted = |(key, digest): &(String, String)| {
        let state = &config["hooks"]["state"][key];
        state["trusted_hash"] == **digest && state["enabled"] != false
    };
    (!files.iter().any(|file| codex_trust_entries(file).iter().all(is_trusted)))
        .then_some("each firegate hook as it is now")
}

/// The key and the digest under which Codex records its trust in each of firegate's hooks in `file`.
pub fn codex_trust_entries(file: &Path) -> Vec<(String, String)> {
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

/// The longest rule that covers the folder decides.
fn gemini_trusts(own: &Path, root: &Path) -> bool {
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
