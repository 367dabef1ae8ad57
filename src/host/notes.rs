//! Notes for an agent whose host passes on nothing from a pre-tool hook that lets the call go ahead.
//! They are held until the call has run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::git::Layout;
use crate::model::Call;
use crate::store::{Record, Shelf, Store};

/// What the agent in a work tree has yet to hear.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct HeldNotes {
    notes: Vec<String>,
}

impl Record for HeldNotes {
    const NAME: &'static str = "notes";
}

fn shelf(call: &Call) -> anyhow::Result<Option<Shelf>> {
    Layout::discover(&call.cwd)?.map(|layout| Ok(Store::of(&layout)?.tree(&layout.tree_id()))).transpose()
}

pub fn hold(call: &Call, notes: &[String]) -> anyhow::Result<()> {
    if notes.is_empty() {
        return Ok(());
    }
    let notes = [release(call)?.as_slice(), notes].concat();
    shelf(call)?.map_or(Ok(()), |shelf| shelf.save(&HeldNotes { notes }))
}

pub fn release(call: &Call) -> anyhow::Result<Vec<String>> {
    let Some(shelf) = shelf(call)? else { return Ok(Vec::new()) };
    let Some(HeldNotes { notes }) = shelf.load()? else { return Ok(Vec::new()) };
    shelf.remove::<HeldNotes>().map(|_| notes)
}
