//! Matching a parsed command against a team's rules and its list of routine commands.

use crate::model::{Case, Finding, name_matches};
use crate::shell;

fn word_matches(wanted: &str, word: &str) -> bool {
    name_matches(wanted, word, Case::Sensitive)
}

fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

/// Whether a rule's `command` names `argv`.
///
/// Its subcommands must come first and in order, though a word after an option may be that option's
/// value. Its options, and the words that follow them, may stand anywhere.
pub fn rule_matches(command: &str, argv: &[String]) -> bool {
    let Some((program, args)) = argv.split_first() else { return false };
    let mut wanted = shlex::Shlex::new(command);
    let name = program.rsplit('/').next().unwrap_or(program);
    if !wanted
        .next()
        .is_some_and(|wanted| word_matches(&wanted, name) || word_matches(&wanted, program))
    {
        return false;
    }
    let wanted: Vec<_> = wanted.collect();
    let (subcommands, options) =
        wanted.split_at(wanted.iter().position(|word| is_option(word)).unwrap_or(wanted.len()));
    leads_with(subcommands, args)
        && options.iter().all(|wanted| args.iter().any(|arg| holds(wanted, arg)))
}

fn leads_with(subcommands: &[String], args: &[String]) -> bool {
    let mut left = subcommands;
    let mut may_be_value = false;
    for arg in args {
        let Some((wanted, rest)) = left.split_first() else { break };
        if is_option(arg) {
            may_be_value = !arg.contains('=');
            continue;
        }
        if word_matches(wanted, arg) {
            left = rest;
        } else if !may_be_value {
            return false;
        }
        may_be_value = false;
    }
    left.is_empty()
}

/// Whether `arg` is `wanted`, has it on one side of its `=`, or holds it in a cluster of letters.
fn holds(wanted: &str, arg: &str) -> bool {
    let in_cluster = || {
        let letters = arg
            .strip_prefix('-')
            .filter(|letters| letters.bytes().all(|b| b.is_ascii_alphabetic()));
        wanted.len() == 2
            && is_option(wanted)
            && letters.is_some_and(|letters| letters.contains(&wanted[1..]))
    };
    let beside_equals = |(name, value)| {
        is_option(name) && (word_matches(wanted, name) || word_matches(wanted, value))
    };
    word_matches(wanted, arg) || arg.split_once('=').is_some_and(beside_equals) || in_cluster()
}

/// Whether `argv` starts with exactly the words of `command`. Approving is stricter than stopping.
pub(super) fn starts_with(command: &str, argv: &[String]) -> bool {
    let mut args = argv.iter();
    shlex::Shlex::new(command)
        .all(|wanted| args.next().is_some_and(|arg| word_matches(&wanted, arg)))
}

/// The program and its subcommands, without any word that could be a value.
pub(super) fn outline(words: &[impl AsRef<str>]) -> String {
    shell::leading_names(words.iter().map(AsRef::as_ref)).join(" ")
}

/// What the log keeps of a finding: a path, or the start of a command, since its arguments may hold
/// anything. An ellipsis stands for those.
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
    fn a_rule_finds_its_words_among_options() {
        for (rule, line, expected) in [
            ("terraform apply", "/opt/bin/terraform -chdir=prod apply -auto-approve", true),
            ("terraform apply", "terraform plan -out apply", false),
            ("terraform apply", "echo terraform apply", false),
            ("kubectl delete", "kubectl -n prod delete pod x", true),
            ("kubectl delete --namespace prod*", "kubectl --namespace=prod-eu delete pod x", true),
            ("kubectl delete --namespace prod*", "kubectl delete --namespace dev pod x", false),
            ("docker rm -f", "docker rm -vf web", true),
            ("docker rm -f", "docker rm --filter web", false),
        ] {
            assert_eq!(rule_matches(rule, &argv(line)), expected, "{rule} on {line}");
        }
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
