use std::path::PathBuf;

use crate::cli::issue_name::{self, NamedIssue};
use crate::cli::{Exit, Output, caller};
use crate::fire::{self, Checkout, IssueText, Request, Workspace, session_fire};
use crate::git::Layout;
use crate::setup;

/// The name of a work tree's fire that was given none.
const NAMELESS: &str = "adhoc";

/// Arm this work tree with an issue's scope
///
/// With no --from-description, --from-plan or --path, the issue is read from the tracker. With no
/// ISSUE, an agent's command arms its own conversation until that ends, and yours arms the work
/// tree under the name `adhoc`.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate scope-arm ACME-42 --path src/auth/ --exclude \
                        src/auth/legacy.ts")]
pub struct ScopeArm {
    /// The issue: ACME-42, 42, #42, a slug or its web address
    #[
        arg(
            value_parser = issue_name::read_or_link,
            required_unless_present_any = ["paths", "from_plan", "from_description"]
        )
    ]
    issue: Option<NamedIssue>,
    #[command(flatten)]
    arming: Arming,
    #[command(flatten)]
    output: Output,
}

// The arguments that `scope-arm` and `start` share.
#[derive(clap::Args)]
pub struct Arming {
    /// Read the scope from this Markdown file, or from stdin for -
    #[arg(long, value_name = "FILE")]
    from_description: Option<PathBuf>,
    /// Read it from a plan, whose steps grant the paths that they write too
    #[arg(long, value_name = "FILE", conflicts_with = "from_description")]
    from_plan: Option<PathBuf>,
    /// Add a file, directory or glob; ./ is the current directory and / the repository's root
    #[arg(long = "path", value_name = "GLOB")]
    paths: Vec<String>,
    /// Take a file, directory or glob out of the scope
    #[arg(long = "exclude", value_name = "GLOB")]
    excludes: Vec<String>,
    /// The branch that the work will land on [default: the remote's default branch]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Allow no change to the repository, as for a review or an investigation
    #[arg(long, conflicts_with_all = ["paths", "excludes"])]
    read_only: bool,
    /// Deny whatever would need a person's answer
    #[arg(long)]
    unattended: bool,
    /// Arm even if another live fire's scope overlaps this one
    #[arg(long)]
    allow_overlap: bool,
}

impl Arming {
    /// `request`, with these options.
    pub fn applied_to(self, request: Request) -> anyhow::Result<Request> {
        let file = self.from_description.as_deref().or(self.from_plan.as_deref());
        Ok(Request {
            text: file.map(IssueText::from_file).transpose()?,
            is_plan: self.from_plan.is_some(),
            paths: self.paths,
            excludes: self.excludes,
            typed_in: Checkout::current_dir()?,
            base: self.base,
            read_only: self.read_only,
            unattended: self.unattended,
            allow_overlap: self.allow_overlap,
            ..request
        })
    }
}

impl ScopeArm {
    pub fn run(self) -> anyhow::Result<Exit> {
        let layout = Workspace::layout_here()?;
        let request = self.issue.map_or_else(|| nameless(&layout), |issue| Ok(issue.into()))?;
        let mut armed = fire::arm(&layout, self.arming.applied_to(request)?)?;
        let displaced = setup::restore_git_hooks(&layout).err();
        armed
            .warnings
            .extend(displaced.map(|error| format!("the git hooks are not in place: {error:#}")));
        self.output.emit(&armed, Exit::Ok)
    }
}

fn nameless(layout: &Layout) -> anyhow::Result<Request> {
    match caller::session(layout)? {
        Some(actor) if Workspace::open(layout.clone())?.policy().settings.session.fires => {
            session_fire::request(actor)
        }
        _ => Ok(Request::new(NAMELESS.parse().map_err(anyhow::Error::msg)?)),
    }
}
