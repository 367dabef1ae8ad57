//! Matching a parsed command against a team's list of routine commands, and naming it in the log.

use crate::model::{Case, Finding, name_matches};
use crate::shell;

fn word_matches(wanted: &str, word: &str) -> bool {
    name_matches(wanted, word, Case::Sensitive)
}

/// Whether `argv` starts with exactly the words of `command`. A match approves the command, so it
/// is stricter than the matching of rules that stop one.
pub(super) fn starts_with(command: &str, argv: &[String]) -> bool {
    let mut args = argv.iter();
    shlex::Shlex::new(command)
        .all(|wanted| args.next().is_some_and(|arg| word_matches(&wanted, arg)))
}

/// The program and its subcommands, without any word that could be a value.
pub(super) fn outline(words: &[impl AsRef<str>]) -> String {
    shell::leading_names(words.iter().map(AsRef::as_ref)).join(" ")
}

/// The subject to log: a path, or only the start of a command, since arguments may hold secrets. An
/// ellipsis replaces them.
pub fn logged_subject(finding: &Finding) -> String {
    if finding.path.is_some() {
        return finding.subject.clone();
    }
    let start = outline(&finding.subject.split(' ').collect::<Vec<_>>());
    if start == finding.subject { start } else { start + " …" }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn argv(line: &str) -> Vec<String> {
        shlex::split(line).unwrap()
    }

    #[test]
    fn an_outline_drops_values() {
        for (line, expected) in [
            ("TOKEN=abc just deploy staging", "just deploy"),
            ("mysql -uroot -psecret", "mysql"),
            ("npm run storybook -- --ci", "npm run storybook"),
            ("node tools/gen.js hunter", "node tools/gen.js"),
            ("login Pa55word", "login"),
            ("htpasswd swordfish", "htpasswd"),
            ("./unlock.sh swordfish", "./unlock.sh"),
            ("echo swordfish", "echo"),
            ("git stash pop", "git stash"),
            ("gh pr edit 7", "gh pr edit"),
            ("python3 -m http.server", "python3 -m http.server"),
            ("uv run swordfish open", "uv run swordfish"),
        ] {
            assert_eq!(outline(&argv(line)), expected);
        }
    }
}
