//! Where a path leads for another process.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{CWD, FileType, Mode, OFlags, ResolveFlags, Stat};
use rustix::io::Errno;

/// As many links as Linux follows in one path.
const MAX_LINKS: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Missing,
    File,
    Dir,
    Link,
    /// A named pipe or a socket, which holds nothing.
    Channel,
    Device,
    /// An open pipe or socket, or a file that has been removed. It has no path.
    Nameless,
}

/// A real path, and what lies there.
#[derive(Clone)]
pub struct Found {
    pub path: PathBuf,
    pub kind: Kind,
    /// The device and the inode of a file that has more names than this one.
    pub shared_inode: Option<(u64, u64)>,
    /// The symbolic links followed at the end of the path: other names for this file.
    pub aliases: Vec<PathBuf>,
}

impl Found {
    pub fn new(path: PathBuf, kind: Kind) -> Self {
        Self { path, kind, shared_inode: None, aliases: Vec::new() }
    }

    /// What lies at the real path `path`. A link there is not followed.
    pub fn at(path: PathBuf) -> Result<Self, Errno> {
        let stat = rustix::fs::lstat(&path);
        Self::of(path, stat)
    }

    fn of(path: PathBuf, stat: Result<Stat, Errno>) -> Result<Self, Errno> {
        let stat = match stat {
            Err(Errno::NOENT) => return Ok(Self::new(path, Kind::Missing)),
            stat => stat?,
        };
        let kind = match FileType::from_raw_mode(stat.st_mode) {
            FileType::RegularFile => Kind::File,
            FileType::Directory => Kind::Dir,
            FileType::Symlink => Kind::Link,
            FileType::Fifo | FileType::Socket => Kind::Channel,
            _ => Kind::Device,
        };
        let is_shared = kind == Kind::File && stat.st_nlink > 1;
        let shared_inode = is_shared.then_some((stat.st_dev, stat.st_ino));
        Ok(Self { shared_inode, ..Self::new(path, kind) })
    }

    pub fn exists(&self) -> bool {
        self.kind != Kind::Missing
    }
}

/// What the absolute path `path` leads to for `thread`. A link at its end counts only if `follow`.
pub fn find(path: &Path, follow: bool, thread: u32) -> Result<Found, Errno> {
    // Most paths hold no link, which one system call can tell. Such a path is real as it stands.
    if memchr::memmem::find(path.as_os_str().as_bytes(), b"/..").is_none() {
        let last = if follow { OFlags::empty() } else { OFlags::NOFOLLOW };
        let flags = OFlags::PATH | OFlags::CLOEXEC | last;
        match rustix::fs::openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS) {
            Err(Errno::LOOP | Errno::NOSYS | Errno::PERM) => {}
            opened => {
                return Found::of(path.components().collect(), opened.and_then(rustix::fs::fstat));
            }
        }
    }
    let mut walk = Walk { thread, ..Walk::default() };
    walk.extend(path, follow, true)?;
    match walk.is_nameless {
        true => Ok(Found::new(walk.real, Kind::Nameless)),
        false => Ok(Found { aliases: walk.aliases, ..Found::at(walk.real)? }),
    }
}

/// What an open file is, given the target of its link in `/proc`.
pub fn find_open(target: PathBuf, thread: u32) -> Result<Found, Errno> {
    match is_nameless(&target) {
        true => Ok(Found::new(target, Kind::Nameless)),
        false => find(&target, false, thread),
    }
}

/// Whether an open file has no path. `/proc` shows such files as `pipe:[7]` or `/tmp/a (deleted)`.
fn is_nameless(target: &Path) -> bool {
    let bytes = target.as_os_str().as_bytes();
    (target.is_relative() && bytes.contains(&b':'))
        || (bytes.ends_with(b" (deleted)") && fs::symlink_metadata(target).is_err())
}

/// Resolves a path one name at a time. The kernel cannot do it for us: `/proc/self`, and with it
/// `/dev/stdout` and `/dev/fd`, would lead to the supervisor's own files.
#[derive(Default)]
struct Walk {
    aliases: Vec<PathBuf>,
    real: PathBuf,
    thread: u32,
    links: usize,
    is_nameless: bool,
}

impl Walk {
    /// `is_end` says that nothing comes after `path`.
    fn extend(&mut self, path: &Path, follow: bool, is_end: bool) -> Result<(), Errno> {
        let mut parts = path.components().peekable();
        while let Some(part) = parts.next() {
            self.is_nameless = false;
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(self.real.pop()),
                Component::RootDir | Component::Prefix(_) => self.real.push(part),
                Component::Normal(name)
                    if (name == "self" || name == "thread-self") && self.real == *"/proc" =>
                {
                    self.real.push(self.thread.to_string());
                }
                Component::Normal(name) => {
                    self.real.push(name);
                    if follow || parts.peek().is_some() {
                        self.follow_link(is_end && parts.peek().is_none())?;
                    }
                }
            }
        }
        Ok(())
    }

    fn follow_link(&mut self, is_end: bool) -> Result<(), Errno> {
        let Ok(target) = fs::read_link(&self.real) else { return Ok(()) };
        self.links += 1;
        if self.links > MAX_LINKS {
            return Err(Errno::LOOP);
        }
        let is_nameless = self.real.starts_with("/proc") && is_nameless(&target);
        self.aliases.extend(is_end.then(|| self.real.clone()));
        self.real.pop();
        self.extend(&target, true, is_end)?;
        self.is_nameless |= is_nameless;
        Ok(())
    }
}
