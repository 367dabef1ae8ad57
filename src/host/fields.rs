//! A JSON object whose values are decoded only when they are asked for.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use serde::Deserializer;
use serde::de::{MapAccess, Visitor};
use serde_json::value::RawValue;

#[derive(Debug, Default)]
pub(super) struct Fields<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Fields<'a> {
    /// The fields up to the first error, and that error.
    pub fn read(json: &'a [u8]) -> (Self, Option<serde_json::Error>) {
        let mut fields = Self::default();
        let mut reader = serde_json::Deserializer::from_slice(
            json.strip_prefix(b"\xef\xbb\xbf").unwrap_or(json),
        );
        let outcome = reader.deserialize_map(&mut fields).and_then(|()| reader.end());
        (fields, outcome.err())
    }

    /// The fields of `value`; none if it is no object.
    pub fn of(value: &'a RawValue) -> Self {
        Self::read(value.get().as_bytes()).0
    }

    pub fn raw(&self, key: &str) -> Option<&'a RawValue> {
        self.0.get(key).copied().filter(|value| value.get() != "null")
    }

    pub fn has(&self, key: &str) -> bool {
        self.raw(key).is_some()
    }

    pub fn is_true(&self, key: &str) -> bool {
        self.raw(key).is_some_and(|value| matches!(value.get(), "true" | "\"true\""))
    }

    pub fn object(&self, key: &str) -> Self {
        self.raw(key).map(Self::of).unwrap_or_default()
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.raw(key).and_then(text)
    }

    pub fn required(&self, key: &str) -> anyhow::Result<String> {
        self.text(key).with_context(|| format!("`{key}` is missing or is not a string"))
    }

    /// The items of a list, or the value alone if it is no list.
    pub fn items(&self, key: &str) -> Vec<&'a RawValue> {
        self.raw(key)
            .map(|value| serde_json::from_str(value.get()).unwrap_or_else(|_| vec![value]))
            .unwrap_or_default()
    }

    pub fn texts(&self, key: &str) -> Vec<String> {
        self.items(key).into_iter().filter_map(text).collect()
    }

    pub fn absolute(&self, key: &str) -> anyhow::Result<PathBuf> {
        let path = PathBuf::from(self.required(key)?);
        ensure!(path.is_absolute(), "`{key}` is not an absolute path");
        Ok(path)
    }
}

/// The value as text, if it is a string. JavaScript may send half a surrogate pair, which only the
/// reader of bytes accepts.
pub(super) fn text(value: &RawValue) -> Option<String> {
    serde_json::Deserializer::from_str(value.get()).deserialize_bytes(LossyText).ok()
}

struct LossyText;

impl Visitor<'_> for LossyText {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(bstr::ByteSlice::to_str_lossy(bytes).into_owned())
    }
}

impl<'a> Visitor<'a> for &mut Fields<'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some((key, value)) = map.next_entry()? {
            self.0.insert(key, value);
        }
        Ok(())
    }
}
