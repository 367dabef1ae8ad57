//! Regular expressions on changed lines, compiled only when a text might match.

use std::sync::OnceLock;

use anyhow::anyhow;
use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::hir::literal::Extractor;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A regular expression that is tried on each line, without the line's ending.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct LineRegex {
    source: String,
    #[serde(skip)]
    prefixes: OnceLock<Result<Option<Vec<Vec<u8>>>, String>>,
    #[serde(skip)]
    compiled: OnceLock<Result<Regex, regex::Error>>,
}

impl LineRegex {
    /// Why the expression is invalid, if it is. Far cheaper than compiling it.
    pub fn fault(&self) -> Option<&str> {
        self.prefixes().as_ref().err().map(String::as_str)
    }

    /// False only if no line of `text` can match.
    pub fn might_match(&self, text: &[u8]) -> bool {
        match self.prefixes() {
            Ok(Some(prefixes)) => {
                prefixes.iter().any(|prefix| memchr::memmem::find(text, prefix).is_some())
            }
            Ok(None) | Err(_) => true,
        }
    }

    pub fn compiled(&self) -> anyhow::Result<&Regex> {
        let compiled = self
            .compiled
            .get_or_init(|| RegexBuilder::new(&self.source).multi_line(true).crlf(true).build());
        compiled
            .as_ref()
            .map_err(|error| anyhow!("a rule's regular expression cannot be used: {error}"))
    }

    /// Texts one of which starts every match, where there are few enough to list.
    fn prefixes(&self) -> &Result<Option<Vec<Vec<u8>>>, String> {
        self.prefixes.get_or_init(|| {
            let mut parser = regex_syntax::ParserBuilder::new().utf8(false).build();
            let tree = parser.parse(&self.source).map_err(|error| error.to_string())?;
            let mut prefixes = Extractor::new().limit_total(32).extract(&tree);
            prefixes.dedup();
            Ok(prefixes
                .literals()
                .map(|found| found.iter().map(|prefix| prefix.as_bytes().to_vec()).collect()))
        })
    }
}
