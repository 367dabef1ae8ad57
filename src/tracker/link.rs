//! An issue's web address, as people copy it from a browser.

use crate::model::IssueId;
use crate::policy::settings::TrackerKind;

/// It only says which issue is meant. Nothing is ever sent to the host that it names.
#[derive(Debug, Clone, PartialEq)]
pub struct IssueLink {
    pub id: IssueId,
    pub tracker: TrackerKind,
    /// In lower case: the host, and the repository or the workspace on it.
    pub home: String,
}

impl IssueLink {
    pub fn parse(address: &str) -> Option<Self> {
        let address = address.trim();
        let rest = address.strip_prefix("https://").or(address.strip_prefix("http://"))?;
        let rest = rest.trim_start_matches("www.").split('#').next()?;
        let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let names: Vec<_> = path.split('/').filter(|name| !name.is_empty()).collect();
        let selected = query.split('&').find_map(|pair| pair.strip_prefix("selectedIssue="));
        let (tracker, home, name) = match (&names[..], selected) {
            (["linear.app", _, "issue", key, ..], _) => (TrackerKind::Linear, &names[..2], *key),
            ([home @ .., "-", "issues" | "work_items", number], _) => {
                (TrackerKind::GitLab, home, *number)
            }
            (["gitlab.com", .., "issues", number], _) => {
                (TrackerKind::GitLab, &names[..names.len() - 2], *number)
            }
            ([_, "jira", .., "issues", key] | [_, .., "browse", key], _) => {
                (TrackerKind::Jira, &names[..1], *key)
            }
            ([_, _, _, "issues", number], _) => (TrackerKind::GitHub, &names[..3], *number),
            // The address of a board, with the issue open in its side panel.
            ([_, ..], Some(key)) => (TrackerKind::Jira, &names[..1], key),
            _ => return None,
        };
        let id: IssueId = name.parse().ok()?;
        let fits = match tracker {
            TrackerKind::GitHub | TrackerKind::GitLab => id.is_number(),
            _ => id.team().is_some(),
        };
        fits.then(|| Self { id, tracker, home: home.join("/").to_lowercase() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_service_has_its_forms() {
        for (address, expected) in [
            ("github.com/Acme/shop/issues/42#issuecomment-7", "GitHub github.com/acme/shop 42"),
            ("git.acme.test/acme/shop/issues/42/?tab=1", "GitHub git.acme.test/acme/shop 42"),
            ("git.acme.test/a/b/shop/-/issues/42", "GitLab git.acme.test/a/b/shop 42"),
            ("gitlab.com/acme/shop/-/work_items/42", "GitLab gitlab.com/acme/shop 42"),
            ("gitlab.com/acme/shop/issues/42", "GitLab gitlab.com/acme/shop 42"),
            ("linear.app/acme/issue/lib-7/renew-twice", "Linear linear.app/acme LIB-7"),
            ("acme.test/browse/LIB-7?filter=1", "Jira acme.test LIB-7"),
            ("acme.test/jira/software/projects/LIB/issues/LIB-7", "Jira acme.test LIB-7"),
            ("acme.test/jira/boards/1?a=b&selectedIssue=LIB-7", "Jira acme.test LIB-7"),
            ("github.com/acme/shop/pull/42", ""),
            ("github.com/acme/shop/issues/new", ""),
        ] {
            let link = IssueLink::parse(&format!("https://{address}"));
            let found = link.map(|link| format!("{:?} {} {}", link.tracker, link.home, link.id));
            assert_eq!(found.unwrap_or_default(), expected);
        }
    }
}
