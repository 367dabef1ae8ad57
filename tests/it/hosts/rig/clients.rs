//! How each client is pointed at the scripted model, and what a person would have trusted in it.

use std::path::PathBuf;
use std::process::Command;

use serde_json::json;

use super::{Host, tool};
use crate::support::Sandbox;

const PROMPT: &str = "Do the task.";

/// A file of an npm package, with `ARCH` filled in.
fn package(path: &str) -> PathBuf {
    let arch = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
    tool(&format!("hosts/node_modules/{}", path.replace("ARCH", arch)))
}

pub fn claude_code() -> PathBuf {
    package("@anthropic-ai/claude-code-linux-ARCH/claude")
}

/// The client, headless. Where its own prompts would block every call, they are switched off.
pub(super) fn command(host: Host, sandbox: &Sandbox, url: &str) -> Command {
    let mut command = sandbox.command("timeout");
    command.arg("300");
    match host {
        Host::Claude => {
            command.arg(claude_code());
            command.args(["-p", PROMPT, "--permission-mode", "default", "--output-format", "json"]);
            command.env("ANTHROPIC_BASE_URL", url).env("ANTHROPIC_API_KEY", "dummy");
            command.env("CLAUDE_CODE_TMPDIR", sandbox.root.join("tmp"));
            let switches = [
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
                "DISABLE_TELEMETRY",
                "DISABLE_AUTOUPDATER",
            ];
            command.envs(switches.map(|name| (name, "1")));
        }
        Host::Codex => {
            sandbox.write("../.codex/config.toml", codex_config(sandbox, url));
            command.arg(package("@openai/codex/bin/codex.js")).env("MODEL_KEY", "dummy");
            command.args(["exec", "--sandbox", "danger-full-access", PROMPT]);
        }
        Host::Gemini => {
            let settings = json!({
                "general": {"enableAutoUpdate": false},
                "privacy": {"usageStatisticsEnabled": false},
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "tools": {"useRipgrep": false},
            });
            sandbox.write("../.gemini/settings.json", settings.to_string());
            sandbox.write(
                "../.gemini/trustedFolders.json",
                sandbox.fill(r#"{"{repo}": "TRUST_FOLDER"}"#),
            );
            command.arg(package(".bin/gemini")).args([
                "-m",
                "gemini-2.5-flash",
                "--approval-mode",
                "yolo",
                "-p",
                PROMPT,
            ]);
            command
                .env("GOOGLE_GEMINI_BASE_URL", url)
                .env("GEMINI_API_KEY", "dummy")
                .env("GEMINI_CLI_NO_RELAUNCH", "true");
        }
        Host::Copilot => {
            command
                .arg(package("@github/copilot-linux-ARCH/copilot"))
                .args(["-p", PROMPT, "--yolo"]);
            command
                .env("COPILOT_PROVIDER_BASE_URL", format!("{url}/v1"))
                .env("COPILOT_PROVIDER_API_KEY", "dummy");
            command.env("COPILOT_MODEL", "claude-sonnet-4.5").env("COPILOT_OFFLINE", "true");
            command
                .env("COPILOT_AUTO_UPDATE", "false")
                .env("GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS", "true");
            // It unpacks itself there, once for all tests.
            command.env("XDG_CACHE_HOME", tool("hosts").join("cache"));
        }
        Host::OpenCode => {
            let options = json!({"baseURL": format!("{url}/v1"), "apiKey": "dummy"});
            let provider = json!({
                "npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}
            });
            let config = json!({
                "model": "s/m", "enabled_providers": ["s"], "share": "disabled",
                "provider": {"s": provider}
            });
            command.arg(package("opencode-linux-ARCH/bin/opencode")).args(["run", PROMPT]);
            command
                .env("OPENCODE_CONFIG_CONTENT", config.to_string())
                .env("npm_config_offline", "true");
            let switches = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"];
            command.envs(switches.map(|name| (format!("OPENCODE_DISABLE_{name}"), "1")));
        }
        Host::Cursor => panic!("Cursor cannot be pointed at a local model"),
    }
    command
}

/// Codex's record of trust in the hooks, by the digests that `doctor` expects. A real run proves
/// those right.
pub fn codex_hook_trust(sandbox: &Sandbox) -> String {
    let hooks = firegate::host::codex::trust_entries(&sandbox.repo.join(".codex/hooks.json"));
    hooks
        .iter()
        .map(|(key, digest)| format!("[hooks.state.{key:?}]\ntrusted_hash = {digest:?}\n"))
        .collect()
}

fn codex_config(sandbox: &Sandbox, url: &str) -> String {
    let trusted = codex_hook_trust(sandbox);
    format!(
        r#"model = "gpt-5.5"
model_provider = "s"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false
[model_providers.s]
name = "s"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "MODEL_KEY"
[projects.{:?}]
trust_level = "trusted"
{trusted}"#,
        sandbox.repo
    )
}
