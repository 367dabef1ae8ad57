//! `sed`, whose scripts can name files and run commands, and `perl` used in its place.

use crate::model::RunKind;
use crate::shell::command::{Shown, Stream};
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::options::Args;
use crate::shell::programs::roles;
use crate::shell::table::{Program, Role};
use crate::shell::word::Word;

pub fn sed(call: &mut Invocation, args: &Args) {
    let mut operands = &args.operands[..];
    // BSD's `-i` takes its suffix as the next word. With GNU's and an `-e`, that word is a file.
    let is_file = |word: &Word| {
        args.has_any(&["-e", "-f"])
            && call.locate(word).is_some_and(|path| call.facts().kind(&path).is_some())
    };
    if let [suffix, rest @ ..] = operands
        && args.has("-i")
        && args.value("-i").is_none()
        && suffix.known().is_some_and(|text| {
            text.is_empty()
                || text.starts_with('.')
                    && !text.contains('/')
                    && !rest.is_empty()
                    && !is_file(suffix)
        })
    {
        call.backup = Some(suffix.clone());
        operands = rest;
    }
    let mut scripts: Vec<&Word> = args.values("-e").collect();
    if !args.has_any(&["-e", "-f"]) {
        scripts.extend(operands.split_off_first());
    }
    let script = scripts
        .iter()
        .map(|script| script.known())
        .collect::<Option<Vec<_>>>()
        .map(|parts| parts.join("\n"));
    if script.as_deref().is_some_and(|script| hides_values(script).is_some()) {
        call.shown = Shown::Keys;
    }
    let mut files = Vec::new();
    if script.as_deref().and_then(|script| scan(script, &mut files)).is_none() {
        call.doubt("sed", "has a script that may run or write anything");
    }
    for (role, file) in files {
        role.apply(call, &Program::default(), &Word::literal(file));
    }
    for file in operands {
        match args.has("-i") {
            true if args.has("--follow-symlinks") => call.write(file),
            true => call.edit(file),
            false => call.show(file),
        }
    }
}

/// Whether the script is one substitution that drops each line's value, as `s/=.*/=***/` does.
fn hides_values(script: &str) -> Option<()> {
    let delimiter = script.strip_prefix('s')?.chars().next()?;
    let [_, pattern, replacement, flags] = script.split(delimiter).collect::<Vec<_>>()[..] else {
        return None;
    };
    let is_mask = matches!(pattern.trim_end_matches('$'), "=.*" | "=.+" | r"=.\+" | "=..*")
        && !replacement.contains(['&', '\\'])
        && flags.chars().all(|flag| "gp".contains(flag));
    is_mask.then_some(())
}

/// Collects the files that a script reads and writes. `None` if it runs a command or is not
/// understood.
fn scan<'s>(mut rest: &'s str, files: &mut Vec<(Role, &'s str)>) -> Option<()> {
    loop {
        rest = after_address(rest.trim_start_matches(|c: char| c.is_whitespace() || c == ';'))?;
        let Some(mut command) = rest.chars().next() else { return Some(()) };
        rest = &rest[command.len_utf8()..];
        if matches!(command, 's' | 'y') {
            let delimiter = rest.chars().next()?;
            let replacement = after_part(&rest[delimiter.len_utf8()..], delimiter, command == 's')?;
            rest = after_part(replacement, delimiter, false)?
                .trim_start_matches(|c: char| "gpiImM0123456789 ".contains(c));
            let Some(file) = rest.strip_prefix('w') else { continue };
            command = 'w';
            rest = file;
        }
        let line_end = || rest.find('\n').unwrap_or(rest.len());
        rest = match command {
            'r' | 'R' | 'w' | 'W' => {
                let role = if matches!(command, 'r' | 'R') { Role::Read } else { Role::Write };
                files.push((role, rest[..line_end()].trim_start()));
                &rest[line_end()..]
            }
            'a' | 'i' | 'c' => after_part(rest, '\n', false).unwrap_or_default(),
            '#' => &rest[line_end()..],
            ':' | 'b' | 't' | 'T' | 'v' => {
                rest.trim_start_matches(' ').trim_start_matches(|c| !" \t\n;}".contains(c))
            }
            _ if "{}=dDFgGhHlnNpPqQxz".contains(command) => rest,
            _ => return None,
        };
    }
}

fn after_address(mut rest: &str) -> Option<&str> {
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_ascii_digit() || "$,~+!IM \t;\n".contains(c));
        let mut chars = rest.chars();
        let delimiter = match chars.next() {
            Some('/') => '/',
            Some('\\') => chars.next()?,
            _ => return Some(rest),
        };
        rest = after_part(chars.as_str(), delimiter, true)?;
    }
}

/// What follows the next `delimiter` that is not escaped, nor in a regular expression's brackets.
pub fn after_part(text: &str, delimiter: char, has_brackets: bool) -> Option<&str> {
    let mut chars = text.chars();
    loop {
        match chars.next()? {
            c if c == delimiter => return Some(chars.as_str()),
            '\\' => drop(chars.next()),
            '[' if has_brackets => chars = after_brackets(chars.as_str())?.chars(),
            _ => {}
        }
    }
}

fn after_brackets(text: &str) -> Option<&str> {
    let text = text.strip_prefix('^').unwrap_or(text);
    let mut rest = text.strip_prefix(']').unwrap_or(text);
    loop {
        rest = &rest[rest.find(['[', ']'])?..];
        match rest.strip_prefix("[:") {
            Some(class) => rest = class.split_once(":]")?.1,
            None if rest.starts_with(']') => return Some(&rest[1..]),
            None => rest = &rest[1..],
        }
    }
}

/// `perl` and `ruby`, which edit files with `-i` and read them with `-n` or `-p`.
pub fn perl(call: &mut Invocation, args: &Args) {
    if let Some(test) = args.operands.first().filter(|file| file.text.ends_with("_test.rb"))
        && !args.has_any(&["-e", "-i", "-n"])
        && call.content(test) != Stream::Download
    {
        call.raise(RunKind::Routine);
        return call.loads(test);
    }
    let is_substitution = |code: &Word| code.known().and_then(only_substitutes).is_some();
    if call.name != "perl" || !args.values("-e").all(is_substitution) {
        args.values("-e").for_each(|code| Role::Inline.apply(call, &Program::default(), code));
    }
    let files = if args.has("-i") {
        "edit*"
    } else if args.has("-n") {
        "read*"
    } else if call.kind == RunKind::Inert && args.has("-e") {
        "text*"
    } else {
        "arguments"
    };
    let roles = &["program", files][args.has("-e").into()..];
    roles::assign(call, &Program::default(), roles, &args.operands);
    // Perl opens `cmd|` as a pipe and `>file` for writing.
    if let Some(file) = args.operands.iter().find(|file| file.text.contains(['|', '<', '>'])) {
        call.doubt(&file.text, "is a name that Perl may open as a command");
    }
}

/// Whether Perl code is nothing but `s/a/b/` without the forms that evaluate code.
fn only_substitutes(code: &str) -> Option<()> {
    let has_subscript = code.split(['$', '@']).skip(1).any(|after| {
        let after_name =
            after.trim_start_matches(|c: char| c.is_alphanumeric() || "_:#+-".contains(c));
        let is_group = after
            .strip_prefix('{')
            .is_some_and(|rest| rest.trim_start_matches(char::is_numeric).starts_with('}'));
        after_name.starts_with(['[', '{', '>']) && !is_group
    });
    if has_subscript || code.contains("?{") || code.contains("*{") {
        return None;
    }
    let mut rest = code.trim();
    while !rest.is_empty() {
        let delimiter =
            rest.strip_prefix('s')?.chars().next().filter(|c| "/|#!,:~%".contains(*c))?;
        let flags = after_part(after_part(&rest[2..], delimiter, false)?, delimiter, false)?;
        rest = flags.trim_start_matches(|c| "gimsx".contains(c)).trim_start();
        rest = rest.strip_prefix(';').or(rest.is_empty().then_some(""))?.trim_start();
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(script: &str) -> Option<Vec<(Role, &str)>> {
        let mut files = Vec::new();
        scan(script, &mut files).map(|()| files)
    }

    #[test]
    fn letters_in_patterns_and_text_are_no_commands() {
        for script in [
            "s/[/]w/e/g;y/w/e/",
            r"\,we,I,+2 {s|w\|e|[|2p;q5}",
            "1i\\\nwe\\\nwe\n$a we; w x",
            ":e;N;$!be;s/[[:space:]/]//",
            "#w x\n0~2d",
        ] {
            assert_eq!(files(script), Some(vec![]), "{script}");
        }
    }

    #[test]
    fn files_and_commands_are_found() {
        assert_eq!(
            files("s/a/b/gw x y\n/a/r z"),
            Some(vec![(Role::Write, "x y"), (Role::Read, "z")])
        );
        for script in ["e ls", "s/a/b/ge", "1a x\ne", "s/a/b", "p;é"] {
            assert_eq!(files(script), None, "{script}");
        }
    }

    #[test]
    fn perl_substitutions_that_evaluate_are_not_plain() {
        assert!(only_substitutes(r"s/(a)$/${1}b/g; s|\bx|$1|").is_some());
        for code in [
            "s/a/b/e",
            "s/a/@{[f]}/",
            r"s/a/${\f}/",
            "s/a/$x[f]/",
            "s/(?{f})//",
            "s/a/b/; f",
            "s/a/b/ if f",
        ] {
            assert!(only_substitutes(code).is_none(), "{code}");
        }
    }
}
