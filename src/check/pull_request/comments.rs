//! The comments on a pull request in which a person decides something.

use std::collections::BTreeMap;

use anyhow::Context;

use crate::check::Basis;
use crate::model::text;
use crate::policy::settings::ForgeKind;
use crate::tracker::{self, Account, Forge, Remark};

/// A pull request, as its forge knows it.
#[derive(Clone)]
pub struct Address {
    pub forge: ForgeKind,
    pub(super) number: u64,
    /// As `owner/name`, where a job says.
    pub(super) repository: Option<String>,
    /// The id of the account that started this job, where only one that may push can do that.
    pub(super) starter: Option<String>,
}

impl Address {
    pub(super) fn open(&self, basis: &Basis) -> anyhow::Result<Box<dyn Forge>> {
        let layout = &basis.workspace().layout;
        tracker::open_forge_at(layout, basis.policy(), self.forge, self.repository.as_deref())
    }

    /// The comments that `is_meant` picks and whose authors may decide. They are read anew in each
    /// run, so one that has been deleted counts no more. `notes` is told of those that do not
    /// count.
    pub(super) fn decisions(
        &self,
        basis: &Basis,
        is_meant: impl Fn(&str) -> bool,
        notes: &mut Vec<String>,
    ) -> Vec<Remark> {
        let read = self.open(basis).and_then(|forge| Ok((forge.remarks(self.number)?, forge)));
        let (mut remarks, forge) = match read {
            Ok(read) => read,
            Err(error) => {
                notes.push(format!("the pull request's comments were not read, since {error:#}"));
                return Vec::new();
            }
        };
        remarks.retain(|remark| is_meant(&remark.body));
        let mut counts = BTreeMap::new();
        remarks.retain(|Remark { author, .. }| {
            *counts.entry(author.id.clone()).or_insert_with(|| {
                let refusal = self.require_approver(basis, &*forge, author).err();
                let name = text::plain(&author.name);
                notes.extend(
                    refusal.iter().map(|why| format!("{name}'s comment does not count: {why:#}")),
                );
                refusal.is_none()
            })
        });
        remarks
    }

    /// The pull request's author may be one, so that someone who works alone can go on.
    fn require_approver(
        &self,
        basis: &Basis,
        forge: &dyn Forge,
        account: &Account,
    ) -> anyhow::Result<()> {
        let approvers = &basis.policy().settings.ci.approvers;
        if !approvers.is_empty() {
            anyhow::ensure!(
                account.is_among(approvers),
                "`[ci] approvers` lacks {}",
                account.login
            );
            return Ok(());
        }
        anyhow::ensure!(!account.is_bot, "it is a bot's");
        let is_writer = match forge.is_writer(account) {
            // The job tokens of GitLab and Bitbucket cannot look a member up.
            Err(_) if self.starter.as_ref() == Some(&account.id) => true,
            answer => answer.with_context(|| {
                format!(
                    "have them start the job, or list {} in `[ci] approvers`, since their rights \
                     are not known",
                    account.login
                )
            })?,
        };
        anyhow::ensure!(is_writer, "they are no person who may push to this repository");
        Ok(())
    }
}
