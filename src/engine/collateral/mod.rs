//! Whether a change outside the scope travels with something inside it.

mod candidate;
mod imports;
mod marks;
mod owners;

use bstr::ByteSlice;
use candidate::ONLY_TOGETHER;
pub(super) use candidate::{Candidate, Travel};
pub use owners::{ANY_NAME, Owners};

use super::file_facts::START;
use super::{TreeView, barrel};
use crate::model::{ChangeKind, RepoPath};
use crate::policy::{Collateral, Imports, Policy};

impl Candidate<'_> {
    /// The most favourable answer that any mapping gives for the change.
    pub(super) fn travel<'a>(&self, policy: &'a Policy) -> anyhow::Result<Travel<'a>> {
        let mut best = Travel::Alone;
        for mapping in policy.collateral_for(&self.change.path().to_str()) {
            match (self.by(mapping)?, &best) {
                (found @ Travel::With(..), _) => return Ok(found),
                (found @ Travel::Undecided(_), _) | (found, Travel::Alone) => best = found,
                _ => {}
            }
        }
        Ok(best)
    }

    fn by<'a>(&self, mapping: &'a Collateral) -> anyhow::Result<Travel<'a>> {
        let Self { change, around, scope, case, .. } = *self;
        let path = change.path().to_str();
        let owners = mapping.owners_of(&path, case);
        if owners.is_empty() || !has_neighbour(mapping, &path, around)? {
            return Ok(Travel::Alone);
        }
        if !mapping.holding.is_empty() {
            let before = change.before()?;
            if !mapping
                .holding
                .iter()
                .any(|text| before[..before.len().min(START)].contains_str(text))
            {
                return Ok(Travel::Alone);
            }
        }
        match mapping.imports {
            Some(_) if change.kind() == ChangeKind::Added => return Ok(Travel::Alone),
            Some(Imports::InScope) => return self.by_importing(mapping),
            Some(Imports::Moved) => return self.by_mending(mapping),
            None => {}
        }
        let Some(owner) = self.owners.find(&owners, scope, case, around)? else {
            return Ok(Travel::Alone);
        };
        Ok(match change.kind() {
            ChangeKind::Deleted if mapping.temporary => Travel::Alone,
            ChangeKind::Modified | ChangeKind::Deleted if mapping.new_only => {
                Travel::Barred("only a new file of this kind travels with a change")
            }
            ChangeKind::Added | ChangeKind::Deleted if mapping.existing_only => {
                Travel::Barred("only an edit to a file of this kind travels with a change")
            }
            ChangeKind::Deleted
                if !mapping.gains.is_empty()
                    || !owners::goes_with_owner(&owners, scope, case, around)? =>
            {
                Travel::Barred(ONLY_TOGETHER)
            }
            _ => self.by_content(mapping, owner)?,
        })
    }

    fn by_content<'a>(&self, mapping: &'a Collateral, owner: String) -> anyhow::Result<Travel<'a>> {
        if mapping.barrel.is_none() && mapping.gains.is_empty() {
            return Ok(Travel::With(mapping, owner));
        }
        let Some(after) = self.change.after()? else { return Ok(Travel::Undecided(mapping)) };
        let before = self.change.before()?;
        Ok(match mapping.barrel {
            Some(language) if !barrel::same_logic(language, &before, &after) => {
                Travel::Barred("only its imports, re-exports and comments may change")
            }
            None if !marks::only_gains(mapping, &before, &after) => Travel::Barred(ONLY_GAINS),
            _ => Travel::With(mapping, owner),
        })
    }
}

pub(super) const ONLY_GAINS: &str =
    "another module's test may only gain a test, and must keep every line";

fn has_neighbour(mapping: &Collateral, path: &str, around: &dyn TreeView) -> anyhow::Result<bool> {
    let dir = path.trim_end_matches(|c| c != '/');
    for (name, text) in &mapping.beside {
        if around
            .content(&RepoPath::new([dir, name].concat()))?
            .is_some_and(|content| content.contains_str(text))
        {
            return Ok(true);
        }
    }
    Ok(mapping.beside.is_empty())
}
