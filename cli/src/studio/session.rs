//! The session: it takes the page's orders one at a time, and keeps the view up to date.

use super::ending::{self, Ending};
use super::protocol::{Busy, Order, Page, Phase, View};
use super::state::{Settings, Studio, Take};
use super::{demonstrating, finishing, out_of_turn, setting_up};
use deskcap_actors::Interrupt;
use deskcap_computer::Call;
use deskcap_computer::authoring::Gesture;
use deskcap_core::error::{OrLog, Result};
use deskcap_core::paths::to_text;
use std::time::Duration;
use tokio::sync::{broadcast, mpsc, watch};

const WAITING_ORDERS: usize = 1024;
/// A page that is further behind than this many patches gets the whole screen instead.
const WAITING_PATCHES: usize = 16;
/// How often the home and the windows are looked at.
const POLL_INTERVAL: Duration = Duration::from_millis(700);

pub struct Session {
    studio: Studio,
    orders: mpsc::Receiver<Order>,
}

impl Session {
    /// Returns once the application shows a window.
    pub async fn start(settings: Settings, interrupt: Interrupt) -> Result<(Self, Page)> {
        let (sender, orders) = mpsc::channel(WAITING_ORDERS);
        let (view, shown) = watch::channel(View {
            application: setting_up::application_name(&settings.spec),
            folder: to_text(&settings.folder),
            width: settings.spec.display.width,
            height: settings.spec.display.height,
            ..View::default()
        });
        let patches = broadcast::Sender::new(WAITING_PATCHES);
        let page = Page { orders: sender, view: shown, patches: patches.clone() };
        let call = Call::new(interrupt.clone(), crate::output::progress);
        let mut studio = Studio { settings, computer: None, take: Take::default(), view, patches, interrupt };
        match setting_up::set_up(&mut studio, Vec::new(), call).await {
            Ok(()) => Ok((Self { studio, orders }, page)),
            Err(error) => studio.close_computer().await.and(Err(error)),
        }
    }

    /// Until the interrupt.
    pub async fn run(mut self) -> Result<Ending> {
        let (mut orders, mut glances) = (Vec::new(), tokio::time::interval(POLL_INTERVAL));
        glances.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        while !self.studio.interrupt.is_raised() {
            tokio::select! {
                () = self.studio.interrupt.raised() => {}
                _ = glances.tick() => setting_up::poll_state(&self.studio).await.or_log("look at the computer"),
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
        let kept = demonstrating::keep_demonstration(&mut self.studio).await;
        self.studio.close_computer().await?;
        kept.map_err(|error| error.advising(super::folders::recovery(&self.studio.take.capture)))?;
        Ok(ending::ending(&self.studio))
    }

    async fn obey(&mut self, order: Order) {
        let (phase, application) = self.studio.read(|view| (view.phase, view.application.clone()));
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
            self.studio.show(|view| (view.busy, view.error) = (Some(Busy { title, progress: String::new() }), None));
        }
        let done = match (order, phase) {
            (Order::Input(gesture), Phase::Setup | Phase::Record) => {
                demonstrating::input(&mut self.studio, gesture).await
            }
            (Order::Redraw, Phase::Setup | Phase::Record) => setting_up::watch(&self.studio).await,
            (Order::Input(_) | Order::Redraw, _) => Ok(()),
            (Order::Upload { path, bytes, done }, _) => {
                // The page may have left meanwhile.
                let _ = done.send(if phase == Phase::Setup {
                    setting_up::upload(&mut self.studio, path, bytes).await
                } else {
                    Err(out_of_turn())
                });
                Ok(())
            }
            (Order::Remove { path }, Phase::Setup) => setting_up::remove(&mut self.studio, path).await,
            (Order::Open { path }, Phase::Setup) => setting_up::open(&mut self.studio, path).await,
            (Order::Relaunch, Phase::Setup) => setting_up::relaunch(&mut self.studio).await,
            (Order::MarkSeed, Phase::Setup) => demonstrating::mark_seed(&mut self.studio).await,
            (Order::Pause, Phase::Record) => demonstrating::pause(&mut self.studio).await,
            (Order::Resume, Phase::Record) => demonstrating::resume(&mut self.studio).await,
            (Order::MarkEnd { even_unsaved }, Phase::Record) => {
                demonstrating::mark_end(&mut self.studio, even_unsaved).await
            }
            (Order::StartOver, _) => demonstrating::start_over(&mut self.studio).await,
            (Order::Draft { prompt, name }, Phase::Prompt) => finishing::draft(&mut self.studio, prompt, name).await,
            (Order::Choose { id, pinned }, Phase::Review) => finishing::choose(&mut self.studio, id, pinned).await,
            (Order::Switch { id, is_on }, Phase::Review) => finishing::switch(&self.studio, id, is_on).await,
            (Order::Export { harbor }, Phase::Review) => finishing::export(&mut self.studio, harbor).await,
            (Order::Back, Phase::Review | Phase::Done) => {
                let earlier = if phase == Phase::Done { Phase::Review } else { Phase::Prompt };
                self.studio.show(|view| (view.phase, view.error) = (earlier, None));
                Ok(())
            }
            (Order::Dismiss, _) => {
                self.studio.show(|view| (view.error, view.seems_unsaved) = (None, false));
                Ok(())
            }
            _ => Err(out_of_turn()),
        };
        if is_long || done.is_err() {
            self.studio.show(|view| (view.busy, view.error) = (None, done.err()));
        }
    }
}
