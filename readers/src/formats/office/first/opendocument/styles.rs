//! Resolves style names, automatic or not, into formatting.

use crate::formats::office::Markup;
use crate::formats::office::first::model::{Format, STYLE_DEPTH, rounded};
use deskcap_core::value::Element;
use foldhash::HashMap;

/// A family and a name.
type Key<'a> = (&'a str, &'a str);

pub struct Styles<'a> {
    /// Each style, and whether it is automatic: named by the writer, and differently at each save.
    all: HashMap<Key<'a>, (Element<'a>, bool)>,
    fonts: HashMap<&'a str, &'a str>,
    resolved: HashMap<Key<'a>, Format>,
}

/// A length such as `2.5cm`, in points.
pub fn points(length: &str) -> Option<f64> {
    const UNITS: [(&str, f64); 6] =
        [("pt", 1.0), ("cm", 72.0 / 2.54), ("mm", 7.2 / 2.54), ("in", 72.0), ("pc", 12.0), ("px", 0.75)];
    UNITS.iter().find_map(|(unit, size)| Some(length.strip_suffix(unit)?.parse::<f64>().ok()? * size))
}

impl<'a> Styles<'a> {
    /// The common styles, and the automatic ones of the part `own`.
    pub fn new(common: Option<Element<'a>>, own: Element<'a>) -> Self {
        let mut all = HashMap::default();
        for (holder, automatic) in
            [(common.and_then(|root| root.find("styles")), false), (own.find("automatic-styles"), true)]
        {
            for style in holder.into_iter().flat_map(Element::elements) {
                let family = match style.tag() {
                    "list-style" => "list",
                    _ => style.get("family").unwrap_or("data"),
                };
                all.insert((family, style.get("name").unwrap_or_default()), (style, automatic));
            }
        }
        let faces = own.find("font-face-decls").into_iter().flat_map(Element::elements);
        let fonts = faces.filter_map(|face| Some((face.get("name")?, face.get("font-family")?))).collect();
        Self { all, fonts, resolved: HashMap::default() }
    }

    /// The style and its ancestors, nearest first.
    fn lineage(&self, family: &'a str, name: Option<&'a str>) -> impl Iterator<Item = (Element<'a>, bool)> {
        let find = move |name: Option<&'a str>| self.all.get(&(family, name?)).copied();
        std::iter::successors(find(name), move |(style, _)| find(style.get("parent-style-name"))).take(STYLE_DEPTH)
    }

    /// The name that the user sees for the style.
    pub fn display_name(&self, family: &'a str, name: Option<&'a str>) -> Option<String> {
        let (style, _) = self.lineage(family, name).find(|(_, automatic)| !automatic)?;
        style.get("display-name").or(style.get("name")).map(str::to_owned)
    }

    pub fn property(&self, family: &'a str, name: Option<&'a str>, property: &str) -> Option<&'a str> {
        self.lineage(family, name).flat_map(|(style, _)| style.elements()).find_map(|group| group.get(property))
    }

    pub fn is_numbered_list(&self, name: Option<&'a str>, level: usize) -> bool {
        let mut levels = self.lineage("list", name).flat_map(|(style, _)| style.elements());
        levels.any(|style| style.number("level") == Some(level) && style.tag() == "list-level-style-number")
    }

    pub fn format(&mut self, family: &'a str, name: Option<&'a str>) -> Format {
        let key = (family, name.unwrap_or_default());
        if let Some(format) = self.resolved.get(&key) {
            return format.clone();
        }
        let defaults = self.all.get(&(family, "")).filter(|_| family == "paragraph").copied();
        let lineage: Vec<_> = self.lineage(family, name).chain(defaults).collect();
        let (mut format, mut size) = (Format::default(), None);
        for (style, _) in lineage.into_iter().rev() {
            style.elements().for_each(|group| self.apply(group, &mut format, &mut size));
            if let Some((data, _)) = self.lineage("data", style.get("data-style-name")).next() {
                format.set("number_format", Some(number_format(data)).filter(|code| code != "General"));
            }
        }
        self.resolved.insert(key, format.clone());
        format
    }

    fn apply(&self, group: Element<'a>, format: &mut Format, size: &mut Option<f64>) {
        let differs = |property: &str, off: &str| group.get(property).map(|value| value != off);
        let length = |property: &str| group.get(property).and_then(points);
        match group.tag() {
            "text-properties" => {
                format.switch(
                    "bold",
                    group.get("font-weight").map(|w| w == "bold" || w.parse::<u32>().is_ok_and(|w| w >= 600)),
                );
                format.switch("italic", differs("font-style", "normal"));
                format.switch("underline", differs("text-underline-style", "none"));
                format.switch("strike", differs("text-line-through-style", "none"));
                format.set_unless("color", group.get("color"), &[]);
                format.set_unless("highlight", group.get("background-color"), &["transparent"]);
                let font = group.get("font-name").map(|name| *self.fonts.get(name).unwrap_or(&name));
                format.set_unless("font", font.or(group.get("font-family")).map(|font| font.trim_matches('\'')), &[]);
                let raised = group.get("text-position").map(|position| match position.split(' ').next() {
                    Some("0%" | "0") => "none",
                    Some(low) if low == "sub" || low.starts_with('-') => "subscript",
                    _ => "superscript",
                });
                format.set_unless("position", raised, &["none"]);
                let scaled = |percent: &str| Some(percent.strip_suffix('%')?.parse::<f64>().ok()? * (*size)? / 100.0);
                if let Some(own) = group.get("font-size").and_then(|own| points(own).or_else(|| scaled(own))) {
                    *size = Some(own);
                    format.set("size", Some(rounded(own)));
                }
            }
            "paragraph-properties" => {
                let align = group.get("text-align").map(|align| if align == "end" { "right" } else { align });
                format.set_unless("align", align, &["start", "left"]);
                format.set_unless("line_height", group.get("line-height"), &["100%", "normal"]);
                format.set_unless("background", group.get("background-color"), &["transparent"]);
                format.switch("page_break", differs("break-before", "auto"));
                format.measure("indent", length("margin-left"));
                format.measure("first_line_indent", length("text-indent"));
                format.measure("space_before", length("margin-top"));
                format.measure("space_after", length("margin-bottom"));
            }
            "table-cell-properties" => {
                format.set_unless("background", group.get("background-color"), &["transparent"]);
                format.set_unless("border", group.get("border"), &["none"]);
                format.switch("wrap", differs("wrap-option", "no-wrap"));
            }
            "graphic-properties" => {
                format.set_unless(
                    "fill",
                    group.get("fill").filter(|fill| *fill == "none").or(group.get("fill-color")),
                    &["none"],
                );
                format.set_unless(
                    "line",
                    group.get("stroke").filter(|line| *line == "none").or(group.get("stroke-color")),
                    &["none"],
                );
            }
            _ => {}
        }
    }
}

/// A data style as a pattern, such as `#,##0.00` or `{year}-{month}-{day}`.
fn number_format(style: Element<'_>) -> String {
    let part = |part: Element<'_>| match (part.tag(), part.number("decimal-places")) {
        ("number", None) => "General".to_owned(),
        ("number", Some(places)) => {
            let whole = if part.get("grouping") == Some("true") { "#,##0" } else { "0" };
            format!("{whole}{}{}", if places > 0 { "." } else { "" }, "0".repeat(places.min(30)))
        }
        ("text" | "currency-symbol", _) => part.text(),
        ("text-properties" | "map", _) => String::new(),
        (other, _) => format!("{{{other}}}"),
    };
    style.elements().map(part).collect()
}
