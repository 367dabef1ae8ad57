//! The subcommands with verbs of their own, and the rarer ones.

use super::Git;
use crate::model::{Act, RunKind};
use crate::shell::command::Word;
use crate::shell::programs::options::Syntax;
use crate::shell::vcs::is_among;

const FETCH: &str = "--all -a|--append -p|--prune -t|--tags -n -q|--quiet -v|--verbose --progress --depth= --deepen= \
    --shallow-since= --unshallow --dry-run --atomic -j|--jobs= --filter= --recurse-submodules=? -4|--ipv4 -6|--ipv6 \
    --upload-pack=script!doubt -h|--heads --refs --symref --exit-code --get-url --sort=";
const TAG: &str = "-l|--list -n=? --contains=? --merged=? --points-at=? --sort= --format= --color=? --column=? \
    -i|--ignore-case -d|--delete!doubt -f|--force!doubt -m|--message= -F|--file=read -a|--annotate";

impl Git<'_, '_> {
    pub(super) fn other(&mut self, name: &str, words: &[Word]) -> Option<RunKind> {
        let is_verb = |word: &Word| !is_among(&word.text, "-q --quiet -v --verbose");
        let at = words.iter().position(is_verb).unwrap_or(words.len());
        let (verb, rest) =
            words[at..].split_first().map_or(("", &[][..]), |(verb, rest)| (&verb.text, rest));
        match (name, verb) {
            ("fetch" | "ls-remote", _) => return Some(self.fetch(words)),
            ("tag", _) => return Some(self.tag(words)),
            ("stash", "list" | "show") | ("reflog", "show") => self.show(rest, false),
            ("reflog", _) if verb.is_empty() || verb.starts_with('-') || verb == "HEAD" => {
                self.show(words, false)
            }
            ("remote", "" | "get-url") | ("worktree" | "notes", "list") | ("notes", "show") => {}
            ("submodule", "" | "status") | ("bisect", "log") => {}
            ("remote", "show") if rest.iter().all(is_remote_name) => {}
            ("help", _)
                if words.iter().all(|word| word.known().is_some_and(|it| !it.starts_with('-'))) => {
            }
            _ => return self.changing(name, verb, words, rest).then_some(RunKind::Opaque),
        }
        Some(RunKind::Inert)
    }

    /// Emits what a subcommand that is never approved must not do. False if git has no such subcommand.
    fn changing(&mut self, name: &str, verb: &str, words: &[Word], rest: &[Word]) -> bool {
        let act = match (name, verb) {
            ("stash", "drop" | "clear") => Some(Act::StashDrop),
            ("reflog", "delete" | "expire" | "drop") => {
                let is_stash = |word: &Word| is_among(&word.text, "stash* refs/stash* --all");
                rest.iter().any(is_stash).then_some(Act::StashDrop)
            }
            ("worktree", "remove") => {
                self.read("-f|--force", rest).has("-f").then_some(Act::WorktreeForceRemove)
            }
            ("read-tree", _) => {
                let args = self.read("-u --reset", words);
                (args.has("-u") && args.has("--reset")).then_some(Act::ResetHard)
            }
            ("checkout-index", _) => {
                let args = self.read("-a|--all -f|--force --prefix=", words);
                (args.has("-a") && args.has("-f") && !args.has("--prefix"))
                    .then_some(Act::DiscardTree)
            }
            _ => None,
        };
        act.into_iter().for_each(|act| self.call.act(act));
        match (name, verb) {
            ("submodule", "foreach") => self.in_each_submodule(rest),
            ("bisect", "run") => self.call.run(rest),
            ("subtree", _) => self.subtree(words),
            ("archive", _) => _ = self.read("-o|--output=write --exec=script", words),
            ("difftool", _) => _ = self.read("-x|--extcmd=script", words),
            ("clone", _) => _ = self.read("-u|--upload-pack=script", words),
            ("bundle", "create") => {
                self.read("", rest).operands.iter().take(1).for_each(|file| self.call.write(file))
            }
            ("merge-file", _) => {
                let args = self.read("-p|--stdout -L=", words);
                args.operands
                    .iter()
                    .take(usize::from(!args.has("-p")))
                    .for_each(|file| self.call.write(file));
            }
            ("hash-object", _) => self
                .read("-t= --path=", words)
                .operands
                .iter()
                .for_each(|file| self.call.read(file)),
            _ => {
                return is_among(
                    name,
                    "stash reflog worktree read-tree checkout-index remote notes submodule bisect help bundle format-patch",
                );
            }
        }
        true
    }

    /// Routine while it asks a configured remote and leaves local branches alone.
    fn fetch(&mut self, words: &[Word]) -> RunKind {
        let args = self.read_all(FETCH, words);
        let is_plain = |refspec: &Word| refspec.known().is_some_and(|text| !text.contains(':'));
        let is_routine =
            args.operands.first().is_none_or(is_remote_name) && args.operands.iter().all(is_plain);
        if is_routine { RunKind::Routine } else { RunKind::Opaque }
    }

    fn tag(&mut self, words: &[Word]) -> RunKind {
        let args = self.read_all(TAG, words);
        let lists = ["-l", "-n", "--contains", "--merged", "--points-at"]
            .iter()
            .any(|name| args.last(name).is_some());
        if lists || args.operands.is_empty() { RunKind::Inert } else { RunKind::Opaque }
    }

    fn in_each_submodule(&mut self, words: &[Word]) {
        self.call.dir = None;
        match &Syntax::new("--recursive -q|--quiet").until_operand().read(words).operands[..] {
            [script] => self.call.run_script(script, &[]),
            command => self.call.run(command),
        }
    }

    fn subtree(&mut self, words: &[Word]) {
        if let [verb, remote, branch] =
            &self.read("-P|--prefix= -m|--message= -b|--branch=", words).operands[..]
            && verb.text == "push"
        {
            let refspec = Word::literal(format!("subtree:{}", branch.text));
            self.push(&[remote.clone(), refspec]);
        }
    }
}

fn is_remote_name(word: &Word) -> bool {
    word.known().is_some_and(|name| !name.contains(['/', ':', '.']))
}
