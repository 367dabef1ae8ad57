//! The rule language that the built-in packs and a team's own rules share.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{LineRegex, RulePath, Subject, commands};
use crate::model::{Act, Finding, Layer, Pattern, Verdict};

/// Stops a command, a path, a changed line or an oversized fire.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The name in denials, in the audit log and in `[rules] off`.
    pub id: String,
    /// A program and the words that follow it, such as `terraform apply`. It matches the parsed
    /// command, through wrappers and with options anywhere. A word may hold `*`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// Several of these. `a|b` stands for either word, the words after `...` may stand anywhere,
    /// and `!word` must be missing. They may be given beside `act`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<String>,
    /// Words such as `--dry-run`, with any of which none of the rule's commands matches.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spared_by: Vec<String>,
    /// A deed that firegate recognises in any spelling.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub act: Option<Act>,
    /// Files, directories or globs, relative to the repository's root or starting with `~/`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<Pattern>,
    /// File names, in any directory. They may hold `*` and `{a,b}`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<Pattern>,
    /// Paths that the rule leaves alone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub except: Vec<Pattern>,
    /// What a path rule stops. The default is `write` and `delete`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub on: Vec<Access>,
    /// The path rule holds only for a file that has one of these texts near its start. With
    /// `ignored`, either will do.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub holding: Vec<String>,
    /// The path rule leaves files of these names alone while they hold only certificates and
    /// public keys.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub public: Vec<Pattern>,
    /// The path rule leaves files of these names alone if the base tracks them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shared: Vec<Pattern>,
    /// A person can lift the path rule for one file and fire, by naming that very file. With no
    /// fire it asks.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub working: bool,
    /// The path rule holds only for what git ignores.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ignored: bool,
    /// The path rule holds only against deleting or overwriting a file that neither git nor a save
    /// can give back, and that no agent made.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub only_copy: bool,
    /// A regular expression that no added line may match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub added: Option<LineRegex>,
    /// A regular expression; a change may not leave a file with fewer lines that match it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub removed: Option<LineRegex>,
    /// A regular expression for matches of `added` or `removed` that do not count after all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unless: Option<LineRegex>,
    /// A regular expression that must match where a line of `added` is joined with the one after
    /// it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub with_next: Option<LineRegex>,
    /// Plain texts, at least one of which is in any line that matches. A file with none of them is
    /// not searched, which is quicker.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keywords: Vec<String>,
    /// The most files that a fire may change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_files: Option<usize>,
    /// The most lines that a fire may add and remove.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_lines: Option<usize>,
    #[serde(default)]
    pub binds: AppliesTo,
    /// `deny` or `ask`.
    #[serde(default = "deny")]
    #[schemars(extend("enum" = ["deny", "ask"]))]
    pub verdict: Verdict,
    /// Why, and what to do instead.
    #[serde(default)]
    pub message: String,
    #[serde(default, skip_serializing_if = "Examples::is_empty")]
    pub examples: Examples,
    #[serde(skip)]
    pub layer: Layer,
}

fn deny() -> Verdict {
    Verdict::Deny
}

/// A way to touch a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    Read,
    /// Any write, and committing the file.
    Write,
    /// A write by an edit tool or a patch, as against one by a program.
    Edit,
    Delete,
    /// Deleting a file that git does not track, and so cannot give back.
    Destroy,
}

/// Whom a rule holds for, from the fewest to the most.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum AppliesTo {
    /// Only work under an armed scope.
    Fires,
    /// Every tool call, and every commit or diff under a scope.
    #[default]
    Agents,
    /// People's commits and pushes too.
    Everyone,
}

/// Commands, paths or lines that `firegate policy test` tries against a rule.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Examples {
    /// Each must match.
    pub matches: Vec<String>,
    /// None may match.
    pub passes: Vec<String>,
}

impl Examples {
    pub fn is_empty(&self) -> bool {
        self.matches.is_empty() && self.passes.is_empty()
    }
}

/// Lifts one rule on some paths: the way out of a false alarm.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    /// The rule's id.
    pub rule: String,
    pub paths: Vec<Pattern>,
    /// Why, for whoever reads the config later.
    #[serde(default)]
    pub reason: String,
    /// Each path is one file, and lifts nothing in a directory of that name.
    #[serde(default, rename = "exact", skip_serializing_if = "std::ops::Not::not")]
    pub is_exact: bool,
    #[serde(skip)]
    pub layer: Layer,
}

impl Waiver {
    pub fn lifts(&self, rule: &Rule, at: &RulePath<'_>) -> bool {
        let is_it =
            |entry: &Pattern| entry.single_path().is_some_and(|path| at.case.same(&path, at.path));
        self.rule == rule.id
            && if self.is_exact { self.paths.iter().any(is_it) } else { at.is_in(&self.paths) }
    }
}

impl Rule {
    pub fn subject(&self) -> Subject {
        Subject::of_rule(|key| match key {
            "act" => self.act.is_some(),
            "command" => self.command.is_some(),
            "commands" => !self.commands.is_empty(),
            "added" => self.added.is_some(),
            "removed" => self.removed.is_some(),
            "max_files" => self.max_files.is_some(),
            "max_lines" => self.max_lines.is_some(),
            "only_copy" => self.only_copy,
            _ => false,
        })
    }

    /// The key at fault and what is wrong with it, if the rule makes no sense.
    pub fn fault(&self) -> Option<(&'static str, String)> {
        let has_paths = !self.paths.is_empty() || !self.names.is_empty();
        let has_lines = self.added.is_some() || self.removed.is_some();
        let has_budget = self.max_files.is_some() || self.max_lines.is_some();
        let subjects = [
            self.patterns().next().is_some() || self.act.is_some(),
            has_paths || has_lines,
            has_budget,
        ];
        let mut regexes = [
            ("added", &self.added),
            ("removed", &self.removed),
            ("unless", &self.unless),
            ("with_next", &self.with_next),
        ]
        .into_iter();
        let fault = |key, text: &str| Some((key, text.to_owned()));
        if self.id.is_empty() || !self.id.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
        {
            fault("id", "an id is made of letters, digits, dots, dashes and underscores")
        } else if subjects.iter().filter(|given| **given).count() != 1 {
            fault(
                "id",
                "give a rule one of `command`, `paths`, `added` (with optional `paths`) or a \
                 budget",
            )
        } else if self
            .patterns()
            .any(|words| shlex::split(words).is_none_or(|words| words.is_empty()))
        {
            let key = if self.command.is_some() { "command" } else { "commands" };
            fault(key, "write a program and the words after it, as in \"terraform apply\"")
        } else if self.names.iter().any(|name| name.as_str().contains('/')) {
            fault("names", "a name holds no slash: use `paths`")
        } else if !self.verdict.stops() {
            fault(
                "verdict",
                "a rule says \"deny\" or \"ask\"; to pre-approve a command, list it under \
                 [routine]",
            )
        } else {
            regexes.find_map(|(key, regex)| fault(key, regex.as_ref()?.fault()?))
        }
    }

    fn patterns(&self) -> impl Iterator<Item = &String> {
        self.command.iter().chain(&self.commands)
    }

    /// Whether `argv` is one of the rule's commands.
    pub fn names_command(&self, argv: &[String]) -> bool {
        self.patterns().any(|pattern| commands::matches(pattern, argv))
            && !self.spared_by.iter().any(|word| commands::is_spared(word, &argv[1..]))
    }

    pub fn stops(&self, access: Access) -> bool {
        let on = if self.on.is_empty() { &[Access::Write, Access::Delete][..] } else { &self.on };
        on.contains(&access)
            || (access == Access::Edit && on.contains(&Access::Write))
            || (access == Access::Destroy && on.contains(&Access::Delete))
    }

    /// Whether the rule is about the file at `rule_path`. One that lists no path is about all.
    pub fn covers(&self, rule_path: &RulePath<'_>) -> bool {
        let listed = (self.paths.is_empty() && self.names.is_empty())
            || self.names.iter().any(|wanted| wanted.matches(rule_path.name(), rule_path.case))
            || rule_path.is_in(&self.paths);
        listed && !rule_path.is_in(&self.except)
    }

    /// Whether the rule's `paths` name the directory at `rule_path` or, unless it is only searched,
    /// something in it.
    pub fn covers_dir(&self, rule_path: &RulePath<'_>, access: Access) -> bool {
        (rule_path.is_in(&self.paths)
            || (access != Access::Read && rule_path.leads_to(&self.paths)))
            && !rule_path.is_in(&self.except)
    }

    /// False only if no line of `text` can match `regex`, which is one of this rule's.
    pub fn might_match(&self, regex: &LineRegex, text: &[u8]) -> bool {
        if self.keywords.is_empty() {
            return regex.might_match(text);
        }
        self.keywords.iter().any(|keyword| memchr::memmem::find(text, keyword.as_bytes()).is_some())
    }

    pub fn finding(&self, subject: impl Into<String>) -> Finding {
        let message = if self.message.is_empty() {
            "The policy stops this. Ask a person."
        } else {
            &self.message
        };
        Finding::new(self.verdict, &self.id, subject, message).from_layer(self.layer)
    }
}
