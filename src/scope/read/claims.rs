//! The paths of each line, with what the lists and tables around them add.

use std::collections::HashSet;

use super::document::Shape;
use super::lead::Voice;
use super::phrases::{Stance, is_aside, is_ban, remark_on};
use super::sections::{Line, Role};
use super::sentence::{Statement, statements};
use super::tokens::{Token, plain_words, tokens, words_of};
use super::vocabulary::{EDITS, OUT_TITLES, PATH_COLUMNS};
use super::{Origin, spelling};
use crate::scope::tree::Lookup;

pub struct ActiveRun {
    pub statement: Statement,
    /// The source that grants it.
    pub origin: Option<Origin>,
    pub quoted: bool,
}

pub fn claims(lines: &[Line], lookup: &Lookup) -> Vec<ActiveRun> {
    let mut claims = Vec::new();
    let is_entry = |line: &&Line| {
        (line.block.depth > 0 && line.tokens.iter().any(Token::is_path))
            || matches!(line.block.shape, Shape::Row { .. })
    };
    let with_list: HashSet<_> = lines.iter().filter(is_entry).map(|line| line.section).collect();
    for section in lines.chunk_by(|a, b| a.section == b.section) {
        let has_list = with_list.contains(&section[0].section);
        // The entries that the line lies under, each with its depth.
        let mut parents: Vec<(usize, Statement)> = Vec::new();
        let mut header = Vec::new();
        for (index, line) in section.iter().enumerate() {
            let rank = rank(line);
            parents.retain(|(depth, _)| *depth < rank);
            let parent = parents.last().map(|(_, parent)| parent);
            let voice = match (line.role, parent) {
                (Role::Excludes, None) => Voice::Exclusion,
                (_, Some(_)) => Voice::Remark,
                _ if has_list && line.block.depth == 0 && !line.is_titled => Voice::Prose,
                _ => Voice::ScopeEntry,
            };
            let is_group =
                section.get(index + 1).is_some_and(|next| next.block.depth > line.block.depth);
            let mut found = match (&line.block.shape, &line.tokens[..]) {
                (Shape::Row { cells, is_header }, _) => {
                    // Markdown needs a header, so a table without one has its first entry there.
                    let holds_entry = |cell: &String| {
                        matches!(
                            &tokens(cell, false, lookup)[..],
                            [Token::Path(path)] if !is_word(path) && lookup.exists(path)
                        )
                    };
                    let is_titles = *is_header && !cells.iter().any(holds_entry);
                    if *is_header {
                        header = cells
                            .iter()
                            .filter(|_| is_titles)
                            .map(|cell| plain_words(cell))
                            .collect();
                    }
                    row(cells, &header, line.role, lookup)
                        .into_iter()
                        .filter(|_| !is_titles)
                        .collect()
                }
                // "docs" above a list of files is the name of a group.
                (_, [Token::Path(word)] | [Token::Path(word), Token::Dash])
                    if is_group && is_word(word) =>
                {
                    Vec::new()
                }
                _ => statements(&line.tokens, voice),
            };
            for statement in &mut found {
                inherit(statement, parent, line);
            }
            if let Some(first) = found.first().filter(|_| governs(line, is_group)) {
                let path = match &first.within {
                    Some(dir) if !lookup.exists(&first.path) => {
                        super::sentence::join(dir, &first.path)
                    }
                    _ => first.path.clone(),
                };
                parents.push((rank, Statement { path, ..first.clone() }));
            }
            let origin = if let Role::Declares(origin) = line.role { Some(origin) } else { None };
            claims.extend(found.into_iter().map(|statement| ActiveRun {
                statement,
                origin,
                quoted: line.block.quoted,
            }));
        }
    }
    claims
}

/// Lower for a line that others can lie under.
fn rank(line: &Line) -> usize {
    match line.block.shape {
        Shape::Heading(_) => 0,
        _ if line.is_titled && line.block.depth == 0 && line.block.bold > 0 => 0,
        Shape::Item => 2 * line.block.depth,
        _ => 2 * line.block.depth + 1,
    }
}

/// Whether the lines below a line's first path are about that path.
fn governs(line: &Line, is_group: bool) -> bool {
    match line.block.shape {
        Shape::Heading(_) => {
            line.tokens.first().is_some_and(Token::is_path) && !line.block.text.contains(": ")
        }
        Shape::Item => true,
        _ => is_group && line.tokens.last() == Some(&Token::Dash),
    }
}

fn is_word(path: &str) -> bool {
    !path.contains(['/', '.']) && !spelling::is_glob(path)
}

fn inherit(statement: &mut Statement, parent: Option<&Statement>, line: &Line) {
    if statement.within.is_none() {
        statement.within = parent.map(|parent| parent.path.clone());
    }
    statement.stance = match (statement.stance, parent.map(|parent| parent.stance)) {
        (Stance::Excludes | Stance::Restricts, _) if line.role == Role::Talks => Stance::Restricts,
        (_, _) if line.role == Role::Talks => Stance::Mentions,
        (Stance::Grants, Some(Stance::Excludes | Stance::Restricts)) => Stance::Excludes,
        (Stance::Grants, Some(Stance::Mentions)) => Stance::Mentions,
        (Stance::Grants, _) if line.role == Role::Excludes => Stance::Excludes,
        (stance, _) => stance,
    };
}

/// A row's entries are in the columns headed as paths, or else in its first cell that has one.
fn row(cells: &[String], header: &[Vec<String>], role: Role, lookup: &Lookup) -> Vec<Statement> {
    let cells: Vec<_> = cells.iter().map(|cell| tokens(cell, false, lookup)).collect();
    let title = |column: usize| {
        header.get(column).into_iter().flatten().map(String::as_str).collect::<Vec<_>>()
    };
    let bans = |column: usize| is_ban(&title(column)) || OUT_TITLES.is(&title(column));
    let has_path =
        |column: &usize| cells[*column].iter().any(Token::is_path) && !is_aside(&title(*column));
    let is_headed = |column: &usize| title(*column).iter().any(|word| PATH_COLUMNS.has(word));
    let is_sure = |column: &usize| {
        cells[*column].iter().any(|token| matches!(token, Token::Path(p) if !is_word(p)))
    };
    let open = || (0..cells.len()).filter(|column| !bans(*column));
    let mut columns: Vec<_> = open().filter(is_headed).filter(has_path).collect();
    if columns.is_empty() && !open().any(|column| is_headed(&column)) {
        columns.extend(open().filter(has_path).find(is_sure).or(open().find(has_path)));
    }
    let verdict = (0..cells.len())
        .filter(|column| !columns.contains(column) && !has_path(column))
        .find_map(|column| {
            let asks = title(column)
                .iter()
                .any(|word| EDITS.has(word) || matches!(*word, "scope" | "action"));
            let says_no = matches!(words_of(&cells[column])[..], ["no" | "none" | "out"]);
            if asks && says_no {
                Some(Stance::Excludes)
            } else {
                remark_on(&[&[Token::Dash], &cells[column][..]].concat())
            }
        });
    let voice = if role == Role::Excludes { Voice::Exclusion } else { Voice::ScopeEntry };
    let mut found: Vec<_> =
        columns.iter().flat_map(|column| statements(&cells[*column], voice)).collect();
    for statement in found.iter_mut().filter(|statement| statement.stance == Stance::Grants) {
        statement.stance = verdict.unwrap_or(Stance::Grants);
    }
    let banned = (0..cells.len()).filter(|column| bans(*column));
    found.extend(banned.flat_map(|column| statements(&cells[column], Voice::Exclusion)));
    found
}
