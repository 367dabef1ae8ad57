//! Path patterns as people write them in issues: a file, a directory or a glob.
//!
//! They are matched as they stand rather than compiled, since a hook asks about one path and exits.
//! Brackets and parentheses are literal, because web frameworks put them in file names.

mod error;
mod expand;
mod literal;
mod token;

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;

use error::MAX_LENGTH;
pub use error::PatternError;
pub use expand::leading_group;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use token::Token;
use unicode_normalization::UnicodeNormalization;

use super::{RepoPath, text};

/// A name in the one form in which names are compared. macOS takes `é` as one character and as `e`
/// with an accent after it for the same name, and people cannot tell the two apart.
pub fn composed(name: &str) -> Cow<'_, str> {
    if name.is_ascii() { Cow::Borrowed(name) } else { Cow::Owned(name.nfc().collect()) }
}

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
        self.fold(a) == self.fold(b)
    }

    /// The form of `name` that all its spellings share.
    pub fn fold(self, name: &str) -> Cow<'_, str> {
        match self {
            Self::Sensitive => composed(name),
            Self::Insensitive => composed(name).chars().flat_map(char::to_lowercase).collect(),
        }
    }
}

/// A file, a directory with or without its slash, or a glob: `*` and `?` stay in one directory,
/// `**` crosses, `{a,b}` lists alternatives, `[*]` is a star in a name. Relative to the
/// repository's root.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern {
    text: String,
    globs: OnceLock<Vec<String>>,
    /// The text between its wildcards is ASCII, and no `..` cancels any of it. A path that lacks
    /// that text can then be ruled out unexpanded: whatever matches `src/**/*.ts` holds `src`
    /// and then `.ts`.
    has_outline: bool,
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Pattern {}

impl Pattern {
    /// The pattern for the one file `path`, whatever signs its name holds.
    pub fn literal(path: &RepoPath) -> Result<Self, PatternError> {
        String::from_utf8_lossy(&literal::spell(path.as_bytes())).parse()
    }

    /// What to type after `--path` for the one file `path`, quoted for bash.
    pub fn argument(path: &RepoPath) -> String {
        let name = literal::spell(path.as_bytes());
        // A bare name may be read as a file of that name in some directory, `-x` as an option, and
        // `~/x` as lying outside.
        let is_clear = name.contains(&b'/') && !b"-~$%@ ".contains(&name[0]);
        text::shell_word([if is_clear { "" } else { "/" }.as_bytes(), &name].concat())
    }

    /// Whether `text` is written as [`Self::literal`] writes a name with signs.
    pub fn is_spelled_out(text: &str) -> bool {
        literal::is_spelled(text)
    }

    /// The one path that the pattern names, if it is no glob and does not end in a slash.
    pub fn single_path(&self) -> Option<String> {
        match self.globs() {
            [path, below] if below.strip_suffix("/**") == Some(path) => {
                (!path.contains(['*', '?'])).then(|| Self::sample(path, 'x'))
            }
            _ => None,
        }
    }

    /// The pattern as it was given.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The plain globs whose union is this pattern. They have no braces, and `**` is a whole
    /// segment that stands for any number of directories, or at the end for at least one name.
    pub fn globs(&self) -> &[String] {
        self.globs.get_or_init(|| expand::expand(&self.text).unwrap_or_default())
    }

    pub fn matches(&self, path: &str, case: Case) -> bool {
        self.might_match(path)
            && self.globs().iter().any(|glob| Self::glob_matches(glob, path, case))
    }

    /// False only if `path` cannot match. Far cheaper than matching.
    pub fn might_match(&self, path: &str) -> bool {
        !self.has_outline || Self::plain_might_match(&self.text, path)
    }

    /// The same for the text of a pattern that [`Self::is_plain`], which need not be parsed.
    pub fn plain_might_match(text: &str, path: &str) -> bool {
        // A few other letters have an ASCII letter as their lower case.
        expand::may_lead_with(text, path) && expand::outline_end(text, path.as_bytes(), 0).is_some()
            || !path.is_ascii()
    }

    /// Whether the text between its wildcards stands in every path that it matches.
    pub fn is_plain(&self) -> bool {
        self.has_outline
    }

    /// False only if no path that starts with `start` can match. Far cheaper than
    /// [`Self::reaches_into`].
    pub fn might_lead_with(&self, start: &str) -> bool {
        !self.has_outline || expand::may_lead_with(&self.text, start) || !start.is_ascii()
    }

    /// Whether something under the directory `dir` could match.
    pub fn reaches_into(&self, dir: &str, case: Case) -> bool {
        self.globs().iter().any(|glob| {
            let mut segments = glob.split('/');
            for name in dir.split('/').filter(|name| !name.is_empty()) {
                match segments.next() {
                    Some("**") => return true,
                    Some(segment) if Self::glob_matches(segment, name, case) => {}
                    _ => return false,
                }
            }
            segments.next().is_some()
        })
    }

    /// Matches one of [`Self::globs`].
    pub fn glob_matches(glob: &str, path: &str, case: Case) -> bool {
        Self::composed_matches(&composed(glob), &composed(path), case)
    }

    /// After a mismatch only the latest `*` takes one more character, or else the latest `**/` one
    /// more directory. Earlier ones need no second try, so the time never grows exponentially.
    fn composed_matches(mut glob: &str, mut path: &str, case: Case) -> bool {
        if path.is_empty() {
            return false;
        }
        let mut after_text: Option<(&str, &str)> = None;
        let mut after_dirs: Option<(&str, &str)> = None;
        loop {
            let mut chars = path.chars();
            let next = Token::split_first(glob);
            let rest = next.map_or("", |(_, rest)| rest);
            match (next.map(|(token, _)| token), chars.next()) {
                (None, None) | (Some(Token::Rest), _) => return true,
                (Some(Token::AnyText), _) => after_text = Some((rest, path)),
                (Some(Token::AnyDirs), _) => {
                    after_dirs = Some((rest, path));
                    after_text = None;
                }
                (Some(Token::AnyChar), Some(found)) if found != '/' => path = chars.as_str(),
                (Some(Token::Char(wanted)), Some(found)) if case.same_char(wanted, found) => {
                    path = chars.as_str()
                }
                _ => {
                    after_text = after_text
                        .and_then(|(glob, path)| Some((glob, path.strip_prefix(|c| c != '/')?)));
                    if after_text.is_none() {
                        after_dirs = after_dirs
                            .and_then(|(glob, path)| Some((glob, path.split_once('/')?.1)));
                    }
                    let Some(retry) = after_text.or(after_dirs) else { return false };
                    (glob, path) = retry;
                    continue;
                }
            }
            glob = rest;
        }
    }

    /// One path that the plain `glob` matches, with `filler` wherever it leaves a choice.
    pub fn sample(glob: &str, filler: char) -> String {
        let piece = |token| match token {
            Token::Char(c) => Some(c),
            Token::AnyDirs => None,
            Token::AnyChar | Token::AnyText | Token::Rest => Some(filler),
        };
        Token::all(glob).filter_map(piece).collect()
    }
}

/// Matches any text, such as a name or a word of a command. Here `*` and `?` take slashes too.
pub fn name_matches(pattern: &str, name: &str, case: Case) -> bool {
    let mut wanted = pattern.chars();
    let mut found = name.chars();
    let mut after_star = None;
    loop {
        let step = wanted.next();
        if step == Some('*') {
            after_star = Some((wanted.clone(), found.clone()));
            continue;
        }
        match (step, found.next()) {
            (None, None) => return true,
            (Some(step), Some(c)) if step == '?' || case.same_char(step, c) => {}
            _ => {
                let Some((rest, taken)) = &mut after_star else { return false };
                if taken.next().is_none() {
                    return false;
                }
                wanted = rest.clone();
                found = taken.clone();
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
        let is_plain = expand::is_plainly_valid(&text) && !literal::is_spelled(&text);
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
        f.pad(&text::plain(&self.text))
    }
}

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
            ("src//auth", "src/auth src/auth/a.ts", "auth"),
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
    fn both_forms_of_an_accent_are_one_name() {
        let forms = ["d\u{e9}/cl\u{e9}.ts", "de\u{301}/cle\u{301}.ts", "d\u{e9}/cle\u{301}.ts"];
        for path in forms {
            for pattern in forms.iter().chain(&["de\u{301}/", "d?/cl?.ts"]) {
                let pattern: Pattern = pattern.parse().unwrap();
                assert!(pattern.matches(path, Case::Sensitive), "{pattern} {path}");
                assert!(pattern.reaches_into("de\u{301}", Case::Sensitive));
            }
            assert!(!"de*/**".parse::<Pattern>().unwrap().matches(path, Case::Sensitive));
        }
    }

    #[test]
    fn a_literal_names_one_file() {
        let names =
            ["*.ts", "a.ts", "?.ts", "{a,b}.ts", "{a.ts", "**", "[*].ts", "[:]", ":", "a\\b"];
        for name in names {
            let pattern = Pattern::literal(&RepoPath::new(name)).unwrap();
            let matched = names.into_iter().filter(|path| pattern.matches(path, Case::Sensitive));
            assert_eq!(matched.collect::<Vec<_>>(), [name]);
            assert_eq!(pattern.single_path().unwrap(), name);
        }
    }

    #[test]
    fn bad_patterns_are_refused() {
        for text in ["", "/etc", "a/../../b", "{..,a}/b", "**/..", "a/{b,c", &"{a,b}".repeat(11)] {
            assert!(text.parse::<Pattern>().is_err(), "{text}");
        }
    }
}
