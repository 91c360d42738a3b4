//! Renders a plan as an agentenv bundle.

use crate::manifest::{self, Launch, SEED_HOME};
use crate::plan::Plan;
use crate::privacy::{Identity, replace_home, search};
use crate::templates::{self, shell_word};
use crate::{Bundle, BundleFile};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths;
use deskcap_core::roles::DCONF_DATABASE;
use deskcap_readers::Input;
use serde::{Deserialize, Serialize};
use serde_json::json;

/// Capitalised names that the class module uses itself.
const TAKEN_NAMES: [&str; 10] =
    ["Any", "BaseModel", "DataPart", "False", "None", "Path", "RuntimeError", "SecretStr", "Settings", "True"];

pub fn render(plan: Plan) -> Result<Bundle> {
    let Plan { mut manifest, files: own_files, consent, withheld_copies, identity, mut report } = plan;
    let name = manifest.name.clone();
    manifest.files_root = format!("envs/{name}");
    let in_env = |file: &str| paths::join(&manifest.files_root, file);
    for list in [&mut report.scrubbed_files, &mut report.recompressed_files] {
        list.iter_mut().for_each(|file| *file = in_env(file));
    }
    let module = format!("{}_app.py", name.replace('-', "_"));
    let mut context = json!({
        "bundle": manifest,
        "module": module,
        "class": class_name(&name),
        "launch_script": launch_script(&manifest.launch),
        "owns_dconf": manifest.owned_paths.iter().any(|path| paths::is_within(DCONF_DATABASE, path)),
    });

    let mut files: Vec<BundleFile> =
        own_files.into_iter().map(|file| BundleFile { path: in_env(&file.path), ..file }).collect();
    for (file, template) in [(module.as_str(), "app.py"), ("env.toml", "env.toml"), ("SKILL.md", "SKILL.md")] {
        files.push(BundleFile::new(in_env(file), templates::render(template, &context)?));
    }
    // The computer gets the seed's list alone: the manifest holds the tasks, which its agent must not find.
    files.push(json_file(&in_env("seed.json"), &manifest.seed)?);
    files.push(json_file("tasks/smoke.json", &[json!({"id": "deploy", "type": "deploy_env", "env_id": name})])?);
    let mut headings = Vec::new();
    for task in &manifest.tasks {
        let heading: Heading = serde_json::from_str(task.get()).map_err(|error| Error::internal(error.to_string()))?;
        files.extend(task_files(&name, &heading, task.get())?);
        headings.push(heading);
    }
    context["tasks"] = json!(headings);
    files.push(json_file(manifest::FILE, &manifest)?);
    files.extend(consent.map(|bytes| BundleFile::new("consent.json", bytes)));

    let is_binary = |file: &BundleFile| manifest.runtimes.iter().any(|runtime| in_env(&runtime.file) == file.path);
    let holds_host = |file: &&BundleFile| {
        if is_binary(file) { identity.holds_home(&file.bytes) } else { holds(&identity, file, &files) }
    };
    report.unscrubbed_files = files.iter().filter(holds_host).map(|file| file.path.clone()).collect();
    report.unscrubbed_files.sort();
    context["report"] = json!(report);
    let readme = BundleFile::new("README.md", templates::render("README.md", &context)?);
    report.unscrubbed_files.extend(holds(&identity, &readme, &[]).then(|| readme.path.clone()));
    files.push(readme);

    files.sort_by(|a, b| a.path.cmp(&b.path));
    report.written_files = files.iter().map(|file| file.path.clone()).collect();
    Ok(Bundle { files, withheld_copies, report })
}

/// What the agent is told of a task.
#[derive(Serialize, Deserialize)]
struct Heading {
    name: String,
    prompt: String,
}

/// The agent's steps, the verifier and the eval. None is under `envs/`, which is copied to the agent's computer.
fn task_files(environment: &str, heading: &Heading, task: &str) -> Result<[BundleFile; 3]> {
    let Heading { name, prompt } = heading;
    let verifier = format!("{name}-check");
    let steps = json!([
        {"id": "deploy", "type": "deploy_env", "env_id": environment},
        {"id": "agent", "type": "deploy_agent", "env_ids": [environment]},
        {"id": "skills", "type": "add_skills", "env_ids": [environment]},
        {"id": "record", "type": "start_computer_recording", "env_id": environment, "name": name,
         "depends_on": ["deploy"]},
        {"id": "solve", "type": "prompt_agent", "prompt": prompt, "depends_on": ["skills", "record"]},
        {"id": "grade", "type": "env_outcome_verifier", "env_id": environment, "file_artifact_id": verifier,
         "verifier_id": name, "depends_on": ["solve"]},
        {"id": "stop-recording", "type": "end_computer_recording", "name": name, "depends_on": ["solve"]},
    ]);
    let script = templates::render("verify.py", &json!({"environment": environment, "task": task}))?;
    Ok([
        json_file(&format!("tasks/{name}.json"), &steps)?,
        BundleFile::new(format!("artifacts/{verifier}/verify.py"), script),
        BundleFile::new(format!("evals/{name}.toml"), templates::render("eval.toml", heading)?),
    ])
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

fn json_file(path: &str, content: &impl Serialize) -> Result<BundleFile> {
    let text = serde_json::to_string_pretty(content).map_err(|error| Error::internal(error.to_string()))?;
    Ok(BundleFile::new(path, text + "\n"))
}

fn class_name(name: &str) -> String {
    let capitalised: String = name.split('-').map(|word| word[..1].to_uppercase() + &word[1..]).collect();
    let is_taken = TAKEN_NAMES.contains(&capitalised.as_str()) || capitalised.chars().all(|c| !c.is_lowercase());
    if is_taken { capitalised + "App" } else { capitalised }
}

/// agentenv starts a command in its own folder, which an open or save dialog would then show.
fn launch_script(launch: &Launch) -> String {
    // No argument can hold this mark: a NUL in a path's text is always followed by two hex digits.
    const MARK: &str = "\0home";
    let word = |text: &String| {
        let marked = replace_home(text, SEED_HOME, MARK).unwrap_or_else(|| text.clone());
        let pieces = marked
            .split(MARK)
            .map(|piece| if piece.is_empty() && marked.contains(MARK) { String::new() } else { shell_word(piece) });
        pieces.collect::<Vec<_>>().join("\"$HOME\"")
    };
    let command: Vec<String> = launch.command.iter().map(word).collect();
    format!("cd {} 2>/dev/null || cd; exec {}", word(&launch.working_directory), command.join(" "))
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
