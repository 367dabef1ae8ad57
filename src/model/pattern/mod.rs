//! Path patterns as people write them in issues: a file, a directory or a glob.
//!
//! They are matched as they stand rather than compiled, since a hook asks about one path and exits.
//! Brackets and parentheses are literal, because web frameworks put them in file names.

mod expand;

use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;

pub use expand::leading_group;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MAX_LENGTH: usize = 1024;
const MAX_ALTERNATIVES: usize = 1024;

/// Whether two names that differ only in letter case are the same file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Case {
    #[default]
    Sensitive,
    Insensitive,
}

impl Case {
    pub fn same_char(self, a: char, b: char) -> bool {
        a == b || (self == Self::Insensitive && a.to_lowercase().eq(b.to_lowercase()))
    }

    pub fn same(self, a: &str, b: &str) -> bool {
        a == b || (self == Self::Insensitive && a.to_lowercase() == b.to_lowercase())
    }
}

/// A file, a directory with or without its slash, or a glob: `*` and `?` stay in one directory, `**`
/// crosses, `{a,b}` lists alternatives. Relative to the repository's root.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern {
    text: String,
    globs: OnceLock<Vec<String>>,
    /// Its plain stretches are ASCII, and stand in every match.
    has_outline: bool,
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Pattern {}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PatternError {
    Empty,
    /// It is absolute, or climbs out of the repository.
    Outside(String),
    UnclosedBrace(String),
    TooLarge,
}

impl Pattern {
    /// The pattern as it was given.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The plain globs whose union is this pattern. They have no braces, and `**` is a whole segment
    /// that stands for any number of directories, or at the end for at least one name.
    pub fn globs(&self) -> &[String] {
        self.globs.get_or_init(|| expand::expand(&self.text).unwrap_or_default())
    }

    pub fn matches(&self, path: &str, case: Case) -> bool {
        self.might_match(path)
            && self.globs().iter().any(|glob| Self::glob_matches(glob, path, case))
    }

    /// False only if `path` cannot match. Far cheaper than matching.
    pub fn might_match(&self, path: &str) -> bool {
        // A few other letters have an ASCII letter as their lower case.
        !self.has_outline
            || expand::outline_end(&self.text, path.as_bytes(), 0).is_some()
            || !path.is_ascii()
    }

    /// Whether something under the directory `dir` could match.
    pub fn reaches_into(&self, dir: &str, case: Case) -> bool {
        self.globs().iter().any(|glob| {
            let mut segments = glob.split('/');
            for name in dir.split('/').filter(|name| !name.is_empty()) {
                match segments.next() {
                    Some("**") => return true,
                    Some(segment) if name_matches(segment, name, case) => {}
                    _ => return false,
                }
            }
            segments.next().is_some()
        })
    }

    /// Matches one of [`Self::globs`].
    pub fn glob_matches(glob: &str, path: &str, case: Case) -> bool {
        // Most globs are told apart by their first letter.
        if let (Some(wanted), Some(found)) = (glob.chars().next(), path.chars().next())
            && !matches!(wanted, '*' | '?')
            && !case.same_char(wanted, found)
        {
            return false;
        }
        let (glob, names) = match glob.strip_suffix("**") {
            // A final `**` takes at least the last name.
            Some(_) => (glob, path.rsplit_once('/').map_or("", |(dir, _)| dir)),
            None => (glob, path),
        };
        let names = names.split('/').filter(|name| !name.is_empty());
        !path.is_empty()
            && sequence_matches(
                glob.split('/'),
                names,
                |segment| segment == "**",
                |segment, name| name_matches(segment, name, case),
            )
    }
}

/// Matches one name against one segment of a glob.
pub fn name_matches(segment: &str, name: &str, case: Case) -> bool {
    sequence_matches(
        segment.chars(),
        name.chars(),
        |c| c == '*',
        |wanted, found| wanted == '?' || case.same_char(wanted, found),
    )
}

/// Wildcard matching that backtracks only to the latest star, so it never takes exponential time.
fn sequence_matches<T: Copy>(
    mut wanted: impl Iterator<Item = T> + Clone,
    mut found: impl Iterator<Item = T> + Clone,
    is_star: impl Fn(T) -> bool,
    accepts: impl Fn(T, T) -> bool,
) -> bool {
    let mut after_star = None;
    loop {
        let step = wanted.next();
        if step.is_some_and(&is_star) {
            after_star = Some((wanted.clone(), found.clone()));
            continue;
        }
        match (step, found.next()) {
            (None, None) => return true,
            (Some(step), Some(item)) if accepts(step, item) => {}
            _ => {
                let Some((rest, taken)) = &mut after_star else { return false };
                if taken.next().is_none() {
                    return false;
                }
                (wanted, found) = (rest.clone(), taken.clone());
            }
        }
    }
}

impl TryFrom<String> for Pattern {
    type Error = PatternError;

    fn try_from(text: String) -> Result<Self, PatternError> {
        if text.trim().is_empty() {
            return Err(PatternError::Empty);
        }
        if text.len() > MAX_LENGTH {
            return Err(PatternError::TooLarge);
        }
        if text.starts_with('/') {
            return Err(PatternError::Outside(text));
        }
        let is_plain = expand::is_plainly_valid(&text);
        let globs = if is_plain { OnceLock::new() } else { expand::expand(&text)?.into() };
        Ok(Self { has_outline: is_plain && text.is_ascii(), text, globs })
    }
}

impl FromStr for Pattern {
    type Err = PatternError;

    fn from_str(text: &str) -> Result<Self, PatternError> {
        text.to_owned().try_into()
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.text
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&super::text::plain(&self.text))
    }
}

impl fmt::Display for PatternError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => write!(f, "a path pattern is empty: name a file, a directory or a glob"),
            Self::Outside(text) => {
                write!(
                    f,
                    "{text:?} lies outside the repository: write it relative to the root, as in src/app.ts"
                )
            }
            Self::UnclosedBrace(text) => {
                write!(f, "{text:?} has an unclosed brace: write alternatives as {{a,b}}")
            }
            Self::TooLarge => write!(
                f,
                "a path pattern is past the limit of {MAX_LENGTH} bytes or {MAX_ALTERNATIVES} alternatives: \
                 use a directory or a star"
            ),
        }
    }
}

impl std::error::Error for PatternError {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_people_mean_them() {
        for (pattern, inside, outside) in [
            ("src/auth", "src/auth src/auth/a/b.ts", "src/authz/a.ts lib/src/auth"),
            ("./src/auth/", "src/auth/.x", "src/auth"),
            ("src/*", "src/a.ts", "src/a/b.ts src"),
            ("src/*/", "src/a/b.ts", "src/a.ts"),
            ("src/**/*.ts", "src/a.ts src/x/y/a.ts", "src/a.tsx a.ts"),
            ("src/**.ts", "src/a.ts src/x/a.ts", "a.ts"),
            ("a**b", "ab axb ax/y/zb", "xab"),
            ("**", "a a/b", ""),
            (".", "a a/b", ""),
            ("{a,b/{c,d}}.rs", "a.rs b/d.rs", "b.rs"),
            ("app/[id]/(shop)/{{name}}", "app/[id]/(shop)/{{name}}", "app/i/(shop)/name"),
            ("a/../b/é?.md", "b/éü.md", "a/b/éü.md b/é.md"),
        ] {
            let parsed: Pattern = pattern.parse().unwrap();
            for path in inside.split_whitespace() {
                assert!(parsed.matches(path, Case::Sensitive), "{pattern} should match {path}");
            }
            for path in outside.split_whitespace() {
                assert!(
                    !parsed.matches(path, Case::Sensitive),
                    "{pattern} should not match {path}"
                );
            }
        }
    }

    #[test]
    fn case_counts_only_where_the_file_system_counts_it() {
        let pattern: Pattern = "Docs/É*.md".parse().unwrap();
        assert!(pattern.matches("docs/école.MD", Case::Insensitive));
        assert!(!pattern.matches("docs/école.MD", Case::Sensitive));
    }

    #[test]
    fn bad_patterns_are_refused() {
        for text in ["", "/etc", "a/../../b", "{..,a}/b", "**/..", "a/{b,c", &"{a,b}".repeat(11)] {
            assert!(text.parse::<Pattern>().is_err(), "{text}");
        }
    }
}
