//! The steps between an issue and its merge.

mod approve;
mod cleanup;
mod comment;
mod dispatch;
mod halt;
mod issue;
mod labels;
mod merge_gate;
mod note;
mod poll_ci;
mod poll_dispatch;
mod preflight;
mod reject;
mod resume;
mod shared;
mod webhook;

use super::Exit;
use crate::pipeline;
use crate::report::schema;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Preflight(preflight::Args),
    Dispatch(dispatch::Args),
    PollDispatch(poll_dispatch::Args),
    PollCi(poll_ci::Args),
    MergeGate(merge_gate::Args),
    Cleanup(cleanup::Args),
    Approve(approve::Args),
    Reject(reject::Args),
    Halt(halt::Args),
    Resume(resume::Args),
    Issue(issue::Args),
    Comment(comment::Args),
    Note(note::Args),
    Labels(labels::Args),
    Webhook(webhook::Args),
}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Preflight(args) => args.run(),
            Self::Dispatch(args) => args.run(),
            Self::PollDispatch(args) => args.run(),
            Self::PollCi(args) => args.run(),
            Self::MergeGate(args) => args.run(),
            Self::Cleanup(args) => args.run(),
            Self::Approve(args) => args.run(),
            Self::Reject(args) => args.run(),
            Self::Halt(args) => args.run(),
            Self::Resume(args) => args.run(),
            Self::Issue(args) => args.run(),
            Self::Comment(args) => args.run(),
            Self::Note(args) => args.run(),
            Self::Labels(args) => args.run(),
            Self::Webhook(args) => args.run(),
        }
    }
}

pub(super) fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    vec![
        ("preflight", schema::<pipeline::preflight::Preflight>()),
        ("dispatch", schema::<pipeline::dispatch::Dispatched>()),
        ("poll-dispatch", schema::<pipeline::dispatch::Decided>()),
        ("poll-ci", schema::<pipeline::ci::Settled>()),
        ("merge-gate", schema::<pipeline::ci::Settled>()),
        ("cleanup", schema::<pipeline::cleanup::Cleaned>()),
        ("approve", schema::<pipeline::dispatch::Decided>()),
        ("reject", schema::<pipeline::dispatch::Decided>()),
        ("halt", schema::<pipeline::halting::Halted>()),
        ("resume", schema::<pipeline::halting::Resumed>()),
        ("issue", schema::<issue::Shown>()),
        ("comment", schema::<comment::Commented>()),
        ("note", schema::<note::Noted>()),
        ("webhook-test", schema::<webhook::Tested>()),
        ("webhook-list", schema::<webhook::Deliveries>()),
        ("webhook-replay", schema::<webhook::Deliveries>()),
        ("webhook-event", schemars::schema_for!(crate::webhook::Message)),
        ("labels", schema::<pipeline::labels::LabelSet>()),
    ]
}
