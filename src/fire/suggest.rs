//! A scope to offer for an issue that declares none. It is a guess, so only a person can arm it.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use bstr::ByteSlice;
use rustix::fs::{Mode, OFlags};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Checkout, Workspace};
use crate::engine::Judge;
use crate::model::{Pattern, RepoPath, text};
use crate::scope::{Counts, Ranking};

const FILES_LISTED: usize = 10;
/// The command names the best few, down to this share of the best score.
const FILES_PROPOSED: usize = 5;
const PROPOSED_SHARE: f32 = 0.7;
/// Files that are not reached by then are ranked by their paths alone.
const READING_TIME: Duration = Duration::from_millis(1200);
const BYTES_READ: u64 = 256 << 10;
const MAX_THREADS: usize = 8;
const GENERATED: &str = "linguist-generated";

/// The files that an issue with no scope seems to be about.
#[derive(Debug, Clone, Serialize, JsonSchema, thiserror::Error)]
#[serde(rename_all = "camelCase")]
pub struct Suggestion {
    /// The likeliest first.
    pub files: Vec<Pattern>,
    /// The bash command that arms the first few.
    pub command: String,
    /// The same few as a `files` block for the issue.
    pub block: String,
    /// How many files of a very large repository there was no time to read.
    pub unread: usize,
}

/// `None` if no file has anything in common with `issue`. `command` is the one to add paths to.
pub fn suggest(
    workspace: &Workspace,
    tree: &Checkout,
    issue: &str,
    command: &str,
) -> Option<Suggestion> {
    let deadline = Instant::now() + READING_TIME;
    let files = tree
        .tracked
        .starting_with("")
        .iter()
        .filter_map(|file| str::from_utf8(file.as_bytes()).ok());
    let generated = marked_as_generated(workspace, tree);
    let files = files.filter(|path| !path.contains(text::is_unsafe) && !generated.contains(*path));
    let ranking = Ranking::new(issue, files);
    let judge = Judge::new(workspace.policy(), None, workspace.case);
    let is_offered = |path: &str| !judge.keeps_from_editors(&RepoPath::new(path));
    let (contents, unread) = read_files(&ranking, &workspace.layout.root, deadline, &is_offered);
    // Those that were not read have not been judged either.
    let best =
        ranking.best(&contents, 10 * FILES_LISTED).into_iter().filter(|(path, _)| is_offered(path));
    let best: Vec<_> =
        best.take(FILES_LISTED).map(|(path, score)| (RepoPath::new(path), score)).collect();
    let least = best.first()?.1 * PROPOSED_SHARE;
    let mut command = command.to_owned();
    let mut block = "```files\n".to_owned();
    for (path, _) in best.iter().take(FILES_PROPOSED).filter(|(_, score)| *score >= least) {
        command.extend([" --path ", &Pattern::argument(path)]);
        let start = if path.as_bytes().contains(&b'/') { "" } else { "./" };
        block.extend([start, Pattern::literal(path).ok()?.as_str(), "\n"]);
    }
    let files = best.iter().filter_map(|(path, _)| Pattern::literal(path).ok()).collect();
    Some(Suggestion { files, command, block: block + "```", unread })
}

/// The files that `.gitattributes` calls generated. Git is asked only if one of those uses the
/// word.
fn marked_as_generated(workspace: &Workspace, tree: &Checkout) -> HashSet<String> {
    let mut content = Vec::new();
    let is_used = tree.tracked.starting_with("").iter().any(|file| {
        file.as_bytes().ends_with(b".gitattributes")
            && read_start(&workspace.layout.root.join(file.as_path()), &mut content)
            && content.contains_str(GENERATED)
    });
    let files = is_used.then(|| workspace.layout.files_marked(GENERATED).ok()).flatten();
    files.into_iter().flatten().map(|file| file.to_str().into_owned()).collect()
}

/// What each file holds of the issue's words, and how many files there was no time for.
fn read_files(
    ranking: &Ranking,
    root: &Path,
    deadline: Instant,
    is_offered: &(impl Fn(&str) -> bool + Sync),
) -> (Vec<Option<Counts>>, usize) {
    let order = ranking.reading_order();
    let next = AtomicUsize::new(0);
    let work = || {
        let mut counted = Vec::new();
        let mut content = Vec::new();
        while Instant::now() < deadline
            && let Some(&at) = order.get(next.fetch_add(1, Ordering::Relaxed))
        {
            let path = ranking.paths()[at];
            let is_read = is_offered(path) && read_start(&root.join(path), &mut content);
            counted.push((at, is_read.then(|| ranking.count(&content)).flatten()));
        }
        counted
    };
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    let counted: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap_or_default()).collect()
    });
    let unread = order.len() - counted.len();
    let mut contents: Vec<_> = order.iter().map(|_| Some(Counts::default())).collect();
    counted.into_iter().for_each(|(at, counts)| contents[at] = counts);
    (contents, unread)
}

/// Reads the start of a plain file into `content`. A link is not followed, since it may lead to a
/// secret. A file that a sparse checkout lacks counts as empty.
fn read_start(path: &Path, content: &mut Vec<u8>) -> bool {
    content.clear();
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    match rustix::fs::open(path, flags, Mode::empty()) {
        Ok(file) => File::from(file).take(BYTES_READ).read_to_end(content).is_ok(),
        Err(error) => error == rustix::io::Errno::NOENT,
    }
}

impl fmt::Display for Suggestion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "These files seem the likeliest. That is a guess, so nothing is armed.")?;
        for (index, file) in self.files.iter().enumerate() {
            writeln!(f, "{:4}. {file}", index + 1)?;
        }
        if self.unread > 0 {
            writeln!(
                f,
                "For lack of time, {} were ranked by name alone.",
                text::counted(self.unread, "file")
            )?;
        }
        writeln!(f, "Keep the right ones, and run:\n\n{}\n", self.command)?;
        write!(f, "Or paste them into the text, where CI reads them too:\n\n{}", self.block)
    }
}
