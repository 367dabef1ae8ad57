//! Bash, git, `gh` and firegate's own commands, as the pre-tool hook judges them.

mod disk;
mod grammar_against_bash;
mod limits;
pub mod writes_against_bash;

use crate::support::check_cases;

#[test]
fn grammar() {
    check_cases("shell-grammar");
}

#[test]
fn paths() {
    check_cases("shell-paths");
}

#[test]
fn zsh_forms() {
    check_cases("shell-zsh");
}

#[test]
fn git() {
    check_cases("git");
}

#[test]
fn gh_and_firegate() {
    check_cases("gh-and-firegate");
}
