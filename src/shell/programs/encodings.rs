//! Text that is written in escapes, base64 or hexadecimal digits.

use std::iter::Peekable;
use std::str::Chars;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

/// `text` with its common escapes replaced; `None` if it has an octal or rare one.
pub fn unescape(text: &str) -> Option<String> {
    let mut plain = String::new();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match if c == '\\' { chars.next() } else { None } {
            None => plain.push(c),
            Some('n') => plain.push('\n'),
            Some('t') => plain.push('\t'),
            Some('r') => plain.push('\r'),
            Some('\\') => plain.push('\\'),
            Some('0') if !chars.peek().is_some_and(char::is_ascii_digit) => plain.push('\0'),
            Some('x') => plain.push(ascii(&mut chars, 16, 2)?),
            Some('u') => plain.push(ascii(&mut chars, 16, 4)?),
            Some(_) => return None,
        }
    }
    Some(plain)
}

/// Reads up to `most` digits as the code of an ASCII character.
fn ascii(chars: &mut Peekable<Chars<'_>>, radix: u32, most: usize) -> Option<char> {
    let digits: String = (0..most).map_while(|_| chars.next_if(|c| c.is_digit(radix))).collect();
    // Refuse an escaped `%`: our `printf` would mistake it for the start of a conversion.
    char::from_u32(u32::from_str_radix(&digits, radix).ok()?).filter(|c| c.is_ascii() && *c != '%')
}

pub fn from_base64(text: &str) -> Option<String> {
    let packed: String = text.split_whitespace().collect();
    String::from_utf8(STANDARD_NO_PAD.decode(packed.trim_end_matches('=')).ok()?).ok()
}

pub fn from_hex(text: &str) -> Option<String> {
    let packed: String = text.split_whitespace().collect();
    let pairs = packed.as_bytes().chunks(2);
    let bytes = pairs.map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok());
    String::from_utf8(bytes.collect::<Option<_>>()?).ok()
}

/// `format` with each of `printf`'s octal escapes, such as `\101`, written as `\x41`.
pub fn octal_as_hex(format: &str) -> Option<String> {
    let mut changed = String::new();
    let mut chars = format.chars().peekable();
    while let Some(c) = chars.next() {
        changed.push(c);
        if c == '\\' && chars.peek().is_some_and(|next| next.is_digit(8)) {
            changed += &format!("x{:02x}", u32::from(ascii(&mut chars, 8, 3)?));
        } else if c == '\\' {
            changed.extend(chars.next());
        }
    }
    Some(changed)
}
