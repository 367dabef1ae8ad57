//! Every rule and collateral mapping, built in or a team's own.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::coloured::Coloured;
use crate::model::{Layer, Verdict, named_enum, text};
use crate::policy::{Collateral, PACK_ENTRIES, Policy, Rule, Subject};
use crate::report::{FAINT, Report, STRONG};

/// A rule or a mapping, with its examples.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum Definition {
    Rule(Box<Rule>),
    Collateral(Box<Collateral>),
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Listed {
    pub id: String,
    pub subject: Subject,
    pub layer: Layer,
    /// The built-in pack that it belongs to.
    pub pack: Option<&'static str>,
    /// False if it is switched off, or its pack is not switched on.
    pub on: bool,
    pub definition: Definition,
}

/// All rules and collateral mappings.
#[derive(Serialize, JsonSchema)]
pub struct RuleList {
    kind: RuleListKind,
    pub(super) rules: Vec<Listed>,
}

named_enum! {
    pub enum RuleListKind { Rules }
}

pub fn list(policy: &Policy) -> RuleList {
    let built_in = PACK_ENTRIES.iter().map(|entry| {
        let examples = entry.examples();
        let definition = match entry.subject {
            Subject::Collateral => {
                Definition::Collateral(Box::new(Collateral { examples, ..entry.parse() }))
            }
            _ => Definition::Rule(Box::new(Rule { examples, ..entry.parse() })),
        };
        Listed { pack: Some(entry.pack), on: policy.is_on(entry), ..Listed::of(definition) }
    });
    let own_rules = policy.settings.rule.iter().cloned().map(Box::new).map(Definition::Rule);
    let own_mappings =
        policy.settings.collateral.iter().cloned().map(Box::new).map(Definition::Collateral);
    RuleList {
        kind: RuleListKind::Rules,
        rules: built_in.chain(own_rules.chain(own_mappings).map(Listed::of)).collect(),
    }
}

impl Listed {
    fn of(definition: Definition) -> Self {
        let (id, subject, layer) = match &definition {
            Definition::Rule(rule) => (rule.id.clone(), rule.subject(), rule.layer),
            Definition::Collateral(mapping) => {
                (mapping.id.clone(), Subject::Collateral, mapping.layer)
            }
        };
        Self { id, subject, layer, pack: None, on: true, definition }
    }
}

impl fmt::Display for RuleList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.rules.iter().map(|listed| listed.id.len()).max().unwrap_or(0);
        for group in self.rules.chunk_by(|a, b| (a.layer, a.pack) == (b.layer, b.pack)) {
            let pack = group[0].pack.map(|pack| format!(" pack {pack}")).unwrap_or_default();
            writeln!(f, "{STRONG}{}{pack}{STRONG:#}", group[0].layer)?;
            for listed in group {
                let (verdict, about) = match &listed.definition {
                    Definition::Rule(rule) => (rule.verdict, &rule.message),
                    Definition::Collateral(mapping) => {
                        (Verdict::Allow, mapping.examples.matches.first().unwrap_or(&mapping.id))
                    }
                };
                let state = if listed.on {
                    Coloured(verdict).to_string()
                } else {
                    format!("{FAINT}off  {FAINT:#}")
                };
                writeln!(
                    f,
                    "  {state} {:width$}  {}",
                    text::plain(&listed.id),
                    text::plain(about)
                )?;
            }
        }
        Ok(())
    }
}

impl Report for RuleList {}
