//! Mappings from a file that travels with a change to the paths that it belongs to.

use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Examples;
use crate::model::{Case, Layer, Pattern, name_matches};

/// Files that may change because what they belong to is in scope.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Collateral {
    /// The name in reports and in `[rules] off`.
    pub id: String,
    /// The travelling files. `<name>` captures part of a file's name; any other `<word>` that stands
    /// between slashes captures any number of directories.
    pub paths: Vec<Template>,
    /// What they belong to, with the captures filled in. One must be in scope; one that ends in a slash
    /// must be so as a whole directory.
    pub owners: Vec<Template>,
    /// Only a new file travels.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub new_only: bool,
    /// The file travels only while the changed lines are this language's imports, re-exports, module
    /// declarations, comments or blank.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub barrel: Option<Barrel>,
    /// Each example is a travelling file and a scope entry, as `tests/a.test.ts with src/a.ts`.
    #[serde(default, skip_serializing_if = "Examples::is_empty")]
    pub examples: Examples,
    #[serde(skip)]
    pub layer: Layer,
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
type Captures = Vec<(String, String)>;

impl Collateral {
    /// The plain globs of what `path` would belong to; none if the mapping is not about it. One for a
    /// whole directory ends in a slash.
    pub fn owners_of(&self, path: &str, case: Case) -> Vec<String> {
        let captures: Vec<_> = self.paths.iter().flat_map(|template| template.captures(path, case)).collect();
        self.owners.iter().flat_map(|owner| captures.iter().flat_map(|found| owner.fill(found))).collect()
    }

    /// The key at fault and what is wrong with it, if the mapping makes no sense.
    pub fn fault(&self) -> Option<(&'static str, String)> {
        for (key, templates) in [("paths", &self.paths), ("owners", &self.owners)] {
            if templates.is_empty() {
                return Some((key, "list at least one pattern".into()));
            }
            if let Some(error) = templates.iter().find_map(|template| template.text.parse::<Pattern>().err()) {
                return Some((key, error.to_string()));
            }
        }
        let mut wanted = self.owners.iter().flat_map(Template::words);
        let uncaptured = wanted.find(|word| !self.paths.iter().all(|path| path.text.contains(word)))?;
        Some(("owners", format!("{uncaptured} must appear in each of `paths` too")))
    }
}

impl Template {
    fn words(&self) -> impl Iterator<Item = &str> {
        self.text
            .match_indices('<')
            .filter_map(|(start, _)| Some(&self.text[start..=start + self.text[start..].find('>')?]))
    }

    /// The template's plain globs. A pattern also means the directory of its name; a template does not.
    fn globs(&self) -> &[String] {
        self.globs.get_or_init(|| {
            let is_meant = |glob: &&String| self.text.ends_with(['/', '*']) || !glob.ends_with("**");
            let pattern = self.text.parse::<Pattern>();
            pattern.iter().flat_map(Pattern::globs).filter(is_meant).cloned().collect()
        })
    }

    /// Every way in which `path` fits the template.
    fn captures(&self, path: &str, case: Case) -> Vec<Captures> {
        let mut found = Vec::new();
        if self.might_fit(path, case) {
            let names: Vec<_> = path.split('/').collect();
            for glob in self.globs() {
                fit(&glob.split('/').collect::<Vec<_>>(), &names, case, &mut Vec::new(), &mut found);
            }
        }
        found.dedup();
        found
    }

    /// Rules out most paths before any braces are expanded: the text outside them must occur in the path.
    fn might_fit(&self, path: &str, case: Case) -> bool {
        let mut depth = 0;
        let is_wild = |c: char| {
            depth += i32::from(matches!(c, '{' | '<')) - i32::from(matches!(c, '}' | '>'));
            depth > 0 || matches!(c, '}' | '>' | '*' | '?' | '/')
        };
        case == Case::Insensitive || self.text.split(is_wild).all(|plain| path.contains(plain))
    }

    /// The plain globs with the captures filled in.
    fn fill(&self, captures: &Captures) -> impl Iterator<Item = String> {
        self.globs().iter().map(|glob| {
            let glob = if self.text.ends_with('/') { glob.trim_end_matches('*') } else { glob };
            captures.iter().fold(glob.to_owned(), |text, (word, value)| match value.as_str() {
                "" => text.replace(&format!("{word}/"), ""),
                value => text.replace(word, value),
            })
        })
    }
}

fn fit(segments: &[&str], names: &[&str], case: Case, captures: &mut Captures, found: &mut Vec<Captures>) {
    let Some((&segment, rest)) = segments.split_first() else {
        if names.is_empty() {
            found.push(captures.clone());
        }
        return;
    };
    let mut descend = |taken: usize, capture: Option<(&str, String)>| {
        let depth = captures.len();
        captures.extend(capture.map(|(word, value)| (word.to_owned(), value)));
        fit(rest, &names[taken..], case, captures, found);
        captures.truncate(depth);
    };
    if segment == "**" {
        (0..=names.len()).for_each(|taken| descend(taken, None));
    } else if segment.starts_with('<') && segment.ends_with('>') && segment != "<name>" && !rest.is_empty() {
        (0..names.len()).for_each(|taken| descend(taken, Some((segment, names[..taken].join("/")))));
    } else if let Some(name) = names.first() {
        match segment.split_once("<name>") {
            Some((before, after)) => {
                for value in name_captures(before, after, name, case) {
                    descend(1, Some(("<name>", value.to_owned())));
                }
            }
            None if name_matches(segment, name, case) => descend(1, None),
            None => {}
        }
    }
}

/// The parts of `name` that leave a match of `before` ahead of them and one of `after` behind.
fn name_captures<'a>(before: &'a str, after: &'a str, name: &'a str, case: Case) -> impl Iterator<Item = &'a str> {
    let splits = |text: &'a str| (0..=text.len()).filter_map(move |at| text.split_at_checked(at));
    let rests = splits(name).filter(move |(head, _)| name_matches(before, head, case)).map(|(_, rest)| rest);
    rests
        .flat_map(splits)
        .filter(move |(value, tail)| !value.is_empty() && name_matches(after, tail, case))
        .map(|(value, _)| value)
}
