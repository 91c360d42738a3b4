//! A data style as the code that Office Open XML would give it.

use crate::formats::office::Markup;
use crate::formats::office::model::{numbers, residue};
use deskcap_core::value::Element;

fn digits(part: Element<'_>) -> String {
    let count = |name| part.number(name).map(|own| own.min(30));
    let Some(places) = count("decimal-places") else { return "General".to_owned() };
    let (least, shown) =
        (count("min-integer-digits").unwrap_or(0), count("min-decimal-places").unwrap_or(places).min(places));
    let whole = match (part.is("grouping"), least) {
        (true, 0) => "#,###".to_owned(),
        (true, _) => format!("#,##{}", "0".repeat(least)),
        (false, 0) => "#".to_owned(),
        (false, _) => "0".repeat(least),
    };
    let thousands =
        ",".repeat(part.float("display-factor").map_or(0, |own| (own.log10() / 3.0).round().clamp(0.0, 8.0) as usize));
    format!(
        "{whole}{}{}{}{thousands}",
        if places > 0 { "." } else { "" },
        "0".repeat(shown),
        "#".repeat(places - shown)
    )
}

fn section(style: Element<'_>) -> String {
    let part = |part: Element<'_>| {
        let either = |short: &str, long: &str| if part.get("style") == Some("long") { long } else { short }.to_owned();
        match part.tag() {
            "number" => digits(part),
            "scientific-number" => {
                format!("{}E+{}", digits(part), "0".repeat(part.number("min-exponent-digits").unwrap_or(2).min(8)))
            }
            "text" if part.text().trim() == "%" => part.text(),
            // With no symbol it is the currency of the application's locale.
            "currency-symbol" if part.children.is_empty() => "$".to_owned(),
            "text" | "currency-symbol" => format!("\"{}\"", part.text().replace('"', "'")),
            "year" => either("yy", "yyyy"),
            "month" if part.is("textual") => either("mmm", "mmmm"),
            "month" | "minutes" => either("m", "mm"),
            "day" => either("d", "dd"),
            "day-of-week" => either("ddd", "dddd"),
            "hours" if style.flag("truncate-on-overflow") == Some(false) => either("[h]", "[hh]"),
            "hours" => either("h", "hh"),
            "seconds" => {
                either("s", "ss")
                    + &part
                        .number("decimal-places")
                        .filter(|own| *own > 0)
                        .map(|own| format!(".{}", "0".repeat(own.min(9))))
                        .unwrap_or_default()
            }
            "am-pm" => "AM/PM".to_owned(),
            "text-content" => "@".to_owned(),
            "map" | "fill-character" => String::new(),
            "text-properties" => {
                part.get("color").map(|own| format!("[{}]", own.replace("#ff0000", "red"))).unwrap_or_default()
            }
            _ => format!("\"{}\"", residue::spelled(part, &[]).unwrap_or_default()),
        }
    };
    style.elements().map(part).collect()
}

/// `None` for the general format. `named` finds another number style.
pub fn code<'a>(style: Element<'a>, named: impl Fn(Option<&'a str>) -> Option<Element<'a>>) -> Option<String> {
    let mapped = style.all("map").take(4).filter_map(|map| {
        let condition = map.get("condition")?.trim_start_matches("value()");
        let condition =
            if [">=0", ">0", "<0", "=0"].contains(&condition) { String::new() } else { format!("[{condition}]") };
        Some(condition + &section(named(map.get("apply-style-name"))?))
    });
    numbers::normalized(&mapped.chain([section(style)]).collect::<Vec<_>>().join(";"))
}
