//! The styles of regions of cells, with the rules and validations that are part of them.

use super::plain_formula;
use crate::formats::office::Markup;
use crate::formats::office::model::color::{BLACK, Color, border};
use crate::formats::office::model::conditions::{Rule, Test};
use crate::formats::office::model::{Format, Sheet, numbers, residue};
use crate::limits::PAIR_COST;
use deskcap_core::office::address::{Area, MOST_COLUMNS, MOST_ROWS};
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::{Element, Value};

/// The tests of a conditional format from the third on, by their numbers.
const OPERATORS: [&str; 6] = ["=", "<>", ">", "<", ">=", "<="];
const READ: [&str; 15] = [
    "HAlign",
    "VAlign",
    "WrapText",
    "Rotation",
    "Shade",
    "Indent",
    "Locked",
    "Fore",
    "Back",
    "PatternColor",
    "Format",
    "Font",
    "StyleBorder",
    "Condition",
    "Validation",
];

pub struct Region {
    pub area: Area,
    pub format: Value,
    /// What it has beyond the usual format.
    pub when_empty: Value,
}

pub fn usual_format() -> Format {
    let mut format = Format::default();
    format.set("font", Some("Sans"));
    format.measure("size", Some(10.0));
    format
}

/// From channels of 16 bits, as in `FFFF:CCCC:0`.
pub fn color(stored: &str) -> Option<String> {
    let mut channels = stored.split(':').map(|own| Some(f64::from(u16::from_str_radix(own, 16).ok()?) / 65_535.0));
    Some(Color([channels.next()??, channels.next()??, channels.next()??]).to_string())
}

/// `center`, of `GNM_HALIGN_CENTER`.
fn word(constant: &str) -> String {
    constant.splitn(3, '_').last().unwrap_or_default().to_lowercase()
}

fn apply_font(font: Element<'_>, format: &mut Format) {
    format.set_unless("font", Some(&font.text()), &[""]);
    format.measure("size", font.float("Unit"));
    format.switch("bold", font.flag("Bold"));
    format.switch("italic", font.flag("Italic"));
    let named = |name, words: &[(&str, &'static str)]| {
        font.get(name).map(|own| words.iter().find(|word| word.0 == own).map_or(own, |word| word.1))
    };
    format.set_unless("underline", named("Underline", &[("1", "single"), ("2", "double")]), &["0"]);
    format.set_unless("strike", named("StrikeThrough", &[("1", "single")]), &["0"]);
    format.set_unless("position", named("Script", &[("1", "superscript"), ("-1", "subscript")]), &["0"]);
    format.keep_attributes(font, &["Unit", "Bold", "Italic", "Underline", "StrikeThrough", "Script"]);
}

fn format_of(style: Element<'_>) -> Format {
    let (mut format, paint) = (Format::default(), |name| style.get(name).and_then(color));
    format.set_unless("align", style.get("HAlign").map(word).as_deref(), &["general"]);
    format.set_unless("vertical_align", style.get("VAlign").map(word).as_deref(), &["bottom"]);
    format.switch("wrap", style.flag("WrapText"));
    format.switch("unlocked", style.flag("Locked").map(|is_locked| !is_locked));
    format.measure("rotation", style.float("Rotation"));
    format.measure("indent", style.float("Indent").map(|steps| 10.0 * steps));
    format.set_unless("color", paint("Fore").as_deref(), &[BLACK]);
    let background = match style.get("Shade") {
        Some("0") => None,
        None | Some("1") => paint("Back"),
        Some(pattern) => paint("Back")
            .map(|back| format!("pattern {pattern} of {} on {back}", paint("PatternColor").unwrap_or_default())),
    };
    format.set("background", background);
    format.set("number_format", style.get("Format").and_then(numbers::normalized));
    style.all("Font").for_each(|own| apply_font(own, &mut format));
    for side in style.inside("StyleBorder") {
        let (width, line) = match side.get("Style") {
            None | Some("0") => continue,
            Some("1") => (0.75, "solid"),
            Some("2") => (1.75, "solid"),
            Some("5") => (2.5, "solid"),
            Some("7") => (0.25, "solid"),
            Some(other) => (0.75, other),
        };
        let paint = side.get("Color").and_then(color);
        format.set(&format!("border_{}", side.tag().to_lowercase()), Some(border(width, line, paint.as_deref())));
    }
    format.keep_rest(style, &READ);
    format
}

fn operands(holder: Element<'_>) -> [String; 2] {
    ["Expression0", "Expression1"].map(|tag| holder.find(tag).map(|own| plain_formula(&own.text())).unwrap_or_default())
}

fn rule(condition: Element<'_>, area: &Area) -> Rule {
    let ([first, second], base) = (operands(condition), area.first());
    let test = match condition.number("Operator") {
        Some(number @ 0..=1) => Test::between(base, &first, &second, number == 0),
        Some(number @ 2..=7) => Test::Compared(OPERATORS[number - 2], first),
        Some(8) => Test::Formula(first),
        _ => Test::Other(residue::spelled(condition, &["Style"]).unwrap_or_default()),
    };
    let format = condition.find("Style").map(format_of).unwrap_or_default();
    Rule { areas: vec![area.clone()], base, test, format, stops: true, is_evaluated: false }
}

fn validation(rule: Element<'_>) -> String {
    let [first, second] = operands(rule);
    let named = |name| rule.get(name).map(word).unwrap_or_default().replace("type_", "").replace("op_", "");
    let mut words = match named("Type").as_str() {
        "in_list" => format!("one of {}", first.replace(['{', '}', '"', '$'], "")),
        kind => format!("{kind} {} {first} {second}", named("Operator")).trim_end().to_owned(),
    };
    words.extend((named("Style") != "style_stop").then_some("; not enforced"));
    words.extend((rule.flag("UseDropdown") == Some(false)).then_some("; no drop-down list"));
    words.extend((rule.flag("AllowBlank") == Some(false)).then_some("; not empty"));
    for name in ["Title", "Message"] {
        words.extend(rule.get(name).filter(|own| !own.is_empty()).map(|own| format!("; {name}: {own}")));
    }
    words
}

impl Region {
    /// Its rules and its validation go to `sheet`, which has `size` rows and columns.
    pub fn read(
        region: Element<'_>,
        size: [usize; 2],
        sheet: &mut Sheet,
        driver: &mut dyn Driver,
    ) -> Result<Self, ViewError> {
        // One that reaches the end of this sheet is meant for all the rest, however large a sheet is.
        let span = |first, last, size: usize, most: usize| {
            let end = region.number(last).unwrap_or(0).saturating_add(1);
            region.number(first).unwrap_or(0).min(most)..if end >= size { most } else { end.min(most) }
        };
        let area = Area {
            rows: span("startRow", "endRow", size[0], MOST_ROWS),
            columns: span("startCol", "endCol", size[1], MOST_COLUMNS),
        };
        let style = region.find("Style");
        let format = style.map(format_of).unwrap_or_default();
        driver.charge(2 * PAIR_COST * (2 + format.on().count()))?;
        sheet.rules.extend(style.into_iter().flat_map(|own| own.all("Condition")).take(64).map(|own| rule(own, &area)));
        sheet.validations.extend(region.find("Style/Validation").map(|own| (area.clone(), validation(own))));
        Ok(Self {
            area,
            when_empty: format.beyond(&usual_format()).to_value().into(),
            format: format.to_value().into(),
        })
    }
}
