//! Which branches a push updates, however they are named or implied.

use super::Git;
use crate::model::{Act, Effect, Push, RunKind};
use crate::shell::git_state::{Head, Position};
use crate::shell::programs::options::Args;
use crate::shell::table::option_lists;
use crate::shell::word::Word;

/// One possible push, for one of the positions that `HEAD` may be in.
struct Route {
    remote: String,
    head: Head,
    deletes: bool,
}

impl Git<'_, '_> {
    pub(super) fn push(&mut self, words: &[Word]) -> RunKind {
        let args = self.read_all(option_lists::GIT_PUSH, words);
        if args.has_any(&["--force", "--mirror"]) {
            self.call.act(Act::ForcePush);
        } else if args.has("--force-with-lease") {
            self.call.act(Act::LeasePush);
        }
        if args.has("--dry-run") {
            return RunKind::Opaque;
        }
        let mut sends_head = false;
        for position in self.positions() {
            let head = self.head(&position);
            let remote = match args.operands.first().or(args.value("--repo")) {
                Some(remote) => remote.text.clone(),
                None => self.default_remote(&head),
            };
            if self.flag(&format!("remote.{remote}.mirror")) == Some(true) {
                self.call.act(Act::ForcePush);
            }
            let route = Route { remote, head, deletes: args.has("--delete") };
            for refspec in self.refspecs(&args, &route) {
                sends_head |= self.send(&refspec, &route);
            }
        }
        self.move_head(|at| Position { is_pushed: at.is_pushed || sends_head, ..at });
        if sends_head { RunKind::Routine } else { RunKind::Opaque }
    }

    fn default_remote(&mut self, head: &Head) -> String {
        let branch = if let Head::Branch(name) = head { name.as_str() } else { "HEAD" };
        let keys = [
            format!("branch.{branch}.pushRemote"),
            "remote.pushDefault".into(),
            format!("branch.{branch}.remote"),
        ];
        keys.iter().find_map(|key| self.setting(key)).unwrap_or_else(|| "origin".into())
    }

    fn refspecs(&mut self, args: &Args, route: &Route) -> Vec<Word> {
        match args.operands.get(1..).unwrap_or_default() {
            _ if args.has("--all") => return vec![Word::literal("refs/heads/*:refs/heads/*")],
            [] if args.has("--tags") => return Vec::new(),
            [] => {}
            [tag, _] if tag.text == "tag" => return Vec::new(),
            given => return given.to_vec(),
        }
        let configured = self.setting_values(&format!("remote.{}.push", route.remote));
        if !configured.is_empty() {
            return configured.into_iter().map(Word::literal).collect();
        }
        let implied = match (self.setting("push.default").as_deref(), &route.head) {
            (Some("matching"), _) => ":",
            (_, Head::Branch(name)) => name,
            _ => "HEAD",
        };
        vec![Word::literal(implied)]
    }

    /// Emits what one refspec does, and says whether it sends the commit that is checked out.
    fn send(&mut self, refspec: &Word, route: &Route) -> bool {
        let text = refspec
            .text
            .strip_prefix('+')
            .inspect(|_| self.call.act(Act::ForcePush))
            .unwrap_or(&refspec.text);
        if refspec.known().is_none() {
            self.call.doubt(text, "is a refspec that cannot be resolved");
        }
        let (source, target) =
            text.rsplit_once(':').map_or((text, None), |(source, target)| (source, Some(target)));
        if text == ":" || source.contains('*') {
            return self.send_many(source, target.unwrap_or(source), route);
        }
        let checked_out =
            if let Head::Branch(name) = &route.head { Some(name.as_str()) } else { None };
        let is_head = matches!(source, "HEAD" | "@")
            || checked_out.is_some() && branch_name(source) == checked_out;
        let branch = match target {
            Some(target) => branch_name(target).map(str::to_owned),
            None if route.deletes => branch_name(source).map(str::to_owned),
            None if matches!(source, "HEAD" | "@") => checked_out.map(str::to_owned),
            None if is_head => checked_out.map(|name| self.destination(name, route)),
            None => self.local_branch(source).map(|name| self.destination(&name, route)),
        };
        let Some(branch) = branch else {
            self.call.doubt(text, "is not known to be a branch");
            return false;
        };
        let delete = route.deletes || source.is_empty();
        if delete && !self.call.shell.git_state().has_added_branch(&branch) {
            // A branch that was never fetched, and has no local one, is someone else's.
            let is_known = self.is_commit(&Word::literal(format!("{}/{branch}", route.remote)))
                || self.is_commit(&Word::literal(&branch));
            if is_known {
                self.drops(&format!("refs/remotes/{}/", route.remote), &[Word::literal(&branch)]);
            } else {
                self.call.act(Act::DropCommits);
            }
        }
        let own = is_head && checked_out == Some(&branch);
        self.call.shell.emit(Effect::Push(Push {
            dir: self.dir(),
            remote: route.remote.clone(),
            branch,
            delete,
            own,
        }));
        is_head && !delete
    }

    /// A wildcard, or `:` for the branches that both sides have.
    fn send_many(&mut self, source: &str, target: &str, route: &Route) -> bool {
        let Some(repo) = self.repo().cloned() else { return false };
        let mut sends_head = false;
        for full in repo.refs(if source.starts_with("refs/remotes/") {
            "refs/remotes/"
        } else {
            "refs/heads/"
        }) {
            let target = match source.split_once('*') {
                Some((prefix, suffix)) => {
                    starred(&full, prefix, suffix).map(|middle| target.replacen('*', middle, 1))
                }
                None => {
                    let name = branch_name(&full).unwrap_or_default();
                    repo.is_commit(&format!("refs/remotes/{}/{name}", route.remote))
                        .then(|| full.clone())
                }
            };
            sends_head |= target
                .is_some_and(|target| self.send(&Word::literal(format!("{full}:{target}")), route));
        }
        sends_head
    }

    /// The branch that a revision names; `None` for a tag.
    fn local_branch(&self, rev: &str) -> Option<String> {
        branch_name(&self.full_ref(rev).unwrap_or_else(|| rev.to_owned())).map(str::to_owned)
    }

    /// Where a branch goes when its refspec does not say.
    fn destination(&mut self, branch: &str, route: &Route) -> String {
        let full = format!("refs/heads/{branch}");
        let mapped = self
            .setting_values(&format!("remote.{}.push", route.remote))
            .into_iter()
            .find_map(|refspec| {
                let (source, target) = refspec.trim_start_matches('+').split_once(':')?;
                let target = match source.split_once('*') {
                    Some((prefix, suffix)) => {
                        target.replacen('*', starred(&full, prefix, suffix)?, 1)
                    }
                    None => Some(target.to_owned()).filter(|_| source == full)?,
                };
                Some((target, refspec.starts_with('+')))
            });
        if mapped.as_ref().is_some_and(|(_, is_forced)| *is_forced) {
            self.call.act(Act::ForcePush);
        }
        let target = mapped.map(|(target, _)| target).or_else(|| {
            self.setting("push.default").filter(|mode| mode == "upstream" || mode == "tracking")?;
            self.setting(&format!("branch.{branch}.merge"))
        });
        target.as_deref().map_or(branch, |target| branch_name(target).unwrap_or(target)).to_owned()
    }
}

/// A branch's name without `refs/heads/` or `heads/`; `None` for any other kind of ref.
fn branch_name(name: &str) -> Option<&str> {
    let short = name.strip_prefix("refs/heads/").or(name.strip_prefix("heads/"));
    short.or((!name.starts_with("refs/")).then_some(name))
}

/// What the `*` between `prefix` and `suffix` stands for in `name`.
fn starred<'n>(name: &'n str, prefix: &str, suffix: &str) -> Option<&'n str> {
    name.strip_prefix(prefix)?.strip_suffix(suffix)
}
