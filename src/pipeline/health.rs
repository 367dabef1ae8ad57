//! What `doctor` asks of the tracker and of GitHub.

use anyhow::ensure;

use super::labels;
use crate::fire::Workspace;
use crate::policy::settings::TrackerKind;
use crate::tracker::github::Connection;
use crate::tracker::{self, Tracker};

pub struct Checkup {
    pub name: &'static str,
    pub ok: bool,
    /// What was found, or the cause and the repair.
    pub detail: String,
}

impl Checkup {
    fn of(name: &'static str, outcome: anyhow::Result<String>) -> Self {
        Self {
            name,
            ok: outcome.is_ok(),
            detail: outcome.unwrap_or_else(|error| format!("{error:#}")),
        }
    }
}

/// With the files tracker it uses no network.
pub fn health(workspace: &Workspace) -> Vec<Checkup> {
    let layout = &workspace.layout;
    let policy = workspace.policy();
    let mut checkups = vec![Checkup::of(
        "tracker",
        tracker::open(layout, policy).and_then(|tracker| tracker.describe()),
    )];
    if policy.settings.tracker.kind != TrackerKind::Files && checkups[0].ok {
        checkups.push(Checkup::of("labels", all_labels(workspace)));
    }
    if policy.settings.tracker.kind == TrackerKind::Linear {
        let login = Connection::open(layout, policy).and_then(|connection| match connection {
            Connection::NoRemote => {
                Ok("no remote points to GitHub, so there is no pull request to poll".into())
            }
            connection => connection.required()?.describe(),
        });
        checkups.push(Checkup::of("github", login));
    }
    checkups
}

fn all_labels(workspace: &Workspace) -> anyhow::Result<String> {
    let missing = labels::survey(workspace, false)?.missing;
    ensure!(
        missing.is_empty(),
        "the tracker lacks {}: run `firegate labels --ensure`",
        missing.join(", ")
    );
    Ok("the tracker has them all".into())
}
