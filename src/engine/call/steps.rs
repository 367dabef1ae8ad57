//! The verdict on each step of a call.

use std::cell::{Cell, OnceCell, RefCell};
use std::path::PathBuf;

use super::pending::Touch;
use super::state::{CallJudge, ROUTINE, UNKNOWN, refusal};
use super::{LOCAL_CODE, UNKNOWN_PROGRAM, place, repository};
use crate::engine::{WorkTreeFacts, World, commands};
use crate::model::{
    Act, Control, Doubt, Effect, Finding, Heed, Layer, Profile, RepoPath, RunKind, Step, Verdict,
    strictest,
};

/// The rule against losing ignored files, which a routine script may remove and make again.
const ONLY_COPY: &str = "only-copy";

/// What the engine makes of a call.
#[derive(Default)]
pub struct Ruling {
    /// Each finding with the index of its step.
    pub findings: Vec<(usize, Finding)>,
    /// Paths whose uncommitted content the call would discard, each after its work tree's root.
    pub discards: Vec<(PathBuf, RepoPath)>,
    /// Files that the call changes, in the same form. They are saved if they hold a person's work.
    pub replaces: Vec<(PathBuf, RepoPath)>,
    /// The real paths that the call is known to write or delete.
    pub written: Vec<PathBuf>,
}

pub fn judge_call(steps: &[Step], world: &dyn World) -> Ruling {
    let judge = CallJudge {
        world,
        session: world.session(),
        steps,
        deleted: OnceCell::new(),
        discards: RefCell::default(),
        replaces: RefCell::default(),
        written: RefCell::default(),
        read: OnceCell::new(),
        walked: Cell::new(0),
        searched: Cell::new(0),
    };
    let is_unattended = judge.session.as_ref().is_some_and(|site| site.is_unattended());
    let is_confinable = steps.iter().all(|step| can_be_confined(&step.effect));
    let mut findings = Vec::with_capacity(steps.len());
    for (index, step) in steps.iter().enumerate() {
        for mut finding in judge.step(step) {
            if is_unattended && finding.verdict == Verdict::Ask {
                finding.verdict = Verdict::Deny;
                finding
                    .message
                    .push_str(" Nobody attends this fire, so go on without it or stop and report.");
            }
            if is_confinable && [UNKNOWN, UNKNOWN_PROGRAM].contains(&finding.rule.as_str()) {
                finding.rule = LOCAL_CODE.into();
            }
            findings.push((index, finding));
        }
    }
    Ruling {
        findings,
        discards: judge.discards.into_inner(),
        replaces: judge.replaces.into_inner(),
        written: judge.written.into_inner(),
    }
}

/// Whether the effect can run confined. A call is confined as a whole, so one effect that cannot,
/// even an approved push, rules out the whole call.
pub fn can_be_confined(effect: &Effect) -> bool {
    !matches!(
        effect,
        Effect::Unconfinable
            | Effect::Unknown(Doubt::Beyond, _)
            | Effect::Run { kind: RunKind::Opaque, .. }
    )
}

/// False only if the effect provably changes nothing.
pub fn may_write(effect: &Effect) -> bool {
    match effect {
        Effect::Read(_) | Effect::List(_) | Effect::Run { kind: RunKind::Inert, .. } => false,
        Effect::Search(_) | Effect::Unconfinable | Effect::Suspected(..) => false,
        Effect::Write { path, .. } => !place::is_device(path),
        _ => true,
    }
}

/// Whether the effect may change files that it does not name.
pub fn may_write_unseen(effect: &Effect) -> bool {
    let names_its_files = matches!(
        effect,
        Effect::Write { .. } | Effect::Delete { .. } | Effect::Restore { .. } | Effect::MakeDir(_)
    );
    may_write(effect) && !names_its_files
}

impl CallJudge<'_> {
    fn step(&self, step: &Step) -> Vec<Finding> {
        let finding = match &step.effect {
            Effect::Read(path) => self.read(path),
            Effect::Search(sweep) => return self.search(sweep),
            Effect::Rewrite(sweep) => self.rewrite(sweep),
            Effect::List(path) => self.list(path),
            Effect::Write { path, extent, content, by } => {
                return self.touch(path, *extent, Touch::Write(content, *by));
            }
            Effect::Delete { path, extent, moved } => {
                return self.touch(path, *extent, Touch::Delete { moved: *moved });
            }
            Effect::Restore { path, from } => return self.restore(step, path, from.as_deref()),
            Effect::MakeDir(path) => {
                self.harmless("make-dir", path.to_string_lossy(), "Git tracks no directories.")
            }
            Effect::Stage { paths, except, untracked } => {
                self.stage(step, paths, except, *untracked)
            }
            Effect::Stash { paths, untracked } => return self.stash(paths, *untracked),
            Effect::Push(push) => self.push(push),
            Effect::DeleteBranch { dir, branch } => self.delete_branch(dir, branch),
            Effect::Act(Act::LeasePush) => self.lease(step),
            Effect::Discard { act, dir } => self.discard(step, *act, dir),
            Effect::Act(act) => self.act(*act, &step.source),
            Effect::Control(control) => self.control(control, &step.source),
            Effect::Run { argv, kind } => self.run(argv, *kind),
            Effect::Unconfinable => return Vec::new(),
            Effect::Suspected(steps, heed) => return self.suspected(step, steps, *heed),
            Effect::Unknown(_, why) => {
                Finding::new(Verdict::Pass, UNKNOWN, self.shown(&step.source), self.shown(why))
            }
        };
        let changes_work = may_write(&step.effect)
            && !matches!(step.effect, Effect::MakeDir(_) | Effect::Control(_));
        let closed =
            self.session.as_ref().filter(|_| changes_work).and_then(|site| site.write_block());
        let is_certain = !matches!(
            step.effect,
            Effect::Run { .. } | Effect::Unknown(..) | Effect::Act(_) | Effect::Rewrite(_)
        );
        closed
            .map(|write_block| refusal(write_block, &self.shown(&step.source), is_certain))
            .into_iter()
            .chain([finding])
            .collect()
    }

    /// The findings that stop `steps`: the likely effects of a script or inline code run by
    /// `outer`.
    fn suspected(&self, outer: &Step, steps: &[Step], heed: Heed) -> Vec<Finding> {
        let ruling = judge_call(steps, self.world);
        if heed == Heed::Everything {
            self.replaces.borrow_mut().extend(ruling.replaces);
            self.discards.borrow_mut().extend(ruling.discards);
        }
        let is_ceiling =
            |finding: &Finding| finding.layer != Layer::Fire && finding.rule != ONLY_COPY;
        let stops = ruling.findings.into_iter().filter(|(_, finding)| {
            finding.verdict.stops() && (heed == Heed::Everything || is_ceiling(finding))
        });
        let with_origin = |(index, mut finding): (usize, Finding)| {
            if steps[index].source != outer.source {
                finding.message += &format!(" It is part of `{}`.", self.shown(&outer.source));
            }
            finding
        };
        stops.map(with_origin).collect()
    }

    fn run(&self, argv: &[String], kind: RunKind) -> Finding {
        let policy = self.world.policy();
        let outline = commands::outline(argv);
        // Built-in command rules are skipped for speed: an inert command's effects are all known.
        let built_in = (kind != RunKind::Inert).then(|| policy.built_in_on_command(argv));
        let own = policy.settings.rule.iter().filter(|rule| rule.names_command(argv));
        let rules =
            own.chain(built_in.into_iter().flatten()).filter(|rule| rule.binds >= self.actor());
        if let Some(rule) = strictest(rules, |rule| rule.verdict) {
            return rule.finding(self.shown(&argv.join(" ")));
        }
        if kind <= RunKind::Routine {
            return self.harmless(ROUTINE, outline, "An everyday command.");
        }
        match policy
            .settings
            .routine
            .commands
            .iter()
            .position(|command| commands::starts_with(command, argv))
        {
            Some(index) => self
                .harmless(ROUTINE, outline, "Listed under [routine].")
                .from_layer(policy.routine_layer(index)),
            None => Finding::new(
                Verdict::Pass,
                UNKNOWN_PROGRAM,
                outline,
                "Its effects are checked after it has run.",
            ),
        }
    }

    fn control(&self, control: &Control, source: &str) -> Finding {
        let settings = &self.world.policy().settings;
        let site = self.session.as_deref();
        let has_ended = || site.is_some_and(WorkTreeFacts::has_ended);
        let act = match control {
            Control::Arm => (self.is_armed() && !has_ended()).then_some(Act::PersonsDecision),
            Control::Disarm => (!has_ended()).then_some(Act::PersonsDecision),
            Control::Profile(name) => {
                let is_looser = name
                    .parse::<Profile>()
                    .map_or(true, |to| to.is_looser_than(settings.pipeline.profile));
                is_looser.then_some(Act::PersonsDecision)
            }
            Control::MergeIntoBase => {
                let is_open = |site: &dyn WorkTreeFacts| {
                    site.base_branch().is_some_and(|base| !repository::protects(site, &base, None))
                };
                (!site.is_some_and(is_open)).then_some(Act::Merge)
            }
            Control::Label { name, added } => {
                settings.labels.opens_gate(name, *added).then_some(Act::SelfApproval)
            }
        };
        match act {
            Some(act) => self.act(act, source),
            None => self.harmless(ROUTINE, self.shown(source), "It loosens nothing."),
        }
    }
}
