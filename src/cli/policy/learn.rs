use std::fmt;

use anyhow::Context;

use crate::cli::Exit;
use crate::config::{self, PROJECT_FILE};
use crate::fire::Workspace;
use crate::git::{Layout, Repo};
use crate::learn::{self, Counts, Learned, LearnedKind};
use crate::model::text;
use crate::report::{self, Report, STRONG};

const COMMITS: usize = 2000;

/// Propose collateral from this repository's own history
///
/// It replays past commits, each under a scope of its own source files, and prints the packs and
/// mappings that would have let their tests, docs and generated files through. It changes nothing,
/// and needs no checkout.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate policy learn --until v2.0")]
pub(in crate::cli) struct Learn {
    /// The newest commit to learn from
    #[arg(long, value_name = "REV", default_value = "HEAD")]
    until: String,
    /// How many commits to look at
    #[arg(long, value_name = "N", default_value_t = COMMITS)]
    commits: usize,
    /// Print text, JSON, or the config alone [default: text on a terminal, JSON in a pipe]
    #[arg(long, value_enum)]
    format: Option<Format>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Toml,
}

impl Learn {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        let layout = Layout::bare_here().map_or_else(Workspace::layout_here, Ok)?;
        let learned = learn_in(&layout, &self.until, self.commits)?;
        match self.format {
            Some(Format::Toml) => report::print(&learned.config),
            Some(Format::Text) => report::emit(report::Format::Text, &learned),
            Some(Format::Json) => report::emit(report::Format::Json, &learned),
            None => report::emit(report::Format::for_stdout(), &learned),
        }?;
        Ok(Exit::Ok)
    }
}

/// What `init` shows to a person who asks for it.
pub(in crate::cli) fn show_learned(layout: &Layout) -> anyhow::Result<()> {
    report::say(learn_in(layout, "HEAD", COMMITS)?)
}

fn learn_in(layout: &Layout, until: &str, commits: usize) -> anyhow::Result<Learned> {
    let repo = Repo::open(layout)?;
    let tip = repo.resolve(until)?.with_context(|| {
        format!("{until:?} is no commit in this clone: check the name, or `git fetch` it")
    })?;
    learn::learn(&repo, config::project_source(&layout.root)?.as_ref(), tip, commits)
}

impl fmt::Display for Learned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.commits == 0 {
            return writeln!(
                f,
                "There is no small commit of code to learn from. In a shallow clone, run `git \
                 fetch --unshallow`."
            );
        }
        let mut row = |name: &str, counts: &Counts, total: usize| {
            let [before, after] = [counts.before, counts.after].map(|count| 100 * count / total);
            writeln!(
                f,
                "{name:32} {before:3}% now, {STRONG}{after:3}%{STRONG:#} with this config, of \
                 {total}"
            )
        };
        row("Past commits that pass", &self.passing, self.commits)?;
        if self.rewrites > 0 {
            row("Unrelated test rewrites refused", &self.refused, self.rewrites)?;
        }
        if self.kind == LearnedKind::Nothing {
            return writeln!(f, "The history calls for nothing that the policy lacks.");
        }
        writeln!(f, "\nReview this, and add what you agree with to {PROJECT_FILE}:\n")?;
        self.config.lines().try_for_each(|line| writeln!(f, "{}", text::plain(line)))
    }
}

impl Report for Learned {}
