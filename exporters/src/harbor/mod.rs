//! Renders Harbor tasks. Each has three containers: the agent's, the desktop, and the verifier.

mod collected;
mod solution;

pub use collected::{Collected, Ending, collect};

use crate::assemble::Rendered;
use crate::heading::Heading;
use crate::image::{INSTALL_FOLDER, INSTALLED, Recipe, Role};
use crate::manifest::{self, Manifest};
use crate::plan::{Plan, Reward, reading_seconds};
use crate::{BundleFile, Twin, templates};
use deskcap_core::demonstration::Demonstration;
use deskcap_core::error::Result;
use deskcap_core::paths::join;
use deskcap_core::task::Task;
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

pub struct HarborTask<'a> {
    pub manifest: &'a Manifest,
    pub recipe: &'a Recipe,
    pub task: &'a Task,
    pub solution: Option<&'a Demonstration>,
    pub reward: Reward,
}

impl HarborTask<'_> {
    /// Its files by their paths from its folder, and the twins that it needs of its bundle's.
    pub fn render(&self) -> Result<(Vec<BundleFile>, Vec<Twin>)> {
        let Self { manifest, recipe, task, solution, reward } = *self;
        // The desktop's manifest holds no task, and nothing that leads to one.
        let (tasks, demonstrations, results) = Default::default();
        let served = Manifest {
            files_root: "files".into(),
            base_image: Some(recipe.base.clone()),
            tasks,
            demonstrations,
            results,
            ..manifest.clone()
        };
        let reading_seconds = reading_seconds(task);
        let context = json!({
            "bundle": served, "also": manifest.also, "task": Heading { name: task.name.clone(), prompt: task.prompt.clone() },
            "installed": INSTALLED, "install_folder": INSTALL_FOLDER, "reading_seconds": reading_seconds, "reward": reward,
        });
        let instruction = templates::render("harbor/instruction.md", &context)?;
        let mut files = vec![
            BundleFile { executable: false, ..BundleFile::new("instruction.md", instruction) },
            BundleFile::new("tests/task.json", format!("{}\n", task.source)),
            BundleFile::json(format!("{DESKTOP}/bundle/{}", manifest::FILE), &served)?,
        ];
        for (file, template) in TEMPLATED {
            files.push(BundleFile::new(file, templates::render(template, &context)?));
        }
        if let Some(shown) = solution {
            files.extend(solution::files(&shown.steps)?);
        }
        if reading_seconds > 0 {
            files.push(BundleFile::new(
                "tests/docker-compose.yaml",
                templates::render("harbor/verifier.yaml", &context)?,
            ));
            files.extend(recipe.install_files()?.into_iter().map(|file| file.moved_into("tests")));
        }
        // A solution's clicks fit only a screen of the size on which they were made.
        let screen = solution.map(|own| (own.width, own.height));
        files.extend(recipe.context(Role::Sidecar { screen })?.into_iter().map(|file| file.moved_into(DESKTOP)));

        let twin =
            |folder: &str, file: &str| Twin { path: join(folder, file), original: join(&manifest.files_root, file) };
        let binaries =
            manifest.runtimes.iter().flat_map(|runtime| [DESKTOP, "tests"].map(|to| twin(to, &runtime.file)));
        let seed_folder = format!("{DESKTOP}/bundle/{}", served.files_root);
        // Seed files with the same content may be stored as one.
        let seed: std::collections::BTreeSet<&String> = manifest.seed.files.iter().map(|file| &file.file).collect();
        Ok((files, binaries.chain(seed.into_iter().map(|file| twin(&seed_folder, file))).collect()))
    }
}

pub(crate) fn render(plan: &Plan) -> Result<Rendered> {
    let recipe = Recipe::of_plan(&plan.manifest, &plan.files)?;
    let (mut files, mut twins) = (Vec::new(), Vec::new());
    for task in &plan.tasks {
        let solution = plan.solutions.get(&task.name).map(|own| &own.demonstration);
        let (own, links) =
            HarborTask { manifest: &plan.manifest, recipe: &recipe, task, solution, reward: plan.reward }.render()?;
        files.extend(own.into_iter().map(|file| file.moved_into(&task.name)));
        twins.extend(links.into_iter().map(|twin| Twin { path: join(&task.name, &twin.path), ..twin }));
    }
    Ok(Rendered { files, twins })
}
