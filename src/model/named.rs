//! Enums whose variants are words in JSON, in the log and in messages.

/// Declares an enum whose variants are written in kebab case, by serde and by `Display` alike.
macro_rules! named_enum {
    ($(#[$about:meta])* $vis:vis enum $name:ident { $($variants:tt)* }) => {
        $(#[$about])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        $vis enum $name { $($variants)* }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    };
}

pub(crate) use named_enum;
