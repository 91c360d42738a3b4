//! A task's source: a folder with its seed, and with `source.json`, which has its applications, its steps and its prompt.
//! Building it is a demonstration that nobody has to make.

use super::store::Store;
use super::{Entry, Making, Variation, find_folders};
use crate::authoring::{Answer, Author, prove};
use crate::driver::Object;
use crate::driver::arguments::invalid;
use crate::parallel::side_by_side;
use crate::wire::Area;
use crate::{Also, Bundle, Call, Episode, Request, Source, Spec, keys};
use deskcap_core::error::{Code, Error, OrLog, Result};
use deskcap_core::paths::to_text;
use deskcap_core::service::Service;
use deskcap_core::task::Check;
use deskcap_exporters::{Options, Wording, image};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const FILE: &str = "source.json";
const SEED: &str = "seed";
/// As a person would, it looks before it goes on.
const QUIET: Duration = Duration::from_millis(400);
const FIRST_QUIET: Duration = Duration::from_millis(1500);
const STILL_LIMIT: Duration = Duration::from_secs(20);
const SEARCH_LIMIT: Duration = Duration::from_secs(60);
const TREE_NODES: usize = 5000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SourceFile {
    prompt: String,
    desktop_entry: String,
    #[serde(default)]
    arguments: Vec<String>,
    install: Option<Box<image::Request>>,
    #[serde(default)]
    also: Vec<Also>,
    #[serde(default)]
    services: Vec<Service>,
    /// Folders that are laid in the home before its own `seed`, by their paths from the source's.
    #[serde(default)]
    seeds: Vec<PathBuf>,
    #[serde(default)]
    state_paths: Vec<String>,
    /// With them, the seed is the home once the application has started and these are done.
    setup: Option<Vec<Object>>,
    steps: Vec<Object>,
    answer: Option<Answer>,
    #[serde(default)]
    pin: Vec<String>,
    #[serde(default)]
    free: Vec<String>,
    variation: Option<Variation>,
}

/// A control, as the accessibility tree has it.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Named {
    name: String,
    role: Option<String>,
}

#[derive(Serialize)]
pub struct Built {
    pub name: String,
    /// The verdict of its proof, or `built` without one, or `error`.
    pub outcome: String,
    pub reasons: Vec<String>,
}

/// The sources at or below each path.
pub fn sources(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let found = |path: &PathBuf| {
        let none = || {
            Error::new(
                Code::NotFound,
                format!("{} holds no {FILE}", to_text(path)),
                "Name the folder of a task's source, or one that holds such folders.",
            )
        };
        let real = path.canonicalize().map_err(|error| Error::io(format!("open {}", to_text(path)), error))?;
        Some(find_folders(&real, |folder| folder.join(FILE).exists(), 2)?)
            .filter(|all| !all.is_empty())
            .ok_or_else(none)
    };
    Ok(paths.iter().map(found).collect::<Result<Vec<_>>>()?.concat())
}

fn search<T>(author: &Author, what: String, look: impl Fn(&Author) -> Result<Option<T>>) -> Result<T> {
    let started = Instant::now();
    loop {
        match look(author)? {
            Some(found) => return Ok(found),
            None if started.elapsed() < SEARCH_LIMIT => author.episode.desktop.call.sleep(QUIET)?,
            None => {
                return Err(Error::new(
                    Code::Diverged,
                    format!("{what} did not appear"),
                    "Mend the step, or the one before it.",
                ));
            }
        }
    }
}

fn rest(author: &Author, quiet: Duration) -> Result<()> {
    author.episode.desktop.await_settled()?;
    author.episode.desktop.await_still(quiet, STILL_LIMIT).map(drop)
}

fn perform(author: &mut Author, mut step: Object) -> Result<()> {
    let Some(Value::String(action)) = step.shift_remove("action") else {
        return Err(invalid("it names no action", "Give `action`, such as click."));
    };
    if action == "await_window" {
        let title =
            step.get("title").and_then(Value::as_str).ok_or_else(|| invalid("it names no window", "Give `title`."))?;
        let is_open = |author: &Author| {
            Ok(author.episode.desktop.scene()?.shown().any(|own| own.title.contains(title)).then_some(()))
        };
        return search(author, format!("a window with {title:?} in its title"), is_open)
            .and_then(|()| rest(author, FIRST_QUIET));
    }
    if let Some(named) = step.shift_remove("on") {
        let named: Named = serde_json::from_value(named)
            .map_err(|error| invalid(format!("its `on` is wrong: {error}"), "Give a name, and perhaps a role."))?;
        let place = |author: &Author| {
            let mut nodes = author.episode.desktop.tree(TREE_NODES)?.nodes.into_iter();
            Ok(nodes
                .rfind(|own| {
                    own.name.trim() == named.name
                        && own.bounds.is_some()
                        && named.role.as_ref().is_none_or(|role| *role == own.role)
                })
                .and_then(|own| own.bounds))
        };
        let Area { x, y, width, height } = search(author, format!("the control {:?}", named.name), place)?;
        step.extend([("x".into(), (x + width as i32 / 2).into()), ("y".into(), (y + height as i32 / 2).into())]);
    }
    keys::translate_arguments(&mut step);
    author.drive(&action, step)?;
    rest(author, QUIET)
}

fn perform_all(author: &mut Author, steps: Vec<Object>, noun: &str) -> Result<()> {
    (1..).zip(steps).try_for_each(|(number, step)| {
        perform(author, step).map_err(|error| error.clone().with_message(format!("in {noun} {number}, {error}")))
    })
}

fn read(folder: &Path) -> Result<SourceFile> {
    let path = folder.join(FILE);
    let bytes = std::fs::read(&path).map_err(|error| Error::io(format!("read {}", to_text(&path)), error))?;
    serde_json::from_slice(&bytes).map_err(|error| {
        invalid(format!("{} is wrong: {error}", to_text(&path)), "Mend it. docs/suites.md lists its fields.")
    })
}

/// Demonstrates, drafts and exports one source. `capture` keeps its capture.
fn demonstrate(
    folder: &Path,
    name: &str,
    store: &Store,
    spec: &Spec,
    capture: Option<PathBuf>,
    call: &Call,
) -> Result<PathBuf> {
    let SourceFile {
        prompt,
        desktop_entry,
        arguments,
        install,
        also,
        mut services,
        seeds,
        state_paths,
        setup,
        steps,
        answer,
        pin,
        free,
        variation,
    } = read(folder)?;
    services.iter_mut().for_each(|own| own.from = own.from.take().map(|from| folder.join(from)));
    let mut request =
        Request { desktop_entry, arguments, install, also, services, for_capture: true, ..Request::default() };
    let own_seed = Some(folder.join(SEED)).filter(|own| own.exists());
    seeds.iter().map(|own| folder.join(own)).chain(own_seed).try_for_each(|seed| request.copy_in(&seed, ""))?;
    let mut author = Author::from(Episode::start(
        Spec { source: Source::Application(request.completed()?), ..spec.clone() },
        call.silent(),
    )?);
    author.start_capture(state_paths, capture.as_deref())?;
    let has_setup = setup.is_some();
    let demonstrated = rest(&author, FIRST_QUIET).and_then(|()| {
        let first_mark = if has_setup { "seed" } else { "start" };
        perform_all(&mut author, setup.unwrap_or_default(), "step of the setup")?;
        author.mark_checkpoint(first_mark)?;
        perform_all(&mut author, steps, "step")?;
        author.episode.settle(vec![String::new()], Duration::from_secs(1))?;
        author.mark_checkpoint("end")
    });
    demonstrated.inspect_err(|_| {
        author.mark_checkpoint("failure").or_log("keep the screen of a failed step");
        author.rescue_capture();
    })?;
    let finish = answer.map(|own| own.as_check()).transpose()?;
    let wording = Wording {
        prompt: Some(&prompt),
        name: Some(name),
        guards: true,
        pinned: &pin,
        freed: &free,
        commands: None,
        finish: finish.as_ref(),
    };
    let draft = author.stop_and_draft(Options::default(), wording)?.draft;
    capture.map(|own| crate::write_json(&own.join("draft.json"), &draft)).transpose()?;
    let no_task =
        || Error::new(Code::NoChange, format!("there is no task. {}", draft.why_no_task()), "Mend the steps.");
    let (task, staged) = (draft.task.clone().ok_or_else(no_task)?, store.stage()?);
    let is_hidden =
        |own: &&Check| own.kind.episode_file().is_none() && deskcap_core::paths::is_hidden(own.target.root());
    let doubtful = task.goals().find(is_hidden).filter(|_| !has_setup).map(|own| own.target.spelling().to_owned());
    if let Some(file) = doubtful {
        let next_step = "Give the source `\"setup\": []`, so that its seed is taken once the application has started.";
        return Err(invalid(
            format!("the task would be about {file}, which the launch alone may have written"),
            next_step,
        ));
    }
    author.export(staged.path(), Options { tasks: vec![task], ..Options::default() }, None)?;
    staged.share_all(&Bundle::without_seed(staged.path())?.manifest.files_root)?;
    variation.map(|own| own.store(staged.path(), name)).transpose()?;
    staged.publish(name)
}

pub struct Building<'a> {
    pub spec: &'a Spec,
    pub jobs: usize,
    pub proves: bool,
    /// A folder in which each capture is kept, to see what the steps did.
    pub captures: Option<&'a Path>,
}

/// Writes a bundle into `out` for each source that has none there yet. One that fails does not stop the others.
pub fn build(sources: &[PathBuf], out: &Path, how: &Building<'_>, call: &Call) -> Result<Vec<Built>> {
    let store = Store::open(out)?;
    let one = |folder: &Path, name: &str| {
        let capture = how.captures.map(|own| own.join(name));
        let done = Some(store.root.join(name)).filter(|own| super::is_bundle(own));
        let folder = done.map_or_else(|| demonstrate(folder, name, &store, how.spec, capture, call), Ok)?;
        if !how.proves {
            return Ok(("built".to_owned(), Vec::new()));
        }
        outcome(prove::prove_unless_fresh(Bundle::open(&folder)?.into(), name, how.spec, &call.silent())?)
    };
    side_by_side(sources, how.jobs, |folder| {
        let name = folder.file_name().map(to_text).unwrap_or_default();
        Built::of(&name, one(folder, &name), call)
    })
}

fn outcome(proof: prove::TaskProof) -> Result<(String, Vec<String>)> {
    Ok((crate::json(proof.verdict)?.as_str().unwrap_or_default().to_owned(), proof.reasons))
}

impl Built {
    fn of(name: &str, done: Result<(String, Vec<String>)>, call: &Call) -> Result<Self> {
        let (outcome, reasons) =
            done.unwrap_or_else(|error| ("error".into(), vec![format!("{}. {}", error.message, error.next_step)]));
        call.proceed()?;
        call.report(&format!("{name}: {outcome}"));
        Ok(Self { name: name.into(), outcome, reasons })
    }
}

/// Proves each task whose proof no longer holds, or with `again`, every one.
pub fn prove_all(tasks: &[&Entry], again: bool, how: &Making<'_>, call: &Call) -> Result<Vec<Built>> {
    // The tasks of one bundle share its proof file.
    let bundles: Vec<&[&Entry]> = tasks.chunk_by(|one, other| one.folder == other.folder).collect();
    let one = |entry: &Entry| {
        let silent = call.silent();
        if again {
            prove::prove(how.open(entry)?, Some(&entry.task), how.spec, &silent)?;
        }
        outcome(prove::prove_unless_fresh(how.open(entry)?, &entry.task, how.spec, &silent)?)
    };
    let built = side_by_side(&bundles, how.jobs, |all| {
        all.iter().map(|own| Built::of(&own.name, one(own), call)).collect::<Result<Vec<_>>>()
    })?;
    Ok(built.into_iter().flatten().collect())
}
