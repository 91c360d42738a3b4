//! A desktop's screen, mouse and keyboard.

use super::{Desktop, TIMEOUT};
use crate::wire::{Area, Node, Pointing, Request, Scene, Stillness, Tree, Watch};
use deskcap_core::demonstration::{Action, Control, Target, contains};
use deskcap_core::episode::Live;
use deskcap_core::error::{Code, Error, Result};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// What each typed character adds to the deadline.
const TIME_PER_CHARACTER: Duration = Duration::from_millis(50);

/// A click on a window's frame is this far outside it, at most.
const FRAME_PIXELS: i32 = 24;

impl Desktop {
    /// Has `viewer` called with what changes on the screen, from another thread, also during calls and after a reset.
    pub fn watch(&mut self, watch: Watch, viewer: impl FnMut(Area, Vec<u8>) + Send + 'static) -> Result<()> {
        *self.viewer.lock() = Some(Box::new(viewer));
        self.watch = Some(watch);
        self.ask(Request::Watch(self.watch), TIMEOUT)
    }

    pub fn stop_watching(&mut self) -> Result<()> {
        self.watch = None;
        let stopped = self.ask(Request::Watch(None), TIMEOUT);
        *self.viewer.lock() = None;
        stopped
    }

    /// Whether the screen held still for `quiet`, within `limit`.
    pub fn await_still(&self, quiet: Duration, limit: Duration) -> Result<Stillness> {
        let (quiet_ms, timeout_ms) = (quiet.as_millis() as u64, limit.as_millis() as u64);
        self.ask(Request::AwaitStill { quiet_ms, timeout_ms }, limit + TIMEOUT)
    }

    /// Returns as soon as the screen shows all that the input so far led to.
    pub fn await_settled(&self) -> Result<()> {
        self.ask(Request::AwaitSettled, TIMEOUT)
    }

    pub(crate) fn cursor(&self) -> Result<[u16; 2]> {
        self.ask(Request::Cursor, TIMEOUT)
    }

    pub fn live(&self) -> Result<Live> {
        self.ask(Request::Live, TIMEOUT * 3)
    }

    /// The screen now, as a PNG. An unchanged screen gives the same allocation.
    pub fn screen(&mut self) -> Result<Arc<Vec<u8>>> {
        let known = self.screen.as_ref().map(|(hash, _)| *hash);
        let (hash, mut blobs) = self.exchange(Request::Screenshot(known), Vec::new(), TIMEOUT)?;
        if let Some(png) = blobs.pop() {
            self.screen = Some((hash, Arc::new(png)));
        }
        self.screen.as_ref().map(|(_, png)| png.clone()).ok_or_else(|| Error::internal("no screenshot came"))
    }

    pub(crate) fn scene(&self) -> Result<Scene> {
        self.ask(Request::Scene, TIMEOUT)
    }

    pub(crate) fn tree(&self, max_nodes: usize) -> Result<Tree> {
        self.ask(Request::Tree { max_nodes }, TIMEOUT * 2)
    }

    /// What an action at this point would meet now, or without one, what a key would.
    pub(crate) fn target(&self, point: Option<[u16; 2]>) -> Result<Target> {
        let scene = self.scene()?;
        let holds = |area: &Area, above: i32| {
            point.is_some_and(|point| {
                contains([area.x, area.y - above, area.width as i32, area.height as i32 + above], point)
            })
        };
        let menu = scene.menus.iter().rfind(|own| holds(own, 0));
        let window = scene.shown().rfind(|own| menu.is_none() && holds(&own.bounds, FRAME_PIXELS)).or(scene.focused());
        let node: Option<Node> = match point.zip(menu.or(window.map(|own| &own.bounds))) {
            Some((point, surface)) => self.ask(Request::Control(*surface, point), TIMEOUT)?,
            None => None,
        };
        Ok(Target {
            window: window.map(Into::into),
            // A list of completions comes and goes by itself, so one counts only if it is aimed at.
            menus: scene
                .menus
                .iter()
                .filter(|own| !scene.lists.contains(own) || holds(own, 0))
                .map(|own| (*own).into())
                .collect(),
            control: node
                .and_then(|Node { role, name, bounds, .. }| Some(Control { role, name, bounds: bounds?.into() })),
        })
    }

    pub(crate) fn act(&mut self, action: Action) -> Result<()> {
        if self.finish.is_some() {
            return Err(Error::new(
                Code::OutOfOrder,
                "the episode has finished, so nothing was sent",
                "Do nothing more, or reset.",
            ));
        }
        let own_time = match &action {
            Action::Finish(finish) => {
                self.finish = Some(finish.clone());
                return Ok(());
            }
            Action::Type { text } => TIME_PER_CHARACTER * text.chars().count() as u32 + TIMEOUT,
            Action::Drag { duration_ms, .. } | Action::HoldKey { duration_ms, .. } => {
                Duration::from_millis((*duration_ms).into())
            }
            Action::Key { repeat, .. } => Duration::from_millis(500) * u32::from(*repeat),
            _ => Duration::ZERO,
        };
        let sent = self.ask(Request::Act(action), own_time + TIMEOUT);
        self.last_input = Some(Instant::now());
        sent
    }

    /// Sends half an action of a person's mouse, which is neither logged nor recorded.
    pub(crate) fn point(&mut self, pointing: Pointing) -> Result<()> {
        self.ask(Request::Point(pointing), TIMEOUT)
    }
}
