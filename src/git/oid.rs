//! The name of a git object.

use std::fmt;
use std::str::FromStr;

use anyhow::anyhow;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A SHA-1 or SHA-256 object id, written in full as hex digits.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "String", into = "String")]
pub struct Oid(#[schemars(with = "String")] pub(super) gix::ObjectId);

impl Oid {
    /// `None` for the id of all zeros, which git writes for "no object".
    pub fn parse_or_null(hex: &str) -> anyhow::Result<Option<Self>> {
        Ok(Some(hex.parse::<Self>()?).filter(|id| !id.0.is_null()))
    }

    /// Enough digits to be unique in a very large repository.
    pub fn short(self) -> String {
        self.0.to_hex_with_len(12).to_string()
    }
}

impl fmt::Display for Oid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl FromStr for Oid {
    type Err = anyhow::Error;

    fn from_str(hex: &str) -> anyhow::Result<Self> {
        gix::ObjectId::from_hex(hex.as_bytes())
            .map(Self)
            .map_err(|_| anyhow!("{hex:?} is not a git object id"))
    }
}

impl TryFrom<String> for Oid {
    type Error = anyhow::Error;

    fn try_from(hex: String) -> anyhow::Result<Self> {
        hex.parse()
    }
}

impl From<Oid> for String {
    fn from(id: Oid) -> Self {
        id.to_string()
    }
}
