//! Every kind of stored record, for `doctor` to open and for the schemas.

use crate::config::trust::Trusted;
use crate::gate::changes::Earlier;
use crate::gate::post_tool::Told;
use crate::host::notes::HeldNotes;
use crate::pipeline::{fire, gates, proof};
use crate::setup::Installed;
use crate::store::{Claim, Fire, Halt, Progress, RecordKind};
use crate::tracker::files;

pub(super) const ALL: &[RecordKind] = &[
    RecordKind::of::<Claim>(),
    RecordKind::of::<Earlier>(),
    RecordKind::of::<Fire>(),
    RecordKind::of::<Halt>(),
    RecordKind::of::<HeldNotes>(),
    RecordKind::of::<Installed>(),
    RecordKind::of::<Progress>(),
    RecordKind::of::<Told>(),
    RecordKind::of::<Trusted>(),
    RecordKind::of::<files::Comments>(),
    RecordKind::of::<files::Labels>(),
    RecordKind::of::<fire::IssueText>(),
    RecordKind::of::<gates::Lock>(),
    RecordKind::of::<gates::dispatch::Review>(),
    RecordKind::of::<proof::checkpoints::Checkpoints>(),
    RecordKind::of::<proof::done::Claimed>(),
    RecordKind::of::<proof::finish::Trial>(),
    RecordKind::of::<proof::gates::GateResults>(),
    RecordKind::of::<proof::review::Reviews>(),
];
