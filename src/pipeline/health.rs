//! What `doctor` asks of the tracker, the forge and the webhook.

use anyhow::ensure;

use super::labels;
use crate::fire::Workspace;
use crate::model::text::counted;
use crate::tracker::{self, NoRemote, NoToken};
use crate::webhook::{DeliveryState, Outbox, Sender};

pub struct Checkup {
    pub name: &'static str,
    /// What was found, or the cause and the repair.
    pub found: anyhow::Result<String>,
    /// No run depends on it, so its failure is only a warning.
    pub is_optional: bool,
}

pub fn health(workspace: &Workspace) -> Vec<Checkup> {
    let layout = &workspace.layout;
    let policy = workspace.policy();
    let is_local = tracker::is_local(policy.settings.tracker.kind);
    let required = |name, found| Checkup { name, found, is_optional: false };
    let access = tracker::open(layout, policy).and_then(|tracker| tracker.check_access());
    let has_labels = access.is_ok() && !is_local;
    let mut checkups = vec![required("tracker", access)];
    checkups.extend(has_labels.then(|| required("labels", all_labels(workspace))));
    if policy.settings.webhook.is_set() {
        checkups.push(Checkup { name: "webhook", found: webhook(workspace), is_optional: true });
    }

    let is_named = policy.settings.forge.kind.is_some();
    let is_optional = is_local && !is_named;
    let found = match tracker::open_forge(layout, policy) {
        Err(error) if is_optional && (error.is::<NoRemote>() || error.is::<NoToken>()) => {
            return checkups;
        }
        Err(error) if !is_named && error.is::<NoRemote>() => {
            Ok("no remote points to a known forge, so there is no pull request to poll".into())
        }
        forge => forge.and_then(|forge| forge.check_access()),
    };
    checkups.push(Checkup { name: "forge", found, is_optional });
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

/// Sends nothing: `webhook test` does that.
fn webhook(workspace: &Workspace) -> anyhow::Result<String> {
    let sender = Sender::new(&workspace.store, &workspace.policy().settings.webhook)?;
    let deliveries = Outbox::load(&workspace.store)?.deliveries;
    let failed = deliveries.iter().filter(|it| it.state == DeliveryState::Failed).count();
    ensure!(
        failed == 0,
        "{} did not arrive: run `firegate webhook replay`",
        counted(failed, "event")
    );
    Ok(sender.describe())
}
