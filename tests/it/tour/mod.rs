//! What each subcommand prints. Read `snapshots/` to see the product.
//!
//! A tour runs the same steps in two sandboxes, one as text and one as JSON. A step's snapshot
//! holds both, with their streams and exit codes, and the JSON must fit the subcommand's schema.
//! After a change of wording, run `INSTA_UPDATE=always cargo test tour` and read the diff.

mod steps;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{Ran, Sandbox};

/// A longer output is only more of the same.
const MOST_LINES: usize = 80;

/// What differs from one run to the next.
const VARYING: &[(&str, &str)] = &[
    (r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?Z?", "[time]"),
    (r"\d{8}T\d{6}[-\w]*", "[time]"),
    (r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "[id]"),
    (r"\b([0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{32}|[0-9a-f]{12}|[0-9a-f]{7,8})\b", "[hash]"),
    (r"\b\d+(\.\d+)? ?(ms|s|seconds?)\b", "[duration]"),
    (r#"("\w*([sS]econds|Ms|[mM]illis\w*)": )[\d.]+"#, "${1}[duration]"),
    (r#"(the kernel can hold scripts|scripts keep their prompt)[^"\n]*"#, "[by the kernel]"),
    (r"git \d+\.\d+[\w.]*", "git [version]"),
];

struct Tour<'a> {
    /// For text, then for JSON.
    sandboxes: [&'a Sandbox; 2],
    environments: [Vec<(&'static str, String)>; 2],
}

impl Tour<'_> {
    fn sh(&self, script: &str) {
        for sandbox in self.sandboxes {
            sandbox.sh(script);
        }
    }

    /// Runs `firegate ARGUMENTS`. `name` is the report's schema, and after a `+` what is shown.
    #[track_caller]
    fn show(&self, name: &str, arguments: &str) {
        self.show_in(".", name, arguments);
    }

    #[track_caller]
    fn show_in(&self, dir: &str, name: &str, arguments: &str) {
        let mut shown = String::new();
        for (at, format) in ["text", "json"].into_iter().enumerate() {
            let sandbox = self.sandboxes[at];
            let line = format!("firegate {arguments} --format {format}");
            let mut bash = sandbox.command("bash");
            let script = format!("cd {dir}; {line}");
            let mut ran =
                Ran::of(bash.envs(self.environments[at].clone()).args(["-c", &script]), b"");
            if format == "json" {
                assert_fits(name.split('+').next().unwrap(), &ran.json());
                ran.stdout = format!("{:#}", ran.json());
            }
            if let Some((end, _)) = ran.stdout.match_indices('\n').nth(MOST_LINES) {
                ran.stdout.replace_range(end.., "\n[cut]");
            }
            let bin = Path::new(crate::support::BINARY).parent().unwrap().to_str().unwrap();
            let output =
                ran.to_string().replace(sandbox.root.to_str().unwrap(), "").replace(bin, "/bin");
            shown += &format!("$ {line}\n{output}\n");
        }
        let mut settings = insta::Settings::clone_current();
        settings.set_filters(VARYING.iter().copied());
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.bind(|| insta::assert_snapshot!(name, shown));
    }
}

#[track_caller]
fn assert_fits(name: &str, report: &Value) {
    let (_, schema) = firegate::cli::schemas().into_iter().find(|(file, _)| file == name).unwrap();
    jsonschema::validate(schema.as_value(), report)
        .unwrap_or_else(|fault| panic!("{name}: {fault}"));
}

#[test]
fn every_report_is_on_a_tour() {
    let snapshots = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/tour/snapshots"));
    let names = snapshots.unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let shown: BTreeSet<_> =
        names.map(|name| name.split(['+', '.']).next().unwrap().to_owned()).collect();
    let schemas = firegate::cli::schemas().into_iter().map(|(name, _)| name);
    let reports = schemas.filter(|name| {
        !["config", "webhook-event"].contains(&name.as_str()) && !name.starts_with("state-")
    });
    assert_eq!(shown, reports.collect());
}
