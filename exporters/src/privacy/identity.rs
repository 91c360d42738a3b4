//! The capture host's name, user and home: replacing them, and finding what is left.

use crate::manifest::SEED_HOME;
use deskcap_core::capture::Host;
use memchr::memmem;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const LOCALHOST: &str = "localhost";
const USER_AT_HOST: &str = "user@localhost";
/// What a URL escapes in a path, and in one component.
const IN_COMPONENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const IN_PATH: &AsciiSet = &IN_COMPONENT.remove(b'/');

pub struct Identity {
    /// Each spelling of the home, longest first, with the same spelling of the bundle's.
    homes: Vec<(String, String)>,
    user_at_host: Option<String>,
    hostname: Option<String>,
}

/// `text` with each `needle` replaced where `stands_alone` accepts what is before and after it.
fn replace(text: &str, needle: &str, with: &str, stands_alone: impl Fn(&str, &str) -> bool) -> Option<String> {
    let (mut result, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices(needle).filter(|(at, _)| stands_alone(&text[..*at], &text[at + needle.len()..])) {
        result.extend([&text[done..at], with]);
        done = at + needle.len();
    }
    (done > 0).then(|| result + &text[done..])
}

/// Whether `rest`, read away from a name, goes on with that name. A dot does only if a letter or digit follows it.
fn continues(mut rest: impl Iterator<Item = char>) -> bool {
    match rest.next() {
        Some('.') => rest.next().is_some_and(char::is_alphanumeric),
        Some(next) => next.is_alphanumeric() || matches!(next, '-' | '_'),
        None => false,
    }
}

pub fn replace_home(text: &str, home: &str, with: &str) -> Option<String> {
    replace(text, home, with, |before, after| is_home(before.as_bytes(), home) && !continues(after.chars()))
}

/// A home of one name, as `/root` is, also ends other paths and closes XML elements. A URL's host is not a path.
fn is_home(before: &[u8], home: &str) -> bool {
    if home.rfind('/') != Some(0) {
        return true;
    }
    let word = before.iter().rev().take_while(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(byte)).count();
    let lead = &before[..before.len() - word];
    if word == 0 { !lead.ends_with(b"<") } else { !lead.ends_with(b"/") || lead.ends_with(b"//") }
}

impl Identity {
    pub fn of(host: &Host) -> Self {
        let spellings = |home: &str| {
            let in_component = utf8_percent_encode(home, IN_COMPONENT).to_string();
            let in_lowercase = in_component.replace("%2F", "%2f");
            let in_json = home.replace('/', r"\/");
            [home.to_owned(), utf8_percent_encode(home, IN_PATH).to_string(), in_component, in_lowercase, in_json]
        };
        let own = [&host.home, &host.physical_home].map(|home| home.trim_end_matches('/'));
        let private = own.into_iter().filter(|home| !home.is_empty() && *home != SEED_HOME);
        let mut homes: Vec<_> =
            private.flat_map(|home| spellings(home).into_iter().zip(spellings(SEED_HOME))).collect();
        homes.sort_by(|a, b| b.0.len().cmp(&a.0.len()).then(a.cmp(b)));
        homes.dedup();
        let hostname = host.hostname.clone().filter(|name| !name.is_empty());
        let user_at_host = host.user.as_ref().zip(hostname.as_ref()).map(|(user, name)| format!("{user}@{name}"));
        Self {
            homes,
            user_at_host: user_at_host.filter(|both| both != USER_AT_HOST),
            hostname: hostname.filter(|name| name != LOCALHOST),
        }
    }

    pub fn scrub_homes(&self, text: &str) -> String {
        self.homes.iter().fold(text.to_owned(), |text, (home, with)| replace_home(&text, home, with).unwrap_or(text))
    }

    /// The user's name alone is never replaced, since a short one is also an ordinary word.
    pub fn scrub(&self, original: &str) -> Option<String> {
        let needles = self.homes.iter().map(|(home, _)| home).chain(&self.user_at_host).chain(&self.hostname);
        if !needles.into_iter().any(|needle| original.contains(needle)) {
            return None;
        }
        let whole = |before: &str, after: &str| !continues(before.chars().rev()) && !continues(after.chars());
        let mut text = self.scrub_homes(original);
        if let Some(both) = &self.user_at_host {
            text = replace(&text, both, USER_AT_HOST, whole).unwrap_or(text);
        }
        // A host named `true` is not every switch, one named `file` not every URL, and one named `user` not our own.
        let is_switch = ["true", "false", "yes", "no", "on", "off", "none", "null"].contains(&original.trim());
        let is_host = |before: &str, after: &str| {
            let is_ours = before.ends_with("/home/") || after.starts_with("@localhost") || after.starts_with("/user");
            whole(before, after)
                && !after.starts_with(":/")
                && !(is_ours && matches!(self.hostname.as_deref(), Some("user" | "home")))
        };
        if let Some(name) = self.hostname.as_ref().filter(|_| !is_switch) {
            text = replace(&text, name, LOCALHOST, is_host).unwrap_or(text);
        }
        (text != original).then_some(text)
    }

    /// Blanks the home in the source paths that a Rust program keeps for its panic messages. Nothing else moves.
    pub fn blank_build_paths(&self, program: &mut [u8]) {
        for (home, _) in &self.homes {
            for tools in [".cargo", ".rustup"] {
                for at in memmem::find_iter(program, &format!("{home}/{tools}/")).collect::<Vec<_>>() {
                    program[at + 1..at + home.len()].fill(b'_');
                }
            }
        }
    }

    pub fn holds_home(&self, bytes: &[u8]) -> bool {
        self.homes.iter().any(|(home, _)| {
            memmem::find_iter(bytes, home)
                .filter(|at| is_home(&bytes[..*at], home))
                .any(|at| !continues(bytes[at + home.len()..].iter().map(|&byte| char::from(byte))))
        })
    }

    /// Looser than the scrub: the host's name anywhere, except inside what the scrub itself writes.
    pub fn is_in(&self, bytes: &[u8]) -> bool {
        let is_ours = |at: usize, needle: &str| {
            [LOCALHOST, USER_AT_HOST, SEED_HOME].iter().any(|ours| {
                ours.match_indices(needle)
                    .any(|(inside, _)| at >= inside && bytes[at - inside..].starts_with(ours.as_bytes()))
            })
        };
        let mut names = self.hostname.iter().chain(&self.user_at_host);
        self.holds_home(bytes) || names.any(|name| memmem::find_iter(bytes, name).any(|at| !is_ours(at, name)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scrubbed(hostname: &str, home: &str, text: &str) -> String {
        let (home, hostname, user) = (home.to_owned(), Some(hostname.to_owned()), Some("ada".to_owned()));
        let identity = Identity::of(&Host { physical_home: home.clone(), home, hostname, user, ..Host::default() });
        identity.scrub(text).unwrap_or(text.to_owned())
    }

    #[test]
    fn the_home_goes_in_every_spelling_but_only_whole() {
        let scrub = |text| scrubbed("box", "/home/a da", text);
        assert_eq!(scrub("/home/a da/x, /home/a da. /home/a dam"), "/home/user/x, /home/user. /home/a dam");
        assert_eq!(scrub("file:///home/a%20da/x;%2Fhome%2Fa%20da%2Fx"), "file:///home/user/x;%2Fhome%2Fuser%2Fx");
    }

    #[test]
    fn the_home_of_root_is_not_every_root() {
        let scrub = |text| scrubbed("box", "/root", text);
        assert_eq!(scrub("</root> /view/root/children"), "</root> /view/root/children");
        assert_eq!(
            scrub("/root -I/root/x file://box/root/y"),
            "/home/user -I/home/user/x file://localhost/home/user/y"
        );
    }

    #[test]
    fn awkward_host_names_spare_ordinary_text() {
        let scrub = |host, text| scrubbed(host, "/home/ada", text);
        assert_eq!(
            scrub("ubuntu", "ports.ubuntu.com/ubuntu-ports on ubuntu."),
            "ports.ubuntu.com/ubuntu-ports on localhost."
        );
        assert_eq!(scrub("file", "file:///home/ada/a ada@file"), "file:///home/user/a user@localhost");
        assert_eq!(scrub("true", "true"), "true");
        assert_eq!(scrub("localhost", "ada@localhost and ada"), "user@localhost and ada");
        assert_eq!(scrub("user", "/home/ada ada@user"), "/home/user user@localhost");
    }
}
