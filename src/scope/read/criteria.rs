//! An issue's acceptance criteria.

use super::document::{self, Block, CODE, Shape};
use super::titles::{BOLD_LEVEL, FOLD_LEVEL, LABEL_LEVEL, Title, Titles, Topic};
use super::words::{WORDS, borrowed, plain_words};
use crate::policy::settings::ScopeSettings;

/// The criteria under "Acceptance criteria", "Done when" and the like, each on one line. A list
/// item takes in those nested under it. Paragraphs count only in a section that has no list.
///
/// An issue with no such title may have one in a language that the reader lacks. Its criteria are
/// then the empty check boxes under a title of which no word is known.
pub fn criteria(text: &str, settings: &ScopeSettings) -> Vec<String> {
    let blocks = document::blocks(text, false);
    let own: Vec<_> = settings.criteria_headings.iter().map(|title| plain_words(title)).collect();
    let titled = under(&blocks, |title, _| {
        let words = title.words();
        WORDS.criteria_titles.is(&borrowed(&words)) || own.contains(&words)
    });
    if !titled.is_empty() {
        return titled;
    }
    let titles = Titles::new(settings, true);
    under(&blocks, |title, below| {
        let words = title.words();
        let known = [&WORDS.checklists, &WORDS.parts, &WORDS.fillers, &WORDS.talk_titles];
        !words.is_empty()
            && title.level <= BOLD_LEVEL
            && titles.topic(title) == Topic::Other
            && !known.iter().any(|list| list.is_in(&borrowed(&words)))
            && below.iter().take(2).any(|block| block.ticked == Some(false))
    })
}

/// The criteria under the titles that `is_theirs` picks, given each title and the blocks below it.
fn under(blocks: &[Block], is_theirs: impl Fn(&Title, &[Block]) -> bool) -> Vec<String> {
    let mut sections: Vec<Section> = Vec::new();
    let mut is_open = false;
    for (index, block) in blocks.iter().enumerate() {
        let title = Title::of(block);
        let is_start = |title: &&Title| {
            let is_set_off = title.level < LABEL_LEVEL || title.has_colon || block.depth == 0;
            is_set_off && is_theirs(title, &blocks[index + 1..])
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
        match (&block.shape, list.last_mut()) {
            (Shape::Row { cells, is_header: false }, _) => section.items.push(cells.join(" | ")),
            (Shape::Row { .. } | Shape::Rule | Shape::Code(_), _) => {}
            (Shape::Item, Some(last)) if block.depth > section.depth + 1 => {
                last.extend([if last.ends_with(':') { " " } else { "; " }, &block.text]);
            }
            (Shape::Continuation, Some(last)) => last.extend([" ", &block.text]),
            (Shape::Paragraph, Some(last)) if block.depth > section.depth => {
                last.extend([" ", &block.text])
            }
            _ => list.push(block.text.clone()),
        }
    }
    let found = sections
        .into_iter()
        .flat_map(|found| if found.items.is_empty() { found.prose } else { found.items });
    let on_one_line =
        |text: String| text.replace(CODE, "`").split_whitespace().collect::<Vec<_>>().join(" ");
    let says_something = |text: &String| {
        text.contains(char::is_alphanumeric) && !WORDS.blanks.is(&borrowed(&plain_words(text)))
    };
    found.map(on_one_line).filter(says_something).collect()
}

struct Section {
    level: usize,
    depth: usize,
    items: Vec<String>,
    prose: Vec<String>,
}
