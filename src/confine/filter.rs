//! The system calls that wait for the supervisor, and the seccomp program that pauses them.

use libc::{c_long, sock_filter};

/// Which of a call's arguments name a path.
#[derive(Clone, Copy)]
pub struct PathArgument {
    /// The open directory that a relative path starts from. With none it is the current one.
    pub dir: Option<usize>,
    pub path: usize,
}

const fn plain(path: usize) -> PathArgument {
    PathArgument { dir: None, path }
}

/// The `(dirfd, path)` arguments of `openat` and its kin, starting at position `dir`.
const fn at(dir: usize) -> PathArgument {
    PathArgument { dir: Some(dir), path: dir + 1 }
}

/// Whether a call follows a symbolic link at the end of its path.
#[derive(Clone, Copy)]
pub enum Follows {
    Always,
    Never,
    /// Unless this argument has `AT_SYMLINK_NOFOLLOW`.
    ByFlags(usize),
}

/// What a system call does. Each number is the position of an argument.
#[derive(Clone, Copy)]
pub enum Watched {
    /// With no flags, it is `creat`.
    Open {
        file: PathArgument,
        flags: Option<usize>,
    },
    Truncate,
    TruncateOpenFile,
    Remove(PathArgument),
    Rename {
        from: PathArgument,
        to: PathArgument,
        flags: Option<usize>,
    },
    Link {
        from: PathArgument,
        to: PathArgument,
        flags: Option<usize>,
    },
    MakeDir(PathArgument),
    /// It makes a symbolic link, a pipe or the like.
    MakeEntry(PathArgument),
    /// It sets a mode, an owner, a time or an extended attribute.
    Attributes(PathArgument, Follows),
    AttributesOfOpenFile,
    Bind,
    Connect,
    SendTo,
    SendMessage,
    SendMessages,
}

use Follows::{Always, ByFlags, Never};
use Watched::{Attributes, Link, MakeDir, MakeEntry, Open, Remove, Rename};

// Calls from Linux 6.6 and 6.13, which have one number on every architecture.
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;
/// The `libc` crate does not define this for every ARM64 target.
const RENAMEAT: c_long = if cfg!(target_arch = "x86_64") { 264 } else { 38 };

const FILE_CALLS: &[(c_long, Watched)] = &[
    (libc::SYS_openat, Open { file: at(0), flags: Some(2) }),
    (libc::SYS_unlinkat, Remove(at(0))),
    (libc::SYS_mkdirat, MakeDir(at(0))),
    (RENAMEAT, Rename { from: at(0), to: at(2), flags: None }),
    (libc::SYS_renameat2, Rename { from: at(0), to: at(2), flags: Some(4) }),
    (libc::SYS_linkat, Link { from: at(0), to: at(2), flags: Some(4) }),
    (libc::SYS_symlinkat, MakeEntry(at(1))),
    (libc::SYS_mknodat, MakeEntry(at(0))),
    (libc::SYS_truncate, Watched::Truncate),
    (libc::SYS_ftruncate, Watched::TruncateOpenFile),
    (libc::SYS_fchmod, Watched::AttributesOfOpenFile),
    (libc::SYS_fchown, Watched::AttributesOfOpenFile),
    (libc::SYS_fsetxattr, Watched::AttributesOfOpenFile),
    (libc::SYS_fremovexattr, Watched::AttributesOfOpenFile),
    (libc::SYS_fchmodat, Attributes(at(0), Always)),
    (FCHMODAT2, Attributes(at(0), ByFlags(3))),
    (libc::SYS_fchownat, Attributes(at(0), ByFlags(4))),
    (libc::SYS_utimensat, Attributes(at(0), ByFlags(3))),
    (libc::SYS_setxattr, Attributes(plain(0), Always)),
    (libc::SYS_lsetxattr, Attributes(plain(0), Never)),
    (libc::SYS_removexattr, Attributes(plain(0), Always)),
    (libc::SYS_lremovexattr, Attributes(plain(0), Never)),
];

/// The older forms, which ARM64 never had.
#[cfg(target_arch = "x86_64")]
const OLDER_FILE_CALLS: &[(c_long, Watched)] = &[
    (libc::SYS_open, Open { file: plain(0), flags: Some(1) }),
    (libc::SYS_creat, Open { file: plain(0), flags: None }),
    (libc::SYS_unlink, Remove(plain(0))),
    (libc::SYS_rmdir, Remove(plain(0))),
    (libc::SYS_mkdir, MakeDir(plain(0))),
    (libc::SYS_rename, Rename { from: plain(0), to: plain(1), flags: None }),
    (libc::SYS_link, Link { from: plain(0), to: plain(1), flags: None }),
    (libc::SYS_symlink, MakeEntry(plain(1))),
    (libc::SYS_mknod, MakeEntry(plain(0))),
    (libc::SYS_chmod, Attributes(plain(0), Always)),
    (libc::SYS_chown, Attributes(plain(0), Always)),
    (libc::SYS_lchown, Attributes(plain(0), Never)),
    (libc::SYS_utime, Attributes(plain(0), Always)),
    (libc::SYS_utimes, Attributes(plain(0), Always)),
    (libc::SYS_futimesat, Attributes(at(0), Always)),
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER_FILE_CALLS: &[(c_long, Watched)] = &[];

const NETWORK_CALLS: &[(c_long, Watched)] = &[
    (libc::SYS_bind, Watched::Bind),
    (libc::SYS_connect, Watched::Connect),
    (libc::SYS_sendto, Watched::SendTo),
    (libc::SYS_sendmsg, Watched::SendMessage),
    (libc::SYS_sendmmsg, Watched::SendMessages),
];

/// Calls that would bypass the supervisor or change what paths mean. They fail with `ENOSYS`, as on
/// an older kernel, so that programs fall back to the watched calls.
const ABSENT: &[c_long] = &[
    libc::SYS_openat2,
    libc::SYS_io_uring_setup,
    libc::SYS_open_by_handle_at,
    libc::SYS_chroot,
    libc::SYS_setns,
    SETXATTRAT,
    REMOVEXATTRAT,
];

pub const WRITE_FLAGS: i32 = libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC;

/// `AUDIT_ARCH_X86_64` or `AUDIT_ARCH_AARCH64`. A 32-bit program numbers its calls otherwise.
const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") { 0xc000_003e } else { 0xc000_00b7 };
/// Marks the calls of the x32 interface.
const X32: u32 = 0x4000_0000;

pub fn watched(number: c_long) -> Option<Watched> {
    let mut calls = FILE_CALLS.iter().chain(OLDER_FILE_CALLS).chain(NETWORK_CALLS);
    calls.find(|(known, _)| *known == number).map(|(_, watched)| *watched)
}

const fn step(code: u32, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: 0, k }
}

/// Loads 32 bits of `seccomp_data`, which has the call's number at 0 and its architecture at 4.
const fn load(offset: usize) -> sock_filter {
    step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset as u32)
}

/// Loads an argument's low half.
const fn load_argument(place: usize) -> sock_filter {
    load(16 + 8 * place)
}

/// Goes on with the next step if the loaded value passes the test, and else skips `steps`.
const fn when(test: u32, value: u32, steps: usize) -> sock_filter {
    sock_filter { jf: steps as u8, ..step(libc::BPF_JMP | test, value) }
}

const fn fail(error: i32) -> sock_filter {
    step(libc::BPF_RET, libc::SECCOMP_RET_ERRNO | error as u32)
}

const ALLOW: sock_filter = step(libc::BPF_RET, libc::SECCOMP_RET_ALLOW);
const WAIT: sock_filter = step(libc::BPF_RET, libc::SECCOMP_RET_USER_NOTIF);

pub fn program(writes_only: bool) -> Vec<sock_filter> {
    let mut program = vec![load(4), when(libc::BPF_JEQ, ARCHITECTURE, 0), fail(libc::ENOSYS)];
    program[1].jt = 1;
    program.extend([load(0), when(libc::BPF_JSET, X32, 1), fail(libc::ENOSYS)]);
    let mut add = |number: c_long, steps: &[sock_filter]| {
        program.push(when(libc::BPF_JEQ, number as u32, steps.len()));
        program.extend(steps);
    };
    let network = if writes_only { &[] } else { NETWORK_CALLS };
    for (number, watched) in FILE_CALLS.iter().chain(OLDER_FILE_CALLS).chain(network) {
        add(*number, &steps_for(*watched, writes_only));
    }
    for number in ABSENT {
        add(*number, &[fail(libc::ENOSYS)]);
    }
    // Forbid new seccomp listeners: if the supervisor died, the command could approve its own
    // calls.
    let listens = when(libc::BPF_JSET, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER as u32, 1);
    add(libc::SYS_seccomp, &[load_argument(1), listens, fail(libc::EBUSY), ALLOW]);
    program.push(ALLOW);
    program
}

/// The filter steps for one call. It skips the supervisor if its flags or an empty address show
/// that it is harmless.
fn steps_for(watched: Watched, writes_only: bool) -> Vec<sock_filter> {
    match watched {
        Open { flags: Some(flags), .. } => vec![
            load_argument(flags),
            when(libc::BPF_JSET, WRITE_FLAGS as u32, 1),
            WAIT,
            when(libc::BPF_JSET, (libc::O_DIRECTORY | libc::O_PATH) as u32, 1),
            ALLOW,
            if writes_only { ALLOW } else { WAIT },
        ],
        // The sixth argument is the length of the address.
        Watched::SendTo => vec![load_argument(5), when(libc::BPF_JEQ, 0, 1), ALLOW, WAIT],
        _ => vec![WAIT],
    }
}
