//! Which addresses a confined command may reach: loopback, and the sockets that it bound itself.
//!
//! Landlock's rules know ports but no addresses, and a network namespace would cut off the servers
//! on this machine's loopback too.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::mem::offset_of;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::io::Errno;

use super::caller::Caller;
use super::lookup::Found;
use super::reply::Outcome;
use crate::confine::places::lists;
use crate::model::{Finding, Verdict};

pub const NETWORK: &str = "network";

/// The kernel's limit on the messages in one call.
const MAX_MESSAGES: usize = 1024;

enum Address {
    /// In `connect`, it ends a connection.
    Unspecified,
    Internet(SocketAddr),
    File(Found),
    /// A Unix socket that has a name but no file.
    Abstract(Vec<u8>),
    /// The kernel itself, which programs ask for the list of interfaces.
    Netlink,
    Other(i32),
}

#[derive(Default)]
pub struct Network {
    bound_files: HashSet<PathBuf>,
    bound_names: HashSet<Vec<u8>>,
}

impl Network {
    pub fn bind(&mut self, caller: &Caller) -> Outcome {
        match address(caller, caller.arguments[1], caller.number(2))? {
            // Record only new sockets, or a failed `bind` would unlock someone else's socket.
            Address::File(file) if !file.exists() => drop(self.bound_files.insert(file.path)),
            Address::Abstract(name) if !is_taken(&name) => drop(self.bound_names.insert(name)),
            Address::Other(family) => {
                return Err(refusal(format!("address family {family}")).into());
            }
            _ => {}
        }
        Ok(())
    }

    pub fn connect(&self, caller: &Caller) -> Outcome {
        match address(caller, caller.arguments[1], caller.number(2))? {
            Address::Unspecified => Ok(()),
            address => self.reach(address),
        }
    }

    pub fn send_to(&self, caller: &Caller, pointer: u64, length: i32) -> Outcome {
        match pointer == 0 || length == 0 {
            true => Ok(()),
            false => self.reach(address(caller, pointer, length)?),
        }
    }

    /// Judges the address of each of `count` messages, whose headers the second argument points to.
    pub fn send_messages(&self, caller: &Caller, count: usize) -> Outcome {
        for index in 0..count.min(MAX_MESSAGES) {
            let start =
                caller.arguments[1].wrapping_add((index * size_of::<libc::mmsghdr>()) as u64);
            let header = caller.bytes(start, offset_of!(libc::msghdr, msg_iov))?;
            let pointer = u64::from_ne_bytes(field(&header, offset_of!(libc::msghdr, msg_name))?);
            let length = i32::from_ne_bytes(field(&header, offset_of!(libc::msghdr, msg_namelen))?);
            self.send_to(caller, pointer, length)?;
        }
        Ok(())
    }

    fn reach(&self, address: Address) -> Outcome {
        let subject = match address {
            Address::Netlink => return Ok(()),
            Address::Internet(address) if is_open(address) => return Ok(()),
            Address::Abstract(name) if self.bound_names.contains(&name) => return Ok(()),
            Address::File(file) if !file.exists() => return Err(Errno::NOENT.into()),
            Address::File(Found { path, .. })
                if self.bound_files.contains(&path)
                    || lists::NAME_SERVICES.iter().any(|service| path.starts_with(service)) =>
            {
                return Ok(());
            }
            // `getaddrinfo` connects to port 0 only to test routes, so fail without a message.
            Address::Internet(address) if address.port() == 0 => return Err(Errno::ACCESS.into()),
            Address::Internet(address) => address.to_string(),
            Address::File(file) => file.path.display().to_string(),
            Address::Abstract(name) => format!("@{}", name.escape_ascii()),
            Address::Unspecified => "no address family".into(),
            Address::Other(family) => format!("address family {family}"),
        };
        Err(refusal(subject).into())
    }
}

fn refusal(subject: String) -> Finding {
    let message = "A confined command reaches only loopback and its own sockets, and has no DNS.";
    Finding::new(Verdict::Deny, NETWORK, subject, message)
}

/// Whether the address is on this machine, as `0.0.0.0` and `::` are too, and its port is allowed.
fn is_open(address: SocketAddr) -> bool {
    let host = address.ip().to_canonical();
    (host.is_loopback() || host.is_unspecified())
        && !lists::CLOSED_PORTS.contains(&address.port().to_string().as_str())
}

/// Whether some process has a socket of this abstract name.
fn is_taken(name: &[u8]) -> bool {
    let shown = name.iter().map(|byte| if *byte == 0 { b'@' } else { *byte });
    let line_end: Vec<u8> = b" @".iter().copied().chain(shown).chain([b'\n']).collect();
    std::fs::read("/proc/net/unix").is_ok_and(|all| memchr::memmem::find(&all, &line_end).is_some())
}

fn field<const N: usize>(bytes: &[u8], offset: usize) -> Result<[u8; N], Errno> {
    bytes.get(offset..).and_then(<[u8]>::first_chunk).copied().ok_or(Errno::INVAL)
}

/// Reads a `sockaddr`: two bytes of family, and then what that family has.
fn address(caller: &Caller, pointer: u64, length: i32) -> Outcome<Address> {
    let length = usize::try_from(length).map_err(|_| Errno::INVAL)?;
    let bytes = caller.bytes(pointer, length.min(size_of::<libc::sockaddr_storage>()))?;
    let internet = |host: IpAddr| -> Outcome<Address> {
        Ok(Address::Internet(SocketAddr::new(host, u16::from_be_bytes(field(&bytes, 2)?))))
    };
    match i32::from(u16::from_ne_bytes(field(&bytes, 0)?)) {
        libc::AF_UNSPEC => Ok(Address::Unspecified),
        libc::AF_INET => internet(Ipv4Addr::from(field::<4>(&bytes, 4)?).into()),
        libc::AF_INET6 => internet(Ipv6Addr::from(field::<16>(&bytes, 8)?).into()),
        libc::AF_NETLINK => Ok(Address::Netlink),
        libc::AF_UNIX => match &bytes[2..] {
            [] => Ok(Address::Unspecified),
            [0, name @ ..] => Ok(Address::Abstract(name.to_owned())),
            path => {
                let path = &path[..memchr::memchr(0, path).unwrap_or(path.len())];
                let path = Path::new(OsStr::from_bytes(path)).to_owned();
                caller.find_from(libc::AT_FDCWD, path, true).map(Address::File)
            }
        },
        family => Ok(Address::Other(family)),
    }
}
