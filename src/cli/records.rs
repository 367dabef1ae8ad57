//! Every kind of stored record, for `doctor` to open and for the schemas.

use schemars::{JsonSchema, Schema, schema_for};

use crate::check::after_call::ReportedDrift;
use crate::config::trust::Trusted;
use crate::diff::DirtyAtArming;
use crate::fire::Progress;
use crate::host::notes::HeldNotes;
use crate::setup::Installed;
use crate::store::{ActiveRun, Fire, Halt, Record, RecordKind, Stored};
use crate::tracker::files;
use crate::{fire, pipeline, proof};

/// What is wanted of each kind. The two uses are kept apart so that the binary holds no schemas.
pub(super) trait PerKind {
    fn of<T: Record + JsonSchema>() -> Self;
}

impl PerKind for RecordKind {
    fn of<T: Record>() -> Self {
        Self::of::<T>()
    }
}

impl PerKind for (String, Schema) {
    fn of<T: Record + JsonSchema>() -> Self {
        (format!("state-{}", T::NAME), schema_for!(Stored<T>))
    }
}

pub(super) fn all<K: PerKind>() -> Vec<K> {
    vec![
        K::of::<crate::account::Account>(),
        K::of::<ActiveRun>(),
        K::of::<DirtyAtArming>(),
        K::of::<Fire>(),
        K::of::<Halt>(),
        K::of::<HeldNotes>(),
        K::of::<Installed>(),
        K::of::<crate::session::PersonsEdits>(),
        K::of::<Progress>(),
        K::of::<ReportedDrift>(),
        K::of::<Trusted>(),
        K::of::<files::Comments>(),
        K::of::<files::Labels>(),
        K::of::<fire::IssueText>(),
        K::of::<fire::Journal>(),
        K::of::<crate::webhook::Outbox>(),
        K::of::<pipeline::Lock>(),
        K::of::<pipeline::dispatch::Review>(),
        K::of::<crate::saves::Checkpoints>(),
        K::of::<crate::saves::Manifest>(),
        K::of::<fire::session_fire::Conversation>(),
        K::of::<fire::way_back::SessionStart>(),
        K::of::<proof::Evidence>(),
        K::of::<proof::finish::Trial>(),
        K::of::<proof::verify::GateResults>(),
        K::of::<proof::review::Reviews>(),
    ]
}
