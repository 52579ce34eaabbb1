//! Names the file, pipe or peer behind a descriptor.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use crate::target::{Files, SystemCall};

pub(super) struct ProcFiles {
    folder: PathBuf,
    /// By inode.
    sockets: OnceLock<HashMap<String, String>>,
    calls: OnceLock<Vec<SystemCall>>,
}

impl ProcFiles {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), sockets: OnceLock::new(), calls: OnceLock::new() }
    }

    /// The tables are those of the process's own network namespace.
    fn sockets(&self) -> HashMap<String, String> {
        let mut sockets = HashMap::default();
        for table in ["tcp", "tcp6", "udp", "udp6", "unix"] {
            let text = std::fs::read(self.folder.join("net").join(table)).unwrap_or_default();
            for line in String::from_utf8_lossy(&text).lines().skip(1) {
                let fields: Vec<&str> = line.split_whitespace().collect();
                sockets.extend(if table == "unix" {
                    unix_socket(&fields)
                } else {
                    ip_socket(&fields)
                });
            }
        }
        sockets
    }
}

impl Files for ProcFiles {
    fn describe(&self, descriptor: u64) -> Arc<str> {
        let path = self.folder.join(format!("fd/{descriptor}"));
        let Ok(link) = std::fs::read_link(&path) else {
            return format!("file descriptor {descriptor}").into();
        };
        let link = link.to_string_lossy();
        let inode = |kind: &str| link.strip_prefix(kind)?.strip_prefix(":[")?.strip_suffix(']');
        let text = match (inode("socket"), inode("pipe")) {
            (Some(inode), _) => self
                .sockets
                .get_or_init(|| self.sockets())
                .get(inode)
                .cloned()
                .unwrap_or("a socket".into()),
            (_, Some(inode)) => format!("pipe {inode}, which is file descriptor {descriptor}"),
            _ => link.into_owned(),
        };
        text.into()
    }

    fn system_calls(&self) -> &[SystemCall] {
        self.calls.get_or_init(|| {
            let threads =
                std::fs::read_dir(self.folder.join("task")).into_iter().flatten().flatten();
            let lines =
                threads.filter_map(|it| std::fs::read_to_string(it.path().join("syscall")).ok());
            let mut calls = Vec::from_iter(lines.filter_map(|it| system_call(&it)));
            calls.sort_by_key(|it| it.sp);
            calls
        })
    }

    fn fifo(&self, path: &str) -> Option<Arc<str>> {
        let base = self.folder.join(if path.starts_with('/') { "root" } else { "cwd" });
        let file = base.join(path.trim_start_matches('/')).metadata().ok()?;
        let whole = std::fs::read_link(self.folder.join("cwd")).ok()?.join(path);
        file.file_type().is_fifo().then(|| format!("the FIFO {}", whole.display()).into())
    }
}

/// The kernel prints a call's number, its six arguments, the stack pointer and the program counter.
fn system_call(line: &str) -> Option<SystemCall> {
    let fields: Vec<&str> = line.split_whitespace().collect();
    let hex = |at: usize| u64::from_str_radix(fields.get(at)?.strip_prefix("0x")?, 16).ok();
    Some(SystemCall { sp: hex(7)?, number: fields[0].parse().ok()?, arguments: [hex(1)?, hex(2)?] })
}

fn unix_socket(fields: &[&str]) -> Option<(String, String)> {
    let name =
        fields.get(7).map_or("a Unix socket".into(), |path| format!("the Unix socket {path}"));
    Some(((*fields.get(6)?).to_owned(), name))
}

fn ip_socket(fields: &[&str]) -> Option<(String, String)> {
    let (own, peer) = (address(fields.get(1)?)?, address(fields.get(2)?)?);
    let name =
        if peer.port() == 0 { format!("the socket on {own}") } else { format!("the peer {peer}") };
    Some(((*fields.get(9)?).to_owned(), name))
}

/// The kernel prints each four bytes of an address as a number of this machine.
fn address(text: &str) -> Option<SocketAddr> {
    let (host, port) = text.split_once(':')?;
    let number = u128::from_str_radix(host, 16).ok()?;
    let parts = (0..host.len() as u32 / 8)
        .rev()
        .flat_map(|it| (number.checked_shr(32 * it).unwrap_or(0) as u32).to_ne_bytes());
    let bytes: Vec<u8> = parts.collect();
    let ip = match <[u8; 4]>::try_from(&bytes[..]) {
        Ok(bytes) => IpAddr::from(Ipv4Addr::from(bytes)),
        Err(_) => Ipv6Addr::from(<[u8; 16]>::try_from(bytes).ok()?).to_canonical(),
    };
    Some(SocketAddr::new(ip, u16::from_str_radix(port, 16).ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_read_as_the_kernel_prints_them() {
        let texts = [
            "0100007F:1F90",
            "00000000000000000000000001000000:0050",
            "0000000000000000FFFF00000700000A:0001",
        ];
        assert_eq!(
            texts.map(|it| address(it).unwrap().to_string()),
            ["127.0.0.1:8080", "[::1]:80", "10.0.0.7:1"]
        );
    }
}
