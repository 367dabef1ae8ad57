//! An agent that posts the comment with which a person grants a widening.

use crate::model::{Act, allowance};
use crate::shell::programs::Invocation;
use crate::shell::table::lists;
use crate::shell::word::Word;

/// The words open the comment, so the start of a body is enough.
const START: usize = 4_096;

/// Looks at every word, at the file that a word may name (`a.md`, `body=@a.md`, `$(cat a.md)`) and
/// at the input. One rule then covers each client's own options.
pub fn describe(call: &mut Invocation, arguments: &[Word]) {
    if !lists::POSTS_COMMENTS.holds(call.name) {
        return;
    }
    let is_grant =
        |stream| call.start_of(stream, START).is_some_and(|it| allowance::is_posted_by(&it));
    let is_in_word = |word: &Word| {
        let last =
            word.text.trim_end_matches(')').rsplit(['=', '@', '<']).next().unwrap_or_default();
        let name = last.trim_start_matches("$(cat ").trim_matches([' ', '"', '\'']);
        let in_home = name.strip_prefix("~/").zip(call.facts().var("HOME"));
        let name = in_home.map_or(name.to_owned(), |(rest, home)| format!("{home}/{rest}"));
        allowance::is_posted_by(&word.text) || is_grant(call.content(&Word::literal(name)))
    };
    if arguments.iter().any(is_in_word) || is_grant(call.stdin()) {
        call.act(Act::SelfApproval);
    }
}
