//! The subcommands that make or rewrite commits.

use super::Git;
use super::other::is_remote_name;
use crate::model::{Act, RunKind};
use crate::shell::git_state::{Head, Position};
use crate::shell::programs::options::Args;
use crate::shell::table::{lists, option_lists};
use crate::shell::word::Word;

/// Translates `rev` to a name that was valid before the script began: after `git switch dev`,
/// `HEAD~1` is `dev~1`.
pub fn original_name(position: &Position, rev: &Word) -> Option<String> {
    let rev = rev.known()?;
    match rev
        .strip_prefix("HEAD")
        .or(rev.strip_prefix('@'))
        .filter(|path| path.is_empty() || path.starts_with(['~', '^']))
    {
        Some(path) => Some(format!("{}{path}", position.commit.as_ref()?)),
        None => Some(rev.to_owned()),
    }
}

impl Git<'_, '_> {
    pub(super) fn commit(&mut self, words: &[Word]) -> RunKind {
        let args = self.read_all(option_lists::GIT_COMMIT, words);
        if args.has_any(&["--dry-run", "--short", "--porcelain", "--long"]) {
            return RunKind::Inert;
        }
        if args.has("--all") || !args.operands.is_empty() {
            self.stage(&args.operands, false);
        }
        if args.has("--amend")
            && self.positions().iter().any(|position| self.is_published(position))
        {
            self.call.act(Act::AmendPublished);
        }
        self.note_commit();
        RunKind::Routine
    }

    fn is_published(&self, position: &Position) -> bool {
        position.is_pushed
            || position
                .commit
                .as_ref()
                .zip(self.repo())
                .is_some_and(|(rev, repo)| repo.is_published(rev))
    }

    fn note_commit(&mut self) {
        self.move_head(|position| Position { commit: None, is_pushed: false, ..position });
    }

    pub(super) fn reset(&mut self, words: &[Word]) -> RunKind {
        let args = self.read_all(option_lists::GIT_RESET, words);
        if args.has("--hard") {
            self.call.act(Act::ResetHard);
        }
        let names_revision = |git: &mut Self, first: &&Word| match args.dashes {
            Some(before) => before > 0,
            None => {
                first.known().is_none() || first.text.starts_with("HEAD~") || git.is_commit(first)
            }
        };
        let target = args.operands.first().filter(|first| names_revision(self, first));
        match target.filter(|target| !matches!(target.known(), Some("HEAD" | "@"))) {
            // It only unstages.
            None if !args.has_any(&["--hard", "--merge", "--keep"]) => return RunKind::Routine,
            Some(target) if args.operands.len() == 1 => {
                if let Some(own) =
                    self.only_branch().filter(|_| args.has_any(&["--keep", "--merge"]))
                {
                    self.drops("refs/heads/", &[Word::literal(own)]);
                }
                // `--soft` keeps the changes staged, so on unpushed commits it is a harmless
                // squash.
                let is_squash = args.has("--soft") && self.is_unshared_since(target);
                self.move_head(|at| Position {
                    commit: original_name(&at, target),
                    is_pushed: false,
                    ..at
                });
                if is_squash {
                    return RunKind::Routine;
                }
            }
            _ => {}
        }
        RunKind::Opaque
    }

    /// Whether the script has not moved `HEAD`, and no commit in `rev..HEAD` has been pushed.
    fn is_unshared_since(&mut self, rev: &Word) -> bool {
        self.positions() == [Position::as_found()]
            && self.is_commit(rev)
            && self.repo().is_some_and(|repo| !repo.rebase_rewrites_published(&rev.text, "HEAD"))
    }

    pub(super) fn rebase(&mut self, words: &[Word]) -> RunKind {
        let args = self.read(option_lists::GIT_REBASE, words);
        if args.has("--continue") && words.len() == 1 {
            return RunKind::Routine;
        }
        if args.has_any(&[
            "--continue",
            "--abort",
            "--skip",
            "--quit",
            "--edit-todo",
            "--show-current-patch",
        ]) {
            return RunKind::Opaque;
        }
        let kind = match &args.operands[..] {
            [] => self.catches_up(&args, None),
            [from] => self.catches_up(&args, Some(from)),
            _ => RunKind::Opaque,
        };
        if let Some(branch) = args.operands.get(usize::from(!args.has("--root"))) {
            self.go_to(branch);
        }
        let upstream = args.operands.first().map_or(Some("@{upstream}"), Word::known);
        if args.has("--root") {
            if self.repo().is_some_and(|repo| !repo.refs("refs/remotes/").is_empty()) {
                self.call.act(Act::RebasePublished);
            }
        } else if let Some(upstream) = upstream {
            self.check_rebase(if upstream == "-" { "@{-1}" } else { upstream });
        }
        self.note_commit();
        kind
    }

    /// Routine if it only brings the checked-out branch up to date, with the fire's base or with
    /// its own branch on a remote. With no `from`, git takes the upstream.
    fn catches_up(&mut self, args: &Args, from: Option<&Word>) -> RunKind {
        let is_plain = |name: &str| lists::GIT_PLAIN_UPDATE.holds(name);
        let are_plain = args.options.iter().all(|option| {
            is_plain(option.name())
                && option.value().is_none_or(|value| option.is("-m") || is_plain(&value.text))
        }) && args.unlisted.iter().all(|option| is_plain(&option.text));
        let Some(own) = self.only_branch().filter(|_| are_plain) else { return RunKind::Opaque };
        let from = match from.map(Word::known) {
            Some(None) => return RunKind::Opaque,
            None | Some(Some("@{u}" | "@{upstream}")) => {
                let upstream = self.setting(&format!("branch.{own}.merge"));
                upstream
                    .map_or(own.clone(), |name| name.trim_start_matches("refs/heads/").to_owned())
            }
            Some(Some(name)) => match name.split_once('/') {
                Some((remote, branch))
                    if self.setting(&format!("remote.{remote}.url")).is_some() =>
                {
                    branch.to_owned()
                }
                _ => name.to_owned(),
            },
        };
        let is_base =
            || self.repo().and_then(|repo| repo.base_branch()).is_some_and(|base| base == from);
        if from == own || is_base() { RunKind::Routine } else { RunKind::Opaque }
    }

    fn check_rebase(&mut self, upstream: &str) {
        let rewrites = self.positions().iter().any(|position| {
            let head = match (&position.commit, &position.head) {
                (Some(name), _) | (None, Head::Branch(name)) => name.as_str(),
                (None, _) => "HEAD",
            };
            let upstream = if upstream.starts_with("@{u") && head != "HEAD" {
                format!("{head}{upstream}")
            } else {
                upstream.to_owned()
            };
            let is_onto_itself = upstream.contains("@{u")
                || self.full_ref(head).is_some_and(|own| {
                    upstream
                        .split_once('/')
                        .is_some_and(|(_, branch)| own.strip_prefix("refs/heads/") == Some(branch))
                });
            position.is_pushed && !is_onto_itself
                || self.repo().is_some_and(|repo| {
                    repo.is_commit(&upstream)
                        && repo.is_commit(head)
                        && repo.rebase_rewrites_published(&upstream, head)
                })
        });
        if rewrites {
            self.call.act(Act::RebasePublished);
        }
    }

    pub(super) fn pull(&mut self, words: &[Word]) -> RunKind {
        let args = self.read(option_lists::GIT_PULL, words);
        let asked = args
            .last("--rebase")
            .map(|it| !it.negated && it.value().is_none_or(|how| how.text != "false"));
        let rebases =
            !args.has("--ff-only") && asked.or_else(|| self.flag("pull.rebase")) == Some(true);
        let from = match &args.operands[..] {
            [remote, ..] if !is_remote_name(remote) => return RunKind::Opaque,
            [] | [_] => None,
            [remote, branch] => {
                Some(Word { text: format!("{}/{}", remote.text, branch.text), ..branch.clone() })
            }
            _ => return RunKind::Opaque,
        };
        if rebases {
            self.check_rebase(from.as_ref().map_or("@{upstream}", |from| &from.text));
        }
        self.catches_up(&args, from.as_ref())
    }

    /// `merge`, `cherry-pick`, `revert` and `am`. What they change is seen afterwards.
    pub(super) fn integrate(&mut self, name: &str, words: &[Word]) -> RunKind {
        let args = self
            .read(if name == "am" { option_lists::GIT_AM } else { option_lists::GIT_MERGE }, words);
        let makes_none =
            args.has_any(&["--abort", "--quit", "--no-commit", "--squash", "--ff-only"]);
        if !makes_none && (name == "merge" || !words.iter().any(|word| word.text == "-n")) {
            self.note_commit();
        }
        match &args.operands[..] {
            [from] if name == "merge" => {
                self.call.shell.git_state().add_merged(&from.text);
                self.catches_up(&args, Some(from))
            }
            _ => RunKind::Opaque,
        }
    }
}
