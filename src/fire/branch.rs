//! The name of the branch that is made for an issue.

use crate::model::IssueId;

const MAX_TITLE_LENGTH: usize = 40;

/// `feat/acme-42-sessions-expire`. A slug says what it is about, so it takes no title.
pub fn branch_name(prefix: &str, issue: &IssueId, title: &str) -> String {
    let mut name = format!("{prefix}{}", issue.as_str().to_lowercase());
    let limit = name.len() + MAX_TITLE_LENGTH;
    let title = title.to_lowercase().replace(['\'', '’'], "");
    let title = title.trim_start_matches(['[', '#']);
    let title = title
        .strip_prefix(&name[prefix.len()..])
        .filter(|rest| !rest.starts_with(char::is_alphanumeric))
        .unwrap_or(title);
    let words = title
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty() && word.is_ascii());
    for word in words.filter(|_| issue.number().is_some()) {
        if name.len() + word.len() >= limit {
            break;
        }
        name.extend(["-", word]);
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_becomes_a_short_safe_suffix() {
        for (issue, title, branch) in [
            (
                "ACME-4",
                "[ACME-4] Don't expire `sessions` $(now)..lock",
                "feat/acme-4-dont-expire-sessions-now-lock",
            ),
            ("4", "42 is wrong", "feat/4-42-is-wrong"),
            ("4", "認証", "feat/4"),
            ("fix-login", "Fix the login", "feat/fix-login"),
            ("4", &"abcdefghi ".repeat(9), "feat/4-abcdefghi-abcdefghi-abcdefghi-abcdefghi"),
        ] {
            assert_eq!(branch_name("feat/", &issue.parse().unwrap(), title), branch);
        }
    }
}
