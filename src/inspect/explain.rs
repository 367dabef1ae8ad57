//! Why a command or a path gets its verdict.

use std::fmt;
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::Coloured;
use crate::gate::pre_tool;
use crate::model::{
    Action, Call, Content, Decision, Effect, Extent, Finding, Verdict, Writer, text,
};
use crate::report::{FAINT, Report, STRONG};

/// The effects of a call, each with the rule that decided it.
#[derive(Serialize, JsonSchema)]
pub struct Explanation {
    /// Always `explanation`.
    kind: &'static str,
    /// The strictest of the effects' verdicts.
    verdict: Verdict,
    effects: Vec<Explained>,
}

#[derive(Serialize, JsonSchema)]
struct Explained {
    /// `read`, `write`, `delete`, `push`, `run`, `unknown` and so on.
    effect: &'static str,
    /// The part of the command that has it.
    source: String,
    #[serde(flatten)]
    finding: Finding,
}

pub fn command(script: &str, dir: &Path) -> anyhow::Result<Explanation> {
    explain(dir, "explain", Action::Shell { script: script.to_owned(), dir: dir.to_owned() })
}

/// An edit tool's write to `path`, with content that is not known.
pub fn path(path: &Path, dir: &Path) -> anyhow::Result<Explanation> {
    let write = Effect::Write {
        path: dir.join(path),
        extent: Extent::File,
        content: Content::Unknown,
        by: Writer::Tool,
    };
    explain(dir, "an edit tool", Action::Direct(write))
}

fn explain(dir: &Path, tool: &str, action: Action) -> anyhow::Result<Explanation> {
    let call =
        Call { tool: tool.into(), cwd: dir.to_owned(), actions: vec![action], ..Call::default() };
    let examined = pre_tool::examine(&call)?;
    let verdict =
        Decision::of(examined.findings.iter().map(|(_, finding)| finding.clone()).collect())
            .verdict;
    let effects = examined.findings.into_iter().map(|(index, finding)| {
        let step = &examined.steps[index];
        Explained { effect: name(&step.effect), source: step.source.clone(), finding }
    });
    Ok(Explanation { kind: "explanation", verdict, effects: effects.collect() })
}

fn name(effect: &Effect) -> &'static str {
    match effect {
        Effect::Read(_) => "read",
        Effect::List(_) => "list",
        Effect::Write { .. } => "write",
        Effect::Delete { .. } | Effect::DeleteBranch { .. } => "delete",
        Effect::MakeDir(_) => "mkdir",
        Effect::Restore { .. } => "restore",
        Effect::Stage { .. } => "stage",
        Effect::Push(_) => "push",
        Effect::Act(_) | Effect::Control(_) => "act",
        Effect::Run { .. } => "run",
        Effect::Unknown(_) => "unknown",
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for part in self.effects.chunk_by(|a, b| a.source == b.source) {
            writeln!(f, "{STRONG}{}{STRONG:#}", text::plain(&part[0].source))?;
            for Explained { effect, finding, .. } in part {
                let (subject, rule) = (text::plain(&finding.subject), text::plain(&finding.rule));
                writeln!(
                    f,
                    "  {} {effect:7} {subject}  {FAINT}{rule} ({}){FAINT:#}",
                    Coloured(finding.verdict),
                    finding.layer
                )?;
                if finding.verdict != Verdict::Allow {
                    writeln!(f, "        {}", text::plain(&finding.message))?;
                }
            }
        }
        write!(f, "verdict: {STRONG}{}{STRONG:#}", self.verdict)
    }
}

impl Report for Explanation {}
