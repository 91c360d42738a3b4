//! The places at which apt signs in with a login from `auth.conf`. No login or password is kept.

use super::apt::{Index, Places};
use super::files;
use crate::host;
use deskcap_core::paths::{self, from_text};
use percent_encoding::percent_decode_str;

#[derive(Default)]
pub struct SignIns {
    /// What follows each `machine` token: `[protocol://]host[:port][/path]`.
    machines: Vec<String>,
    /// Why there may be more. These files are usually closed to all but root.
    pub faults: Vec<String>,
}

impl SignIns {
    pub fn read(Places { auth, auth_parts, .. }: &Places) -> Self {
        let mut found = Self::default();
        if let Err(error) = std::fs::read_dir(from_text(auth_parts))
            && host::exists(auth_parts)
        {
            found.faults.push(format!("{auth_parts} could not be read: {error}"));
        }
        // apt also reads a part with no extension, as Ubuntu Pro's is.
        let parts =
            host::names_in(auth_parts).into_iter().filter(|name| name.ends_with(".conf") || !name.contains('.'));
        for path in parts.map(|name| paths::join(auth_parts, &name)).chain(host::exists(auth).then(|| auth.clone())) {
            match files::read(&path) {
                Ok(bytes) => found.add(&String::from_utf8_lossy(&bytes)),
                Err(fault) => found.faults.push(fault),
            }
        }
        found
    }

    fn add(&mut self, text: &str) {
        let mut tokens = text.split_ascii_whitespace();
        while let Some(token) = tokens.next() {
            match token {
                "machine" => self.machines.extend(tokens.next().map(str::to_owned)),
                "login" | "password" => _ = tokens.next(),
                _ => {}
            }
        }
    }

    /// Whether apt signs in for any of the lists or packages of this repository.
    pub fn cover(&self, index: &Index) -> bool {
        let repository = Address::of(&index.uri);
        let folders = match index.component {
            Some(_) => vec![format!("dists/{}/", index.suite), "pool/".to_owned()],
            None => vec![index.suite.trim_start_matches("./").to_owned()],
        };
        let base = repository.path.trim_end_matches('/');
        let folders: Vec<String> = folders.iter().map(|folder| format!("{base}/{folder}")).collect();
        self.machines.iter().map(|machine| Address::of(machine)).any(|machine| {
            machine.is_server_of(&repository)
                && folders.iter().any(|folder| folder.starts_with(&machine.path) || machine.path.starts_with(folder))
        })
    }
}

struct Address<'a> {
    protocol: Option<&'a str>,
    host: &'a str,
    port: Option<&'a str>,
    /// Empty, or from its first slash on.
    path: String,
}

impl<'a> Address<'a> {
    fn of(text: &'a str) -> Self {
        let (protocol, rest) = text.split_once("://").map_or((None, text), |(protocol, rest)| (Some(protocol), rest));
        let (server, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let with_port = server.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
        let (host, port) = with_port.map_or((server, None), |(host, port)| (host, Some(port)));
        Self { protocol, host, port, path: percent_decode_str(path).decode_utf8_lossy().into_owned() }
    }

    /// A `machine` with no port stands for every port, and one with no protocol for the encrypted ones.
    fn is_server_of(&self, uri: &Self) -> bool {
        let protocol_fits = match self.protocol {
            Some(_) => self.protocol == uri.protocol,
            None => matches!(uri.protocol, Some("https" | "tor+https")),
        };
        protocol_fits && self.host == uri.host && (self.port.is_none() || self.port == uri.port)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(text: &str, uri: &str) -> bool {
        let mut sign_ins = SignIns::default();
        sign_ins.add(text);
        let (suite, component) = ("stable".into(), Some("main".into()));
        sign_ins.cover(&Index { uri: uri.into(), suite, component, ..Index::default() })
    }

    #[test]
    fn a_machine_is_matched_by_protocol_host_port_and_the_start_of_the_path() {
        for (machine, uri, expected) in [
            ("v.example", "https://v.example/debian/", true),
            ("v.example", "https://v.example:8443/debian/", true),
            ("v.example", "http://v.example/debian/", false),
            ("http://v.example", "http://v.example/debian/", true),
            ("http://v.example", "https://v.example/debian/", false),
            ("v.example:8443", "https://v.example:8443/", true),
            ("v.example:443", "https://v.example/", false),
            ("v.example", "https://v.examples/", false),
            ("v.example/deb", "https://v.example/debian/", true),
            ("v.example/debian/", "https://v.example/debian", true),
            ("v.example/deb/", "https://v.example/debian/", false),
            ("v.example/~ada", "https://v.example/%7eada/", true),
            ("v.example/debian/pool/main", "https://v.example/debian/", true),
            ("v.example/debian/dists/testing", "https://v.example/debian/", false),
            ("v.example/enterprise", "https://v.example/", false),
        ] {
            assert_eq!(covers(&format!("machine\t{machine}\nlogin a password b"), uri), expected, "{machine} {uri}");
        }
    }

    #[test]
    fn a_password_is_never_taken_for_a_token() {
        assert!(covers("machine a.example password machine machine v.example login a", "https://v.example/"));
    }
}
