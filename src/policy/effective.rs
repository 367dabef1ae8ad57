//! The policy in force, once its layers are merged.

use std::sync::OnceLock;

use anyhow::bail;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    AppliesTo, Collateral, PACK_ENTRIES, PackEntry, Rule, RulePath, Settings, Subject, commands,
};
use crate::model::{Act, Case, Finding, Layer, name_matches, strictest};

/// One config file, as it was read.
#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Source {
    pub layer: Layer,
    /// Where it came from, for messages.
    pub origin: String,
    pub content: Value,
}

impl Source {
    /// The value at a dotted key such as `git.protected`.
    pub fn get(&self, key: &str) -> Option<&Value> {
        key.split('.').try_fold(&self.content, |value, name| value.get(name))
    }
}

/// The built-in packs with the user's and the project's config on top.
#[derive(Debug, Default)]
pub struct Policy {
    /// Its rules, mappings and waivers are those of the config files; each knows its layer.
    pub settings: Settings,
    /// The project's keys that are left out until `firegate trust`, such as `gate` or
    /// `tracker.api_url`.
    pub untrusted: Vec<&'static str>,
    /// How many of `[routine] commands` are the user's; the project's follow them.
    users_routine: usize,
    /// One slot for each of [`PACK_ENTRIES`].
    parsed_collateral: OnceLock<Vec<OnceLock<Box<Collateral>>>>,
    /// Likewise.
    parsed_rules: OnceLock<Vec<OnceLock<Box<Rule>>>>,
}

impl Policy {
    pub fn new(settings: Settings, untrusted: Vec<&'static str>, users_routine: usize) -> Self {
        Self { settings, untrusted, users_routine, ..Self::default() }
    }

    /// The layer of the entry at `index` in `[routine] commands`.
    pub fn routine_layer(&self, index: usize) -> Layer {
        if index < self.users_routine { Layer::User } else { Layer::Project }
    }

    pub fn is_on(&self, entry: &PackEntry) -> bool {
        let rules = &self.settings.rules;
        (!entry.optional
            || rules.packs.iter().any(|pack| pack == entry.pack || pack == entry.comes_with))
            && !rules.off.iter().any(|id| id == entry.id)
    }

    /// The built-in rules in force that `is_wanted` picks. Only those are parsed.
    fn built_in(&self, is_wanted: impl Fn(&PackEntry) -> bool) -> impl Iterator<Item = &Rule> {
        let parsed = self
            .parsed_rules
            .get_or_init(|| PACK_ENTRIES.iter().map(|_| OnceLock::new()).collect());
        let entries = PACK_ENTRIES.iter().zip(parsed);
        entries
            .filter(move |(entry, _)| is_wanted(entry) && self.is_on(entry))
            .map(|(entry, parsed)| &**parsed.get_or_init(|| Box::new(entry.parse())))
    }

    fn configured(&self, subject: Subject) -> impl Iterator<Item = &Rule> {
        self.settings.rule.iter().filter(move |rule| rule.subject() == subject)
    }

    /// The rules in force on one subject, the built-in ones first.
    pub fn rules(&self, subject: Subject) -> impl Iterator<Item = &Rule> {
        self.built_in(move |entry| entry.subject == subject).chain(self.configured(subject))
    }

    /// The rules on paths that cover the file at `at`, the built-in ones first.
    pub fn rules_on_file(&self, at: &RulePath<'_>) -> impl Iterator<Item = &Rule> {
        let might_cover = |entry: &PackEntry| {
            entry.subject == Subject::Path && entry.hints.lines().any(|hint| at.might_match(hint))
        };
        let rules = self.built_in(might_cover).chain(self.configured(Subject::Path));
        rules.filter(|rule| rule.covers(at))
    }

    /// The built-in rules that name `argv`.
    pub fn built_in_on_command(&self, argv: &[String]) -> impl Iterator<Item = &Rule> {
        let is_about_program = |entry: &PackEntry| {
            matches!(entry.subject, Subject::Act | Subject::Command)
                && argv.first().is_some_and(|program| commands::names_program(entry.hints, program))
        };
        self.built_in(is_about_program).filter(|rule| rule.names_command(argv))
    }

    /// The strictest rule's finding on a deed; `None` if no rule in force names it.
    pub fn on_act(&self, act: Act, actor: AppliesTo, subject: &str) -> Option<Finding> {
        let rules =
            self.rules(Subject::Act).filter(|rule| rule.act == Some(act) && rule.binds >= actor);
        strictest(rules, |rule| rule.verdict).map(|rule| rule.finding(subject))
    }

    /// The mappings that may be about `path`. A built-in one is parsed only if the path holds one
    /// of its hints.
    pub fn collateral_for<'p>(
        &'p self,
        path: &str,
    ) -> impl Iterator<Item = &'p Collateral> + use<'p> {
        let path = path.to_ascii_lowercase();
        let parsed = self
            .parsed_collateral
            .get_or_init(|| PACK_ENTRIES.iter().map(|_| OnceLock::new()).collect());
        let entries = PACK_ENTRIES.iter().zip(parsed).filter(move |(entry, _)| {
            entry.subject == Subject::Collateral
                && entry.hints.split(' ').any(|hint| path.contains(hint))
                && self.is_on(entry)
        });
        entries
            .map(|(entry, parsed)| &**parsed.get_or_init(|| Box::new(entry.parse())))
            .chain(&self.settings.collateral)
    }

    /// Whether a waiver lifts `rule` at `rule_path`. A project cannot lift a user's rule.
    pub fn waives(&self, rule: &Rule, rule_path: &RulePath<'_>) -> bool {
        self.settings.waiver.iter().any(|waiver| {
            waiver.lifts(rule, rule_path)
                && (rule.layer != Layer::User || waiver.layer == Layer::User)
        })
    }

    /// Whether `branch` is protected, given the remote's default branch.
    pub fn protects(&self, branch: &str, remote_default: impl FnOnce() -> Option<String>) -> bool {
        self.settings
            .git
            .protected
            .iter()
            .any(|protected| name_matches(protected, branch, Case::Sensitive))
            || remote_default().is_some_and(|default| default == branch)
    }

    /// Fails if the project sets `key`, or a key in that table, and it is not trusted.
    pub fn require_trusted(&self, key: &str) -> anyhow::Result<()> {
        if let Some(key) = self.untrusted.iter().find(|untrusted| untrusted.starts_with(key)) {
            bail!(
                "`{key}` in .firegate.toml is not trusted yet: a person reads it and runs \
                 `firegate trust`"
            );
        }
        Ok(())
    }
}
