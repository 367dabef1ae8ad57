//! The interface between the bash interpreter, which finds and expands commands, and the programs'
//! descriptions, which say what each does.

use std::path::{Path, PathBuf};

use super::git_state::State;
use super::word::{Listing, Word};
use crate::model::{Effect, Facts, Step};

/// What flows into or out of a command.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Stream {
    #[default]
    Unknown,
    /// The call's own input, on which nothing arrives.
    Idle,
    /// Exactly this: a here-document, or what `echo` prints.
    Text(String),
    /// A here-document with unknown parts, which are left as typed.
    Template(String),
    /// The content of this file.
    File(PathBuf),
    /// Something fetched from the network, however it was filtered on the way.
    Download,
    /// The output of a decoder such as `base64 -d`, whose input is not known.
    Decoded,
    /// The processes of a whole runtime, as `pgrep node` lists them.
    Runtimes,
    /// The names that this `find` prints. The disk is walked only if they are asked for.
    Found(Box<Command>, Listing),
    /// A list of file names, as `grep -l` prints. The look-up itself has already been judged.
    Names(Listing),
}

/// How much of what a command reads is in what it prints.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Shown {
    #[default]
    Everything,
    /// What stands before the `=` of each line.
    Keys,
    /// A count, a checksum, the file's name, or nothing at all.
    Nothing,
}

impl Stream {
    pub fn listing(&self) -> Option<&Listing> {
        match self {
            Self::Found(_, listing) | Self::Names(listing) => Some(listing),
            _ => None,
        }
    }

    /// The text, if the command line itself holds it.
    pub fn spelled_out(&self) -> Option<Word> {
        match self {
            Self::Text(text) => Some(Word::literal(text)),
            Self::Template(text) => Some(Word::unknown(text)),
            _ => None,
        }
    }

    /// One line of text, if it is known.
    pub fn line(text: Option<&str>) -> Self {
        text.map_or(Self::Unknown, |text| Self::Text(format!("{text}\n")))
    }
}

/// A simple command that is no function and no builtin that changes the shell.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Command {
    /// The program, then its arguments. Never empty.
    pub words: Vec<Word>,
    /// The variables that the script exported or put before the command, the winning one last.
    pub env: Vec<(String, Word)>,
    /// Absolute; `None` after a `cd` that cannot be followed.
    pub dir: Option<PathBuf>,
    pub stdin: Stream,
    /// The project's package manager starts it (`uv run X`), so it is one of the project's tools.
    pub is_installed: bool,
}

/// What a program's description may ask of the shell around it.
pub trait Shell {
    /// The disk and git, with the directories, files and links that earlier commands of the script
    /// made.
    fn facts(&self) -> &dyn Facts;

    /// Records an effect of the command being described.
    fn emit(&mut self, effect: Effect);

    /// Describes a command that this one starts (`env`, `xargs`, `find -exec`), and gives its
    /// output.
    fn run(&mut self, command: Command) -> Stream;

    /// Describes a script that a new shell runs with `outer`'s directory, variables and input (`sh
    /// -c`, an alias that starts with `!`). `args` are `$0`, `$1` and so on.
    fn run_script(&mut self, script: &str, args: &[Word], outer: &Command) -> Stream;

    /// Runs `describe` in a separate shell and returns its steps, without changing this shell.
    fn suspect(&mut self, describe: &mut dyn FnMut(&mut dyn Shell)) -> Vec<Step>;

    /// Whether to read the tasks named by `key`. False the second time, since tasks may call each
    /// other in a circle.
    fn is_first_reading(&self, key: String) -> bool;

    /// Charges the budget for parsing `bytes`, and returns whether work may go on.
    fn spend(&self, bytes: usize) -> bool;

    /// Notes that `link` will be a symbolic link to `target`, or to something unknown.
    fn note_link(&mut self, link: PathBuf, target: Option<PathBuf>);

    /// Notes what the file that the command writes will hold.
    fn note_content(&mut self, path: PathBuf, content: Stream);

    /// Notes how much the command shows of what it reads.
    fn note_shown(&mut self, shown: Shown);

    /// What an earlier command of the script put into a file or a pipe; else [`Stream::File`].
    fn content(&self, path: &Path) -> Stream;

    /// What earlier git commands of the script have changed.
    fn git_state(&mut self) -> &mut State;
}
