//! Sign-in state that stays out of the bundle, and reaches a computer by variable instead.

use super::Options;
use crate::BundleFile;
use crate::manifest::Withheld;
use deskcap_core::capture::{Checkpoint, Content};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::{Files, companion_owner};
use deskcap_core::paths::{self, to_text};
use deskcap_core::phrase;
use deskcap_core::phrase::Phrase;
use deskcap_core::reading::Formats;
use deskcap_core::roles::DCONF_DATABASE;
use deskcap_core::text::slug;
use deskcap_readers::capture_folder::CaptureFolder;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

/// Its base64 must fit in one environment variable.
const LARGEST_FILE: usize = 48 << 10;
const SIGN_IN_CONSENT: &str = "seed_sign_in";

#[derive(Clone, Debug, Default)]
pub struct Withholding {
    /// The checkpoints before and after a sign-in.
    pub window: Option<(String, String)>,
    /// More files, from the home.
    pub paths: Vec<String>,
}

fn refusal(message: impl Into<String>, next_step: impl Into<Phrase>) -> Error {
    Error::new(Code::Withhold, message, next_step)
}

/// The owned files that hold sign-in state. With `consented`, they will be seeded anyway, so doubt does no harm.
pub fn files(
    capture: &CaptureFolder,
    owned: &[String],
    withholding: &Withholding,
    consented: bool,
) -> Result<BTreeSet<String>> {
    let is_owned = |path: &str| owned.iter().any(|folder| paths::is_within(path, folder));
    let mut found = BTreeSet::new();
    for named in &withholding.paths {
        let path = named.trim_start_matches("~/");
        if !capture.files.contains_key(path) || !is_owned(path) {
            let message = format!("{named} is not a captured file under the owned paths");
            return Err(refusal(message, "Spell it from the home, as `deskcap state` lists it."));
        }
        found.insert(path.to_owned());
    }
    if let Some((from, to)) = &withholding.window {
        let (first, last) = (capture.record.checkpoint(from)?, capture.record.checkpoint(to)?);
        if last <= first {
            return Err(refusal(
                format!("the checkpoint {to:?} does not come after {from:?}"),
                phrase!["Swap ", WithholdFrom, " and ", WithholdTo, "."],
            ));
        }
        if !consented {
            refuse_doubt(capture, owned, first..=last)?;
        }
        let changed = |path: &&String| capture.changes_of(path).iter().any(|at| (first + 1..=last).contains(at));
        found.extend(
            capture.files.keys().filter(|path| is_owned(path) && *path != DCONF_DATABASE).filter(changed).cloned(),
        );
    }
    // A database and its logs are one state.
    let database = |path: &str| companion_owner(path).unwrap_or(path).to_owned();
    let databases: BTreeSet<String> = found.iter().map(|path| database(path)).collect();
    Ok(capture.files.keys().filter(|path| databases.contains(&database(path))).cloned().collect())
}

fn refuse_doubt(capture: &CaptureFolder, owned: &[String], window: RangeInclusive<usize>) -> Result<()> {
    let touches_owned = |gap: &String| {
        let gap = capture.record.home_spelling(gap);
        gap.is_empty() || owned.iter().any(|folder| paths::is_within(&gap, folder) || paths::is_within(folder, &gap))
    };
    let is_partial = |taken: &&Checkpoint| taken.truncated || taken.gaps.iter().any(touches_owned);
    if let Some(partial) = capture.record.state.checkpoints[window.clone()].iter().find(is_partial) {
        let message =
            format!("the walk at {:?} was not complete, so a file of the sign-in may have been missed", partial.name);
        return Err(refusal(
            message,
            "Capture again with a higher --max-entries, and with the application's folders readable.",
        ));
    }
    let own_keys = |at: &usize| {
        let view =
            capture.at(*at).read(DCONF_DATABASE, Formats::Base).and_then(|reading| reading.view).unwrap_or_default();
        capture.ownership.own_dconf_groups(&view)
    };
    if own_keys(window.start()) != own_keys(window.end()) {
        let next_step =
            phrase!["Capture again, and sign in after the seed checkpoint; or consent with ", SeedWithheld, "."];
        return Err(refusal(
            "the application's dconf keys changed during the sign-in, and keys cannot be withheld",
            next_step,
        ));
    }
    Ok(())
}

/// A secret setting for each withheld file that the seed would have held, and the files as they were captured.
pub fn settings(
    capture: &CaptureFolder,
    withheld: &BTreeSet<String>,
    seed: usize,
    name: &str,
) -> Result<(Vec<Withheld>, Vec<BundleFile>)> {
    let snapshot = capture.at(seed);
    let (mut settings, mut copies) = (Vec::<Withheld>::new(), Vec::new());
    let is_needed = |path: &&String| {
        snapshot.content(path) != Content::Absent && !path.ends_with("-shm") && !super::owned::is_lock(capture, path)
    };
    for path in withheld.iter().filter(is_needed) {
        let unknown = |error| {
            refusal(
                format!("the withheld file {path} is {error}"),
                phrase!["Capture again with ", StatePath, " naming it."],
            )
        };
        let bytes = snapshot.bytes(path).map_err(unknown)?.unwrap_or_default();
        if bytes.len() > LARGEST_FILE {
            let message = format!("the withheld file {path} is larger than the 48 KiB that one variable can carry");
            return Err(refusal(message, "Narrow the sign-in window, or sign in after the seed checkpoint."));
        }
        if path.contains('\0') {
            let message = format!("the name of the withheld file {path} is not UTF-8, so a setting cannot carry it");
            return Err(refusal(message, "Narrow the sign-in window, or sign in after the seed checkpoint."));
        }
        let stem = slug(paths::file_name(path), 40).replace('-', "_");
        let mut candidates = (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}_{number}") });
        let stem = candidates
            .find(|stem| !settings.iter().any(|taken| taken.setting == format!("file_{stem}")))
            .unwrap_or_default();
        let variable = format!("DESKCAP_{}_{stem}", name.replace('-', "_")).to_uppercase();
        settings.push(Withheld {
            path: path.clone(),
            setting: format!("file_{stem}"),
            handle: format!("env:{variable}"),
            variable,
        });
        copies.push(BundleFile { executable: false, ..BundleFile::new(path, bytes) });
    }
    Ok((settings, copies))
}

/// The consent file to ship. Seeding withheld files needs one that holds that consent.
pub fn consent(options: &Options) -> Result<Option<Vec<u8>>> {
    let refuse = |message: String| {
        let next_step = phrase![
            "Give ",
            Consent,
            r#" a file such as {"consents": [{"kind": "seed_sign_in"}]}, once the person has agreed."#
        ];
        Error::new(Code::Consent, message, next_step)
    };
    let Some(path) = &options.consent else {
        return if options.seed_withheld {
            Err(refuse("seeding withheld files needs the person's consent".into()))
        } else {
            Ok(None)
        };
    };
    let unusable = |why: &dyn std::fmt::Display| refuse(format!("{} is not a consent file: {why}", to_text(path)));
    let bytes = std::fs::read(path).map_err(|error| unusable(&error))?;
    let file = deskcap_readers::parse_json(&bytes).map_err(|error| unusable(&error))?;
    let consents = file.field("consents").as_array().ok_or_else(|| unusable(&"it has no list of consents"))?;
    if options.seed_withheld && !consents.iter().any(|consent| consent.field("kind").as_str() == Some(SIGN_IN_CONSENT))
    {
        return Err(refuse(format!("{} holds no {SIGN_IN_CONSENT} consent", to_text(path))));
    }
    Ok(Some(bytes))
}
