//! The seed's files, folders and links, and what a reader of the bundle should know about them.

use super::snapshot::{Seeder, Snapshot};
use super::{Notes, Options, owned};
use crate::BundleFile;
use crate::manifest::{Seed, SeedFile, SeedLink};
use crate::privacy::{find_secret, in_store, search};
use deskcap_core::capture::{Capture, ChangeKind, FileType, Folder};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::Files;
use deskcap_core::paths;
use deskcap_core::phrase;
use deskcap_core::reading::Formats;
use deskcap_core::roles::{DCONF_DATABASE, Role, TRASH};
use deskcap_core::text::{nearest, sha256};
use deskcap_readers::files::with_input;
use std::collections::{BTreeMap, BTreeSet};

pub fn plan(
    seeder: &Seeder<'_>,
    shipped: &Snapshot,
    checkpoint: usize,
    options: &Options,
    files: &mut Vec<BundleFile>,
    notes: &mut Notes,
) -> Result<Seed> {
    if let Some(path) =
        options.allowed_secrets.iter().find(|path| !shipped.files.contains_key(path.trim_start_matches("~/")))
    {
        let meant = nearest(path, shipped.files.keys().map(String::as_str)).map(|own| format!(" Did you mean {own}?"));
        let next_step = phrase!["Give ", AllowSecret, " the file's path from the home.", meant.unwrap_or_default()];
        return Err(Error::new(
            Code::Usage,
            format!("{path} is allowed to hold a secret, but is not in the seed"),
            next_step,
        ));
    }
    let mut seed = Seed { files: Vec::new(), folders: folders(seeder, checkpoint), links: links(seeder) };
    let (mut taken, mut unsearched) = (BTreeSet::new(), BTreeSet::new());
    for (path, file) in &shipped.files {
        let is_closed = refuse_secrets(shipped, path, &file.bytes, options)?;
        unsearched.extend(git_history(path).or(is_closed.then_some(path)));
        let plain = is_storable(path) && taken.insert(path.to_lowercase());
        let stored =
            if plain { format!("seed/{path}") } else { format!("seed-renamed/{}", &sha256(path.as_bytes())[..16]) };
        files.push(BundleFile { executable: false, ..BundleFile::new(&stored, file.bytes.clone()) });
        seed.files.push(SeedFile { path: path.clone(), file: stored, sha256: sha256(&file.bytes), mode: file.mode });
    }
    explain(seeder, shipped, checkpoint, options, notes);
    if !unsearched.is_empty() {
        // Every one is named, since each may have to be looked into.
        let lead = "These are git histories, or are encrypted, damaged or packed in a way that deskcap cannot open, so \
                    they were neither scrubbed nor searched";
        notes.add("unsearched_files", format!("{lead}: {}.", Vec::from_iter(unsearched).join(", ")));
    }
    Ok(seed)
}

/// Whether a name survives the stores that bundles pass through, which drop some and normalise Unicode in the rest.
fn is_storable(path: &str) -> bool {
    const DROPPED: [&str; 4] = [".DS_Store", "Thumbs.db", "desktop.ini", "__pycache__"];
    let is_stable = |c: char| {
        !c.is_control()
            && c != '\\'
            && matches!(c, ..'\u{300}' | '\u{400}'..='\u{482}' | '\u{3041}'..='\u{3096}' | '\u{30a1}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}')
    };
    path.chars().all(is_stable) && !path.split('/').any(|name| DROPPED.contains(&name))
}

fn is_allowed(path: &str, options: &Options) -> bool {
    options.allowed_secrets.iter().any(|allowed| allowed.trim_start_matches("~/") == path)
}

/// The repository, if the file is a part of a git history, which holds every earlier version of its files.
fn git_history(path: &str) -> Option<&str> {
    path.find(".git/objects/").map(|at| &path[..at + ".git".len()])
}

/// Gives whether some part of the file could not be searched.
fn refuse_secrets(shipped: &Snapshot, path: &str, bytes: &[u8], options: &Options) -> Result<bool> {
    if is_allowed(path, options) {
        return Ok(false);
    }
    let mut secret = in_store(path, bytes);
    let unsearched = with_input(shipped, path, bytes, |input| {
        search(input, &mut |text| secret = secret.or_else(|| find_secret(text)))
    });
    let next_step = |verb: &str| {
        phrase![
            "Leave it out with ",
            WithholdPath,
            format!(" {path}, or {verb} it with "),
            AllowSecret,
            format!(" {path}.")
        ]
    };
    match (secret, unsearched.too_large) {
        (Some(kind), _) => {
            Err(Error::new(Code::SeedSecret, format!("the seed file {path} holds {kind}"), next_step("ship")))
        }
        (_, Some(why)) => {
            let message = format!("the seed file {path} cannot be searched for secrets, as it is {why}");
            Err(Error::new(Code::SeedUnsearchable, message, next_step("vouch for")))
        }
        _ => Ok(unsearched.is_closed),
    }
}

/// The owned folders at the checkpoint, so that empty ones and modes survive.
fn folders(seeder: &Seeder<'_>, checkpoint: usize) -> Vec<Folder> {
    let record = &seeder.capture.record;
    let mut modes: BTreeMap<&str, u32> = BTreeMap::new();
    for taken in &record.state.checkpoints[..=checkpoint] {
        modes.extend(taken.folders.iter().map(|folder| (folder.path.as_str(), folder.mode)));
        for change in &taken.changes {
            match change
                .after
                .as_ref()
                .filter(|facts| facts.file_type == FileType::Directory && change.kind != ChangeKind::Deleted)
            {
                Some(facts) => modes.insert(&change.path, facts.mode),
                None => modes.remove(change.path.as_str()),
            };
        }
    }
    let spelled = modes.into_iter().map(|(path, mode)| Folder { path: record.home_spelling(path), mode: mode & 0o777 });
    let launched = seeder.made_at_launch(checkpoint).into_iter().map(|path| Folder { path, mode: 0o755 });
    spelled.filter(|folder| seeder.owns(&folder.path)).chain(launched).collect()
}

/// Selected links that lead to a state directory, which is seeded under its own name.
fn links(seeder: &Seeder<'_>) -> Vec<SeedLink> {
    let record: &Capture = &seeder.capture.record;
    let to_state = record
        .state
        .selected_paths
        .iter()
        .filter(|link| record.state.state_directories.iter().any(|d| d.physical == link.physical));
    let link = |link: &deskcap_core::capture::Spelling| {
        let path = [&record.host.home, &record.host.physical_home]
            .iter()
            .find_map(|home| paths::below(&link.path, home))?
            .to_owned();
        let target = record.home_spelling(&link.physical);
        (path != target && seeder.owns(&target) && !seeder.owns(&path)).then_some(SeedLink { path, target })
    };
    to_state.filter_map(link).collect()
}

/// The folder of a file that an application keeps for its own running: web storage, or a cache.
fn runtime_place(path: &str) -> Option<&str> {
    const NAMES: [&str; 9] = [
        "hsts-storage.sqlite",
        "storage",
        "mediakeys",
        "Local Storage",
        "IndexedDB",
        "Cookies",
        "Visited Links",
        "Platform Notifications",
        "QtWebEngine",
    ];
    let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
    ends.map(|end| &path[..end]).find(|place| {
        let name = paths::file_name(place);
        NAMES.contains(&name) || *place != path && name.to_lowercase().ends_with("cache")
    })
}

fn explain(seeder: &Seeder<'_>, shipped: &Snapshot, checkpoint: usize, options: &Options, notes: &mut Notes) {
    let capture = seeder.capture;
    if options.synthetic_seed {
        notes.add("synthetic_seed", "The seed was made for the task. Read it before you publish the bundle.");
    } else {
        notes.add("real_seed", "The seed is the user's real data. Keep the bundle local, and do not publish it.");
    }
    let unretained = shipped.unretained.iter().map(|(path, why)| format!("{path} ({why})"));
    notes.list("unseeded_files", "Not seeded, as their content is not known", unretained);
    notes.list("lock_files", "Left out of the seed, as a copied lock would block the application", &shipped.locks);
    notes.list("recovery_list", "The list of documents to recover was cut from", &shipped.without_recovery_list);
    let present = capture.at(checkpoint).paths();
    notes.list(
        "trash",
        "In the Trash at the seed, and not seeded",
        present.iter().filter(|path| paths::is_within(path, TRASH)),
    );
    let outside =
        present.iter().filter(|path| path.starts_with('/') && owned::role(capture, path) <= Role::ApplicationState);
    notes.list("outside_home", "Outside the home, and so not seeded", outside);
    notes.list("shadowed_files", "Not seeded, as another file has the same place in the home", &capture.shadowed);
    let lead =
        phrase!["Files changed in places that the bundle does not own; to own them, capture again with ", StatePath];
    notes.list("unowned_changes", lead, owned::unowned_folders(capture, &seeder.owned));
    let held = capture.record.state.unretained_open_directories.iter().map(|folder| {
        let folder = capture.record.home_spelling(folder);
        let seeded: Vec<&String> = shipped.files.keys().filter(|path| paths::parent(path) == folder).collect();
        let seeded = if seeded.is_empty() { "nothing".to_owned() } else { deskcap_core::text::list_some(seeded) };
        format!("{} (seeded: {seeded})", if folder.starts_with('/') { folder } else { format!("~/{folder}") })
    });
    notes.list(
        "unretained_open_folders",
        "The application held files open in folders whose starting content was not kept",
        held,
    );
    let running: BTreeSet<&str> = shipped.files.keys().filter_map(|path| runtime_place(path)).collect();
    notes.list(
        "runtime_files",
        "Web storage and caches are seeded as captured, and a stale one can change the start",
        running,
    );
    let allowed = shipped.files.keys().filter(|path| is_allowed(path, options));
    notes.list("allowed_secrets", "Shipped with no search for keys and tokens", allowed);
    let dconf =
        capture.files.contains_key(DCONF_DATABASE).then(|| capture.at(checkpoint).read(DCONF_DATABASE, Formats::Base));
    if let Some(reading) = dconf.flatten().filter(|reading| reading.format != Some("dconf") || reading.view.is_none()) {
        let why = reading.view_error.map_or("not a dconf database".into(), |error| error.to_string());
        notes.add("dconf_unreadable", format!("No dconf keys are seeded, as {DCONF_DATABASE} is {why}."));
    }
    if capture.record.host.hostname.is_none() {
        notes.add("host_unknown", "The capture does not record the host's name, so only its home was removed.");
    }
}
