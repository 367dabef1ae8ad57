//! `firegate init`.

use std::io::{self, IsTerminal};
use std::path::{self, PathBuf};

use super::changes::{Changes, ChangesKind, Consent};
use crate::cli::policy::show_learned;
use crate::cli::{Exit, Output};
use crate::config::PROJECT_FILE;
use crate::fire::Workspace;
use crate::git::{Layout, Repo};
use crate::host::Host;
use crate::report;
use crate::setup::{self, Choice, Init, Options};

/// Write .firegate.toml and install the agent and git hooks
///
/// It needs no account, keeps every hook and setting that is there, and can be run again at any
/// time.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate init --yes --host claude --host codex")]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    consent: Consent,
    /// An agent host to set up [default: those in use here, or else claude]
    #[arg(long = "host", value_name = "NAME", value_delimiter = ',', ignore_case = true)]
    hosts: Vec<Host>,
    /// Write the hosts' hooks into files for the team to commit, instead of this user's
    #[arg(long)]
    shared: bool,
    /// Let the subcommands that save state run outside Codex's sandbox with no prompt
    #[arg(long)]
    codex_rules: bool,
    /// Keep the state in this directory, and move what there is to it
    #[arg(long, value_name = "DIR")]
    state_dir: Option<PathBuf>,
    /// Write a GitHub workflow that checks pull requests with the Action from this copy of
    /// firegate
    #[arg(long, value_name = "OWNER/REPO@REF", value_parser = action)]
    workflow: Option<String>,
    #[command(flatten)]
    output: Output,
}

impl Arguments {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        let layout = Workspace::layout_here()?;

        let mut options = Options {
            hosts: setup::chosen_hosts(&layout, &self.hosts),
            shared: self.shared,
            codex_rules: self.codex_rules,
            state_dir: self.state_dir.as_deref().map(real_place).transpose()?,
            workflow: self.workflow,
            choices: Vec::new(),
        };
        let may_ask = !self.consent.yes && !self.consent.dry_run && io::stdin().is_terminal();
        let is_first = !layout.root.join(PROJECT_FILE).exists();
        if may_ask && setup::starts_afresh(&layout) {
            options.choices = ask_about_the_pipeline()?;
            if options.hosts.contains(&Host::Codex) && !options.codex_rules {
                options.codex_rules = report::confirm(
                    "Let firegate save its state from Codex's sandbox with no prompt?",
                )?;
            }
        }
        let init = Init::new(&layout, &options)?;
        let mut changes = Changes {
            kind: ChangesKind::Unchanged,
            hosts: init.hosts.clone(),
            changes: init.plan.changes(&layout.root),
            commit: init.commit.clone(),
            notes: init.notes.clone(),
            problems: init.plan.problems.clone(),
            shown: false,
        };
        let exit =
            changes.carry_out(self.consent, ChangesKind::Installed, || init.apply(&layout))?;
        let has_history =
            is_first && changes.kind == ChangesKind::Installed && has_history(&layout);
        if has_history && !may_ask {
            changes.notes.push(
                "`firegate policy learn` shows which files change together here, and prints \
                 config for them."
                    .into(),
            );
        }
        self.output.emit(&changes, exit)?;
        if has_history
            && may_ask
            && report::confirm("Learn from the history which files change together here?")?
        {
            show_learned(&layout)?;
        }
        Ok(exit)
    }
}

/// It goes into YAML, so only the signs of GitHub's names pass.
fn action(typed: &str) -> Result<String, &'static str> {
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let is_sound = typed.split_once('@').is_some_and(|(repository, reference)| {
        repository.contains('/') && repository.split('/').chain(reference.split('/')).all(is_name)
    });
    is_sound.then(|| typed.to_owned()).ok_or(
        "name the GitHub repository that holds firegate, and a tag or commit there, as in \
         acme/firegate@v1.0.0",
    )
}

/// Whether there are enough commits for `policy learn` to find something.
fn has_history(layout: &Layout) -> bool {
    Repo::open(layout).is_ok_and(|repo| repo.resolve("HEAD~5").is_ok_and(|old| old.is_some()))
}

/// An empty answer keeps the default.
fn ask_about_the_pipeline() -> anyhow::Result<Vec<Choice>> {
    let tracker = loop {
        let answer =
            report::ask("Where are your issues: files, github, gitlab, jira or linear? [files]")?
                .to_lowercase();
        if ["", "files", "github", "gitlab", "jira", "linear"].contains(&answer.as_str()) {
            break answer;
        }
    };
    let team = if ["linear", "jira"].contains(&tracker.as_str()) {
        report::ask("The key of your team or project, as in ACME-42:")?
    } else {
        String::new()
    };
    let choices = [
        ("tracker", "kind", tracker),
        ("tracker", "team", team),
        (
            "git",
            "branch_prefix",
            report::ask("What do the names of issue branches start with? [feat/]")?,
        ),
        ("git", "signoff_email", report::ask("The address to sign commits off with: [none]")?),
    ];
    Ok(choices.into_iter().filter(|(_, _, value)| !value.is_empty()).collect())
}

/// An absolute path that does not lead through the current directory, which may not last.
fn real_place(typed: &path::Path) -> std::io::Result<PathBuf> {
    let absolute = path::absolute(typed)?;
    let real = |there: &path::Path| {
        Some(there.canonicalize().ok()?.iter().chain(absolute.strip_prefix(there).ok()?).collect())
    };
    Ok(absolute.ancestors().find_map(real).unwrap_or_else(|| absolute.clone()))
}
