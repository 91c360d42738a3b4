//! Renders a plan as an agentenv bundle.

use crate::BundleFile;
use crate::assemble::Rendered;
use crate::heading::Heading;
use crate::logs::private_files;
use crate::manifest::{Manifest, SEED_HOME};
use crate::plan::{Plan, reading_seconds};
use crate::privacy::replace_home;
use crate::templates::{self, shell_word};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths;
use deskcap_core::roles::DCONF_DATABASE;
use deskcap_core::task::Task;
use serde_json::json;

/// agentenv's own ten minutes end a slow agent with no score.
const AGENT_SECONDS: u32 = 1800;
/// Capitalised names that the class module uses itself.
const TAKEN_NAMES: [&str; 10] =
    ["Any", "BaseModel", "DataPart", "False", "None", "Path", "RuntimeError", "SecretStr", "Settings", "True"];

pub fn render(plan: &Plan) -> Result<Rendered> {
    let (manifest, name) = (&plan.manifest, &plan.manifest.name);
    let in_env = |file: &str| paths::join(&manifest.files_root, file);
    let module = format!("{}_app.py", name.replace('-', "_"));
    let context = json!({
        "bundle": manifest,
        "module": module,
        "reading_seconds": plan.tasks.iter().map(reading_seconds).max().unwrap_or(0),
        "has_services": !manifest.services.is_empty(),
        "reads_live_state": plan.tasks.iter().any(Task::reads_live_state),
        "class": class_name(name),
        "launch_script": launch_script(manifest),
        "private_files": private_files(manifest),
        "owns_dconf": manifest.owned_paths.iter().any(|path| paths::is_within(DCONF_DATABASE, path)),
    });

    let mut files = Vec::new();
    for (file, template) in [(module.as_str(), "app.py"), ("env.toml", "env.toml"), ("SKILL.md", "SKILL.md")] {
        files.push(BundleFile::new(in_env(file), templates::render(template, &context)?));
    }
    // The computer gets the seed's list alone: the manifest holds the tasks, which its agent must not find.
    files.push(BundleFile::json(in_env("seed.json"), &manifest.seed)?);
    files.push(BundleFile::json("tasks/smoke.json", &[json!({"id": "deploy", "type": "deploy_env", "env_id": name})])?);
    for (task, whole) in manifest.tasks.iter().zip(&plan.tasks) {
        files.extend(task_files(name, &Heading::of(task)?, task.get(), reading_seconds(whole))?);
    }
    Ok(Rendered { files, twins: Vec::new() })
}

/// The agent's steps, the verifier and the eval. None is under `envs/`, which is copied to the agent's computer.
fn task_files(environment: &str, heading: &Heading, task: &str, reading_seconds: u64) -> Result<[BundleFile; 3]> {
    let Heading { name, prompt } = heading;
    let verifier = format!("{name}-check");
    let steps = json!([
        {"id": "deploy", "type": "deploy_env", "env_id": environment},
        {"id": "agent", "type": "deploy_agent", "env_ids": [environment]},
        {"id": "skills", "type": "add_skills", "env_ids": [environment]},
        {"id": "record", "type": "start_computer_recording", "env_id": environment, "name": name,
         "depends_on": ["deploy"]},
        {"id": "solve", "type": "prompt_agent", "prompt": prompt, "timeout_seconds": AGENT_SECONDS,
         "depends_on": ["skills", "record"]},
        {"id": "grade", "type": "env_outcome_verifier", "env_id": environment, "file_artifact_id": verifier,
         "verifier_id": name, "depends_on": ["solve"]},
        {"id": "stop-recording", "type": "end_computer_recording", "name": name, "depends_on": ["solve"]},
    ]);
    let context = json!({"environment": environment, "task": task, "reading_seconds": reading_seconds});
    let script = templates::render("verify.py", &context)?;
    Ok([
        BundleFile::json(format!("tasks/{name}.json"), &steps)?,
        BundleFile::new(format!("artifacts/{verifier}/verify.py"), script),
        BundleFile::new(format!("evals/{name}.toml"), templates::render("eval.toml", heading)?),
    ])
}

fn class_name(name: &str) -> String {
    let capitalised: String = name.split('-').map(|word| word[..1].to_uppercase() + &word[1..]).collect();
    let is_taken = TAKEN_NAMES.contains(&capitalised.as_str()) || capitalised.chars().all(|c| !c.is_lowercase());
    if is_taken { capitalised + "App" } else { capitalised }
}

/// agentenv starts a command in its own folder, which an open or save dialog would then show.
fn launch_script(manifest: &Manifest) -> String {
    // No argument can hold this mark: a NUL in a path's text is always followed by two hex digits.
    const MARK: &str = "\0home";
    let word = |text: &String| {
        let marked = replace_home(text, SEED_HOME, MARK).unwrap_or_else(|| text.clone());
        let pieces = marked
            .split(MARK)
            .map(|piece| if piece.is_empty() && marked.contains(MARK) { String::new() } else { shell_word(piece) });
        pieces.collect::<Vec<_>>().join("\"$HOME\"")
    };
    let start = |command: &[String], folder: &String| {
        format!(
            "cd {} 2>/dev/null || cd; exec {}",
            word(folder),
            command.iter().map(word).collect::<Vec<_>>().join(" ")
        )
    };
    let open = manifest.also.iter().filter(|own| own.open);
    let beside: String = open.map(|own| format!("({}) & ", start(&own.command, &own.working_directory))).collect();
    beside + &start(&manifest.launch.command, &manifest.launch.working_directory)
}

/// agentenv derives ids from the bundle's own path, and refuses other characters in it.
pub fn check_location(absolute: &str) -> Result<()> {
    match absolute.chars().find(|&c| !c.is_alphanumeric() && !" /._-~@()+,&".contains(c)) {
        Some(c) => {
            let message = format!("agentenv cannot load a bundle from a path that holds {c:?}");
            Err(Error::new(Code::OutputPath, message, "Use letters, digits, spaces and . _ - ~ @ ( ) + , & only."))
        }
        None => Ok(()),
    }
}
