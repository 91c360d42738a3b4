//! A proven task that is ready to be varied, and the making of one variant of it.

use super::material::Material;
use super::plan::Plan;
use super::shape::Shape;
use super::swaps::Swaps;
use super::tables::{Contents, Form, Table, number};
use super::targets::Target;
use crate::Bundle;
use crate::authoring::Saved;
use crate::authoring::prove::{Results, finish_of, ownership, wording_of};
use crate::suite::dropped::{Attempted, Dropped};
use crate::suite::remaking::{Made, Remake, Workshop};
use crate::suite::{SlotKind, Variation};
use deskcap_core::draft::{Choice, Draft, Wording};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::task::{Kind, Task, Verdict};
use deskcap_core::value::{Number, Value};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::sync::Arc;

/// So many earlier variants' results must fail each new one, and so must the original's.
const SIBLINGS: usize = 2;

/// What a replay saved, and the values that it was made with.
struct Sibling {
    end: Saved,
    swaps: Swaps,
    percent: Option<usize>,
}

/// A task that is to be varied.
pub struct Subject {
    pub material: Material,
    /// With nothing left open.
    pub variation: Variation,
    /// Whether deskcap found its slots, and not its author.
    pub are_slots_found: bool,
}

pub struct Original {
    pub bundle: Arc<Bundle>,
    pub material: Material,
    pub variation: Variation,
    /// The choices of a plain draft, each with the author's answer where that is another.
    choices: Vec<(String, Option<bool>)>,
    /// Two, if one replay does not show all that is noise.
    replays: usize,
    shape: Shape,
    end: Saved,
    siblings: Mutex<VecDeque<Arc<Sibling>>>,
    pub notes: Vec<String>,
}

/// The author's answer, with the new values. An alternative that stays as it is would be the old answer.
fn swapped_finish(task: &Task, swaps: &Swaps) -> Option<Kind> {
    fn swapped(value: &Value, swaps: &Swaps) -> Value {
        match value {
            Value::Array(items) => Value::array(items.iter().map(|own| swapped(own, swaps))),
            Value::String(text) => swaps.apply(text).into(),
            Value::Number(own) => {
                let new = swaps.0.iter().find(|swap| number(&swap.0) == number(own.as_str()));
                new.and_then(|swap| Number::parse(&swap.1)).map_or_else(|| value.clone(), Value::from)
            }
            _ => value.clone(),
        }
    }
    let mut kind = finish_of(task)?.clone();
    if let Kind::AnswerIs(own) = &mut kind {
        let old = std::mem::replace(&mut own.value, Value::Null);
        own.value = swapped(&old, swaps);
        let others = own.alternatives.iter().map(|other| (other, swapped(other, swaps)));
        own.alternatives = others.filter(|(other, new)| own.value == old || *other != new).map(|own| own.1).collect();
    }
    Some(kind)
}

/// A choice's id is made of its values, so a variant's choices are matched with the original's by their order.
fn draft(results: &Results, wording: Wording<'_>, choices: &[(String, Option<bool>)]) -> Attempted<Task> {
    let task = |draft: Draft| draft.task.clone().ok_or_else(|| Dropped::new("no_change", draft.why_no_task()));
    let plain = results.input(wording).draft()?;
    if choices.iter().all(|own| own.1.is_none()) {
        return task(plain);
    }
    let own = |at: usize, id: &str| {
        plain
            .choices
            .iter()
            .find(|own| own.id == id)
            .or(plain.choices.get(at).filter(|_| plain.choices.len() == choices.len()))
    };
    let answered = |answer: bool| {
        let ids = choices.iter().enumerate().filter(|(_, own)| own.1 == Some(answer));
        let ids = ids.map(|(at, (id, _))| own(at, id).map(|own: &Choice| own.id.clone()).ok_or(id));
        ids.collect::<Result<Vec<_>, _>>()
            .map_err(|id| Dropped::new("other_shape", format!("it has no choice like {id}")))
    };
    task(results.input(Wording { pinned: &answered(true)?, freed: &answered(false)?, ..wording }).draft()?)
}

/// The rows of `seed` that `end` no longer has.
fn touched(seed: Option<&Table>, end: Option<&Table>) -> Vec<usize> {
    let rows = seed.into_iter().flat_map(Table::body);
    rows.filter(|(_, row)| end.is_none_or(|end| !end.rows.contains(row))).map(|own| own.0).collect()
}

impl Original {
    /// Replays the task twice, to see the shape of its change and what is noise in it.
    pub fn prepare(bundle: Arc<Bundle>, subject: Subject, shop: &Workshop<'_>) -> Result<Self> {
        let Subject { mut material, mut variation, are_slots_found } = subject;
        let (remake, task) = (Remake::of(&bundle, &material.task)?, material.task.clone());
        let (first, second) = (remake.replay(shop)?, remake.replay(shop)?);
        material.task = first.hosted.clone();
        let (task, hosted) = (&task, &material.task);
        let unfit = |why: String| {
            Error::new(Code::Diverged, why, "Demonstrate it with keys and typed text, which replay best.")
        };
        if let Some(failed) =
            [&first, &second].into_iter().flat_map(|own| hosted.grade(&own.end).checks).find(|own| !own.has_passed())
        {
            return Err(unfit(format!("a brisk replay fails its check {}, having found {}", failed.id, failed.found)));
        }
        let words = Wording { name: Some(&task.name), ..wording_of(hosted) };
        let mut results = Made::results(&[&first], ownership(&bundle.manifest));
        let settle = |results: &Results| {
            let answer = |own: Choice| (own.id.clone(), task.choice(&own.id).filter(|answer| *answer != own.pinned));
            let choices: Vec<_> = results.input(words).draft()?.choices.into_iter().map(answer).collect();
            Ok::<_, Error>((draft(results, words, &choices).map_err(|own| unfit(own.detail))?, choices))
        };
        let (mut drafted, mut choices) = settle(&results)?;
        if drafted.grade(&second.end).result != Verdict::Passed {
            results = Made::results(&[&first, &second], results.ownership);
            (drafted, choices) = settle(&results)?;
        }
        let (shape, mut notes) = (Shape::of(&results.input(words), &drafted), Vec::new());
        let kinds = |task: &Task| task.goals().map(|own| own.kind.name()).collect::<std::collections::BTreeSet<_>>();
        if kinds(task) != kinds(&drafted) {
            notes.push("Its goals are not those that deskcap drafts for it. Its variants have drafted ones.".into());
        }
        // Such as a text that is only searched for. Another would ask for something else, with the same result.
        let tells = |text: &str, kind| shape.shows(text) || kind != SlotKind::Amount && material.is_in_seed(text);
        variation.slots.iter_mut().for_each(|all| all.retain(|own| !are_slots_found || tells(&own.text, own.kind)));
        let (replays, end, siblings) = (results.ends.len(), first.end, Mutex::default());
        Ok(Self { bundle, material, variation, choices, replays, shape, end, siblings, notes })
    }

    /// The results of others, laid over this variant's file names so that they fail by their values.
    fn others(&self, plan: &Plan) -> Vec<Saved> {
        let own = Arc::new(Sibling { end: self.end.clone(), swaps: Swaps::default(), percent: None });
        let is_opened = |text: &str| {
            plan.renames.0.iter().any(|own| own.0 == text)
                && self.material.seed.files.keys().any(|path| super::swaps::holds(path, text))
        };
        // Two variants that differ only in a word which both replace have the same result.
        let is_target = |text: &str| plan.target.as_ref().is_some_and(|own| own.0 == text);
        let tells = |text: &str| self.shape.leaves(text) || is_target(text) && self.shape.shows(text);
        let differs = |other: &&Arc<Sibling>| {
            let mut values = plan.swaps.0.iter().filter(|own| !is_opened(&own.0) && tells(&own.0));
            values.any(|own| other.swaps.apply(&own.0) != own.1)
                || other.percent != plan.percent && finish_of(&self.material.task).is_none()
        };
        let laid = |other: &Arc<Sibling>| {
            let names = plan
                .swaps
                .0
                .iter()
                .filter(|own| is_opened(&own.0))
                .map(|own| (other.swaps.apply(&own.0), own.1.clone()));
            let names = Swaps(names.collect());
            other.end.clone().renamed(|path| names.apply(path))
        };
        self.siblings.lock().iter().chain([&own]).filter(differs).map(laid).collect()
    }

    /// Whether the rows that changed are the original's, with the new target's for its own.
    fn has_hit(&self, plan: &Plan, seed: &Contents, end: &Saved) -> bool {
        let material = &self.material;
        let Some((target, row)) =
            plan.target.as_ref().and_then(|(text, row)| Some((Target::find(material, text)?, *row)))
        else {
            return true;
        };
        let old = &material.contents.tables[target.table];
        let [was, is] = [(&self.end, old.file.clone()), (end, plan.path(&old.file))]
            .map(|(own, file)| Contents::of(own, |path| path == file));
        let plain =
            Plan { renames: Swaps::default(), swaps: Swaps::default(), wording: String::new(), target: None, ..*plan };
        let mut expected = touched(Some(old), plain.table(material, &target, &was));
        expected.iter_mut().filter(|own| **own == target.row).for_each(|own| *own = row);
        expected.sort_unstable();
        // Which file changed is part of the shape.
        old.form == Form::Names
            || touched(plan.table(material, &target, seed), plan.table(material, &target, &is)) == expected
    }

    pub fn vary(&self, name: &str, mut plan: Plan, shop: &Workshop<'_>) -> Attempted<()> {
        let (material, task) = (&self.material, &self.material.task);
        let (seed, stale) = plan.seed(material).map_err(|why| Dropped::new("seed_not_varied", why))?;
        let mut remake =
            Remake::of(&self.bundle, task)?.reseeded(seed, |path| plan.path(path), |word| plan.renames.apply(word));
        remake.screen = plan.screen;
        stale.iter().try_for_each(|file| remake.recalculate(file, shop))?;
        let contents =
            Contents::of(&Saved::seed_of(&remake.bundle), |path| plan.target.is_some() && material.is_content(path));
        plan.look_up(material, &contents);
        remake.recordings[0].demonstration = plan.steps(material);
        let (prompt, finish) = (plan.swaps.apply(&plan.wording), swapped_finish(task, &plan.swaps));
        let made = (0..self.replays).map(|_| remake.replay(shop)).collect::<Result<Vec<_>>>()?;
        let mut results = Made::results(&made.iter().collect::<Vec<_>>(), ownership(&remake.bundle.manifest));
        let words =
            Wording { name: Some(name), prompt: Some(&prompt), finish: finish.as_ref(), ..wording_of(&made[0].hosted) };
        let mut drafted = draft(&results, words, &self.choices)?;
        drafted.commands = made[0].hosted.commands.clone();
        if let Some(why) = self.shape.objection(&Shape::of(&results.input(words), &drafted), &plan) {
            return Err(Dropped::new("other_shape", why));
        }
        if !self.has_hit(&plan, &contents, &results.ends[0]) {
            return Err(Dropped::new("other_target", "it changed another row than its prompt names"));
        }
        results.wrongs = self.others(&plan);
        remake.publish(&drafted, &made[0], &results, Some(drafted.clone()), Vec::new(), shop)?;
        let mut siblings = self.siblings.lock();
        siblings
            .push_front(Sibling { end: results.ends.swap_remove(0), swaps: plan.swaps, percent: plan.percent }.into());
        siblings.truncate(SIBLINGS);
        Ok(())
    }
}
