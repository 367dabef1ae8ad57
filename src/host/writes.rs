//! The effect of an edit tool, whether it is a host's own or an MCP server's.

use std::path::PathBuf;

use super::fields::Fields;
use crate::model::{Content, Effect, Extent, Replacement, Writer};

pub(super) fn write(path: PathBuf, content: Content) -> Effect {
    Effect::Write { path, extent: Extent::File, content, by: Writer::Tool }
}

/// The replacement that `args` states, or those of its `edits`.
pub(super) fn replacements(
    args: &Fields,
    old: &str,
    new: &str,
    all: &str,
) -> Option<Vec<Replacement>> {
    let one = |args: &Fields| {
        Some(Replacement { old: args.text(old)?, new: args.text(new)?, all: args.is_true(all) })
    };
    match args.items("edits").as_slice() {
        [] => Some(vec![one(args)?]),
        edits => edits.iter().map(|edit| one(&Fields::of(edit))).collect(),
    }
}
