//! The other packages that the application needs, and where a computer could get each.

use super::apt::{Index, Offers};
use super::dpkg;
use super::loader::{self, Start};
use super::vendors::Vendor;
use crate::host;
use crate::tool::Tools;
use deskcap_core::capture::DebPackage;
use deskcap_core::text::list_some;
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Libraries {
    /// A package of a foreign architecture is `name:architecture`.
    packages: BTreeSet<String>,
    unpackaged: Vec<String>,
    missing: Vec<String>,
    faults: Vec<String>,
}

pub fn libraries(tools: &Tools, start: &Start) -> Libraries {
    let loaded = loader::walk(tools, start);
    let mut found = Libraries { missing: Vec::from_iter(loaded.missing), faults: loaded.faults, ..Default::default() };
    let owners = dpkg::owners(tools, &loaded.libraries).map_err(|fault| found.faults.push(fault)).unwrap_or_default();
    let native = format!(":{}", host::architecture());
    for (path, owner) in loaded.libraries.into_iter().zip(owners) {
        match owner {
            Some(owner) => drop(found.packages.insert(owner.strip_suffix(&native).unwrap_or(&owner).to_owned())),
            None => found.unpackaged.push(path),
        }
    }
    found.unpackaged.sort();
    found
}

/// Sorts the packages of the `libraries`, and the program's, by whether the archive or a vendor offers them.
pub fn settle(
    tools: &Tools,
    package: &mut DebPackage,
    mut libraries: Libraries,
    all: &[Index],
    vendors: &mut [Vendor],
) {
    let program = package.executable_package.clone();
    let is_own = |name: &str| name == package.name || Some(name) == program.as_deref();
    libraries.packages.retain(|name| !is_own(dpkg::bare_name(name)));
    let needed: Vec<&str> = program.iter().chain(&libraries.packages).map(String::as_str).collect();
    match Offers::ask(tools, &needed) {
        Ok(offers) => {
            // The bundle of an archive package declares no vendor.
            let declares_vendors = package.archive.is_none();
            let mut is_installable = |name: &str| {
                let lists = |index: &&Index| offers.of(name).iter().any(|(_, source)| *source == index.source);
                let listing: Vec<&Index> = all.iter().filter(lists).collect();
                if listing.iter().any(|index| index.is_archive()) {
                    return true;
                }
                let offers_it = |vendor: &&mut Vendor| listing.iter().any(|index| index.is_sibling_of(vendor.index));
                let suppliers: Vec<&mut Vendor> = vendors.iter_mut().filter(offers_it).collect();
                let is_supplied = declares_vendors && suppliers.iter().any(|vendor| vendor.key.is_some());
                if is_supplied || Some(name) == program.as_deref() {
                    suppliers.into_iter().for_each(|vendor| vendor.record.supplies.push(name.to_owned()));
                }
                is_supplied
            };
            if let Some(program) = program.as_ref().filter(|name| !is_installable(name)) {
                package.executable_package_reason =
                    Some(format!("neither the archive nor a repository that a bundle declares offers {program}"));
            }
            // A computer has no foreign architecture.
            (package.library_packages, package.uninstallable_library_packages) =
                libraries.packages.into_iter().partition(|name| !name.contains(':') && is_installable(name));
        }
        Err(fault) => unanswered(package, &fault),
    }
    (package.missing_libraries, package.unpackaged_libraries) = (libraries.missing, libraries.unpackaged);
    libraries.faults.extend(package.library_packages_reason.take());
    package.library_packages_reason = (!libraries.faults.is_empty()).then(|| list_some(libraries.faults));
}

/// Records that apt did not say who offers the other packages.
pub fn unanswered(package: &mut DebPackage, fault: &str) {
    if let Some(program) = &package.executable_package {
        package.executable_package_reason = Some(format!("apt did not say who offers {program}: {fault}"));
    }
    if package.archive.is_none() {
        package.library_packages_reason = Some(fault.to_owned());
    }
}
