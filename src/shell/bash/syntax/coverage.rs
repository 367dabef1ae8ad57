//! Checks that the parser dropped no command: only keywords, operators and comments may lie between
//! the parts that were read.

use std::ops::Range;

use super::names::Parsed;

const KEYWORDS: &[&str] = &[
    "", "if", "then", "elif", "else", "fi", "for", "select", "in", "while", "until", "do", "done",
    "case", "esac", "function", "coproc", "time", "-p", "--", "break", "continue", "return",
    "exit",
];

pub fn check(source: &str, mut read: Vec<Range<usize>>) -> Parsed<()> {
    read.push(source.len()..source.len());
    read.sort_unstable_by_key(|range| range.start);
    let mut at = 0;
    for range in read {
        let gap = source.get(at..range.start).unwrap_or_default();
        let code = gap.lines().map(|line| line.split('#').next().unwrap_or_default());
        let mut tokens = code.flat_map(|line| {
            line.split(|c: char| c.is_ascii_whitespace() || ";&|(){}!\\".contains(c))
        });
        if let Some(lost) = tokens.find(|token| !KEYWORDS.contains(token)) {
            return Err(format!("cannot place `{lost}`"));
        }
        if gap.len() > 1 && gap.contains(';') && gap.lines().any(has_empty_command) {
            return Err("a `;` follows no command".into());
        }
        at = at.max(range.end);
    }
    Ok(())
}

/// The parser lets `a; ; b` and `a &; b` pass, which bash refuses.
fn has_empty_command(line: &str) -> bool {
    let code = line
        .split('#')
        .next()
        .unwrap_or_default()
        .replace(";;&", "")
        .replace(";;", "")
        .replace(";&", "");
    let code = code.replace([' ', '\t'], "");
    code.contains(";;") || code.contains("&;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_was_not_read_is_found() {
        let source = "if a; then b; fi # c";
        assert!(check(source, vec![3..4, 11..12]).is_ok());
        assert_eq!(check(source, vec![3..4, 3..4]).unwrap_err(), "cannot place `b`");
    }
}
