//! Files and variables, read the same way everywhere.

pub mod raw;

use std::env;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Context;
use rustix::process::{Resource, getrlimit};

use crate::model::{Refusal, text};

/// The most text that a subcommand takes from a file or from stdin.
const MAX_INPUT: usize = 1 << 20;

/// A variable's text, unless it is empty. CI services set some to nothing where they do not apply.
pub fn variable(name: &str) -> Option<String> {
    env::var_os(name).filter(|value| !value.is_empty()).map(|it| it.to_string_lossy().into_owned())
}

/// The absolute path in an environment variable.
pub fn dir_from_env(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).map(PathBuf::from).filter(|dir| dir.is_absolute())
}

/// The user's home, also for a host that starts its hooks with no `HOME`.
pub fn home() -> Option<PathBuf> {
    env::home_dir().filter(|dir| dir.is_absolute())
}

/// The folders for scratch files, as they are named. The root is none.
pub fn temp_dirs() -> impl Iterator<Item = PathBuf> {
    let named = dir_from_env("TMPDIR").filter(|dir| dir.parent().is_some());
    named.into_iter().chain(["/tmp", "/var/tmp"].map(PathBuf::from))
}

/// Has a write past `ulimit -f` fail as on a full disk. By default it kills the process, and a host
/// carries on after a hook that was killed.
pub fn survive_file_size_limit() {
    if getrlimit(Resource::Fsize).current.is_some() {
        signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::new(AtomicBool::new(false)))
            .ok();
    }
}

/// `None` where there is no such file.
pub fn if_present<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// A file's content; `None` if it is missing, or if something on the way to it is no directory.
pub fn read_if_present(path: &Path) -> anyhow::Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotADirectory => Ok(None),
        outcome => if_present(outcome).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// What messages call a file argument, in which `-` stands for stdin.
pub fn input_name(argument: &Path) -> String {
    if argument == "-" { "stdin".into() } else { argument.display().to_string() }
}

/// The text in a file argument, however an editor saved it.
pub fn read_input(argument: &Path) -> anyhow::Result<String> {
    let name = input_name(argument);
    let mut bytes = Vec::new();
    let mut read =
        |source: &mut dyn Read| source.take(MAX_INPUT as u64 + 1).read_to_end(&mut bytes);
    let size = if argument == "-" {
        read(&mut io::stdin())
    } else {
        File::open(argument).and_then(|mut file| read(&mut file))
    };
    let size = size.with_context(|| format!("cannot read {name}"))?;
    if size > MAX_INPUT {
        let limit = MAX_INPUT >> 20;
        return Err(Refusal::usage(format!(
            "{name} is past the limit of {limit} MiB: shorten it, and link to what is long"
        )));
    }
    Ok(text::tidy(
        str::from_utf8(&bytes).with_context(|| format!("{name} is not UTF-8: save it as that"))?,
    ))
}

/// Where a program keeps the user's files: in the folder that `variable` names, or in `default`
/// under the home.
pub fn user_dir(variable: &str, default: &str) -> Option<PathBuf> {
    dir_from_env(variable).or_else(|| Some(dir_from_env("HOME")?.join(default)))
}

/// `word` quoted for a POSIX shell.
pub fn quoted_path(word: &Path) -> anyhow::Result<String> {
    let quoted = shlex::bytes::try_quote(word.as_os_str().as_bytes())?.into_owned();
    String::from_utf8(quoted)
        .with_context(|| format!("{} is not UTF-8", text::plain(&word.to_string_lossy())))
}

/// Everything at or under `root` by name, hidden and ignored files included. No link is followed.
pub fn walk(root: &Path) -> impl Iterator<Item = io::Result<ignore::DirEntry>> + use<> {
    let walk =
        ignore::WalkBuilder::new(root).standard_filters(false).sort_by_file_name(Ord::cmp).build();
    walk.map(|entry| entry.map_err(io::Error::other))
}

/// The digest of a file of any size, as [`text::digest`] writes it.
pub fn digest_file(path: &Path) -> io::Result<String> {
    use io::BufRead;
    use sha2::Digest;
    let mut reader = io::BufReader::with_capacity(1 << 20, File::open(path)?);
    let mut hasher = sha2::Sha256::new();
    while let chunk @ [_, ..] = reader.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(text::hex_digest(&hasher.finalize()))
}

/// The command line of the nearest process above this one that runs `program`. It is empty where
/// there is no `/proc` to say.
pub fn arguments_of_ancestor(program: &str) -> Vec<String> {
    let parent = |process: &String| {
        let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
        Some(status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().to_owned())
    };
    let lines = std::iter::successors(Some("self".to_owned()), parent)
        .filter_map(|process| std::fs::read_to_string(format!("/proc/{process}/cmdline")).ok());
    let mut commands = lines.map(|line| line.split('\0').map(String::from).collect::<Vec<_>>());
    commands.find(|words| Path::new(&words[0]).ends_with(program)).unwrap_or_default()
}
