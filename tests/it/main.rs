//! Black-box tests of the binary on real git repositories, in one test program.

mod checkpoints;
mod ci;
mod confined;
mod engine;
mod faults;
mod fire;
mod honest;
mod hosts;
mod losses;
mod packaging;
mod parallel;
mod pipeline;
mod policy;
mod programs;
mod project;
mod proof;
mod sessions;
mod shell;
mod support;
mod tour;
