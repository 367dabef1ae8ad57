//! Every kind of stored record, for `doctor` to open and for the schemas.

use crate::check::after_call::ReportedDrift;
use crate::config::trust::Trusted;
use crate::diff::DirtyAtArming;
use crate::fire::Progress;
use crate::host::notes::HeldNotes;
use crate::setup::Installed;
use crate::store::{ActiveRun, Fire, Halt, RecordKind};
use crate::tracker::files;
use crate::{fire, pipeline, proof};

pub(super) const ALL: &[RecordKind] = &[
    RecordKind::of::<crate::account::Account>(),
    RecordKind::of::<ActiveRun>(),
    RecordKind::of::<DirtyAtArming>(),
    RecordKind::of::<Fire>(),
    RecordKind::of::<Halt>(),
    RecordKind::of::<HeldNotes>(),
    RecordKind::of::<Installed>(),
    RecordKind::of::<Progress>(),
    RecordKind::of::<ReportedDrift>(),
    RecordKind::of::<Trusted>(),
    RecordKind::of::<files::Comments>(),
    RecordKind::of::<files::Labels>(),
    RecordKind::of::<fire::IssueText>(),
    RecordKind::of::<fire::Journal>(),
    RecordKind::of::<crate::webhook::Outbox>(),
    RecordKind::of::<pipeline::Lock>(),
    RecordKind::of::<pipeline::dispatch::Review>(),
    RecordKind::of::<crate::saves::Checkpoints>(),
    RecordKind::of::<crate::saves::Manifest>(),
    RecordKind::of::<fire::session_fire::Conversation>(),
    RecordKind::of::<fire::way_back::SessionStart>(),
    RecordKind::of::<proof::Evidence>(),
    RecordKind::of::<proof::finish::Trial>(),
    RecordKind::of::<proof::verify::GateResults>(),
    RecordKind::of::<proof::review::Reviews>(),
];
