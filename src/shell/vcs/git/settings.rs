//! Settings and variables that change what git does.

use super::Git;
use crate::model::Act;
use crate::shell::programs::options::{self, Args};
use crate::shell::table::{List, lists};
use crate::shell::vcs::hooks;
use crate::shell::word::Word;

/// The forbidden act that setting `key`, or a whole section, amounts to: bypassing hooks or
/// redirecting firegate.
pub fn forbidden_act(key: &str) -> Option<Act> {
    let key = key.to_lowercase();
    if List("core.hookspath core hook hook.*").holds(&key) {
        Some(Act::HookBypass)
    } else {
        List("firegate firegate.*").holds(&key).then_some(Act::RedirectState)
    }
}

fn is_idle_viewer(name: &str, value: &Word) -> bool {
    lists::GIT_VIEWERS.holds(name)
        && matches!(value.known(), Some("" | "cat" | "true" | "false" | ":"))
}

impl Git<'_, '_> {
    fn variable(&self, name: &str) -> Word {
        let found = self.call.command.env.iter().rfind(|(known, _)| known == name);
        found.map_or_else(|| Word::unknown(name), |(_, value)| value.clone())
    }

    pub(super) fn read_environment(&mut self) {
        for (name, value) in &self.call.command.env {
            if let Some(number) = name.strip_prefix("GIT_CONFIG_KEY_") {
                self.set_for_now(value, self.variable(&format!("GIT_CONFIG_VALUE_{number}")));
            } else if name == "GIT_CONFIG_PARAMETERS" {
                let pairs = shlex::split(&value.text).unwrap_or_default();
                pairs
                    .into_iter()
                    .for_each(|pair| self.set_pair(&Word::literal(pair), |_, value| value));
            }
            if name == "GIT_SSH_COMMAND" {
                self.call.may_run_script(value);
            }
            if name.starts_with("GIT_")
                && !lists::GIT_HARMLESS_VARIABLES.holds(name)
                && !is_idle_viewer(name, value)
            {
                self.call.doubt(name, "is a variable that may change what git does");
            }
        }
    }

    pub(super) fn read_setting_options(&mut self, args: &Args) {
        args.values("-c").for_each(|pair| self.set_pair(pair, |_, value| value));
        args.values("--config-env")
            .for_each(|pair| self.set_pair(pair, |git, name| git.variable(&name.text)));
    }

    fn set_pair(&mut self, pair: &Word, resolve: impl Fn(&Self, Word) -> Word) {
        match options::certain(pair).split_once('=') {
            Some((key, _)) => self.set_for_now(
                &Word::literal(key),
                resolve(self, options::tail(pair, key.len() + 1)),
            ),
            None => self.set_for_now(pair, Word::literal("true")),
        }
    }

    fn set_for_now(&mut self, key: &Word, value: Word) {
        let name = key.text.to_lowercase();
        let is_harmless = lists::GIT_HARMLESS_KEYS.holds(&name) || is_idle_viewer(&name, &value);
        let is_resolved = key.known().is_some()
            && (value.known().is_some() || !List("alias.* push.*").holds(&name));
        if let Some(act) = forbidden_act(&name) {
            self.call.act(act);
        } else if !is_harmless || !is_resolved {
            self.call.doubt(&key.text, "is a setting that may change what git does");
        }
        if name == "core.sshcommand" {
            self.call.may_run_script(&value);
        }
        self.settings.push((key.text.clone(), value));
    }

    pub(super) fn check_hook_switches(&mut self, subcommand: &str) {
        for (name, value) in
            self.call.command.env.iter().filter(|_| lists::GIT_HOOKED.holds(subcommand))
        {
            if hooks::is_switched_off(name, value) {
                self.call.act(Act::HookBypass);
            } else if hooks::is_relocation(name, value, self.call.facts().var(name))
                && self.repo().is_some()
            {
                self.call.act(Act::RedirectState);
            } else if List("HUSKY* LEFTHOOK* SKIP").holds(name) && value.known().is_none() {
                self.call.doubt(name, "may switch hooks off");
            }
        }
    }

    /// Every value of a key by now, the winning one last.
    pub(super) fn setting_values(&mut self, key: &str) -> Vec<String> {
        let mut values = self.repo().map(|repo| repo.config(key)).unwrap_or_default();
        let given = self.call.shell.git_state().settings.iter().chain(&self.settings);
        values.extend(
            given
                .filter(|(known, _)| known.eq_ignore_ascii_case(key))
                .map(|(_, value)| value.text.clone()),
        );
        values
    }

    pub(super) fn setting(&mut self, key: &str) -> Option<String> {
        self.setting_values(key).pop()
    }

    /// A boolean setting. Any value but git's words for false counts as true.
    pub(super) fn flag(&mut self, key: &str) -> Option<bool> {
        self.setting(key).map(|value| !List("false no off 0").holds(&value.to_lowercase()))
    }
}
