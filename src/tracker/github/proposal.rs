//! What a pull request says about itself, for a CI job whose event leaves that out.

use serde::Deserialize;

use super::GitHub;
use crate::model::Timestamp;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Proposal {
    pub title: String,
    pub body: String,
    pub head_ref_name: String,
    pub created_at: Timestamp,
    author: Option<Author>,
    /// GitHub allows no more labels than one page holds.
    labels: Option<Labels>,
}

#[derive(Deserialize)]
struct Author {
    #[serde(rename = "__typename")]
    kind: String,
    login: String,
}

#[derive(Deserialize)]
struct Labels {
    nodes: Vec<Option<Label>>,
}

#[derive(Deserialize)]
struct Label {
    name: String,
}

impl Proposal {
    /// As events spell it: an app's name ends in `[bot]`, so that no user can share it.
    pub fn author(&self) -> Option<String> {
        let Author { kind, login } = self.author.as_ref()?;
        Some(if kind == "Bot" { format!("{login}[bot]") } else { login.clone() })
    }

    pub fn labels(&self) -> Vec<String> {
        self.labels
            .iter()
            .flat_map(|labels| &labels.nodes)
            .flatten()
            .map(|label| label.name.clone())
            .collect()
    }
}

impl GitHub {
    pub fn proposal(&self, number: u64) -> anyhow::Result<Proposal> {
        self.client.ask("Proposal", &self.about("number", number), "/repository/pullRequest")
    }
}
