//! What each tool of `deskcap mcp` does on its computer.

use super::build_tools::{self as tools, OWN_ACTIONS, On, TaskGiven};
use super::parameters::word_notes;
use deskcap_computer::authoring::{Author, Mending, prove, replay_task};
use deskcap_computer::driver::arguments::{Screenshot, invalid};
use deskcap_computer::driver::{self, Object, Picture, Reply, Tool};
use deskcap_computer::{Bundle, HOME, json, keys, settle};
use deskcap_core::demonstration::Step;
use deskcap_core::error::{Error, Result};
use deskcap_core::paths;
use deskcap_core::task::Task;
use deskcap_exporters::{Options, Withholding, Wording};
use deskcap_readers::files::{parse_commands, parse_task, read_task};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::time::Duration;

pub type Work = Box<dyn FnOnce(&mut Author) -> Result<Reply> + Send>;

/// The computer that a call names, and what is to be done on it. Wrong arguments are refused before the call queues.
pub fn prepare(tool: &Tool, arguments: Object) -> Result<On<Work>> {
    match tool.name {
        "act_on_build_computer" => bind(tool, arguments, act),
        "start_build_capture" => bind(tool, arguments, start_capture),
        "mark_build_checkpoint" => bind(tool, arguments, mark),
        "stop_build_capture" => bind(tool, arguments, stop_capture),
        "export_build_environment" => bind(tool, arguments, export),
        "check_build_task" => bind(tool, arguments, check),
        "start_build_attempt" => bind(tool, arguments, start_attempt),
        "stop_build_attempt" => bind(tool, arguments, stop_attempt),
        "prove_build_bundle" => bind(tool, arguments, prove_bundle),
        "record_build_consent" => bind(tool, arguments, record_consent),
        other => Err(Error::internal(format!("the tool {other} is listed, and does nothing"))),
    }
}

fn bind<T: DeserializeOwned + Send + 'static>(
    tool: &Tool,
    arguments: Object,
    work: fn(&mut Author, On<T>) -> Result<Reply>,
) -> Result<On<Work>> {
    let asked: On<T> = tool.parse(arguments)?;
    Ok(On { computer_id: asked.computer_id.clone(), own: Box::new(move |author| work(author, asked)) })
}

pub fn plain(result: impl serde::Serialize) -> Result<Reply> {
    Ok(Reply { structured: json(result)?, picture: None })
}

/// A path of the computer as deskcap spells it, though it came with `~/` or the home before it.
pub fn from_home(path: &str) -> String {
    ["~", HOME].iter().find_map(|home| paths::below(path, home)).unwrap_or(path).to_owned()
}

fn all_from_home(paths: Option<Vec<String>>) -> Vec<String> {
    paths.iter().flatten().map(|path| from_home(path)).collect()
}

/// A window is open a moment before it is drawn.
fn picture_once_drawn(author: &mut Author, asked: &Screenshot) -> Result<Picture> {
    author.episode.desktop.await_still(Duration::from_millis(200), Duration::from_secs(5))?;
    author.episode.driver.picture(&mut author.episode.desktop, asked)
}

/// The answer to the start of a computer or of a capture.
pub fn started(author: &mut Author, computer_id: String, asked: &Screenshot) -> Result<Reply> {
    let picture = picture_once_drawn(author, asked)?;
    let started = tools::Started {
        computer_id,
        name: author.episode.spec.source.name().to_owned(),
        backend: author.episode.desktop.backend(),
        container: author.episode.desktop.container()?,
        readiness: author.episode.readiness.clone(),
        frame: picture.facts.clone(),
    };
    Ok(Reply { structured: json(started)?, picture: Some(picture) })
}

fn act(author: &mut Author, On { own: mut arguments, .. }: On<Object>) -> Result<Reply> {
    let Some(Value::String(action)) = arguments.shift_remove("action") else {
        return Err(invalid("the call names no action", "Give `action`, such as screenshot."));
    };
    keys::translate_arguments(&mut arguments);
    let mut reply = match OWN_ACTIONS.iter().find(|own| **own == action) {
        Some(own) => own_action(author, own, arguments)?,
        None if driver::tool(&action).is_ok() => author.drive(&action, arguments)?,
        None => {
            let next_step = format!("Use one of {}.", tools::actions().join(", "));
            return Err(invalid(format!("there is no action {action:?}"), next_step));
        }
    };
    reply.structured["action_index"] = author.episode.driver.log.count.into();
    Ok(reply)
}

fn own_action(author: &mut Author, action: &'static str, arguments: Object) -> Result<Reply> {
    let tools::OwnAction { task, step, directory, screenshot } =
        Tool::new::<tools::OwnAction, Object>(action, "").parse(arguments.clone())?;
    let summary = author.logged(action, arguments, |author| match action {
        "reset" => author.episode.reset(true).map(|()| format!("Reset: {}.", author.episode.readiness.detail)),
        "replay" => replay_task(&mut author.episode, task.as_deref()),
        "launch" => author.episode.launch().map(|()| format!("Launched: {}.", author.episode.readiness.detail)),
        "steps" => Ok(format!("{} recorded.", deskcap_core::text::counted(author.recorded_steps().len(), "step"))),
        "delete_step" | "redo_from" => {
            let step =
                step.ok_or_else(|| invalid(format!("{action} names no step"), "Give `step`, counted from 1."))?;
            let mending = if action == "redo_from" { Mending::From(step) } else { Mending::Without(step) };
            author.redo(mending, directory.as_deref()).map(|()| "The other steps were made again.".into())
        }
        "pause_recording" => author.pause_recording(true).map(|()| "Actions are not being recorded.".into()),
        _ => author.pause_recording(false).map(|()| "Actions are being recorded.".into()),
    })?;
    let mut reply = plain(serde_json::json!({ "summary": summary }))?;
    if matches!(action, "steps" | "delete_step" | "redo_from") {
        reply.structured["steps"] = author.recorded_steps().iter().map(Step::words).collect();
    }
    if screenshot == Some(true) {
        match picture_once_drawn(author, &Screenshot::default()) {
            Ok(picture) => (reply.structured["frame"], reply.picture) = (json(&picture.facts)?, Some(picture)),
            Err(error) => reply.structured["screenshot_error"] = error.message.into(),
        }
    }
    Ok(reply)
}

fn start_capture(author: &mut Author, On { computer_id, own }: On<tools::StartCapture>) -> Result<Reply> {
    author.start_capture(own.state_paths.unwrap_or_default(), own.directory.as_deref())?;
    started(author, computer_id, &Screenshot::default())
}

fn start_attempt(author: &mut Author, On { computer_id, own }: On<tools::StartAttempt>) -> Result<Reply> {
    let options = options(own.span, author)?;
    author.start_attempt(options, &own.directory)?;
    started(author, computer_id, &Screenshot::default())
}

fn stop_attempt(author: &mut Author, _: On<tools::Nothing>) -> Result<Reply> {
    plain(serde_json::json!({"directory": paths::to_text(author.stop_attempt()?)}))
}

fn prove_bundle(author: &mut Author, On { own, .. }: On<tools::Prove>) -> Result<Reply> {
    let (bundle, episode) = (Bundle::open(&own.bundle)?.with_copy(own.withheld_copy), &author.episode);
    let mut proof = prove::prove(bundle.into(), own.task.as_deref(), &episode.spec, &episode.desktop.call)?;
    for task in &mut proof.tasks {
        task.states.retain(|state| !state.as_expected);
        task.attempts.iter_mut().for_each(|attempt| attempt.pictures = None);
    }
    plain(proof)
}

fn mark(author: &mut Author, On { own, .. }: On<tools::Mark>) -> Result<Reply> {
    plain(author.mark_checkpoint(&own.name)?)
}

fn stop_capture(author: &mut Author, On { own, .. }: On<tools::StopCapture>) -> Result<Reply> {
    let (pinned, freed) = (own.pin.as_deref().unwrap_or_default(), own.free.as_deref().unwrap_or_default());
    let readers = json(own.readers.unwrap_or_default())?.to_string();
    let mut commands = parse_commands(readers.as_bytes(), "that were sent")?;
    author.episode.host(&mut commands);
    let (prompt, name) = (own.prompt.as_deref(), own.name.as_deref());
    let finish = own.answer.map(|answer| answer.as_check()).transpose()?;
    let wording =
        Wording { prompt, name, guards: true, pinned, freed, commands: Some(&commands), finish: finish.as_ref() };
    let forgets = own.span.withhold_paths.as_ref().is_some_and(Vec::is_empty);
    let mut options = Options { attempts: own.attempts.unwrap_or_default(), ..options(own.span, author)? };
    if !forgets {
        author.keep_withholding(&mut options.withholding);
    }
    let mut stopped = author.stop_and_draft(options, wording)?;
    if own.explain == Some(true) {
        stopped.draft.explain()
    } else {
        stopped.draft.fit()
    }
    word_notes(&mut stopped.draft.notes);
    plain(stopped)
}

fn export(author: &mut Author, On { own, .. }: On<tools::Export>) -> Result<Reply> {
    // A capture that is still under way is a better reason than the task that it has not given yet.
    let span = options(own.span, author)?;
    author.capture_folder()?;
    let given = [own.task].into_iter().chain(own.more_tasks.into_iter().flatten().map(Some));
    let tasks = given.map(|own| task(own, author)).collect::<Result<Vec<_>>>()?;
    let options = Options {
        target: own.target.unwrap_or_default(),
        base_image: own.base_image,
        reward: own.reward.unwrap_or_default(),
        pin: own.pin.unwrap_or_default(),
        name: own.name,
        attempts: own.attempts.unwrap_or_else(|| author.drafted_attempts(&tasks)),
        tasks,
        extra_packages: own.extra_packages.unwrap_or_default(),
        seed_withheld: own.seed_withheld.unwrap_or_default(),
        allowed_secrets: all_from_home(own.allow_secrets),
        ..span
    };
    let mut report = author.export(&own.directory, options, own.withheld_copy)?;
    word_notes(&mut report.limitations);
    plain(report)
}

fn check(author: &mut Author, On { own, .. }: On<tools::Check>) -> Result<Reply> {
    let task = task(own.task, author)?;
    match own.stage {
        Some(stage) => plain(author.witnessing.file(&mut author.episode, &task, stage, own.directory.as_deref())?),
        None => plain(author.episode.grade(&task, settle::QUIET)?),
    }
}

fn record_consent(author: &mut Author, On { own, .. }: On<tools::RecordConsent>) -> Result<Reply> {
    plain(tools::Consents { consents: author.record_consent(own.kind, own.statement)? })
}

fn options(span: tools::Span, author: &mut Author) -> Result<Options> {
    span.capture.map(|folder| author.open_capture(&folder)).transpose()?;
    if span.withhold_from.is_some() != span.withhold_to.is_some() {
        return Err(invalid("a sign-in has two ends", "Give both withhold_from and withhold_to."));
    }
    let withholding =
        Withholding { window: span.withhold_from.zip(span.withhold_to), paths: all_from_home(span.withhold_paths) };
    Ok(Options {
        seed_checkpoint: span.seed_checkpoint,
        end_checkpoint: span.end_checkpoint,
        withholding,
        ..Options::default()
    })
}

fn task(given: Option<TaskGiven>, author: &Author) -> Result<Task> {
    match given {
        Some(TaskGiven::Whole(task)) => parse_task(Value::from(task).to_string().as_bytes(), "that was sent"),
        Some(TaskGiven::Named(path)) if path.starts_with('/') => read_task(path.as_ref()),
        // The server's own JSON parser would round an integer beyond 64 bits.
        Some(TaskGiven::Named(text)) if text.trim_start().starts_with('{') => {
            parse_task(text.as_bytes(), "that was sent")
        }
        Some(TaskGiven::Named(path)) if path.contains(['/', '.']) => Err(invalid(
            format!("the task {path:?} is neither a name nor an absolute path"),
            "Give the file's absolute path, as task_file has it.",
        )),
        Some(TaskGiven::Named(name)) => author.known_task(Some(&name)),
        None => author.known_task(None),
    }
}
