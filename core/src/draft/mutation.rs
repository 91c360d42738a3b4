//! The draft's self-test: wrong attempts made by altering the end state's views, which the task must catch.

use super::analysis::{Analysis, Judged};
use super::edits::{Sort, chain, leaves_below, node_at};
use super::guard::look_alike;
use crate::outline::Node;
use crate::pointer::Step;
use crate::reader::ViewError;
use crate::reading::{Files, Formats, Reading};
use crate::task::{Task, Verdict, grade_checks};
use crate::value::{Number, Object, Value};
use serde::Serialize;

/// How many edits of one file are mutated.
const MUTATED_EDITS: usize = 4;

#[derive(Default, Serialize)]
pub struct SelfTest {
    pub mutants: usize,
    pub caught: usize,
    pub survivors: Vec<String>,
}

/// The end state, with one file's view replaced, or the file gone.
struct Mutant<'a> {
    end: &'a dyn Files,
    path: &'a str,
    reading: Option<Reading>,
}

impl Files for Mutant<'_> {
    fn paths(&self) -> Vec<String> {
        self.end.paths().into_iter().filter(|path| self.exists(path) == Ok(true)).collect()
    }

    fn names_in(&self, folder: &str) -> Result<Vec<String>, ViewError> {
        Ok(self
            .end
            .names_in(folder)?
            .into_iter()
            .filter(|name| self.exists(&crate::paths::join(folder, name)) == Ok(true))
            .collect())
    }

    fn exists(&self, path: &str) -> Result<bool, ViewError> {
        if path == self.path { Ok(self.reading.is_some()) } else { self.end.exists(path) }
    }

    fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>, ViewError> {
        self.end.bytes(path)
    }

    fn read(&self, path: &str, formats: Formats<'_>) -> Option<Reading> {
        if path == self.path { self.reading.clone() } else { self.end.read(path, formats) }
    }
}

/// `value` with whatever `steps` lead to replaced by the values that `change` gives: none, one, or in a list more.
fn altered(value: &Value, steps: &[Step<'_>], change: &dyn Fn(Option<&Value>) -> Vec<Value>) -> Value {
    let Some((step, rest)) = steps.split_first() else { return change(Some(value)).pop().unwrap_or_default() };
    let replacement = |old: Option<&Value>| {
        if rest.is_empty() { change(old) } else { vec![altered(old.unwrap_or(&Value::Null), rest, change)] }
    };
    let rebuilt = match *step {
        Step::Index(at) => {
            let (items, at) = (value.items(), at.min(value.items().len()));
            Value::array(
                items[..at].iter().cloned().chain(replacement(items.get(at))).chain(items.iter().skip(at + 1).cloned()),
            )
        }
        Step::Key(key) => match replacement(value.get(key)).pop() {
            Some(new) => value.with(key, new),
            None => {
                Value::object(value.members().filter(|(own, _)| *own != key).map(|(own, member)| (own, member.clone())))
            }
        },
    };
    match (value.as_element(), rebuilt.field("attributes").as_object()) {
        (Some(element), attributes) => {
            let attributes = attributes.cloned().unwrap_or_else(|| Object::from_distinct([].into_iter()));
            Value::element(element.name.into(), attributes, rebuilt.field("children").items().iter().cloned())
        }
        _ => rebuilt,
    }
}

/// `value` with a slip in its last string or number.
fn mistyped(value: &Value) -> Value {
    match (value, value.as_element()) {
        (Value::String(text), _) => match text.rfind(char::is_alphanumeric) {
            Some(at) => format!(
                "{}{}{}",
                &text[..at],
                if text[at..].starts_with(|c: char| c.is_ascii_digit()) { "7" } else { "q" },
                &text[at..]
            )
            .into(),
            None => format!("{text}q").into(),
        },
        (Value::Number(number), _) => Number::from_f64(number.to_f64() * 2.0 + 1.0).into(),
        (Value::Bool(truth), _) => (!truth).into(),
        (_, Some(element)) => {
            let at =
                element.children.iter().rposition(|child| child.as_str().is_some_and(|text| !text.trim().is_empty()));
            altered(value, &[Step::Key("children"), Step::Index(at.unwrap_or(0))], &|old| {
                vec![old.map_or("q".into(), mistyped)]
            })
        }
        _ => "q".into(),
    }
}

fn mutants(analysis: &Analysis, judged: &Judged, with_siblings: bool) -> Vec<(&'static str, Option<Value>)> {
    let (edit, end) = (&judged.edit, analysis.view(true));
    let steps = |path: &[usize]| analysis.stored(true, path).0;
    let set = |view: &Value, path: &[usize], new: Vec<Value>| altered(view, &steps(path), &|_| new.clone());
    let slip = |path: &[usize]| altered(end, &steps(path), &|old| old.map(mistyped).into_iter().collect());
    let (earlier_steps, earlier) = analysis.stored(false, &edit.before);
    let undone = match edit.sort {
        _ if edit.after.is_empty() || edit.sort == Sort::Moved => {
            analysis.versions.seed.as_ref().and_then(|seed| seed.view.clone())
        }
        Sort::Added if matches!(steps(&edit.after)[..], [.., Step::Key("rows"), Step::Index(_), Step::Index(_)]) => {
            Some(set(end, &edit.after, vec![Value::Null]))
        }
        Sort::Added => Some(set(end, &edit.after, Vec::new())),
        Sort::Removed => {
            let parent = steps(&edit.after[..edit.after.len() - 1]);
            let own =
                [&parent[..], &earlier_steps[analysis.stored(false, &edit.before[..edit.before.len() - 1]).0.len()..]]
                    .concat();
            let is_cell = matches!(own[..], [Step::Key("tables"), _, _, _, _]);
            let is_listed = matches!(own.last(), Some(Step::Index(_))) && !is_cell;
            Some(altered(end, &own, &|old| [earlier].into_iter().chain(old.filter(|_| is_listed)).cloned().collect()))
        }
        _ => Some(set(end, &edit.after, vec![earlier.clone()])),
    };
    let mut found = vec![("the edit undone", undone.clone())];
    if analysis.versions.end.is_none() || end.is_null() {
        return found;
    }
    let is_pinned = |(path, _): &(Vec<usize>, &Node)| !judged.is_free(path);
    let longest = |path: &[usize]| {
        leaves_below(&analysis.after, path)
            .into_iter()
            .filter(is_pinned)
            .max_by_key(|(_, leaf)| leaf.text().len())
            .map(|(path, _)| path)
    };
    match edit.sort {
        Sort::Changed => found.push(("a typo", Some(slip(&edit.after)))),
        Sort::Added => found.extend(longest(&edit.after).map(|path| ("a typo", Some(slip(&path))))),
        Sort::Removed | Sort::Moved => {}
    }

    // The nearest record around the edit that has a sibling.
    let nodes =
        chain(&analysis.after, &edit.after[..edit.after.len().saturating_sub(usize::from(edit.sort == Sort::Removed))]);
    let sibling = (0..edit.after.len()).rev().filter(|_| with_siblings).find_map(|depth| {
        let record = nodes.get(depth + 1).copied().unwrap_or(analysis.node(edit));
        let is_untouched = |at: &usize| {
            !analysis.edits.iter().any(|other| {
                other.edit.sort != Sort::Removed
                    && other.edit.after.starts_with(&[&edit.after[..depth], &[*at]].concat())
            })
        };
        let is_sibling = |at: &usize| {
            look_alike(record, &nodes[depth].children[*at])
                && nodes[depth].children[*at].leaves().any(|leaf| !leaf.text().is_empty())
        };
        let nearest = (0..nodes[depth].children.len())
            .filter(is_sibling)
            .filter(is_untouched)
            .min_by_key(|at| at.abs_diff(edit.after[depth]))?;
        Some((depth, [&edit.after[..depth], &[nearest]].concat()))
    });
    let Some((depth, sibling)) = sibling else { return found };
    found.push(("a sibling deleted", Some(set(end, &sibling, Vec::new()))));
    found.extend(longest(&sibling).map(|path| ("a sibling changed", Some(slip(&path)))));
    let record = &edit.after[..=depth];
    if edit.sort != Sort::Removed && matches!(steps(record).last(), Some(Step::Index(_))) {
        found.push((
            "the record doubled",
            Some(altered(end, &steps(record), &|old| old.into_iter().chain(old).cloned().collect())),
        ));
    }
    let twin = nodes.iter().skip(depth + 2).try_fold(sibling, |path, node| {
        let at = node_at(&analysis.after, &path).children.iter().position(|child| child.name == node.name)?;
        Some([&path[..], &[at]].concat())
    });
    if let (Sort::Changed, Some(twin), Some(undone)) = (edit.sort, twin, undone) {
        found.push((
            "the value moved to a sibling",
            Some(set(&undone, &twin, vec![analysis.stored(true, &edit.after).1.clone()])),
        ));
    }
    found
}

impl SelfTest {
    pub(super) fn run<'a>(
        &mut self,
        task: &Task,
        end: &dyn Files,
        analysis: &'a Analysis,
        edits: impl Iterator<Item = &'a Judged>,
        with_siblings: bool,
    ) {
        let checks = || task.checks.iter().filter(|check| check.target == analysis.target);
        for judged in edits.take(MUTATED_EDITS) {
            for (what, view) in mutants(analysis, judged, with_siblings) {
                let is_binary = analysis.reading().is_some_and(|reading| reading.view.is_none());
                let reading = if is_binary {
                    analysis.versions.seed.clone()
                } else {
                    view.zip(analysis.reading()).map(|(view, like)| Reading { view: Some(view), ..like.clone() })
                };
                let mutant = Mutant { end, path: &analysis.path, reading };
                self.mutants += 1;
                if grade_checks(checks(), &mutant).iter().any(|result| result.result == Verdict::Failed) {
                    self.caught += 1;
                } else {
                    self.survivors.push(format!(
                        "{}: {what}, at {}",
                        analysis.path,
                        analysis.node(&judged.edit).label()
                    ));
                }
            }
        }
    }
}
