//! What a table's row says of the paths in it.

use super::phrases::{Stance, is_aside, is_ban, mark_on, remark_on, writes};
use super::sentence::{Statement, Voice, statements};
use super::spelling::{is_plainly_a_path, is_word};
use super::token::{Token, words_of};
use super::tokens::tokens;
use super::words::{WORDS, borrowed, plain_words};
use crate::scope::tree::Lookup;

/// The words above each column.
#[derive(Default)]
pub struct Header(Vec<Vec<String>>);

impl Header {
    /// Reads a table's first row. Markdown requires a header, so the row may really be an entry,
    /// and the header is then empty.
    pub fn of(cells: &[String], lookup: &Lookup) -> Self {
        let is_entry = |cell: &String| {
            matches!(
                &tokens(cell, false, lookup)[..],
                [Token::Path(path)] if !is_word(path) && lookup.exists(path)
            )
        };
        let titles = if cells.iter().any(is_entry) { &[] } else { cells };
        Self(titles.iter().map(|cell| plain_words(cell)).collect())
    }

    pub fn is_absent(&self) -> bool {
        self.0.is_empty()
    }

    fn title(&self, column: usize) -> Vec<&str> {
        self.0.get(column).map_or(Vec::new(), |words| borrowed(words))
    }

    /// Whether the column says what is done to each file: "Change", "Action".
    fn is_action(&self, column: usize) -> bool {
        self.title(column)
            .iter()
            .any(|word| writes(word) || matches!(*word, "scope" | "action" | "fix"))
    }

    /// The paths in the columns headed "File" or the like, or else in the first cell that has one.
    /// Outside a list of files, they are granted only if the table or the row speaks of a change.
    pub fn row(&self, cells: &[String], voice: Voice, lookup: &Lookup) -> Vec<Statement> {
        let cells: Vec<_> = cells.iter().map(|cell| tokens(cell, false, lookup)).collect();
        let (banned, open): (Vec<_>, Vec<_>) = (0..cells.len())
            .partition(|at| is_ban(&self.title(*at)) || WORDS.out_titles.is(&self.title(*at)));
        let has_path =
            |at: &usize| cells[*at].iter().any(Token::is_path) && !is_aside(&self.title(*at));
        let is_sure = |at: &usize| {
            cells[*at].iter().any(|token| matches!(token, Token::Path(path) if !is_word(path)))
        };
        let mut columns: Vec<_> =
            open.iter().copied().filter(|at| WORDS.path_columns.is_in(&self.title(*at))).collect();
        let is_headed = !columns.is_empty();
        if !is_headed {
            let with_path = || open.iter().copied().filter(has_path);
            columns.extend(with_path().find(is_sure).or(with_path().next()));
        }
        columns.retain(has_path);
        let others = (0..cells.len()).filter(|at| !columns.contains(at) && !has_path(at));
        let remarks: Vec<_> =
            others.map(|at| (at, [&[Token::Dash], &cells[at][..]].concat())).collect();
        let verdict = remarks.iter().find_map(|(at, remark)| {
            let says_no =
                self.is_action(*at) && matches!(words_of(remark)[..], ["no" | "none" | "out"]);
            if says_no { Some(Stance::Excludes) } else { remark_on(remark) }
        });
        let is_change = (0..cells.len()).any(|at| self.is_action(at))
            || remarks.iter().any(|(_, remark)| mark_on(remark).is_some());
        let is_listed = !matches!(voice, Voice::Change | Voice::Task | Voice::Talk);
        let voice = match voice {
            Voice::Exclusion => voice,
            Voice::Change | Voice::Task if !is_change && !is_headed => Voice::Talk,
            Voice::Talk if !is_change => voice,
            _ => Voice::Entry,
        };
        let mut found: Vec<_> =
            columns.iter().flat_map(|at| statements(&cells[*at], voice, false)).collect();
        for statement in found.iter_mut().filter(|statement| statement.stance == Stance::Grants) {
            statement.stance = verdict.unwrap_or(Stance::Grants);
        }
        found.retain(|statement| is_listed || is_plainly_a_path(&statement.path, lookup));
        found.extend(banned.iter().flat_map(|at| statements(&cells[*at], Voice::Exclusion, false)));
        found
    }
}
