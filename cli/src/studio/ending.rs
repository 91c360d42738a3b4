//! What the studio says as it ends: where the work is, and the command that goes on from it.

use super::protocol::{Outcome, Phase};
use super::state::Studio;

use crate::output::shell_word;
use deskcap_core::capture::RECORD_FILE;
use deskcap_core::error::{Error, Result};
use deskcap_core::paths::to_text;
use deskcap_exporters::{DownloadInstall, Options};
use std::path::Path;

const INSTALL_FILE: &str = "install.json";

pub struct Ending {
    pub lines: Vec<String>,
    pub is_proven: bool,
}

pub fn ending(studio: &Studio) -> Ending {
    let (capture, folder) = (&studio.take.capture, &studio.settings.folder);
    let mut options = studio.take.options.clone();
    studio.settings.spec.inform(studio.take.is_in_container, &mut options);
    let file = studio
        .take
        .tasks
        .first()
        .and_then(|own| own.file.as_ref())
        .map_or_else(|| studio.unused("task.json"), |own| folder.join(own));
    let (word, task, flags) = (shell_word(capture), shell_word(file), checkpoint_flags(&options));
    studio.read(|view| {
        let is_proven = view
            .outcome
            .as_ref()
            .is_some_and(|own| own.obstacle.is_none() && own.proofs.iter().all(|proof| proof.is_proven));
        let kept = format!("The demonstration is kept in {}. To go on:", to_text(capture));
        let mut lines = match &view.outcome {
            Some(Outcome { bundle, report, .. }) => vec![
                format!("The bundle, {}proven: {bundle}", if is_proven { "" } else { "not " }),
                format!("Its report: {report}"),
            ],
            None if view.phase == Phase::Review => {
                let bundle = shell_word(studio.unused("bundle"));
                let export = format!("  deskcap export {word} {bundle} --task {task} --synthetic-seed{flags}");
                match install_flags(&options, folder) {
                    Ok(install) => vec![kept, export + &install],
                    Err(error) => vec![kept, export, format!("It also needs --download-install, but: {error}")],
                }
            }
            None if !capture.as_os_str().is_empty() && capture.join(RECORD_FILE).exists() => {
                vec![kept, format!("  deskcap draft {word} --prompt TEXT --task-out {task}{flags}")]
            }
            None => vec!["Nothing had been demonstrated.".into()],
        };
        if studio.lock.is_some() {
            lines.push(format!("To go on in the studio, start it as before with --output {}.", shell_word(folder)));
        }
        Ending { lines, is_proven }
    })
}

fn flag(name: &str, value: impl AsRef<Path>) -> String {
    format!(" --{name} {}", shell_word(value))
}

fn checkpoint_flags(options: &Options) -> String {
    let (from, to) = options.withholding.window.clone().unzip();
    let named = [
        ("seed-checkpoint", &options.seed_checkpoint),
        ("end-checkpoint", &options.end_checkpoint),
        ("withhold-from", &from),
        ("withhold-to", &to),
    ];
    named.into_iter().filter_map(|(name, checkpoint)| Some(flag(name, checkpoint.as_ref()?))).collect()
}

/// What a container's install tells an export. A download is described in a file, which this writes into `folder`.
fn install_flags(options: &Options, folder: &Path) -> Result<String> {
    let mut flags: String = options.extra_packages.iter().map(|package| flag("extra-package", package)).collect();
    flags.extend(options.package_url.iter().map(|url| flag("package-url", url)));
    if let Some(DownloadInstall::Given(described)) = &options.download_install {
        let file = folder.join(INSTALL_FILE);
        let json = serde_json::to_string_pretty(described).map_err(|error| Error::internal(error.to_string()))?;
        deskcap_computer::write_whole(&file, json + "\n")?;
        flags += &flag("download-install", file);
    }
    Ok(flags)
}

#[cfg(test)]
mod tests {
    use super::*;
    use deskcap_exporters::image::Request;
    use serde_json::{Value, json};

    fn words(install: Value, folder: &Path) -> Vec<String> {
        let mut options = Options::default();
        serde_json::from_value::<Request>(install).unwrap().inform("pen", &mut options);
        shlex::split(&install_flags(&options, folder).unwrap()).unwrap()
    }

    #[test]
    fn the_printed_export_declares_the_install_that_ran() {
        let folder = tempfile::Builder::new().prefix("my work").tempdir().unwrap();
        let (url, sha256) = ("https://example.com/pen?a=1&b=2", "0".repeat(64));
        let deb = json!({"kind": "package_file", "url": url, "sha256": sha256, "dependencies": ["ink"]});
        assert_eq!(words(deb, folder.path()), ["--extra-package", "ink", "--package-url", url]);

        let tarball = json!({"kind": "tarball", "url": url, "sha256": sha256, "program": "bin/pen"});
        let file = folder.path().join(INSTALL_FILE);
        assert_eq!(words(tarball, folder.path()), ["--download-install", file.to_str().unwrap()]);
        let described: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        let fields = ["kind", "desktop_entry", "url", "program"].map(|name| described[name].as_str().unwrap());
        assert_eq!(fields, ["tarball", "pen", url, "bin/pen"]);
    }
}
