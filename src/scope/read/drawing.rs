//! The files that a plan's drawn tree says will be written.
//!
//! ```text
//! src/
//! ├── zones.ts     # NEW          src/zones.ts
//! ├── tax/         (new)
//! │   └── rates.ts                src/tax/rates.ts, by the mark of its directory
//! └── format.ts
//! ```

use super::phrases::{Age, Stance, mark_on, remark_on};
use super::sentence::Statement;
use super::spelling::{self, Likeness, join};
use super::token::Token;
use super::tokens::tokens;
use crate::scope::tree::Lookup;

/// What a line may be drawn with before its name.
const STROKES: &str = " \t│├└─┣┗━┃|`+-\\";
const MAX_DEPTH: usize = 32;

/// Which leaves count in a tree that marks none.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unmarked {
    None,
    /// Under "File structure": those that do not exist yet.
    New,
    /// Under "Files to change".
    All,
}

struct Node {
    indent: usize,
    path: String,
    /// What its remark says, or else that of its directory.
    stance: Option<Stance>,
    age: Option<Age>,
}

pub fn leaves(drawing: &str, unmarked: Unmarked, lookup: &Lookup) -> Vec<Statement> {
    let lines: Vec<_> = drawing.lines().filter_map(split_line).collect();
    let is_drawn = drawing.contains(['├', '└']) || drawing.contains("|--");
    let is_name = |name: &str| spelling::likeness(name, true, lookup) >= Likeness::Named;
    // Source code and shell commands have lines that start otherwise.
    if !is_drawn && !lines.iter().all(|(_, name, _)| is_name(name)) {
        return Vec::new();
    }
    let mut above: Vec<Node> = Vec::new();
    let mut leaves = Vec::new();
    for (index, &(indent, name, remark)) in lines.iter().enumerate() {
        above.retain(|node| node.indent < indent);
        let is_leaf = lines.get(index + 1).is_none_or(|next| next.0 <= indent);
        let mut path = above.last().map_or_else(|| name.to_owned(), |dir| join(&dir.path, name));
        // The top line often names the repository itself, and then stands for the root.
        let holds_root = || {
            let below = lines[index + 1..].iter().take_while(|line| line.0 > indent);
            below
                .filter(|line| line.0 == lines[index + 1].0)
                .any(|line| line.1.ends_with('/') && lookup.exists(line.1))
        };
        if above.is_empty()
            && !is_leaf
            && !lookup.exists(name)
            && lookup.ending_in(name).is_empty()
            && holds_root()
        {
            path = ".".into();
        }
        let remark = [vec![Token::Dash], tokens(remark, false, lookup)].concat();
        let mark = mark_on(&remark);
        let own = remark_on(&remark).or(mark.as_ref().map(|_| Stance::Grants));
        // Files inherit "new" from their directory, but not "changed".
        let inherited = above.last().filter(|dir| dir.age == Some(Age::New));
        let stance = own.or(inherited.and_then(|dir| dir.stance));
        let age = mark.map_or(inherited.and_then(|dir| dir.age), |words| Age::of(&words));
        let node = Node { indent, path, stance, age };
        if is_leaf && is_name(name) {
            leaves.push(node);
        } else if above.len() < MAX_DEPTH {
            above.push(node);
        }
    }
    let has_marks = leaves.iter().any(|leaf| leaf.stance == Some(Stance::Grants));
    let is_written = |leaf: &Node| match (leaf.stance, unmarked) {
        (Some(stance), _) => stance == Stance::Grants,
        (None, Unmarked::New) => {
            !has_marks && !lookup.exists(&leaf.path) && lookup.ending_in(&leaf.path).is_empty()
        }
        (None, unmarked) => !has_marks && unmarked == Unmarked::All,
    };
    let statement = |leaf: Node| Statement::granting(spelling::clean(&leaf.path, lookup), leaf.age);
    leaves.into_iter().filter(is_written).map(statement).collect()
}

/// How far a line's name is indented, that name, and the remark after it.
fn split_line(line: &str) -> Option<(usize, &str, &str)> {
    let start = line.find(|c| !STROKES.contains(c))?;
    let (name, remark) = line[start..].split_once([' ', '\t']).unwrap_or((&line[start..], ""));
    let is_comment = name.starts_with(['#', '…']) || name == "//" || name == "...";
    (!is_comment).then(|| (line[..start].chars().count(), name, remark))
}
