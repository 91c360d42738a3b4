//! The programs that a session ran, and that the packages of its applications would not bring.

use super::dpkg;
use crate::tool::Tools;
use deskcap_core::capture::{Application, Capture, Package, Program};
use deskcap_core::paths;
use std::collections::{BTreeSet, HashSet};

const FIELDS: &str = "${Package}\t${Essential}\t${Provides}\t${Depends},${Pre-Depends}\n";

fn names(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', '|']).filter_map(|item| item.split_whitespace().next()).map(dpkg::bare_name)
}

/// `declared`, the essential packages, and all that they depend on among those that `listing` has.
fn closure<'a>(listing: &'a str, declared: impl Iterator<Item = &'a str>) -> HashSet<&'a str> {
    let rows: Vec<[&str; 4]> =
        listing.lines().filter_map(|line| line.split('\t').collect::<Vec<_>>().try_into().ok()).collect();
    let mut wanted: HashSet<&str> =
        declared.chain(rows.iter().filter(|row| row[1] == "yes").map(|row| row[0])).collect();
    let mut found = HashSet::new();
    loop {
        let count = found.len();
        for [name, _, provides, depends] in &rows {
            if (wanted.contains(name) || names(provides).any(|own| wanted.contains(own))) && found.insert(*name) {
                wanted.extend(names(depends));
            }
        }
        if found.len() == count {
            return found;
        }
    }
}

/// Nothing is known unless packages installed the applications, or if dpkg does not answer.
pub fn others(tools: &Tools, capture: &Capture) -> Result<Vec<Program>, String> {
    let is_packaged = |own: &Application| matches!(own.package, Package::Deb(_));
    let is_further = |path: &&String| {
        let is_seeded = paths::is_within(path, &capture.host.physical_home);
        !is_seeded && capture.applications().all(|own| own.executable.resolved != **path)
    };
    let started = capture.session.processes.iter().filter(|process| process.started_by_capture);
    let ran: BTreeSet<&String> = started.flat_map(|process| &process.programs).filter(is_further).collect();
    if ran.is_empty() || !capture.applications().all(is_packaged) {
        return Ok(Vec::new());
    }
    let ran: Vec<String> = ran.into_iter().cloned().collect();
    let (owners, listing) = (dpkg::owners(tools, &ran)?, tools.output("dpkg-query", &["-W", "-f", FIELDS])?);
    let brought = closure(&listing, capture.applications().filter_map(Application::package_name));
    let program = |(path, owner): (String, Option<String>)| Program {
        path,
        package: owner.map(|own| dpkg::bare_name(&own).to_owned()),
    };
    Ok(ran
        .into_iter()
        .zip(owners)
        .map(program)
        .filter(|own| !own.package.as_deref().is_some_and(|name| brought.contains(name)))
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_install_brings_what_is_depended_on_or_essential() {
        let listing = "ink\tno\tfluid (= 1)\t,\npen\tno\t\tnib:any (>= 2) | tip,fluid\nnib\tno\t\t,\nsh\tyes\t\t,\nviewer\tno\t\tink,\n";
        assert_eq!(closure(listing, ["pen"].into_iter()), HashSet::from(["pen", "ink", "nib", "sh"]));
    }
}
