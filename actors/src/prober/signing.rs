//! Finding the key that signs a release, by having gpgv try each key that apt would trust for it.

use super::apt::Places;
use super::files;
use super::sources::Entry;
use crate::host;
use crate::tool::Tools;
use deskcap_core::capture::{KeyFormat, SigningKey};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::{self, to_text};
use deskcap_core::text::{list_some, sha256};
use deskcap_exporters::keyring;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use tempfile::TempDir;

const MAX_KEYS_IN_FILE: usize = 1024;

pub struct Verifier<'a> {
    tools: &'a Tools,
    places: &'a Places,
    /// gpgv's home and keyring, made when first needed.
    folder: Option<TempDir>,
}

impl<'a> Verifier<'a> {
    pub fn new(tools: &'a Tools, places: &'a Places) -> Self {
        Self { tools, places, folder: None }
    }

    /// The key that signs the release at `stem` and the bytes to keep of it, or why there is none.
    pub fn find_key(&mut self, entry: &Entry, stem: &str) -> Result<(SigningKey, Vec<u8>), String> {
        let forms = [vec![format!("{stem}InRelease")], vec![format!("{stem}Release.gpg"), format!("{stem}Release")]];
        let signed = forms.into_iter().find(|form| form.iter().all(|file| host::exists(file)));
        let signed = signed.ok_or("apt holds no signed release for it")?;

        let is_inline = entry.signed_by.contains(keyring::ARMOR_START);
        let named = entry.signed_by.split([',', ' ', '\t', '\n']).filter(|word| !word.is_empty() && !is_inline);
        let (named_files, fingerprints): (Vec<&str>, Vec<&str>) = named.partition(|word| word.starts_with('/'));
        let candidates = match (is_inline, named_files.is_empty()) {
            (true, _) => vec![entry.file.clone()],
            (false, false) => named_files.into_iter().map(str::to_owned).collect(),
            (false, true) => self.trusted_files(),
        };
        let mut faults = Vec::new();
        for path in &candidates {
            let bytes = if is_inline { Ok(format!("{}\n", entry.signed_by).into_bytes()) } else { files::read(path) };
            let read = bytes.and_then(|bytes| match keyring::read(&bytes) {
                Some(ring) if ring.keys.len() <= MAX_KEYS_IN_FILE => Ok((ring, bytes)),
                Some(_) => Err(format!("{path} holds more than {MAX_KEYS_IN_FILE} keys")),
                None => Err(format!("{path} is not a file of public keys")),
            });
            let Ok((ring, bytes)) = read.map_err(|fault| faults.push(fault)) else { continue };
            let alone = ring.alone();
            // One key at a time, so that what is kept is exactly what verified.
            for key in ring.keys {
                match verdict(&self.status(&key, &signed)?, &fingerprints) {
                    Ok(Some(fingerprint)) => {
                        let (format, kept) = alone.map_or((KeyFormat::Binary, key), |format| (format, bytes));
                        return Ok((
                            SigningKey { path: path.clone(), sha256: sha256(&kept), format, fingerprint },
                            kept,
                        ));
                    }
                    Ok(None) => {}
                    Err(fault) => faults.push(format!("a key in {path} {fault}")),
                }
            }
        }
        Err(match (candidates.is_empty(), faults.is_empty()) {
            (true, _) => "apt trusts no key for it".to_owned(),
            (false, true) => format!("its release is signed by no key in {}", list_some(candidates)),
            (false, false) => format!("no key verifies its release ({})", list_some(faults)),
        })
    }

    fn trusted_files(&self) -> Vec<String> {
        let Places { trusted_parts, trusted, .. } = self.places;
        let parts = host::names_in(trusted_parts).into_iter().filter(|n| n.ends_with(".gpg") || n.ends_with(".asc"));
        let parts = parts.map(|name| paths::join(trusted_parts.trim_end_matches('/'), &name));
        parts.chain(host::exists(trusted).then(|| trusted.clone())).collect()
    }

    /// gpgv's status lines for the `signed` files, when it knows `key` alone.
    fn status(&mut self, key: &[u8], signed: &[String]) -> Result<String, String> {
        let unwritten = |error| format!("a temporary keyring could not be written: {error}");
        let folder = match &mut self.folder {
            Some(folder) => folder,
            none => {
                let made = tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir();
                none.insert(made.map_err(unwritten)?)
            }
        };
        let ring = folder.path().join("key.gpg");
        fs::write(&ring, key).map_err(unwritten)?;
        let (home, ring) = (to_text(folder.path()), to_text(ring));
        let mut arguments = vec!["--homedir", &home, "--keyring", &ring, "--status-fd", "1", "--"];
        arguments.extend(signed.iter().map(String::as_str));
        // It fails when any signer is unknown, however good another signature is.
        self.tools.output_with_status("gpgv", &arguments, &[0, 1, 2])
    }

    pub fn clean_up(self) -> Result<()> {
        let Some(folder) = self.folder else { return Ok(()) };
        let path = to_text(folder.path());
        folder.close().map_err(|error| {
            let message = format!("the temporary folder {path} could not be removed: {error}");
            Error::new(Code::CleanupUnverified, message, "Remove it. It holds only a public key.")
        })
    }
}

/// The primary fingerprint of the one key that gpgv knew, if it signed; an error if it did, but not acceptably.
/// Unless `allowed` is empty, it must name the key or its signing subkey.
fn verdict(status: &str, allowed: &[&str]) -> Result<Option<String>, &'static str> {
    let lines = status.lines().filter_map(|line| line.strip_prefix("[GNUPG:] "));
    let (mut valid, mut unchecked) = (Vec::new(), Vec::new());
    for words in lines.map(|line| line.split(' ').collect::<Vec<_>>()) {
        match words[..] {
            ["BADSIG", ..] => return Err("made a signature that does not fit"),
            ["EXPSIG", ..] => return Err("made a signature that has expired"),
            ["EXPKEYSIG", ..] => return Err("has expired"),
            ["REVKEYSIG", ..] => return Err("is revoked"),
            ["ERRSIG", id, ..] => unchecked.push(id),
            ["VALIDSIG", signer, ..] => valid.push((signer, words.get(10).copied().unwrap_or(signer))),
            _ => {}
        }
    }
    if valid.iter().any(|(signer, primary)| unchecked.iter().any(|id| signer.ends_with(id) || primary.ends_with(id))) {
        return Err("made a signature that cannot be checked");
    }
    let names = |name: &str, (signer, primary): (&str, &str)| match name.strip_suffix('!') {
        Some(exact) => exact.eq_ignore_ascii_case(signer),
        None => name.eq_ignore_ascii_case(signer) || name.eq_ignore_ascii_case(primary),
    };
    match valid.iter().find(|pair| allowed.is_empty() || allowed.iter().any(|name| names(name, **pair))) {
        None if !valid.is_empty() => Err("is not one that Signed-By names"),
        found => Ok(found.map(|(_, primary)| (*primary).to_owned())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_valid_signature_counts_unless_its_key_has_a_fault() {
        let valid = "[GNUPG:] VALIDSIG AA11 2025-01-01 1 0 4 0 22 8 01 BB22\n[GNUPG:] ERRSIG 33 22 8 01 1 9\n";
        for allowed in [&[][..], &["bb22"], &["CC", "AA11!"]] {
            assert_eq!(verdict(valid, allowed), Ok(Some("BB22".into())));
        }
        assert!(verdict(valid, &["BB22!"]).is_err());
        for fault in ["BADSIG", "EXPSIG", "EXPKEYSIG", "REVKEYSIG", "ERRSIG"] {
            assert!(verdict(&format!("{valid}[GNUPG:] {fault} 11 x\n"), &[]).is_err(), "{fault}");
        }
    }
}
