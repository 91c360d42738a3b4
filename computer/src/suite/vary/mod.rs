//! Variants: demonstrations that nobody had to make. The values of a task change, its steps are replayed with them, and
//! the application works out the right result.

mod library;
mod material;
mod original;
mod plan;
mod shape;
mod slots;
mod swaps;
mod tables;
mod targets;

use super::remaking::{Draw, Making, Workshop, proven};
use super::tally::{Maker, Tally, name_for};
use super::{Dice, Entry, SlotKind, Variation};
use crate::driver::arguments::invalid;
use crate::parallel::side_by_side;
use crate::spec::check_screen;
use crate::{Bundle, Call};
use deskcap_core::error::{Error, Result};
use deskcap_core::paths::to_text;
use deskcap_core::text::list_some;
use material::Material;
use original::{Original, Subject};
use plan::Plan;
use std::collections::BTreeMap;
use std::path::Path;

type Rows = Vec<BTreeMap<String, String>>;

impl Variation {
    /// A task's stored variation, with what deskcap finds for all that it leaves open.
    pub fn of(bundle: &Bundle, task: Option<&str>) -> Result<Self> {
        let task = bundle.task(task)?;
        Ok(slots::completed(&Material::of(bundle, task)?, Self::stored(bundle, &task.name)?))
    }

    /// Stores it in the bundle, if it fits the task.
    pub fn keep(&self, bundle: &Bundle, task: Option<&str>) -> Result<()> {
        let task = bundle.task(task)?;
        let material = Material::of(bundle, task)?;
        slots::completed(&material, self.clone()).check(&material)?;
        self.store(&bundle.folder, &task.name)
    }

    fn check(&self, material: &Material) -> Result<()> {
        let prompt = &material.task.prompt;
        for slot in self.slots.iter().flatten() {
            let (text, is_given) = (&slot.text, swaps::holds(prompt, &slot.text));
            let refuse = |why: &str, next_step| Err(invalid(format!("the slot {text:?} {why}"), next_step));
            if !is_given && !material.is_in_seed(text) {
                return refuse("is neither in the prompt nor in the seed", "Spell it as they do.");
            }
            if is_given && self.prompts.iter().any(|own| !swaps::holds(own, text)) {
                return refuse("is missing from a further wording", "Give each wording the same values.");
            }
            let target = targets::Target::find(material, text);
            if slot.kind == SlotKind::Target {
                let others: Vec<&str> = target.iter().flat_map(|own| own.others(material)).map(|own| own.1).collect();
                if slot.values.is_empty() || slot.values.iter().any(|own| !others.contains(&own.as_str())) {
                    let known = if others.is_empty() {
                        "Give it another kind.".into()
                    } else {
                        format!("Give it some of {}.", list_some(others))
                    };
                    return Err(invalid(
                        format!("the steps cannot be aimed from {text:?} at the values of its slot"),
                        known,
                    ));
                }
            } else if slot.values.is_empty() && library::another(slot.kind, text, 1, &mut Dice::new(0, "")).is_none() {
                return refuse("is not spelled as one of its kind", "Give it another kind, or values.");
            }
        }
        self.screens.iter().try_for_each(|[width, height]| check_screen(*width, *height))
    }
}

/// Each column is headed by the text of a slot.
fn read_values(path: &Path) -> Result<Rows> {
    let bytes = std::fs::read(path).map_err(|error| Error::io(format!("read {}", to_text(path)), error))?;
    let refuse = |why: String| {
        invalid(format!("{} {why}", to_text(path)), "Save it as CSV, with a slot's text at the head of each column.")
    };
    let reading =
        deskcap_readers::Input::alone("values.csv", &bytes).read(deskcap_core::reading::Formats::Forced("csv"));
    let view = reading.view.filter(|_| reading.view_error.is_none()).ok_or_else(|| refuse("is no table".into()))?;
    let cells = |row: &deskcap_core::value::Value| {
        row.items().iter().map(|own| own.spelling().unwrap_or_default().trim().to_owned()).collect::<Vec<_>>()
    };
    let mut rows = view.field("rows").items().iter().map(cells);
    let header = rows.next().unwrap_or_default();
    let rows =
        rows.map(|row| header.iter().cloned().zip(row).filter(|own| !own.1.is_empty()).collect::<BTreeMap<_, _>>());
    Some(rows.filter(|own| !own.is_empty()).collect::<Rows>())
        .filter(|own| !own.is_empty())
        .ok_or_else(|| refuse("has no values below its header".into()))
}

struct Varying {
    original: Original,
    rows: Rows,
    random_seed: u64,
}

impl Maker for Varying {
    type Plan = Plan;

    fn subject(&self) -> &str {
        &self.original.material.task.name
    }

    fn plan(&self, number: usize) -> Option<(String, Plan)> {
        let Original { bundle, material, variation, .. } = &self.original;
        let origin = (bundle.origins(&material.task), &material.task.prompt);
        let mut dice = Dice::new(self.random_seed, &format!("{} {number}", material.task.prompt));
        let plan = Plan::draw(material, variation, self.rows.get(number % self.rows.len().max(1)), &mut dice);
        Some((name_for(self.subject(), &(origin, &plan)), plan)).filter(|own| !own.1.is_the_original(material))
    }

    fn make(&self, name: &str, plan: Plan, shop: &Workshop<'_>) -> super::dropped::Attempted<()> {
        self.original.vary(name, plan, shop)
    }
}

/// Writes variants of these tasks into `out`, as evenly as they allow. `values` is the author's CSV file.
pub fn vary(
    tasks: &[&Entry],
    out: &Path,
    values: Option<&Path>,
    draw: Draw,
    how: &Making<'_>,
    call: &Call,
) -> Result<Tally> {
    let (rows, mut notes) = (values.map(read_values).transpose()?.unwrap_or_default(), Vec::new());
    let opened = side_by_side(tasks, how.jobs, |entry| {
        let bundle = how.open(entry)?;
        let own = Variation::stored(&bundle, &entry.task)?;
        // A task that cannot be varied is only noted, while a wrong variation of the author's ends the run.
        let subject = Material::of(&bundle, bundle.task(Some(&entry.task))?).map(|material| Subject {
            are_slots_found: own.slots.is_none(),
            variation: slots::completed(&material, own),
            material,
        });
        subject.iter().try_for_each(|own| own.variation.check(&own.material))?;
        Ok(subject)
    })?;
    let known: Vec<&String> =
        opened.iter().flatten().flat_map(|own| own.variation.slots.iter().flatten()).map(|own| &own.text).collect();
    if let Some(unknown) = rows.iter().flat_map(BTreeMap::keys).find(|own| !known.contains(own)) {
        return Err(invalid(
            format!("the values have a column {unknown:?}, and no slot has that text"),
            format!("Head it with one of {}.", list_some(known)),
        ));
    }
    let shop = Workshop::open(out, how, call)?;
    let prepared = side_by_side(tasks.iter().zip(opened), how.jobs, |(entry, subject)| {
        let prepare = || {
            let (bundle, subject) = (proven(entry, &shop)?, subject?);
            let Variation { slots, numbers, prompts, screens } = &subject.variation;
            if *slots == Some(Vec::new()) && *numbers != Some(true) && prompts.is_empty() && screens.is_empty() {
                return Err(invalid(
                    "nothing in it can be varied",
                    "Give it slots or further wordings with `deskcap slots`.",
                ));
            }
            call.report(&format!("replaying {} as it is", entry.name));
            Original::prepare(bundle, subject, &shop)
        };
        let prepared = prepare();
        call.proceed().map(|()| prepared)
    })?;
    let mut makers = Vec::new();
    for (entry, own) in tasks.iter().zip(prepared) {
        match own {
            Ok(original) => {
                notes.extend(original.notes.iter().map(|note| format!("{}: {note}", entry.name)));
                makers.push(Varying { original, rows: rows.clone(), random_seed: draw.random_seed });
            }
            Err(error) if tasks.len() == 1 => return Err(error),
            Err(error) => {
                notes.push(format!("{} was not varied, as {}. {}", entry.name, error.message, error.next_step))
            }
        }
    }
    Tally::of(&makers, draw.count, notes, &shop)
}
