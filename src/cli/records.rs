//! Every kind of stored record, for `doctor` to open and for the schemas.

use crate::config::trust::Trusted;
use crate::gate::changes::DirtyAtArming;
use crate::gate::post_tool::ReportedDrift;
use crate::host::notes::HeldNotes;
use crate::pipeline::{fire, gates, proof};
use crate::setup::Installed;
use crate::store::{ActiveRun, Fire, Halt, Progress, RecordKind};
use crate::tracker::files;

pub(super) const ALL: &[RecordKind] = &[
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
    RecordKind::of::<gates::Lock>(),
    RecordKind::of::<gates::dispatch::Review>(),
    RecordKind::of::<proof::checkpoints::Checkpoints>(),
    RecordKind::of::<proof::done::Evidence>(),
    RecordKind::of::<proof::finish::Trial>(),
    RecordKind::of::<proof::gates::GateResults>(),
    RecordKind::of::<proof::review::Reviews>(),
];
