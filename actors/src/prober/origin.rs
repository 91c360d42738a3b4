//! Where an installed package comes from, and what else it needs: the slow questions, in their order.

use super::apt::{self, Index, Offers, Places};
use super::loader::Start;
use super::sign_ins::SignIns;
use super::signing::Verifier;
use super::vendors::{self, Vendor};
use super::{beside, supply};
use crate::host;
use crate::tool::Tools;
use deskcap_core::capture::{DebPackage, Limitation};
use deskcap_core::error::Error;
use deskcap_core::text::list_some;

#[derive(Default)]
pub struct Traced {
    /// The bytes of each repository's signing key, in the order of the repositories.
    pub keys: Vec<Option<Vec<u8>>>,
    pub limitations: Vec<Limitation>,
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
            return Traced { limitations: vec![unknown(package, &fault)], ..Traced::default() };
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
    let doubt = mark_private(&mut vendors, &places).filter(|_| package.archive.is_none());
    supply::settle(tools, package, libraries, &indexes, &mut vendors);
    let (repositories, keys) = vendors.into_iter().map(|vendor| (vendor.record, vendor.key)).unzip();
    package.apt_repositories = repositories;
    let limitations = unlisted(package).into_iter().chain(doubt).collect();
    Traced { keys, limitations, cleanup_fault: verifier.clean_up().err() }
}

/// Marks the vendors that apt signs in to, and says if others may be among them.
fn mark_private(vendors: &mut [Vendor], places: &Places) -> Option<Limitation> {
    if vendors.is_empty() {
        return None;
    }
    let sign_ins = SignIns::read(places);
    for vendor in vendors.iter_mut() {
        vendor.record.uri_credentials_removed |= sign_ins.cover(vendor.index);
    }
    let public = vendors.iter().map(|vendor| &vendor.record).filter(|record| !record.uri_credentials_removed);
    let (public, faults) = (list_some(public.map(|record| &record.uri)), list_some(&sign_ins.faults));
    (!public.is_empty() && !faults.is_empty()).then(|| {
        let message =
            format!("Whether apt signs in to {public} is unknown: {faults}. A bundle would name it as public.");
        Limitation::new("repository_sign_in_unknown", message)
    })
}

/// Records that `fault` kept the sources of `package` from being found.
pub fn unknown(package: &mut DebPackage, fault: &str) -> Limitation {
    supply::unanswered(package, fault);
    Limitation::new(
        deskcap_core::capture::ORIGIN_UNKNOWN,
        format!("The sources of {} are unknown: {fault}.", package.name),
    )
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
