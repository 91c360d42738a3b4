//! Making tasks until there are enough, and counting those that are dropped.
//!
//! The work goes in rounds, and what is tried in each depends only on what came of the earlier ones. So a run gives the
//! same tasks however many are made at once, and wherever it was interrupted.

use super::dropped::{Attempted, Dropped, FAULT};
use super::remaking::Workshop;
use crate::parallel::side_by_side;
use deskcap_core::error::{Error, Result};
use deskcap_core::text::{sha256, slug};
use serde::Serialize;
use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};

/// The folder of a suite with a file for each dropped task, so that a later run need not try it again.
const DROPPED: &str = ".dropped";
/// A maker is given up once it has dropped so many more than it has kept.
const MOST_LOSSES: usize = 4;
/// And once so many of its plans in a row were not new.
const MOST_REPEATS: usize = 200;

/// A source of new tasks.
pub trait Maker: Sync {
    type Plan: Send;

    fn subject(&self) -> &str;
    /// Its plan of this number, with the name of the task that it gives. Equal plans have equal names.
    fn plan(&self, number: usize) -> Option<(String, Self::Plan)>;
    fn make(&self, name: &str, plan: Self::Plan, shop: &Workshop<'_>) -> Attempted<()>;
}

pub fn name_for(subject: &str, plan: &impl std::fmt::Debug) -> String {
    format!("{}-{}", slug(subject, 53), &sha256(format!("{plan:?}").as_bytes())[..10])
}

#[derive(Serialize)]
pub struct Tally {
    pub asked: usize,
    /// The names of the tasks, which are those of their bundles' folders too.
    pub kept: Vec<String>,
    pub dropped: Vec<Dropped>,
    /// How many were dropped for each reason.
    pub reasons: BTreeMap<String, usize>,
    /// In sentences.
    pub notes: Vec<String>,
}

#[derive(Clone, Default)]
struct Standing {
    drawn: usize,
    kept: usize,
    dropped: usize,
    /// In the round that is being dealt.
    dealt: usize,
    is_spent: bool,
}

impl Standing {
    /// One that has not shown that it works gets little at a time.
    fn has_room(&self) -> bool {
        !self.is_spent && self.dropped < self.kept + MOST_LOSSES && self.dealt < (8 * self.kept).max(2)
    }
}

fn attempt<M: Maker>(maker: &M, name: &str, plan: M::Plan, shop: &Workshop<'_>) -> Result<Attempted<()>> {
    let (root, marker) = (&shop.store.root, shop.store.root.join(DROPPED).join(format!("{name}.json")));
    if super::is_bundle(&root.join(name)) {
        return Ok(Ok(()));
    }
    if let Some(known) = std::fs::read(&marker).ok().and_then(|own| serde_json::from_slice(&own).ok()) {
        return Ok(Err(known));
    }
    let made = maker.make(name, plan, shop).map_err(|own| Dropped { name: name.into(), ..own });
    shop.call.proceed()?;
    if let Some(dropped) = made.as_ref().err().filter(|own| own.reason != FAULT) {
        std::fs::create_dir_all(root.join(DROPPED)).map_err(|error| Error::io("note a dropped task", error))?;
        crate::write_json(&marker, dropped)?;
    }
    Ok(made)
}

impl Tally {
    pub(super) fn of<M: Maker>(makers: &[M], asked: usize, notes: Vec<String>, shop: &Workshop<'_>) -> Result<Self> {
        let (kept, dropped, reasons) = Default::default();
        let mut tally = Self { asked, kept, dropped, reasons, notes };
        let (mut standings, mut seen) = (vec![Standing::default(); makers.len()], HashSet::new());
        let counts = [AtomicUsize::new(0), AtomicUsize::new(0)];
        loop {
            let mut round = Vec::new();
            while tally.kept.len() + round.len() < asked {
                let open = standings.iter_mut().enumerate().filter(|own| own.1.has_room());
                let Some((at, own)) = open.min_by_key(|(_, own)| own.kept + own.dealt) else { break };
                let mut plans =
                    (own.drawn..own.drawn + MOST_REPEATS).filter_map(|number| Some((number, makers[at].plan(number)?)));
                match plans.find(|(_, plan)| seen.insert(plan.0.clone())) {
                    Some((number, (name, plan))) => {
                        (own.drawn, own.dealt) = (number + 1, own.dealt + 1);
                        round.push((at, name, plan));
                    }
                    None => own.is_spent = true,
                }
            }
            if round.is_empty() {
                break;
            }
            let outcomes = side_by_side(round, shop.how.jobs, |(at, name, plan)| {
                let made = attempt(&makers[at], &name, plan, shop)?;
                counts[usize::from(made.is_err())].fetch_add(1, Ordering::Relaxed);
                let [kept, dropped] = counts.each_ref().map(|own| own.load(Ordering::Relaxed));
                let outcome = made.as_ref().err().map_or("kept".into(), |own| format!("dropped, as {}", own.detail));
                shop.call.report(&format!("{kept} of {asked}, with {dropped} dropped. {name}: {outcome}"));
                Ok((at, name, made))
            })?;
            for (at, name, made) in outcomes {
                let own = &mut standings[at];
                (own.kept, own.dropped, own.dealt) =
                    (own.kept + usize::from(made.is_ok()), own.dropped + usize::from(made.is_err()), 0);
                match made {
                    Ok(()) => tally.kept.push(name),
                    Err(dropped) => tally.dropped.push(dropped),
                }
            }
        }
        tally.dropped.iter().for_each(|own| *tally.reasons.entry(own.reason.clone()).or_default() += 1);
        for (maker, own) in makers.iter().zip(standings).filter(|own| !own.1.has_room()) {
            let why = if own.is_spent { "there are no more that differ" } else { "most were dropped" };
            tally.notes.push(format!("{} gave only {}, as {why}.", maker.subject(), own.kept));
        }
        Ok(tally)
    }
}
