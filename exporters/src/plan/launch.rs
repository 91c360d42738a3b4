//! How the bundle starts the application, and knows its window.

use super::snapshot::{Seeder, Snapshot};
use super::{Notes, owned};
use crate::manifest::{Further, Launch, SEED_HOME};
use crate::privacy::find_secret;
use deskcap_core::capture::{Application, Capture, WindowClass};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::companion_owner;
use deskcap_core::paths;
use deskcap_core::roles::Role;
use deskcap_core::transient::is_backup;

const NO_SANDBOX: &str = "--no-sandbox";

pub fn window(record: &Capture) -> Result<WindowClass> {
    record.session.window_match.clone().ok_or_else(|| {
        let message = "the capture saw no window of the application, so a bundle could not tell when it is ready";
        Error::new(Code::NoWindow, message, "Capture again, and wait for `window opened` before you stop.")
    })
}

pub fn plan(seeder: &Seeder<'_>, seed: &Snapshot, seed_at: usize, window: WindowClass, notes: &mut Notes) -> Launch {
    let (capture, application) = (seeder.capture, &seeder.capture.record.application);
    let (mut command, working_directory) = shipped(seeder, application);
    if application.electron {
        notes.add(
            "electron_sandbox",
            "Chromium's sandbox is off (--no-sandbox), as a container grants it no user namespace.",
        );
    }
    let record = &capture.record;
    let others = record
        .also
        .iter()
        .flat_map(|own| &own.application.command)
        .chain(record.services.iter().flat_map(|own| &own.command));
    if let Some(kind) =
        find_secret(command.iter().chain(others).map(|word| format!("{word} ")).collect::<String>().as_bytes())
    {
        notes.add("command_secret", format!("The captured command holds {kind}, and the bundle holds that command."));
    }

    let is_log = |path: &str| companion_owner(path).is_some_and(|owner| capture.files.contains_key(owner));
    let is_document =
        |path: &&String| owned::role(capture, path) == Role::Document && !is_log(path) && !is_backup(path);
    let documents: Vec<String> =
        seed.files.keys().filter(is_document).map(|path| paths::join(SEED_HOME, path)).collect();
    let names_document = |word: &String| {
        let word = word.rsplit_once('=').filter(|_| word.starts_with('-')).map_or(word.as_str(), |(_, value)| value);
        let path = word
            .strip_prefix("file://")
            .map_or(word.into(), |url| percent_encoding::percent_decode_str(url).decode_utf8_lossy());
        let path = if path.starts_with('/') {
            path.into_owned()
        } else {
            paths::join(&working_directory, path.trim_start_matches("./"))
        };
        let is_users = paths::below(&path, SEED_HOME).is_some_and(|rest| !rest.is_empty() && !paths::is_hidden(rest));
        documents.contains(&path)
            || is_users && (path == word || documents.iter().any(|document| paths::is_within(document, &path)))
    };
    // Recorded steps that begin at the launch were made on what this very command shows.
    let recording = capture.recording().ok().flatten().map(|own| own.demonstration);
    let seed_name = &record.state.checkpoints[seed_at].name;
    let is_as_launched = recording
        .is_some_and(|own| !own.steps.is_empty() && own.steps_before(seed_name) == 0 && !own.gaps.contains(&0));
    // Among several applications, or with a site, the author has said who opens what.
    if !documents.is_empty()
        && !is_as_launched
        && record.also.is_empty()
        && record.services.is_empty()
        && !command[application.program_index + 1..].iter().any(names_document)
    {
        let obstacle = match (&application.desktop_entry, documents.len()) {
            (None, _) => Some("there is no desktop entry to say that it takes a file"),
            (Some(entry), _) if !entry.takes_files() => Some("its desktop entry takes no file"),
            (_, 2..) => Some("the seed holds several"),
            _ => None,
        };
        match obstacle {
            Some(why) => {
                notes.add("document_not_opened", format!("The application starts with no document open, as {why}."))
            }
            None => command.extend(documents),
        }
    }
    Launch {
        command,
        working_directory,
        window,
        desktop_entry: application.desktop_entry.as_ref().map(|own| own.id.clone()),
    }
}

/// Its command and the folder that it runs in, as a bundle spells them.
fn shipped(seeder: &Seeder<'_>, application: &Application) -> (Vec<String>, String) {
    let mut command: Vec<String> = application.command.iter().map(|word| seeder.identity.scrub_homes(word)).collect();
    if application.electron && !command.iter().any(|word| word == NO_SANDBOX) {
        command.insert(application.program_index + 1, NO_SANDBOX.into());
    }
    (command, seeder.identity.scrub_homes(&application.working_directory))
}

pub fn further(seeder: &Seeder<'_>) -> Vec<Further> {
    let one = |own: &deskcap_core::capture::Further| {
        let (command, working_directory) = shipped(seeder, &own.application);
        let desktop_entry = own.application.desktop_entry.as_ref().map(|entry| entry.id.clone()).unwrap_or_default();
        Further {
            name: own.application.display_name().to_owned(),
            desktop_entry,
            command,
            working_directory,
            open: own.open,
        }
    };
    seeder.capture.record.also.iter().map(one).collect()
}
