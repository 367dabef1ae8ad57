//! What the options of git, `gh` and firegate stand for.

use crate::shell::programs::Invocation;
use crate::shell::programs::options::Args;
use crate::shell::table::{Program, Role};
use crate::shell::word::Word;

/// Emits what the roles and marks of the options that were given stand for.
pub(super) fn follow_options(call: &mut Invocation, args: &Args) {
    let given = args.options.iter().filter(|option| !option.negated);
    for (role, value) in given.flat_map(|option| option.labelled_values()) {
        match role {
            // Git appends arguments of its own to the command.
            Role::Script => call.run_script(value, &[Word::literal("sh"), Word::unknown("$@")]),
            role => role.apply(call, &Program::default(), value),
        }
    }
    call.follow_marks(args);
    if args.uncertain {
        call.doubt(call.name, "is given a word that cannot be resolved, and may be an option");
    }
}

/// For commands whose every option is listed.
pub(super) fn doubt_unlisted(call: &mut Invocation, args: &Args) {
    if let Some(option) = args.unlisted.first() {
        call.doubt(&option.text, "is an option that is not known");
    }
}
