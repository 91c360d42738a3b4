//! Walks the seed, the end and an attempt together, through their paragraphs, tables, slides, shapes and sheets.

use super::address::{Token, tokens};
use super::change::{Happening, PRESENCE, Site};
use super::facts::{Facts, Thing, facts, is_blank, is_out_of_sight, lists};
use super::grid::{Layout, Workbook};
use super::ledger::{Ledger, Seen};
use super::lists::{AFTER, BEFORE, FOUND, Line, judge_order, line_up, places};
use super::words;
use crate::pointer::escape;
use crate::reading::DOCUMENT;
use crate::value::Value;
use std::collections::BTreeSet;
use std::rc::Rc;

/// One thing in the seed, the end and the attempt. Null where it is absent.
type Versions<'a> = [&'a Value; 3];

const RULES: &str = "conditional_formats";
/// The lists whose order means nothing.
const UNORDERED: [&str; 3] = ["names", RULES, "pivot_tables"];

pub fn compare_documents(ledger: &mut Ledger<'_>, versions: Versions<'_>) {
    let is_new = versions[BEFORE].is_null();
    let happening = if is_new { Happening::Added } else { Happening::Kept };
    let (key, summary) = (DOCUMENT.to_owned(), "the document".to_owned());
    let site =
        Rc::new(Site { kind: key.clone(), pointer: format!("/{key}"), key, summary, happening, ..Site::default() });
    if is_new {
        ledger.judge_presence(&site, !versions[FOUND].is_null());
    }
    compare_sheets(ledger, &site, versions);
    compare_inside(ledger, &site, versions);
}

fn versions_of<'a>(lists: [&'a [Value]; 3], line: Line) -> Versions<'a> {
    [BEFORE, AFTER, FOUND].map(|side| line.0[side].map_or(&Value::Null, |at| &lists[side][at]))
}

fn lined_up(lists: [&[Value]; 3]) -> Vec<Line> {
    let things = lists.map(|list| list.iter().map(Thing::new).collect::<Vec<_>>());
    line_up(things.each_ref().map(Vec::as_slice))
}

/// Every sheet is lined up before any is judged, since a formula follows the rows of the sheets that it reads.
fn compare_sheets(ledger: &mut Ledger<'_>, document: &Rc<Site>, versions: Versions<'_>) {
    let sheets = versions.map(|own| own.field("sheets").items());
    let (lines, mut workbook) = (lined_up(sheets), Workbook::default());
    let layout = |line: &Line| line.0[AFTER].map(|_| Layout::new(&mut workbook, versions_of(sheets, *line)));
    let layouts: Vec<Option<Layout<'_>>> = lines.iter().map(layout).collect();
    let is_renamed = |line: &Line| {
        let [before, after, _] = versions_of(sheets, *line);
        line.is(Happening::Kept) && before.field("name") != after.field("name")
    };
    ledger.is_restructured = lines.iter().any(is_renamed) || layouts.iter().flatten().any(Layout::is_restructured);
    let list = List { holder: document, name: "sheets", members: sheets, lines: &lines };
    for (at, site) in list.judge(ledger) {
        layouts[at].iter().for_each(|layout| layout.judge(ledger, &workbook, &site));
        compare_inside(ledger, &site, versions_of(sheets, lines[at]));
    }
}

fn compare_facts(ledger: &mut Ledger<'_>, site: &Rc<Site>, versions: Versions<'_>) {
    let mut all: [Facts; 3] = versions.map(facts);
    if versions[BEFORE].is_null()
        && !versions[AFTER].is_null()
        && !is_out_of_sight(versions[AFTER], ledger.slide)
        && is_out_of_sight(versions[FOUND], ledger.slide)
    {
        all[FOUND].insert("invisible".to_owned(), true.into());
    }
    // The data of a series or a pivot table that was there is that of its cells, which are held where they stand.
    if ledger.is_spreadsheet && !versions[BEFORE].is_null() {
        let is_derived =
            |aspect: &str| ["values", "categories", "series_name", "results", "evaluated"].contains(&aspect);
        all.iter_mut().for_each(|own| own.retain(|aspect, _| !is_derived(aspect)));
    }
    for aspect in all.iter().flat_map(Facts::keys).collect::<BTreeSet<_>>() {
        let values = all.each_ref().map(|own| own.get(aspect).unwrap_or(&Value::Null));
        if values[BEFORE] != values[AFTER] || values[AFTER] != values[FOUND] {
            ledger.judge(site, Seen::new(aspect, values));
        }
    }
}

fn compare_inside(ledger: &mut Ledger<'_>, site: &Rc<Site>, versions: Versions<'_>) {
    compare_facts(ledger, site, versions);
    let mut names: Vec<&str> = Vec::new();
    for (name, _) in [AFTER, BEFORE, FOUND].into_iter().flat_map(|side| lists(versions[side])) {
        names.extend(Some(name).filter(|name| *name != "sheets" && !names.contains(name)));
    }
    for name in names {
        let members = versions.map(|own| lists(own).find(|list| list.0 == name).map_or(&[][..], |list| list.1));
        let lines = lined_up(members);
        for (at, site) in (List { holder: site, name, members, lines: &lines }).judge(ledger) {
            compare_inside(ledger, &site, versions_of(members, lines[at]));
        }
    }
}

struct List<'a> {
    holder: &'a Rc<Site>,
    name: &'a str,
    members: [&'a [Value]; 3],
    lines: &'a [Line],
}

impl List<'_> {
    fn versions(&self, at: usize) -> Versions<'_> {
        versions_of(self.members, self.lines[at])
    }

    fn site(&self, at: usize) -> Rc<Site> {
        let (line, versions) = (self.lines[at], self.versions(at));
        let side = [AFTER, BEFORE, FOUND].into_iter().find(|side| line.0[*side].is_some()).unwrap_or(AFTER);
        let (thing, number) = (versions[side], line.0[side].unwrap_or(0));
        let kind = thing.field("type").as_str().unwrap_or(self.name.trim_end_matches('s'));
        let step = match thing.field("name").as_str() {
            Some(name) if self.name == "sheets" => escape(&format!("[name={name}]")),
            _ => number.to_string(),
        };
        let list = if self.holder.kind == "row" { String::new() } else { format!("/{}", self.name) };
        Rc::new(Site {
            key: format!("{}/{} {}", self.holder.key, self.name, line.key()),
            kind: kind.to_owned(),
            happening: line.happening().unwrap_or(Happening::Added),
            words: words::joined(&self.holder.words, &words::label(self.name, kind, number, thing)),
            pointer: format!("{}{list}/{step}", self.holder.pointer),
            summary: if line.is(Happening::Kept) { String::new() } else { words::summary(self.name, kind, thing) },
            area: None,
            has_label: true,
        })
    }

    /// One way of making an edit leaves an empty paragraph beside it, and another does not.
    fn is_beside_an_edit(&self, side: usize, place: usize) -> bool {
        let is_edit = |at: usize| {
            let [before, after, _] = self.versions(at);
            let is_broken = before.field("format").get("page_break") != after.field("format").get("page_break");
            !after.is_null()
                && !is_blank(after)
                && (before.is_null()
                    && after.get("runs").is_none()
                    && after.field("type").as_str() != Some("paragraph")
                    || is_broken)
        };
        (0..self.lines.len())
            .any(|at| self.lines[at].0[side].is_some_and(|own| own.abs_diff(place) == 1) && is_edit(at))
    }

    /// Whether a member that came or went shows nothing by itself.
    fn is_incidental(&self, at: usize) -> bool {
        let (line, is_in_new) = (self.lines[at], self.holder.happening == Happening::Added);
        let side = if line.is(Happening::Added) { AFTER } else { FOUND };
        let (Some(place), None) = (line.0[side], line.0[BEFORE]) else { return false };
        let (thing, is_last) = (self.versions(at)[side], place + 1 == self.members[side].len());
        let is_in_shape = !matches!(&*self.holder.kind, "document" | "section");
        // The look that a rule gives is held in its cells.
        thing.get("evaluated").is_some()
            || is_blank(thing)
                && (self.name == "shapes" && is_in_new
                    || is_last && (is_in_shape || self.name != "body")
                    || self.is_beside_an_edit(side, place))
    }

    /// The numbers that new rules compare with. Two rules may colour the same cells today, and yet differ in that.
    fn judge_thresholds(&self, ledger: &mut Ledger<'_>) {
        let numbers = |side: usize| -> BTreeSet<String> {
            let is_new = |at: &usize| {
                self.versions(*at)[BEFORE].field("condition") != self.versions(*at)[side].field("condition")
            };
            let conditions = (0..self.lines.len())
                .filter(is_new)
                .filter_map(|at| self.versions(at)[side].field("condition").as_str());
            let words = conditions
                .flat_map(tokens)
                .filter_map(|own| if let Token::Word(word) = own.0 { word.parse::<f64>().ok() } else { None });
            words.map(|number| number.to_string()).collect()
        };
        let found = numbers(FOUND);
        for number in numbers(AFTER) {
            let (wanted, own) =
                (Value::from(true), Value::from((found.is_empty() || found.contains(&number)).then_some(true)));
            ledger.judge(self.holder, Seen::new(&format!("threshold of {number}"), [&Value::Null, &wanted, &own]));
        }
    }

    /// In something new, whatever it holds is part of it.
    fn judge_as_part(&self, ledger: &mut Ledger<'_>) -> Vec<(usize, Rc<Site>)> {
        let (mut inside, places) = (Vec::new(), places(self.lines));
        for at in (0..self.lines.len()).filter(|at| !self.is_incidental(*at)) {
            let flaw = match self.lines[at].0 {
                [_, None, _] => Some("was not asked for"),
                [.., None] => Some("is missing"),
                _ => (!places[at] && !matches!(self.name, "shapes" | "series")).then_some("is in another place"),
            };
            if let Some(flaw) = flaw {
                ledger.stray(self.holder, PRESENCE, || format!("{} {flaw}", self.site(at).words));
            }
            inside.extend(self.lines[at].0[AFTER].map(|_| (at, self.holder.clone())));
        }
        inside
    }

    /// Judges what came, went and moved, and gives the members that are still to be looked into.
    fn judge(&self, ledger: &mut Ledger<'_>) -> Vec<(usize, Rc<Site>)> {
        if self.name == RULES {
            self.judge_thresholds(ledger);
        }
        if self.holder.happening == Happening::Added && !matches!(&*self.holder.kind, "document" | "sheet") {
            return self.judge_as_part(ledger);
        }
        let (mut inside, places) = (Vec::new(), places(self.lines));
        for (at, line) in self.lines.iter().enumerate() {
            let (versions, is_there) = (self.versions(at), line.0[FOUND].is_some());
            let is_untouched =
                self.name != "sheets" && versions[BEFORE] == versions[AFTER] && versions[AFTER] == versions[FOUND];
            if is_untouched || self.is_incidental(at) {
                continue;
            }
            let site = self.site(at);
            match line.happening() {
                None if self.holder.kind == "sheet" => {
                    ledger.stray(self.holder, PRESENCE, || format!("{} was not asked for", site.words))
                }
                None => ledger.harm(|| format!("{} was not asked for", site.words)),
                Some(Happening::Kept) if !is_there => ledger.harm(|| format!("{} is missing", site.words)),
                Some(Happening::Kept) => {}
                Some(_) => ledger.judge_presence(&site, is_there),
            }
            if line.is(Happening::Added) && !UNORDERED.contains(&self.name) {
                ledger.judge_place(&site, places[at]);
            }
            inside.extend(line.0[AFTER].map(|_| (at, site)));
        }
        if !UNORDERED.contains(&self.name) {
            let (key, words) = (
                format!("{}/{}", self.holder.key, self.name),
                words::joined(&self.holder.words, words::plural(self.name)),
            );
            let site = Site {
                key,
                kind: "list".into(),
                words,
                pointer: format!("{}/{}", self.holder.pointer, self.name),
                ..Site::default()
            };
            let numbers = self.lines.iter().filter(|line| line.is(Happening::Kept)).filter_map(|line| line.0[BEFORE]);
            judge_order(ledger, self.lines, site, || words::new_order(&numbers.collect::<Vec<_>>()));
        }
        inside
    }
}
