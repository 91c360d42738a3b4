//! What the tools of `deskcap mcp` take and answer. The doc comments are what an agent reads.

use deskcap_computer::Choice;
use deskcap_computer::authoring::{Consent, Marked, Stage};
use deskcap_computer::driver::arguments::Format;
use deskcap_computer::driver::{self, FrameFacts, Object, Tool};
use deskcap_computer::suite::Variation;
use deskcap_computer::{Container, Readiness};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::sync::LazyLock;

/// The actions of `act_on_build_computer` that are not the driver's.
pub const OWN_ACTIONS: [&str; 8] =
    ["reset", "replay", "launch", "pause_recording", "resume_recording", "steps", "delete_step", "redo_from"];

#[derive(Deserialize, JsonSchema)]
pub struct Start {
    pub source: Source,
    /// Default: auto.
    pub backend: Option<Choice>,
    /// For docker, the image to build on. Default: the official one of the bundle's or the host's release.
    pub base_image: Option<String>,
    /// Of the screen. Default: 1280.
    pub width: Option<u16>,
    /// Default: 800.
    pub height: Option<u16>,
    /// Give the display software OpenGL, for an application that needs it.
    pub gl: Option<bool>,
    /// How the first screenshot is returned.
    pub screenshot: Option<FirstScreenshot>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FirstScreenshot {
    pub region: Option<[f64; 4]>,
    pub format: Option<Format>,
    pub quality: Option<u8>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum Source {
    /// A desktop on which an application can be captured. It is not open yet.
    Request {
        /// Its id, such as org.xfce.mousepad.
        desktop_entry: String,
        /// The WM_CLASS of its main window. Without one, any main window will do.
        window_class: Option<String>,
        /// Added to its command, such as a document to open: Documents/todo.txt.
        #[serde(default)]
        arguments: Vec<String>,
        /// Starts it with --no-sandbox.
        #[serde(default)]
        electron: bool,
        /// What the home starts with.
        #[serde(default)]
        files: Vec<File>,
        /// How the application is installed, if the host does not have it.
        install: Option<Box<deskcap_exporters::image::Request>>,
        /// Further applications. The desktop then has a panel that starts each.
        #[serde(default)]
        also: Vec<deskcap_computer::Also>,
        /// Servers on the computer's own loopback, such as a local site. A file for one has the path @services/NAME/FILE.
        #[serde(default)]
        services: Vec<deskcap_core::service::Service>,
    },
    /// The environment that an export wrote, with its seed laid and its application open.
    Bundle {
        path: PathBuf,
        /// If the export listed withheld_files: the folder that it was given as withheld_copy.
        withheld_copy: Option<PathBuf>,
    },
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct File {
    /// From the home, such as Documents/todo.txt.
    pub path: String,
    /// The content, or:
    pub text: Option<String>,
    /// a file of the host to copy.
    pub from: Option<PathBuf>,
}

/// The arguments of a tool that works on a running computer.
#[derive(Deserialize, JsonSchema)]
pub struct On<T> {
    pub computer_id: String,
    #[serde(flatten)]
    pub own: T,
}

#[derive(Deserialize, JsonSchema)]
pub struct Nothing {}

#[derive(Deserialize, JsonSchema)]
pub struct OwnAction {
    /// For replay: the task's name. Default: the bundle's only task.
    pub task: Option<String>,
    /// For delete_step and redo_from: the step, counted from 1.
    pub step: Option<usize>,
    /// For those two: a new folder of the host for the mended recording. An attempt needs one.
    pub directory: Option<PathBuf>,
    pub screenshot: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
pub struct StartAttempt {
    /// A new folder of the host in which to keep the attempt.
    pub directory: PathBuf,
    #[serde(flatten)]
    pub span: Span,
}

#[derive(Deserialize, JsonSchema)]
pub struct Prove {
    /// The folder that an export wrote.
    pub bundle: PathBuf,
    /// Default: all its tasks.
    pub task: Option<String>,
    /// If the export listed withheld_files: the folder that it was given as withheld_copy.
    pub withheld_copy: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Slots {
    /// The folder that an export wrote.
    pub bundle: PathBuf,
    /// Default: its only task.
    pub task: Option<String>,
    /// To store in the bundle. Without it, nothing changes.
    pub set: Option<Variation>,
}

#[derive(Deserialize, JsonSchema)]
pub struct StartCapture {
    /// Files or folders, from the home, that belong to the environment though the application's name does not show it.
    pub state_paths: Option<Vec<String>>,
    /// A new folder of the host in which to keep the capture. Without one it is removed with the computer.
    pub directory: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Mark {
    /// `seed` when the task may begin, and `end` when it is done and saved.
    pub name: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Span {
    /// The folder of a capture that was stopped earlier, to go on with. Default: this computer's.
    pub capture: Option<PathBuf>,
    /// Default: that of the last stop, or `seed` if it was marked, or the state before the launch.
    pub seed_checkpoint: Option<String>,
    /// Default: that of the last stop, or `end` if it was marked, or the last.
    pub end_checkpoint: Option<String>,
    /// With withhold_to: the checkpoints around a sign-in. Files that changed between them are not shipped.
    /// Default: those of the last stop.
    pub withhold_from: Option<String>,
    pub withhold_to: Option<String>,
    /// More files not to ship, from the home, beside the last stop's. A stop with [] forgets all that earlier ones
    /// withheld.
    pub withhold_paths: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
pub struct StopCapture {
    /// What the agent will be asked to do, as a user would say it. An export needs it, and it makes the draft better.
    pub prompt: Option<String>,
    /// The task's name.
    pub name: Option<String>,
    /// The ids of the draft's choices that are answered with yes, so that the checks hold them.
    pub pin: Option<Vec<String>>,
    /// The ids of those that are answered with no, and so left free.
    pub free: Option<Vec<String>>,
    /// Commands that print a file which no built-in reader knows, each as {id, file, argv, output: "json" or "lines"},
    /// with {file} in argv for the path of its copy. They may also have stdin, timeout_s, display and packages.
    pub readers: Option<Vec<Object>>,
    /// Stopped attempts for the draft to learn from. With one whose standing is `own`, a further task is drafted from it.
    pub attempts: Option<Vec<deskcap_exporters::Attempt>>,
    /// For a question, or a task that cannot be done. Default: what the action `finish` gave.
    pub answer: Option<deskcap_computer::authoring::Answer>,
    /// List every change, and the reason of each rule that decided one.
    pub explain: Option<bool>,
    #[serde(flatten)]
    pub span: Span,
}

/// A whole task or its JSON text, the absolute path of a task file, or a task's name.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum TaskGiven {
    Whole(Object),
    Named(String),
}

#[derive(Deserialize, JsonSchema)]
pub struct Export {
    /// A new folder of the host.
    pub directory: PathBuf,
    /// Default: the drafted task.
    pub task: Option<TaskGiven>,
    /// Further tasks of the same environment.
    pub more_tasks: Option<Vec<TaskGiven>>,
    /// The attempts that the tasks were drafted with, each with its task's name. Default: those of the drafts.
    pub attempts: Option<Vec<deskcap_exporters::Attempt>>,
    /// The runner that the bundle is for. Default: agentenv.
    pub target: Option<deskcap_exporters::Target>,
    /// For harbor, the image to build on. Default: this computer's, or the official one of its release.
    pub base_image: Option<String>,
    /// For harbor, what reward.json holds. Default: all.
    pub reward: Option<deskcap_exporters::Reward>,
    /// For harbor, install the captured version of the package, or fail.
    pub pin: Option<bool>,
    /// The environment's name.
    pub name: Option<String>,
    /// Archive packages to install too.
    pub extra_packages: Option<Vec<String>>,
    /// A new folder of the host for copies of the withheld files.
    pub withheld_copy: Option<PathBuf>,
    /// Ship the withheld files after all. It needs a seed_sign_in consent.
    pub seed_withheld: Option<bool>,
    /// Seed files, from the home, to ship though they seem to hold a key or a token. Only for an invented one.
    pub allow_secrets: Option<Vec<String>>,
    #[serde(flatten)]
    pub span: Span,
}

#[derive(Deserialize, JsonSchema)]
pub struct Check {
    /// Default: the bundle's only task, or the drafted one.
    pub task: Option<TaskGiven>,
    /// Files the result in the witness. A stage that is not as expected ends the witness as failed.
    pub stage: Option<Stage>,
    /// With the stage `seed`: where the witness is written. Default: the bundle's folder.
    pub directory: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
pub struct RecordConsent {
    /// Such as seed_sign_in.
    pub kind: String,
    /// What the person agreed to, in their own words. Never write one for them.
    pub statement: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Started {
    pub computer_id: String,
    pub name: String,
    pub backend: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub container: Option<Container>,
    #[serde(flatten)]
    pub readiness: Readiness,
    pub frame: FrameFacts,
}

#[derive(Serialize, JsonSchema)]
pub struct Acted {
    pub action_index: u64,
    /// The action's own result, which has a `summary`.
    #[serde(flatten)]
    pub result: Object,
}

#[derive(Serialize, JsonSchema)]
pub struct Closed {
    pub computer_id: String,
    /// The backend that confirmed that nothing is left.
    pub teardown: &'static str,
}

#[derive(Serialize, JsonSchema)]
pub struct Consents {
    pub consents: Vec<Consent>,
}

/// The schema of an object with at least these members.
fn holding(mut tool: Tool, members: Value) -> Tool {
    let names: Vec<&String> = members.as_object().into_iter().flat_map(Object::keys).collect();
    tool.output.insert("required".into(), json!(names));
    tool.output.insert("properties".into(), members);
    tool
}

/// Every action of `act_on_build_computer`.
pub fn actions() -> Vec<&'static str> {
    driver::TOOLS.iter().map(|tool| tool.name).chain(OWN_ACTIONS).collect()
}

/// One tool for every action, so its arguments are those of them all.
fn act() -> Tool {
    let description = "Sends one action to a computer. Each takes only its own arguments. screenshot: region, format, \
        quality. click: x, y, button, count, modifiers. move: x, y. drag: path, button, duration_ms, modifiers. scroll: direction, \
        x, y, amount, modifiers. type: text. key: keys, such as [\"ctrl+s\"], and repeat. \
        button_down and button_up: x, y, button. key_down and key_up: keys. hold_key: keys, duration_ms. cursor_position. \
        zoom: region. finish (the last step of a question, or of a task that cannot be done): answer, status. wait: ms. wait_stable (until \
        the screen is still): quiet_ms, timeout_ms. windows. accessibility_tree: max_nodes. reset (a bundle's seed \
        again). replay (a bundle's demonstration, from the seed): task. \
        launch (the application, without a capture). pause_recording and resume_recording (around a sign-in). \
        steps (those recorded so far). delete_step and redo_from (go back to the start, and make the other steps again): \
        step, directory. \
        Points are pixels of the latest frame.";
    let mut tool = Tool::new::<On<Nothing>, Acted>("act_on_build_computer", description);
    let mut properties = Object::from_iter([("action".to_owned(), json!({"type": "string", "enum": actions()}))]);
    let own = Tool::new::<OwnAction, Object>("", "");
    let all = tool.arguments().chain(own.arguments()).chain(driver::TOOLS.iter().flat_map(Tool::arguments));
    properties.extend(all.map(|(name, schema)| (name.clone(), schema.clone())));
    tool.input.insert("properties".into(), properties.into());
    tool.input.insert("required".into(), json!(["computer_id", "action"]));
    tool
}

pub static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let (text, list) = (json!({"type": "string"}), json!({"type": "array"}));
    let figure = json!({"anyOf": [{"type": "number"}, {"type": "null"}]});
    vec![
        Tool::new::<Start, Started>(
            "start_build_computer",
            "Starts a private desktop from a request or a bundle, and returns its id and a first screenshot.",
        ),
        act(),
        Tool::new::<On<Nothing>, Closed>("close_build_computer", "Ends a computer and all that runs on it."),
        Tool::new::<On<StartCapture>, Started>(
            "start_build_capture",
            "Launches the request's application under capture, and returns a screenshot once its window is open.",
        ),
        Tool::new::<On<Mark>, Marked>(
            "mark_build_checkpoint",
            "Records the home's files as they are now, under a name, and lists the documents that changed.",
        ),
        holding(
            Tool::new::<On<StopCapture>, Object>(
                "stop_build_capture",
                "Ends the capture, and drafts a task from what changed between `seed` and `end`. It replays \
                 the actions on a fresh computer, to learn what varies by itself. Ask again with \
                 another prompt, or with pin and free for its choices, to draft again.",
            ),
            json!({"capture": text, "checkpoints": list, "draft": {"type": "object"}}),
        ),
        holding(
            Tool::new::<On<Export>, Object>(
                "export_build_environment",
                "Writes a bundle of the stopped capture, with a task that fails on its seed and passes at its end.",
            ),
            json!({"name": text, "tasks": list, "written_files": list, "limitations": list}),
        ),
        holding(
            Tool::new::<On<Check>, Object>(
                "check_build_task",
                "Grades a task on the computer's files once they have settled. With `stage`, on a fresh computer of \
                 the bundle, it files the witness: seed, after_edit, near_miss, after_reset.",
            ),
            json!({"task": text, "result": {"enum": ["passed", "failed", "undecided"]}, "reward": figure, "score": figure, "parts": list, "checks": list, "settled": {"type": "boolean"}}),
        ),
        Tool::new::<On<StartAttempt>, Started>(
            "start_build_attempt",
            "Opens the application on the stopped capture's seed, to show another right way, a wrong way or a further \
             task. check_build_task grades it as it goes.",
        ),
        holding(
            Tool::new::<On<Nothing>, Object>(
                "stop_build_attempt",
                "Keeps the attempt's steps and files. Then give it to stop_build_capture, in `attempts`.",
            ),
            json!({"directory": text}),
        ),
        holding(
            Tool::new::<On<Prove>, Object>(
                "prove_build_bundle",
                "Tests a bundle's tasks on fresh computers like this one, and writes proof.json into the bundle. The \
                 answer leaves out the states that went as they must.",
            ),
            json!({"verdict": text, "tasks": list}),
        ),
        Tool::new::<Slots, Variation>(
            "edit_build_slots",
            "Shows or sets what `deskcap vary` changes between the variants of a bundle's task.",
        ),
        Tool::new::<On<RecordConsent>, Consents>(
            "record_build_consent",
            "Records a person's consent, which the next export ships as consent.json.",
        ),
    ]
});
