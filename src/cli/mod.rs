//! The command line: one folder per job, one file per subcommand.

mod caller;
mod check;
mod exit;
mod fire;
mod hook;
mod inspect;
mod issue_name;
mod manual;
mod output;
mod parallel;
mod pipeline;
mod policy;
mod proof;
mod records;
mod setup;

use std::env;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use exit::Exit;
use output::Output;

use crate::report;

/// Keeps a coding agent inside the scope of its issue.
#[derive(Parser)]
#[command(name = "firegate", version, arg_required_else_help = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Setup(setup::Command),
    #[command(flatten)]
    Fire(fire::Command),
    #[command(flatten)]
    Check(check::Command),
    #[command(flatten)]
    Policy(policy::Command),
    #[command(flatten)]
    Pipeline(pipeline::Command),
    #[command(flatten)]
    Parallel(parallel::Command),
    #[command(flatten)]
    Proof(proof::Command),
    #[command(flatten)]
    Hook(hook::Command),
    #[command(flatten)]
    Manual(manual::Command),
}

pub fn main() -> ExitCode {
    crate::os::survive_file_size_limit();
    if let Some(exit) = hook::run_if_agent_hook() {
        return exit;
    }
    exit::on_panic(|crash| exit::fail(crash) as u8);
    let outcome = match parse() {
        Command::Setup(command) => command.run(),
        Command::Fire(command) => command.run(),
        Command::Check(command) => {
            return command.run().unwrap_or_else(|error| exit::fail(&error).into());
        }
        Command::Policy(command) => command.run(),
        Command::Pipeline(command) => command.run(),
        Command::Parallel(command) => command.run(),
        Command::Proof(command) => command.run(),
        Command::Manual(command) => command.run(Cli::command()),
        Command::Hook(hook::Command::Hook(hook)) => return hook.run(),
    };
    outcome.unwrap_or_else(|error| exit::fail(&error)).into()
}

/// Help and usage errors end the process. Only then is the whole command line, with its overview,
/// worth building.
fn parse() -> Command {
    let whole = || {
        let is_brief = env::args_os().nth(1).is_none_or(|first| first == "-h");
        let with_help = if is_brief { manual::with_introduction } else { manual::with_overview };
        let matches = with_help(Cli::command()).try_get_matches();
        matches
            .and_then(|matches| Cli::from_arg_matches(&matches))
            .unwrap_or_else(|error| fire::with_better_tip(error).exit())
    };
    parse_as(Command::Hook)
        .or_else(|| parse_as(Command::Check))
        .or_else(|| parse_as(Command::Fire))
        .or_else(|| parse_as(Command::Setup))
        .or_else(|| parse_as(Command::Policy))
        .or_else(|| parse_as(Command::Pipeline))
        .or_else(|| parse_as(Command::Parallel))
        .or_else(|| parse_as(Command::Proof))
        .unwrap_or_else(|| whole().command)
}

/// The arguments, if they are a valid call of one of `Group`'s subcommands.
fn parse_as<Group: Subcommand>(wrap: fn(Group) -> Command) -> Option<Command> {
    env::args_os().nth(1)?.to_str().filter(|name| Group::has_subcommand(name))?;
    let matches =
        Group::augment_subcommands(clap::Command::new("firegate")).try_get_matches().ok()?;
    Group::from_arg_matches(&matches).ok().map(wrap)
}

/// The JSON Schema of every report and stored record, by file name.
pub fn schemas() -> Vec<(String, schemars::Schema)> {
    let groups = [
        setup::schemas(),
        fire::schemas(),
        check::schemas(),
        policy::schemas(),
        pipeline::schemas(),
        parallel::schemas(),
        proof::schemas(),
    ];
    let reports =
        groups.into_iter().flatten().chain([("error", report::schema::<exit::Failure>())]);
    reports.map(|(name, schema)| (name.to_owned(), schema)).chain(records::all()).collect()
}

/// `docs/commands.md`.
pub fn reference() -> String {
    manual::reference(Cli::command())
}
