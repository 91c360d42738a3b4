//! Other numbers in the cells of a sheet.

use super::archive::{gunzipped, gzipped, members, packed};
use super::elements::{Node, parse};
use super::splices::{Stretch, spliced};
use crate::decode::Spelling;

type Map<'a> = &'a dyn Fn(f64) -> Option<f64>;

/// With as many decimals as `old` shows.
fn respelled(old: &str, map: Map<'_>) -> Option<String> {
    let new = map(old.parse().ok().filter(|_| old.ends_with(|own: char| own.is_ascii_digit()))?)?;
    Some(match old.split_once('.').map(|own| own.1.len()) {
        Some(decimals @ ..=9) => format!("{new:.decimals$}"),
        _ => new.to_string(),
    })
}

/// The edits of one cell, and whether they give it another number. A formula loses its result.
fn of_cell(cell: &Node<'_>, text: &str, map: Map<'_>) -> (Vec<(Stretch, String)>, bool) {
    let attributes = cell.attributes(text);
    let attribute = |name: &str| attributes.iter().find(|own| own.0 == name).map(|own| own.1.clone());
    let child = |name: &str| cell.children.iter().find(|own| own.name == name);
    let inner = |node: Option<&Node<'_>>| node.and_then(|own| own.children.first()).map(|own| own.whole.clone());
    let is = |name: &str, values: &[&str]| attribute(name).is_some_and(|own| values.contains(&&text[own]));
    let stretches = match cell.name {
        "table:table-cell" if attribute("table:formula").is_some() => {
            let results =
                attributes.iter().filter(|own| own.0.starts_with("office:") || own.0.ends_with(":value-type"));
            let results = results.filter_map(|own| Some(text[..own.1.start].rfind(own.0)?..own.1.end + 1));
            let shown = cell.children.iter().filter(|own| own.name == "text:p").map(|own| own.whole.clone());
            return (results.chain(shown).map(|own| (own, String::new())).collect(), false);
        }
        "c" if child("f").is_some() => {
            return (Vec::from_iter(child("v").map(|own| (own.whole.clone(), String::new()))), false);
        }
        "table:table-cell" if is("office:value-type", &["float", "currency"]) => {
            vec![attribute("office:value"), inner(child("text:p"))]
        }
        "c" if attribute("t").is_none() || is("t", &["n"]) => vec![inner(child("v"))],
        "gnm:Cell" if is("ValueType", &["30", "40"]) => vec![inner(Some(cell))],
        _ => Vec::new(),
    };
    let edits: Vec<_> =
        stretches.into_iter().flatten().filter_map(|own| Some((own.clone(), respelled(&text[own], map)?))).collect();
    let is_changed = !edits.is_empty();
    (edits, is_changed)
}

fn of_markup(bytes: &[u8], map: Map<'_>) -> Option<(Vec<u8>, bool)> {
    let text = std::str::from_utf8(bytes).ok()?;
    let (edits, changes): (Vec<_>, Vec<_>) = parse(text)?.all().into_iter().map(|own| of_cell(own, text, map)).unzip();
    Some((spliced(text, edits.concat()).into_bytes(), changes.contains(&true)))
}

fn of_delimited(bytes: &[u8], map: Map<'_>) -> Option<Vec<u8>> {
    let (spelling, text, mut is_quoted) = (Spelling::of(bytes)?, super::decoded(bytes)?, false);
    let header = text.lines().next()?;
    let ends = [['\t', ';', ','].into_iter().max_by_key(|own| header.matches(*own).count())?, '\r', '\n'];
    let field = |piece: &str| {
        is_quoted ^= piece.matches('"').count() % 2 == 1;
        let old = piece.trim_end_matches(ends);
        respelled(old, map).filter(|_| !is_quoted).map_or_else(|| piece.to_owned(), |new| new + &piece[old.len()..])
    };
    Some(text.split_inclusive(ends).map(field).collect::<String>())
        .filter(|new| *new != text)
        .map(|new| spelling.encode(&new, bytes))
}

/// A sheet of LibreOffice, Excel or Gnumeric, or a CSV file, with each number that `map` gives another for replaced.
/// `None` if that is none. The results of formulas are taken out, so that an application has to work them out.
pub fn renumbered(bytes: &[u8], map: Map<'_>) -> Option<Vec<u8>> {
    if let Some(mut all) = members(bytes) {
        let mut is_changed = false;
        for (_, content) in
            all.iter_mut().filter(|own| own.0 == "content.xml" || own.0.starts_with("xl/worksheets/sheet"))
        {
            let (new, has_changed) = of_markup(content, map)?;
            (*content, is_changed) = (new, is_changed || has_changed);
        }
        return packed(all.iter().map(|own| (own.0.as_str(), own.1.as_slice()))).filter(|_| is_changed);
    }
    match (gunzipped(bytes), of_markup(bytes, map)) {
        (Some(inner), _) => gzipped(&of_markup(&inner, map).filter(|own| own.1)?.0),
        (_, Some((new, is_changed))) => is_changed.then_some(new),
        _ => of_delimited(bytes, map),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_get_other_numbers_and_formulas_lose_their_results() {
        let sheets = [
            ("a,b\n\"x,2,y\",2.50\r\n7,2\n", "a,b\n\"x,2,y\",5.00\r\n7,4\n"),
            (
                r#"<r><c><v>2</v></c><c t="s"><v>2</v></c><c><f>A1</f><v>2</v></c></r>"#,
                r#"<r><c><v>4</v></c><c t="s"><v>2</v></c><c><f>A1</f></c></r>"#,
            ),
            (
                r#"<r><table:table-cell office:value-type="float" office:value="2"><text:p>2.0</text:p></table:table-cell><table:table-cell table:formula="of:=1" office:value-type="float" office:value="2"><text:p>2</text:p></table:table-cell></r>"#,
                r#"<r><table:table-cell office:value-type="float" office:value="4"><text:p>4.0</text:p></table:table-cell><table:table-cell table:formula="of:=1"  ></table:table-cell></r>"#,
            ),
        ];
        for (old, new) in sheets {
            let doubled = renumbered(old.as_bytes(), &|own| (own < 3.0).then_some(own * 2.0)).unwrap();
            assert_eq!(String::from_utf8(doubled).unwrap(), new);
            assert_eq!(renumbered(old.as_bytes(), &|_| None), None);
        }
    }
}
