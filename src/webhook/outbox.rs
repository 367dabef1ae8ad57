//! The record of the latest events, with how each one's delivery stands.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::event::Message;
use crate::model::named_enum;
use crate::store::{Record, Store};

/// Past this, the oldest that was delivered makes room, or else the oldest of all.
const MAX_DELIVERIES: usize = 200;

/// The webhook's latest events, oldest first.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Outbox {
    pub deliveries: Vec<Delivery>,
}

impl Record for Outbox {
    const NAME: &'static str = "outbox";
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Delivery {
    pub event: Message,
    pub state: DeliveryState,
    pub tries: u32,
    /// Why the last try failed.
    pub error: Option<String>,
}

named_enum! {
    pub enum DeliveryState {
        /// It is being tried, or its courier was stopped.
        Pending,
        Delivered,
        /// Only `webhook replay` tries it again.
        Failed,
    }
}

impl Outbox {
    pub fn load(store: &Store) -> anyhow::Result<Self> {
        Ok(store.shared().load()?.unwrap_or_default())
    }

    /// Returns whether the event is new. With `is_once`, a repeat of its issue's last one is not.
    pub(super) fn add(store: &Store, event: Message, is_once: bool) -> anyhow::Result<bool> {
        let _held = store.lock(Self::NAME)?;
        // A corrupt record must not silence every later event.
        let mut deliveries = Self::load(store).unwrap_or_default().deliveries;
        let last = deliveries.iter().map(|it| &it.event).rfind(|last| last.issue == event.issue);
        if is_once
            && last.is_some_and(|last| last.kind == event.kind && last.detail == event.detail)
        {
            return Ok(false);
        }
        if deliveries.len() >= MAX_DELIVERIES {
            let delivered = deliveries.iter().position(|it| it.state == DeliveryState::Delivered);
            deliveries.remove(delivered.unwrap_or(0));
        }
        deliveries.push(Delivery { event, state: DeliveryState::Pending, tries: 0, error: None });
        store.shared().save(&Self { deliveries }).map(|()| true)
    }

    pub(super) fn update(store: &Store, delivery: &Delivery) -> anyhow::Result<()> {
        let _held = store.lock(Self::NAME)?;
        let mut outbox = Self::load(store)?;
        if let Some(old) = outbox.deliveries.iter_mut().find(|it| it.event.id == delivery.event.id)
        {
            *old = delivery.clone();
        }
        store.shared().save(&outbox)
    }
}
