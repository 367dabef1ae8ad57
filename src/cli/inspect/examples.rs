//! Trying each rule on the examples that it carries.

use std::fmt;

use anyhow::Context;
use schemars::JsonSchema;
use serde::Serialize;
use tempfile::TempDir;

use super::rules::{self, Definition};
use crate::check::before_call;
use crate::check::before_call::Examination;
use crate::engine::examples as trials;
use crate::git::Layout;
use crate::model::{Action, Call, Effect, Timestamp, named_enum, text};
use crate::policy::{Policy, Rule, Source, Subject};
use crate::report::{BAD, GOOD, Report};
use crate::scope::Scope;
use crate::store::{BaseAtArming, Fire, ScopeSource, Store};

/// The outcome of `policy test`.
#[derive(Serialize, JsonSchema)]
pub struct TestRun {
    kind: TestRunKind,
    /// The rules and mappings that had examples.
    rules: usize,
    examples: usize,
    failures: Vec<Failure>,
}

named_enum! {
    pub enum TestRunKind { Ok, ExamplesFailed }
}

#[derive(Serialize, JsonSchema)]
struct Failure {
    rule: String,
    example: String,
    /// What is wrong.
    problem: String,
}

impl TestRun {
    pub fn passed(&self) -> bool {
        self.failures.is_empty()
    }
}

/// Tries the examples of every rule that `policy`, made from `project`, knows. Commands are never
/// run.
pub fn run(policy: &Policy, project: Option<Source>) -> anyhow::Result<TestRun> {
    let scratch = ScratchRepo::new(project)
        .context("cannot make a scratch repository to show commands to")?;
    let mut run = TestRun { kind: TestRunKind::Ok, rules: 0, examples: 0, failures: Vec::new() };
    // A deed whose rule is off is not recognised at all, so its examples cannot be tried.
    for listed in rules::list(policy)
        .rules
        .iter()
        .filter(|listed| listed.on || listed.subject != Subject::Act)
    {
        let examples = match &listed.definition {
            Definition::Rule(rule) => &rule.examples,
            Definition::Collateral(mapping) => &mapping.examples,
        };
        run.rules += usize::from(!examples.is_empty());
        for (examples, wanted) in [(&examples.matches, true), (&examples.passes, false)] {
            for example in examples {
                run.examples += 1;
                let matched = match &listed.definition {
                    Definition::Rule(rule)
                        if matches!(listed.subject, Subject::Act | Subject::Command) =>
                    {
                        scratch.show(example).map(|examined| stops(rule, policy, &examined))
                    }
                    Definition::Rule(rule) => trials::try_rule(rule, example),
                    Definition::Collateral(mapping) => trials::try_collateral(mapping, example),
                };
                let problem = match matched {
                    Ok(matched) if matched == wanted => continue,
                    Ok(true) => "it matches, but must not".into(),
                    Ok(false) => "it must match, but does not".into(),
                    Err(error) => format!("{error:#}"),
                };
                run.kind = TestRunKind::ExamplesFailed;
                run.failures.push(Failure {
                    rule: listed.id.clone(),
                    example: example.clone(),
                    problem,
                });
            }
        }
    }
    Ok(run)
}

fn stops(rule: &Rule, policy: &Policy, examined: &Examination) -> bool {
    let is_named =
        |effect: &Effect| matches!(effect, Effect::Run { argv, .. } if rule.names_command(argv));
    let on_same_deed = policy.rules(Subject::Act).filter(|other| other.act == rule.act);
    let has_found = |other: &Rule| {
        let mut findings = examined.findings.iter();
        findings.any(|(_, finding)| finding.rule == other.id && finding.layer == other.layer)
    };
    examined.steps.iter().any(|step| is_named(&step.effect))
        || on_same_deed.chain([rule]).any(has_found)
}

/// A scratch repository under a fire, on the pushed branch `topic`, which has left `main` behind.
struct ScratchRepo {
    layout: Layout,
    _dir: TempDir,
}

impl ScratchRepo {
    fn new(policy: Option<Source>) -> anyhow::Result<Self> {
        let dir = tempfile::tempdir()?;
        let root = dir.path().canonicalize()?;
        let layout = Layout::init_example(&root)?;
        let fire = Fire {
            issue: "example".parse().map_err(anyhow::Error::msg)?,
            armed_at: Timestamp::now(),
            worktree: root,
            branch: Some("topic".into()),
            base: BaseAtArming { name: "main".into(), commit: None },
            start: None,
            snapshot: None,
            scope: Scope::new(vec!["**".parse()?], Vec::new()),
            source: ScopeSource { name: String::new(), digest: String::new() },
            widenings: Vec::new(),
            waivers: Vec::new(),
            read_only: false,
            unattended: false,
            is_of_session: false,
            policy,
            ended: None,
        };
        Store::of(&layout)?.save_fire(&layout, &fire)?;
        Ok(Self { layout, _dir: dir })
    }

    fn show(&self, script: &str) -> anyhow::Result<Examination> {
        let dir = self.layout.root.clone();
        let actions = vec![Action::Shell { script: script.to_owned(), dir: dir.clone() }];
        before_call::examine(&Call { cwd: dir, actions, ..Call::default() })
    }
}

impl fmt::Display for TestRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.findings().iter().try_for_each(|finding| writeln!(f, "{finding}"))?;
        let examples = text::counted(self.examples, "example");
        let rules = text::counted(self.rules, "rule");
        match self.failures.len() {
            0 => write!(f, "{GOOD}ok{GOOD:#}: {examples} of {rules}"),
            failed => write!(f, "{BAD}failed{BAD:#}: {failed} of {examples}"),
        }
    }
}

impl Report for TestRun {
    fn findings(&self) -> Vec<String> {
        let line = |Failure { rule, example, problem }: &Failure| {
            text::plain(&format!("{rule}: {example:?}: {problem}")).into_owned()
        };
        self.failures.iter().map(line).collect()
    }
}
