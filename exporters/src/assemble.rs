//! What every bundle holds around its target's own files: the plan's files, the manifest and the README.

use crate::heading::Heading;
use crate::plan::{Plan, Target};
use crate::privacy::{Identity, search};
use crate::{Bundle, BundleFile, Twin, demonstration, manifest, templates};
use deskcap_core::error::Result;
use deskcap_core::paths;
use deskcap_readers::Input;
use serde_json::json;

/// What a target adds to a bundle.
pub struct Rendered {
    pub files: Vec<BundleFile>,
    pub twins: Vec<Twin>,
}

pub fn bundle(plan: Plan, target: Target, rendered: Rendered) -> Result<Bundle> {
    let Plan {
        mut manifest,
        tasks: whole,
        files: own_files,
        solutions,
        results,
        consent,
        withheld_copies,
        identity,
        mut report,
        ..
    } = plan;
    let Rendered { mut files, twins } = rendered;
    let tasks: Vec<Heading> = manifest.tasks.iter().map(|task| Heading::of(task)).collect::<Result<_>>()?;
    for (task, recording) in whole.iter().filter_map(|task| Some((task, solutions.get(&task.name)?))) {
        let folder = demonstration::folder(target, &task.name);
        files.extend(demonstration::files(task, recording)?.into_iter().map(|file| file.moved_into(&folder)));
        manifest.demonstrations.insert(task.name.clone(), folder);
    }
    for (task, results) in results {
        for ((mut result, own), number) in results.into_iter().zip(1..) {
            result.folder = demonstration::result_folder(target, &task, number);
            files.extend(own.into_iter().map(|file| file.moved_into(&result.folder)));
            manifest.results.entry(task.clone()).or_default().push(result);
        }
    }
    let in_env = |file: &str| paths::join(&manifest.files_root, file);
    for list in [&mut report.scrubbed_files, &mut report.recompressed_files] {
        list.iter_mut().for_each(|file| *file = in_env(file));
    }
    files.extend(own_files.into_iter().map(|file| file.moved_into(&manifest.files_root)));
    files.push(BundleFile::json(manifest::FILE, &manifest)?);
    files.extend(consent.map(|bytes| BundleFile::new("consent.json", bytes)));

    let is_binary = |file: &BundleFile| manifest.runtimes.iter().any(|runtime| in_env(&runtime.file) == file.path);
    let holds_host = |file: &&BundleFile| {
        if is_binary(file) { identity.holds_home(&file.bytes) } else { holds(&identity, file, &files) }
    };
    let unscrubbed: Vec<String> = files.iter().filter(holds_host).map(|file| file.path.clone()).collect();
    let also = twins.iter().filter(|twin| unscrubbed.contains(&twin.original)).map(|twin| &twin.path);
    report.unscrubbed_files = unscrubbed.iter().chain(also).cloned().collect();
    report.unscrubbed_files.sort();
    let context = json!({"bundle": manifest, "tasks": tasks, "report": report, "harbor": target == Target::Harbor});
    let readme = BundleFile::new("README.md", templates::render("README.md", &context)?);
    report.unscrubbed_files.extend(holds(&identity, &readme, &[]).then(|| readme.path.clone()));
    files.push(readme);

    files.sort_by(|a, b| a.path.cmp(&b.path));
    let written = files.iter().map(|file| &file.path).chain(twins.iter().map(|twin| &twin.path));
    report.written_files = written.cloned().collect();
    report.written_files.sort();
    Ok(Bundle { files, twins, withheld_copies, report })
}

/// Whether the file's name or content, at any depth, still tells of the capture host.
fn holds(identity: &Identity, file: &BundleFile, all: &[BundleFile]) -> bool {
    use deskcap_core::reader::Companion;
    let companion = |suffix: &str| {
        let beside = all.iter().find(|other| other.path.strip_suffix(suffix) == Some(&file.path));
        beside.map_or(Companion::Absent, |other| Companion::Present(other.bytes.clone()))
    };
    let mut found = identity.is_in(file.path.as_bytes());
    search(Input { name: &file.path, bytes: &file.bytes, companion: &companion }, &mut |bytes| {
        found = found || identity.is_in(bytes)
    });
    found
}
