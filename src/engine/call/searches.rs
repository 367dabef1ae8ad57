//! A search, or any other way to print a tree, reads each guarded file that it would print from.
//!
//! Only directories are listed. A file is opened if a rule against reading could be about its
//! name, so a search costs here a small part of what it costs the program.

use std::collections::{HashSet, VecDeque};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::place::ResolvedPath;
use super::state::{CallJudge, UNKNOWN};
use crate::model::{Among, Candidate, FileKind, Finding, Pattern, Sweep, Verdict, text};
use crate::policy::{Access, Policy, Subject};
use crate::shell;

/// The most directory entries listed for all the searches of one call.
const MAX_ENTRIES: usize = 1_000_000;
/// The limit for one search outside the repository, which is never approved anyway.
const MAX_OUTSIDE_ENTRIES: usize = 20_000;
/// Up to this many entries, listing a directory is cheaper than asking whether git ignores it.
const FEW_ENTRIES: usize = 2_000;
/// A walk stops once it has found this many guarded files.
const MAX_LEAKS: usize = 8;

/// A quick filter for file names that a rule against reading might match.
struct Suspects<'p>(Vec<PlainParts<'p>>);

/// The literal parts of a glob: `id_*rsa*.key` starts with `id_`, ends with `.key`, and has `rsa`
/// somewhere.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PlainParts<'p> {
    start: &'p [u8],
    middle: &'p [u8],
    end: &'p [u8],
}

impl<'p> Suspects<'p> {
    /// `in_home` is the part of the home directory that the search can reach, as `~/code`. Rules on
    /// other `~/` paths are left out.
    fn of(policies: impl Iterator<Item = &'p Policy>, in_home: Option<&str>) -> Self {
        let rules = policies.flat_map(|policy| policy.rules(Subject::Path));
        let is_in_reach = |pattern: &&Pattern| {
            !pattern.as_str().starts_with("~/")
                || in_home.is_some_and(|start| pattern.might_lead_with(start))
        };
        let patterns = rules
            .filter(|rule| rule.stops(Access::Read))
            .flat_map(|rule| rule.names.iter().chain(rule.paths.iter().filter(is_in_reach)));
        let is_plain = |c: char| c.is_ascii() && !"*?[]\\".contains(c);
        let mut all: Vec<_> = patterns
            .flat_map(Pattern::globs)
            .map(|glob| {
                let name = glob.rsplit('/').find(|name| *name != "**").unwrap_or("*");
                let mut parts = name.split(|c| !is_plain(c)).map(str::as_bytes);
                let start = parts.next().unwrap_or_default();
                let end = parts.next_back().unwrap_or(start);
                PlainParts { start, middle: parts.next().unwrap_or_default(), end }
            })
            .collect();
        all.sort_unstable();
        all.dedup();
        Self(all)
    }

    fn holds(&self, name: &OsStr) -> bool {
        let name = name.as_encoded_bytes();
        self.0.iter().any(|PlainParts { start, middle, end }| {
            name.len() >= start.len().max(end.len())
                && name[..start.len()].eq_ignore_ascii_case(start)
                && name[name.len() - end.len()..].eq_ignore_ascii_case(end)
                && (middle.is_empty()
                    || name.windows(middle.len()).any(|part| part.eq_ignore_ascii_case(middle)))
        })
    }
}

impl CallJudge<'_> {
    pub(super) fn search(&self, sweep: &Sweep) -> Vec<Finding> {
        let root = self.place(&sweep.root, true);
        if self.world.kind(&root.real) != Some(FileKind::Dir) {
            let file = Candidate { facts: self.world, real: &root.real, below: Path::new("") };
            let is_taken = sweep.takes(&file) != Some(false);
            return vec![if is_taken { self.read(&sweep.root) } else { self.list(&sweep.root) }];
        }
        let whole = self.read(&sweep.root);
        if whole.verdict.stops() || self.is_dependency(&root) {
            return vec![whole];
        }
        let mut findings = self.leaks(sweep, &root);
        let names = findings.iter().filter(|leak| leak.verdict.stops());
        let names = names.filter_map(|leak| leak.subject.rsplit('/').next());
        let advice = advice(sweep.way_out, names);
        for leak in findings.iter_mut().filter(|leak| leak.verdict.stops()) {
            leak.message = format!("This would show or copy what it holds. {advice}");
        }
        findings.push(whole);
        findings
    }

    /// The findings on the guarded files that the sweep takes, nearest first.
    fn leaks(&self, sweep: &Sweep, root: &ResolvedPath) -> Vec<Finding> {
        let others = root.tree.iter().filter(|tree| !self.is_session(&tree.site));
        let others = others.map(|tree| tree.site.judge().policy);
        let in_home = self.reach_in_home(sweep, root);
        let suspects = Suspects::of(others.chain([self.world.policy()]), in_home.as_deref());
        let limit = if root.in_session.is_some() { MAX_ENTRIES } else { MAX_OUTSIDE_ENTRIES };
        let mut leaks = Vec::new();
        let mut followed = HashSet::new();
        let mut seen = 0;
        // Each directory's path from the root, and whether a rule may cover all files in it.
        let mut pending =
            VecDeque::from([(PathBuf::new(), root.real.iter().any(|name| suspects.holds(name)))]);
        while let Some((dir, is_suspect_dir)) =
            pending.pop_front().filter(|_| leaks.len() < MAX_LEAKS)
        {
            let is_skipped =
                || root.child(dir.as_os_str()).is_ignored(true) && !root.is_ignored(true);
            if sweep.among != Among::All && seen > FEW_ENTRIES && is_skipped() {
                continue;
            }
            let entries = self.world.list(&root.real.join(&dir));
            seen += entries.len();
            self.searched.set(self.searched.get() + entries.len());
            if seen > limit || self.searched.get() > MAX_ENTRIES {
                let message = "It holds too many files to look for secrets. Search less of it.";
                leaks.push(Finding::new(Verdict::Pass, UNKNOWN, root.subject(), message));
                break;
            }
            for (name, kind) in entries {
                let is_suspect = is_suspect_dir || suspects.holds(&name);
                match kind {
                    FileKind::File if is_suspect => {
                        leaks.extend(self.leak(sweep, root, &dir.join(name)))
                    }
                    FileKind::Dir if !shell::is_dependency_folder(&name) => {
                        pending.push_back((dir.join(name), is_suspect))
                    }
                    FileKind::Link if sweep.follows_links => {
                        let below = dir.join(name);
                        let target = self.world.real_path(&root.real.join(&below));
                        if !self.world.is_dir(&target) {
                            leaks.extend(self.leak(sweep, root, &below));
                        } else if !target.starts_with(&root.real) && followed.insert(target.clone())
                        {
                            pending
                                .push_back((below, target.iter().any(|name| suspects.holds(name))));
                        }
                    }
                    _ => {}
                }
            }
        }
        leaks
    }

    /// The part of the home directory that the sweep can reach, as `~/code`.
    fn reach_in_home(&self, sweep: &Sweep, root: &ResolvedPath) -> Option<String> {
        let is_below_root =
            |home: String| self.world.real_path(home.as_ref()).starts_with(&root.real);
        match self.world.in_home(&root.real) {
            _ if sweep.follows_links => Some("~/".into()),
            Some(dir) => Some(format!("~/{}", dir.to_str())),
            None => self.world.var("HOME").is_none_or(is_below_root).then(|| "~/".into()),
        }
    }

    fn leak(&self, sweep: &Sweep, root: &ResolvedPath, below: &Path) -> Option<Finding> {
        let file = root.child(below.as_os_str());
        let is_taken = sweep.takes(&Candidate { facts: self.world, real: &file.real, below });
        let is_tracked = || file.tree.as_ref().is_some_and(|tree| tree.site.is_tracked(&tree.path));
        if is_taken == Some(false) || sweep.among == Among::Tracked && !is_tracked() {
            return None;
        }
        let finding = Some(self.read(&file.real)).filter(|finding| finding.verdict.stops())?;
        let message = "Whether this would show a line of it cannot be told.";
        Some(match is_taken {
            Some(_) => finding,
            None => Finding::new(Verdict::Pass, UNKNOWN, finding.subject, message),
        })
    }

    /// Whether the place is in a dependency, where any key is taken for a test fixture.
    fn is_dependency(&self, place: &ResolvedPath) -> bool {
        match &place.in_session {
            Some(path) => path.as_path().iter().any(shell::is_dependency_folder),
            None => shell::is_dependency_source(&self.spelled_from_home(place)),
        }
    }

    /// Whether the place holds what an agent looks things up in: a dependency's sources, or its
    /// host's skills and notes.
    pub(super) fn is_reference(&self, place: &ResolvedPath) -> bool {
        let path = self.spelled_from_home(place);
        shell::is_dependency_source(&path) || shell::is_host_reference(&path)
    }

    fn spelled_from_home(&self, place: &ResolvedPath) -> String {
        match self.world.in_home(&place.real) {
            Some(path) => format!("~/{}", path.to_str()),
            None => place.real.to_string_lossy().into_owned(),
        }
    }
}

fn advice<'n>(way_out: &str, names: impl Iterator<Item = &'n str>) -> String {
    let Some((before, after)) = way_out.split_once("{}") else {
        return "Name only the files or folders that you need.".into();
    };
    // The word that holds the name is quoted as a whole: `-g '!.env'`.
    let (option, start) = before.split_at(before.rfind([' ', '=']).map_or(0, |at| at + 1));
    let mut options = Vec::new();
    for name in names {
        let option = format!("{option}{}", text::shell_word(format!("{start}{name}{after}")));
        if !options.contains(&option) {
            options.push(option);
        }
    }
    format!("Leave it out with: {}", options.join(" "))
}
