//! Running a command so that the kernel holds it to the scope. See `docs/confinement.md`.
//!
//! Landlock walls off all but the repository, the temp dirs and the caches. Inside that wall, a
//! seccomp filter has each change wait while a supervisor asks the engine about it.

mod entry;
#[cfg(can_confine)]
mod filter;
#[cfg(can_confine)]
mod places;
#[cfg(can_confine)]
mod processes;
#[cfg(can_confine)]
mod supervisor;
mod terms;
#[cfg(can_confine)]
mod wall;

#[cfg(not(can_confine))]
pub use elsewhere::{probe, run};
pub use entry::{LOG_EVENT, answer};
#[cfg(can_confine)]
pub use processes::{probe, run};
pub use terms::{CANNOT_CONFINE, Terms};

#[cfg(not(can_confine))]
mod elsewhere {
    use std::ffi::OsString;

    pub fn probe() -> anyhow::Result<()> {
        anyhow::bail!("it takes Linux on x86-64 or ARM64")
    }

    pub fn run(_terms: &super::Terms, _command: &[OsString]) -> anyhow::Result<u8> {
        probe().map(|()| super::CANNOT_CONFINE)
    }
}
