//! An issue's name, in the one spelling that state and trackers use.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MAX_LENGTH: usize = 100;

/// `ACME-42`, `42` or a lower-case slug. Safe as a file name and inside a ref name.
#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "String")]
pub struct IssueId(String);

impl IssueId {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The number of `42` or `ACME-42`.
    pub fn number(&self) -> Option<u64> {
        self.0.parse().ok().or_else(|| split_key(&self.0)?.1.parse().ok())
    }

    /// Whether it is `42`, with no team.
    pub fn is_number(&self) -> bool {
        self.0.bytes().all(|byte| byte.is_ascii_digit())
    }

    /// The `ACME` of `ACME-42`.
    pub fn team(&self) -> Option<&str> {
        split_key(&self.0).map(|(team, _)| team)
    }

    /// Whether a branch name or title holds this id as a whole word: `ACME-1` is not in `acme-12`.
    pub fn is_named_in(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        let id = self.0.to_lowercase();
        text.match_indices(&id).any(|(start, _)| {
            !text[..start].ends_with(char::is_alphanumeric)
                && !text[start + id.len()..].starts_with(char::is_alphanumeric)
        })
    }
}

fn split_key(id: &str) -> Option<(&str, &str)> {
    id.split_once('-').filter(|(team, number)| {
        team.starts_with(|c: char| c.is_ascii_alphabetic())
            && team.bytes().all(|b| b.is_ascii_alphanumeric())
            && !number.is_empty()
            && number.bytes().all(|b| b.is_ascii_digit())
    })
}

impl FromStr for IssueId {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let id = typed.trim();
        let id = id.strip_prefix('#').unwrap_or(id);
        let well_formed = id.len() <= MAX_LENGTH
            && id.starts_with(char::is_alphanumeric)
            && id.ends_with(char::is_alphanumeric)
            && id.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.'))
            && !id.contains("..")
            && !id.to_lowercase().ends_with(".lock");
        if !well_formed {
            return Err(format!(
                "{typed:?} is no issue name: write ACME-42, 42, #42 or a slug such as fix-login, \
                 in at most {MAX_LENGTH} letters, digits, dots, dashes and underscores"
            ));
        }
        Ok(Self(if split_key(id).is_some() { id.to_uppercase() } else { id.to_lowercase() }))
    }
}

impl TryFrom<String> for IssueId {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        typed.parse()
    }
}

impl fmt::Display for IssueId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(typed: &str) -> IssueId {
        typed.parse().unwrap()
    }

    #[test]
    fn every_spelling_has_one_form() {
        for (typed, form) in [("acme-42", "ACME-42"), ("#42", "42"), (" Fix-Login ", "fix-login")] {
            assert_eq!(id(typed).as_str(), form);
        }
        assert_eq!((id("acme-42").team(), id("acme-42").number()), (Some("ACME"), Some(42)));
        assert_eq!(id("fix-login").number(), None);
    }

    #[test]
    fn a_name_cannot_leave_its_folder() {
        for typed in ["", "#", "../x", "a/b", "a..b", "-x", "a b", "x.lock"] {
            assert!(typed.parse::<IssueId>().is_err(), "{typed}");
        }
    }

    #[test]
    fn names_match_on_word_boundaries() {
        assert!(id("ACME-1").is_named_in("feat/acme-1-login"));
        assert!(!id("ACME-1").is_named_in("feat/acme-12-login"));
        assert!(!id("ACME-1").is_named_in("feat/bigacme-1"));
    }
}
