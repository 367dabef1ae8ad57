//! Recognising secret variables by name, and output that shows a secret file's keys but no values.

use bstr::ByteSlice;

use super::table::lists;

/// Whether a variable's name says that it holds a token or a password.
pub fn is_secret_variable(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    lists::SECRET_VARIABLES.holds(&name) && !lists::PUBLIC_VARIABLES.holds(&name)
}

/// The length of a line's `NAME=` part: 9 for `export A=1`. `None` if the line sets no variable, as
/// inside a private key or a multi-line value.
pub fn key_length(line: &[u8]) -> Option<usize> {
    let (key, value) = line.split_once_str("=")?;
    let name = key.trim_start_with(|c| c == '#').trim();
    let name = name.strip_prefix(b"export ").unwrap_or(name);
    let is_name = name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(byte));
    // The last line of base64 ends in `=` too.
    let is_padding =
        value.iter().all(|byte| *byte == b'=') && name.iter().any(u8::is_ascii_lowercase);
    (is_name && !is_padding).then_some(key.len() + 1)
}

/// Whether cutting each line at its `=` leaves no value.
pub fn has_only_keys(content: &[u8]) -> bool {
    let is_harmless =
        |line: &[u8]| line.is_empty() || line.starts_with(b"#") || key_length(line).is_some();
    content.lines().all(|line| is_harmless(line.trim()))
}

/// Whether the command searches for plain words unrelated to secrets. True for `grep -i proxy`;
/// false for `grep TOKEN`, `grep -v PATH` and `grep .`.
pub fn is_harmless_search(argv: &[String]) -> bool {
    let Some((program, args)) = argv.split_first() else { return false };
    let (options, patterns): (Vec<_>, Vec<_>) = args.iter().partition(|arg| arg.starts_with('-'));
    let is_plain = |option: &&String| {
        option.starts_with("--color") || option[1..].chars().all(|c| "iEFPwen".contains(c))
    };
    let is_harmless = |choice: &str| {
        let name = choice.trim_matches(|c: char| !c.is_alphanumeric() && c != '_').to_lowercase();
        // `(ab)?` and `x*y*` match every line.
        let may_be_empty = choice.replace(".*", "").contains(['?', '*']);
        name.len() > 1
            && !may_be_empty
            && !choice.contains(['[', '{'])
            && !lists::SECRET_SEARCHES.holds(&name)
    };
    matches!(program.as_str(), "grep" | "egrep" | "fgrep" | "rg")
        && options.iter().all(is_plain)
        && !patterns.is_empty()
        && patterns.iter().flat_map(|pattern| pattern.split('|')).all(is_harmless)
}
