//! The git hooks. Each returns its refusal, if it has one, as text for whoever ran git.

mod message;
mod push;
mod receive;

pub use message::commit_msg;
pub use push::pre_push;
pub use receive::pre_receive;

use super::{Judged, Target, advise, verify};
use crate::gate::Workspace;
use crate::git::Layout;
use crate::model::{Finding, Verdict};
use crate::store::audit::LogEntry;

/// What a hook has found against a commit or a push.
#[derive(Default)]
struct Objections {
    files: Vec<Judged>,
    /// Those on refs and on the size of the whole change.
    others: Vec<Finding>,
}

/// Judges what the commit under way adds: against the fire, or with none for secrets alone.
pub fn pre_commit() -> anyhow::Result<Option<String>> {
    let workspace = open()?;
    let objections = if workspace.fire.is_some() {
        let verified = verify(&workspace, Target::NewCommit)?;
        Objections { files: verified.files, others: verified.budget }
    } else {
        Objections { files: workspace.staged_secrets()?, others: Vec::new() }
    };
    Ok(objections.conclude(&workspace, "pre-commit", "commit"))
}

/// The work tree that git runs a hook in, with its fire brought up to date.
fn open() -> anyhow::Result<Workspace> {
    let mut workspace =
        Workspace::open(Layout::from_environment()?.map_or_else(Workspace::layout_here, Ok)?)?;
    workspace.retire_if_landed()?;
    // State that cannot be written changes no verdict.
    workspace.note_branch().ok();
    Ok(workspace)
}

impl Objections {
    /// Logs the verdict, and words the refusal of the `deed`.
    fn conclude(self, workspace: &Workspace, hook: &str, deed: &str) -> Option<String> {
        let files: Vec<_> = self.files.iter().filter(|file| file.finding.verdict.stops()).collect();
        let findings = self.others.iter().chain(files.iter().map(|file| &file.finding));
        let verdict =
            if files.is_empty() && self.others.is_empty() { Verdict::Pass } else { Verdict::Deny };
        workspace.store.log(&LogEntry::decision(hook, workspace.issue(), verdict, findings));
        if verdict == Verdict::Pass {
            return None;
        }
        let mut lines = vec![format!("firegate: this {deed} is refused.")];
        lines.extend(advise(
            &files,
            &self.others.iter().collect::<Vec<_>>(),
            away_from_root(workspace),
        ));
        lines.extend(workspace.fire.as_ref().map(|fire| {
            let (issue, age) = (&fire.issue, fire.armed_at.rough_age());
            format!("The fire {issue} was armed here {age} ago. If it is over, a person runs `firegate scope-disarm {issue}`.")
        }));
        Some(lines.join("\n"))
    }
}

/// The work tree's root, if git was started in a directory under it.
fn away_from_root(workspace: &Workspace) -> Option<&std::path::Path> {
    std::env::var_os("GIT_PREFIX")
        .filter(|prefix| !prefix.is_empty())
        .map(|_| workspace.layout.root.as_path())
}
