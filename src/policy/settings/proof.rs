//! Settings of what a fire must show before it is done.

use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::Span;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProofSettings {
    /// `firegate done` and `finish --merge` also need a passing review by someone other than the
    /// executor.
    pub require_review: bool,
}

/// A command that must succeed before a fire is done.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Gate {
    pub name: String,
    /// The program and its arguments. No shell reads them.
    #[serde(deserialize_with = "argument_list")]
    #[schemars(length(min = 1))]
    pub run: Vec<String>,
    /// How long it may run before it is killed, with all that it started. The default is no limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Span>,
}

pub(super) fn argument_list<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<String>, D::Error> {
    let words = Vec::deserialize(deserializer).ok().filter(|words| !words.is_empty());
    words.ok_or_else(|| {
        D::Error::custom(r#"`run` lists a program and its arguments, as in ["npm", "test"]"#)
    })
}
