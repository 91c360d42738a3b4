//! Screen and input, as agentenv's driver protocol has them: from a tool's arguments to the resident, and back.

pub mod arguments;
mod frames;
mod log;
mod tools;

pub use frames::Spaces;
pub use log::{Log, Outcome};
pub use tools::{DisplayFacts, FrameFacts, Object, TOOLS, Tool, tool};

use crate::image::Image;
use crate::machine::PATIENCE;
use crate::wire::{Area, Pointing, Request, Tree};
use crate::{Machine, keys};
use arguments::*;
use deskcap_core::demonstration::Action;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::text::counted;
use frames::{Frames, Grid};
use serde::Serialize;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tools::{Applied, Listed, Summed, Waited};

/// The actions that give the application something.
pub const INPUTS: [&str; 5] = ["click", "drag", "scroll", "type", "key"];
/// What each typed character adds to the deadline.
const CHARACTER_PATIENCE: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct State {
    pub log: Log,
    pub spaces: Spaces,
    pub(crate) last_input: Option<Instant>,
    frames: Frames,
    /// The latest screen and its hash, so that an unchanged one is neither encoded nor kept twice.
    screen: Option<(u64, Arc<Vec<u8>>)>,
}

impl State {
    pub(crate) fn forget_frames(&mut self) {
        self.frames.forget();
        self.last_input = None;
    }
}

pub struct Picture {
    pub facts: FrameFacts,
    pub bytes: Arc<Vec<u8>>,
    pub mime_type: &'static str,
}

/// What a tool answers. `structured` holds `summary`.
pub struct Reply {
    pub structured: serde_json::Value,
    pub picture: Option<Picture>,
}

fn reply(summary: String, facts: impl Serialize, picture: Option<Picture>) -> Result<Reply> {
    Ok(Reply { structured: crate::json(Summed { summary, facts })?, picture })
}

fn invalid(message: impl Into<String>, next_step: &str) -> Error {
    Error::new(Code::InvalidArgument, message, next_step)
}

fn modifiers(names: Option<Vec<String>>) -> Result<Vec<String>> {
    let names = names.unwrap_or_default();
    within("the number of modifiers", names.len(), 0..=MAX_CHORD_KEYS)?;
    let modifier = |name: &String| {
        Some(keys::canonical(name)?)
            .filter(|key| keys::MODIFIERS.contains(&key.as_str()))
            .ok_or_else(|| invalid(format!("{name:?} is not a modifier"), "Hold only Shift, Control, Alt or Meta."))
    };
    names.iter().map(modifier).collect()
}

impl Machine {
    /// Runs the tool `name`, and logs it whatever comes of it.
    pub fn drive(&mut self, name: &str, arguments: Object) -> Result<Reply> {
        let tool = tool(name)?;
        self.logged(name, arguments.clone(), |machine| machine.run_tool(tool, arguments))
    }

    pub fn logged<T>(&mut self, name: &str, arguments: Object, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let started_at = crate::timestamp();
        let result = work(self);
        // What is typed during a sign-in is kept nowhere.
        let arguments = if self.build.is_paused() { Object::new() } else { arguments };
        self.driver.log.add(name, arguments, started_at, Outcome::of(result.as_ref().err()));
        result
    }

    fn run_tool(&mut self, tool: &Tool, mut arguments: Object) -> Result<Reply> {
        let started = Instant::now();
        let wants_picture = arguments.get("screenshot").and_then(serde_json::Value::as_bool) == Some(true);
        arguments.retain(|_, value| !value.is_null());
        let stable = match tool.name {
            "screenshot" => {
                let picture = self.picture(&tool.parse(arguments)?)?;
                let FrameFacts { frame_id, width, height, .. } = &picture.facts;
                return reply(format!("Frame {frame_id}, {width}x{height}."), picture.facts.clone(), Some(picture));
            }
            "windows" => {
                let Windows {} = tool.parse(arguments)?;
                let windows: Vec<_> = self.ask(Request::Windows, PATIENCE)?;
                return reply(format!("{} open.", counted(windows.len(), "window")), Listed { windows }, None);
            }
            "accessibility_tree" => {
                let AccessibilityTree { max_nodes } = tool.parse(arguments)?;
                let max_nodes = within("max_nodes", max_nodes.unwrap_or(500), 1..=MAX_TREE_NODES)?;
                let tree: Tree = self.ask(Request::Tree { max_nodes }, PATIENCE * 2)?;
                let more = if tree.truncated { ", and some that were left out" } else { "" };
                return reply(
                    tree.reason.clone().unwrap_or(format!("{}{more}.", counted(tree.nodes.len(), "node"))),
                    tree,
                    None,
                );
            }
            "wait" => {
                let ms = tool.parse::<Then<Wait>>(arguments)?.own.ms.unwrap_or(1000);
                self.call.sleep(Duration::from_millis(within("ms", ms, 0..=MAX_WAIT_MS)?.into()))?;
                None
            }
            "wait_stable" => {
                let WaitStable { quiet_ms, timeout_ms } = tool.parse::<Then<_>>(arguments)?.own;
                let quiet = within("quiet_ms", quiet_ms.unwrap_or(300), 1..=MAX_WAIT_MS)?;
                let limit = within(
                    "timeout_ms",
                    timeout_ms.unwrap_or((quiet * 2).clamp(10_000, MAX_WAIT_MS)),
                    quiet..=MAX_WAIT_MS,
                )?;
                Some(self.await_still(Duration::from_millis(quiet.into()), Duration::from_millis(limit.into()))?)
            }
            _ => {
                let action = self.action(tool, arguments)?;
                let summary = summarise(&action);
                self.act(action)?;
                let picture = wants_picture.then(|| self.picture(&Screenshot::default())).transpose()?;
                let frame = picture.as_ref().map(|picture| picture.facts.clone());
                return reply(
                    summary,
                    Applied { applied: "yes", delivery: "foreground", others_since_frame: 0, frame },
                    picture,
                );
            }
        };
        let waited_ms = started.elapsed().as_millis() as u64;
        let picture = wants_picture.then(|| self.picture(&Screenshot::default())).transpose()?;
        let frame = picture.as_ref().map(|picture| picture.facts.clone());
        let ending =
            stable.map_or("", |stable| if stable { "; the screen is still" } else { "; the screen keeps changing" });
        reply(format!("Waited {waited_ms} ms{ending}."), Waited { waited_ms, stable, frame }, picture)
    }

    /// An input tool's arguments, checked, and with their points on the screen.
    fn action(&self, tool: &Tool, arguments: Object) -> Result<Action> {
        Ok(match tool.name {
            "click" => {
                let own: Click = tool.parse::<Then<_>>(arguments)?.own;
                let count = within("count", own.count.unwrap_or(1), 1..=MAX_CLICK_COUNT)?;
                let [x, y] = self.grid(&own.aim)?.point([own.x, own.y])?;
                Action::Click {
                    x,
                    y,
                    count,
                    button: own.button.unwrap_or_default(),
                    modifiers: modifiers(own.modifiers)?,
                }
            }
            "drag" => {
                let own: Drag = tool.parse::<Then<_>>(arguments)?.own;
                within("the number of points", own.path.len(), 2..=MAX_DRAG_POINTS)?;
                let grid = self.grid(&own.aim)?;
                Action::Drag {
                    duration_ms: within("duration_ms", own.duration_ms.unwrap_or(500), 0..=MAX_DURATION_MS)?,
                    path: own.path.into_iter().map(|point| grid.point(point)).collect::<Result<_>>()?,
                    button: own.button.unwrap_or_default(),
                    modifiers: modifiers(own.modifiers)?,
                }
            }
            "scroll" => {
                let own: Scroll = tool.parse::<Then<_>>(arguments)?.own;
                let amount = within("amount", own.amount.unwrap_or(3), 1..=MAX_SCROLL_AMOUNT)?;
                let [x, y] = self.grid(&own.aim)?.point([own.x, own.y])?;
                Action::Scroll { x, y, amount, direction: own.direction, modifiers: modifiers(own.modifiers)? }
            }
            "type" => {
                let Type { text } = tool.parse::<Then<_>>(arguments)?.own;
                within("the length of text", text.chars().count(), 0..=MAX_TEXT_LENGTH)?;
                if let Some(control) = text.chars().find(|c| c.is_control() && !['\n', '\t'].contains(c)) {
                    let next_step = "Of the control characters, type only newline and tab. Press others as keys.";
                    return Err(invalid(format!("the text holds the control character {control:?}"), next_step));
                }
                Action::Type { text }
            }
            _ => {
                let own: Key = tool.parse::<Then<_>>(arguments)?.own;
                within("the number of keys", own.keys.len(), 1..=MAX_CHORD_KEYS)?;
                let keys = own.keys.iter().map(|key| keys::canonical(key)).collect::<Result<_>>()?;
                Action::Key { keys, repeat: within("repeat", own.repeat.unwrap_or(1), 1..=MAX_KEY_REPEAT)? }
            }
        })
    }

    /// Sends one input, and keeps it with the capture if one is recording.
    pub fn act(&mut self, action: Action) -> Result<()> {
        let own_time = match &action {
            Action::Type { text } => CHARACTER_PATIENCE * text.chars().count() as u32 + PATIENCE,
            Action::Drag { duration_ms, .. } => Duration::from_millis((*duration_ms).into()),
            _ => Duration::ZERO,
        };
        let step = self.step_before(&action)?;
        let sent = self.ask(Request::Act(action), own_time + PATIENCE);
        self.driver.last_input = Some(Instant::now());
        sent.and_then(|()| self.keep_step(step))
    }

    /// Sends half an action of a person's mouse, which is neither logged nor recorded.
    pub fn point(&mut self, pointing: Pointing) -> Result<()> {
        self.ask(Request::Point(pointing), PATIENCE)
    }

    /// Whether the screen held still for `quiet`, within `limit`.
    pub fn await_still(&self, quiet: Duration, limit: Duration) -> Result<bool> {
        let (quiet_ms, timeout_ms) = (quiet.as_millis() as u64, limit.as_millis() as u64);
        self.ask(Request::AwaitStill { quiet_ms, timeout_ms }, limit + PATIENCE)
    }

    pub fn display(&self) -> DisplayFacts {
        DisplayFacts { width: self.spec.display.width, height: self.spec.display.height, scale: 1.0 }
    }

    fn whole_screen(&self) -> Area {
        Area { x: 0, y: 0, width: self.spec.display.width.into(), height: self.spec.display.height.into() }
    }

    fn grid(&self, aim: &Aim) -> Result<Grid> {
        let frame = self.driver.frames.find(aim.frame_id.as_deref())?;
        Grid::new(frame.map_or(self.whole_screen(), |frame| frame.area), aim, self.driver.spaces)
    }

    /// The screen now, as a PNG. An unchanged screen gives the same allocation.
    pub fn screen(&mut self) -> Result<Arc<Vec<u8>>> {
        let known = self.driver.screen.as_ref().map(|(hash, _)| *hash);
        let (hash, mut blobs) = self.exchange(Request::Screenshot(known), Vec::new(), PATIENCE)?;
        if let Some(png) = blobs.pop() {
            self.driver.screen = Some((hash, Arc::new(png)));
        }
        self.driver.screen.as_ref().map(|(_, png)| png.clone()).ok_or_else(|| Error::internal("no screenshot came"))
    }

    /// A new frame: the screen now, or a region of a frame that was taken before.
    pub fn picture(&mut self, asked: &Screenshot) -> Result<Picture> {
        let quality = match (asked.format.unwrap_or_default(), asked.quality) {
            (Format::Jpeg, quality) => Some(within("quality", quality.unwrap_or(80), 1..=95)?),
            (Format::Png, None) => None,
            (Format::Png, Some(_)) => return Err(invalid("a PNG has no quality", "Leave it out, or ask for jpeg.")),
        };
        let stored = self.driver.frames.find(asked.aim.frame_id.as_deref())?.cloned();
        let region = asked.region.map(|region| self.grid(&asked.aim)?.region(region)).transpose()?;
        let (mut frame, mut parent_frame_id) = match stored.filter(|_| region.is_some()) {
            Some(stored) => (stored, None),
            None => {
                let (png, whole) = (self.screen()?, self.whole_screen());
                (self.driver.frames.add(whole, png, crate::timestamp()), None)
            }
        };
        if let Some(area) = region {
            parent_frame_id = Some(frame.id);
            frame = self.driver.frames.add(area, frame.png, frame.captured_at);
        }
        let cropped = || Image::from_png(&frame.png).map(|image| image.crop(frame.area));
        let (bytes, mime_type) = match (quality, region) {
            (Some(quality), _) => (Arc::new(cropped()?.jpeg(quality)?), "image/jpeg"),
            (None, Some(_)) => (Arc::new(cropped()?.png()?), "image/png"),
            (None, None) => (frame.png.clone(), "image/png"),
        };
        let Area { width, height, .. } = frame.area;
        let (frame_id, captured_at, display) = (frame.id, frame.captured_at, self.display());
        Ok(Picture {
            facts: FrameFacts { frame_id, width, height, display, parent_frame_id, captured_at },
            bytes,
            mime_type,
        })
    }
}

fn summarise(action: &Action) -> String {
    match action {
        Action::Click { x, y, .. } => format!("Clicked at ({x}, {y}) on the screen."),
        Action::Drag { path, .. } => format!("Dragged through {}.", counted(path.len(), "point")),
        Action::Scroll { x, y, amount, .. } => format!("Scrolled by {amount} at ({x}, {y}) on the screen."),
        Action::Type { text } => format!("Typed {}.", counted(text.chars().count(), "character")),
        Action::Key { keys, .. } => format!("Pressed {}.", keys.join("+")),
    }
}
