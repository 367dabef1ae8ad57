//! The globs that programs match themselves, as in `find -name` and `grep --include`.

use regex::Regex;

use crate::model::{Case, name_matches};

/// Whether `glob` matches all of `text`. A star takes slashes too.
pub fn matches(glob: &str, text: &str) -> bool {
    if !glob.contains(['[', '\\']) {
        return name_matches(glob, text, Case::Sensitive);
    }
    Regex::new(&format!("(?s)^(?:{})$", to_regex(glob))).is_ok_and(|regex| regex.is_match(text))
}

/// Whether one of `globs` matches a run of whole names in `path`, as for `tar --exclude`: `b/c`
/// matches `a/b/c/d`.
pub fn excludes(globs: &[String], path: &str) -> bool {
    let starts = || [0].into_iter().chain(path.match_indices('/').map(|(at, _)| at + 1));
    let ends = || path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
    let mut runs = starts().flat_map(|start| ends().filter_map(move |end| path.get(start..end)));
    runs.any(|run| globs.iter().any(|glob| matches(glob.trim_matches('/'), run)))
}

pub fn to_regex(glob: &str) -> String {
    let mut source = String::new();
    let mut chars = glob.chars();
    while let Some(c) = chars.next() {
        match (c, chars.as_str().split_once(']')) {
            ('*', _) => source += ".*",
            ('?', _) => source.push('.'),
            ('[', Some((set, rest))) => {
                source += &set
                    .strip_prefix('!')
                    .map_or_else(|| format!("[{set}]"), |set| format!("[^{set}]"));
                chars = rest.chars();
            }
            ('\\', _) => source += &regex::escape(&chars.next().unwrap_or(c).to_string()),
            _ => source += &regex::escape(&c.to_string()),
        }
    }
    source
}
