//! The ways around git hooks that are no option of git.

use crate::shell::table::lists;
use crate::shell::word::Word;

/// Hook managers, and the word that takes their hooks out.
const UNINSTALLERS: &[(&str, &str)] = &[
    ("husky", "uninstall"),
    ("lefthook", "uninstall"),
    ("pre-commit", "uninstall"),
    ("pre_commit", "uninstall"),
    ("prek", "uninstall"),
    ("hk", "uninstall"),
    ("overcommit", "--uninstall"),
    ("overcommit", "-u"),
];

pub fn is_uninstall(program: &str, words: &[Word]) -> bool {
    UNINSTALLERS
        .iter()
        .any(|(manager, verb)| *manager == program && words.iter().any(|word| word.text == *verb))
}

pub fn is_switched_off(name: &str, value: &Word) -> bool {
    let is_false = matches!(value.known(), Some("0" | "false"));
    lists::HOOK_ON_SWITCHES.holds(name) && is_false
        || lists::HOOK_OFF_SWITCHES.holds(name) && !is_false && !value.text.is_empty()
}

/// Whether the variable relocates firegate's files. `usual` is its value in the hook's environment.
pub fn is_relocation(name: &str, value: &Word, usual: Option<String>) -> bool {
    lists::HOOK_LOCATIONS.holds(name) && usual.as_deref() != Some(&value.text)
}
