//! The session: it takes the page's orders one at a time, and keeps the view up to date.

use super::ending::{self, Ending};
use super::protocol::{Busy, Order, Page, Phase, View};
use super::state::{Settings, Studio, Take};
use super::{attempting, demonstrating, drafting, finishing, out_of_turn, setting_up, work};
use deskcap_actors::Interrupt;
use deskcap_computer::Call;
use deskcap_computer::authoring::{Gesture, Mending};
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
    /// Returns once the application shows a window, or earlier work has been reopened.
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
        let mut studio =
            Studio { settings, computer: None, take: Take::default(), view, patches, interrupt, lock: None };
        if work::reopen(&mut studio)? {
            let current = studio.take.current;
            return drafting::select(&mut studio, current).await.map(|()| (Self { studio, orders }, page));
        }
        match setting_up::set_up(&mut studio, Vec::new(), call).await {
            Ok(()) => Ok((Self { studio, orders }, page)),
            Err(error) => studio.close_computer().await.and(Err(error)),
        }
    }

    /// Until the interrupt.
    pub async fn run(mut self) -> Result<Ending> {
        let (mut orders, mut polls) = (Vec::new(), tokio::time::interval(POLL_INTERVAL));
        polls.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        while !self.studio.interrupt.is_raised() {
            tokio::select! {
                () = self.studio.interrupt.raised() => {}
                _ = polls.tick() => setting_up::poll_state(&self.studio).await.or_log("look at the computer"),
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
        let (phase, purpose, application) =
            self.studio.read(|view| (view.phase, view.purpose, view.application.clone()));
        let title = match &order {
            Order::MarkSeed => Some(format!("Starting {application} from the seed")),
            Order::Relaunch => Some(format!("Restarting {application}")),
            Order::Pause | Order::Resume => Some("Taking a checkpoint".into()),
            Order::MarkEnd { .. } => Some("Reading what changed".into()),
            Order::StartOver => Some("Going back to the seed".into()),
            Order::Draft { .. } => Some("Replaying your demonstration".into()),
            Order::DeleteStep { .. } | Order::RedoFrom { .. } => Some("Making the other steps again".into()),
            Order::Attempt { .. } => Some(format!("Starting {application} from the seed")),
            Order::Select { .. } => Some("Opening the task".into()),
            Order::Choose { .. } | Order::KeepTrial { .. } | Order::Forget { .. } => Some("Drafting again".into()),
            Order::KeepSlots { .. } => Some("Keeping the slots".into()),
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
            (Order::Pause, Phase::Record) if purpose.is_none() => demonstrating::pause(&mut self.studio).await,
            (Order::Resume, Phase::Record) => demonstrating::resume(&mut self.studio).await,
            (Order::MarkEnd { even_unsaved }, Phase::Record) => match purpose {
                Some(purpose) => attempting::end(&mut self.studio, purpose).await,
                None => demonstrating::mark_end(&mut self.studio, even_unsaved).await,
            },
            (Order::DeleteStep { number }, Phase::Record) => {
                demonstrating::redo(&mut self.studio, Mending::Without(number)).await
            }
            (Order::RedoFrom { number }, Phase::Record) => {
                demonstrating::redo(&mut self.studio, Mending::From(number)).await
            }
            (Order::StartOver, _) => demonstrating::start_over(&mut self.studio).await,
            (Order::Attempt { purpose }, Phase::Review | Phase::Done) => {
                attempting::begin(&mut self.studio, purpose).await
            }
            (Order::CancelAttempt, Phase::Record) if purpose.is_some() => attempting::cancel(&mut self.studio).await,
            (Order::KeepTrial { is_right }, Phase::Review) => attempting::keep_trial(&mut self.studio, is_right).await,
            (Order::Forget { folder }, Phase::Review) => attempting::forget(&mut self.studio, folder).await,
            (Order::Select { task }, Phase::Prompt | Phase::Review) => drafting::select(&mut self.studio, task).await,
            (Order::Draft { prompt, name }, Phase::Prompt) => drafting::draft(&mut self.studio, prompt, name).await,
            (Order::Choose { id, pinned }, Phase::Review) => drafting::choose(&mut self.studio, id, pinned).await,
            (Order::Switch { id, is_on }, Phase::Review) => drafting::switch(&mut self.studio, id, is_on).await,
            (Order::Revise(revision), Phase::Review | Phase::Done) => {
                drafting::revise(&mut self.studio, revision).await
            }
            (Order::Export { harbor }, Phase::Review) => finishing::export(&mut self.studio, harbor).await,
            (Order::KeepSlots { variation }, Phase::Done) => finishing::keep_slots(&self.studio, variation).await,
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
