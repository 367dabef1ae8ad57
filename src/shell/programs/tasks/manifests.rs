//! Tasks defined in `package.json`, `deno.json`, `composer.json` and `mise.toml`.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::request::Request;
use crate::shell::table::TaskFile;

#[derive(Default, Deserialize)]
struct Manifest {
    #[serde(default, alias = "tasks")]
    scripts: Map<String, Value>,
}

/// The lines for a shell that `request` runs, with `"$@"` where its arguments go.
pub fn lines(kind: TaskFile, text: &str, request: &Request) -> Vec<String> {
    let manifest: Option<Manifest> = match kind {
        TaskFile::Mise => toml::from_str(text).ok(),
        _ => serde_json::from_str(text).ok(),
    };
    let scripts = manifest.unwrap_or_default().scripts;
    let of = |name: String| scripts.get(&name).map(|task| body(kind, task)).unwrap_or_default();
    let mut lines = Vec::new();
    for name in &request.names {
        let mut own = of((*name).to_owned());
        if own.is_empty() && kind == TaskFile::Package {
            // `pnpm prisma ...` and `yarn prisma ...` start an installed program.
            own.extend(shlex::try_quote(name).map(String::from));
        }
        if let Some(last) = own.last_mut().filter(|_| !request.arguments.is_empty()) {
            *last = format!("{} \"$@\"", last.trim_end());
        }
        if kind == TaskFile::Package {
            own = [of(format!("pre{name}")), own, of(format!("post{name}"))].concat();
        }
        lines.extend(own);
    }
    lines
}

fn body(kind: TaskFile, task: &Value) -> Vec<String> {
    match task {
        // In Composer `@php x` runs PHP, and `@name` another script.
        Value::String(line) if kind == TaskFile::Composer && line.starts_with('@') => {
            let runner = if line.starts_with("@php ") { "" } else { "composer run " };
            vec![format!("{runner}{}", &line[1..])]
        }
        Value::String(line) => vec![line.clone()],
        Value::Array(lines) => lines.iter().flat_map(|line| body(kind, line)).collect(),
        // A task with its own `dir` is skipped: that may be a template, so its paths are unknown.
        Value::Object(keys) if !keys.contains_key("dir") => {
            let runner = if kind == TaskFile::Mise { "mise run" } else { "deno task" };
            let under = |names: [&str; 2]| {
                let values = names.into_iter().filter_map(|name| keys.get(name));
                values.flat_map(|value| body(kind, value)).collect::<Vec<_>>()
            };
            let needed = under(["depends", "dependencies"]).into_iter();
            needed.map(|name| format!("{runner} {name}")).chain(under(["run", "command"])).collect()
        }
        _ => Vec::new(),
    }
}
