//! Delivering what is in the outbox: in the background with retries, or at once for a person.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use anyhow::Context;

use super::event::{Event, Message};
use super::outbox::{Delivery, DeliveryState, Outbox};
use super::sender::Sender;
use crate::git::Layout;
use crate::http::TransientError;
use crate::os::variable;
use crate::policy::settings::{EventKind, WebhookSettings};
use crate::store::Store;

/// Carries the state's folder and the settings to the courier. Other users could read its
/// arguments, and the work tree may be gone before it is done.
const HANDOVER: &str = "FIREGATE_WEBHOOK_HANDOVER";
/// The seconds between the tries of one event.
const PAUSES: [u64; 4] = [1, 5, 30, 120];
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

/// Starts `firegate webhook deliver`, apart from this process's streams and signals, so that no
/// host waits for it.
pub(super) fn start(store: &Store, settings: &WebhookSettings) -> anyhow::Result<()> {
    let dir = std::path::absolute(store.dir())?;
    Command::new(env::current_exe()?)
        .args(["webhook", "deliver"])
        .env(HANDOVER, serde_json::to_string(&(dir, settings))?)
        .current_dir("/")
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()?;
    Ok(())
}

/// Tries the pending events, oldest first, until none is left. Couriers take turns, so one that
/// waited often finds its event delivered.
pub fn deliver_handed_over() -> anyhow::Result<()> {
    let handover = variable(HANDOVER).context("firegate runs this itself: use `webhook replay`")?;
    let (dir, settings): (PathBuf, WebhookSettings) = serde_json::from_str(&handover)?;
    let store = Store::at(dir);
    let _turn = store.lock("courier")?;
    loop {
        let deliveries = Outbox::load(&store)?.deliveries.into_iter();
        let mut longest = None;
        for mut delivery in deliveries.filter(|it| it.state == DeliveryState::Pending) {
            longest = longest.max(attempt(&store, &settings, &mut delivery, &PAUSES)?);
        }
        let Some(pause) = longest else { return Ok(()) };
        thread::sleep(pause);
    }
}

/// Tries once, and records how that went. Returns the pause before the next try, if there is one.
fn attempt(
    store: &Store,
    settings: &WebhookSettings,
    delivery: &mut Delivery,
    pauses: &[u64],
) -> anyhow::Result<Option<Duration>> {
    let failure = Sender::new(store, settings).and_then(|to| to.send(&delivery.event)).err();
    let transient = failure.as_ref().and_then(|error| error.downcast_ref::<TransientError>());
    let pause = transient.zip(pauses.get(delivery.tries as usize)).map(|(transient, least)| {
        transient.pause.unwrap_or_default().clamp(Duration::from_secs(*least), LONGEST_PAUSE)
    });
    delivery.tries += 1;
    delivery.state = match (&failure, pause) {
        (None, _) => DeliveryState::Delivered,
        (_, Some(_)) => DeliveryState::Pending,
        (_, None) => DeliveryState::Failed,
    };
    delivery.error = failure.map(|error| format!("{error:#}"));
    Outbox::update(store, delivery).map(|()| pause)
}

/// Sends a test event now, once. It is not kept.
pub fn send_test(layout: &Layout, sender: &Sender) -> anyhow::Result<Message> {
    let message = Message::new(layout, &Event::new(EventKind::Test, None, "the webhook works"));
    sender.send(&message).map(|()| message)
}

/// Sends now, once each: the event whose id starts with `id`, or else all that did not arrive.
pub fn replay(
    store: &Store,
    settings: &WebhookSettings,
    id: Option<&str>,
) -> anyhow::Result<Vec<Delivery>> {
    let mut chosen = Outbox::load(store)?.deliveries;
    chosen.retain(|delivery| match id {
        Some(id) => delivery.event.id.starts_with(id),
        None => delivery.state != DeliveryState::Delivered,
    });
    anyhow::ensure!(
        id.is_none() || chosen.len() == 1,
        "{} events have that id: take one from `firegate webhook list`",
        chosen.len()
    );
    for delivery in &mut chosen {
        attempt(store, settings, delivery, &[])?;
    }
    Ok(chosen)
}
