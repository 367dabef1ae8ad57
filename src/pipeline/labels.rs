//! The labels that steer the pipeline, as the tracker has them.

use schemars::JsonSchema;
use serde::Serialize;

use crate::fire::Workspace;
use crate::model::named_enum;
use crate::tracker;

/// Which of the pipeline's labels the tracker has.
#[derive(Serialize, JsonSchema)]
pub struct LabelSet {
    pub kind: LabelSetKind,
    /// Those that it had before. The files tracker needs none created, so it has them all.
    pub existing: Vec<String>,
    pub created: Vec<String>,
    pub missing: Vec<String>,
}

named_enum! {
    pub enum LabelSetKind { Labels }
}

pub fn survey(workspace: &Workspace, create: bool) -> anyhow::Result<LabelSet> {
    let tracker = tracker::open(&workspace.layout, workspace.policy())?;
    let mut set = LabelSet {
        kind: LabelSetKind::Labels,
        existing: Vec::new(),
        created: Vec::new(),
        missing: Vec::new(),
    };
    for label in workspace.policy().settings.labels.all() {
        let list = if tracker.label_exists(label)? {
            &mut set.existing
        } else if create {
            tracker.create_label(label)?;
            &mut set.created
        } else {
            &mut set.missing
        };
        list.push(label.to_owned());
    }
    Ok(set)
}
