//! A path inside a repository.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::{BString, ByteSlice};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::text;

const ESCAPED: &AsciiSet = &CONTROLS.add(b'%').add(b' ');

/// A resolved path relative to the root, with `/` between names, as git stores it. The root is
/// empty.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, JsonSchema)]
pub struct RepoPath(#[schemars(with = "String")] BString);

impl RepoPath {
    /// A path that git reported, or one that is otherwise known to be resolved.
    pub fn new(path: impl Into<BString>) -> Self {
        Self(path.into())
    }

    /// Where the real path `path` lies under the real path `root`, if it does.
    pub fn under(root: &Path, path: &Path) -> Option<Self> {
        Some(Self::new(path.strip_prefix(root).ok()?.as_os_str().as_bytes()))
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn as_path(&self) -> &Path {
        Path::new(OsStr::from_bytes(&self.0))
    }

    /// The path as text, for matching and for JSON.
    pub fn to_str(&self) -> Cow<'_, str> {
        self.0.to_str_lossy()
    }

    /// The path as one word of ASCII, for records: a name need not be UTF-8.
    pub fn encoded(&self) -> String {
        percent_encode(&self.0, ESCAPED).to_string()
    }

    pub fn from_encoded(word: &str) -> Self {
        Self::new(percent_decode_str(word).collect::<Vec<_>>())
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether this is `dir` or lies under it.
    pub fn is_within(&self, dir: &Self) -> bool {
        self.as_path().starts_with(dir.as_path())
    }

    /// The path as one word of a suggested command.
    pub fn shell_word(&self) -> String {
        let prefix: &[u8] = if self.0.starts_with(b"-") { b"./" } else { b"" };
        text::shell_word([prefix, &self.0].concat())
    }
}

/// Safe on a terminal: control characters are spelled out.
impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&text::plain(&self.to_str()))
    }
}

impl Serialize for RepoPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_str())
    }
}

impl<'de> Deserialize<'de> for RepoPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::new)
    }
}
