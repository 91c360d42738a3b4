//! What a sandbox needs to know of the host whose system it borrows.

use crate::wire::{Furnishing, Launch};
use deskcap_actors::capture::installed_terminals;
use deskcap_core::capture::Application;
use deskcap_core::paths;
use std::sync::LazyLock;

/// The first two numbers of a version.
fn version(text: &str) -> Vec<u32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|own| own.parse().ok()).take(2).collect()
}

pub fn can_size_folders() -> bool {
    static ANSWER: LazyLock<bool> = LazyLock::new(|| {
        let printed = std::process::Command::new("bwrap").arg("--version").output();
        printed.is_ok_and(|own| version(&String::from_utf8_lossy(&own.stdout)) >= vec![0, 7])
    });
    *ANSWER
}

pub fn counts_processes_apart() -> bool {
    version(&rustix::system::uname().release().to_string_lossy()) >= vec![5, 14]
}

/// The ids and the words of the commands of the declared applications.
pub fn declared_names(furnishing: &Furnishing) -> Vec<String> {
    let words = furnishing.applications.iter().flat_map(|own| match &own.launch {
        Launch::Command { command, .. } => command.clone(),
        Launch::DesktopEntry { id, .. } => vec![id.clone()],
    });
    words.chain(furnishing.applications.iter().filter_map(|own| own.desktop_entry.clone())).collect()
}

/// The programs of the host's terminals, unless one is declared. A container would not have them.
pub fn undeclared_terminals(declared: &[String]) -> Vec<String> {
    static ALL: LazyLock<Vec<Application>> = LazyLock::new(installed_terminals);
    let is_declared = |own: &Application| {
        let names = own.launch_names();
        declared
            .iter()
            .flat_map(|word| word.split(' '))
            .any(|word| names.iter().any(|name| name == paths::file_name(word)))
    };
    // One terminal's entry may start another's program, or a launcher that has other uses.
    let is_terminal_itself = |own: &&Application| own.command.len() == 1;
    let hides = !declared.is_empty() && !ALL.iter().any(is_declared);
    ALL.iter().filter(|_| hides).filter(is_terminal_itself).map(|own| own.executable.resolved.clone()).collect()
}
