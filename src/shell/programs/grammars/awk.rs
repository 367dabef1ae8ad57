//! `awk`, whose programs can redirect and run commands.

use super::sed::after_part;
use crate::model::{Act, Extent};
use crate::shell::command::Shown;
use crate::shell::programs::encodings::{octal_as_hex, unescape};
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::options::Args;
use crate::shell::programs::roles;
use crate::shell::secrets;
use crate::shell::table::{Program, Role};
use crate::shell::word::Word;

pub fn awk(call: &mut Invocation, args: &Args) {
    let mut operands = &args.operands[..];
    let mut programs: Vec<&Word> = args.values("-e").collect();
    if !args.has_any(&["-e", "-f"]) {
        programs.extend(operands.split_off_first());
    }
    let is_first_field = |program: &Word| {
        program.text.replace([' ', ';'], "").ends_with("{print$1}")
            && program.text.matches(['{', ';', '\n']).count() == 1
            && !may_assign(&program.text)
    };
    if args.value("-F").is_some_and(|sign| sign.text == "=")
        && matches!(programs[..], [only] if is_first_field(only))
    {
        call.shown = Shown::Keys;
    }
    for program in programs {
        let names = program
            .text
            .split("ENVIRON")
            .skip(1)
            .map(|rest| rest.strip_prefix("[\"")?.split('"').next());
        if names.into_iter().any(|name| name.is_none_or(secrets::is_secret_variable)) {
            call.act(Act::ShowSecret);
        }
        let mut found = Vec::new();
        if program.known().and_then(|text| scan(text, &mut found)) != Some(true) {
            call.doubt(call.name, "has a program that may run, read or write anything");
        }
        for (role, text) in found {
            if text.contains('\\') {
                call.doubt(text, "has escapes, which the kinds of awk read differently");
            }
            if let Some(text) = octal_as_hex(text).and_then(|text| unescape(&text)) {
                role.apply(call, &Program::default(), &Word::literal(text));
            }
        }
    }
    let is_inplace = |library: &Word| matches!(library.known(), Some("inplace" | "inplace.awk"));
    if let Some(library) = args.values("-i").find(|library| !is_inplace(library)) {
        call.doubt(&library.text, "is a library that may do anything");
    }
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    for file in operands
        .iter()
        .filter(|word| !roles::assignment(word).is_some_and(|(name, _)| is_name(&name)))
    {
        call.read(file);
        if args.values("-i").any(is_inplace)
            && let Some(path) = call.locate(file)
        {
            call.write_path(path, Extent::Entry);
        }
    }
}

/// Whether a program may change a field, as `$1=$2` and `sub(/=/, "")` do. What stands in a
/// `/pattern/` does not count.
fn may_assign(program: &str) -> bool {
    let mut code = program.split('/').step_by(2).collect::<String>();
    for comparison in ["==", "!=", "<=", ">="] {
        code = code.replace(comparison, "");
    }
    ["=", "sub", "getline"].iter().any(|sign| code.contains(sign))
}

/// Collects the files and commands that a program names in string literals, and returns whether it
/// can reach no others. `None` if it cannot be parsed.
fn scan<'p>(program: &'p str, found: &mut Vec<(Role, &'p str)>) -> Option<bool> {
    let mut rest = program;
    let mut is_complete = true;
    // The last token's last character, and the depth at which a `print` or a `getline` is open.
    let mut previous = ';';
    let mut depth = 0_i32;
    let mut print = None;
    let mut getline = None;
    while let Some(mut c) = rest.chars().next() {
        let name = &rest
            [..rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len())];
        rest = &rest[name.len().max(c.len_utf8())..];
        let mut names = |role, text: &'p str| match plain_string(text) {
            Some(text) => found.push((role, text)),
            None => is_complete = false,
        };
        match (c, name) {
            (_, "print" | "printf") => (print, c) = (Some(depth), ','),
            (_, "getline") => getline = Some(depth),
            (_, "system") => {
                names(Role::Script, rest.trim_start().strip_prefix('(').unwrap_or_default())
            }
            (_, "ARGV" | "SYMTAB") | ('@', _) => is_complete = false,
            (' ' | '\t' | '\r', _) => continue,
            ('\\', _) => {
                rest = rest.strip_prefix('\n').unwrap_or(rest);
                continue;
            }
            ('#', _) => {
                rest = rest.trim_start_matches(|c| c != '\n');
                continue;
            }
            ('"', _) => rest = after_part(rest, '"', false)?,
            ('+' | '-', _) if rest.starts_with(c) => (rest, c) = (&rest[1..], ')'),
            ('/', _) if !previous.is_alphanumeric() && !")]\"_$.".contains(previous) => {
                rest = after_part(rest, '/', true)?;
                c = '"';
            }
            ('(' | '[', _) => depth += 1,
            (')' | ']', _) => depth -= 1,
            ('|', _) if rest.starts_with('|') => rest = &rest[1..],
            ('|', _) => is_complete = false,
            ('>', _) if print == Some(depth) => {
                rest = rest.trim_start_matches('>');
                names(Role::Write, rest);
            }
            ('<', _) if getline == Some(depth) => names(Role::Read, rest),
            ('\n', _) if ",&|?:".contains(previous) => continue,
            (';' | '}' | '\n', _) => (print, getline) = (None, None),
            _ => {}
        }
        previous = c;
    }
    Some(is_complete)
}

/// The string at the start of `text`, if it holds no quote and nothing is joined to it.
fn plain_string(text: &str) -> Option<&str> {
    let (string, after) = text.trim_start().strip_prefix('"')?.split_once('"')?;
    let is_whole = after.trim_start_matches(' ').chars().next().is_none_or(|c| ";})\n".contains(c));
    (is_whole && !string.ends_with('\\') && !string.starts_with("/inet")).then_some(string)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(program: &str) -> (Option<bool>, Vec<(Role, &str)>) {
        let mut found = Vec::new();
        (scan(program, &mut found), found)
    }

    #[test]
    fn comparisons_and_patterns_are_no_redirections() {
        for program in [
            "$1 > 2 || /a|b/ { print ($1 > $2), \"|>\" }\n$2 > 1",
            "{ print a / b; c = d > 1 / e } # > |",
        ] {
            assert_eq!(read(program), (Some(true), vec![]), "{program}");
        }
    }

    #[test]
    fn redirections_and_commands_are_found() {
        assert_eq!(read("{ print a,\n b >> \"x\" }"), (Some(true), vec![(Role::Write, "x")]));
        assert_eq!(
            read("BEGIN { while ((getline l < \"x\") > 0) n++ }"),
            (Some(true), vec![(Role::Read, "x")])
        );
        for program in [
            "{ print > $1 }",
            "{ print > \"a\" $1 }",
            "{ print | \"sh\" }",
            "{ i++ / 2; system($0); a / 2 }",
        ] {
            assert_eq!(read(program).0, Some(false), "{program}");
        }
    }
}
