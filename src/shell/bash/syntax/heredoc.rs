//! Where a here-document ends, by bash's rules.

use std::borrow::Cow;

pub struct Delimiter<'a> {
    pub text: &'a str,
    pub is_quoted: bool,
    pub strips_tabs: bool,
}

pub struct Body {
    pub text: String,
    /// Its length in the source, without and with the delimiter's line.
    pub len: usize,
    pub whole_len: usize,
}

/// The here-document that `rest` starts with. Without its delimiter it runs to the end.
pub fn body(rest: &str, delimiter: &Delimiter) -> Body {
    let mut body = Body { text: String::new(), len: 0, whole_len: 0 };
    let mut lines = rest.split_inclusive('\n');
    while let Some(first) = lines.next() {
        body.whole_len += first.len();
        let mut line = Cow::Borrowed(if delimiter.strips_tabs {
            first.trim_start_matches('\t')
        } else {
            first
        });
        let mut last = first;
        while !delimiter.is_quoted && is_continued(last) {
            last = lines.next().unwrap_or_default();
            body.whole_len += last.len();
            let joined = line.to_mut();
            joined.truncate(joined.len() - "\\\n".len());
            joined.push_str(last);
        }
        if line.strip_suffix('\n').unwrap_or(&line) == delimiter.text {
            break;
        }
        body.text.push_str(&line);
        body.len = body.whole_len;
    }
    body
}

fn is_continued(line: &str) -> bool {
    line.strip_suffix('\n')
        .is_some_and(|line| line.bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1)
}

/// `script` with its last here-document closed on a line of its own, as the parser requires. Bash
/// also accepts `EOF)` at the end of a substitution, or no delimiter at the script's end.
pub fn close(script: &str) -> Option<String> {
    let after = script.rsplit("<<").next().filter(|after| after.len() < script.len())?;
    let after = after.trim_start_matches(['-', ' ', '\'', '"', '\\']);
    let delimiter = Some(&after[..super::name_len(after)]).filter(|name| !name.is_empty())?;
    let head = &script[..script.len() - after.len()];
    let crowded = format!("\n{delimiter})");
    if after.lines().skip(1).any(|line| line == delimiter) {
        None
    } else if head.contains("$(") && after.contains(&crowded) {
        Some(format!("{head}{}", after.replacen(&crowded, &format!("\n{delimiter}\n)"), 1)))
    } else {
        Some(format!("{}\n{delimiter}\n", script.strip_suffix('\n').unwrap_or(script)))
    }
}
