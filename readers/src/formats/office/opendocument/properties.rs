//! The properties of a style, under the names that both families share.

use super::styles::{Formats, Styles};
use crate::formats::office::model::color::{BLACK, border};
use crate::formats::office::model::{Format, points, residue, rounded};
use crate::formats::office::{Markup, local};
use deskcap_core::value::Element;

const SIDES: [&str; 4] = ["left", "right", "top", "bottom"];

fn border_of(value: &str) -> Option<String> {
    let [width, style, color] = value.split(' ').collect::<Vec<_>>()[..] else {
        return residue::attribute("", "", value);
    };
    Some(border(points(width)?, style, Some(color)))
}

/// The properties that any group may have. False if `name` is none of them.
fn apply_shared(name: &str, value: &str, format: &mut Format) -> bool {
    match name.split_once('-').unwrap_or((name, "")) {
        ("background", "color") => format.set_unless("background", Some(value), &["transparent"]),
        ("border", "") => SIDES.iter().for_each(|side| format.set(&format!("border_{side}"), border_of(value))),
        ("border", side) if SIDES.contains(&side) => format.set(&format!("border_{side}"), border_of(value)),
        ("break", "before") => format.switch("page_break", Some(value == "page")),
        ("break", "after") => format.switch("page_break_after", Some(value == "page")),
        _ => return false,
    }
    true
}

fn apply_to_paragraph(name: &str, value: &str, format: &mut Format) -> bool {
    match (name, points(value)) {
        ("text-align", _) => format.set_unless("align", Some(&value.replace("end", "right")), &["start", "left"]),
        ("line-height", Some(length)) => format.set("line_height", Some(format!("{length:.1}pt"))),
        ("line-height", None) => format.set_unless("line_height", Some(value), &["100%", "normal"]),
        ("line-height-at-least", Some(length)) => format.set("line_height", Some(format!("at least {length:.1}pt"))),
        ("margin-left", length @ Some(_)) => format.measure("indent", length),
        ("margin-right", length @ Some(_)) => format.measure("right_indent", length),
        ("text-indent", length @ Some(_)) => format.measure("first_line_indent", length),
        ("margin-top", length @ Some(_)) => format.measure("space_before", length),
        ("margin-bottom", length @ Some(_)) => format.measure("space_after", length),
        ("keep-with-next", _) => format.switch("keep_with_next", Some(value == "always")),
        _ => return false,
    }
    true
}

/// For cells, rows, columns, tables, shapes and pages.
fn apply_to_frame(name: &str, value: &str, format: &mut Format) -> bool {
    match (name, points(value)) {
        ("vertical-align" | "textarea-vertical-align", _) => {
            format.set_unless("vertical_align", Some(&value.replace("middle", "center")), &["automatic", ""]);
        }
        ("rotation-angle", _) => format.measure("rotation", value.trim_end_matches("deg").parse().ok()),
        ("cell-protect", _) if value != "formula-hidden" && !value.contains("hidden") => {
            format.switch("unlocked", Some(value == "none"))
        }
        ("stroke-width", length) => format.measure("line_width", length),
        (
            "page-width" | "page-height" | "margin-top" | "margin-bottom" | "margin-left" | "margin-right",
            length @ Some(_),
        ) => {
            format.measure(&name.replace('-', "_"), length);
        }
        ("print-orientation", _) => format.set_unless("orientation", Some(value), &["portrait"]),
        // These are settled together by `paint`, once the whole style is known.
        ("fill" | "fill-color" | "stroke" | "stroke-color", _) => format.set(name, Some(value)),
        // Whether an alignment was chosen shows in the alignment itself.
        ("text-align-source", _) => {}
        _ => return false,
    }
    true
}

/// Makes one colour of a fill's kind and colour, and the same for the line. A shape that is not filled still names one.
pub fn paint(format: &mut Format, fill_key: &str) {
    for (kind, color, key) in [("fill", "fill-color", fill_key), ("stroke", "stroke-color", "line")] {
        let (kind, color) = (format.take(kind), format.take(color));
        match kind.as_ref().and_then(|own| own.as_str()) {
            Some("none") => format.set(key, None::<bool>),
            None if fill_key != "fill" => {}
            None | Some("solid") => format.set(key, color),
            Some(other) => format
                .set(key, Some(format!("{other} {}", color.as_ref().and_then(|own| own.as_str()).unwrap_or_default()))),
        }
    }
}

/// Gives a size in percent the size in points that it has over `base`.
pub fn settle_size(letters: &mut Format, base: Option<f64>) {
    let share = letters.text("size").and_then(|own| own.strip_suffix('%')?.parse::<f64>().ok());
    if let Some((share, base)) = share.zip(base) {
        letters.set("size", Some(rounded(share * base / 100.0)));
    }
}

pub fn size_of(letters: &Format) -> Option<f64> {
    letters.get("size")?.spelling()?.parse().ok()
}

impl<'a> Styles<'a> {
    fn apply_to_letters(&self, group: Element<'a>, name: &str, value: &'a str, format: &mut Format) -> bool {
        let script = ["asian", "complex"].into_iter().find(|script| name.ends_with(script));
        let plain = script.map_or(name, |own| name.trim_end_matches(own).trim_end_matches('-'));
        let key = |key: &str| script.map_or(key.to_owned(), |script| format!("{key}_{script}"));
        let line = |kind: &str| match (value, group.get(&format!("text-{kind}-type"))) {
            ("none", _) => None,
            ("solid", Some("double")) => Some("double".to_owned()),
            ("solid", _) => Some("single".to_owned()),
            (style, Some("double")) => Some(format!("double {style}")),
            (style, _) => Some(style.to_owned()),
        };
        match plain {
            "font-weight" => {
                format.switch(&key("bold"), Some(value == "bold" || value.parse::<u32>().is_ok_and(|own| own >= 600)))
            }
            "font-style" => format.switch(&key("italic"), Some(value != "normal")),
            "font-name" => format.set(&key("font"), Some(self.fonts.get(value).unwrap_or(&value).trim_matches('\''))),
            "font-family" if group.get(&name.replace("family", "name")).is_some() => {}
            "font-family" => format.set(&key("font"), Some(value.trim_matches('\''))),
            "font-size" => {
                let base = size_of(format);
                format.set(&key("size"), Some(points(value).map_or(value.into(), rounded)));
                settle_size(format, base);
            }
            "text-underline-style" => format.set("underline", line("underline")),
            "text-line-through-style" => format.set("strike", line("line-through")),
            "text-underline-type" | "text-line-through-type" => {}
            "color" if group.is("use-window-font-color") => {}
            "color" => format.set_unless("color", Some(value), &[BLACK]),
            "use-window-font-color" if value == "true" => format.set("color", None::<bool>),
            // The colour itself is given too.
            "use-window-font-color" | "color-lum-mod" | "color-lum-off" | "theme-color" => {}
            "opacity" if value == "0%" && group.is("use-window-font-color") => {}
            "background-color" => format.set_unless("highlight", Some(value), &["transparent"]),
            "text-position" => {
                let raised = match value.split(' ').next() {
                    Some("0%" | "0") => None,
                    Some(low) if low == "sub" || low.starts_with('-') => Some("subscript"),
                    _ => Some("superscript"),
                };
                format.set("position", raised);
            }
            "display" => format.switch("hidden", Some(value == "none")),
            "font-variant" if value == "normal" && group.get("text-transform").is_some() => {}
            "font-variant" => format.set("capitals", (value != "normal").then_some("small")),
            "text-transform" if value == "none" && group.get("font-variant") == Some("small-caps") => {}
            "text-transform" => format.set_unless("capitals", Some(&value.replace("uppercase", "all")), &["none"]),
            "letter-spacing" => format.measure("letter_spacing", points(value).or(Some(0.0))),
            "language" if script.is_none() => format.set("language", Some(value)),
            _ => return false,
        }
        true
    }

    /// Lays one group of properties over `formats`.
    pub(super) fn apply(&self, group: Element<'a>, formats: &mut Formats) {
        let tag = group.tag();
        let format = match tag {
            "text-properties" => &mut formats.letters,
            "paragraph-properties" => &mut formats.whole,
            // A condition's style is read with the conditional formats of its sheet.
            "map" => return formats.frame.keep(group),
            _ => &mut formats.frame,
        };
        for (name, value) in group.attributes() {
            let (name, value) = (local(name), value.as_str().unwrap_or_default());
            let is_known = match (tag, name) {
                ("text-properties", _) => self.apply_to_letters(group, name, value, format),
                ("paragraph-properties", _) => {
                    apply_to_paragraph(name, value, format) || apply_shared(name, value, format)
                }
                ("table-cell-properties", "wrap-option") => {
                    format.switch("wrap", Some(value == "wrap"));
                    true
                }
                _ => apply_to_frame(name, value, format) || apply_shared(name, value, format),
            };
            // Gradients, hatches, dashes and arrows go by generated names.
            let kinds = ["gradient", "hatch", "fill-image", "stroke-dash", "marker", "opacity"];
            let named =
                || kinds.iter().filter(|kind| name.contains(**kind)).find_map(|kind| self.find(kind, Some(value)));
            match (is_known, named()) {
                (true, _) => {}
                (_, Some(own)) => format.keep_as(name, residue::spelled(own, &["name", "display-name"])),
                _ => format.keep_attribute(tag, name, value),
            }
        }
        for child in group.elements() {
            match child.tag() {
                "list-style" => {}
                "tab-stops" => format.set("tab_stops", residue::spelled(child, &[])),
                "columns" => format.set("text_columns", child.number("column-count").filter(|count| *count > 1)),
                _ => format.keep(child),
            }
        }
    }
}
