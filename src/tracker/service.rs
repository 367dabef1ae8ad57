//! What the GitHub and Linear back ends have in common.

use serde::Deserialize;

use super::graphql::NotFound;
use super::interface::NoSuchIssue;
use crate::model::IssueId;

/// Six hex digits.
pub const LABEL_COLOR: &str = "d9622b";

#[derive(Deserialize)]
pub struct Label {
    pub id: String,
    pub name: String,
}

impl Label {
    pub fn is_among(&self, names: &[&str]) -> bool {
        names.iter().any(|name| name.eq_ignore_ascii_case(&self.name))
    }
}

pub fn or_no_such_issue<T>(id: &IssueId, outcome: anyhow::Result<T>) -> anyhow::Result<T> {
    outcome.map_err(|error| match error.downcast::<NotFound>() {
        Ok(said) => {
            NoSuchIssue(format!("there is no issue {id}, or the token may not see it ({said})"))
                .into()
        }
        Err(error) => error,
    })
}
