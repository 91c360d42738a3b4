//! An aspect is one thing that can be said of a cell, a paragraph or a shape, such as its text, its font or its width.

use super::RESIDUE;
use crate::value::Value;

/// What kind of thing an aspect is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    /// It is checked wherever it is, and something new may not have more of it than was asked for.
    Content,
    /// It is guarded in what was there. In something new, it is free unless the task holds it.
    Look,
    /// The way in which a result was made. It is free unless the task holds it.
    Recipe,
}

const CONTENT: &str = "type,text,value,presence,hidden,invisible,image,chart,values,categories,stacking,notes,comment,link,\
    row_fields,column_fields,filter_fields,value_fields,results,tracked,page_break,page_break_inside,list,heading_level,\
    range,condition,column_span,row_span,covered,section,pages,trend_line,protected,anchor_word,shown_as,see_through,\
    pixels,samples,seconds,encoding,pictures,marks,drawings";
const RECIPE: &str = "style,styles,language,by rule,uses,formula spelling,threshold,evaluated,theme_font,layout,capitals_effect,\
    codec,bits,rate,quality,resolution";
/// These say where something stands, and so follow when rows and columns come, go or move.
const POSITIONAL: &str = "range,condition,location,source,name_range,values_range,categories_range,filter_buttons,print_range,\
    print_titles,anchor,anchor_end,validation";

fn is_among(names: &str, aspect: &str) -> bool {
    let base = base_of(aspect);
    names.split(',').any(|name| name == base)
}

/// `bold`, of `bold of "very high"`.
pub fn base_of(aspect: &str) -> &str {
    aspect.split_once(" of ").map_or(aspect, |(base, _)| base)
}

pub fn nature_of(aspect: &str) -> Nature {
    match aspect {
        _ if aspect.starts_with(RESIDUE) => Nature::Look,
        _ if is_among(CONTENT, aspect) => Nature::Content,
        _ if is_among(RECIPE, aspect) => Nature::Recipe,
        _ => Nature::Look,
    }
}

pub fn is_geometry(aspect: &str) -> bool {
    matches!(aspect, "x" | "y" | "width" | "height" | "anchor" | "anchor_end" | "end_x" | "end_y")
}

pub(super) fn is_positional(aspect: &str) -> bool {
    is_among(POSITIONAL, aspect) || is_geometry(aspect)
}

pub(super) fn number(value: &Value) -> Option<f64> {
    if let Value::Number(number) = value { Some(number.to_f64()) } else { None }
}

fn channels(value: &Value) -> Option<[f64; 3]> {
    let hex = value.as_str()?.strip_prefix('#').filter(|hex| hex.len() == 6)?;
    let [_, channels @ ..] = u32::from_str_radix(hex, 16).ok()?.to_be_bytes();
    Some(channels.map(f64::from))
}

/// Whether two values of an aspect look the same. `slack` is how far, in points, a shape may be off.
pub(super) fn is_same(aspect: &str, one: &Value, other: &Value, slack: f64) -> bool {
    const MEASURES: [&str; 5] = ["indent", "margin_", "space_", "page_width", "page_height"];
    if one == other {
        return true;
    }
    if let Some((one, other)) = channels(one).zip(channels(other)) {
        return one.iter().zip(other).all(|(one, other)| (one - other).abs() <= 2.0);
    }
    let Some((one, other)) = number(one).zip(number(other)) else { return false };
    let allowed = match aspect {
        "column_width" | "row_height" => 0.03 * one,
        // An encoder pads a sound to whole frames.
        "seconds" => 0.08,
        _ if is_geometry(aspect) => slack,
        _ if MEASURES.iter().any(|name| aspect.contains(name)) => 0.35,
        _ => 0.0,
    };
    (one - other).abs() <= allowed
}

/// The everyday name of a colour.
pub fn hue_of(value: &Value) -> Option<&'static str> {
    let [red, green, blue] = channels(value)?;
    let (low, high) = (red.min(green).min(blue), red.max(green).max(blue));
    let spread = high - low;
    let sixths = match high {
        _ if spread < 20.0 => {
            return Some(if high < 48.0 {
                "black"
            } else if low > 240.0 {
                "white"
            } else {
                "grey"
            });
        }
        _ if high == red => (green - blue) / spread,
        _ if high == green => 2.0 + (blue - red) / spread,
        _ => 4.0 + (red - green) / spread,
    };
    Some(match (60.0 * sixths).rem_euclid(360.0) {
        15.0..43.0 => "orange",
        43.0..68.0 => "yellow",
        68.0..170.0 => "green",
        170.0..255.0 => "blue",
        255.0..335.0 => "purple",
        _ => "red",
    })
}

/// What a number format is for, such as `percent` or `currency $`.
pub fn kind_of_number_format(code: &Value) -> Option<String> {
    let first = code.as_str()?.split(';').next()?;
    let plain: String = first.split('"').step_by(2).flat_map(|own| own.split(['[', ']']).step_by(2)).collect();
    Some(match plain.chars().find(|c| "$€£¥₹₩₽¤￥".contains(*c)) {
        Some(sign) => format!("currency {sign}"),
        None if plain.contains('%') => "percent".into(),
        None if plain.contains(['y', 'd', 'h', 's']) => "date".into(),
        None if plain.contains(['e', '/', '@']) => plain,
        None => "number".into(),
    })
}

/// As much of a number format as shows in `value`.
pub(super) fn shown_part(code: &Value, value: &Value) -> Value {
    let Some(code) = code.as_str() else { return Value::Null };
    let sections: Vec<&str> = code.split(';').collect();
    let Some(number) = number(value) else { return sections.get(3).filter(|own| **own != "@").copied().into() };
    if code.contains("[<") || code.contains("[>") || code.contains("[=") {
        return code.into();
    }
    let at = if number < 0.0 { 1 } else { 2 * usize::from(number == 0.0) };
    let section = sections.get(at).unwrap_or(&sections[0]).replace(' ', "");
    let size = number.abs() * if section.contains('%') { 100.0 } else { 1.0 };
    (if size < 999.5 { section.replace("#,##", "") } else { section }).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shade_has_the_name_that_people_give_it() {
        let named = |hex: &str| hue_of(&hex.into()).unwrap();
        assert_eq!(["#ff0000", "#c00000", "#ffc7ce", "#c9211e"].map(named), ["red"; 4]);
        assert_eq!(["#00b050", "#c6efce", "#81d41a"].map(named), ["green"; 3]);
        assert_eq!(
            ["#ffeb9c", "#ff8000", "#2a6099", "#800080", "#808080"].map(named),
            ["yellow", "orange", "blue", "purple", "grey"]
        );
    }

    #[test]
    fn only_the_part_of_a_number_format_that_shows_is_compared() {
        let shown = |code: &str, value: i64| shown_part(&code.into(), &value.into());
        assert_eq!(shown("#,##0.00;[red]-#,##0.00", 12), shown("0.00", 12));
        assert_ne!(shown("#,##0.00", 1200), shown("0.00", 1200));
        assert_ne!(shown("0;[red]-0", -1), shown("0", -1));
    }
}
