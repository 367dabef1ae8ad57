//! Which leading words of a command are safe to log: names, which cannot be passwords.

use super::table::{self, lists};

/// More words than `uv run python -m app` are not needed to tell commands apart.
const MAX_NAMES: usize = 5;

/// The program, then each word that the tables know to be a subcommand, a task or a script:
/// `npm run build -- x` gives `npm run build`. An unknown program gives only its own name.
pub fn leading_names<'w>(words: impl IntoIterator<Item = &'w str>) -> Vec<&'w str> {
    let mut words = words.into_iter().skip_while(|word| word.contains('='));
    let mut names = Vec::from_iter(words.next());
    let mut key = names.first().and_then(|path| path.rsplit('/').next()).unwrap_or("").to_owned();
    for word in words.take(MAX_NAMES - 1) {
        let Some(next) = key_after(&key, word) else { break };
        names.push(word);
        key = next;
    }
    names
}

/// The table entry for the word after `word`: `cargo` and `test` give `cargo test`. `None` if
/// `word` is not a name, and an empty key if no name can follow it.
fn key_after(key: &str, word: &str) -> Option<String> {
    if key == "-m" {
        return is_name(&word.replace('.', "-")).then(String::new);
    }
    if lists::VCS_GROUPS.holds(&key.replace(' ', "-")) {
        return is_name(word).then(|| format!("{key} {word}"));
    }
    let entry = table::program(key).or_else(|| table::entry(key))?;
    match entry.operands.split(' ').next()?.trim_end_matches(['*', '+']) {
        "program" if word == "-m" => Some(word.to_owned()),
        "program" | "task" | "subcommand" if is_script(word) => Some(String::new()),
        _ if !is_name(word) => None,
        "task" => Some(String::new()),
        "subcommand" => Some(format!("{} {word}", entry.family.as_deref().unwrap_or(key))),
        "command" | "installed" | "tool" => Some(word.to_owned()),
        _ => None,
    }
}

fn is_name(word: &str) -> bool {
    word.len() <= 24
        && word.starts_with(|c: char| c.is_ascii_lowercase())
        && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b"-:_".contains(&b))
        && word.bytes().filter(u8::is_ascii_digit).count() < 2
}

fn is_script(word: &str) -> bool {
    lists::SCRIPT_NAMES.holds(word)
        && word.bytes().all(|b| b.is_ascii_alphanumeric() || b"./-_".contains(&b))
}
