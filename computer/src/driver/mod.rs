//! Screen and input, as agentenv's driver protocol has them: from a tool's arguments to the resident, and back.

pub mod arguments;
mod frames;
mod input;
mod log;
mod misfit;
mod screen;
mod tools;

pub use frames::Spaces;
pub use log::{Log, Outcome};
pub use screen::Picture;
pub use tools::{DisplayFacts, FrameFacts, Object, TOOLS, Tool, tool};

use crate::desktop::{Desktop, TIMEOUT};
use crate::wire::{Request, Stillness};
use arguments::*;
use deskcap_core::demonstration::Action;
use deskcap_core::error::Result;
use deskcap_core::text::counted;
use frames::Frames;
use serde::Serialize;
use std::time::{Duration, Instant};
use tools::{Applied, Listed, Pointer, Summed, Waited};

/// The actions that do more than look or wait.
pub const INPUTS: [&str; 12] = [
    "click",
    "move",
    "drag",
    "scroll",
    "type",
    "key",
    "button_down",
    "button_up",
    "key_down",
    "key_up",
    "hold_key",
    "finish",
];

/// Where input goes: to a desktop, and perhaps into a recording too.
pub(crate) trait InputSink {
    fn desktop(&mut self) -> &mut Desktop;

    fn act(&mut self, action: Action) -> Result<()> {
        self.desktop().act(action)
    }

    /// What is typed during a sign-in is kept nowhere.
    fn is_private(&self) -> bool {
        false
    }
}

impl InputSink for Desktop {
    fn desktop(&mut self) -> &mut Desktop {
        self
    }
}

/// What an agent has seen and done on one computer.
#[derive(Default)]
pub struct Driver {
    pub log: Log,
    pub spaces: Spaces,
    frames: Frames,
}

/// What a tool answers. `structured` holds `summary`.
pub struct Reply {
    pub structured: serde_json::Value,
    pub picture: Option<Picture>,
}

fn reply(summary: String, facts: impl Serialize, picture: Option<Picture>) -> Result<Reply> {
    Ok(Reply { structured: crate::json(Summed { summary, facts })?, picture })
}

impl Driver {
    pub(crate) fn forget_frames(&mut self) {
        self.frames.forget();
    }

    /// Runs the tool `name`, and logs it whatever comes of it.
    pub(crate) fn drive(&mut self, sink: &mut dyn InputSink, name: &str, arguments: Object) -> Result<Reply> {
        let (tool, started_at) = (tool(name)?, crate::timestamp());
        let logged = if sink.is_private() { Object::new() } else { arguments.clone() };
        let result = self.run_tool(sink, tool, arguments);
        self.log.add(name, logged, started_at, Outcome::of(result.as_ref().err()));
        result
    }

    fn run_tool(&mut self, sink: &mut dyn InputSink, tool: &Tool, mut arguments: Object) -> Result<Reply> {
        let wants_picture = arguments.get("screenshot").and_then(serde_json::Value::as_bool) == Some(true);
        arguments.retain(|_, value| !value.is_null());
        match tool.name {
            "screenshot" => {
                let picture = self.picture(sink.desktop(), &tool.parse(arguments)?)?;
                let FrameFacts { frame_id, width, height, .. } = &picture.facts;
                reply(format!("Frame {frame_id}, {width}x{height}."), picture.facts.clone(), Some(picture))
            }
            "zoom" => {
                let (zoomed, picture) = self.zoom(sink.desktop(), &tool.parse(arguments)?)?;
                reply(format!("The region, {} times as large.", zoomed.factor), zoomed, Some(picture))
            }
            "cursor_position" => {
                let Windows {} = tool.parse(arguments)?;
                let [x, y] = sink.desktop().cursor()?;
                reply(format!("The pointer is at ({x}, {y}) on the screen."), Pointer { x, y }, None)
            }
            "windows" => {
                let Windows {} = tool.parse(arguments)?;
                let windows: Vec<_> = sink.desktop().ask(Request::Windows, TIMEOUT)?;
                reply(format!("{} open.", counted(windows.len(), "window")), Listed { windows }, None)
            }
            "accessibility_tree" => {
                let AccessibilityTree { max_nodes } = tool.parse(arguments)?;
                let max_nodes = within("max_nodes", max_nodes.unwrap_or(500), 1..=MAX_TREE_NODES)?;
                let tree = sink.desktop().tree(max_nodes)?;
                let more = if tree.truncated { ", and some that were left out" } else { "" };
                let summary = tree.reason.clone().unwrap_or(format!("{}{more}.", counted(tree.nodes.len(), "node")));
                reply(summary, tree, None)
            }
            "wait" | "wait_stable" => {
                let started = Instant::now();
                let stable = Self::wait(sink.desktop(), tool, arguments)?;
                let waited_ms = started.elapsed().as_millis() as u64;
                let (frame, picture) = self.picture_if(sink.desktop(), wants_picture)?;
                let ending = match stable {
                    None => "",
                    Some(true) => "; the screen is still",
                    Some(false) => "; the screen keeps changing",
                };
                reply(format!("Waited {waited_ms} ms{ending}."), Waited { waited_ms, stable, frame }, picture)
            }
            _ => {
                let action = self.action(sink.desktop(), tool, arguments)?;
                let summary = input::summarise(&action);
                sink.act(action)?;
                wants_picture.then(|| sink.desktop().await_settled()).transpose()?;
                let (frame, picture) = self.picture_if(sink.desktop(), wants_picture)?;
                reply(
                    summary,
                    Applied { applied: "yes", delivery: "foreground", others_since_frame: 0, frame },
                    picture,
                )
            }
        }
    }

    /// For `wait_stable`, whether the screen held still.
    fn wait(desktop: &Desktop, tool: &Tool, arguments: Object) -> Result<Option<bool>> {
        let length = |ms: u32| Duration::from_millis(ms.into());
        if tool.name == "wait" {
            let ms = tool.parse::<Then<Wait>>(arguments)?.own.ms.unwrap_or(1000);
            return desktop.call.sleep(length(within("ms", ms, 0..=MAX_WAIT_MS)?)).map(|()| None);
        }
        let WaitStable { quiet_ms, timeout_ms } = tool.parse::<Then<_>>(arguments)?.own;
        let quiet = within("quiet_ms", quiet_ms.unwrap_or(300), 1..=MAX_WAIT_MS)?;
        let limit = timeout_ms.unwrap_or((quiet * 2).clamp(10_000, MAX_WAIT_MS));
        let limit = within("timeout_ms", limit, quiet..=MAX_WAIT_MS)?;
        Ok(Some(desktop.await_still(length(quiet), length(limit))? == Stillness::Still))
    }

    fn picture_if(&mut self, desktop: &mut Desktop, is_wanted: bool) -> Result<(Option<FrameFacts>, Option<Picture>)> {
        let picture = is_wanted.then(|| self.picture(desktop, &Screenshot::default())).transpose()?;
        Ok((picture.as_ref().map(|picture| picture.facts.clone()), picture))
    }
}
