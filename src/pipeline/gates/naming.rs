//! Whether a branch or a pull request is an issue's, by its name.

use crate::model::IssueId;

/// What may stand before a bare number at the start of a branch's name.
const NUMBER_LEADS: [&str; 7] = ["issue-", "issues-", "issue_", "issue", "gh-", "fix-", "#"];

/// `prefix` is the configured start of a branch's name.
pub fn names_branch(issue: &IssueId, branch: &str, prefix: &str) -> bool {
    if issue.team().is_some() {
        return issue.is_named_in(branch);
    }
    let mut parts = branch.strip_prefix(prefix).unwrap_or(branch).split('/').map(str::to_lowercase);
    if issue.number().is_none() {
        // `fix-login-page` may well be another issue's.
        return parts.any(|part| part == issue.as_str());
    }
    parts.any(|part| {
        let part = NUMBER_LEADS.iter().find_map(|lead| part.strip_prefix(lead)).unwrap_or(&part);
        part.split(['-', '_']).next() == Some(issue.as_str())
    })
}

/// A title counts only where it opens with the issue's name or holds it in brackets. Elsewhere it is a mention.
pub fn names_title(issue: &IssueId, title: &str) -> bool {
    let (title, name) = (title.to_lowercase(), issue.as_str().to_lowercase());
    let name =
        if issue.team().is_none() && issue.number().is_some() { format!("#{name}") } else { name };
    let opens = |title: &str| {
        let after = title.strip_prefix(&name);
        after.is_some_and(|rest| {
            rest.is_empty()
                || rest.starts_with(':')
                || (rest.starts_with(' ') && issue.number().is_some())
        })
    };
    opens(&title)
        || title.starts_with(&format!("{}:", issue.as_str()))
        || title
            .split_once(": ")
            .is_some_and(|(kind, rest)| !kind.contains(|c: char| c.is_ascii_digit()) && opens(rest))
        || title.contains(&format!("[{name}]"))
        || title.contains(&format!("({name})"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_branch_names_one_issue() {
        for (issue, own, others) in [
            (
                "ACME-1",
                &["feat/acme-1", "ACME-1-login"][..],
                &["feat/acme-12-login", "bigacme-1"][..],
            ),
            (
                "42",
                &["bot-42-login", "fix/issue-42", "42"],
                &["feat/420", "feat/acme-42", "deps/pad-1.42.0", "v/42.1", "7-top-42"],
            ),
            ("fix-login", &["feat/fix-login", "bot-fix-login"], &["feat/fix-login-page"]),
        ] {
            for branch in own.iter().chain(others) {
                assert_eq!(
                    names_branch(&issue.parse().unwrap(), branch, "bot-"),
                    own.contains(branch),
                    "{branch}"
                );
            }
        }
    }

    #[test]
    fn a_mention_in_a_title_is_no_claim() {
        for (issue, own, others) in [
            (
                "ACME-1",
                &["ACME-1: Log in", "feat: acme-1 log in", "Log in (ACME-1)"][..],
                &["ACME-12: x", "Follow ACME-1 up", "ACME-2: ACME-1 again"][..],
            ),
            (
                "42",
                &["42: Log in", "Log in (#42)", "#42 Log in"],
                &["42 more tests", "Bump to 1.42", "Log in (#421)"],
            ),
        ] {
            for title in own.iter().chain(others) {
                assert_eq!(
                    names_title(&issue.parse().unwrap(), title),
                    own.contains(title),
                    "{title}"
                );
            }
        }
    }
}
