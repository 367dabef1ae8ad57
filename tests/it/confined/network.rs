//! Against the test's own listeners, in a network namespace with an address that is not loopback.

use std::io::ErrorKind;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;

use super::armed;
use crate::hosts::rig;

/// From the range for documentation. The test gives it to its own namespace.
const FAR: &str = "192.0.2.1";

#[test]
#[ignore = "needs a network namespace and Python; see .ci/steps/confined"]
fn only_loopback_and_its_own_sockets_are_reached() {
    rig::isolated(|| {
        let Some(sandbox) = armed() else { return };
        sandbox.sh(&format!("PATH=$PATH:/usr/sbin:/sbin ip address add {FAR}/32 dev lo"));
        let near = TcpListener::bind("127.0.0.1:4000").unwrap();
        let far = TcpListener::bind((FAR, 4000)).unwrap();
        let datagrams = [(FAR, 4000), ("127.0.0.1", 53)].map(|at| UdpSocket::bind(at).unwrap());
        let daemon = UnixListener::bind(sandbox.root.join("tmp/daemon.sock")).unwrap();
        let python = |options: &str, code: &str| {
            let start = "import os; from socket import *; os.chdir(os.environ['TMPDIR'])";
            sandbox.run(&format!("firegate run {options} -- python3 -c \"{start}\n{code}\""))
        };

        let udp = "socket(AF_INET, SOCK_DGRAM)";
        for (code, subject) in [
            (format!("create_connection(('{FAR}', 4000))"), FAR),
            (format!("socket(AF_INET6).connect(('::ffff:{FAR}', 4000))"), FAR),
            (format!("{udp}.sendto(b'x', ('{FAR}', 4000))"), FAR),
            (format!("{udp}.sendmsg([b'x'], [], 0, ('{FAR}', 4000))"), FAR),
            (format!("{udp}.sendto(b'x', ('127.0.0.1', 53))"), "127.0.0.1:53"),
            ("socket(AF_UNIX).connect('daemon.sock')".into(), "daemon.sock"),
        ] {
            python("", &code).exits(1).complains("firegate: network:").complains(subject);
        }
        far.set_nonblocking(true).unwrap();
        daemon.set_nonblocking(true).unwrap();
        assert_eq!(far.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
        assert_eq!(daemon.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
        for socket in datagrams {
            socket.set_nonblocking(true).unwrap();
            assert_eq!(socket.recv(&mut [0]).unwrap_err().kind(), ErrorKind::WouldBlock);
        }

        python("", "create_connection(('localhost', 4000))").exits(0);
        near.accept().unwrap();
        for name in ["own.sock", "\\0own"] {
            let serve = format!("server = socket(AF_UNIX); server.bind('{name}'); server.listen()");
            python("", &format!("{serve}; socket(AF_UNIX).connect('{name}')")).exits(0);
        }
        python("--writes-only", &format!("create_connection(('{FAR}', 4000))")).exits(0);
        far.accept().unwrap();
    });
}
