//! `{a,b}` and `{1..3}`.

use std::borrow::Cow;
use std::ops::Range;

use crate::shell::bash::limits::{Budget, Resource};
use crate::shell::bash::syntax::Part;

#[derive(Clone, Copy)]
enum Atom<'a> {
    Char(char),
    Whole(&'a Part),
}

type Atoms<'a> = Vec<Atom<'a>>;

/// The words that `word` stands for; none once they are past a limit.
pub fn expand<'a>(word: &'a [Part], budget: &Budget) -> Vec<Cow<'a, [Part]>> {
    if !word.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('{'))) {
        return vec![Cow::Borrowed(word)];
    }
    let atoms = word.iter().flat_map(|part| match part {
        Part::Bare(text) => text.chars().map(Atom::Char).collect(),
        other => vec![Atom::Whole(other)],
    });
    let mut pending = vec![atoms.collect::<Atoms>()];
    let mut words = Vec::new();
    while let Some(atoms) = pending.pop() {
        let Some((range, choices)) = first_group(&atoms, budget) else {
            words.push(Cow::Owned(assemble(&atoms)));
            continue;
        };
        let size = choices.len().saturating_mul(atoms.len() * size_of::<Atom>());
        if !budget.spend(Resource::Words, choices.len() / 2) || !budget.spend(Resource::Text, size)
        {
            return Vec::new();
        }
        pending.extend(
            choices
                .iter()
                .rev()
                .map(|choice| [&atoms[..range.start], choice, &atoms[range.end..]].concat()),
        );
    }
    words
}

fn assemble(atoms: &[Atom]) -> Vec<Part> {
    let mut parts = Vec::new();
    for atom in atoms {
        match (atom, parts.last_mut()) {
            (Atom::Char(c), Some(Part::Bare(text))) => text.push(*c),
            (Atom::Char(c), _) => parts.push(Part::Bare(c.to_string())),
            (Atom::Whole(part), _) => parts.push((*part).clone()),
        }
    }
    parts
}

/// The leftmost pair of braces that expands, and its choices.
fn first_group<'a>(atoms: &[Atom<'a>], budget: &Budget) -> Option<(Range<usize>, Vec<Atoms<'a>>)> {
    // For each pair: where it opens, where its own commas are, and where it closes.
    let mut open = Vec::<Vec<usize>>::new();
    let mut closed = Vec::new();
    for (at, atom) in atoms.iter().enumerate() {
        match (atom, open.last_mut()) {
            (Atom::Char('{'), _) => open.push(vec![at]),
            (Atom::Char(','), Some(marks)) => marks.push(at),
            (Atom::Char('}'), Some(marks)) => {
                marks.push(at);
                closed.extend(open.pop());
            }
            _ => {}
        }
    }
    closed.sort_unstable();
    closed.iter().find_map(|marks| {
        let choices = match marks[..] {
            [start, end] => sequence(&atoms[start + 1..end], budget)?,
            _ => marks.windows(2).map(|pair| atoms[pair[0] + 1..pair[1]].to_vec()).collect(),
        };
        Some((marks[0]..marks.last()? + 1, choices))
    })
}

fn sequence<'a>(atoms: &[Atom], budget: &Budget) -> Option<Vec<Atoms<'a>>> {
    let chars = atoms.iter().map(|atom| match atom {
        Atom::Char(c) if *c != '{' => Some(*c),
        _ => None,
    });
    let text: String = chars.collect::<Option<_>>()?;
    let (from, to, step) = match text.split("..").collect::<Vec<_>>()[..] {
        [from, to] => (from, to, 1),
        [from, to, step] => (from, to, step.parse::<i64>().ok()?.unsigned_abs().max(1)),
        _ => return None,
    };
    let letter =
        |text: &str| text.parse::<char>().ok().filter(char::is_ascii_alphabetic).map(|c| c as i64);
    let letters = letter(from).zip(letter(to));
    let (first, last) = letters.or_else(|| from.parse().ok().zip(to.parse().ok()))?;
    let is_padded = |text: &str| text.trim_start_matches('-').starts_with('0') && text.len() > 1;
    let width = if is_padded(from) || is_padded(to) { from.len().max(to.len()) } else { 0 };
    let count = usize::try_from(first.abs_diff(last) / step).ok()?.saturating_add(1);
    if !budget.spend(Resource::Words, count / 2)
        || !budget.spend(Resource::Text, count.saturating_mul(width))
    {
        return Some(Vec::new());
    }
    let spell = |nth: usize| {
        let value =
            i128::from(first) + nth as i128 * i128::from(step) * if last < first { -1 } else { 1 };
        let text = if letters.is_some() {
            (value as u8 as char).to_string()
        } else {
            format!("{value:0width$}")
        };
        text.chars().map(Atom::Char).collect()
    };
    Some((0..count).map(spell).collect())
}
