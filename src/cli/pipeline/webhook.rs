use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::cli::{Exit, Output};
use crate::fire::Workspace;
use crate::model::named_enum;
use crate::model::text::plain;
use crate::report::{BAD, GOOD, Report, WARN};
use crate::webhook::{self, Delivery, DeliveryState, Message, Outbox, Sender};

/// Test the webhook, list its events, or send those again that did not arrive.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate webhook test")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Send a test event now
    Test(Output),
    /// Show the latest events, and whether each arrived
    List(Output),
    /// Send again what did not arrive. Exits 1 if some of it fails again
    Replay {
        /// The start of one event's id, to send that alone even if it arrived
        id: Option<String>,
        #[command(flatten)]
        output: Output,
    },
    /// What firegate starts in the background after an event
    #[command(hide = true)]
    Deliver,
}

/// A test event that the receiver took.
#[derive(Serialize, JsonSchema)]
pub struct Tested {
    kind: TestedKind,
    /// The receiver's host, and where the signing secret is.
    to: String,
    event: Message,
}

named_enum! {
    pub enum TestedKind { Delivered }
}

/// The webhook's events, oldest first.
#[derive(Serialize, JsonSchema)]
pub struct Deliveries {
    kind: DeliveriesKind,
    deliveries: Vec<Delivery>,
}

named_enum! {
    pub enum DeliveriesKind { Deliveries, Replayed }
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        match self.action {
            Action::Deliver => webhook::deliver_handed_over().map(|()| Exit::Ok),
            Action::Test(output) => {
                let (workspace, sender) = sender_here()?;
                let event = webhook::send_test(&workspace.layout, &sender)?;
                let tested = Tested { kind: TestedKind::Delivered, to: sender.describe(), event };
                output.emit(&tested, Exit::Ok)
            }
            Action::List(output) => {
                let deliveries = Outbox::load(&Workspace::here()?.store)?.deliveries;
                output.emit(&Deliveries { kind: DeliveriesKind::Deliveries, deliveries }, Exit::Ok)
            }
            Action::Replay { id, output } => {
                let (workspace, _) = sender_here()?;
                let settings = &workspace.policy().settings.webhook;
                let deliveries = webhook::replay(&workspace.store, settings, id.as_deref())?;
                let has_failed = deliveries.iter().any(|it| it.state != DeliveryState::Delivered);
                let replayed = Deliveries { kind: DeliveriesKind::Replayed, deliveries };
                output.emit(&replayed, if has_failed { Exit::Error } else { Exit::Ok })
            }
        }
    }
}

fn sender_here() -> anyhow::Result<(Workspace, Sender)> {
    let workspace = Workspace::here()?;
    workspace.policy().require_trusted("webhook")?;
    let sender = Sender::new(&workspace.store, &workspace.policy().settings.webhook)?;
    Ok((workspace, sender))
}

impl fmt::Display for Tested {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{GOOD}delivered{GOOD:#} to {}", plain(&self.to))
    }
}

impl Report for Tested {}

impl fmt::Display for Deliveries {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.deliveries.is_empty() {
            return f.write_str(match self.kind {
                DeliveriesKind::Deliveries => "There has been no event.",
                DeliveriesKind::Replayed => "Every event has arrived.",
            });
        }
        for Delivery { event, state, error, .. } in &self.deliveries {
            let style = match state {
                DeliveryState::Delivered => GOOD,
                DeliveryState::Pending => WARN,
                DeliveryState::Failed => BAD,
            };
            let issue = event.issue.as_ref().map(|issue| format!(" {issue}")).unwrap_or_default();
            writeln!(
                f,
                "{:.8}  {style}{:9}{style:#}  {} ago  {}{issue}: {}",
                plain(&event.id),
                state.to_string(),
                event.at.rough_age(),
                event.kind,
                plain(&event.detail)
            )?;
            error.iter().try_for_each(|error| writeln!(f, "  {}", plain(error)))?;
        }
        Ok(())
    }
}

impl Report for Deliveries {
    fn findings(&self) -> Vec<String> {
        let tried = self.deliveries.iter().filter(|_| self.kind == DeliveriesKind::Replayed);
        tried.filter_map(|delivery| Some(plain(delivery.error.as_ref()?).into_owned())).collect()
    }
}
