//! Refs and revisions. gix cannot read a reftable, so there git is asked.

use std::fs;

use anyhow::Context;
use gix::objs::{Kind, TagRefIter};

use super::{Oid, Repo};
use crate::os;

impl Repo {
    fn has_reftable(&self) -> bool {
        self.gix
            .config_snapshot()
            .string("extensions.refStorage")
            .is_some_and(|format| format == "reftable")
    }

    /// The commit that a revision names, through any tag.
    pub fn resolve(&self, rev: &str) -> anyhow::Result<Option<Oid>> {
        let id = if let Ok(id) = rev.parse() {
            Some(id)
        } else if self.has_reftable() {
            self.ask_rev_parse(&[], rev)?.map(|hex| hex.parse()).transpose()?
        } else if rev == "HEAD"
            || rev.starts_with("refs/") && gix::validate::reference::name(rev.into()).is_ok()
        {
            self.read_ref(rev)?
        } else {
            self.gix.rev_parse_single(rev).ok().map(|id| Oid(id.detach()))
        };
        id.map_or(Ok(None), |id| self.peel(id))
    }

    /// The one commit whose id starts with `digits`. A ref of that name is not looked at.
    pub fn complete(&self, digits: &str) -> anyhow::Result<Option<Oid>> {
        let Ok(prefix) = gix::hash::Prefix::from_hex(digits) else { return Ok(None) };
        let found = self.gix.objects.lookup_prefix(prefix, None)?.and_then(Result::ok);
        found.map_or(Ok(None), |id| self.peel(Oid(id)))
    }

    /// The checked-out commit; `None` before the first one.
    pub fn head(&self) -> anyhow::Result<Option<Oid>> {
        self.resolve("HEAD")
    }

    /// The commit behind any tags; `None` if it is missing or something else.
    pub fn peel(&self, mut id: Oid) -> anyhow::Result<Option<Oid>> {
        if id.0.kind() != self.gix.object_hash() {
            return Ok(None);
        }
        loop {
            match self.try_read(id)? {
                Some((Kind::Commit, _)) => return Ok(Some(id)),
                Some((Kind::Tag, tag)) => {
                    id = Oid(TagRefIter::from_bytes(&tag, id.0.kind()).target_id()?)
                }
                _ => return Ok(None),
            }
        }
    }

    /// The full ref that a revision such as `main`, `HEAD` or `@{-1}` names, if it names one.
    pub fn full_ref(&self, rev: &str) -> anyhow::Result<Option<String>> {
        if self.has_reftable() || rev.contains('@') {
            return Ok(self
                .ask_rev_parse(&["--symbolic-full-name"], rev)?
                .filter(|name| name.starts_with("refs/")));
        }
        let Ok(Some(mut reference)) = self.gix.try_find_reference(rev) else { return Ok(None) };
        // Git gives up on a chain of symbolic refs at this depth too.
        for _ in 0..5 {
            match reference.follow() {
                Some(Ok(target)) => reference = target,
                Some(Err(_)) => break,
                None => {
                    return Ok(Some(reference.name().as_bstr().to_string())
                        .filter(|name| name.starts_with("refs/")));
                }
            }
        }
        Ok(None)
    }

    /// The full names of the refs under a prefix such as `refs/heads/`.
    pub fn refs(&self, prefix: &str) -> anyhow::Result<Vec<String>> {
        Ok(self.ref_targets(prefix)?.into_iter().map(|(name, _)| name).collect())
    }

    /// Whether some commit is held by the full refs `going`, and by no other branch or tag.
    pub fn hold_alone(&self, going: &[String]) -> anyhow::Result<bool> {
        let mut dropped = Vec::new();
        let mut kept = Vec::new();
        for prefix in ["refs/heads/", "refs/remotes/", "refs/tags/"] {
            for (name, target) in self.ref_targets(prefix)? {
                let Some(target) = target else { continue };
                if going.contains(&name) { &mut dropped } else { &mut kept }
                    .extend(self.peel(target)?);
            }
        }
        Ok(!self.commits(&dropped, &kept)?.is_empty())
    }

    /// The distinct commits that the refs under a prefix point at.
    pub fn tips(&self, prefix: &str) -> anyhow::Result<Vec<Oid>> {
        let mut targets: Vec<_> =
            self.ref_targets(prefix)?.into_iter().filter_map(|(_, id)| id).collect();
        targets.sort_unstable();
        targets.dedup();
        targets.into_iter().filter_map(|id| self.peel(id).transpose()).collect()
    }

    /// The branch that a remote's `HEAD` named when it was last asked. The default remote is the
    /// first.
    pub fn remote_default(&self, remote: Option<&str>) -> anyhow::Result<Option<String>> {
        let Some(remote) = remote.map(str::to_owned).or_else(|| self.remotes().into_iter().next())
        else {
            return Ok(None);
        };
        let prefix = format!("refs/remotes/{remote}/");
        let head = format!("{prefix}HEAD");
        let target = if gix::validate::reference::name(head.as_str().into()).is_err() {
            None
        } else if self.has_reftable() {
            self.layout.git().args(["symbolic-ref", "-q", &head]).answer()?
        } else {
            let reference = self.gix.try_find_reference(head.as_str())?;
            reference.and_then(|reference| {
                reference.target().try_name().map(|name| name.as_bstr().to_string())
            })
        };
        Ok(target.and_then(|target| target.strip_prefix(&prefix).map(str::to_owned)))
    }

    /// Asks a remote for its branches' tips.
    pub fn ask_remote_tips(&self, url: &str) -> anyhow::Result<Vec<Oid>> {
        let listing = self.layout.git().args(["ls-remote", "--heads", "--", url]).text()?;
        listing.lines().filter_map(|line| line.split('\t').next()).map(str::parse).collect()
    }

    /// The commits that a merge in progress brings in.
    pub fn merge_heads(&self) -> anyhow::Result<Vec<Oid>> {
        // A file under either ref format.
        let heads = os::if_present(fs::read_to_string(self.layout.git_dir.join("MERGE_HEAD")));
        let heads = heads.context("cannot read MERGE_HEAD")?.unwrap_or_default();
        heads.split_whitespace().filter_map(|head| self.resolve(head).transpose()).collect()
    }

    /// Where a branch stood when this work tree last left it, by the reflog. The branch may be
    /// gone.
    pub fn last_tip(&self, branch: &str) -> anyhow::Result<Option<Oid>> {
        let log = self.layout.git().args([
            "log",
            "-g",
            "--no-show-signature",
            "-n1000",
            "--format=%H %gs",
            "HEAD",
            "--",
        ]);
        let log = log.text()?;
        let leaving = format!(" checkout: moving from {branch} to ");
        let before_leaving = log.lines().skip_while(|line| !line.contains(&leaving)).nth(1);
        before_leaving.and_then(|line| line.split(' ').next()).map(str::parse).transpose()
    }

    fn read_ref(&self, name: &str) -> anyhow::Result<Option<Oid>> {
        let found =
            self.gix.try_find_reference(name).with_context(|| format!("cannot read {name}"))?;
        let Some(reference) = found else { return Ok(None) };
        match reference.target() {
            gix::refs::TargetRef::Object(id) => Ok(Some(Oid(id.to_owned()))),
            gix::refs::TargetRef::Symbolic(target) => match self.gix.try_find_reference(target)? {
                Some(mut target) => Ok(Some(Oid(target.follow_to_object()?.detach()))),
                None => Ok(None),
            },
        }
    }

    /// Each ref with its target, which is `None` for a symbolic one.
    fn ref_targets(&self, prefix: &str) -> anyhow::Result<Vec<(String, Option<Oid>)>> {
        if self.has_reftable() {
            let listing = self
                .layout
                .git()
                .args(["for-each-ref", "--format=%(objectname) %(refname)"])
                .text()?;
            let refs = listing
                .lines()
                .filter_map(|line| line.split_once(' '))
                .filter(|(_, name)| name.starts_with(prefix));
            return refs.map(|(id, name)| Ok((name.to_owned(), Some(id.parse()?)))).collect();
        }
        let platform = self.gix.references()?;
        // Like git, this passes over a broken ref.
        let refs = platform.prefixed(prefix)?.flatten();
        Ok(refs
            .map(|found| {
                (found.name().as_bstr().to_string(), found.try_id().map(|id| Oid(id.detach())))
            })
            .collect())
    }

    fn ask_rev_parse(&self, options: &[&str], rev: &str) -> anyhow::Result<Option<String>> {
        let git = self.layout.git().args(["rev-parse", "-q", "--verify"]).args(options);
        let output = git.args(["--end-of-options", rev]).output()?;
        Ok(output
            .status
            .success()
            .then(|| String::from_utf8_lossy(&output.stdout).trim_end().to_owned()))
    }
}
