//! Mappings from a file that travels with a change to the paths that it belongs to.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Examples;
use crate::model::{Case, Layer, Pattern, Token, leading_group};

/// Files that may change because what they belong to is in scope.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Collateral {
    /// The name in reports and in `[rules] off`.
    pub id: String,
    /// The travelling files. `<name>` captures part of a file's name; any other `<word>` that
    /// stands between slashes captures any number of directories.
    pub paths: Vec<Template>,
    /// Those among them that do not travel by this mapping.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub except: Vec<Template>,
    /// What they belong to, with the captures filled in. One must be in scope; one that ends in a
    /// slash must be so as a whole directory.
    pub owners: Vec<Template>,
    /// Names of files, each with a text. The file travels only if one of them lies beside it and
    /// holds its text.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub beside: BTreeMap<String, String>,
    /// Only a new file travels.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub new_only: bool,
    /// The file travels only while the changed lines are this language's imports, re-exports,
    /// module declarations, comments or blank.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub barrel: Option<Barrel>,
    /// The file travels only while it keeps every line and gains one that holds one of these
    /// texts. A text must start a word; after `^` it must start the line, and after `*` it may
    /// stand anywhere.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gains: Vec<String>,
    /// No new line may hold one of these texts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub never_gains: Vec<String>,
    /// The file travels only by what it imports.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imports: Option<Imports>,
    /// The file travels only if it had one of these texts near its start before the change.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub holding: Vec<String>,
    /// The file may be written, and must be gone again by the commit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub temporary: bool,
    /// The file travels only if it was there before, and stays.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub existing_only: bool,
    /// Each example is a travelling file and a scope entry, as `tests/a.test.ts with src/a.ts`.
    #[serde(default, skip_serializing_if = "Examples::is_empty")]
    pub examples: Examples,
    #[serde(skip)]
    pub layer: Layer,
}

/// What a file must import to travel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Imports {
    /// Before the change, a module in scope that most of its neighbours do not import as well.
    InScope,
    /// A file in scope that is gone, and the change only mends those imports.
    Moved,
}

/// The language of a file that only gathers its neighbours' exports.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Barrel {
    JavaScript,
    Python,
    Rust,
}

/// A glob with `<captures>`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Template {
    text: String,
    #[serde(skip)]
    globs: OnceLock<Vec<String>>,
}

/// What each `<word>` of a template stood for.
type Captures<'a> = Vec<(&'a str, &'a str)>;

impl Collateral {
    /// The plain globs of what `path` would belong to; none if the mapping is not about it. One for
    /// a whole directory ends in a slash.
    pub fn owners_of(&self, path: &str, case: Case) -> Vec<String> {
        let captures: Vec<_> =
            self.paths.iter().flat_map(|template| template.captures(path, case)).collect();
        if !captures.is_empty() && fits(&self.except, path, case) {
            return Vec::new();
        }
        self.owners
            .iter()
            .flat_map(|owner| captures.iter().flat_map(|found| owner.fill(found)))
            .collect()
    }

    /// Whether the mapping is about `path`.
    pub fn covers(&self, path: &str, case: Case) -> bool {
        fits(&self.paths, path, case) && !fits(&self.except, path, case)
    }

    /// The key at fault and what is wrong with it, if the mapping makes no sense.
    pub fn fault(&self) -> Option<(&'static str, String)> {
        for (key, templates) in [("paths", &self.paths), ("owners", &self.owners)] {
            if templates.is_empty() {
                return Some((key, "list at least one pattern".into()));
            }
            if let Some(error) =
                templates.iter().find_map(|template| template.text.parse::<Pattern>().err())
            {
                return Some((key, error.to_string()));
            }
        }
        let mut wanted = self.owners.iter().flat_map(Template::words);
        let uncaptured =
            wanted.find(|word| !self.paths.iter().all(|path| path.text.contains(word)))?;
        Some(("owners", format!("{uncaptured} must appear in each of `paths` too")))
    }
}

impl Template {
    fn words(&self) -> impl Iterator<Item = &str> {
        self.text
            .match_indices('<')
            .filter_map(|(start, _)| Some(leading_word(&self.text[start..])?.0))
    }

    /// The template's plain globs. A pattern also means the directory of its name; a template does
    /// not.
    fn globs(&self) -> &[String] {
        self.globs.get_or_init(|| {
            let is_meant =
                |glob: &&String| self.text.ends_with(['/', '*']) || !glob.ends_with("**");
            let pattern = self.text.parse::<Pattern>();
            pattern.iter().flat_map(Pattern::globs).filter(is_meant).cloned().collect()
        })
    }

    /// Every way in which `path` fits the template.
    fn captures<'a>(&'a self, path: &'a str, case: Case) -> Vec<Captures<'a>> {
        let mut fitting = Fitting { case, captures: Vec::new(), found: Vec::new() };
        fitting.fit(self.text.trim_start_matches("./"), None, path);
        fitting.found
    }

    /// The plain globs with the captures filled in.
    fn fill(&self, captures: &Captures<'_>) -> impl Iterator<Item = String> {
        self.globs().iter().map(|glob| {
            let mut rest = if self.text.ends_with('/') { glob.trim_end_matches('*') } else { glob };
            let mut filled = String::with_capacity(rest.len() + 64);
            while let Some(at) = rest.find('<')
                && let Some((word, after)) = leading_word(&rest[at..])
            {
                let value = captures
                    .iter()
                    .find(|(captured, _)| *captured == word)
                    .map_or(word, |(_, value)| value);
                filled.extend([&rest[..at], value]);
                rest = if value.is_empty() { after.trim_start_matches('/') } else { after };
            }
            filled + rest
        })
    }
}

/// The `<word>` that `text` starts with, and what follows it.
fn leading_word(text: &str) -> Option<(&str, &str)> {
    text.starts_with('<').then(|| Some(text.split_at(text.find('>')? + 1))).flatten()
}

/// What is left of a template behind the brace groups that have been entered.
struct Remainder<'a, 'outer>(&'a str, Option<&'outer Remainder<'a, 'outer>>);

/// A search for every fit. Braces are tried in place, since expanding them costs more than a
/// decision may.
struct Fitting<'a> {
    case: Case,
    captures: Captures<'a>,
    found: Vec<Captures<'a>>,
}

impl<'a> Fitting<'a> {
    fn fit(&mut self, template: &'a str, after: Option<&Remainder<'a, '_>>, path: &'a str) {
        let Some((token, rest)) = Token::split_first(template) else {
            match after {
                Some(Remainder(template, after)) => self.fit(template, *after, path),
                None if path.is_empty() && !self.found.contains(&self.captures) => {
                    self.found.push(self.captures.clone())
                }
                None => {}
            }
            return;
        };
        let in_name = || {
            (0..=path.find('/').unwrap_or(path.len())).filter_map(|at| path.split_at_checked(at))
        };
        let dirs = || {
            [("", path)]
                .into_iter()
                .chain(path.match_indices('/').map(|(at, _)| (&path[..at], &path[at + 1..])))
        };
        match token {
            Token::Char('{') if let Some((choices, rest)) = leading_group(template) => {
                choices.for_each(|choice| self.fit(choice, Some(&Remainder(rest, after)), path));
            }
            Token::Char('<') if let Some((word, rest)) = leading_word(template) => {
                match rest.strip_prefix('/').filter(|_| word != "<name>") {
                    Some(rest) => self.capture(word, dirs(), rest, after),
                    None => self.capture(word, in_name().skip(1), rest, after),
                }
            }
            Token::AnyDirs => dirs().for_each(|(_, path)| self.fit(rest, after, path)),
            Token::Rest if !path.is_empty() => self.fit("", after, ""),
            Token::Rest | Token::AnyText => {
                in_name().for_each(|(_, path)| self.fit(rest, after, path))
            }
            // A template that ends in a slash takes all that the directory holds.
            Token::Char('/') if rest.is_empty() && after.is_none() && path.starts_with('/') => {
                self.fit("", None, "")
            }
            Token::Char(_) | Token::AnyChar => {
                let fits = |found: char| match token {
                    Token::Char(wanted) => self.case.same_char(wanted, found),
                    _ => found != '/',
                };
                if let Some(path) = path.strip_prefix(fits) {
                    self.fit(rest, after, path);
                }
            }
        }
    }

    fn capture(
        &mut self,
        word: &'a str,
        splits: impl Iterator<Item = (&'a str, &'a str)>,
        rest: &'a str,
        after: Option<&Remainder<'a, '_>>,
    ) {
        for (value, path) in splits {
            self.captures.push((word, value));
            self.fit(rest, after, path);
            self.captures.pop();
        }
    }
}

fn fits(templates: &[Template], path: &str, case: Case) -> bool {
    templates.iter().any(|template| !template.captures(path, case).is_empty())
}
