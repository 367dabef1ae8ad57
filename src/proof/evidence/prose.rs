//! Evidence as Markdown or plain text. A line that names a criterion opens an entry, and what
//! follows belongs to it.

use super::sheet::{Sheet, split_number};

/// How a line starts, from the outermost level of a document to the innermost.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Heading(usize),
    Paragraph,
    /// A list item or a table row, with its indent.
    Item(usize),
}

pub(super) fn read(text: &str, sheet: &mut Sheet) {
    let mut open: Option<(usize, Level)> = None;
    let mut is_in_code = false;
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        if line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~") {
            is_in_code = !is_in_code;
            continue;
        }
        let (level, content) = split_marker(line);
        let is_inside = open.is_some_and(|(_, opened)| level > opened);
        // Under an entry, a numbered list counts steps.
        let is_step = is_inside && line.trim_start().starts_with(|c: char| c.is_ascii_digit());
        let opening = if is_in_code {
            None
        } else if is_step {
            split_number(content).and_then(|(_, rest)| sheet.by_text(rest))
        } else {
            sheet.opening(content)
        };
        match (opening, open) {
            (Some((index, rest)), _) => {
                sheet.note(index, rest);
                open = Some((index, level));
            }
            (None, Some((index, _))) if is_in_code || is_inside || level == Level::Paragraph => {
                sheet.note(index, line.trim());
            }
            (None, _) => {
                let is_entry =
                    matches!(level, Level::Item(_)) && !is_in_code && !content.starts_with('|');
                sheet.unmatched.extend(is_entry.then(|| content.to_owned()));
                open = None;
            }
        }
    }
}

/// The line's level, and its text without a heading mark, bullet or check box.
fn split_marker(line: &str) -> (Level, &str) {
    let content = line.trim_start();
    let item = Level::Item(line.len() - content.len());
    let title = content.trim_start_matches('#');
    let (level, content) =
        match content.strip_prefix(['-', '*', '+', '•']).filter(|rest| rest.starts_with(' ')) {
            Some(rest) => (item, rest.trim_start()),
            None if title != content && title.starts_with(' ') => {
                (Level::Heading(content.len() - title.len()), title)
            }
            None if content.starts_with('|') || split_number(content).is_some() => (item, content),
            None => (Level::Paragraph, content),
        };
    (
        level,
        ["[x]", "[X]", "[ ]"]
            .iter()
            .find_map(|check_box| content.strip_prefix(check_box))
            .unwrap_or(content)
            .trim(),
    )
}
