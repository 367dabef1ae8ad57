//! Why a command or a path gets its verdict.

use std::fmt;
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::coloured::Coloured;
use crate::check::before_call;
use crate::model::{
    Action, Call, Content, Decision, Effect, Extent, Finding, Verdict, Writer, named_enum, text,
};
use crate::report::{FAINT, Report, STRONG};

/// The effects of a call, each with the rule that decided it.
#[derive(Serialize, JsonSchema)]
pub struct Explanation {
    kind: ExplanationKind,
    /// The strictest of the effects' verdicts.
    verdict: Verdict,
    effects: Vec<Explained>,
}

named_enum! {
    pub enum ExplanationKind { Explanation }
}

#[derive(Serialize, JsonSchema)]
struct Explained {
    effect: EffectName,
    /// The part of the command that has it.
    source: String,
    #[serde(flatten)]
    finding: Finding,
}

named_enum! {
    pub enum EffectName {
        Read, List, Write, Delete, Mkdir, Restore, Stage, Push, Act, Run, Unknown
    }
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
    let examined = before_call::examine(&call)?;
    let verdict =
        Decision::of(examined.findings.iter().map(|(_, finding)| finding.clone()).collect())
            .verdict;
    let effects = examined.findings.into_iter().map(|(index, finding)| {
        let step = &examined.steps[index];
        Explained { effect: name(&step.effect), source: step.source.clone(), finding }
    });
    Ok(Explanation { kind: ExplanationKind::Explanation, verdict, effects: effects.collect() })
}

fn name(effect: &Effect) -> EffectName {
    match effect {
        Effect::Read(_) | Effect::Search(_) => EffectName::Read,
        Effect::List(_) => EffectName::List,
        Effect::Write { .. } | Effect::Rewrite(_) => EffectName::Write,
        Effect::Delete { .. } | Effect::DeleteBranch { .. } => EffectName::Delete,
        Effect::MakeDir(_) => EffectName::Mkdir,
        Effect::Restore { .. } | Effect::Stash { .. } => EffectName::Restore,
        Effect::Stage { .. } => EffectName::Stage,
        Effect::Push(_) => EffectName::Push,
        Effect::Act(_) | Effect::Discard { .. } | Effect::Control(_) => EffectName::Act,
        Effect::Run { .. } | Effect::Suspected(..) => EffectName::Run,
        Effect::Unknown(..) | Effect::Unconfinable => EffectName::Unknown,
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for part in self.effects.chunk_by(|a, b| a.source == b.source) {
            writeln!(f, "{STRONG}{}{STRONG:#}", text::plain(&part[0].source))?;
            for Explained { effect, finding, .. } in part {
                let subject = text::plain(&finding.subject);
                let rule = text::plain(&finding.rule);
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
