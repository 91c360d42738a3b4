//! From a desktop entry or a program's name to the command that will run.

use super::Target;
use crate::host;
use deskcap_core::capture::{Application, Executable, entry, places};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::{self, from_text};
use deskcap_core::text::nearest;
use std::io::{self, Read};

const MAX_ENTRY_BYTES: u64 = 1 << 20;

/// The application, and the file that its command's first word names.
pub fn find(target: &Target, arguments: &[String], home: &str, here: &str) -> Result<(Application, String)> {
    let (desktop_entry, mut command, working_directory) = match target {
        Target::Executable(program) => (None, [std::slice::from_ref(program), arguments].concat(), here.to_owned()),
        Target::DesktopEntry(name) => {
            let (id, path) = find_entry(name, home)?;
            let expanded = entry::expand(&id, &path, &read_entry(&path)?, arguments)?;
            let folder = host::absolute(expanded.working_directory.as_deref().unwrap_or(home), home);
            if !from_text(&folder).is_dir() {
                let message = format!("the desktop entry {path} runs in {folder}, which is not a folder");
                return Err(Error::new(Code::DesktopEntryInvalid, message, "Create it, or mend the entry's Path."));
            }
            (Some(expanded.entry), expanded.command, folder)
        }
    };
    let program_index = entry::program_index(&command);
    let launcher = find_program(&command[0], None, &working_directory)?;
    let path = find_program(&command[program_index], entry::assigned(&command, "PATH"), &working_directory)?;
    if command[program_index].contains('/') {
        command[program_index] = path.clone();
    }
    let executable = Executable { resolved: host::physical(&path), path };
    let found =
        Application { desktop_entry, command, program_index, working_directory, executable, ..Default::default() };
    Ok((found, launcher))
}

/// The entry's id, and its file with links followed.
fn find_entry(name: &str, home: &str) -> Result<(String, String)> {
    let not_found = |message: String, next_step: &str| Error::new(Code::DesktopEntryNotFound, message, next_step);
    if name.contains('/') {
        if !name.starts_with('/') || !from_text(name).is_file() {
            let message = format!("{name} is not the absolute path of a desktop entry");
            return Err(not_found(message, "Give the entry's id, or its whole path."));
        }
        let file = paths::file_name(name);
        return Ok((file.strip_suffix(".desktop").unwrap_or(file).to_owned(), host::physical(name)));
    }
    let [_, data_home, ..] = places::xdg_folders(home, host::variable);
    let shared = host::variable("XDG_DATA_DIRS").unwrap_or_else(|| "/usr/local/share:/usr/share".to_owned());
    let bases = [data_home.as_str()].into_iter().chain(shared.split(':').filter(|base| base.starts_with('/')));
    let folders: Vec<String> = bases.map(|base| paths::join(base, "applications")).collect();
    let installed: Vec<(String, String)> = folders.iter().flat_map(|folder| entries_in(folder, "", 4)).collect();
    // An id can itself end in `.desktop`.
    let mut ids = [name].into_iter().chain(name.strip_suffix(".desktop"));
    if let Some((id, path)) = ids.find_map(|wanted| installed.iter().find(|(id, _)| id == wanted)) {
        return Ok((id.clone(), host::physical(path)));
    }
    let ids = || installed.iter().map(|(id, _)| id.as_str());
    let stem = name.trim_end_matches(".desktop").to_lowercase();
    let containing = ids().filter(|id| id.to_lowercase().contains(&stem));
    let by_last_part = || {
        let meant = nearest(&stem, ids().filter_map(|id| id.rsplit('.').next()))?;
        ids().find(|id| id.rsplit('.').next() == Some(meant))
    };
    let next_step = match containing.min_by_key(|id| id.len()).or_else(by_last_part).or_else(|| nearest(&stem, ids())) {
        Some(id) => format!("The closest installed id is {id}."),
        None => "Install the application. Its id is the name of its .desktop file.".to_owned(),
    };
    Err(not_found(format!("there is no desktop entry {name:?} in {}", folders.join(", ")), &next_step))
}

const SYSTEM_FOLDERS: [&str; 2] = ["/usr/local/share/applications", "/usr/share/applications"];

fn system_entries() -> impl Iterator<Item = (String, String)> {
    SYSTEM_FOLDERS.into_iter().flat_map(|folder| entries_in(folder, "", 4))
}

/// The ids of the system's entries.
pub fn installed_entries() -> Vec<String> {
    system_entries().map(|own| own.0).collect()
}

/// The system's terminals.
pub fn installed_terminals() -> Vec<Application> {
    let likely =
        system_entries().filter(|(_, path)| read_entry(path).is_ok_and(|text| text.contains("TerminalEmulator")));
    let found = likely.filter_map(|(id, _)| find(&Target::DesktopEntry(id), &[], "/", "/").ok()).map(|own| own.0);
    found.filter(|own| own.desktop_entry.as_ref().is_some_and(|entry| entry.is_terminal())).collect()
}

/// The id and path of each entry in `folder`. That of `kde/pen.desktop` is `kde-pen`.
fn entries_in(folder: &str, prefix: &str, depth: u8) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for name in host::names_in(folder) {
        let path = paths::join(folder, &name);
        match name.strip_suffix(".desktop") {
            Some(id) if from_text(&path).is_file() => found.push((format!("{prefix}{id}"), path)),
            _ if depth > 0 => found.extend(entries_in(&path, &format!("{prefix}{name}-"), depth - 1)),
            _ => {}
        }
    }
    found
}

fn read_entry(path: &str) -> Result<String> {
    let read = || -> io::Result<String> {
        let mut bytes = Vec::new();
        std::fs::File::open(from_text(path))?.take(MAX_ENTRY_BYTES).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    read().map_err(|error| Error::io(format_args!("read {path}"), error).with_code(Code::DesktopEntryInvalid))
}

/// Finds `program` as a launch from `folder` would: on the command's own `PATH` if it sets one.
fn find_program(program: &str, own_path: Option<&str>, folder: &str) -> Result<String> {
    let not_found = |message: String| {
        Error::new(Code::ProgramNotFound, message, "Install the application, or give the path of its program.")
    };
    if program.contains('/') {
        let path = host::absolute(program, folder);
        return if host::is_executable(&path) {
            Ok(path)
        } else {
            Err(not_found(format!("{path} is no executable file")))
        };
    }
    let search = own_path.map_or_else(host::search_path, str::to_owned);
    let mut places = search.split(':').map(|place| (place, host::absolute(&paths::join(place, program), folder)));
    match places.find(|(_, path)| host::is_executable(path)) {
        Some((place, path)) if own_path.is_some() || place.starts_with('/') => Ok(path),
        Some((place, path)) => Err(Error::new(
            Code::ProgramOnRelativePath,
            format!("{program} is found through the relative PATH entry {place:?}, which an exported computer lacks"),
            format!("Pass --executable {path}, or take that entry out of PATH."),
        )),
        None => Err(not_found(format!("there is no program {program:?} on the PATH {search}"))),
    }
}
