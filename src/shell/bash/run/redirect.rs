//! Redirections.

use std::mem;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::Interpreter;
use crate::model::{Act, Content, Effect, Extent, Writer};
use crate::shell::bash::expand::PIPE_PATH;
use crate::shell::bash::state::Outcome;
use crate::shell::bash::syntax::{Redirect, RedirectKind};
use crate::shell::command::{Shell, Shown, Stream};
use crate::shell::word::Word;

/// Where a command's redirections leave its input and output.
#[derive(Default)]
struct Plumbing {
    input: Option<Stream>,
    /// Standard output no longer goes to the caller.
    is_diverted: bool,
    /// The step that writes standard output to a file, and whether it appends.
    sink: Option<(usize, bool)>,
    /// Errors go where the output goes.
    is_mixed: bool,
}

impl Interpreter<'_> {
    pub(super) fn redirected(
        &mut self,
        redirects: &[Redirect],
        body: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        if redirects.is_empty() {
            return body(self);
        }
        let mut plumbing = Plumbing::default();
        let command = self.source.clone();
        let first = self.next_step();
        for redirect in redirects {
            self.source.clone_from(&redirect.source);
            self.redirect(redirect, &mut plumbing);
        }
        self.source = command;
        let opened = self.steps_since(first);
        let outer = plumbing.input.map(|input| mem::replace(&mut self.stdin, input));
        let (mut outcome, printed) =
            if plumbing.is_diverted { self.divert(body) } else { (body(self), Stream::Unknown) };
        if let Some(outer) = outer {
            self.stdin = outer;
        }
        self.judge_disclosure(opened, plumbing.sink.map(|(step, _)| step));
        if let Some((step, appends)) = plumbing.sink
            && let Effect::Write { path, content, .. } = &mut self.steps[step].effect
        {
            let path = path.clone();
            match printed {
                Stream::Text(text) if appends || plumbing.is_mixed => {
                    *content = Content::Fragment(text)
                }
                Stream::Text(text) => *content = Content::Whole(text),
                Stream::Download | Stream::Decoded => self.note_content(path, printed),
                _ => {}
            }
            let before = self.overlay.changes();
            self.note_changes(step..step + 1);
            for state in [&mut outcome.ok, &mut outcome.failed]
                .into_iter()
                .filter(|state| state.changes == before)
            {
                state.changes = self.overlay.changes();
            }
        }
        outcome
    }

    /// Narrows what a redirected command discloses: `cat .env >/dev/null` shows nothing. `opened`
    /// are the redirections' steps, and `sink` is the step that writes the output.
    fn judge_disclosure(&mut self, opened: Range<usize>, sink: Option<usize>) {
        let own = self.steps_since(opened.end);
        let all = self.steps_since(opened.start);
        if self.consumes(own.clone()) {
            self.withdraw_secrets(opened.clone());
        } else if self.only_print(own) {
            self.conceal(opened, self.shown);
        }
        let Some(Effect::Write { path, .. }) = sink.map(|step| &self.steps[step].effect) else {
            return;
        };
        if path == Path::new("/dev/null") {
            self.conceal(all, Shown::Nothing);
        } else if !path.starts_with("/dev") && self.withdraw_secrets(all) {
            self.record_unknown("a secret variable is written to a file");
        }
    }

    fn redirect(&mut self, redirect: &Redirect, plumbing: &mut Plumbing) {
        let is_input = redirect.fd == Some(0);
        let is_output = redirect.fd == Some(1);
        if redirect.kind == RedirectKind::Text {
            let text = self.expand_value(&redirect.target);
            if text.is_secret {
                self.record(Effect::Act(Act::ShowSecret));
            }
            let stream = match text.unknown_from {
                None => Stream::Text(text.text),
                Some(_) if text.downloaded => Stream::Download,
                Some(_) => Stream::Template(text.text),
            };
            plumbing.input = Some(stream).filter(|_| is_input).or(plumbing.input.take());
            return;
        }
        if is_output {
            plumbing.is_diverted = true;
            plumbing.sink = None;
        }
        // Bash refuses a target of several words, but zsh opens them all.
        for target in self.expand(&redirect.target) {
            // In zsh `>! FILE` writes FILE, where bash writes a file named `!`.
            if self.state.scope.may_be_zsh
                && target.text.starts_with('!')
                && redirect.source.contains(">!")
            {
                self.differs_in_zsh(">!");
                continue;
            }
            let is_descriptor = target
                .known()
                .is_some_and(|text| text.bytes().all(|byte| b"0123456789-".contains(&byte)));
            let is_socket = ["/dev/tcp/", "/dev/udp/"].iter().any(|it| target.text.starts_with(it));
            let mut input = if is_socket { Stream::Download } else { Stream::Unknown };
            if redirect.kind == RedirectKind::Duplicate && is_descriptor {
                plumbing.is_mixed |= target.text == "1";
            } else if target.known() == Some(PIPE_PATH) {
                input = mem::take(&mut self.pipe);
            } else if let Some(path) = self.redirect_path(&target) {
                if matches!(redirect.kind, RedirectKind::Read | RedirectKind::ReadWrite) {
                    self.record(Effect::Read(path.clone()));
                    input = self.overlay.content(&path);
                }
                if redirect.kind != RedirectKind::Read {
                    let step = self.steps.len();
                    self.record(Effect::Write {
                        path,
                        extent: Extent::File,
                        content: if redirect.kind == RedirectKind::Write {
                            Content::Unknown
                        } else {
                            Content::revised()
                        },
                        by: Writer::Shell,
                    });
                    self.note_changes(step..self.steps.len());
                    if is_output && step < self.steps.len() {
                        plumbing.sink = Some((step, redirect.kind != RedirectKind::Write));
                    }
                }
            }
            // Descriptors are not told apart, so any may be the one that carries a download.
            if redirect.kind == RedirectKind::Duplicate && self.has_open_download {
                input = Stream::Download;
            }
            self.has_open_download |=
                input == Stream::Download && redirect.fd.is_none_or(|fd| fd > 2);
            plumbing.input = Some(input).filter(|_| is_input).or(plumbing.input.take());
        }
        self.report_doubt();
    }

    fn redirect_path(&mut self, target: &Word) -> Option<PathBuf> {
        let path = self.path(target);
        if path
            .as_ref()
            .is_some_and(|path| path.starts_with("/dev/tcp") || path.starts_with("/dev/udp"))
        {
            self.record_unknown("a redirection opens a network connection");
            return None;
        }
        if path.is_none() {
            self.record_unresolved(&format!(
                "the redirection's target `{}` cannot be resolved",
                target.text
            ));
        }
        path
    }
}
