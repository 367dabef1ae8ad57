//! GitLab runs a line such as `/label ~bug` in a note or a description as a command.

use super::{Act, Control, Effect};

/// What the quick actions in `text` do to labels and merges. It may be a request's field, as in
/// `body=/merge` or `{"body": "Done\n/merge"}`.
pub fn effects(text: &str) -> Vec<Effect> {
    let text = text.replace("\\n", "\n").replace("\\\"", "\"");
    let mut effects = Vec::new();
    let mut is_code = false;
    for line in text.lines() {
        is_code ^= line.starts_with("```");
        if let Some(action) = action_in(line).filter(|_| !is_code) {
            let (name, arguments) = action.split_once(char::is_whitespace).unwrap_or((action, ""));
            let name = name.trim_end_matches(['"', '\'', '}', ',', ')']).to_ascii_lowercase();
            effects.extend(of_action(&name, arguments));
        }
    }
    effects
}

/// What follows the slash that opens `line`, or that opens the value of a field or a short option.
fn action_in(line: &str) -> Option<&str> {
    let (before, action) = line.split_once('/')?;
    let before = before.trim();
    let is_option = before.len() == 2 && before.starts_with('-');
    let is_field = before.ends_with('=') && !before.contains(' ')
        || before.starts_with(['{', '"']) && before.ends_with('"');
    (before.is_empty() || is_option || is_field).then_some(action)
}

fn of_action(name: &str, arguments: &str) -> Vec<Effect> {
    // `~"two words"` is one label, and the tilde may be left out.
    let quoted = arguments.split('"').skip(1).step_by(2);
    let bare = arguments.split([' ', '\t', '~', ',', '"', '\'', '}']);
    let labels: Vec<_> = quoted.chain(bare).filter(|label| !label.is_empty()).collect();
    let added = match name {
        "merge" if labels.is_empty() => return vec![Effect::Act(Act::Merge)],
        "copy_metadata" => return vec![Effect::Act(Act::PersonsDecision)],
        "label" | "labels" | "relabel" => true,
        "unlabel" | "remove_label" => false,
        _ => return Vec::new(),
    };
    // Only a person can tell whether a gate is among all labels, or behind an id or a wildcard.
    let is_unnamed = |label: &&str| label.contains(['*', '$']) || label.parse::<u64>().is_ok();
    let is_blind =
        name == "relabel" || !added && labels.is_empty() || labels.iter().any(is_unnamed);
    let change = |name: &&str| Effect::Control(Control::Label { name: (*name).to_owned(), added });
    labels.iter().map(change).chain(is_blind.then_some(Effect::Act(Act::PersonsDecision))).collect()
}
