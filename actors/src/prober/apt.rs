//! What apt knows: where its files are, which package lists it has, and what they offer.

use super::{deb822, dpkg};
use crate::host;
use crate::tool::Tools;
use deskcap_core::capture::Release;
use std::collections::HashMap;

/// Where apt keeps things, as `APT_CONFIG` and its other settings decide.
pub struct Places {
    pub lists: String,
    pub trusted_parts: String,
    pub trusted: String,
    pub auth_parts: String,
    pub auth: String,
}

impl Places {
    pub fn find(tools: &Tools) -> Self {
        // Each with its usual value. `/d` asks for the whole path of a folder, and `/f` for that of a file.
        let settings = [
            ("LISTS", "Dir::State::Lists/d", "/var/lib/apt/lists"),
            ("TRUSTED_PARTS", "Dir::Etc::TrustedParts/d", "/etc/apt/trusted.gpg.d"),
            ("TRUSTED", "Dir::Etc::Trusted/f", "/etc/apt/trusted.gpg"),
            ("AUTH_PARTS", "Dir::Etc::netrcparts/d", "/etc/apt/auth.conf.d"),
            ("AUTH", "Dir::Etc::netrc/f", "/etc/apt/auth.conf"),
        ];
        let asked: Vec<&str> =
            ["shell"].into_iter().chain(settings.iter().flat_map(|(name, key, _)| [*name, *key])).collect();
        let answer = tools.output("apt-config", &asked).unwrap_or_default();
        let [lists, trusted_parts, trusted, auth_parts, auth] = settings.map(|(name, _, usual)| {
            let quoted =
                answer.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix("='")?.strip_suffix('\''));
            quoted.unwrap_or(usual).replace("'\\''", "'")
        });
        Self { lists, trusted_parts, trusted, auth_parts, auth }
    }

    pub fn has_lists(&self) -> bool {
        host::names_in(&self.lists).iter().any(|name| name.contains("_Packages"))
    }
}

/// One package list.
#[derive(Default)]
pub struct Index {
    /// How `apt-cache policy` names it.
    pub source: String,
    pub uri: String,
    /// As the sources entry has it, but empty for `/`.
    pub suite: String,
    pub component: Option<String>,
    pub origin: Option<String>,
    pub release_suite: Option<String>,
    pub codename: Option<String>,
    /// `FILE:NUMBER` of the sources entry.
    pub entry: String,
    /// What precedes `InRelease` in the path of its release file.
    pub release_stem: String,
}

impl Index {
    pub fn is_archive(&self) -> bool {
        matches!(self.origin.as_deref(), Some("Debian" | "Ubuntu"))
    }

    pub fn archive(&self) -> Option<Release> {
        let (origin, codename) = (self.origin.as_ref().filter(|_| self.is_archive())?, self.codename.as_deref()?);
        let pockets = ["-security", "-proposed-updates", "-updates"];
        let codename = pockets.iter().find_map(|pocket| codename.strip_suffix(pocket)).unwrap_or(codename);
        Some(Release { distribution: origin.to_lowercase(), codename: codename.to_owned() })
    }

    /// Whether the two are components or architectures of one release, read from one entry.
    pub fn is_sibling_of(&self, other: &Self) -> bool {
        (&self.entry, &self.uri, &self.suite) == (&other.entry, &other.uri, &other.suite)
    }
}

pub fn indexes(tools: &Tools) -> Result<Vec<Index>, String> {
    let listing = tools.output("apt-get", &["indextargets", "Created-By: Packages"])?;
    Ok(deb822::parse(&listing).iter().map(index).collect())
}

fn index(target: &deb822::Paragraph) -> Index {
    let optional = |name| target.get(name).map(str::to_owned);
    // A list is named after its URI with `_` for `/`, and its key is the part of the URI below the release file.
    let (file, depth) = (target.text("Filename"), target.text("MetaKey").split('/').count());
    Index {
        source: target.text("Description"),
        uri: target.text("Repo-URI"),
        suite: target.text("Release"),
        component: optional("Component"),
        origin: optional("Origin"),
        release_suite: optional("Suite"),
        codename: optional("Codename"),
        entry: target.text("Sourcesentry"),
        release_stem: format!("{}_", file.rsplitn(depth + 1, '_').last().unwrap_or_default()),
    }
}

/// For each package, each version with each source that lists it.
#[derive(Default)]
pub struct Offers(HashMap<String, Vec<(String, String)>>);

impl Offers {
    pub fn ask(tools: &Tools, packages: &[&str]) -> Result<Self, String> {
        if packages.is_empty() {
            return Ok(Self::default());
        }
        tools.output("apt-cache", &[&["policy", "--"], packages].concat()).map(|policy| Self::read(&policy))
    }

    fn read(policy: &str) -> Self {
        let (mut offers, mut package, mut version) = (Self::default(), "", "");
        for line in policy.lines() {
            // A version starts in the sixth column; the priority of a source is further in.
            if !line.starts_with(' ') {
                package = line.trim_end_matches(':');
            } else if !line.starts_with("      ") {
                version = line.trim_start_matches([' ', '*']).split(' ').next().unwrap_or_default();
            } else if let Some((_, source)) = line.trim().split_once(' ')
                // dpkg's status file is a bare path, and no source.
                && !source.starts_with('/')
            {
                offers.0.entry(package.to_owned()).or_default().push((version.to_owned(), source.to_owned()));
            }
        }
        offers
    }

    /// apt leaves the machine's own architecture out of a name.
    pub fn of(&self, package: &str) -> &[(String, String)] {
        self.0.get(package).or_else(|| self.0.get(dpkg::bare_name(package))).map_or(&[], Vec::as_slice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_version_has_its_own_sources() {
        let policy = "pen:i386:\n  Version table:\n *** 1 500\n       1001 https://v.example  Packages\n\
            pen:\n  Installed: 2\n  Version table:\n     3 500 (phased 10%)\n        500 https://v.example ./ Packages\n \
            *** 2 100\n        100 /var/lib/dpkg/status\n";
        let offers = Offers::read(policy);
        assert_eq!(offers.of("pen:amd64"), [("3".into(), "https://v.example ./ Packages".into())]);
        assert_eq!(offers.of("pen:i386"), [("1".into(), "https://v.example  Packages".into())]);
    }

    #[test]
    fn a_release_is_its_codename_without_the_pocket() {
        let of = |origin: &str| {
            Index { origin: Some(origin.into()), codename: Some("bookworm-security".into()), ..Index::default() }
                .archive()
        };
        assert_eq!(of("Debian"), Some(Release { distribution: "debian".into(), codename: "bookworm".into() }));
        assert_eq!(of("Debian Backports"), None);
    }
}
