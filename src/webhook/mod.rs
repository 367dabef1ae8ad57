//! Telling a person who is away. [`raise`] puts an event in the outbox and returns; a process of
//! its own delivers it.

mod courier;
mod event;
mod outbox;
mod sender;

pub use courier::{deliver_handed_over, replay, send_test};
pub use event::{Event, Message};
pub use outbox::{Delivery, DeliveryState, Outbox};
pub use sender::{Sender, redacted};

use crate::git::Layout;
use crate::policy::Policy;
pub use crate::policy::settings::EventKind;
use crate::store::Store;

/// Costs nothing where no webhook is set. It never waits for the network and never fails.
pub fn raise(layout: &Layout, store: &Store, policy: &Policy, event: Event) {
    let settings = &policy.settings.webhook;
    if !settings.is_set() || settings.mute.contains(&event.kind) {
        return;
    }
    // A courier that cannot start leaves the event pending, for the next one or for `replay`.
    if let Ok(true) = Outbox::add(store, Message::new(layout, &event), event.is_once) {
        courier::start(store, settings).ok();
    }
}
