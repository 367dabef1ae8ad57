//! Errors met while the engine asks for facts. Its questions cannot fail, so they are kept for
//! later.

use std::cell::RefCell;
use std::rc::Rc;

/// The first thing that went wrong while facts were gathered.
#[derive(Clone, Default)]
pub struct Faults(Rc<RefCell<Option<anyhow::Error>>>);

impl Faults {
    /// The answer, or after remembering the error, none.
    pub fn note<T>(&self, outcome: anyhow::Result<T>) -> Option<T> {
        outcome.map_err(|error| self.0.replace(self.0.take().or(Some(error)))).ok()
    }

    pub fn take(&self) -> Option<anyhow::Error> {
        self.0.take()
    }
}
