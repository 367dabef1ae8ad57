//! Lifting a working rule for one file and one fire.

use crate::engine::Judge;
use crate::model::{Layer, Pattern, RepoPath};
use crate::policy::Waiver;

/// The waivers for those of `entries` that each name one file under a working rule. A person must
/// have typed or confirmed them.
pub fn of_named(judge: &Judge<'_>, entries: &[Pattern]) -> Vec<Waiver> {
    let mut waivers = Vec::new();
    for entry in entries {
        let Some(path) = entry.single_path() else { continue };

        waivers.extend(judge.working_rules(&RepoPath::new(path.as_str())).into_iter().map(
            |rule| Waiver {
                rule: rule.id.clone(),
                paths: vec![entry.clone()],
                reason: "A person named the file.".into(),
                layer: Layer::Fire,
                is_exact: true,
            },
        ));
    }
    waivers
}
