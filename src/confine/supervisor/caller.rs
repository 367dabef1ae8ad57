//! The arguments of a waiting system call, read from the thread that made it.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use rustix::io::Errno;

use super::lookup::{self, Found};
use super::reply::Outcome;
use crate::confine::filter::PathArgument;
use crate::os::raw::linux;

/// How many bytes of a path are read at a time. Most paths are shorter.
const PIECE: u64 = 256;
/// The smallest page size. No read crosses a page boundary, as the next page may be unmapped.
const PAGE: u64 = 4096;

pub struct Caller {
    pub thread: u32,
    pub arguments: [u64; 6],
}

impl Caller {
    /// The kernel reads only the low half of an argument that is an `int`.
    pub fn number(&self, place: usize) -> i32 {
        self.arguments[place] as i32
    }

    pub fn bytes(&self, address: u64, length: usize) -> Outcome<Vec<u8>> {
        let mut bytes = vec![0; length];
        match linux::read_memory(self.thread, address, &mut bytes)? {
            count if count == length => Ok(bytes),
            _ => Err(Errno::FAULT.into()),
        }
    }

    fn text(&self, address: u64) -> Outcome<PathBuf> {
        let mut text = Vec::new();
        while text.len() < libc::PATH_MAX as usize {
            let next = address.wrapping_add(text.len() as u64);
            let piece = self.bytes(next, PIECE.min(PAGE - next % PAGE) as usize)?;
            let end = memchr::memchr(0, &piece);
            text.extend(&piece[..end.unwrap_or(piece.len())]);
            if end.is_some() {
                return Ok(OsString::from_vec(text).into());
            }
        }
        Err(Errno::NAMETOOLONG.into())
    }

    /// The link in `/proc` to an open file, or to the current directory.
    fn link_to(&self, file: i32) -> PathBuf {
        match file {
            libc::AT_FDCWD => format!("/proc/{}/cwd", self.thread).into(),
            file => format!("/proc/{}/fd/{file}", self.thread).into(),
        }
    }

    /// The file behind the descriptor in argument `place`.
    pub fn open_file(&self, place: usize) -> Outcome<Found> {
        self.behind(self.number(place))
    }

    fn behind(&self, file: i32) -> Outcome<Found> {
        Ok(lookup::find_open(self.target_of(file)?, self.thread)?)
    }

    fn target_of(&self, file: i32) -> Outcome<PathBuf> {
        fs::read_link(self.link_to(file)).map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => Errno::BADF.into(),
            _ => error.into(),
        })
    }

    /// A path among the arguments, as it is spelled. A null one is empty.
    pub fn path(&self, argument: PathArgument) -> Outcome<PathBuf> {
        match self.arguments[argument.path] {
            0 => Ok(PathBuf::new()),
            address => self.text(address),
        }
    }

    /// What a path among the arguments leads to.
    pub fn find(&self, argument: PathArgument, follow: bool) -> Outcome<Found> {
        self.locate(argument, self.path(argument)?, follow)
    }

    /// Like `find`, for a `path` already read. An empty path means the `dirfd` argument itself.
    pub fn locate(&self, argument: PathArgument, path: PathBuf, follow: bool) -> Outcome<Found> {
        let dir = argument.dir.map_or(libc::AT_FDCWD, |place| self.number(place));
        match path.as_os_str().is_empty() {
            true if dir == libc::AT_FDCWD => Err(Errno::NOENT.into()),
            true => self.behind(dir),
            false => self.find_from(dir, path, follow),
        }
    }

    pub fn find_from(&self, dir: i32, path: PathBuf, follow: bool) -> Outcome<Found> {
        let path = if path.is_absolute() { path } else { self.target_of(dir)?.join(path) };
        Ok(lookup::find(&path, follow, self.thread)?)
    }

    /// Whether its program has one of these names.
    pub fn is_one_of(&self, programs: &[&str]) -> bool {
        let program = fs::read_link(format!("/proc/{}/exe", self.thread)).unwrap_or_default();
        programs.iter().any(|name| program.ends_with(name))
    }

    /// Whether it is a git that takes new files into the index or makes a commit.
    pub fn is_staging(&self) -> bool {
        let line = fs::read(format!("/proc/{}/cmdline", self.thread)).unwrap_or_default();
        let staging: [&[u8]; 4] = [b"add", b"stage", b"commit", b"update-index"];
        line.split(|byte| *byte == 0).any(|word| staging.contains(&word))
    }
}
