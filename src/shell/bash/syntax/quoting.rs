//! The two kinds of quotes whose content is rewritten before it is used.

use super::names::Parsed;

/// The length of the text up to the first `closer` that no backslash escapes.
pub fn escaped_len(rest: &str, closer: u8) -> Parsed<usize> {
    let mut at = 0;
    while let Some(&byte) = rest.as_bytes().get(at) {
        if byte == closer {
            return Ok(at);
        }
        at += if byte == b'\\' { 2 } else { 1 };
    }
    Err(format!("a {} is not closed", closer as char))
}

/// The script between backticks.
pub fn backticked(text: &str, is_in_double_quotes: bool) -> String {
    let mut script = String::new();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let is_special = |next: &char| {
            c == '\\' && ("$`\\".contains(*next) || is_in_double_quotes && *next == '"')
        };
        script.push(chars.next_if(is_special).unwrap_or(c));
    }
    script
}

/// The value of `$'text'`. `None` if it is not UTF-8 or has an unsupported escape.
pub fn ansi_c(mut text: &str) -> Option<String> {
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = text.split_once('\\') {
        bytes.extend(plain.bytes());
        let letter = escape.chars().next()?;
        text = &escape[letter.len_utf8()..];
        match letter {
            '0'..='7' => {
                text = escape;
                bytes.push(take_number(&mut text, 8, 3)? as u8);
            }
            'x' => bytes.push(take_number(&mut text, 16, 2)? as u8),
            'u' | 'U' => {
                let code = take_number(&mut text, 16, if letter == 'u' { 4 } else { 8 })?;
                bytes.extend(char::from_u32(code)?.to_string().bytes());
            }
            'c' => return None,
            _ => match "abeEfnrtv\\'\"?".find(letter) {
                Some(at) => bytes.push(b"\x07\x08\x1b\x1b\x0c\n\r\t\x0b\\'\"?"[at]),
                None => bytes.extend(format!("\\{letter}").bytes()),
            },
        }
    }
    bytes.extend(text.bytes());
    bytes.truncate(bytes.iter().position(|byte| *byte == 0).unwrap_or(bytes.len()));
    String::from_utf8(bytes).ok()
}

fn take_number(text: &mut &str, radix: u32, most: usize) -> Option<u32> {
    let (digits, rest) =
        text.split_at(text.chars().take(most).take_while(|c| c.is_digit(radix)).count());
    *text = rest;
    u32::from_str_radix(digits, radix).ok()
}
