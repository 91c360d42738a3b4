//! Where an installed package comes from, and what else it needs: the slow questions, in their order.

use super::apt::{self, Index, Offers, Places};
use super::loader::Start;
use super::signing::Verifier;
use super::{beside, supply, vendors};
use crate::host;
use crate::tool::Tools;
use deskcap_core::capture::{DebPackage, Limitation};
use deskcap_core::error::Error;

#[derive(Default)]
pub struct Traced {
    /// The bytes of each repository's signing key, in the order of the repositories.
    pub keys: Vec<Option<Vec<u8>>>,
    pub limitation: Option<Limitation>,
    pub cleanup_fault: Option<Error>,
}

pub fn trace(tools: &Tools, package: &mut DebPackage, start: &Start) -> Traced {
    let places = Places::find(tools);
    package.package_lists_present = places.has_lists();
    let name = match package.architecture.as_str() {
        "all" => package.name.clone(),
        architecture => format!("{}:{architecture}", package.name),
    };
    let (offers, indexes) = match beside(|| Offers::ask(tools, &[&name]), || apt::indexes(tools)) {
        (Ok(offers), Ok(indexes)) => (offers, indexes),
        (Err(fault), _) | (_, Err(fault)) => {
            return Traced { limitation: Some(unknown(package, &fault)), ..Traced::default() };
        }
    };
    let installed = offers.of(&name).iter().filter(|(version, _)| *version == package.version);
    package.sources = installed.map(|(_, source)| source.clone()).collect();
    let index_of = |source: &String| indexes.iter().find(|index| index.source == *source);
    package.source_origins = package.sources.iter().map(|source| index_of(source)?.origin.clone()).collect();
    let listing: Vec<&Index> = package.sources.iter().filter_map(index_of).collect();
    let own_release = host::release();
    package.archive =
        listing.iter().filter_map(|index| index.archive()).min_by_key(|r| Some(r) != own_release.as_ref());

    let mut verifier = Verifier::new(tools, &places);
    // The archive's packages declare their libraries.
    let walk = || if package.archive.is_none() { supply::libraries(tools, start) } else { Default::default() };
    let (libraries, mut vendors) = beside(walk, || vendors::describe(&listing, &mut verifier));
    supply::settle(tools, package, libraries, &indexes, &mut vendors);
    let (repositories, keys) = vendors.into_iter().map(|vendor| (vendor.record, vendor.key)).unzip();
    package.apt_repositories = repositories;
    Traced { keys, limitation: unlisted(package), cleanup_fault: verifier.clean_up().err() }
}

/// Records that `fault` kept the sources of `package` from being found.
pub fn unknown(package: &mut DebPackage, fault: &str) -> Limitation {
    supply::unanswered(package, fault);
    Limitation::new("package_sources_unknown", format!("The sources of {} are unknown: {fault}.", package.name))
}

fn unlisted(package: &DebPackage) -> Option<Limitation> {
    let (name, version) = (&package.name, &package.version);
    package.sources.is_empty().then(|| {
        if package.package_lists_present {
            let message =
                format!("No apt source lists {name} {version}: it came from a local file, or has been superseded.");
            Limitation::new("package_without_source", message)
        } else {
            let message = format!(
                "apt has no package lists, so the source of {name} is unknown. Run apt-get update and capture again."
            );
            Limitation::new("package_lists_missing", message)
        }
    })
}
