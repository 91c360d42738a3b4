//! `deskcap mcp`: the computers that an agent has started, and each tool's call on them.

use super::build_tools::{self as tools, OWN_ACTIONS, On, TOOLS, TaskGiven};
use super::{answer, attend, identity, listed};
use deskcap_actors::supervisor::blocking;
use deskcap_computer::backend::Building;
use deskcap_computer::driver::arguments::{Screenshot, invalid};
use deskcap_computer::driver::{Object, Reply, Tool};
use deskcap_computer::wire::Display;
use deskcap_computer::{Bundle, Call, Computer, DEFAULT_DISPLAY, Machine, Request, Source, Spec, json, keys, settle};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::to_text;
use deskcap_core::task::Task;
use deskcap_core::text::list_some;
use deskcap_exporters::{Options, Withholding, Wording};
use deskcap_readers::files::{parse_task, read_task};
use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, GetPromptRequestParams, GetPromptResponse, GetPromptResult,
    ListPromptsResult, ListToolsResult, PaginatedRequestParams, Prompt, PromptArgument, PromptMessage, Role,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::sync::Arc;
use std::time::Duration;

const GUIDE: &str = include_str!("../../../docs/agent-guide.md");
const GUIDE_NAME: &str = "build_environment";
const INSTRUCTIONS: &str = "deskcap builds graded tasks for Linux desktop applications. In order: start_build_computer \
    from a request, start_build_capture, mark `seed`, do the task and save, mark `end`, stop_build_capture with the \
    prompt, export_build_environment; then start a computer from the bundle and file the four stages with \
    check_build_task. The prompt build_environment is the whole guide.";

#[derive(Clone, Default)]
pub struct Builder {
    /// In the order of their starts. A closed one stays, so that closing it again has the same answer.
    computers: Arc<Mutex<Vec<(Computer, &'static str)>>>,
    /// Read-locked by each start, so that the end of the server can wait for them.
    starts: Arc<tokio::sync::RwLock<()>>,
}

fn plain(result: impl serde::Serialize) -> Result<Reply> {
    Ok(Reply { structured: json(result)?, picture: None })
}

fn computer_id(number: usize) -> String {
    format!("c{}", number + 1)
}

fn shown(machine: &mut Machine, computer_id: String, asked: &Screenshot) -> Result<Reply> {
    // A window is open a moment before it is drawn.
    machine.await_still(Duration::from_millis(200), Duration::from_secs(5))?;
    let picture = machine.picture(asked)?;
    let (name, readiness) = (machine.spec.source.name().to_owned(), machine.readiness.clone());
    let started = tools::Started {
        computer_id,
        name,
        backend: machine.backend(),
        container: machine.container()?,
        readiness,
        frame: picture.facts.clone(),
    };
    Ok(Reply { structured: json(started)?, picture: Some(picture) })
}

fn source(given: tools::Source) -> Result<Source> {
    let content = |file: tools::File| match (file.text, file.from) {
        (Some(text), None) => Ok((file.path, text.into_bytes())),
        (None, Some(from)) if from.is_file() => {
            Ok((file.path, std::fs::read(&from).map_err(|error| Error::io(format!("read {}", to_text(&from)), error))?))
        }
        _ => Err(invalid(
            format!("the file {:?} has no one content", file.path),
            "Give it text, or `from` a file that exists.",
        )),
    };
    Ok(match given {
        tools::Source::Bundle { path } => Source::Bundle(Arc::new(Bundle::open(&path)?)),
        tools::Source::Request { desktop_entry, window_class, mut arguments, electron, files, install } => {
            arguments.splice(..0, electron.then(|| "--no-sandbox".to_owned()));
            let files = files.into_iter().map(content).collect::<Result<_>>()?;
            Source::Application(Request { desktop_entry, arguments, window_class, files, install, for_capture: true })
        }
    })
}

fn options(span: tools::Span, machine: &Machine) -> Result<Options> {
    if span.withhold_from.is_some() != span.withhold_to.is_some() {
        return Err(invalid("a sign-in has two ends", "Give both withhold_from and withhold_to."));
    }
    let withholding = Withholding {
        window: span.withhold_from.zip(span.withhold_to),
        paths: span.withhold_paths.unwrap_or_default(),
    };
    let mut options = Options {
        seed_checkpoint: span.seed_checkpoint,
        end_checkpoint: span.end_checkpoint,
        withholding,
        ..Options::default()
    };
    machine.default_span(&mut options);
    Ok(options)
}

fn task(given: Option<TaskGiven>, machine: &Machine) -> Result<Task> {
    match given {
        Some(TaskGiven::Whole(task)) => parse_task(Value::from(task).to_string().as_bytes(), "that was sent"),
        Some(TaskGiven::Named(path)) if path.starts_with('/') => read_task(path.as_ref()),
        Some(TaskGiven::Named(name)) => machine.known_task(Some(&name)),
        None => machine.known_task(None),
    }
}

fn act(machine: &mut Machine, action: &str, mut arguments: Object) -> Result<Reply> {
    for name in ["keys", "modifiers"] {
        let spelled = arguments.get(name).and_then(|given| match given {
            Value::Array(items) => items.iter().map(Value::as_str).collect(),
            one => one.as_str().map(|one| vec![one]),
        });
        if let Some(meant) = spelled.map(|spelled| spelled.into_iter().flat_map(keys::translate).collect::<Vec<_>>()) {
            arguments.insert(name.into(), meant.into());
        }
    }
    let mut reply = match OWN_ACTIONS.iter().find(|own| **own == action) {
        None => machine.drive(action, arguments)?,
        Some(own) => own_action(machine, own, arguments)?,
    };
    reply.structured["action_index"] = machine.driver.log.count.into();
    Ok(reply)
}

fn own_action(machine: &mut Machine, action: &'static str, arguments: Object) -> Result<Reply> {
    let tools::OwnAction { task, screenshot } =
        Tool::new::<tools::OwnAction, Object>(action, "").parse(arguments.clone())?;
    let summary = machine.logged(action, arguments, |machine| match action {
        "reset" => machine.reset(true).map(|()| format!("Reset: {}.", machine.readiness.detail)),
        "replay" => machine.replay_task(task.as_deref()),
        "launch" => machine.launch().map(|()| format!("Launched: {}.", machine.readiness.detail)),
        "pause_recording" => machine.pause_recording(true).map(|()| "Actions are not being recorded.".into()),
        _ => machine.pause_recording(false).map(|()| "Actions are being recorded.".into()),
    })?;
    let mut reply = plain(serde_json::json!({ "summary": summary }))?;
    if screenshot == Some(true) {
        let still = machine.await_still(Duration::from_millis(200), Duration::from_secs(5));
        match still.and_then(|_| machine.picture(&Screenshot::default())) {
            Ok(picture) => (reply.structured["frame"], reply.picture) = (json(&picture.facts)?, Some(picture)),
            Err(error) => reply.structured["screenshot_error"] = error.message.into(),
        }
    }
    Ok(reply)
}

impl Builder {
    fn find(&self, id: &str) -> Result<(Computer, &'static str)> {
        let computers = self.computers.lock();
        let ids: Vec<String> = (0..computers.len()).map(computer_id).collect();
        ids.iter().position(|own| own == id).map(|at| computers[at].clone()).ok_or_else(|| {
            let next_step =
                if ids.is_empty() { "Start one.".into() } else { format!("Name one of {}.", list_some(&ids)) };
            Error::new(Code::UnknownComputer, format!("there is no computer {id:?}"), next_step)
        })
    }

    /// Waits for the starts in progress, which the end of the server has cancelled, and closes every computer.
    pub async fn close_all(&self) -> Result<()> {
        let _no_more = self.starts.write().await;
        let (computers, mut outcome) = (self.computers.lock().clone(), Ok(()));
        for (computer, _) in computers {
            outcome = outcome.and(computer.close().await);
        }
        outcome
    }

    async fn start(&self, asked: tools::Start, call: Call) -> Result<Reply> {
        let _starting = self.starts.read().await;
        let Display { width, height, gl } = DEFAULT_DISPLAY;
        let display = Display {
            width: asked.width.unwrap_or(width),
            height: asked.height.unwrap_or(height),
            gl: asked.gl.unwrap_or(gl),
        };
        let spec = Spec {
            source: blocking(|| source(asked.source)).await?,
            display,
            backend: asked.backend.unwrap_or_default(),
            // Build options are the host's to set: with them an agent could reach its network and files.
            building: Building { base_image: asked.base_image, options: Vec::new() },
        };
        let computer = Computer::start(spec, call.clone()).await?;
        let tools::FirstScreenshot { region, format, quality } = asked.screenshot.unwrap_or_default();
        let first = Screenshot { region, format, quality, ..Screenshot::default() };
        let look = move |machine: &mut Machine| Ok((shown(machine, String::new(), &first)?, machine.backend()));
        match computer.with(call, look).await {
            Ok((mut reply, backend)) => {
                let mut computers = self.computers.lock();
                reply.structured["computer_id"] = computer_id(computers.len()).into();
                computers.push((computer, backend));
                Ok(reply)
            }
            Err(error) => computer.close().await.and(Err(error)),
        }
    }

    async fn on<T: DeserializeOwned + Send + 'static>(
        &self,
        (tool, arguments, call): (&Tool, Object, Call),
        work: impl FnOnce(&mut Machine, T, String) -> Result<Reply> + Send + 'static,
    ) -> Result<Reply> {
        let On { computer_id, own } = tool.parse(arguments)?;
        self.find(&computer_id)?.0.with(call, move |machine| work(machine, own, computer_id)).await
    }

    async fn run(&self, tool: &Tool, arguments: Object, call: Call) -> Result<Reply> {
        let given = (tool, arguments, call);
        match tool.name {
            "start_build_computer" => self.start(tool.parse(given.1)?, given.2).await,
            "close_build_computer" => {
                let On { computer_id, own: tools::Nothing {} } = tool.parse(given.1)?;
                let (computer, teardown) = self.find(&computer_id)?;
                computer.close().await.and_then(|()| plain(tools::Closed { computer_id, teardown }))
            }
            "act_on_build_computer" => {
                self.on(given, |machine, mut arguments: Object, _| match arguments.shift_remove("action") {
                    Some(Value::String(action)) => act(machine, &action, arguments),
                    _ => Err(invalid("the call names no action", "Give `action`, such as screenshot.")),
                })
                .await
            }
            "start_build_capture" => {
                self.on(given, |machine, asked: tools::StartCapture, id| {
                    machine.start_capture(asked.state_paths.unwrap_or_default(), asked.directory.as_deref())?;
                    shown(machine, id, &Screenshot::default())
                })
                .await
            }
            "mark_build_checkpoint" => {
                self.on(given, |machine, tools::Mark { name }, _| {
                    plain(tools::Marked { counts: machine.mark_checkpoint(&name)?, name })
                })
                .await
            }
            "stop_build_capture" => {
                self.on(given, |machine, asked: tools::StopCapture, _| {
                    let wording =
                        Wording { prompt: asked.prompt.as_deref(), name: asked.name.as_deref(), guards: true };
                    plain(machine.stop_and_draft(options(asked.span, machine)?, wording)?)
                })
                .await
            }
            "export_build_environment" => {
                self.on(given, |machine, asked: tools::Export, _| {
                    machine.capture_folder()?;
                    let options = Options {
                        target: asked.target.unwrap_or_default(),
                        base_image: asked.base_image,
                        pin: asked.pin.unwrap_or_default(),
                        name: asked.name,
                        tasks: vec![task(asked.task, machine)?],
                        extra_packages: asked.extra_packages.unwrap_or_default(),
                        seed_withheld: asked.seed_withheld.unwrap_or_default(),
                        ..options(asked.span, machine)?
                    };
                    plain(machine.export(&asked.directory, options, asked.withheld_copy)?)
                })
                .await
            }
            "check_build_task" => {
                self.on(given, |machine, asked: tools::Check, _| match (task(asked.task, machine)?, asked.stage) {
                    (task, Some(stage)) => plain(machine.witness(&task, stage, asked.directory.as_deref())?),
                    (task, None) => plain(machine.grade(&task, settle::QUIET)?),
                })
                .await
            }
            _ => {
                self.on(given, |machine, tools::RecordConsent { kind, statement }, _| {
                    plain(tools::Consents { consents: machine.record_consent(kind, statement)? })
                })
                .await
            }
        }
    }
}

type Answered<T> = std::result::Result<T, ErrorData>;

impl ServerHandler for Builder {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_prompts().enable_tools().build();
        ServerConfig::new(capabilities).with_server_info(identity()).with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Answered<ListToolsResult> {
        Ok(ListToolsResult::with_all_items(
            TOOLS.iter().map(|tool| listed(tool.name.into(), tool.description.into(), tool)).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Answered<CallToolResponse> {
        let unknown = || ErrorData::invalid_params(format!("there is no tool {:?}", request.name), None);
        let tool = TOOLS.iter().find(|tool| tool.name == request.name).ok_or_else(unknown)?;
        let reply = attend(&context, |call| self.run(tool, request.arguments.unwrap_or_default(), call)).await;
        Ok(answer(reply, Value::to_string).into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Answered<ListPromptsResult> {
        let wish =
            PromptArgument::new("request").with_description("Such as: make me an Inkscape task").with_required(false);
        let description = "From a wish for a task in a desktop application to a witnessed bundle";
        Ok(ListPromptsResult::with_all_items(vec![Prompt::new(GUIDE_NAME, Some(description), Some(vec![wish]))]))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Answered<GetPromptResponse> {
        if request.name != GUIDE_NAME {
            return Err(ErrorData::invalid_params(format!("the only prompt is {GUIDE_NAME}"), None));
        }
        let wish = request.arguments.as_ref().and_then(|arguments| arguments.get("request")?.as_str());
        let texts = [Some(GUIDE), wish].into_iter().flatten();
        Ok(GetPromptResult::new(texts.map(|text| PromptMessage::new_text(Role::User, text)).collect()).into())
    }
}
