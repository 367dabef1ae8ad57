//! Catching an agent that approves its own work by a comment: one that widens the scope, or a
//! GitLab quick action that sets a label.

use percent_encoding::percent_decode_str;

use crate::model::{Act, allowance, quick_actions};
use crate::shell::programs::Invocation;
use crate::shell::table::lists;
use crate::shell::word::Word;

/// A grant must start its comment, so only this much of a body is read.
const START: usize = 4_096;
/// A quick action may be anywhere in a note, so read up to GitLab's size limit.
const GITLAB_NOTE: usize = 1 << 20;

/// Looks at every word, at the file that a word may name (`a.md`, `body=@a.md`, `$(cat a.md)`) and
/// at the input, so that no client's options need to be known.
pub fn describe(call: &mut Invocation, arguments: &[Word]) {
    if !lists::POSTS_COMMENTS.holds(call.name) {
        return;
    }
    let named_file = |word: &Word| {
        let last =
            word.text.trim_end_matches(')').rsplit(['=', '@', '<']).next().unwrap_or_default();
        let name = last.trim_start_matches("$(cat ").trim_matches([' ', '"', '\'']);
        let in_home = name.strip_prefix("~/").zip(call.facts().var("HOME"));
        let name = in_home.map_or(name.to_owned(), |(rest, home)| format!("{home}/{rest}"));
        call.content(&Word::literal(name))
    };
    let is_gitlab =
        call.name == "glab" || arguments.iter().any(|word| word.text.contains("/api/v4/"));
    let limit = if is_gitlab { GITLAB_NOTE } else { START };
    let streams = arguments.iter().map(named_file).chain([call.stdin()]);
    let read = streams.filter_map(|stream| call.typed_start_of(stream, limit));
    let texts: Vec<_> = arguments.iter().map(|word| word.text.clone()).chain(read).collect();
    if texts.iter().any(|text| allowance::is_posted_by(text)) {
        call.act(Act::SelfApproval);
    }
    if is_gitlab {
        for text in &texts {
            let mut effects = quick_actions::effects(text);
            // A request's address or form may hold the note.
            if effects.is_empty() && !text.contains(char::is_whitespace) {
                let fields = text.replace('+', " ").replace(['?', '&'], "\n");
                effects = quick_actions::effects(&percent_decode_str(&fields).decode_utf8_lossy());
            }
            effects.into_iter().for_each(|effect| call.shell.emit(effect));
        }
    }
}
