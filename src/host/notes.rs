//! Notes for an agent whose host passes on nothing from a pre-tool hook that lets the call go
//! ahead. They are held until the call has run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::git::Layout;
use crate::model::Call;
use crate::store::{Record, Store};

/// What the agent in a work tree has yet to hear.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct HeldNotes {
    notes: Vec<String>,
}

impl Record for HeldNotes {
    const NAME: &'static str = "notes";
}

/// The store and the work tree's id.
fn place(call: &Call) -> Option<(Store, String)> {
    let layout = Layout::discover(&call.cwd).ok()??;
    Some((Store::of(&layout).ok()?, layout.tree_id()))
}

/// A note is a courtesy, so failing to keep one changes no verdict.
pub fn hold(call: &Call, notes: &[String]) {
    if !notes.is_empty()
        && let Some((store, tree)) = place(call)
    {
        let _held = store.lock("notes");
        let mut held: HeldNotes = store.tree(&tree).load().ok().flatten().unwrap_or_default();
        held.notes.extend_from_slice(notes);
        store.tree(&tree).save(&held).ok();
    }
}

/// Notes that cannot be read are dropped, so that they never stand in the way of news of drift.
pub fn release(call: &Call) -> Vec<String> {
    let has_notes = |(store, tree): &(Store, String)| store.tree(tree).path::<HeldNotes>().exists();
    let Some((store, tree)) = place(call).filter(has_notes) else { return Vec::new() };
    let _held = store.lock("notes");
    let held: HeldNotes = store.tree(&tree).load().ok().flatten().unwrap_or_default();
    store.tree(&tree).remove::<HeldNotes>().ok();
    held.notes
}
