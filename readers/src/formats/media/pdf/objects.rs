//! The annotations, form fields and outline of a PDF.

use crate::formats::media::{record, rounded};
use deskcap_core::value::Value;
use hayro::hayro_syntax::object::{Array, Dict, Name, Object};
use hayro::hayro_syntax::page::Page;
use std::collections::HashMap;

/// Of fields, and of the entries of an outline. It also ends a loop of them.
const MOST_ITEMS: usize = 20_000;
const MOST_LEVELS: usize = 32;

/// A text string is Unicode if it starts with a mark, and otherwise much as Latin-1.
pub fn text(bytes: &[u8]) -> String {
    encoding_rs::WINDOWS_1252.decode(bytes).0.into_owned()
}

fn spelled(object: Object<'_>) -> Option<String> {
    match object {
        Object::String(own) => Some(text(own.as_bytes())),
        Object::Name(own) => Some(own.as_str().to_owned()),
        Object::Array(own) => Some(
            own.iter::<Object<'_>>()
                .filter_map(|own| own.into_string())
                .map(|own| text(own.as_bytes()))
                .collect::<Vec<_>>()
                .join(", "),
        ),
        _ => None,
    }
    .filter(|own| !own.is_empty())
}

fn entry(holder: &Dict<'_>, key: &str) -> Option<String> {
    spelled(holder.get(key)?)
}

fn numbers(holder: &Dict<'_>, key: &str) -> Vec<f64> {
    holder.get::<Array<'_>>(key).iter().flat_map(|own| own.iter::<f32>()).map(f64::from).collect()
}

fn listed<'a>(holder: &Dict<'a>, key: &str) -> Vec<Dict<'a>> {
    holder
        .get::<Array<'a>>(key)
        .iter()
        .flat_map(|own| own.iter::<Object<'a>>())
        .filter_map(Object::into_dict)
        .take(MOST_ITEMS)
        .collect()
}

/// `under` gives the text in a box of left, bottom, right and top.
pub fn annotations(page: &Dict<'_>, under: impl Fn([f64; 4]) -> String) -> Vec<Value> {
    let annotation = |own: &Dict<'_>| {
        let kind = own.get::<Name<'_>>("Subtype")?.as_str().to_lowercase();
        let link = own.get::<Dict<'_>>("A").and_then(|action| entry(&action, "URI"));
        // A widget is shown as its field, a pop-up belongs to its note, and an export may or may not link its own pages.
        (!matches!(&*kind, "widget" | "popup") && (kind != "link" || link.is_some())).then_some(())?;
        let around = |points: &[f64]| {
            let (across, down) = (points.iter().step_by(2).copied(), points.iter().skip(1).step_by(2).copied());
            [
                across.clone().fold(f64::MAX, f64::min),
                down.clone().fold(f64::MAX, f64::min),
                across.fold(f64::MIN, f64::max),
                down.fold(f64::MIN, f64::max),
            ]
        };
        let marked: Vec<String> =
            numbers(own, "QuadPoints").chunks_exact(8).take(1_000).map(|quad| under(around(quad))).collect();
        let [left, bottom, right, top] = around(&numbers(own, "Rect"));
        let color = if let [red, green, blue] = numbers(own, "C")[..] {
            Some([red, green, blue].map(|own| format!("{:02x}", (own * 255.0).round() as u8)))
        } else {
            None
        };
        let bounds = [("x", left), ("y", bottom), ("width", right - left), ("height", top - bottom)]
            .into_iter()
            .filter(|_| marked.is_empty());
        let fields = [
            ("type", format!("{kind} annotation").into()),
            ("text", entry(own, "Contents").filter(|_| kind != "link").into()),
            ("anchor_word", Some(marked.join(" ").trim()).filter(|own| !own.is_empty()).into()),
            ("link", link.into()),
            ("color", color.map(|own| format!("#{}", own.concat())).into()),
            ("hidden", own.get::<u32>("F").is_some_and(|flags| flags & 2 != 0).then_some(true).into()),
        ];
        Some(record(fields.into_iter().chain(bounds.map(|(key, own)| (key, rounded(own, 0))))))
    };
    listed(page, "Annots").iter().filter_map(annotation).collect()
}

pub fn fields(catalog: &Dict<'_>) -> Vec<Value> {
    let top = catalog.get::<Dict<'_>>("AcroForm").map(|form| listed(&form, "Fields")).unwrap_or_default();
    let (mut pending, mut found): (Vec<_>, _) =
        (top.into_iter().rev().map(|own| (own, String::new(), 0)).collect(), Vec::new());
    for _ in 0..MOST_ITEMS {
        let Some((field, outer, level)) = pending.pop() else { break };
        let name = format!("{outer}{}", entry(&field, "T").unwrap_or_default());
        let inner: Vec<_> = listed(&field, "Kids")
            .into_iter()
            .filter(|own| own.contains_key("T") && level < MOST_LEVELS && pending.len() < MOST_ITEMS)
            .collect();
        if inner.is_empty() {
            found.push(record([
                ("type", "field".into()),
                ("text", name.as_str().into()),
                ("value", entry(&field, "V").filter(|own| own != "Off").into()),
            ]));
        }
        pending.extend(inner.into_iter().rev().map(|own| (own, format!("{name}."), level + 1)));
    }
    found
}

/// The places that have a name, from either of the two lists in which a PDF may keep them.
fn named_places<'a>(catalog: &Dict<'a>) -> HashMap<String, Object<'a>> {
    let old = catalog.get::<Dict<'a>>("Dests").unwrap_or_default();
    let mut places: HashMap<_, _> =
        old.keys().filter_map(|name| Some((name.as_str().to_owned(), old.get::<Object<'a>>(name.as_str())?))).collect();
    let mut pending = Vec::from_iter(catalog.get::<Dict<'a>>("Names").and_then(|own| own.get::<Dict<'a>>("Dests")));
    for _ in 0..MOST_ITEMS {
        let Some(node) = pending.pop() else { break };
        let pairs: Vec<Object<'a>> = node.get::<Array<'a>>("Names").iter().flat_map(|own| own.iter()).collect();
        places.extend(pairs.chunks_exact(2).filter_map(|pair| Some((spelled(pair[0].clone())?, pair[1].clone()))));
        pending.extend(listed(&node, "Kids").into_iter().take(MOST_ITEMS.saturating_sub(pending.len())));
    }
    places
}

/// The number of the page that an entry leads to.
fn page_of<'a>(item: &Dict<'a>, places: &HashMap<String, Object<'a>>, pages: &[Page<'_>]) -> Option<usize> {
    let given = item.get::<Object<'a>>("Dest").or_else(|| item.get::<Dict<'a>>("A")?.get("D"))?;
    let place = match given {
        Object::Array(_) => given,
        name => places.get(&spelled(name)?)?.clone(),
    };
    let place = if let Object::Dict(own) = &place { own.get::<Array<'a>>("D")? } else { place.into_array()? };
    let wanted = place.raw_iter().next()?.as_obj_ref()?.into();
    pages.iter().position(|page| page.raw().obj_id() == Some(wanted)).map(|at| at + 1)
}

/// A line for each entry with its page, indented by its level.
pub fn outline(catalog: &Dict<'_>, pages: &[Page<'_>]) -> Option<String> {
    let (mut pending, mut lines) =
        (vec![(catalog.get::<Dict<'_>>("Outlines")?.get::<Dict<'_>>("First")?, 0)], Vec::new());
    let places = named_places(catalog);
    while let Some((item, level)) = pending.pop().filter(|_| lines.len() < MOST_ITEMS) {
        let page = page_of(&item, &places, pages).map(|number| format!(" (page {number})")).unwrap_or_default();
        lines.push(format!("{}{}{page}", " ".repeat(level), entry(&item, "Title").unwrap_or_default()));
        pending.extend(item.get::<Dict<'_>>("Next").map(|own| (own, level)));
        pending.extend(item.get::<Dict<'_>>("First").filter(|_| level < MOST_LEVELS).map(|own| (own, level + 1)));
    }
    Some(lines.join("\n"))
}
