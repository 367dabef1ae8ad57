//! Variable names, and the result type for parsing.

/// The error says why the text cannot be read as bash.
pub(super) type Parsed<T> = Result<T, String>;

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && name_len(text) == text.len()
}

/// The length of the variable's name that `text` starts with.
pub fn name_len(text: &str) -> usize {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return 0;
    }
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}
