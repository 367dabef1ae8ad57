//! The agent hosts, and setting firegate up in a repository.

mod captures;
pub mod clients;
mod doctor;
mod init;
mod managers;
mod planning;
mod protocols;
mod replies;
pub mod rig;
mod teammates;
