//! What the git hooks share: their work tree, and the wording of a refusal.

use crate::check::advice::{advise, on_widening};
use crate::check::{Judged, grants};
use crate::fire::{Workspace, lifecycle};
use crate::git::Layout;
use crate::model::{Finding, Verdict};
use crate::store::audit::LogEntry;

/// What a hook has found against a commit or a push.
#[derive(Default)]
pub(super) struct Objections {
    pub files: Vec<Judged>,
    /// Those on refs and on the size of the whole change.
    pub others: Vec<Finding>,
}

/// The work tree that git runs a hook in, with its fire brought up to date.
pub(super) fn open() -> anyhow::Result<Workspace> {
    let mut workspace =
        Workspace::open(Layout::from_environment()?.map_or_else(Workspace::layout_here, Ok)?)?;
    grants::presume(&mut workspace);
    lifecycle::remove_merged(&workspace);
    // State that cannot be written changes no verdict.
    lifecycle::note_branch(&workspace).ok();
    Ok(workspace)
}

impl Objections {
    /// Logs the verdict, and words the refusal of the `deed`.
    pub(super) fn conclude(self, workspace: &Workspace, hook: &str, deed: &str) -> Option<String> {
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
        lines.extend(on_widening(workspace, files.iter().map(|file| &file.finding)));
        lines.extend(workspace.fire.as_ref().map(|fire| {
            let issue = &fire.issue;
            let age = fire.armed_at.rough_age();
            format!(
                "The fire {issue} was armed here {age} ago. If it is over, a person runs \
                 `firegate scope-disarm {issue}`."
            )
        }));
        Some(lines.join("\n"))
    }
}

/// The work tree's root, if git was started in a directory under it.
pub(super) fn away_from_root(workspace: &Workspace) -> Option<&std::path::Path> {
    std::env::var_os("GIT_PREFIX")
        .filter(|prefix| !prefix.is_empty())
        .map(|_| workspace.layout.root.as_path())
}
