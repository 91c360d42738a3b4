//! Sites and changes as a person would say them. `diff`, a draft and a grade all use these words.

use super::address::{Area, Place, Token, address, tokens};
use super::change::{Change, Happening, ORDER, PLACE, PRESENCE, Site};
use super::facts::text_in;
use super::{RESIDUE, base_of};
use crate::likeness::likeness_of;
use crate::text::{collapse_whitespace, counted, list_some, shorten};
use crate::value::Value;

pub(super) fn joined(outer: &str, inner: &str) -> String {
    if outer.is_empty() || inner.is_empty() { format!("{outer}{inner}") } else { format!("{outer} › {inner}") }
}

pub(super) fn quoted(text: &str, limit: usize) -> String {
    format!("\"{}\"", shorten(&collapse_whitespace(text), limit))
}

pub(super) fn plural(list: &str) -> &str {
    if list == "body" { "paragraphs" } else { list }
}

/// The paragraphs of a header or a footer go by that name.
fn kind_in<'a>(list: &'a str, kind: &'a str) -> &'a str {
    if matches!(list, "headers" | "footers") { list.trim_end_matches('s') } else { kind }
}

/// What tells a member of a list from the others. `number` counts from zero.
pub(super) fn label(list: &str, kind: &str, number: usize, thing: &Value) -> String {
    let title = thing.field("title").as_str().map_or_else(|| text_in(thing), str::to_owned);
    let kind = kind_in(list, kind);
    match (kind, thing.field("name").as_str()) {
        ("sheet", Some(name)) => name.to_owned(),
        ("layer", Some(name)) => format!("layer {}", quoted(name, 40)),
        ("table", _) if thing.get("body").is_some() => String::new(),
        ("table of contents", _) => kind.to_owned(),
        ("slide" | "page" | "stream" | "row" | "cell" | "series", _) => format!("{kind} {}", number + 1),
        ("paragraph", _) if title.is_empty() => format!("empty paragraph {}", number + 1),
        ("title" | "subtitle" | "outline", _) => kind.to_owned(),
        _ if title.is_empty() => kind.to_owned(),
        _ => format!("{kind} {}", quoted(&title, 32)),
    }
}

/// The cells that a chart's series draw on, as one range if they are a table.
fn data_of(series: &[Value]) -> String {
    let areas = |series: &[Value], key: &str| -> Vec<Area> {
        series.iter().filter_map(|own| Area::parse(own.field(key).as_str()?.rsplit('!').next()?)).collect()
    };
    let data = [areas(&series[..series.len().min(1)], "categories_range"), areas(series, "values_range")].concat();
    let is_table = data
        .iter()
        .cloned()
        .reduce(Area::with)
        .is_some_and(|all| all.size() == data.iter().map(Area::size).sum::<usize>());
    match data.iter().cloned().chain(areas(series, "name_range")).reduce(Area::with) {
        Some(all) if is_table => all.to_string(),
        Some(_) => list_some(data.iter().map(Area::to_string)),
        None => format!("{} series", series.len()),
    }
}

/// What something that came or went is.
pub(super) fn summary(list: &str, kind: &str, thing: &Value) -> String {
    let kind = kind_in(list, kind);
    let text = |key| thing.field(key).as_str().unwrap_or_default();
    let titled =
        if text("title").is_empty() { String::new() } else { format!(" titled {}", quoted(text("title"), 60)) };
    match kind {
        "chart" => {
            format!("a {} chart of {}{titled}", text("chart"), data_of(thing.field("series").items()))
        }
        "pivot table" => format!(
            "a pivot table of the {} by {}",
            text("value_fields"),
            [text("row_fields"), text("column_fields")].join(" ").trim()
        ),
        "conditional format" => format!("a conditional format on {}", text("range")),
        "name" => format!("the name {} for {}", text("text"), text("range")),
        "sheet" => format!("the sheet {}", text("name")),
        "layer" => format!("the layer {}", quoted(text("name"), 40)),
        "slide" => format!("a slide{titled}"),
        "table" if thing.get("rows").is_some() => {
            format!("a table of {}", counted(thing.field("rows").items().len(), "row"))
        }
        "table of contents" => "a table of contents".to_owned(),
        "paragraph" if text_in(thing).is_empty() => "an empty paragraph".to_owned(),
        _ if text_in(thing).is_empty() => format!("the {kind}"),
        _ => format!("the {kind} {}", quoted(&text_in(thing), 80)),
    }
}

/// From the earlier places, counted from zero, of members in their new order.
pub(super) fn new_order(places: &[usize]) -> String {
    let mut sorted = places.to_vec();
    sorted.sort_unstable();
    let moved = || places.iter().zip(&sorted).map(|(own, other)| own != other);
    let span = moved().position(|own| own).unwrap_or(0)..moved().rposition(|own| own).map_or(0, |at| at + 1);
    format!("in the order {}", list_some(places[span].iter().map(|at| (at + 1).to_string())))
}

/// `Sales minus Cost` for `=C2-D2`, if the formula is plain arithmetic on its own row.
pub(super) fn arithmetic(formula: &str, row: usize, header: impl Fn(usize) -> Option<String>) -> Option<String> {
    let word = |(token, piece): (Token<'_>, &str)| match (token, piece) {
        (Token::Reference(own), _) if own.last.is_none() && own.area().first().0 == row => header(own.area().first().1),
        (Token::Word(number), _) => Some(number.to_owned()),
        (_, "+") => Some("plus".into()),
        (_, "-") => Some("minus".into()),
        (_, "*") => Some("times".into()),
        (_, "/") => Some("divided by".into()),
        _ => None,
    };
    Some(tokens(formula.strip_prefix('=')?).map(word).collect::<Option<Vec<_>>>()?.join(" "))
}

pub fn aspect_name(aspect: &str) -> String {
    let (base, rest) = aspect.split_at(base_of(aspect).len());
    match base.strip_prefix(RESIDUE) {
        Some(stored) => format!("stored {stored}{rest}"),
        None => format!("{}{rest}", base.replace('_', " ")),
    }
}

fn shown(value: &Value) -> String {
    match value {
        Value::Null => "none".to_owned(),
        Value::Bool(is_on) => if *is_on { "on" } else { "off" }.to_owned(),
        other => shorten(&other.to_string(), 120).into_owned(),
    }
}

/// The sheet that a site is in.
fn sheet_of(site: &Site) -> &str {
    site.words.split(" › ").next().unwrap_or_default()
}

pub(super) fn cell_words(site: &Site, cell: Place) -> String {
    joined(sheet_of(site), &address(cell))
}

pub(super) fn difference(site: &Site, cell: Option<Place>, aspect: &str, wanted: &Value, found: &Value) -> String {
    let place = joined(&cell.map_or_else(|| site.words.clone(), |cell| cell_words(site, cell)), &aspect_name(aspect));
    format!("{place} is {}, not {}", shown(found), shown(wanted))
}

pub(super) fn unlikeness(site: &Site, aspect: &str, distance: f64, limit: f64) -> String {
    let how = if distance.is_finite() {
        format!("are {distance:.1} away from the demonstration's, and {limit:.1} is allowed")
    } else {
        "are missing or of another size".to_owned()
    };
    format!("{} {how}", joined(&site.words, &format!("the {aspect}")))
}

/// One line of a list of changes.
pub struct Line {
    /// The number of the change that it tells of.
    pub change: usize,
    pub is_order: bool,
    pub place: String,
    pub pointer: String,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

/// The changes as a list for a person. A look that was given to neighbouring columns alike is one line.
pub fn lines<'a>(changes: impl Iterator<Item = &'a Change>) -> Vec<Line> {
    let mut joined: Vec<(usize, Change)> = Vec::new();
    for (number, change) in changes.enumerate().filter(|(_, change)| !change.is_detail()) {
        let goes_on = |(_, own): &&mut (usize, Change)| {
            let is_beside = own
                .area
                .as_ref()
                .zip(change.area.as_ref())
                .is_some_and(|(left, right)| left.rows == right.rows && left.columns.end == right.columns.start);
            is_beside
                && change.aspect != "value"
                && (&own.aspect, &own.before, &own.after, &own.site.pointer)
                    == (&change.aspect, &change.before, &change.after, &change.site.pointer)
        };
        match joined.iter_mut().rev().take(32).find(goes_on) {
            Some((_, own)) => own.area = own.area.take().into_iter().chain(change.area.clone()).reduce(Area::with),
            None => joined.push((number, change.clone())),
        }
    }
    // A save rewrites the definitions of styles, and what is made of them shows in the content.
    if joined.iter().any(|own| base_of(&own.1.aspect) != "styles") {
        joined.retain(|own| base_of(&own.1.aspect) != "styles");
    }
    joined.iter().flat_map(|(number, change)| change.lines(*number)).collect()
}

impl Change {
    /// Its site, or in a sheet the cells that it is in.
    pub fn place(&self) -> String {
        self.area
            .as_ref()
            .map_or_else(|| self.site.words.clone(), |area| joined(sheet_of(&self.site), &area.to_string()))
    }

    /// What it makes of its aspect, as in `bold on`.
    pub fn outcome(&self) -> String {
        format!("{} {}", aspect_name(&self.aspect), shown(&self.after))
    }

    pub fn sentence(&self) -> String {
        let holder = self.site.words.rsplit_once(" › ").map(|own| own.0);
        match (&*self.aspect, self.site.happening) {
            (PRESENCE, _) if self.site.kind == "new cells" => self.site.summary.clone(),
            (PRESENCE, Happening::Added) if self.site.kind == "column" => self.site.summary.clone(),
            (PRESENCE, Happening::Added) => {
                format!("add {}{}", self.site.summary, holder.map(|own| format!(" to {own}")).unwrap_or_default())
            }
            (PRESENCE, _) => {
                format!("delete {}{}", self.site.summary, holder.map(|own| format!(" from {own}")).unwrap_or_default())
            }
            (PLACE, _) => format!("put {} where the demonstration did", self.site.words),
            (ORDER, _) => format!("put {} {}", self.site.words, self.after.as_str().unwrap_or_default()),
            (aspect, _) if likeness_of(aspect).is_some() => {
                format!("change {} as in the demonstration", joined(&self.site.words, &format!("the {aspect}")))
            }
            ("x" | "y", _) => format!("move {}", self.site.words),
            ("width" | "height", _) => format!("resize {}", self.site.words),
            ("value", _) if self.count > 1 => format!("change {} in {}", counted(self.count, "cell"), self.place()),
            ("value", _) => format!("set {} to {}", self.place(), shown(&self.after)),
            _ => format!("set {} to {}", joined(&self.place(), &aspect_name(&self.aspect)), shown(&self.after)),
        }
    }

    /// Whether a list of changes leaves it out, as the line of the new thing that it belongs to says enough.
    fn is_detail(&self) -> bool {
        let is_main = if self.site.kind == "new cells" { "value" } else { PRESENCE };
        self.site.happening == Happening::Added && self.aspect != is_main
            || matches!(base_of(&self.aspect), "uses" | "by rule" | "threshold")
    }

    fn lines(&self, change: usize) -> Vec<Line> {
        let given = |value: &Value| Some(value.clone());
        let of_cell = |(cell, before, after): &(Place, Value, Value)| Line {
            change,
            is_order: false,
            place: joined(&cell_words(&self.site, *cell), "value"),
            pointer: format!("{}/{}/value", self.site.pointer, address(*cell)),
            before: given(before).filter(|own| !own.is_null()),
            after: given(after).filter(|own| !own.is_null()),
        };
        let (place, before, after) = match &*self.aspect {
            "value" if self.count == self.cells.len() => return self.cells.iter().map(of_cell).collect(),
            "value" if self.site.happening == Happening::Added => {
                (self.place(), None, given(&self.site.summary.as_str().into()))
            }
            "value" => (self.place(), given(&counted(self.count, "value").into()), given(&"others".into())),
            PRESENCE | ORDER | PLACE => (
                if self.site.words.is_empty() { "the file".to_owned() } else { self.site.words.clone() },
                given(&self.before).filter(|own| !own.is_null()),
                given(&self.after).filter(|own| !own.is_null()),
            ),
            aspect if likeness_of(aspect).is_some() => {
                (joined(&self.place(), aspect), given(&"as they were".into()), given(&"others".into()))
            }
            aspect => (joined(&self.place(), &aspect_name(aspect)), given(&self.before), given(&self.after)),
        };
        let is_field = matches!(&*self.aspect, "text" | "name" | "title" | "notes" | "x" | "y" | "width" | "height");
        let pointer =
            if is_field { format!("{}/{}", self.site.pointer, self.aspect) } else { self.site.pointer.clone() };
        vec![Line { change, is_order: self.aspect == ORDER, place, pointer, before, after }]
    }
}
