//! The checkpoint inside a confined command: each change is judged at the moment that it is made.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::advice;
use super::machine::{Machine, OpenWorkTree};
use super::run_saves::RunSaves;
use crate::engine::{self, Ruling, WorkTreeFacts, World};
use crate::fire::Workspace;
use crate::model::{
    Call, Cause, Content, Decision, Effect, Extent, Facts, Finding, Refusal, RepoFacts, RepoPath,
    Step, Verdict, Writer, strictest, text,
};
use crate::policy::{Access, Rule, RulePath, Subject};
use crate::saves::Name;
use crate::session::OpenCall;
use crate::store::audit::LogEntry;

/// What a system call does to a file. What it will write there is never known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Change {
    /// It is made, or all that it holds is replaced.
    Overwrite,
    Edit,
    Append,
    /// Its mode, owner or times.
    Attributes,
    MakeDir,
    /// `lives_on` says that it is moved to a place where it is as safe as before.
    Remove {
        lives_on: bool,
    },
}

/// The engine, kept at hand for as long as a command runs. It takes real paths.
pub struct RunJudge<'a> {
    call: &'a Call,
    machine: Machine<'a>,
    tree: Rc<OpenWorkTree>,
    gathered: Instant,
    /// Why the facts are incomplete. Nothing may be changed until they are gathered anew.
    fault: Cell<Option<Finding>>,
    /// No hook has put this command on record as an agent's call, and nor has it yet itself.
    is_unrecorded: bool,
    saves: RunSaves,
}

impl<'a> RunJudge<'a> {
    /// Fails unless a fire governs `call`, which has no actions.
    pub fn new(call: &'a Call, is_unrecorded: bool) -> anyhow::Result<Self> {
        let machine = Machine::new(call);
        machine.faults.take().map_or(Ok(()), Err)?;
        let no_tree = "this is no git work tree, so there is no scope: change into one";
        let tree =
            machine.session.clone().ok_or_else(|| Refusal::error(Cause::NoScope, no_tree))?;
        tree.workspace.armed(None)?;
        let gathered = Instant::now();
        let saves = RunSaves::default();
        Ok(Self { call, machine, tree, gathered, fault: Cell::new(None), is_unrecorded, saves })
    }

    pub fn workspace(&self) -> &Workspace {
        &self.tree.workspace
    }

    /// How old the facts are: the fire, the policy, and what git tracks and ignores.
    pub fn age(&self) -> Duration {
        self.gathered.elapsed()
    }

    pub fn renew(&mut self) {
        self.machine = Machine::new(self.call);
        self.tree = self.machine.session.clone().unwrap_or_else(|| self.tree.clone());
        self.gathered = Instant::now();
        self.fault.take();
    }

    /// The finding that stops `effect`, or else the ruling on it.
    fn rule_on(&self, effect: Effect) -> Result<Ruling, Box<Finding>> {
        let step = Step { source: self.call.tool.clone(), effect, dir: None };
        let ruling = engine::judge_call(&[step], &self.machine);
        let fault = self.fault.take().or(self.machine.faults.take().map(|error| failure(&error)));
        self.fault.set(fault.clone());
        let findings = ruling.findings.iter().map(|(_, finding)| finding);
        let stop = strictest(findings.filter(|it| it.verdict.stops()), |finding| finding.verdict);
        match fault.or(stop.cloned()) {
            Some(finding) => Err(Box::new(finding)),
            None => Ok(ruling),
        }
    }

    /// Judges a change. With `saves`, it keeps what a person would lose by it, and may return a
    /// note on how to get that back.
    pub fn permit(
        &mut self,
        path: &Path,
        change: Change,
        saves: bool,
    ) -> Result<Option<String>, Box<Finding>> {
        self.put_on_record();
        let ruling = self.rule_on(self.effect(path, change))?;
        if !saves || change == Change::Attributes {
            return Ok(None);
        }
        let Some(tree) = self.machine.tree(path).filter(|tree| !self.machine.is_throw_away(tree))
        else {
            return Ok(None);
        };
        // The hook lets a file move unsaved, but here the next call may remove it by its new name.
        let is_replaced =
            !ruling.replaces.is_empty() || matches!(change, Change::Remove { lives_on: true });
        let saved = match tree.relative(path) {
            Some(file) if !ruling.discards.is_empty() => {
                self.saves.before_discarding(&tree.workspace, file)
            }
            Some(file) if is_replaced => {
                self.saves.before_replacing(&tree.workspace, file).map(|()| None)
            }
            _ => Ok(None),
        };
        saved.map_err(|error| Box::new(failure(&error)))
    }

    fn effect(&self, path: &Path, change: Change) -> Effect {
        let is_ignored = || self.machine.tree(path).is_some_and(|tree| tree.is_ignored(path));
        // A formatter empties a file to write it again, and the old text is saved if it is a
        // person's. Ignored data is neither formatted nor, once it has another name, protected.
        let content = match change {
            Change::Remove { lives_on } => {
                let moved = lives_on && !is_ignored();
                return Effect::Delete { path: path.to_owned(), extent: Extent::Entry, moved };
            }
            Change::Overwrite if self.machine.kind(path).is_none() || is_ignored() => {
                Content::Unknown
            }
            _ => Content::revised(),
        };
        Effect::Write { path: path.to_owned(), extent: Extent::Entry, content, by: Writer::Shell }
    }

    /// Where calls are on record, what changes outside any call is taken for a person's work.
    fn put_on_record(&mut self) {
        let calls = &self.tree.workspace.calls;
        if std::mem::take(&mut self.is_unrecorded) && calls.can_tell_persons() {
            calls.begin(self.call, &OpenCall::new(&self.call.actor, &[self.tree.root().into()]));
            self.renew();
        }
    }

    /// Ends the call that the command is on record as, if it is.
    pub fn finish(&self) {
        self.workspace().calls.end(self.call);
    }

    /// Whether a wider scope is all that `finding` lacks.
    pub fn exceeds_scope(finding: &Finding) -> bool {
        finding.rule == engine::SCOPE_EXCEEDED && finding.path.is_some()
    }

    /// Whether `dir` is ignored, and can be made again.
    pub fn is_rebuilt(&self, dir: &Path) -> bool {
        self.machine.tree(dir).is_some_and(|tree| {
            let is_rebuilt =
                |dir: RepoPath| tree.ignores(&dir, true) && tree.judge().is_rebuilt(&dir);
            tree.relative(dir).is_some_and(is_rebuilt)
        })
    }

    /// Whether the files in `dir` are scratch or build output, whatever their names.
    pub fn is_free(&self, dir: &Path) -> bool {
        // A test's or a package's repository goes with the build output around it.
        if let Some(inner) = self.machine.tree(dir).filter(|tree| tree.workspace.fire.is_none())
            && inner.common_dir() != self.tree.common_dir()
            && inner.root().parent().is_some_and(|around| self.is_rebuilt(around))
        {
            return true;
        }
        let any = self.effect(&dir.join(engine::ANY_NAME), Change::Edit);
        self.rule_on(any).is_ok_and(|ruling| {
            ruling.findings.iter().all(|(_, finding)| finding.rule == engine::SCRATCH)
                || self.is_rebuilt(dir)
        })
    }

    /// Whether one of `rules` covers `path`, going by its name alone.
    fn is_named_by<'r>(&self, path: &Path, rules: impl Iterator<Item = &'r Rule>) -> bool {
        let mut rules = rules.peekable();
        if rules.peek().is_none() {
            return false;
        }
        let in_home = self.machine.in_home(path).map(|path| format!("~/{}", path.to_str()));
        let trees = [self.tree.root()].into_iter();
        let roots = trees.chain(self.tree.work_trees().iter().map(PathBuf::as_path));
        let inner = roots.filter_map(|root| path.strip_prefix(root).ok());
        let path =
            inner.min_by_key(|path| path.as_os_str().len()).unwrap_or(path).to_string_lossy();
        let at = RulePath { path: &path, in_home: in_home.as_deref(), case: self.workspace().case };
        rules.any(|rule| rule.covers(&at))
    }

    /// False only if `path` is no secret. It is asked of every file that is opened, and is quick.
    pub fn may_be_secret(&self, path: &Path) -> bool {
        let rules = self.workspace().policy().rules(Subject::Path);
        // Rules know firegate's saves by their usual place, wherever they lie.
        path.starts_with(self.workspace().store.dir())
            || self.is_named_by(path, rules.filter(|rule| rule.stops(Access::Read)))
    }

    /// Whether a file among scratch or build output needs a verdict all the same: a team's own rule
    /// names it, or it `exists` and may be a secret.
    pub fn may_be_ruled(&self, path: &Path, exists: bool) -> bool {
        let own = self.workspace().policy().settings.rule.iter();
        self.is_named_by(path, own.filter(|rule| rule.subject() == Subject::Path))
            || (exists && self.may_be_secret(path))
    }

    pub fn against_reading(&self, path: &Path) -> Option<Finding> {
        let ruling = self.may_be_secret(path).then(|| self.rule_on(Effect::Read(path.to_owned())));
        ruling?.err().map(|finding| *finding)
    }

    pub fn is_in_home_or_temp(&self, path: &Path) -> bool {
        self.machine.in_home(path).is_some() || self.machine.is_scratch(path)
    }

    /// Saves and removes those of the new files at `paths` that exceed the scope. It returns their
    /// findings, and a sentence on what became of them.
    pub fn move_aside(&self, paths: &[PathBuf]) -> (Vec<Finding>, String) {
        let mut findings = Vec::new();
        let mut strays = Vec::new();
        for path in paths {
            if let Err(finding) = self.rule_on(self.effect(path, Change::Edit)) {
                findings.push(*finding);
                strays.push(path.clone());
            }
        }
        let save_and_remove = |(tree, files): (Rc<OpenWorkTree>, Vec<RepoPath>)| {
            let checkpoint = tree.workspace.saves()?.files(Name::Automatic("strays"), &files)?;
            files.iter().try_for_each(|file| fs::remove_file(tree.workspace.on_disk(file)))?;
            anyhow::Ok(text::shell_word(&checkpoint.name))
        };
        let names: anyhow::Result<Vec<_>> =
            self.machine.by_tree(&strays).into_iter().map(save_and_remove).collect();
        let note = match names {
            Ok(names) => format!("It was moved aside, into the checkpoint {}.", names.join(" or ")),
            Err(error) => format!("It could not be moved aside ({error:#}): remove it."),
        };
        (findings, note)
    }

    pub fn on_widening(&self, findings: &[Finding]) -> Option<String> {
        advice::on_widening(self.workspace(), findings)
    }

    pub fn log(&self, finding: &Finding) {
        let workspace = self.workspace();
        let entry = LogEntry::decision("run", workspace.issue(), Verdict::Deny, [finding]);
        workspace.store.log(&entry.of(self.call));
    }
}

fn failure(error: &anyhow::Error) -> Finding {
    Decision::failure(error).findings.remove(0)
}
