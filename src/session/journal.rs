//! The calls that have ended, one line each: `START END WHO PATH...`
//!
//! Times are nanoseconds since 1970. `WHO` is a session with any sub-agent after a slash, `!` for a
//! person, or `?` where nobody knows. Each path is one that the call could reach, with all that
//! lies under it, after `+` if it was there at the end and `-` if it was gone.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::model::{Actor, Author, RepoPath};
use crate::store::write_atomically;

/// Past this size the older half goes, and changes from that time have no known author.
pub(super) const MAX_BYTES: u64 = 256 << 10;

/// How much of its end is read, in turn, before all of it is. Most questions are about the last few
/// calls.
pub(super) const END_LENGTHS: [u64; 2] = [4 << 10, 32 << 10];

pub(super) enum By {
    Agent(Actor),
    Person,
    Anyone,
}

impl By {
    fn parse(word: &str) -> Self {
        match word {
            "!" => Self::Person,
            "?" => Self::Anyone,
            _ => {
                let (session, agent) = word
                    .split_once('/')
                    .map_or((word, None), |(session, agent)| (session, Some(agent)));
                Self::Agent(Actor::new(Some(session), agent))
            }
        }
    }

    pub(super) fn word(&self) -> String {
        match self {
            Self::Person => "!".into(),
            Self::Anyone => "?".into(),
            Self::Agent(Actor { session, agent: None }) => session.clone(),
            Self::Agent(Actor { session, agent: Some(agent) }) => format!("{session}/{agent}"),
        }
    }

    pub(super) fn author(&self, asking: Option<&Actor>) -> Author {
        match self {
            Self::Agent(actor) if asking.is_some_and(|asking| asking.answers_for(actor)) => {
                Author::Own
            }
            Self::Agent(_) => Author::OtherAgent,
            Self::Person => Author::Person,
            Self::Anyone => Author::Unknown,
        }
    }
}

#[derive(Default)]
pub(super) struct Journal {
    text: String,
    /// Each line's times, and where the rest of it lies in `text`.
    lines: Vec<(Range<u128>, Range<usize>)>,
    pub(super) is_whole: bool,
}

pub(super) fn nanoseconds(moment: SystemTime) -> u128 {
    moment.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos()
}

pub(super) fn encoded(path: &Path) -> String {
    RepoPath::new(path.as_os_str().as_bytes()).encoded()
}

impl Journal {
    /// The lines in the last `length` bytes. One that a crash cut short is passed over.
    pub(super) fn read(file: &Path, length: u64) -> Self {
        let read = || {
            let mut file = File::open(file)?;
            let size = file.metadata()?.len();
            let start = file.seek(SeekFrom::Start(size.saturating_sub(length)))?;
            let mut lines = BufReader::new(file);
            if start > 0 {
                lines.skip_until(b'\n')?;
            }
            let mut text = String::with_capacity((size - start) as usize);
            lines.read_to_string(&mut text).map(|_| (text, start == 0))
        };
        let (text, is_whole) = read().unwrap_or((String::new(), true));
        let mut offset = 0;
        let parse = |line: &str| {
            offset += line.len();
            let (start, rest) = line.strip_suffix('\n')?.split_once(' ')?;
            let (end, rest) = rest.split_once(' ')?;
            let times =
                u128::from(start.parse::<u64>().ok()?)..u128::from(end.parse::<u64>().ok()?) + 1;
            Some((times, offset - 1 - rest.len()..offset - 1))
        };
        let lines = text.split_inclusive('\n').filter_map(parse).collect();
        Self { text, lines, is_whole }
    }

    /// Whether the lines start before every call that ran at that moment or later. Calls that end
    /// together may write theirs a little out of order.
    pub(super) fn reaches_back_to(&self, moment: SystemTime) -> bool {
        let surely_before = nanoseconds(moment).saturating_sub(Duration::from_secs(1).as_nanos());
        self.lines.first().is_some_and(|(times, _)| times.end < surely_before)
    }

    /// Who a line is about, and its paths with their signs.
    fn words(&self, rest: &Range<usize>) -> (&str, impl Iterator<Item = &str>) {
        let mut words = self.text[rest.clone()].split(' ');
        (words.next().unwrap_or_default(), words.filter(|word| word.starts_with(['+', '-'])))
    }

    /// Those whose calls could reach `file` at that moment.
    pub(super) fn at(&self, moment: SystemTime, file: &Path) -> impl Iterator<Item = By> {
        let moment = nanoseconds(moment);
        let file = encoded(file);
        let lines = self.lines.iter().filter(move |(times, _)| times.contains(&moment));
        lines.filter_map(move |(_, rest)| {
            let (who, mut paths) = self.words(rest);
            paths.any(|path| Path::new(&file).starts_with(&path[1..])).then(|| By::parse(who))
        })
    }

    /// Who removed `file`, if that is the last that the journal says of it.
    pub(super) fn remover_of(&self, file: &Path) -> Option<By> {
        let file = encoded(file);
        let last = self.lines.iter().rev().find_map(|(_, rest)| {
            let (who, mut paths) = self.words(rest);
            let is_about = |path: &&str| {
                path[1..] == file
                    || (path.starts_with('-') && Path::new(&file).starts_with(&path[1..]))
            };
            paths.find(is_about).map(|path| path.starts_with('-').then(|| By::parse(who)))
        });
        last.flatten()
    }

    /// Whether an agent's change at that moment would be on record: a session had started by then,
    /// or the hooks have shown at any time that they see both ends of a call.
    pub(super) fn is_kept_at(&self, moment: SystemTime) -> bool {
        self.lines.iter().any(|(times, rest)| {
            let (who, mut paths) = self.words(rest);
            who != "?" && (times.start <= nanoseconds(moment) || paths.next().is_some())
        })
    }

    pub(super) fn knows(&self, actor: &Actor) -> bool {
        self.lines.iter().any(|(_, rest)| self.words(rest).0 == actor.session)
    }

    pub(super) fn reach_of(&self, actor: &Actor) -> Vec<PathBuf> {
        let lines = self.lines.iter().map(|(_, rest)| self.words(rest));
        let own = lines.filter(|(who, _)| By::parse(who).author(Some(actor)) == Author::Own);
        let mut paths: Vec<_> = own.flat_map(|(_, paths)| paths.map(|path| &path[1..])).collect();
        paths.sort_unstable();
        paths.dedup();
        paths.into_iter().map(|path| RepoPath::from_encoded(path).as_path().to_owned()).collect()
    }
}

pub(super) fn drop_older_half(file: &Path) -> anyhow::Result<()> {
    let Journal { text, lines, .. } = Journal::read(file, u64::MAX);
    let Some((times, rest)) = lines.iter().find(|(_, rest)| rest.end > text.len() / 2) else {
        return Ok(());
    };
    let kept = format!("0 {} ? +/{}", times.end, &text[rest.end..]);
    write_atomically(file, kept.as_bytes(), 0o666)
}
