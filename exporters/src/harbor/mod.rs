//! Renders a plan as Harbor tasks. Each has three containers: the agent's, the desktop, and the verifier.

mod collected;
mod solution;

pub use collected::{Collected, collect};

use crate::assemble::Rendered;
use crate::heading::Heading;
use crate::image::{INSTALL_FOLDER, INSTALLED, Recipe, Role};
use crate::manifest::{self, Manifest};
use crate::plan::Plan;
use crate::{BundleFile, Twin, templates};
use deskcap_core::error::Result;
use deskcap_core::paths::join;
use serde_json::json;

/// The files of a task that come from a template alone.
const TEMPLATED: [(&str, &str); 5] = [
    ("task.toml", "harbor/task.toml"),
    ("environment/Dockerfile", "harbor/agent.Dockerfile"),
    ("environment/docker-compose.yaml", "harbor/docker-compose.yaml"),
    ("tests/Dockerfile", "harbor/verifier.Dockerfile"),
    ("tests/test.sh", "harbor/test.sh"),
];
const DESKTOP: &str = "environment/desktop";

pub fn render(plan: &Plan) -> Result<Rendered> {
    let manifest = &plan.manifest;
    let recipe = Recipe::of_plan(manifest, &plan.files)?;
    // The desktop's manifest is the same for every task, and holds none.
    let served = Manifest { files_root: "files".into(), tasks: Vec::new(), ..manifest.clone() };
    // A solution's clicks fit only a screen of the size on which they were made.
    let screen = plan.solutions.values().next().map(|own| (own.demonstration.width, own.demonstration.height));
    let (mut files, mut twins) = (Vec::new(), Vec::new());
    for (task, reading_seconds) in manifest.tasks.iter().zip(&plan.reading_seconds) {
        let heading = Heading::of(task)?;
        let context = json!({"bundle": manifest, "task": heading, "installed": INSTALLED, "install_folder": INSTALL_FOLDER, "reading_seconds": reading_seconds});
        let mut own = vec![
            BundleFile {
                executable: false,
                ..BundleFile::new("instruction.md", templates::render("harbor/instruction.md", &context)?)
            },
            BundleFile::new("tests/task.json", format!("{}\n", task.get())),
            BundleFile::json(format!("{DESKTOP}/bundle/{}", manifest::FILE), &served)?,
        ];
        for (file, template) in TEMPLATED {
            own.push(BundleFile::new(file, templates::render(template, &context)?));
        }
        if let Some(recording) = plan.solutions.get(&heading.name) {
            own.extend(solution::files(&recording.demonstration.steps)?);
        }
        if *reading_seconds > 0 {
            own.push(BundleFile::new(
                "tests/docker-compose.yaml",
                templates::render("harbor/verifier.yaml", &context)?,
            ));
            own.extend(recipe.install_files()?.into_iter().map(|file| file.moved_into("tests")));
        }
        own.extend(recipe.context(Role::Sidecar { screen })?.into_iter().map(|file| file.moved_into(DESKTOP)));
        files.extend(own.into_iter().map(|file| file.moved_into(&heading.name)));

        let twin = |folder: &str, file: &str| Twin {
            path: format!("{}/{folder}/{file}", heading.name),
            original: join(&manifest.files_root, file),
        };
        twins.extend(manifest.runtimes.iter().flat_map(|runtime| [DESKTOP, "tests"].map(|to| twin(to, &runtime.file))));
        let seed_folder = format!("{DESKTOP}/bundle/{}", served.files_root);
        twins.extend(manifest.seed.files.iter().map(|file| twin(&seed_folder, &file.file)));
    }
    Ok(Rendered { files, twins })
}
