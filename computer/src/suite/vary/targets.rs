//! Aiming a demonstration at another row, file or slide of its seed.

use super::material::{Material, is_address};
use super::swaps::holds;
use super::tables::{Form, Table, is_same, number};
use crate::suite::SlotKind;
use deskcap_core::demonstration::{Action, Step};
use deskcap_core::office::address::{address, place};

/// A prompt with one of these says where its target is, which would no longer be so.
const POSITIONS: [&str; 10] = ["first", "second", "third", "fourth", "fifth", "last", "top", "bottom", "row", "above"];

/// A cell that the prompt names, and that no other cell is like.
pub struct Target {
    pub table: usize,
    pub row: usize,
    column: usize,
    /// What the prompt or the steps take from its row, each with its column.
    pub carried: Vec<(String, usize)>,
    /// Whether the steps get there by its name.
    is_named: bool,
}

impl Target {
    /// `None` unless the steps can be made to reach another row.
    pub fn find(material: &Material, text: &str) -> Option<Self> {
        let [(table, row, column)] = material.contents.places(text).collect::<Vec<_>>()[..] else { return None };
        let (own, prompt, steps) = (&material.contents.tables[table], &material.task.prompt, &material.shown.steps);
        let is_clicked = |step: &Step| step.target.iter().flat_map(|own| &own.control).any(|own| own.name == text);
        let is_named = material.said.iter().any(|own| holds(own, text)) || steps.iter().any(is_clicked);
        let taken = |(at, cell): (usize, &String)| {
            let said = material.said.iter().find(|own| is_same(own, cell) && !holds(prompt, own));
            let given = Some(cell).filter(|cell| holds(prompt, cell) && !material.said.contains(cell));
            Some((said.or(given)?.clone(), at)).filter(|_| at != column)
        };
        let carried: Vec<(String, usize)> = own.rows[row].iter().enumerate().filter_map(taken).collect();
        let target = Self { table, row, column, carried, is_named };
        let looked_up: Vec<&str> = target.carried.iter().map(|own| own.0.as_str()).collect();
        let is_question = steps.iter().any(|own| own.finish().is_some()) && !looked_up.is_empty();
        let is_counted = steps.iter().filter(|step| target.moved(own, &step.action, row + 1).is_some()).count() == 1;
        let is_placed = POSITIONS.iter().any(|word| holds(prompt, word))
            || material.said.iter().any(|own| is_address(own) && holds(prompt, own));
        let is_copied = looked_up.iter().any(|own| material.said.iter().any(|said| said == own));
        let is_opened = own.form == Form::Names
            && steps
                .iter()
                .flat_map(|own| &own.target)
                .flat_map(|own| &own.window)
                .any(|own| holds(&own.title, text) && !own.is_dialog);
        let can_move = (is_named || is_counted || is_question || is_copied) && !is_placed && !is_opened;
        Some(target).filter(|own| {
            can_move
                && own.others(material).next().is_some()
                && !material.has_worked_out(&own.carried.iter().map(|own| own.0.as_str()).collect::<Vec<_>>())
        })
    }

    /// The rows that could be named instead, each with its name.
    pub fn others<'a>(&'a self, material: &'a Material) -> impl Iterator<Item = (usize, &'a str)> {
        let table = &material.contents.tables[self.table];
        let names = table.body().map(|(row, _)| (row, table.cell(row, self.column)));
        let (all, own) = (names.clone(), table.cell(self.row, self.column));
        let is_alike = move |row: usize, column: usize| {
            let [one, other] = [self.row, row].map(|at| table.cell(at, column));
            one.is_empty() == other.is_empty() && number(one).is_some() == number(other).is_some()
        };
        names.filter(move |(row, name)| {
            // A search for it must find nothing else.
            let is_clear =
                all.clone().filter(|other| other.1.to_lowercase().contains(&name.to_lowercase())).count() == 1;
            SlotKind::of(name).is_some_and(|kind| table.form != Form::Lines || Some(kind) == SlotKind::of(own))
                && !name.contains(['"', '\'', ':'])
                && !holds(&material.task.prompt, name)
                && (0..table.rows[self.row].len()).all(|column| is_alike(*row, column))
                && is_clear
        })
    }

    /// The action that gets to `row`, if this one gets to the target's by its address or by counting.
    pub fn moved(&self, table: &Table, action: &Action, row: usize) -> Option<Action> {
        let is_counted = !self.is_named && matches!(table.form, Form::Sheet | Form::Slides | Form::Lines);
        match action {
            Action::Type { text } if table.form == Form::Sheet && is_address(text.trim_end()) => {
                let (_, column) = place(text.trim_end()).filter(|own| own.0 == self.row)?;
                Some(Action::Type { text: address((row, column)) + &text[text.trim_end().len()..] })
            }
            Action::Key { keys, repeat } if is_counted && usize::from(*repeat) == self.row => {
                let key = if table.form == Form::Slides { "PageDown" } else { "ArrowDown" };
                Some(Action::Key { keys: keys.clone(), repeat: row.try_into().ok()? }).filter(|_| keys[..] == [key])
            }
            _ => None,
        }
    }
}
