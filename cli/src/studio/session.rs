//! The session: it takes the page's orders one at a time, and keeps the view up to date.

use super::demonstrating::Take;
use super::ending::Ending;
use super::protocol::{Busy, Order, Page, Phase, View};
use axum::body::Bytes;
use deskcap_actors::Interrupt;
use deskcap_computer::build::Gesture;
use deskcap_computer::{Call, Computer, Machine, Spec};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::to_text;
use std::path::PathBuf;
use std::time::Duration;
use tokio::sync::{broadcast, mpsc, watch};

const WAITING_ORDERS: usize = 1024;
/// A page that is further behind than this many patches gets the whole screen instead.
const WAITING_PATCHES: usize = 16;
/// How often the home and the windows are looked at.
const GLANCE: Duration = Duration::from_millis(700);

pub struct Settings {
    pub spec: Spec,
    pub state_paths: Vec<String>,
    pub folder: PathBuf,
}

pub struct Session {
    pub(super) settings: Settings,
    /// `None` once the demonstration is over.
    pub(super) computer: Option<Computer>,
    pub(super) take: Take,
    pub(super) view: watch::Sender<View>,
    pub(super) patches: broadcast::Sender<Bytes>,
    pub(super) interrupt: Interrupt,
    orders: mpsc::Receiver<Order>,
}

pub(super) fn out_of_turn() -> Error {
    Error::new(Code::OutOfOrder, "the studio has moved on to another step", "Go on from the step that the page shows.")
}

impl Session {
    /// Returns once the application shows a window.
    pub async fn start(settings: Settings, interrupt: Interrupt) -> Result<(Self, Page)> {
        let (sender, orders) = mpsc::channel(WAITING_ORDERS);
        let (view, shown) = watch::channel(View {
            application: super::setting_up::application_name(&settings.spec),
            folder: to_text(&settings.folder),
            width: settings.spec.display.width,
            height: settings.spec.display.height,
            ..View::default()
        });
        let patches = broadcast::Sender::new(WAITING_PATCHES);
        let page = Page { orders: sender, view: shown, patches: patches.clone() };
        let mut session = Self { settings, computer: None, take: Take::default(), view, patches, interrupt, orders };
        match session.set_up(Vec::new(), Call::new(session.interrupt.clone(), crate::output::progress)).await {
            Ok(()) => Ok((session, page)),
            Err(error) => session.close_computer().await.and(Err(error)),
        }
    }

    /// Until the interrupt.
    pub async fn run(mut self) -> Result<Ending> {
        let (mut orders, mut glances) = (Vec::new(), tokio::time::interval(GLANCE));
        glances.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        while !self.interrupt.is_raised() {
            tokio::select! {
                () = self.interrupt.raised() => {}
                _ = glances.tick() => drop(self.glance().await),
                1.. = self.orders.recv_many(&mut orders, WAITING_ORDERS) => {}
            }
            let is_move = |order: &Order| matches!(order, Order::Input(Gesture::Move { .. }));
            let mut waiting = orders.drain(..).peekable();
            while let Some(order) = waiting.next() {
                if !(is_move(&order) && waiting.peek().is_some_and(is_move)) {
                    self.obey(order).await;
                }
            }
        }
        let kept = self.keep_demonstration().await;
        self.close_computer().await?;
        kept.map_err(|error| Error { next_step: super::folders::loss(&self.take.capture), ..error })?;
        Ok(self.ending())
    }

    async fn obey(&mut self, order: Order) {
        let (phase, application) = self.read(|view| (view.phase, view.application.clone()));
        let title = match &order {
            Order::MarkSeed => Some(format!("Starting {application} from the seed")),
            Order::Relaunch => Some(format!("Restarting {application}")),
            Order::Pause | Order::Resume => Some("Taking a checkpoint".into()),
            Order::MarkEnd { .. } => Some("Reading what changed".into()),
            Order::StartOver => Some("Going back to the seed".into()),
            Order::Draft { .. } => Some("Replaying your demonstration".into()),
            Order::Choose { .. } => Some("Drafting again".into()),
            Order::Export { .. } => Some("Exporting and proving".into()),
            _ => None,
        };
        let is_long = title.is_some();
        if let Some(title) = title {
            self.show(|view| (view.busy, view.error) = (Some(Busy { title, progress: String::new() }), None));
        }
        let done = match (order, phase) {
            (Order::Input(gesture), Phase::Setup | Phase::Record) => self.input(gesture).await,
            (Order::Redraw, Phase::Setup | Phase::Record) => self.watch().await,
            (Order::Input(_) | Order::Redraw, _) => Ok(()),
            (Order::Upload { path, bytes, done }, _) => {
                let _ =
                    done.send(if phase == Phase::Setup { self.upload(path, bytes).await } else { Err(out_of_turn()) });
                Ok(())
            }
            (Order::Remove { path }, Phase::Setup) => self.remove(path).await,
            (Order::Open { path }, Phase::Setup) => self.open(path).await,
            (Order::Relaunch, Phase::Setup) => self.relaunch().await,
            (Order::MarkSeed, Phase::Setup) => self.mark_seed().await,
            (Order::Pause, Phase::Record) => self.pause().await,
            (Order::Resume, Phase::Record) => self.resume().await,
            (Order::MarkEnd { even_unsaved }, Phase::Record) => self.mark_end(even_unsaved).await,
            (Order::StartOver, _) => self.start_over().await,
            (Order::Draft { prompt, name }, Phase::Prompt) => self.draft(prompt, name).await,
            (Order::Choose { id, pinned }, Phase::Review) => self.choose(id, pinned).await,
            (Order::Switch { id, is_on }, Phase::Review) => self.switch(id, is_on).await,
            (Order::Export { harbor }, Phase::Review) => self.export(harbor).await,
            (Order::Back, Phase::Review | Phase::Done) => {
                let earlier = if phase == Phase::Done { Phase::Review } else { Phase::Prompt };
                self.show(|view| (view.phase, view.error) = (earlier, None));
                Ok(())
            }
            (Order::Dismiss, _) => {
                self.show(|view| (view.error, view.seems_unsaved) = (None, false));
                Ok(())
            }
            _ => Err(out_of_turn()),
        };
        if is_long || done.is_err() {
            self.show(|view| (view.busy, view.error) = (None, done.err()));
        }
    }

    /// A new name in the studio's folder.
    pub(super) fn unused(&self, stem: &str) -> PathBuf {
        super::folders::unused(&self.settings.folder, stem)
    }

    pub(super) fn show(&self, change: impl FnOnce(&mut View)) {
        self.view.send_modify(change);
    }

    pub(super) fn read<T>(&self, read: impl FnOnce(&View) -> T) -> T {
        read(&self.view.borrow())
    }

    /// A call that Ctrl-C cancels, and whose progress the page shows.
    pub(super) fn call(&self) -> Call {
        let view = self.view.clone();
        Call::new(self.interrupt.clone(), move |line| {
            view.send_if_modified(|view| {
                view.busy.as_mut().map(|busy| busy.progress = crate::plain_words::capitalised(line)).is_some()
            });
        })
    }

    pub(super) async fn on_computer<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Machine) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let gone = || Error::new(Code::DeviceUnavailable, "the computer is not running", "");
        let done = async { self.computer.as_ref().ok_or_else(gone)?.with(self.call(), work).await };
        // The computer's own advice is for an agent, which has screenshots and a reset.
        done.await.map_err(|error| match error.code {
            Code::DeviceUnavailable | Code::Timeout => {
                Error { next_step: "If the screen no longer answers, start over.".into(), ..error }
            }
            _ => error,
        })
    }

    pub(super) async fn close_computer(&mut self) -> Result<()> {
        match self.computer.take() {
            Some(computer) => computer.close().await,
            None => Ok(()),
        }
    }
}
