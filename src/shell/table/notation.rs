//! The language of `policies/programs/`, which `CONTRIBUTING.md` explains. `build.rs` reads the
//! tables with these same types, so a mistake in one fails the build.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};

/// A program, or a subcommand such as `cargo test`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Program {
    pub kind: Kind,
    pub style: Style,
    /// In the notation of `programs/options.rs`, with a role as each value's label.
    pub options: String,
    pub others: Others,
    /// The operands' roles in order. `role*` repeats, and `role+` repeats with `.` for none.
    pub operands: String,
    /// Lines of `OPTIONS: ROLES`, such as `-i: edit*`. The first line with a given option replaces
    /// `operands`; `-a+-b` needs both options.
    pub when: Vec<String>,
    /// The roles of the operands after `--`, if they have their own.
    pub after_dashes: String,
    /// Options of which any one makes it routine, whatever its `kind`.
    pub routine_with: String,
    /// A lock file that makes it routine by being there.
    pub routine_beside: Option<String>,
    /// Code that reads the operands in place of `operands`.
    pub grammar: Option<Grammar>,
    /// Where the bodies of its tasks stand.
    pub tasks_in: Option<TaskFile>,
    /// Arguments that only print a version or help when alone, beside `--version` and `--help`.
    pub queries: String,
    /// The names that are routine as a `task` or a `tool`.
    pub known: String,
    /// The names of the files that `rewrite` changes in a directory.
    pub touches: String,
    /// The name under which its subcommands are listed, if not its own.
    pub family: Option<String>,
    /// The entry that describes a subcommand that has none.
    pub fallback: Option<String>,
    /// It hands the words after `--` to another program, whose options are listed with its own.
    pub forwards: bool,
    /// It needs the network or a daemon, and so do its subcommands.
    pub connects: bool,
    /// No argument can make it touch a file, so one that is not known does no harm.
    pub any_words: bool,
    /// It only searches, counts or lists, so the files that `find` hands it need not be named.
    pub sweeps: bool,
    /// It prints a count or a checksum of what it reads, and none of its text.
    pub sums_up: bool,
    /// Given no file, it prints some of its input's lines, so a list of file names passes through.
    pub filters: bool,
    /// The scripts that have entries of their own when this interpreter runs them.
    pub scripts: String,
    /// A stand-in for its one line of output, where the exact text does not affect the verdict.
    pub prints: Option<String>,
    /// Stand-in outputs by sole argument, for a query that prints a path. `~` is the home
    /// directory.
    pub answers: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// It has no effect but those of its arguments.
    #[default]
    Inert,
    /// A build, test, lint or type check: approved inside the project.
    Routine,
    /// It runs the project's code, or changes its files, in ways that are not known.
    Local,
    /// As `Inert`, but an unlisted argument may change the machine, so it cannot run confined.
    System,
    /// Its arguments' effects count, but it may have any others.
    Opaque,
    /// Its inner command is judged, but it is never approved, even by a team's own list.
    Privileged,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Style {
    /// Short options cluster, and long ones are spelled in full.
    #[default]
    Exact,
    /// Long options may be abbreviated too.
    Gnu,
    /// One dash begins a whole name.
    Go,
    /// As `Gnu`, and the first argument is a cluster even without a dash.
    Tar,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TaskFile {
    Package,
    Deno,
    Composer,
    Mise,
    Make,
    Just,
}

/// What to make of an option that is not listed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Others {
    #[default]
    Unknown,
    /// Every option that matters is listed.
    Harmless,
    /// Plugins add options without end: a long one is harmless unless its name has a word of
    /// `@wary`.
    Wary,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Grammar {
    ApplyPatch,
    Awk,
    Base64,
    Basename,
    Cat,
    Compress,
    Copy,
    Curl,
    Cut,
    Dd,
    Diff,
    Dirname,
    Echo,
    Find,
    Flock,
    Grep,
    Jq,
    Link,
    Mongo,
    Move,
    Openssl,
    Parallel,
    Patch,
    Perl,
    Printf,
    Redis,
    Ripgrep,
    Rsync,
    Sed,
    Shell,
    Silver,
    Socket,
    Sql,
    Sqlite,
    Ssh,
    Sudo,
    Tar,
    Tee,
    Tmux,
    Unzip,
    Wget,
    Xargs,
    Xxd,
    Zip,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// No path: a pattern, a number, a name.
    #[serde(alias = "")]
    Text,
    Read,
    List,
    Write,
    /// Its times change.
    Attributes,
    /// Its mode or owner changes.
    Permissions,
    /// Written with what the program would otherwise print.
    Save,
    /// Edited in place.
    Edit,
    /// The suffix of `Edit`'s backups.
    Backup,
    /// A file, directory or glob that a formatter or fixer rewrites.
    Rewrite,
    /// A pattern for files that a formatter leaves alone.
    Spare,
    /// The name of a variable that is printed.
    Variable,
    /// A file of variables that is loaded, and not shown.
    Dotenv,
    /// A directory that receives files whose names are not known.
    Into,
    Delete,
    DeleteTree,
    Mkdir,
    /// A directory that goes only if it is empty.
    Rmdir,
    /// The directory that the program moves to.
    Dir,
    /// Code or config that a routine tool loads, or a filter that may be a path.
    Project,
    /// As `Project`, but a word that is `known` is a subcommand that is not routine.
    Filter,
    /// `KIND[:PATH]`, a report that goes to the terminal unless it names a path.
    Report,
    /// Text, or after an `@` a file that is sent.
    Data,
    /// A script's or a target's name, routine if it is `known`.
    Task,
    /// A setting that is routine if it is `known`.
    Setting,
    /// A package that is downloaded, which is routine if it is `known`.
    Package,
    /// A file of code, or without one standard input.
    Program,
    /// Code given as an argument.
    Inline,
    /// Shell code given as an argument.
    Script,
    Unknown,
    /// A command to run. This role and those below take all the remaining words.
    Command,
    /// A command that is looked for among the project's own tools first.
    Installed,
    /// A command that runs in a container or on another machine.
    Elsewhere,
    /// The arguments of local code. This role marks the command as local code even with no words.
    Arguments,
    /// `NAME=value` words, then a command.
    Environment,
    /// A package that is fetched if need be and run; routine if it is `known`.
    Tool,
    /// A Python module and its arguments.
    Module,
    /// Words that a shell runs once they are joined with blanks.
    Line,
    Subcommand,
}

/// What an option does, written after its `!`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mark {
    /// It runs or writes something that is not known, so the command is not approved.
    Unknown,
    /// The same, and it needs the network, a daemon or a screen.
    Beyond,
    /// A missing package is downloaded without a question.
    Downloads,
    /// Writes and deletes cover all that a directory holds.
    Tree,
    /// The program shows nothing of what it reads.
    Quiet,
    /// It ends the options, as Python's `-m` does.
    Last,
    /// It skips git's hooks.
    Bypass,
    /// Only a person may pass this option.
    Person,
}

/// The role or the mark that is written as `word`.
pub fn named<T: DeserializeOwned>(word: &str) -> Option<T> {
    T::deserialize(StrDeserializer::<Error>::new(word)).ok()
}

/// Where an option's value may stand, if it has one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    /// `=ROLE`: attached, or else in the next word.
    Always,
    /// `=?ROLE`: only attached.
    Attached,
    /// `=~ROLE`: attached, or in the next word unless that is an option.
    IfAny,
    /// `=*ROLE`: in every word up to the next option.
    Several,
}

/// One entry of a list of options.
#[derive(Debug, Clone, Copy)]
pub struct OptionSpec<'a> {
    pub spellings: &'a str,
    pub labels: Option<&'a str>,
    pub takes: Takes,
    pub mark: Option<&'a str>,
}

impl<'a> OptionSpec<'a> {
    pub fn parse(text: &'a str) -> Self {
        let (text, mark) =
            text.split_once('!').map_or((text, None), |(text, mark)| (text, Some(mark)));
        let (spellings, labels) =
            text.split_once('=').map_or((text, None), |(names, labels)| (names, Some(labels)));
        let takes = match labels.and_then(|labels| labels.chars().next()) {
            Some('?') => Takes::Attached,
            Some('~') => Takes::IfAny,
            Some('*') => Takes::Several,
            _ => Takes::Always,
        };
        let labels = labels.map(|labels| labels.trim_start_matches(['?', '~', '*']));
        Self { spellings, labels, takes, mark }
    }

    pub fn spellings(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.spellings.split('|')
    }

    pub fn required_values(&self) -> usize {
        self.labels
            .filter(|_| self.takes == Takes::Always)
            .map_or(0, |labels| labels.split(',').count())
    }
}
