//! Whether a stored proof still holds: it does until its task, its applications or deskcap change.

use crate::Bundle;
use deskcap_core::task::Task;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::LazyLock;
use xxhash_rust::xxh3::xxh3_128;

static OWN_BINARY: LazyLock<u128> = LazyLock::new(|| xxh3_128(&std::fs::read("/proc/self/exe").unwrap_or_default()));

/// As this host has them. A container's are fixed by its image, which is named after the bundle's install.
fn installed_versions(packages: &[String]) -> String {
    static KNOWN: Mutex<BTreeMap<Vec<String>, String>> = Mutex::new(BTreeMap::new());
    let ask = || {
        let names = packages.iter().filter_map(|own| own.split('/').next());
        let listed = std::process::Command::new("dpkg-query").args(["-W", "--", "dpkg"]).args(names).output();
        listed
            .map(|own| {
                String::from_utf8_lossy(&own.stdout).lines().filter(|line| !line.starts_with("dpkg\t")).collect()
            })
            .unwrap_or_default()
    };
    KNOWN.lock().entry(packages.to_vec()).or_insert_with(ask).clone()
}

pub fn made_with(bundle: &Bundle, task: &Task) -> String {
    let own = &bundle.manifest;
    let steps = bundle.recording(&task.name).ok().map(|recording| recording.demonstration.steps);
    let all = (
        &own.install,
        &own.launch,
        &own.also,
        &own.services,
        &own.seed,
        steps,
        installed_versions(&own.install.packages),
    );
    format!("{:032x}", xxh3_128(&serde_json::to_vec(&all).unwrap_or_default()) ^ *OWN_BINARY)
}

/// A proof that a fault left undecided is worth making again.
pub fn is_fresh(bundle: &Bundle, task: &Task) -> bool {
    bundle.stamp(task).is_some_and(|own| own.verdict != "undecided" && own.made_with == Some(made_with(bundle, task)))
}
