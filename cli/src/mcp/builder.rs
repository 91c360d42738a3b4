//! `deskcap mcp`: the server, and the computers that an agent has started.

use super::build_calls::{from_home, plain, prepare, started};
use super::build_tools::{self as tools, On, TOOLS};
use super::{Results, answer, attend, identity, listed, parameters};
use deskcap_actors::supervisor::blocking;
use deskcap_computer::Building;
use deskcap_computer::authoring::Author;
use deskcap_computer::driver::arguments::{Screenshot, invalid};
use deskcap_computer::driver::{Object, Reply, Tool};
use deskcap_computer::wire::Display;
use deskcap_computer::{Bundle, Call, Computer, DEFAULT_DISPLAY, Limits, Request, Source, Spec};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::to_text;
use deskcap_core::text::list_some;
use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, GetPromptRequestParams, GetPromptResponse, GetPromptResult,
    ListPromptsResult, ListToolsResult, PaginatedRequestParams, Prompt, PromptArgument, PromptMessage, Role,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use std::sync::Arc;

const GUIDE: &str = include_str!("../../../docs/agent-guide.md");
const GUIDE_NAME: &str = "build_environment";
const INSTRUCTIONS: &str = "deskcap builds graded tasks for Linux desktop applications. In order: start_build_computer \
    from a request, start_build_capture, mark `seed`, do the task and save, mark `end`, stop_build_capture with the \
    prompt, export_build_environment; then start a computer from the bundle and file the four stages with \
    check_build_task. The prompt build_environment is the whole guide.";

/// A computer and the name of its backend.
type Started = (Computer<Author>, &'static str);

#[derive(Clone, Default)]
pub struct Builder {
    /// In the order of their starts. A closed one stays, so that closing it again has the same answer.
    computers: Arc<Mutex<Vec<Started>>>,
    /// Read-locked by each start, so that the end of the server can wait for them.
    starts: Arc<tokio::sync::RwLock<()>>,
    results: Results,
}

fn computer_id(number: usize) -> String {
    format!("c{}", number + 1)
}

fn source(given: tools::Source) -> Result<Source> {
    let content = |file: tools::File| match (file.text, file.from) {
        (Some(text), None) => Ok((from_home(&file.path), text.into_bytes())),
        (None, Some(from)) if from.is_file() => {
            let bytes = std::fs::read(&from).map_err(|error| Error::io(format!("read {}", to_text(&from)), error))?;
            Ok((from_home(&file.path), bytes))
        }
        _ => Err(invalid(
            format!("the file {:?} has no one content", file.path),
            "Give it text, or `from` a file that exists.",
        )),
    };
    Ok(match given {
        tools::Source::Bundle { path, withheld_copy } => {
            Source::Bundle(Arc::new(Bundle::open(&path)?.with_copy(withheld_copy)))
        }
        tools::Source::Request {
            desktop_entry,
            window_class,
            mut arguments,
            electron,
            files,
            install,
            also,
            services,
        } => {
            arguments.splice(..0, electron.then(|| "--no-sandbox".to_owned()));
            let files = files.into_iter().map(content).collect::<Result<_>>()?;
            Source::Application(
                Request { desktop_entry, arguments, window_class, files, install, also, services, for_capture: true }
                    .completed()?,
            )
        }
    })
}

impl Builder {
    pub fn new(results: Results) -> Self {
        Self { results, ..Self::default() }
    }

    fn find(&self, id: &str) -> Result<(Computer<Author>, &'static str)> {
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
            outcome = outcome.and(computer.close_after(Author::rescue_capture).await);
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
            limits: Limits::DEFAULT,
        };
        let computer = Computer::<Author>::start(spec, call.clone()).await?;
        let tools::FirstScreenshot { region, format, quality } = asked.screenshot.unwrap_or_default();
        let first = Screenshot { region, format, quality, ..Screenshot::default() };
        let look =
            move |author: &mut Author| Ok((started(author, String::new(), &first)?, author.episode.desktop.backend()));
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

    async fn run(&self, tool: &Tool, arguments: Object, call: Call) -> Result<Reply> {
        match tool.name {
            "start_build_computer" => self.start(tool.parse(arguments)?, call).await,
            "edit_build_slots" => {
                let tools::Slots { bundle, task, set } = tool.parse(arguments)?;
                let edit = move || {
                    let bundle = Bundle::open(&bundle)?;
                    set.iter().try_for_each(|own| own.keep(&bundle, task.as_deref()))?;
                    plain(deskcap_computer::suite::Variation::of(&bundle, task.as_deref())?)
                };
                blocking(edit).await
            }
            "close_build_computer" => {
                let On { computer_id, own: tools::Nothing {} } = tool.parse(arguments)?;
                let (computer, teardown) = self.find(&computer_id)?;
                computer.close_after(Author::rescue_capture).await?;
                plain(tools::Closed { computer_id, teardown })
            }
            _ => {
                let On { computer_id, own: work } = prepare(tool, arguments)?;
                let (computer, _) = self.find(&computer_id)?;
                computer.with(call, work).await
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
            TOOLS.iter().map(|tool| listed(tool.name.into(), tool.description.into(), tool, self.results)).collect(),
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
        Ok(self.results.of(answer(reply.map_err(parameters::word_error), Value::to_string)).into())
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
