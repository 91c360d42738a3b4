//! One variant before it is replayed: its values, and the prompt, the steps and the seed that they give.

use super::library::another;
use super::material::Material;
use super::swaps::{Swaps, holds, shows};
use super::tables::{Contents, Form, number};
use super::targets::Target;
use crate::authoring::Saved;
use crate::suite::{Dice, Slot, SlotKind, Variation};
use deskcap_core::demonstration::{Action, Demonstration};
use deskcap_core::files::companion_suffixes;
use deskcap_core::paths::is_hidden;
use deskcap_readers::editing::renumbered;
use deskcap_readers::files::with_input;
use std::collections::BTreeMap;

const TRIES: usize = 30;
/// The seed's numbers are scaled by a percentage from this range. Growing, no two of them become one.
const PERCENT: std::ops::Range<usize> = 105..300;
/// A column with one of these in its header holds no amounts.
const LABELS: [&str; 9] = ["id", "no", "number", "code", "year", "month", "day", "week", "zip"];

#[derive(Debug)]
pub struct Plan {
    /// They hold in the seed too.
    pub renames: Swaps,
    /// These, and those that hold only in the prompt and the steps.
    pub swaps: Swaps,
    /// The target's name, and the row that takes its place.
    pub target: Option<(String, usize)>,
    pub percent: Option<usize>,
    pub wording: String,
    pub screen: [u16; 2],
}

impl Plan {
    /// `given` is a row of the author's table: values by their slots' texts.
    pub fn draw(
        material: &Material,
        variation: &Variation,
        given: Option<&BTreeMap<String, String>>,
        dice: &mut Dice,
    ) -> Self {
        let (prompt, size) = (&material.task.prompt, [material.shown.width, material.shown.height]);
        let mut plan = Self {
            renames: Swaps::default(),
            swaps: Swaps::default(),
            target: None,
            percent: (variation.numbers == Some(true)).then(|| PERCENT.start + dice.below(PERCENT.len())),
            wording: variation.prompts.get(dice.below(variation.prompts.len() + 1)).unwrap_or(prompt).clone(),
            screen: *variation.screens.get(dice.below(variation.screens.len() + 1)).unwrap_or(&size),
        };
        let weeks = 1 + dice.below(100) as u64;
        for Slot { text, kind, values } in variation.slots.iter().flatten() {
            let is_free = |new: &String| {
                let is_used = |own: &str| shows(&own.to_lowercase(), &new.to_lowercase());
                let is_in_seed = *kind != SlotKind::Amount
                    && material.contents.texts.iter().any(|own| is_used(own.0) || is_used(own.1));
                !(is_in_seed
                    || is_used(&plan.wording)
                    || is_used(text)
                    || plan.swaps.0.iter().any(|own| is_used(&own.1)))
            };
            let listed = given.and_then(|own| own.get(text)).or(dice.pick(values)).cloned();
            let new = listed.or_else(|| (0..TRIES).filter_map(|_| another(*kind, text, weeks, dice)).find(is_free));
            let Some(new) = new.filter(|own| own != text) else { continue };
            match kind {
                SlotKind::Target => {
                    let row = Target::find(material, text)
                        .and_then(|own| own.others(material).find(|own| own.1 == new).map(|own| own.0));
                    let Some(row) = row.filter(|_| plan.target.is_none()) else { continue };
                    plan.target = Some((text.clone(), row));
                }
                SlotKind::Amount => {}
                _ => plan.renames.0.push((text.clone(), new.clone())),
            }
            plan.swaps.0.push((text.clone(), new));
        }
        plan
    }

    pub fn is_the_original(&self, material: &Material) -> bool {
        let has_same_screen = self.screen == [material.shown.width, material.shown.height];
        self.swaps.0.is_empty() && self.percent.is_none() && self.wording == material.task.prompt && has_same_screen
    }

    /// A hidden path is the application's.
    pub fn path(&self, path: &str) -> String {
        if is_hidden(path) { path.to_owned() } else { self.renames.apply(path) }
    }

    /// The new value of each amount in a file's sheets. A number that the task names, or that labels a row, stays.
    fn amounts(&self, material: &Material, file: &str) -> impl Fn(f64) -> Option<f64> {
        let (mut amounts, mut labels) = (Vec::new(), Vec::new());
        for table in material.contents.tables.iter().filter(|own| own.file == file && own.form == Form::Sheet) {
            for (row, cells) in table.rows.iter().enumerate() {
                for (column, value) in cells.iter().enumerate().filter_map(|(at, own)| Some((at, number(own)?))) {
                    let header = table.cell(0, column).to_lowercase();
                    let is_label = row == 0 || column == 0 || LABELS.iter().any(|own| holds(&header, own));
                    let is_named = shows(&self.wording, &value.to_string())
                        && !self.swaps.0.iter().any(|own| number(&own.0) == Some(value));
                    if is_label || is_named { &mut labels } else { &mut amounts }.push(value);
                }
            }
        }
        let percent = self.percent.unwrap_or(100) as f64;
        move |stored| {
            let value = number(&stored.to_string()).filter(|own| amounts.contains(own) && !labels.contains(own))?;
            let unit = 10_f64.powi(value.to_string().split_once('.').map_or(0, |own| own.1.len() as i32));
            Some((value * percent / 100.0 * unit).round() / unit)
        }
    }

    /// The seed with the new values, and its files whose formulas have lost their results.
    pub fn seed(&self, material: &Material) -> Result<(Saved, Vec<String>), String> {
        let (mut seed, mut stale) = (material.seed.clone(), Vec::new());
        for (path, text) in &material.contents.texts {
            let mut bytes = material.seed.files[path].clone();
            if self.renames.edit(text).is_some() {
                let new =
                    with_input(&material.seed, path, &bytes, |input| input.rewrite(&|own| self.renames.edit(own)));
                bytes = new.ok().flatten().ok_or_else(|| format!("{path} holds a value that cannot be rewritten"))?;
                // A database comes back with its log folded in.
                companion_suffixes().for_each(|suffix| drop(seed.files.remove(&format!("{path}{suffix}"))));
            }
            if let Some(new) = self.percent.and_then(|_| renumbered(&bytes, &self.amounts(material, path))) {
                stale.extend(
                    material
                        .contents
                        .tables
                        .iter()
                        .any(|own| own.file == *path && own.has_results)
                        .then(|| self.path(path)),
                );
                bytes = new;
            }
            seed.files.entry(path.clone()).and_modify(|own| *own = bytes);
        }
        Ok((seed.renamed(|path| self.path(path)), stale))
    }

    /// Adds what the steps and the prompt take from the target's row, as the new seed has it.
    pub fn look_up(&mut self, material: &Material, seed: &Contents) {
        let Some((target, row)) =
            self.target.as_ref().and_then(|(text, row)| Some((Target::find(material, text)?, *row)))
        else {
            return;
        };
        let Some(table) = self.table(material, &target, seed) else { return };
        for (text, column) in &target.carried {
            self.swaps.0.retain(|own| own.0 != *text);
            self.swaps.0.push((text.clone(), table.cell(row, *column).to_owned()));
        }
    }

    /// The target's table among those of a variant's files.
    pub fn table<'a>(
        &self,
        material: &Material,
        target: &Target,
        contents: &'a Contents,
    ) -> Option<&'a super::tables::Table> {
        let (all, own) = (&material.contents.tables, &material.contents.tables[target.table]);
        let earlier =
            all[..target.table].iter().filter(|other| other.file == own.file && other.form == own.form).count();
        contents.tables.iter().filter(|other| other.file == self.path(&own.file) && other.form == own.form).nth(earlier)
    }

    pub fn steps(&self, material: &Material) -> Demonstration {
        let mut shown = material.shown.clone();
        let target = self.target.as_ref().and_then(|(text, row)| Some((Target::find(material, text)?, *row)));
        for step in &mut shown.steps {
            let moved = target
                .as_ref()
                .and_then(|(own, row)| own.moved(&material.contents.tables[own.table], &step.action, *row));
            match (moved, &mut step.action) {
                (Some(moved), action) => *action = moved,
                (_, Action::Type { text }) => *text = self.swaps.apply(text),
                (_, Action::Finish(finish)) => finish.answer = finish.answer.as_ref().map(|own| self.swaps.apply(own)),
                _ => {}
            }
            // The recorded pixels would lead to the control that had the old name.
            if step.target.iter().flat_map(|own| &own.control).any(|own| self.swaps.edit(&own.name).is_some()) {
                step.screen = None;
            }
            step.target.iter_mut().flat_map(|own| own.texts_mut()).for_each(|text| *text = self.swaps.apply(text));
        }
        shown.steps.retain(|own| !matches!(own.action, Action::Key { repeat: 0, .. }));
        let count = shown.steps.len();
        shown.marks.iter_mut().for_each(|own| own.steps_before = own.steps_before.min(count));
        shown
    }
}
