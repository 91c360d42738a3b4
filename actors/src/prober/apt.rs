//! What apt knows: which sources list a package, and whose they are.

use crate::{host, tool};
use deskcap_core::capture::{DebPackage, Limitation, Release};

/// Fills in where `package` comes from, and says what could not be established.
pub fn add_sources(package: &mut DebPackage) -> Option<Limitation> {
    package.package_lists_present = package_lists_present();
    let name = match package.architecture.as_str() {
        "all" => package.name.clone(),
        architecture => format!("{}:{architecture}", package.name),
    };
    let arguments: Vec<&str> =
        ["policy", "--", &name].into_iter().chain(package.executable_package.as_deref()).collect();
    let answers = rayon::join(|| tool::output("apt-cache", &arguments), || tool::output("apt-cache", &["policy"]));
    let (versions, releases) = match answers {
        (Ok(versions), Ok(releases)) => (versions, releases),
        (Err(reason), _) | (_, Err(reason)) => {
            if package.executable_package.is_some() {
                package.executable_package_reason = Some(format!("apt did not say who offers it: {reason}"));
            }
            let message = format!("The sources of {} are unknown: {reason}.", package.name);
            return Some(Limitation::new("package_sources_unknown", message));
        }
    };
    read_policy(package, &versions, &releases, host::release().as_ref());
    let (name, version) = (&package.name, &package.version);
    match (package.sources.is_empty(), package.package_lists_present) {
        (false, _) => None,
        (true, true) => Some(Limitation::new(
            "package_without_source",
            format!("No apt source lists {name} {version}: it came from a local file, or has been superseded."),
        )),
        (true, false) => Some(Limitation::new(
            "package_lists_missing",
            format!(
                "apt has no package lists, so the source of {name} is unknown. Run apt-get update and capture again."
            ),
        )),
    }
}

pub fn package_lists_present() -> bool {
    let setting = tool::output("apt-config", &["shell", "LISTS", "Dir::State::Lists/d"]).unwrap_or_default();
    let folder = setting.trim().strip_prefix("LISTS='").and_then(|quoted| quoted.strip_suffix('\''));
    let folder = folder.unwrap_or("/var/lib/apt/lists").replace("'\\''", "'");
    host::names_in(&folder).iter().any(|name| name.contains("_Packages"))
}

/// `versions` is what `apt-cache policy` prints for packages, and `releases` what it prints for none.
fn read_policy(package: &mut DebPackage, versions: &str, releases: &str, own_release: Option<&Release>) {
    let installed = offers(versions, &package.name).into_iter().filter(|(version, _)| *version == package.version);
    package.sources = installed.map(|(_, source)| source.to_owned()).collect();
    let origin = |source: &String| release_field(releases, source, "o=").map(str::to_owned);
    package.source_origins = package.sources.iter().map(origin).collect();
    let archives = package.sources.iter().filter_map(|source| archive(releases, source));
    package.archive = archives.min_by_key(|release| Some(release) != own_release);
    if let Some(other) = &package.executable_package
        && !offers(versions, other).iter().any(|(_, source)| archive(releases, source).is_some())
    {
        package.executable_package_reason = Some(format!("no Debian or Ubuntu archive offers {other}"));
    }
}

/// Each version of `package` with each source that lists it.
fn offers<'a>(versions: &'a str, package: &str) -> Vec<(&'a str, &'a str)> {
    let is_heading = |line: &str| line.strip_prefix(package).is_some_and(|rest| rest.starts_with(':'));
    let section = versions.lines().skip_while(|line| !is_heading(line)).skip(1).take_while(|l| l.starts_with(' '));
    let (mut found, mut version) = (Vec::new(), "");
    for line in section.skip_while(|line| line.trim() != "Version table:").skip(1) {
        // A version starts in the sixth column; the priority of a source is further in.
        if line.starts_with("      ") {
            found.extend(source_of(line).map(|source| (version, source)));
        } else {
            version = line.trim_start_matches([' ', '*']).split(' ').next().unwrap_or_default();
        }
    }
    found
}

/// The source in a line `PRIORITY SOURCE`. dpkg's status file, a bare path, is none.
fn source_of(line: &str) -> Option<&str> {
    let (priority, source) = line.trim().split_once(' ')?;
    (priority.parse::<i32>().is_ok() && !source.starts_with('/')).then_some(source)
}

fn release_field<'a>(releases: &'a str, source: &str, key: &str) -> Option<&'a str> {
    let below = releases.lines().skip_while(|line| source_of(line) != Some(source)).nth(1)?;
    below.trim().strip_prefix("release ")?.split(',').find_map(|field| field.strip_prefix(key))
}

fn archive(releases: &str, source: &str) -> Option<Release> {
    let origin = release_field(releases, source, "o=").filter(|origin| matches!(*origin, "Debian" | "Ubuntu"))?;
    let codename = release_field(releases, source, "n=")?;
    let pockets = ["-security", "-proposed-updates", "-updates"];
    let codename = pockets.iter().find_map(|pocket| codename.strip_suffix(pocket)).unwrap_or(codename);
    Some(Release { distribution: origin.to_lowercase(), codename: codename.to_owned() })
}

#[cfg(test)]
mod tests {
    use super::*;

    const VERSIONS: &str = "pen-bin:\n  Version table:\n *** 1 500\n        500 https://v.example ./ Packages\n\
        pen:\n  Installed: 2\n  Version table:\n     3 500\n        500 https://v.example ./ Packages\n \
        *** 2 990\n        990 http://m.example bookworm-security/main amd64 Packages\n        100 /var/lib/dpkg/status\n";
    const RELEASES: &str = "Package files:\n 500 https://v.example ./ Packages\n     release o=Vendor,n=any\n \
        990 http://m.example bookworm-security/main amd64 Packages\n     \
        release v=12,o=Debian,a=oldstable-security,n=bookworm-security\n";

    fn read(version: &str) -> DebPackage {
        let executable_package = Some("pen-bin".to_owned());
        let mut package =
            DebPackage { name: "pen".into(), version: version.into(), executable_package, ..Default::default() };
        read_policy(&mut package, VERSIONS, RELEASES, None);
        package
    }

    #[test]
    fn a_release_is_its_codename_without_the_pocket() {
        let package = read("2");
        assert_eq!(package.sources, ["http://m.example bookworm-security/main amd64 Packages"]);
        assert_eq!(package.archive, Some(Release { distribution: "debian".into(), codename: "bookworm".into() }));
        assert!(package.executable_package_reason.unwrap().contains("pen-bin"));
    }

    #[test]
    fn a_vendor_is_no_archive() {
        let package = read("3");
        assert_eq!((package.source_origins, package.archive), (vec![Some("Vendor".to_owned())], None));
    }
}
