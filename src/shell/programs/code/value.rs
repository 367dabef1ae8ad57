//! What an expression in inline code is known to be.

use std::rc::Rc;

use crate::shell::table::{List, lists};
use crate::shell::word::Word;

/// Longer text cannot be a path or a command, and doubling it in a loop must not fill the memory.
const MAX_TEXT_BYTES: usize = 16 << 10;

/// The placeholder for unknown text. It reads as an unknown variable if it reaches a shell.
const GAP: &str = "${value}";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    /// Ruby, Perl or PHP. They are parsed as JavaScript, which finds calls such as `system("ls")`.
    Other,
}

impl Language {
    /// What the call `name` does, by the tables.
    pub fn meaning(self, name: &str) -> Option<&'static str> {
        let calls = match self {
            Self::Python => lists::PYTHON_CALLS,
            Self::JavaScript => lists::JAVASCRIPT_CALLS,
            Self::Other => lists::BRACKET_CALLS,
        };
        look_up(calls, name)
    }

    /// The name under which the tables list a module.
    pub fn module(self, name: &str) -> Value {
        let name = name.trim_start_matches("node:");
        let listed = look_up(lists::JAVASCRIPT_MODULES, name).filter(|_| self == Self::JavaScript);
        Value::Name(listed.unwrap_or(name).into())
    }
}

fn look_up(pairs: List<'static>, name: &str) -> Option<&'static str> {
    let mut pairs = pairs.items().filter_map(|item| item.split_once('='));
    pairs.find(|(names, _)| List(names).holds(name)).map(|(_, value)| value)
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Value {
    #[default]
    Unknown,
    Text(Rc<str>),
    /// A text in which [`GAP`] stands for each part that is not known.
    Partial(Rc<str>),
    /// An object that stands for a file, such as Python's `Path`.
    Path(Rc<str>),
    /// A module or something in it, by its full name: `os.path.join`. `true` is one too.
    Name(Rc<str>),
    List(Rc<[Value]>),
    /// An object's or a dictionary's members.
    Members(Rc<[(String, Value)]>),
    /// The value of a variable such as `API_TOKEN`.
    Secret,
    /// All variables, with their values.
    Environment,
    Download,
    /// The output of a decoder such as `b64decode`, whose input is not known.
    Decoded,
    /// A connection to the SQLite database in this file, or with none to a server.
    Database(Option<Rc<str>>),
}

impl Value {
    pub fn of_text(text: &str) -> Self {
        if text.len() > MAX_TEXT_BYTES { Self::Unknown } else { Self::Text(text.into()) }
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Path(text) => Some(text),
            _ => None,
        }
    }

    fn with_gaps(&self) -> &str {
        match self {
            Self::Text(text) | Self::Path(text) | Self::Partial(text) => text,
            _ => GAP,
        }
    }

    pub fn word(&self) -> Word {
        let unknown = || Word {
            downloaded: *self == Self::Download,
            decoded: *self == Self::Decoded,
            ..Word::unknown(self.with_gaps())
        };
        self.text().map_or_else(unknown, Word::literal)
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::Name(name) if name.eq_ignore_ascii_case("true"))
    }

    pub fn into_path(self) -> Self {
        match self {
            Self::Text(text) | Self::Path(text) => Self::Path(text),
            _ => Self::Unknown,
        }
    }

    /// `parts` joined end to end. If any is a secret, so is the result.
    pub fn concatenated(parts: &[Self]) -> Self {
        let length: usize = parts.iter().map(|part| part.with_gaps().len()).sum();
        let text = || parts.iter().map(Self::with_gaps).collect::<String>().into();
        if parts.contains(&Self::Secret) {
            Self::Secret
        } else if length > MAX_TEXT_BYTES {
            Self::Unknown
        } else if parts.iter().all(|part| part.text().is_some()) {
            Self::Text(text())
        } else {
            Self::Partial(text())
        }
    }

    /// `parts` as one path. With `restarts`, an absolute part replaces those before it.
    pub fn joined(parts: &[Self], restarts: bool) -> Self {
        let Some(parts) = parts.iter().map(Self::text).collect::<Option<Vec<_>>>() else {
            return Self::Unknown;
        };
        match &parts[parts.iter().rposition(|it| restarts && it.starts_with('/')).unwrap_or(0)..] {
            [] => Self::of_text("."),
            parts => Self::of_text(&parts.join("/")),
        }
    }
}
