//! `git config`.

use super::Git;
use super::settings::forbidden_act;
use crate::model::RunKind;
use crate::shell::table::{List, option_lists};
use crate::shell::word::Word;

const GETTERS: &[&str] = &[
    "--get",
    "--get-all",
    "--get-regexp",
    "--get-urlmatch",
    "--get-color",
    "--get-colorbool",
    "-l",
];
const KEY_ONLY: &[&str] = &["--unset", "--unset-all", "--remove-section", "--edit"];

impl Git<'_, '_> {
    pub(super) fn config(&mut self, words: &[Word]) -> RunKind {
        let args = self.read_all(option_lists::GIT_CONFIG, words);
        let (only_reads, operands) = match args.operands.split_first() {
            Some((verb, rest)) if List("get list").holds(&verb.text) => (true, rest),
            Some((verb, rest))
                if List("set unset rename-section remove-section edit").holds(&verb.text) =>
            {
                (false, rest)
            }
            _ => (
                args.has_any(GETTERS) || args.operands.len() < 2 && !args.has_any(KEY_ONLY),
                &args.operands[..],
            ),
        };
        if only_reads {
            args.values("--file").for_each(|file| self.call.read(file));
            return RunKind::Inert;
        }
        let user_file =
            self.call.facts().var("HOME").map(|home| Word::literal(home + "/.gitconfig"));
        let files = [
            args.value("--file").cloned(),
            user_file.filter(|_| args.has("--global")),
            args.has("--system").then(|| Word::literal("/etc/gitconfig")),
        ];
        files.iter().flatten().for_each(|file| self.call.write(file));
        let renames =
            args.has("--rename-section") || words.iter().any(|word| word.text == "rename-section");
        for act in operands
            .iter()
            .take(if renames { 2 } else { 1 })
            .filter_map(|key| forbidden_act(&key.text))
        {
            self.call.act(act);
        }
        if let [key, value, ..] = operands {
            self.call.shell.git_state().set(&key.text, value.clone());
        }
        RunKind::Opaque
    }
}
