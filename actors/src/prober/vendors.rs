//! The repositories other than the distribution's archive that list the package.

use super::apt::Index;
use super::signing::Verifier;
use super::sources;
use deskcap_core::capture::AptRepository;

pub struct Vendor<'a> {
    /// One of its package lists.
    pub index: &'a Index,
    pub record: AptRepository,
    /// The bytes of its signing key.
    pub key: Option<Vec<u8>>,
}

pub fn describe<'a>(listing: &[&'a Index], verifier: &mut Verifier) -> Vec<Vendor<'a>> {
    let mut vendors: Vec<Vendor> = Vec::new();
    for index in listing.iter().filter(|index| !index.is_archive()) {
        if !vendors.iter().any(|known| known.index.is_sibling_of(index)) {
            vendors.push(vendor(index, verifier));
        }
    }
    vendors
}

fn vendor<'a>(index: &'a Index, verifier: &mut Verifier) -> Vendor<'a> {
    let mut record = AptRepository {
        uri: index.uri.clone(),
        suite: if index.suite.is_empty() { "/".to_owned() } else { index.suite.clone() },
        components: index.component.iter().cloned().collect(),
        origin: index.origin.clone(),
        release: index.release_suite.clone().or_else(|| index.codename.clone()),
        ..AptRepository::default()
    };
    let found = sources::entry_of(index).and_then(|entry| {
        record.sources_file = Some(entry.file.clone());
        (record.uri, record.uri_credentials_removed) = (entry.uri.clone(), entry.had_credentials);
        (record.suite, record.components) = (entry.suite.clone(), entry.components.clone());
        record.architectures = entry.architectures.clone();
        if record.is_ubuntu_pro() {
            return Err("it is an Ubuntu Pro (ESM) repository, which a computer cannot sign in to".to_owned());
        }
        verifier.find_key(&entry, &index.release_stem)
    });
    record.signing_key_reason = found.as_ref().err().cloned();
    let (signing_key, key) = found.ok().unzip();
    Vendor { index, record: AptRepository { signing_key, ..record }, key }
}
