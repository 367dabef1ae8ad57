//! The ways around git hooks that are no option of git.

use super::is_among;
use crate::shell::command::Word;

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

/// Variables that turn a manager off when they are false.
const ON_SWITCHES: &str = "HUSKY LEFTHOOK HK";
/// Variables that skip hooks, or swap them for others, when they hold anything else.
const OFF_SWITCHES: &str = "SKIP PREK_SKIP HUSKY_SKIP_HOOKS LEFTHOOK_EXCLUDE LEFTHOOK_BIN LEFTHOOK_CONFIG \
    FIREGATE_CALLER SKIP_SIMPLE_GIT_HOOKS OVERCOMMIT_DISABLE HK_SKIP_* PRE_COMMIT_ALLOW_NO_CONFIG";
/// Variables by which firegate finds its state and config, whichever repository it runs in.
const LOCATIONS: &str = "HOME XDG_CONFIG_HOME GIT_COMMON_DIR";

pub fn is_uninstall(program: &str, words: &[Word]) -> bool {
    UNINSTALLERS
        .iter()
        .any(|(manager, verb)| *manager == program && words.iter().any(|word| word.text == *verb))
}

pub fn is_switched_off(name: &str, value: &Word) -> bool {
    let is_false = matches!(value.known(), Some("0" | "false"));
    is_among(name, ON_SWITCHES) && is_false
        || is_among(name, OFF_SWITCHES) && !is_false && !value.text.is_empty()
}

/// Whether the variable leads firegate elsewhere than `usual`, its value for the hook.
pub fn is_relocation(name: &str, value: &Word, usual: Option<String>) -> bool {
    is_among(name, LOCATIONS) && usual.as_deref() != Some(&value.text)
}
