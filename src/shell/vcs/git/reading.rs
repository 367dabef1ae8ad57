//! The subcommands that only read. Their options run into the hundreds, so only those are listed
//! that write, run something, or take a value that could be mistaken for a path.

use super::Git;
use crate::model::{Among, Doubt, Effect, RunKind, Sweep};
use crate::shell::command::Stream;
use crate::shell::programs::options::{Args, Syntax};
use crate::shell::programs::search::{Dialect, Query};
use crate::shell::table::{Options, lists, option_lists};
use crate::shell::vcs::options::follow_options;
use crate::shell::word::{Listing, Word};

impl Git<'_, '_> {
    pub(super) fn reading(&mut self, name: &str, words: &[Word]) -> Option<RunKind> {
        match name {
            "rev-parse" => self.call.output = self.parsed_revision(words),
            _ if lists::GIT_NAMING.holds(name) => {}
            _ if lists::GIT_SHOWING.holds(name) || lists::GIT_LOGGING.holds(name) => {
                self.show(words, lists::GIT_SHOWING.holds(name));
                if name == "diff" && words.iter().any(|word| word.known() == Some("--name-only")) {
                    self.print_names(self.sweep(&[], Among::Tracked));
                }
            }
            "ls-files" => {
                let args = self.read_leniently(option_lists::GIT_LS_FILES, words);
                let among = match args.has("--others") {
                    true if args.has("--exclude-standard") && !args.has("--ignored") => {
                        Among::Unignored
                    }
                    true => Among::All,
                    false => Among::Tracked,
                };
                self.print_names(self.sweep(&args.operands, among));
            }
            "blame" | "annotate" => {
                let args = self.read_leniently(option_lists::GIT_BLAME, words);
                self.disclose(&args, 0, true);
            }
            "cat-file" => {
                let args = self.read_leniently(option_lists::GIT_CAT_FILE, words);
                self.disclose(&args, 0, !args.has_any(&["-e", "-t", "-s"]));
            }
            "grep" => self.grep(words),
            _ => return None,
        }
        Some(RunKind::Inert)
    }

    fn grep(&mut self, words: &[Word]) {
        let args = self.read_leniently(option_lists::GIT_GREP, words);
        let (mut query, operands) = Query::read(&args, Dialect::Basic);
        self.disclose(&args, args.operands.len() - operands.len(), true);
        if args.has("--not") {
            query.patterns = None;
        }
        let among = match args.has_any(&["--untracked", "--no-index"]) {
            true if args.has("--exclude-standard") => Among::Unignored,
            true if args.has_any(&["--no-index", "--no-exclude-standard"]) => Among::All,
            true => Among::Unignored,
            false => Among::Tracked,
        };
        // Before `--`, a word that names nothing on the disk is a revision.
        let skipped = args.operands.len() - operands.len();
        let is_spec = |(at, word): &(usize, &Word)| {
            args.dashes.is_some_and(|before| skipped + at >= before)
                || word.text.contains([':', '*'])
                || self
                    .call
                    .locate(word)
                    .is_some_and(|path| self.call.facts().kind(&path).is_some())
        };
        let specs: Vec<_> =
            operands.iter().enumerate().filter(is_spec).map(|(_, word)| word.clone()).collect();
        let Some(sweep) = self.sweep(&specs, among) else { return };
        self.call.shell.emit(Effect::Search(query.narrow(sweep.clone())));
        if args.has_any(&["-l", "-L"]) {
            self.print_names(Some(if args.has("-l") { query.narrow(sweep) } else { sweep }));
        }
    }

    fn print_names(&mut self, sweep: Option<Sweep>) {
        if let Some(sweep) = sweep {
            self.call.output =
                Stream::Names(Listing { dir: self.call.dir.clone(), sweeps: vec![sweep] });
        }
    }

    pub(super) fn show(&mut self, words: &[Word], shows_by_default: bool) {
        let words: Vec<_> = words
            .iter()
            .map(|word| with_any_commit(word).unwrap_or_else(|| word.clone()))
            .collect();
        let args = self.read_leniently(option_lists::GIT_DIFF, &words);
        let summarises = args.has_any(&[
            "-s",
            "--stat",
            "--numstat",
            "--shortstat",
            "--name-only",
            "--name-status",
            "--summary",
            "--quiet",
            "--raw",
        ]);
        self.disclose(
            &args,
            0,
            args.has_any(&["-p", "-U", "-L", "--cc", "--word-diff"])
                || shows_by_default && !summarises,
        );
        if args.has("--no-index") && !summarises {
            args.operands.iter().for_each(|side| self.call.read_tree(side, |sweep| sweep));
        }
        for (_, file) in args.values("-L").filter_map(|range| range.known()?.rsplit_once(':')) {
            self.call.read(&Word::literal(file));
        }
    }

    fn read_leniently(&mut self, options: Options<'static>, words: &[Word]) -> Args<'static> {
        let args = Syntax::gnu(options).read(words);
        self.call.doubts = Doubt::Local;
        follow_options(self.call, &args);
        args
    }

    /// Emits a read for each operand after the first `skipped` that names a file, in the work tree
    /// or as `REV:PATH`.
    fn disclose(&mut self, args: &Args, skipped: usize, shows_content: bool) {
        for (index, operand) in args.operands.iter().enumerate().skip(skipped) {
            let is_path = args.dashes.is_some_and(|before| index >= before);
            let is_spec =
                is_path || operand.text.starts_with(":(") || operand.text.starts_with(":!");
            if let Some((_, path)) = operand.text.rsplit_once(':').filter(|_| !is_spec) {
                let spec = if path.starts_with("./") || path.starts_with("../") {
                    path.to_owned()
                } else {
                    format!(":/{path}")
                };
                let is_known = operand.known().is_some() || !path.contains(['$', '`']);
                let spec = Word { unknown_from: (!is_known).then_some(0), ..Word::literal(spec) };
                self.look_at(spec, shows_content || args.has_any(&["--stat", "--name-only"]));
            } else if is_spec
                || self
                    .call
                    .locate(operand)
                    .is_some_and(|path| self.call.facts().kind(&path).is_some())
            {
                self.look_at(operand.clone(), shows_content);
            }
        }
    }

    fn look_at(&mut self, spec: Word, shows_content: bool) {
        if shows_content || spec.known().is_some() {
            for path in self.paths(&[spec], false).included {
                // A wildcard names no one file.
                let is_read = shows_content && !path.to_string_lossy().contains('*');
                self.call.shell.emit(if is_read { Effect::Read(path) } else { Effect::List(path) });
            }
        }
    }

    fn parsed_revision(&mut self, words: &[Word]) -> Stream {
        let path = match words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>()[..] {
            ["--abbrev-ref", "HEAD"] => return Stream::line(self.only_branch().as_deref()),
            ["--show-toplevel"] => self.root(),
            ["--git-dir" | "--absolute-git-dir" | "--git-common-dir"] => self.git_path(""),
            ["--git-path", name] if !name.contains('$') => self.git_path(name),
            _ => None,
        };
        Stream::line(path.as_deref().and_then(|path| path.to_str()))
    }

    /// In a linked work tree `.git` is a file, but the ceiling on what lies under that name is the
    /// same.
    fn git_path(&self, name: &str) -> Option<std::path::PathBuf> {
        Some(self.root()?.join(".git").join(name).components().collect())
    }
}

/// Rewrites `$(git merge-base main HEAD)..HEAD` as `HEAD..HEAD`. The substitution prints a commit
/// id, never an option, and which commit it is does not affect the verdict.
fn with_any_commit(word: &Word) -> Option<Word> {
    let lookup = word.text.strip_prefix("$(git ").filter(|_| word.unknown_from == Some(0))?;
    let (lookup, rest) = lookup.split_once(')')?;
    let is_plain = |text: &str| text.chars().all(|c| c.is_alphanumeric() || "./_-^~@:".contains(c));
    let is_revision = |name: &str| {
        is_plain(name) && !name.contains(':') && (!name.starts_with('-') || name == "--short")
    };
    let mut words = lookup.split_whitespace();
    let prints_id = match words.next()? {
        "merge-base" => words.all(is_revision),
        // `rev-parse` echoes file names back, so accept only forms of `HEAD`.
        "rev-parse" => {
            words.all(|name| is_revision(name) && (name.starts_with("HEAD") || name == "--short"))
        }
        _ => false,
    };
    (prints_id && is_plain(rest)).then(|| Word::literal(format!("HEAD{rest}")))
}
