//! Whether a change to a barrel file touches its logic.
//!
//! Both versions are stripped of imports, re-exports, module declarations and comments, and what is
//! left must be equal. Unlike a look at the changed lines, that follows statements over several
//! lines and notices logic that is commented out. What is not recognised counts as logic.

mod tokens;

use bstr::ByteSlice;
use tokens::{Kind, Token, tokens};

use crate::model::text;
use crate::policy::Barrel;

/// The tokens left after a match, or `None` if there was no match.
type Rest<'t, 'a> = Option<&'t [Token<'a>]>;

pub(super) fn same_logic(language: Barrel, before: &[u8], after: &[u8]) -> bool {
    logic(language, &before.to_str_lossy()) == logic(language, &after.to_str_lossy())
}

/// The tokens that are logic; in Python, with each statement's indentation.
fn logic(language: Barrel, source: &str) -> Vec<(Option<&str>, &str)> {
    let all = tokens(language, text::without_bom(source));
    let mut rest = &all[..];
    let mut kept = Vec::new();
    let mut depth = 0;
    let mut at_start = true;
    while let Some((token, tail)) = rest.split_first() {
        let starts_line = token.indent.is_some() && language != Barrel::Rust;
        let statement = match language {
            _ if depth > 0 || !(at_start || starts_line) => None,
            Barrel::JavaScript => javascript(rest).and_then(end_of_statement),
            Barrel::Python => python(rest).and_then(end_of_statement),
            Barrel::Rust => rust(rest),
        };
        if let Some(after) = statement {
            rest = after;
            at_start = true;
            continue;
        }
        kept.push((token.indent.filter(|_| language == Barrel::Python && depth == 0), token.text));
        depth += i32::from(matches!(token.text, "(" | "[" | "{"))
            - i32::from(matches!(token.text, ")" | "]" | "}"));
        rest = tail;
        at_start = matches!(token.text, ";" | "}" | "]");
    }
    kept
}

/// Takes tokens that spell `shape`, in which `NAME` is any identifier and `TEXT` any plain string.
fn take<'t, 'a>(tokens: &'t [Token<'a>], shape: &str) -> Rest<'t, 'a> {
    shape.split(' ').try_fold(tokens, |rest, wanted| {
        let (token, rest) = rest.split_first()?;
        let fits = match wanted {
            "NAME" => is_name(token),
            "TEXT" => token.kind == Kind::Text && !token.text.starts_with('`'),
            _ => token.text == wanted,
        };
        fits.then_some(rest)
    })
}

fn is_name(token: &Token<'_>) -> bool {
    token.kind == Kind::Word
        && !token.text.starts_with(|c: char| c.is_ascii_digit())
        && !matches!(token.text, "true" | "false" | "null" | "undefined" | "function" | "class")
}

fn either<'t, 'a>(tokens: &'t [Token<'a>], shapes: &[&str]) -> Rest<'t, 'a> {
    shapes.iter().find_map(|shape| take(tokens, shape))
}

fn optional<'t, 'a>(tokens: &'t [Token<'a>], shapes: &[&str]) -> &'t [Token<'a>] {
    either(tokens, shapes).unwrap_or(tokens)
}

fn repeated<'t, 'a>(mut tokens: &'t [Token<'a>], shapes: &[&str]) -> &'t [Token<'a>] {
    while let Some(rest) = either(tokens, shapes) {
        tokens = rest;
    }
    tokens
}

/// Takes `open`, any number of `shapes`, and `close`.
fn enclosed<'t, 'a>(
    tokens: &'t [Token<'a>],
    open: &str,
    shapes: &[&str],
    close: &str,
) -> Rest<'t, 'a> {
    take(repeated(take(tokens, open)?, shapes), close)
}

fn end_of_statement<'t, 'a>(tokens: &'t [Token<'a>]) -> Rest<'t, 'a> {
    take(tokens, ";")
        .or_else(|| tokens.first().is_none_or(|next| next.indent.is_some()).then_some(tokens))
}

fn javascript<'t, 'a>(tokens: &'t [Token<'a>]) -> Rest<'t, 'a> {
    const REQUIRE: &str = "require ( TEXT )";
    let names = |tokens| enclosed(tokens, "{", &["NAME", ",", ":"], "}");
    let source = |tokens| {
        let rest = take(tokens, "from TEXT")?;
        Some(enclosed(rest, "with {", &["NAME : TEXT", ","], "}").unwrap_or(rest))
    };
    let members = |tokens| repeated(tokens, &[". NAME"]);
    if let Some(rest) = take(tokens, "import") {
        let rest = optional(optional(rest, &["type"]), &["NAME ,"]);
        return either(rest, &["TEXT", "NAME = require ( TEXT )"])
            .or_else(|| source(names(rest).or_else(|| either(rest, &["* as NAME", "NAME"]))?));
    }
    if let Some(rest) = either(tokens, &["export type", "export"]) {
        return match names(rest) {
            Some(rest) => source(rest).or(Some(rest)),
            None => {
                take(rest, "default NAME").or_else(|| source(either(rest, &["* as NAME", "*"])?))
            }
        };
    }
    if let Some(rest) = either(tokens, &["const", "let", "var"]) {
        return take(take(names(rest).or_else(|| take(rest, "NAME"))?, "=")?, REQUIRE).map(members);
    }
    let rest = take(members(either(tokens, &["module . exports", "exports"])?), "=")?;
    let entries = [REQUIRE, "NAME", ",", ":", "."];
    enclosed(rest, "{", &entries, "}").or_else(|| either(rest, &[REQUIRE, "NAME"]).map(members))
}

fn python<'t, 'a>(tokens: &'t [Token<'a>]) -> Rest<'t, 'a> {
    let list = |mut tokens| {
        loop {
            tokens = optional(repeated(take(tokens, "NAME")?, &[". NAME"]), &["as NAME"]);
            let Some(rest) = take(tokens, ",") else { return Some(tokens) };
            tokens = rest;
        }
    };
    if let Some(rest) = take(tokens, "import") {
        return list(rest);
    }
    if let Some(rest) = take(tokens, "from") {
        let module = rest
            .iter()
            .take_while(|token| token.text != "import" && (token.text == "." || is_name(token)));
        let rest = take(&rest[module.count()..], "import")?;
        return take(rest, "*")
            .or_else(|| enclosed(rest, "(", &["NAME", ","], ")"))
            .or_else(|| list(rest));
    }
    if let Some(rest) = take(tokens, "__all__") {
        let rest = either(rest, &["=", "+ =", ": NAME [ str ] =", ". extend", ". append"])?;
        let strings = |tokens, open, close| enclosed(tokens, open, &["TEXT", ","], close);
        return strings(rest, "[", "]")
            .or_else(|| strings(rest, "(", ")"))
            .or_else(|| strings(rest, "( [", "] )"));
    }
    // A string on its own is a docstring.
    either(tokens, &["TEXT", "r TEXT"])
}

fn rust<'t, 'a>(mut tokens: &'t [Token<'a>]) -> Rest<'t, 'a> {
    while let Some(rest) = enclosed(tokens, "# [", &["NAME", "TEXT", "(", ")", "=", ",", ":"], "]")
    {
        tokens = rest;
    }
    let rest = enclosed(tokens, "pub (", &["NAME", ":"], ")").unwrap_or(optional(tokens, &["pub"]));
    either(
        rest,
        &["mod NAME ;", "mod r # NAME ;", "extern crate NAME ;", "extern crate NAME as NAME ;"],
    )
    .or_else(|| enclosed(rest, "use", &["NAME", ":", "{", "}", ",", "*", "#"], ";"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(language: Barrel, before: &str, plumbing: &[&str], logic: &[&str]) {
        for (added, expected) in
            plumbing.iter().map(|text| (text, true)).chain(logic.iter().map(|text| (text, false)))
        {
            for after in [format!("{before}\n{added}\n"), format!("{added}\r\n{before}")] {
                assert_eq!(
                    same_logic(language, before.as_bytes(), after.as_bytes()),
                    expected,
                    "{after}"
                );
                assert_eq!(
                    same_logic(language, after.as_bytes(), before.as_bytes()),
                    expected,
                    "removing {added}"
                );
            }
        }
    }

    #[test]
    fn javascript_barrels() {
        let plumbing = [
            "export * from './a'",
            "export * as a from \"./a\";",
            "export {\n  a, // first\n  default as b,\n} from './a'",
            "export type { A } from './a'",
            "import a, { b as c, type D } from './a'; export { a }",
            "import * as a from './a'\nexport default a",
            "import './a'",
            "import a from './a.json' with { type: 'json' }",
            "/**\n * Docs; run()\n */",
            "const { a, b: c } = require('./a')",
            "module.exports = { a, b: require('./b'), ...require('./c') }",
            "exports.a = require('./a').a",
        ];
        let logic = [
            "export const a = 1",
            "export type A = string",
            "export function a() {}",
            "export default function () {}",
            "export default class {}",
            "export * from './a'; run()",
            "/* note */ run()",
            "import('./a').then(run)",
            "const a = require('./a')()",
            "module.exports = { debug: true }",
            "export { a }\n(run)()",
        ];
        check(
            Barrel::JavaScript,
            "export * from './z'\nexport const url = 'http://x/*';",
            &plumbing,
            &logic,
        );
    }

    #[test]
    fn python_barrels() {
        let plumbing = [
            "from .a import b",
            "from . import a, b as c",
            "from .a import (\n    b,  # first\n    c,\n)",
            "from .a import b, \\\n    c",
            "import os.path as p, sys",
            "__all__ = [\n    'a',\n    \"b\",\n]",
            "__all__ += ['a']",
            "\"\"\"Docs.\n\nrun()\n\"\"\"",
        ];
        let logic = [
            "RATE = 2",
            "import os; os.umask(0)",
            "__all__ = [run()]",
            "def a(): pass",
            "f\"{run()}\"",
        ];
        check(Barrel::Python, "from .z import z\nVERSION = '1#2'", &plumbing, &logic);
    }

    #[test]
    fn rust_barrels() {
        let plumbing = [
            "pub mod a;",
            "pub(crate) use a::{\n    b as c,\n    d::*,\n};",
            "#[cfg(all(test, feature = \"x\"))]\nmod tests;",
            "//! Docs.\n/* a /* nested */ note */",
        ];
        let logic = [
            "pub fn a() {}",
            "mod a { fn b() {} }",
            "pub const A: u8 = 1;",
            "mod a; fn b() {}",
            "#![allow(unused)]",
        ];
        check(
            Barrel::Rust,
            "mod z;\nfn quote<'a>() -> (char, &'a str) { ('\"', r#\"//\"#) }",
            &plumbing,
            &logic,
        );
    }

    #[test]
    fn logic_cannot_hide_behind_harmless_lines() {
        assert!(!same_logic(Barrel::JavaScript, b"check()\n", b"/*\ncheck()\n*/\n"));
        assert!(!same_logic(Barrel::JavaScript, b"a = `\n`", b"a = `\nimport './b'\n`"));
        assert!(!same_logic(Barrel::Python, b"A = [\n]", b"A = [\n'b'\n]"));
        assert!(!same_logic(Barrel::Python, b"if a:\n  b()\n  c()", b"if a:\n  b()\nc()"));
    }
}
