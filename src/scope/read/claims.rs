//! What each line says of its paths, given its section and the list items above it.

use std::collections::HashSet;

use super::document::Shape;
use super::phrases::Stance;
use super::role::Role;
use super::sections::{Line, Part};
use super::sentence::{Statement, Voice, statements};
use super::spelling::{is_word, join};
use super::table::Header;
use super::token::Token;
use super::{drawing, places};
use crate::scope::tree::Lookup;

/// What a line says of a path, and where it says so.
pub struct Claim<'a> {
    pub statement: Statement,
    pub part: Part<'a>,
    pub quoted: bool,
}

pub fn claims<'a>(lines: &[Line<'a>], is_plan: bool, lookup: &Lookup) -> Vec<Claim<'a>> {
    let is_entry = |line: &&Line| {
        (line.block.depth > 0 && line.tokens.iter().any(Token::is_path))
            || matches!(line.block.shape, Shape::Row { .. })
    };
    let with_list: HashSet<_> =
        lines.iter().filter(is_entry).map(|line| line.part.section).collect();
    let mut claims = Vec::new();
    for section in lines.chunk_by(|a, b| a.part.section == b.part.section) {
        // The enclosing entries, each with its `rank`.
        let mut parents: Vec<(usize, Statement)> = Vec::new();
        let mut header = Header::default();
        // The depth of the check box that the line lies in.
        let mut task = None;
        // The directory that a sentence has named as the place of the list below it.
        let mut place: Option<String> = None;
        let claims_before = claims.len();
        for (index, line) in section.iter().enumerate() {
            let Line { part, block, tokens, .. } = line;
            parents.retain(|(above, _)| *above < rank(line));
            let parent = parents.last().map(|(_, parent)| parent);
            task = block.ticked.map(|_| block.depth).or(task.filter(|depth| block.depth > *depth));
            let is_prose = with_list.contains(&part.section) && block.depth == 0 && !line.is_titled;
            let is_step = task.is_some() || matches!(block.shape, Shape::Heading(_));
            let voice = match part.role {
                Role::Excludes if parent.is_none() => Voice::Exclusion,
                Role::Work | Role::Talks if is_plan && block.ticked.is_some() => Voice::Task,
                _ if parent.is_some() => Voice::Remark,
                Role::Work => Voice::Change,
                Role::Talks if is_plan && is_step => Voice::Change,
                Role::Talks if is_plan => Voice::Talk,
                _ if is_prose => Voice::Prose,
                _ => Voice::Entry,
            };
            let is_group =
                section.get(index + 1).is_some_and(|next| next.block.depth > block.depth);
            let mut found = match (&block.shape, &tokens[..]) {
                (Shape::Row { cells, is_header: true }, _) => {
                    header = Header::of(cells, lookup);
                    if header.is_absent() { header.row(cells, voice, lookup) } else { Vec::new() }
                }
                (Shape::Row { cells, .. }, _) => header.row(cells, voice, lookup),
                (Shape::Code(_), []) => drawing::leaves(&block.text, part.unmarked, lookup),
                // "docs" above a list of files is the name of a group.
                (_, [Token::Path(word)] | [Token::Path(word), Token::Dash])
                    if is_group && is_word(word) =>
                {
                    Vec::new()
                }
                _ => statements(tokens, voice, is_plan),
            };
            found.iter_mut().for_each(|statement| inherit(statement, parent, part, is_plan));
            place.take_if(|_| block.depth == 0);
            for statement in &mut found {
                statement.within = statement.within.take().or(place.clone());
            }
            let is_first_list = || {
                claims[claims_before..]
                    .iter()
                    .all(|it: &Claim| it.statement.stance != Stance::Grants)
            };
            let first_below = section.get(index + 1).filter(|_| is_group).and_then(first_path);
            let is_in_parentheses =
                tokens.iter().take_while(|token| !token.is_path()).last() == Some(&Token::Open);
            let may_place = !is_plan && matches!(part.role, Role::Lists(_));
            let is_place = may_place
                && (voice == Voice::Prose || line.is_titled && is_in_parentheses)
                && matches!((&found[..], first_below), ([only], Some(below))
                    if places::leads_list(tokens, only, below, is_first_list, lookup));
            if is_place {
                found[0].stance = Stance::Mentions;
                place = Some(found[0].path.clone());
            } else if may_place && places::leads_names(tokens, &found, lookup) {
                found.iter_mut().for_each(|name| name.stance = Stance::Grants);
                found[0].stance = Stance::Mentions;
            }
            let is_parent = |first: &&Statement| {
                governs(line, is_group)
                    && !is_place
                    && !(is_plan && first.stance == Stance::Mentions && !tokens[0].is_path())
            };
            if let Some(first) = found.first().filter(is_parent) {
                let dir = first.within.as_ref().filter(|_| !lookup.exists(&first.path));
                let path = dir.map_or_else(|| first.path.clone(), |dir| join(dir, &first.path));
                parents.push((rank(line), Statement { path, ..first.clone() }));
            }
            claims.extend(found.into_iter().map(|statement| Claim {
                statement,
                part: *part,
                quoted: block.quoted,
            }));
        }
    }
    claims
}

fn first_path<'l>(line: &'l Line) -> Option<&'l str> {
    line.tokens
        .iter()
        .find_map(|token| if let Token::Path(path) = token { Some(&**path) } else { None })
}

/// A line's nesting level. A line is nested under earlier lines of a lower rank.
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
            let is_number = |token: &&Token| {
                **token == Token::Stop
                    || token.word().is_some_and(|word| word.parse::<u32>().is_ok())
            };
            let first = line.tokens.iter().find(|token| !is_number(token));
            first.is_some_and(Token::is_path) && !line.block.text.contains(": ")
        }
        Shape::Item => true,
        _ => is_group && line.tokens.last() == Some(&Token::Dash),
    }
}

/// Adjusts a statement to its section and its parent entry: a path listed under an excluded
/// directory is excluded too.
fn inherit(statement: &mut Statement, parent: Option<&Statement>, part: &Part, is_plan: bool) {
    statement.within = statement.within.take().or(parent.map(|parent| parent.path.clone()));
    statement.age = statement.age.or(part.age);
    let is_idle =
        matches!(part.role, Role::Aside | Role::Unread) || (part.role == Role::Talks && !is_plan);
    let is_step = is_plan && part.role != Role::Excludes;
    statement.stance = match (statement.stance, parent.map(|parent| parent.stance)) {
        // One step of a plan may leave alone what another step changes.
        (Stance::Excludes, _) if is_step => Stance::Restricts,
        (Stance::Restricts, _) if is_step => Stance::Mentions,
        (Stance::Excludes | Stance::Restricts, _) if is_idle => Stance::Restricts,
        _ if is_idle => Stance::Mentions,
        (Stance::Grants, Some(Stance::Excludes | Stance::Restricts)) if is_step => Stance::Mentions,
        (Stance::Grants, Some(Stance::Excludes | Stance::Restricts)) => Stance::Excludes,
        (Stance::Grants, Some(Stance::Mentions)) => Stance::Mentions,
        (Stance::Grants, _) if part.role == Role::Excludes => Stance::Excludes,
        (stance, _) => stance,
    };
}
