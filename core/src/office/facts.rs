//! Something in a view as its aspects and its lists, and as a member of a list that can be paired.

use crate::fingerprint::fingerprint;
use crate::pairing::{Member, hash_of};
use crate::text::shorten;
use crate::value::Value;
use std::collections::BTreeMap;

pub type Facts = BTreeMap<String, Value>;

/// What a sheet's grid is made of.
const OF_GRID: [&str; 7] = ["cells", "packed", "empty_cells", "columns", "rows", "merged", "validations"];

fn is_sheet(thing: &Value) -> bool {
    thing.get("cells").is_some()
}

/// The lists in `thing`. A row of a table is one itself.
pub fn lists(thing: &Value) -> impl Iterator<Item = (&str, &[Value])> {
    let is_own = move |key: &str| key != "runs" && !(is_sheet(thing) && OF_GRID.contains(&key));
    let named =
        thing.members().filter(move |(key, _)| is_own(key)).filter_map(|(key, own)| Some((key, own.as_array()?)));
    named.chain(thing.as_array().map(|cells| ("cells", cells)))
}

/// Each property of a paragraph's runs, for each stretch of text that has it. How the text is split makes no
/// difference, and neither does the format of a space.
fn add_stretches(paragraph: &Value, facts: &mut Facts) {
    let text: Vec<char> = paragraph.field("text").as_str().unwrap_or_default().chars().collect();
    let mut stretches: BTreeMap<&str, Vec<(usize, usize, &Value)>> = BTreeMap::new();
    for run in paragraph.field("runs").items() {
        let start = (super::aspects::number(run.field("start")).unwrap_or(0.0) as usize).min(text.len());
        let own =
            &text[start..(start + run.field("text").as_str().unwrap_or_default().chars().count()).min(text.len())];
        let is_letter = |c: &char| !c.is_whitespace();
        let Some((first, last)) = own.iter().position(is_letter).zip(own.iter().rposition(is_letter)) else { continue };
        for (key, value) in run.field("format").members() {
            let all = stretches.entry(key).or_default();
            match all.last_mut() {
                Some((_, end, own))
                    if *own == value && text.get(*end..start + first).is_some_and(|gap| !gap.iter().any(is_letter)) =>
                {
                    *end = start + last + 1
                }
                _ => all.push((start + first, start + last + 1, value)),
            }
        }
    }
    for (key, start, end, value) in
        stretches.iter().flat_map(|(key, all)| all.iter().map(move |own| (key, own.0, own.1, own.2)))
    {
        let (own, before) =
            (String::from_iter(&text[start..end]), String::from_iter(&text[start.saturating_sub(1 << 12)..start]));
        let mark = if own.chars().count() > 60 {
            format!(" {}", &crate::text::sha256(own.as_bytes())[..8])
        } else {
            String::new()
        };
        let occurrence =
            Some(before.matches(&own).count() + 1).filter(|count| *count > 1).map(|count| format!(" ({count})"));
        facts.insert(
            format!("{key} of \"{}\"{mark}{}", shorten(&own, 60), occurrence.unwrap_or_default()),
            value.clone(),
        );
    }
}

pub fn facts(thing: &Value) -> Facts {
    // A shape's text and a slide's title only repeat what is inside them.
    let is_repeated = |key: &str| match key {
        "text" => thing.get("body").is_some() || thing.get("type").is_none(),
        "title" => thing.get("type").is_none(),
        _ => false,
    };
    let own = thing.members().filter(|(key, value)| !value.is_container() && !is_repeated(key));
    let mut facts: Facts =
        own.chain(thing.field("format").members()).map(|(key, own)| (key.to_owned(), own.clone())).collect();
    facts.extend(thing.field("styles").members().map(|(name, own)| (format!("styles of \"{name}\""), own.clone())));
    if let Some(Value::String(text)) = facts.get_mut("text") {
        *text = text.trim_end().into();
    }
    let is_faded = |(aspect, value): (&String, &Value)| {
        aspect.ends_with("image-opacity") || value.as_str().is_some_and(|own| own.contains("alphaModFix"))
    };
    facts.extend(facts.iter().any(is_faded).then(|| ("see_through".to_owned(), true.into())));
    if thing.get("runs").is_some() {
        add_stretches(thing, &mut facts);
    }
    facts
}

/// Whether something new cannot be seen: it is white text, a speck, or mostly off a page of this size.
pub fn is_out_of_sight(thing: &Value, page: [Option<f64>; 2]) -> bool {
    let [x, y, width, height] = ["x", "y", "width", "height"].map(|key| super::aspects::number(thing.field(key)));
    let is_speck =
        thing.get("image").or(thing.get("chart")).is_some() && [width, height].iter().flatten().any(|own| *own < 6.0);
    let is_off = |start: Option<f64>, size: Option<f64>, end: Option<f64>| {
        start.zip(size).zip(end).is_some_and(|((start, size), end)| !(0.0..=end).contains(&(start + size / 2.0)))
    };
    let is_white = thing.field("type").as_str() == Some("paragraph")
        && thing.field("format").field("color").as_str() == Some("#ffffff");
    is_speck || is_white || is_off(x, width, page[0]) || is_off(y, height, page[1])
}

/// All the text in and below `thing`.
pub fn text_in(thing: &Value) -> String {
    match thing.field("text").as_str() {
        Some(text) => text.trim().to_owned(),
        None => lists(thing)
            .flat_map(|(_, list)| list)
            .map(text_in)
            .filter(|own| !own.is_empty())
            .collect::<Vec<_>>()
            .join("\n"),
    }
}

/// Whether nothing of it is shown, as with an empty paragraph or a placeholder that holds nothing.
pub fn is_blank(thing: &Value) -> bool {
    const HOLDERS: [&str; 7] = ["paragraph", "title", "subtitle", "outline", "footer", "date-time", "page-number"];
    let is_holder = thing.field("type").as_str().is_some_and(|kind| HOLDERS.contains(&kind));
    is_holder
        && text_in(thing).is_empty()
        && thing.get("objects").is_none()
        && thing.field("format").get("page_break").is_none()
}

/// A member of a list. It is known by its text, so that it is still itself in another format.
pub struct Thing<'a> {
    value: &'a Value,
    text: String,
}

impl<'a> Thing<'a> {
    pub fn new(value: &'a Value) -> Self {
        let text =
            if is_sheet(value) { value.field("name").as_str().unwrap_or_default().to_owned() } else { text_in(value) };
        Self { value, text }
    }
}

impl Member for Thing<'_> {
    fn content(&self) -> u128 {
        let has_no_look = self.value.field("type").as_str().is_none_or(|kind| kind == "paragraph")
            && self.value.get("objects").is_none();
        let own =
            if self.text.is_empty() && !has_no_look { fingerprint(self.value) } else { hash_of(&self.text).into() };
        own ^ u128::from(self.kind()) << 64
    }

    fn kind(&self) -> u64 {
        hash_of(self.value.field("type").as_str())
    }

    fn identities(&self) -> Vec<u64> {
        Vec::new()
    }

    fn features(&self) -> Vec<u64> {
        if is_sheet(self.value) {
            let first = self.value.field("cells").members().take(100);
            return first.map(|(_, cell)| fingerprint(cell.field("value")) as u64).collect();
        }
        if !self.text.is_empty() {
            return self
                .text
                .split(|c: char| !c.is_alphanumeric())
                .filter(|word| !word.is_empty())
                .map(hash_of)
                .collect();
        }
        // A picture or a chart is more what it shows than where it stands.
        let telling =
            ["name", "image", "chart", "title", "range", "condition", "value_fields", "values", "series_name"];
        let series = self.value.field("series").items().iter().map(|own| ("values", own.field("values")));
        let own: Vec<_> = self.value.members().filter(|(key, _)| telling.contains(key)).chain(series).collect();
        let all = if own.is_empty() { self.value.members().collect() } else { own };
        all.into_iter().map(|(key, value)| hash_of((key, fingerprint(value)))).collect()
    }
}
