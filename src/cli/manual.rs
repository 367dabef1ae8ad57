//! Help, completions, the man page and the command reference, all from the command definitions.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use clap::Subcommand;

use super::{Exit, check, fire, parallel, pipeline, policy, proof, setup};
use crate::report::{self, STRONG};
use crate::store::write_atomically;

const EXIT_CODES: &str = "Exit codes: 0 ok, 1 error, 2 usage, 3 halt, time-out, lock held or no \
                          scope, 4 red CI or a failed gate, 5 dispatch rejected, 6 scope or \
                          ceiling exceeded.";

const REFERENCE_OPENING: &str = "\
# Commands

<!-- Generated from the command definitions: UPDATE=1 cargo test generated -->

`firegate COMMAND --help` says the same as this page, with an example. An argument that several
commands share is explained under the first. Most commands that take `[ISSUE]` default to the one
that is armed or running in this work tree.

A report is text on a terminal. In a pipe it is one JSON object with `version` and `kind`,
described in [`schema/`](../schema), and findings go to stderr too. `--format text` or `json`
chooses.
";

const FIRE: &str = "\
A fire is one run of an agent under a scope: the paths that its issue or plan
lets it change. Work inside needs no prompt, and work outside is stopped.";

const EVERYDAY: [(&str, &str); 9] = [
    ("init", "Set up this repository"),
    ("status", "Show what the fire or the last session did"),
    ("rollback session", "Take an agent's last session back"),
    ("scope-arm ISSUE", "Arm a fire with an issue's scope"),
    ("scope-widen", "Add paths to the scope"),
    ("undo", "Take back the changes outside the scope"),
    ("scope-disarm", "End the fire"),
    ("explain --command TEXT", "Say what a command would be told, and why"),
    ("doctor", "Check that the hooks are live"),
];

/// A title, and whether a subcommand belongs under it.
type Group = (&'static str, fn(&str) -> bool);

/// The subcommands by job. One that is in no group is listed under the last.
const GROUPS: [Group; 7] = [
    ("Set up", setup::Command::has_subcommand),
    ("Arm a scope and check it", |name| {
        fire::Command::has_subcommand(name) || check::Command::has_subcommand(name)
    }),
    ("Policy", policy::Command::has_subcommand),
    ("From issue to merge", pipeline::Command::has_subcommand),
    ("Many fires at once", parallel::Command::has_subcommand),
    ("Proof and landing", proof::Command::has_subcommand),
    ("Called by other programs", |_| false),
];

#[derive(Subcommand)]
pub(super) enum Command {
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  firegate completions zsh > ~/.zfunc/_firegate")]
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    #[command(after_help = "Example:\n  firegate man --dir ~/.local/share/man/man1")]
    Man {
        /// Write it here instead, with a page for each subcommand
        #[arg(long)]
        dir: Option<PathBuf>,
    },
}

impl Command {
    pub(super) fn run(self, root: clap::Command) -> anyhow::Result<Exit> {
        let mut root = root.disable_help_subcommand(true).after_help(EXIT_CODES);
        match self {
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut root, "firegate", &mut script);
                report::print(script)?;
            }
            Self::Man { dir: None } => report::print(man_page(&root)?)?,
            Self::Man { dir: Some(dir) } => {
                root.build();
                for command in with_descendants(&root) {
                    let name = command.get_display_name().unwrap_or(command.get_name());
                    write_atomically(&dir.join(format!("{name}.1")), &man_page(command)?, 0o666)?;
                }
            }
        }
        Ok(Exit::Ok)
    }
}

fn man_page(command: &clap::Command) -> anyhow::Result<Vec<u8>> {
    let mut page = Vec::new();
    clap_mangen::Man::new(command.clone()).render(&mut page)?;
    Ok(page)
}

fn with_descendants(command: &clap::Command) -> Vec<&clap::Command> {
    [command].into_iter().chain(command.get_subcommands().flat_map(with_descendants)).collect()
}

fn grouped(root: &clap::Command) -> impl Iterator<Item = (&'static str, Vec<&clap::Command>)> {
    let group_of =
        |name: &str| GROUPS.iter().position(|(_, has)| has(name)).unwrap_or(GROUPS.len() - 1);
    GROUPS.iter().enumerate().map(move |(index, (title, _))| {
        let shown = root
            .get_subcommands()
            .filter(|command| !command.is_hide_set() && command.get_name() != "help");
        (*title, shown.filter(|command| group_of(command.get_name()) == index).collect())
    })
}

fn about(command: &clap::Command) -> String {
    command.get_about().map(ToString::to_string).unwrap_or_default()
}

/// The lines under a subcommand's `Example:`.
fn examples(command: &clap::Command) -> Vec<String> {
    let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    help.lines()
        .skip_while(|line| !line.starts_with("Example"))
        .skip(1)
        .map(|line| line.trim().to_owned())
        .collect()
}

/// What `-h` shows: the commands that a person types. It fits a screen of 80 by 24.
pub(super) fn with_introduction(root: clap::Command) -> clap::Command {
    let mut page =
        format!("{}\n\n{FIRE}\n\n{STRONG}Usage:{STRONG:#} firegate <COMMAND>\n\n", about(&root));
    for (command, purpose) in EVERYDAY {
        let _ = writeln!(page, "  {command:26} {purpose}");
    }
    page += "\n`firegate --help` lists every command, and `firegate COMMAND --help` tells more.\n";
    root.override_help(page)
}

/// The command line with an overview that groups the subcommands, in place of clap's flat list.
pub(super) fn with_overview(root: clap::Command) -> clap::Command {
    let mut overview =
        format!("{}\n\n{FIRE}\n\n{STRONG}Usage:{STRONG:#} firegate <COMMAND>\n", about(&root));
    for (title, commands) in grouped(&root) {
        let _ = writeln!(overview, "\n{STRONG}{title}:{STRONG:#}");
        for command in &commands {
            let _ = writeln!(overview, "  {:14} {}", command.get_name(), about(command));
            if let Some(example) = examples(command).first() {
                let _ = writeln!(overview, "  {:14}   {1}{example}{1:#}", "", report::FAINT);
            }
        }
    }
    let _ = writeln!(
        overview,
        "\n`firegate COMMAND --help` tells more; `firegate --version` prints the \
         version.\n{EXIT_CODES}"
    );
    root.override_help(overview)
}

/// The command under which the reference first explained each row of a table of arguments.
type Explained<'a> = BTreeMap<String, &'a str>;

/// `docs/commands.md`.
pub(super) fn reference(root: clap::Command) -> String {
    let mut root = root.disable_help_subcommand(true);
    root.build();
    let mut page = format!("{REFERENCE_OPENING}\n{EXIT_CODES}\n");
    let mut explained = Explained::new();
    for (title, commands) in grouped(&root) {
        let _ = writeln!(page, "\n## {title}");
        for command in commands.into_iter().flat_map(with_descendants) {
            if !command.has_subcommands() && !command.is_hide_set() {
                let _ = describe(&mut page, command, &mut explained);
            }
        }
    }
    page
}

/// One command's section. An argument that an earlier section explained is only named.
fn describe<'a>(
    page: &mut String,
    command: &'a clap::Command,
    explained: &mut Explained<'a>,
) -> std::fmt::Result {
    let name = command.get_bin_name().unwrap_or(command.get_name());
    let operands = command.get_positionals().map(ToString::to_string);
    let usage: Vec<_> = [name.to_owned()].into_iter().chain(operands).collect();
    let long = command.get_long_about().map_or_else(|| about(command), ToString::to_string);
    let (first, rest) = long.split_once("\n\n").unwrap_or((&long, ""));
    let text = format!("{}. {rest}", first.trim_end_matches('.'));
    writeln!(page, "\n### `{}`\n\n{}", usage.join(" "), text.trim_end())?;

    let mut rows = String::new();
    let mut shared: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for argument in command.get_arguments() {
        if argument.is_hide_set() || argument.get_id() == "help" || is_usual_format(argument) {
            continue;
        }
        let row = argument_row(argument);
        match (explained.get(&row), argument.get_long()) {
            (Some(earlier), Some(option)) => {
                shared.entry(earlier).or_default().push(format!("`--{option}`"));
            }
            // The heading already names an operand.
            (Some(_), None) => {}
            (None, _) => {
                rows += &row;
                explained.insert(row, name);
            }
        }
    }
    if !rows.is_empty() {
        write!(page, "\n| Argument | Meaning |\n|---|---|\n{rows}")?;
    }
    for (earlier, options) in shared {
        writeln!(page, "\nAs for `{earlier}`: {}.", options.join(", "))?;
    }
    Ok(())
}

fn argument_row(argument: &clap::Arg) -> String {
    let mut help = argument.get_help().map(ToString::to_string).unwrap_or_default();
    if argument.get_action().takes_values() {
        let choices: Vec<_> = argument
            .get_possible_values()
            .iter()
            .map(|value| format!("`{}`", value.get_name()))
            .collect();
        help.extend((!choices.is_empty()).then(|| format!(" ({})", choices.join(", "))));
        help.extend(
            argument
                .get_default_values()
                .first()
                .map(|value| format!(" [default: {}]", value.display())),
        );
    }
    let spelling = argument.to_string().replace('|', "\\|");
    format!("| `{spelling}` | {} |\n", help.trim().replace('|', "\\|"))
}

/// The `--format` that nearly every subcommand has, and that the page explains once.
fn is_usual_format(argument: &clap::Arg) -> bool {
    let choices = argument.get_possible_values();
    argument.get_id() == "format"
        && choices.iter().map(|choice| choice.get_name()).eq(["text", "json"])
}
