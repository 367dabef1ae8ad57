//! The names in a branch, a title or a description that may be an issue's. The tracker says which
//! are.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::service::is_among;
use crate::model::IssueId;

/// Those of GitHub, GitLab and Linear together.
const CLOSING_KEYWORDS: &str = "close closes closed closing fix fixes fixed fixing resolve \
                                resolves resolved resolving complete completes completed \
                                completing implement implements implemented implementing";
/// The words after which a number in a branch name is an issue's. After others it is more often a
/// version.
const BEFORE_NUMBER: [&str; 7] = ["issue", "issues", "gh", "gl", "fix", "bug", "feat"];

/// `feat/acme-42-login`, `42-login`, `issue-42`, `issue42`, `feat/fix-login`. `prefix` is the
/// configured start of the name of a branch.
pub fn in_branch(branch: &str, prefix: &str) -> Vec<IssueId> {
    let mut names = Vec::new();
    let after_prefix =
        branch.strip_prefix(prefix).into_iter().flat_map(|rest| rest.split('/').next());
    for part in branch.split('/').chain(after_prefix) {
        let words = words(part);
        names.extend(words.iter().map(|word| &part[..word.end]));
        names.extend(keys(part));
        let is_lead_in = |word: &Range<usize>| is_among(&part[word.clone()], &BEFORE_NUMBER);
        let led =
            words.windows(2).filter(|pair| is_lead_in(&pair[0])).map(|pair| &part[pair[1].clone()]);
        let joined = words.iter().filter_map(|word| {
            let word = &part[word.clone()];
            let (lead_in, number) = word.split_at(word.find(|c: char| c.is_ascii_digit())?);
            is_among(lead_in, &BEFORE_NUMBER).then_some(number)
        });
        names.extend(led.chain(joined).filter(|word| is_number(word)));
    }
    ids(names)
}

/// Whether `branch` is the issue's. `feat/fix-login-page` is `fix-login`'s only if no issue has the
/// longer name, which `is_issue` tells.
pub fn names_branch(
    issue: &IssueId,
    branch: &str,
    prefix: &str,
    is_issue: impl Fn(&IssueId) -> bool,
) -> bool {
    let named = in_branch(branch, prefix);
    named.contains(issue) && !named.iter().any(|other| is_part_of(issue, other) && is_issue(other))
}

/// Whether `name` is only some of the words of the slug `longer`.
pub fn is_part_of(name: &IssueId, longer: &IssueId) -> bool {
    name != longer && longer.number().is_none() && name.is_named_in(longer.as_str())
}

/// Whether a title claims the issue, so that another run must leave it alone. It does so only where
/// it opens with the issue's name or holds it in brackets. Elsewhere it is a mention.
pub fn names_title(issue: &IssueId, title: &str) -> bool {
    let title = title.to_lowercase();
    let name = issue.as_str().to_lowercase();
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

/// `ACME-42` or `#42` anywhere; `42: ...`, `fix-login: ...` or `[fix-login] ...` at the start.
pub fn in_title(title: &str, repository: Option<&str>) -> Vec<IssueId> {
    let title = title.trim_start();
    let leading =
        title.strip_prefix('[').map_or_else(|| title.split_once(':'), |rest| rest.split_once(']'));
    let numbers =
        title.split([' ', '(', '[', ',']).filter_map(|word| number(bare(word), repository));
    ids(leading.map(|(name, _)| name).into_iter().chain(keys(title)).chain(numbers))
}

/// What follows a closing keyword, as in `Closes #42, #43 and ACME-44`. Code and comments close
/// nothing.
pub fn in_body(body: &str, repository: Option<&str>) -> Vec<IssueId> {
    let prose = prose(body);
    let mut names = Vec::new();
    for line in prose.lines() {
        // A slug looks like any word, so it counts only straight after the keyword.
        let mut is_closing = false;
        let mut is_first = false;
        for word in line.split([' ', '\t', ',']).map(bare).filter(|word| !word.is_empty()) {
            let key = || {
                // Linear's address of an issue, and Jira's.
                let is_in_address = |key| {
                    ["/issue/", "/browse/"]
                        .iter()
                        .any(|page| word.contains(&format!("{page}{key}")))
                };
                keys(word).into_iter().find(|key| *key == word || is_in_address(*key))
            };
            if CLOSING_KEYWORDS.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(word)) {
                is_closing = true;
                is_first = true;
            } else if is_closing && !is_among(word, &["and", "issue", "issues"]) {
                let id = number(word, repository).or_else(key);
                names.extend(id.or(Some(word).filter(|word| is_first && !is_number(word))));
                is_closing = id.is_some();
                is_first = false;
            }
        }
    }
    ids(names)
}

fn prose(markdown: &str) -> String {
    let mut prose = String::new();
    let mut is_code = false;
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_code = true,
            Event::End(TagEnd::CodeBlock) => is_code = false,
            Event::Text(text) if !is_code => prose.push_str(&text),
            Event::Start(Tag::Strong | Tag::Emphasis | Tag::Link { .. })
            | Event::End(TagEnd::Strong | TagEnd::Emphasis | TagEnd::Link) => {}
            _ => prose.push('\n'),
        }
    }
    prose
}

fn ids<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<IssueId> {
    let mut ids: Vec<IssueId> = names.into_iter().filter_map(|name| name.parse().ok()).collect();
    ids.sort();
    ids.dedup();
    ids
}

/// The runs of letters and digits. A dot between digits joins them, so that `1.2` names no issue 1.
fn words(text: &str) -> Vec<Range<usize>> {
    let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let mut words: Vec<Range<usize>> = Vec::new();
    for (at, c) in text.char_indices() {
        if c.is_alphanumeric() || c == '.' && is_digit(at.wrapping_sub(1)) && is_digit(at + 1) {
            match words.last_mut().filter(|word| word.end == at) {
                Some(word) => word.end += c.len_utf8(),
                None => words.push(at..at + c.len_utf8()),
            }
        }
    }
    words
}

/// Each `ACME-42` that stands as a whole.
fn keys(text: &str) -> Vec<&str> {
    let is_key = |pair: &&str| pair.parse::<IssueId>().is_ok_and(|id| id.team().is_some());
    words(text).windows(2).map(|pair| &text[pair[0].start..pair[1].end]).filter(is_key).collect()
}

/// The number of `#42`, and of `owner/name#42` or an issue's address in this very repository.
fn number<'a>(word: &'a str, repository: Option<&str>) -> Option<&'a str> {
    let (place, number) =
        ["/issues/", "/work_items/", "#"].iter().find_map(|mark| word.rsplit_once(mark))?;
    let path = place
        .split_once("://")
        .and_then(|(_, rest)| rest.split_once('/'))
        .map_or(place, |(_, path)| path);
    let is_here = place.is_empty()
        || repository.is_some_and(|name| name.eq_ignore_ascii_case(path.trim_end_matches("/-")));
    (is_here && is_number(number)).then_some(number)
}

/// `word` without the punctuation around it.
fn bare(word: &str) -> &str {
    word.trim_matches(|c: char| !c.is_alphanumeric() && c != '#')
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    const HERE: Option<&str> = Some("acme/library");

    fn numbered(ids: Vec<IssueId>) -> String {
        ids.iter()
            .filter(|id| id.number().is_some())
            .map(IssueId::as_str)
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn a_branch_names_whole_ids() {
        for (branch, named) in [
            ("feat/lib-7-renewals", "LIB-7"),
            ("dev/renew_LIB-71", "LIB-71"),
            ("feat/lib-7x", ""),
            ("42-renew-3-times", "42 RENEW-3"),
            ("claude/issue-42-20260102", "42 ISSUE-42"),
            ("release/1.2", ""),
            ("bug-42", "42 BUG-42"),
            ("issue42", "42"),
            ("bot-42-login", "42 BOT-42"),
            ("dependabot/npm/pad-7.0.1", ""),
        ] {
            assert_eq!(numbered(in_branch(branch, "bot-")), named, "{branch}");
        }
    }

    #[test]
    fn a_title_names_keys_and_marked_numbers() {
        for (title, named) in [
            ("LIB-7: renew 3 times", "LIB-7"),
            ("42: renew", "42"),
            ("fix(lib-7): renew (#42)", "42 LIB-7"),
            ("Port other/library#42 and acme/library#43", "43"),
            ("Use colour #42f", ""),
        ] {
            assert_eq!(numbered(in_title(title, HERE)), named, "{title}");
        }
        assert_eq!(in_title("[fix-login] Retry", HERE)[0].as_str(), "fix-login");
    }

    #[test]
    fn a_description_names_only_what_it_closes() {
        for (body, named) in [
            ("Like #3.\r\n\r\n**Closes:** #42, #43 and lib-7. See #5", "42 43 LIB-7"),
            ("Fixes https://github.com/acme/library/issues/42", "42"),
            ("Closes https://gitlab.com/acme/library/-/issues/42", "42"),
            ("Resolves [LIB-7](https://linear.app/acme/issue/LIB-7/renew)", "LIB-7"),
            ("Fixes https://linear.app/acme/issue/LIB-7/renew-2", "LIB-7"),
            ("Completes LIB-7\nImplemented https://acme.atlassian.net/browse/LIB-8", "LIB-7 LIB-8"),
            ("Closes https://gitlab.com/acme/library/-/work_items/42", "42"),
            ("Fixes other/library#42, and fixes 3 bugs; prefixes #4", ""),
            ("<!-- Closes #1 -->\n\n`Closes #2`\n```\nCloses #3\n```", ""),
        ] {
            assert_eq!(numbered(in_body(body, HERE)), named, "{body}");
        }
    }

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
                &["bot-42-login", "fix/issue-42", "42", "bug-42", "issue42"],
                &["feat/420", "feat/acme-42", "deps/pad-1.42.0", "v/42.1", "7-top-42"],
            ),
            ("fix-login", &["feat/fix-login", "bot-fix-login"], &["feat/fix-login-page"]),
        ] {
            for branch in own.iter().chain(others) {
                assert_eq!(
                    names_branch(&issue.parse().unwrap(), branch, "bot-", |other| other.as_str()
                        == "fix-login-page"),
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
