//! Chains: tasks of one environment, done one after another, with a part for each.

use super::dropped::{Attempted, Dropped, FAULT};
use super::remaking::{Draw, Made, Making, Remake, Workshop, proven};
use super::tally::{Maker, Tally, name_for};
use super::{Dice, Entry};
use crate::authoring::prove::{self, Attempt, Kind, Outcome, ownership};
use crate::driver::arguments::invalid;
use crate::{Bundle, Call};
use deskcap_core::error::Result;
use deskcap_core::paths::is_hidden;
use deskcap_core::task::{Task, Verdict};
use deskcap_core::text::shorten;
use deskcap_core::value::Value;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

struct Member {
    bundle: Arc<Bundle>,
    task: Task,
}

struct Environment {
    subject: String,
    members: Vec<Member>,
    longest: usize,
    random_seed: u64,
}

/// A task that is being put together from the checks of others.
#[derive(Default)]
struct Joined {
    checks: Vec<Value>,
    assets: Vec<(String, Value)>,
    views: BTreeMap<String, Value>,
}

/// `value`, with `prefix` before each name of an asset.
fn with_assets_renamed(value: &Value, prefix: &str) -> Value {
    let member = |(key, own): (&str, &Value)| match own.as_str().filter(|_| matches!(key, "asset" | "files")) {
        Some(name) => (key.to_owned(), format!("{prefix}{name}").into()),
        None => (key.to_owned(), with_assets_renamed(own, prefix)),
    };
    match value {
        Value::Object(_) => Value::object(value.members().map(member)),
        Value::Array(items) => Value::array(items.iter().map(|own| with_assets_renamed(own, prefix))),
        _ => value.clone(),
    }
}

impl Joined {
    /// The goals of `task` as the part `part`, or without one, its guards.
    fn take(&mut self, task: &Task, part: Option<&str>) {
        let prefix = format!("{}-", part.unwrap_or("all"));
        for check in task.checks.iter().filter(|own| own.is_guard() == part.is_none()) {
            let source = with_assets_renamed(&check.source, &prefix).with("id", format!("{prefix}{}", check.id));
            self.checks.push(part.map_or(source.clone(), |part| source.with("part", part)));
        }
        let (used, assets) = (Value::array(self.checks.clone()).to_string(), task.source.field("assets").members());
        let assets = assets.map(|(name, own)| (format!("{prefix}{name}"), own.clone()));
        self.assets.extend(assets.filter(|own| used.contains(&Value::from(own.0.as_str()).to_string())));
        self.views.extend(task.source.field("views").members().map(|(name, own)| (name.to_owned(), own.clone())));
    }

    fn task(&self, head: &Value, hosted: &Task) -> Result<Task> {
        let source =
            head.with("views", Value::object(self.views.clone())).with("checks", Value::array(self.checks.clone()));
        let source =
            if self.assets.is_empty() { source } else { source.with("assets", Value::object(self.assets.clone())) };
        Ok(Task {
            commands: hosted.commands.clone(),
            ..deskcap_readers::files::parse_task(source.to_string().as_bytes(), "of the chain")?
        })
    }
}

fn part_id(at: usize) -> String {
    format!("part-{}", at + 1)
}

fn head(name: &str, members: &[&Member]) -> Value {
    let list: String =
        members.iter().zip(1..).map(|(own, number)| format!("\n{number}. {}", own.task.prompt)).collect();
    let part = |(at, own): (usize, &&Member)| {
        Value::object([("id", part_id(at).into()), ("description", shorten(&own.task.prompt, 200).as_ref().into())])
    };
    let choices: BTreeMap<&str, &Value> = members
        .iter()
        .flat_map(|own| own.task.source.field("choices").items())
        .filter_map(|own| Some((own.field("id").as_str()?, own)))
        .collect();
    let head = Value::object([
        ("version", u64::from(deskcap_core::task::VERSION).into()),
        ("name", name.into()),
        ("prompt", format!("Do all of these, in this order:{list}").into()),
        ("parts", Value::array(members.iter().enumerate().map(part))),
        ("choices", Value::array(choices.into_values().cloned())),
    ]);
    members[0].task.source.get("readers").map_or(head.clone(), |own| head.with("readers", own.clone()))
}

impl Maker for Environment {
    type Plan = Vec<usize>;

    fn subject(&self) -> &str {
        &self.subject
    }

    fn plan(&self, number: usize) -> Option<(String, Vec<usize>)> {
        let (mut dice, mut order) =
            (Dice::new(self.random_seed, &format!("{} {number}", self.subject)), Vec::from_iter(0..self.members.len()));
        dice.shuffle(&mut order);
        order.truncate(2 + dice.below(self.longest.min(order.len()) - 1));
        let digests: Vec<String> = order.iter().map(|at| self.members[*at].task.digest()).collect();
        Some((name_for(&self.subject, &digests), order))
    }

    fn make(&self, name: &str, order: Vec<usize>, shop: &Workshop<'_>) -> Attempted<()> {
        let members: Vec<&Member> = order.iter().map(|at| &self.members[*at]).collect();
        let mut all = members.iter().map(|own| Remake::of(&own.bundle, &own.task));
        let mut remake = all.next().ok_or_else(|| Dropped::new(FAULT, "the chain is empty"))??;
        for other in all {
            remake.join(other?);
        }
        let (made, head, mut joined) = (remake.replay(shop)?, head(name, &members), Joined::default());
        members.iter().enumerate().for_each(|(at, own)| joined.take(&own.task, Some(&part_id(at))));
        // Each member's own guards would take the others' work for harm.
        let results = Made::results(&[&made], ownership(&remake.bundle.manifest));
        let draft = prove::Draft::new(&joined.task(&head, &made.hosted)?, &results).0;
        joined
            .take(draft.as_ref().ok_or_else(|| Dropped::new("no_change", "its steps together change nothing"))?, None);
        let task = joined.task(&head, &made.hosted)?;
        if let Some(failed) = task.grade(&made.end).checks.iter().find(|own| !own.has_passed()) {
            return Err(Dropped::new(
                "parts_clash",
                format!("after all steps, {} expected {}, and found {}", failed.id, failed.expected, failed.found),
            ));
        }
        let leave_out = |at: usize| {
            let mut shorter = remake.clone();
            shorter.recordings.remove(at);
            let grade = task.grade(&shorter.replay(shop)?.end);
            let is_done = |own: usize| grade.parts[own].result == Verdict::Passed;
            match (is_done(at), (0..members.len()).all(|own| own == at || is_done(own)) && grade.score > Some(0.0)) {
                (true, _) => {
                    Err(Dropped::new("part_not_needed", format!("it has the part {} without its steps", at + 1)))
                }
                (_, false) => Err(Dropped::new(
                    "parts_clash",
                    format!("without the part {}, the others earn nothing or fail", at + 1),
                )),
                _ => Ok(Attempt {
                    outcome: Outcome::Failed,
                    as_expected: true,
                    ..Attempt::new(Kind::StepDropped, format!("left out the part {}", at + 1))
                }),
            }
        };
        let attempts = (0..members.len()).map(leave_out).collect::<Attempted<_>>()?;
        remake.publish(&task, &made, &results, draft, attempts, shop)
    }
}

/// The same for tasks that start alike, whatever their application has stored for itself.
fn environment_of(entry: &Entry) -> Result<Option<String>> {
    let bundle = Bundle::without_seed(&entry.folder)?;
    let (own, task) = (&bundle.manifest, bundle.task(Some(&entry.task))?);
    let seed: Vec<_> =
        own.seed.files.iter().filter(|own| !is_hidden(&own.path)).map(|own| (&own.path, &own.sha256)).collect();
    // An episode has one answer and one screen at its end.
    let is_joinable = entry.steps > 0 && task.goals().all(|own| own.kind.episode_file().is_none());
    Ok(is_joinable.then_some(
        crate::json((&own.launch.command, &own.also, &own.services, seed, entry.screen, task.source.get("readers")))?
            .to_string(),
    ))
}

/// Writes chains of two up to `longest` of these tasks into `out`.
pub fn chain(tasks: &[&Entry], out: &Path, longest: usize, draw: Draw, how: &Making<'_>, call: &Call) -> Result<Tally> {
    let mut groups: BTreeMap<String, Vec<&Entry>> = BTreeMap::new();
    for entry in tasks {
        environment_of(entry)?.into_iter().for_each(|key| groups.entry(key).or_default().push(entry));
    }
    groups.retain(|_, own| own.len() > 1);
    if groups.is_empty() {
        let next_step = "Demonstrate further tasks from one seed, each of which ends in saved files.";
        return Err(invalid("no two of the tasks have the same applications and documents", next_step));
    }
    let (shop, mut notes, mut makers) = (Workshop::open(out, how, call)?, Vec::new(), Vec::new());
    for entries in groups.into_values() {
        let mut members = Vec::new();
        for entry in entries {
            match proven(entry, &shop)
                .and_then(|bundle| Ok(Member { task: bundle.task(Some(&entry.task))?.clone(), bundle }))
            {
                Ok(member) => members.push(member),
                Err(error) => {
                    notes.push(format!("{} is in no chain, as {}. {}", entry.name, error.message, error.next_step))
                }
            }
            call.proceed()?;
        }
        if let [first, _, ..] = &members[..] {
            let subject = format!("{}-chain", first.bundle.manifest.name);
            makers.push(Environment { subject, members, longest: longest.max(2), random_seed: draw.random_seed });
        }
    }
    Tally::of(&makers, draw.count, notes, &shop)
}
