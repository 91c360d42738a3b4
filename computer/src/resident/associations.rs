//! What opens each kind of file: the declared applications alone, whatever else the system has installed.

use super::RUNTIME;
use deskcap_actors::capture::installed_entries;
use deskcap_core::capture::DesktopEntry;
use std::collections::BTreeMap;
use std::{fs, io};

pub fn data_folder() -> String {
    format!("{RUNTIME}/share")
}

pub fn write(declared: &[DesktopEntry]) -> io::Result<()> {
    let folder = format!("{}/applications", data_folder());
    // There is none before the first launch.
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder)?;
    // An entry that comes earlier in the search path stands for all of its id.
    for id in installed_entries().into_iter().filter(|id| declared.iter().all(|own| own.id != *id)) {
        fs::write(format!("{folder}/{id}.desktop"), "[Desktop Entry]\nType=Application\nName=-\nHidden=true\n")?;
    }
    let mut openers: BTreeMap<&str, String> = BTreeMap::new();
    for entry in declared {
        for kind in entry.mime_types.iter().filter(|kind| !kind.contains(['\n', '=', '['])) {
            *openers.entry(kind).or_default() += &format!("{}.desktop;", entry.id);
        }
    }
    let lines: String = openers.iter().map(|(kind, ids)| format!("{kind}={ids}\n")).collect();
    fs::write(
        format!("{RUNTIME}/xdg/mimeapps.list"),
        format!("[Default Applications]\n{lines}[Added Associations]\n{lines}"),
    )
}
