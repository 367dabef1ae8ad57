//! An issue's acceptance criteria.

use super::document::{self, CODE, Shape};
use super::titles::{BOLD_LEVEL, FOLD_LEVEL, LABEL_LEVEL, Title};
use super::vocabulary::CRITERIA_TITLES;

/// What an unfilled field of an issue form, or of a template, holds.
const BLANKS: [&str; 5] = ["no response", "none", "n/a", "tbd", "todo"];

/// The criteria under "Acceptance criteria", "Done when" and the like, each on one line. A list
/// item takes in those nested under it. Paragraphs count only in a section that has no list.
pub fn criteria(text: &str) -> Vec<String> {
    let mut sections: Vec<Section> = Vec::new();
    let mut is_open = false;
    for block in document::blocks(text) {
        let title = Title::of(&block);
        let is_start = |title: &&Title| {
            let words = title.words();
            let is_set_off = title.level < LABEL_LEVEL || title.has_colon || block.depth == 0;
            is_set_off && CRITERIA_TITLES.is(&words.iter().map(String::as_str).collect::<Vec<_>>())
        };
        if let Some(title) = title.as_ref().filter(is_start) {
            let prose =
                if title.rest.is_empty() { Vec::new() } else { vec![title.rest.to_owned()] };
            sections.push(Section {
                level: title.level,
                depth: block.depth,
                items: Vec::new(),
                prose,
            });
            is_open = true;
            continue;
        }
        let Some(section) = sections.last_mut().filter(|_| is_open) else { continue };
        let level = title.map_or(usize::MAX, |title| title.level);
        let is_filled = !section.items.is_empty() || !section.prose.is_empty();
        let leaves_label =
            block.depth <= section.depth && is_filled && block.shape != Shape::Continuation;
        let ends_fold = section.level == FOLD_LEVEL && level == FOLD_LEVEL;
        is_open = (level > section.level.min(BOLD_LEVEL) || level == FOLD_LEVEL && !ends_fold)
            && !(section.level >= LABEL_LEVEL && leaves_label);
        if !is_open || level <= FOLD_LEVEL {
            continue;
        }
        let list =
            if block.depth > section.depth { &mut section.items } else { &mut section.prose };
        match (block.shape, list.last_mut()) {
            (Shape::Row { cells, is_header: false }, _) => section.items.push(cells.join(" | ")),
            (Shape::Row { .. } | Shape::Rule | Shape::Code(_), _) => {}
            (Shape::Item, Some(last)) if block.depth > section.depth + 1 => {
                last.extend([if last.ends_with(':') { " " } else { "; " }, &block.text]);
            }
            (Shape::Continuation, Some(last)) => last.extend([" ", &block.text]),
            (Shape::Paragraph, Some(last)) if block.depth > section.depth => {
                last.extend([" ", &block.text])
            }
            _ => list.push(block.text),
        }
    }
    let found = sections
        .into_iter()
        .flat_map(|found| if found.items.is_empty() { found.prose } else { found.items });
    let on_one_line =
        |text: String| text.replace(CODE, "`").split_whitespace().collect::<Vec<_>>().join(" ");
    let says_something = |text: &String| {
        text.contains(char::is_alphanumeric)
            && !BLANKS.contains(&text.trim_end_matches('.').to_lowercase().as_str())
    };
    found.map(on_one_line).filter(says_something).collect()
}

struct Section {
    level: usize,
    depth: usize,
    items: Vec<String>,
    prose: Vec<String>,
}
