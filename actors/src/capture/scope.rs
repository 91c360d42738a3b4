//! What a capture walks, and whose starting content it keeps.

use super::Options;
use crate::host;
use deskcap_core::capture::{Application, Host, Limitation, Spelling, State, StateDirectory, entry, places};
use deskcap_core::paths::{self, from_text, to_text};
use deskcap_core::roles::DCONF_DATABASE;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

/// A state with no checkpoints yet. Also gives each application its state directories.
pub fn decide(
    applications: &mut [&mut Application],
    host: &Host,
    options: &Options,
    here: &str,
    limitations: &mut Vec<Limitation>,
) -> State {
    let xdg_of = |command: &[String]| {
        let variable = |name: &str| entry::assigned(command, name).map(str::to_owned).or_else(|| host::variable(name));
        places::xdg_folders(&host.home, variable).map(|folder| host::absolute(&folder, "/"))
    };
    let (xdg, mut named) = (xdg_of(&applications[0].command), Vec::new());
    for application in applications.iter_mut() {
        let own = places::state_directories(application, &host.home, &xdg_of(&application.command), host::names_in);
        application.state_directories =
            own.iter().map(|path| StateDirectory { path: path.clone(), existed: host::exists(path) }).collect();
        named.extend(own);
    }

    let mut narrow = |wanted: Vec<String>| {
        let mut kept: Vec<Spelling> = Vec::new();
        for place in wanted.into_iter().map(|path| Spelling { physical: host::physical(&path), path }) {
            if paths::is_within(&host.physical_home, &place.physical) {
                let message = format!(
                    "{} holds the whole home, so its starting content was not kept. Name what matters with --state-path.",
                    place.path
                );
                limitations.push(Limitation::new("content_root_too_broad", message));
            } else if !kept.contains(&place) {
                kept.push(place);
            }
        }
        kept
    };
    let given = options.state_paths.iter().map(|path| host::absolute(path, here));
    let arguments = [&options.arguments].into_iter().chain(options.also.iter().map(|own| &own.arguments));
    let opened = arguments.zip(applications.iter()).flat_map(|(words, application)| {
        words.iter().filter_map(|word| path_in_argument(word, &application.working_directory))
    });
    let served = options.hosting.iter().flat_map(|own| &own.services).map(|own| format!("/{}", own.folder()));
    let selected_paths = narrow(given.chain(opened).chain(served).collect());
    let state_directories = narrow(named);

    // In the order in which they get the budgets.
    let mut wanted = Vec::new();
    for Spelling { physical, .. } in &selected_paths {
        wanted.push(physical.clone());
        if !from_text(physical).is_dir() {
            // A database's newest rows may be only in its log.
            wanted.extend(["-wal", "-journal"].map(|log| format!("{physical}{log}")));
        }
    }
    let dconf = [paths::join(&host.home, DCONF_DATABASE), paths::join(&xdg[0], "dconf/user")];
    wanted.extend(narrow(dconf.into()).into_iter().chain(state_directories.clone()).map(|place| place.physical));
    let content_roots = distinct(wanted);

    let outside = content_roots.iter().filter(|root| !paths::is_within(root, &host.physical_home)).cloned();
    let excluded = [&options.output].into_iter().chain(&options.excluded);
    State {
        roots: [host.physical_home.clone()].into_iter().chain(paths::outermost(outside)).collect(),
        excluded_paths: distinct(excluded.map(|path| host::physical(&host::absolute(path, here)))),
        content_roots,
        state_directories,
        selected_paths,
        ..State::default()
    }
}

fn distinct(all: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    all.into_iter().filter(|path| seen.insert(path.clone())).collect()
}

fn path_in_argument(word: &str, working_directory: &str) -> Option<String> {
    if let Some(rest) = word.strip_prefix("file://") {
        let encoded = Some(rest.strip_prefix("localhost").unwrap_or(rest)).filter(|path| path.starts_with('/'))?;
        let bytes: Vec<u8> = percent_encoding::percent_decode_str(encoded).collect();
        return (!bytes.contains(&0)).then(|| host::absolute(&to_text(OsStr::from_bytes(&bytes)), "/"));
    }
    let path = host::absolute(word, working_directory);
    (word.starts_with('/') || !word.is_empty() && host::exists(&path)).then_some(path)
}
