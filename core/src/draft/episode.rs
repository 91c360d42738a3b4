//! The goals that no file holds: the answer, a task that cannot be done, and what is on the screen.

use super::checks::{Thing, Written};
use super::choices::{Asking, Choice};
use super::evidence::{Evidence, Input, choice_id};
use super::meaning::Meaning;
use super::rules::Class;
use crate::episode::{self, FINISH_FILE, Finish, LIVE_FILE, Live, Status, Widget};
use crate::files::Files;
use crate::stored::Filled;
use crate::task::kinds::{AnswerIs, ClipboardIs, Kind, PageOpen, WidgetIs, WindowOpen};
use crate::task::{Assets, Check, Grader};
use crate::value::{Number, Value};

/// What the id of each choice about the live state starts with.
pub const LIVE_CHOICE: &str = "live-";
const MOST_OF_A_SORT: usize = 8;

/// In the order in which a change is taken to be what the task is about.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Sort {
    Page,
    Clipboard,
    Window,
    Widget,
    Tab,
}

pub struct Ending {
    finish: Option<Kind>,
    /// Each with the id of its choice.
    changes: Vec<(Sort, String, Kind)>,
}

/// What the demonstration's last step asks of an agent.
fn as_finished(finish: Finish) -> Option<Kind> {
    if finish.status == Status::Infeasible {
        return Some(Kind::Infeasible);
    }
    let item = |text: &str| Number::parse(text.trim()).map_or_else(|| text.trim().into(), Value::Number);
    let answer = finish.answer.filter(|text| text.contains(char::is_alphanumeric))?;
    let items: Vec<Value> =
        answer.split([';', '\n']).filter(|own| own.contains(char::is_alphanumeric)).map(item).collect();
    let value = if let [only] = &items[..] { only.clone() } else { Value::array(items) };
    Some(Kind::AnswerIs(AnswerIs { value, alternatives: Vec::new(), tolerance: None, ordered: false }))
}

fn changes(seed: &Live, end: &Live) -> Vec<(Sort, String, Kind)> {
    let filled = |text: &str| Some(Filled(text.trim().to_owned())).filter(|own| !own.is_empty());
    let id = |sort: &str, subject: &str| choice_id(&format!("{LIVE_CHOICE}{sort}"), subject);
    let tab = |address: &str, in_front, absent| {
        Some(Kind::PageOpen(PageOpen { address: filled(address)?, in_front, absent }))
    };
    let mut found = Vec::new();
    for page in &end.pages {
        found.push((
            if page.in_front { Sort::Page } else { Sort::Tab },
            id("page", &page.address),
            tab(&page.address, page.in_front, false),
        ));
    }
    let is_closed = |address: &&String| end.pages.iter().all(|own| own.address != **address);
    for address in seed.pages.iter().map(|own| &own.address).filter(is_closed) {
        found.push((Sort::Tab, id("closed", address), tab(address, false, true)));
    }
    let copied = end.clipboard.as_deref().and_then(filled).map(|text| Kind::ClipboardIs(ClipboardIs { text }));
    found.push((Sort::Clipboard, format!("{LIVE_CHOICE}clipboard"), copied));
    // A star says only that there is unsaved work.
    for title in end.windows.iter().map(|title| title.trim_matches(['*', ' '])) {
        let kind = filled(title).map(|title| Kind::WindowOpen(WindowOpen { title, absent: false }));
        found.push((Sort::Window, id("window", title), kind));
    }
    for Widget { role, name, text, on } in &end.widgets {
        let was_on = seed.widgets.iter().any(|own| (&own.role, &own.name) == (role, name) && own.on);
        let (text, on) = (Some(text.clone()).filter(|own| !own.is_empty()), Some(*on).filter(|on| *on || was_on));
        let kind = filled(role)
            .filter(|_| text.is_some() || on.is_some())
            .map(|widget| Kind::WidgetIs(WidgetIs { widget, name: filled(name), text, on }));
        found.push((Sort::Widget, id("widget", &format!("{role} {name}")), kind));
    }
    found.into_iter().filter_map(|(sort, id, kind)| Some((sort, id, kind?))).collect()
}

impl Ending {
    pub fn of(input: &Input<'_>) -> Self {
        let live = |files: &dyn Files| episode::read::<Live>(files, LIVE_FILE).ok().flatten();
        let shown = || episode::read(input.ends[0], FINISH_FILE).ok().flatten().and_then(as_finished);
        let passes = |files: &dyn Files, kind: &Kind| {
            Grader::latest(files, &Assets::new()).passes(&Check::of_episode(kind.clone()))
        };
        let mut changes =
            live(input.ends[0]).map(|end| changes(&live(input.seed).unwrap_or_default(), &end)).unwrap_or_default();
        let others: Vec<&dyn Files> = input.ends[1..].iter().copied().filter(|own| live(*own).is_some()).collect();
        changes.retain(|(.., kind)| !passes(input.seed, kind) && others.iter().all(|other| passes(*other, kind)));
        changes.sort_by_key(|own| own.0);
        let mut kept: Vec<(Sort, String, Kind)> = Vec::new();
        for change in changes {
            if kept.iter().all(|own| own.1 != change.1)
                && kept.iter().filter(|own| own.0 == change.0).count() < MOST_OF_A_SORT
            {
                kept.push(change);
            }
        }
        Self { finish: input.wording.finish.cloned().or_else(shown), changes: kept }
    }

    /// Whether the changes in the files are only what the application noted while the author looked around.
    pub fn is_all_that_counts(&self, meaning: impl FnOnce() -> Meaning) -> bool {
        let is_on_the_web = |own: &(Sort, String, Kind)| {
            own.0 == Sort::Page && matches!(&own.2, Kind::PageOpen(page) if page.address.starts_with("http"))
        };
        match self.finish {
            Some(Kind::Infeasible) => true,
            Some(_) => !meaning().files().any(|(file, scope)| scope.has_any() && file.class.answer == Class::Document),
            // Any visit changes a browser's own records, so those count only if something else points to them.
            None if self.changes.iter().any(is_on_the_web) => !meaning().is_convincing_beyond("only_change"),
            None => self.changes.iter().any(|own| own.0 <= Sort::Clipboard) && !meaning().is_convincing(),
        }
    }

    /// Adds its goals, and gives its choices. Where work was saved, the screen is only how that came about.
    pub fn write(&self, input: &Input<'_>, evidence: &Evidence<'_>, written: &mut Written) -> Vec<Choice> {
        if written.checks.iter().all(Check::is_guard) {
            // Those guards were made from the seed alone, and the application's own files may move on from it.
            let Written { checks, assets, .. } = written;
            let holds = |check: &Check| input.ends.iter().all(|end| Grader::latest(*end, assets).passes(check));
            checks.retain(|check| {
                !crate::paths::is_hidden(check.target.spelling().trim_end_matches('.')) || holds(check)
            });
        }
        let is_all_there_is = self.finish.is_none() && written.checks.iter().all(Check::is_guard);
        let mut goal = |about: &str, kind: &Kind| {
            let check = Check::of_episode(kind.clone());
            written.goal(
                &Thing { key: about.into(), description: format!("end with {}", check.expectation()) },
                about,
                check,
            );
        };
        self.finish.iter().for_each(|kind| goal("finish", kind));
        let mut asking = Asking::new(&evidence.answers, &[]);
        let is_named = |kind: &Kind| match kind {
            Kind::WidgetIs(own) => {
                own.text.as_deref().into_iter().chain(own.name.as_deref()).any(|text| evidence.prompt.spells(text))
            }
            _ => false,
        };
        let has_named = self.changes.iter().any(|own| is_named(&own.2));
        let first = self.changes.first().map(|own| own.0);
        for (sort, id, kind) in self.changes.iter().filter(|own| is_all_there_is || own.0 <= Sort::Clipboard) {
            let is_likely = match first {
                Some(Sort::Window | Sort::Widget) if has_named => is_named(kind),
                // Any click changes some widget, so one counts only if the prompt names it.
                Some(Sort::Widget) => false,
                _ => first == Some(*sort),
            };
            let question = format!("Must the task end with {}?", Check::of_episode(kind.clone()).expectation());
            if asking.whether(id.clone(), question, is_all_there_is && is_likely) {
                goal(id.trim_start_matches(LIVE_CHOICE), kind);
            }
        }
        asking.choices
    }
}
