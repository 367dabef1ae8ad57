//! The notation in which rules name commands, such as `docker compose down -v|--volumes
//! !--dry-run`.

use crate::model::{Case, name_matches};

/// After it, a pattern's words may stand anywhere.
const ANYWHERE: &str = "...";

fn word_matches(wanted: &str, word: &str) -> bool {
    wanted.split('|').any(|choice| name_matches(choice, word, Case::Sensitive))
}

fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

/// Whether `program` is one of `names`, which have `|` between them, with or without its directory.
pub fn names_program(names: &str, program: &str) -> bool {
    let name = program.rsplit('/').next().unwrap_or(program);
    // Every command is tried against long lists, and is hardly ever in one.
    (names.contains(name) || names.contains('*') || names.contains('?'))
        && (word_matches(names, name) || name != program && word_matches(names, program))
}

/// Whether `pattern` names `argv`.
///
/// Its subcommands must come first and in order, though a word after an option may be that option's
/// value. From its first option, `...` or `!` on, its words may stand anywhere, and one with a `!`
/// must be missing.
pub fn matches(pattern: &str, argv: &[impl AsRef<str>]) -> bool {
    let Some((program, args)) = argv.split_first() else { return false };
    let mut wanted = shlex::Shlex::new(pattern);
    if !wanted.next().is_some_and(|names| names_program(&names, program.as_ref())) {
        return false;
    }
    let wanted: Vec<_> = wanted.collect();
    let is_free = |word: &String| is_option(word) || word == ANYWHERE || word.starts_with('!');
    let (subcommands, free) =
        wanted.split_at(wanted.iter().position(is_free).unwrap_or(wanted.len()));
    leads_with(subcommands, args)
        && free.iter().all(|wanted| match wanted.strip_prefix('!') {
            Some(unwanted) => !is_spared(unwanted, args),
            None => wanted == ANYWHERE || args.iter().any(|arg| holds(wanted, arg.as_ref())),
        })
}

/// Whether one of `patterns` names `argv`, and it does more than ask for help.
pub fn is_among(patterns: &[&str], argv: &[String]) -> bool {
    let is_about =
        |pattern: &str| names_program(pattern.split(' ').next().unwrap_or_default(), &argv[0]);
    patterns.iter().any(|pattern| is_about(pattern) && matches(pattern, argv))
        && !is_spared("--help", argv)
}

/// Whether `args` have the word `sparing`. `--dry-run=false` does not count as `--dry-run`.
pub fn is_spared(sparing: &str, args: &[impl AsRef<str>]) -> bool {
    let is_taken_back = |arg: &str| arg.ends_with("=false") || arg.ends_with("=none");
    args.iter().map(AsRef::as_ref).any(|arg| holds(sparing, arg) && !is_taken_back(arg))
}

fn leads_with(subcommands: &[String], args: &[impl AsRef<str>]) -> bool {
    let mut left = subcommands;
    let mut may_be_value = false;
    for arg in args.iter().map(AsRef::as_ref) {
        let Some((wanted, rest)) = left.split_first() else { break };
        // `cargo +nightly publish` names a tool chain.
        if is_option(arg) || arg.starts_with('+') && !word_matches(wanted, arg) {
            may_be_value = is_option(arg) && !arg.contains('=');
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
    let in_cluster = |choice: &str| {
        let letters = arg
            .strip_prefix('-')
            .filter(|letters| letters.bytes().all(|b| b.is_ascii_alphabetic()));
        choice.len() == 2
            && is_option(choice)
            && letters.is_some_and(|letters| letters.contains(&choice[1..]))
    };
    let beside_equals = |(name, value)| {
        is_option(name) && (word_matches(wanted, name) || word_matches(wanted, value))
    };
    word_matches(wanted, arg)
        || arg.split_once('=').is_some_and(beside_equals)
        || wanted.split('|').any(in_cluster)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_finds_its_words_among_options() {
        for (pattern, line, expected) in [
            ("terraform apply", "/opt/bin/terraform -chdir=prod apply -auto-approve", true),
            ("terraform apply", "terraform plan -out apply", false),
            ("terraform apply", "echo terraform apply", false),
            ("kubectl delete", "kubectl -n prod delete pod x", true),
            ("kubectl delete --namespace prod*", "kubectl --namespace=prod-eu delete pod x", true),
            ("kubectl delete --namespace prod*", "kubectl delete --namespace dev pod x", false),
            ("docker rm -f", "docker rm -vf web", true),
            ("docker rm -f", "docker rm --filter web", false),
            ("docker|podman rm --force|-f", "podman rm -vf web", true),
            ("az ... delete", "az storage account delete", true),
            ("az delete", "az storage account delete", false),
            ("cargo publish !-n|--dry-run", "cargo +beta publish", true),
            ("cargo publish !-n|--dry-run", "cargo publish -vn", false),
            ("npm publish !--dry-run", "npm publish --dry-run=false", true),
        ] {
            let argv = shlex::split(line).unwrap();
            assert_eq!(matches(pattern, &argv), expected, "{pattern} on {line}");
        }
    }
}
