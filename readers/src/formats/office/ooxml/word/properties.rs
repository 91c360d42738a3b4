//! The properties of paragraphs and runs, through styles and their ancestors.

use crate::formats::office::model::color::{BLACK, Color, border};
use crate::formats::office::model::{Format, STYLE_DEPTH, residue};
use crate::formats::office::ooxml::drawing::Theme;
use crate::formats::office::ooxml::is_on;
use crate::formats::office::{Links, Markup};
use deskcap_core::value::{Element, Value};
use foldhash::HashMap;

const HIGHLIGHTS: &str = "yellow=ffff00 green=00ff00 cyan=00ffff magenta=ff00ff blue=0000ff red=ff0000 darkBlue=000080 \
    darkCyan=008080 darkGreen=008000 darkMagenta=800080 darkRed=800000 darkYellow=808000 darkGray=808080 \
    lightGray=c0c0c0 black=000000 white=ffffff";

/// The formats of a paragraph as a whole, and of its letters.
#[derive(Clone, Default)]
pub struct Formats<'a> {
    pub whole: Format,
    pub letters: Format,
    /// The id of its list, and its level in that.
    list: (Option<&'a str>, usize),
}

pub struct Styles<'a> {
    pub theme: Theme<'a>,
    root: Option<Element<'a>>,
    all: HashMap<&'a str, Element<'a>>,
    usual: Option<&'a str>,
    /// Each list, with its abstract numbering.
    lists: HashMap<&'a str, (Element<'a>, Element<'a>)>,
    resolved: HashMap<[Option<&'a str>; 2], Formats<'a>>,
}

pub fn twips(element: Element<'_>, name: &str) -> Option<f64> {
    element.float(name).map(|own| own / 20.0)
}

fn color(hex: Option<&str>) -> Option<String> {
    Color::parse(hex?).map(|own| own.to_string())
}

pub fn shading(element: Element<'_>) -> Option<String> {
    color(element.get(if element.get("val") == Some("solid") { "color" } else { "fill" }))
}

pub fn borders(sides: Element<'_>, format: &mut Format) {
    for side in sides.elements() {
        let style =
            side.get("val").filter(|own| !matches!(*own, "nil" | "none")).map(|own| own.replace("single", "solid"));
        let line =
            style.map(|own| border(side.float("sz").unwrap_or(4.0) / 8.0, &own, color(side.get("color")).as_deref()));
        format.set(&format!("border_{}", side.tag().replace("start", "left").replace("end", "right")), line);
    }
}

impl<'a> Styles<'a> {
    pub fn new(links: &Links<'a, '_>) -> Self {
        let (root, numbering) = (links.part("styles"), links.part("numbering"));
        let styles = || root.into_iter().flat_map(|root| root.all("style"));
        let of_lists = |tag| numbering.into_iter().flat_map(move |root| root.all(tag));
        let schemes: HashMap<_, _> = of_lists("abstractNum").map(|own| (own.get("abstractNumId"), own)).collect();
        let list = |list: Element<'a>| Some((list.get("numId")?, (list, *schemes.get(&list.val("abstractNumId"))?)));
        Self {
            theme: Theme::of(links),
            root,
            all: styles().filter_map(|style| Some((style.get("styleId")?, style))).collect(),
            usual: styles()
                .find(|own| own.is("default") && own.get("type") == Some("paragraph"))
                .and_then(|own| own.get("styleId")),
            lists: of_lists("num").filter_map(list).collect(),
            resolved: HashMap::default(),
        }
    }

    /// What each named style says, as a short text.
    pub fn definitions(&self) -> Value {
        let styles =
            self.root.into_iter().flat_map(|root| root.all("style")).filter(|own| own.get("type") != Some("table"));
        let definition = |style: Element<'a>| {
            let own = ["basedOn", "pPr", "rPr"].iter().filter_map(|tag| residue::spelled(style.find(tag)?, &[]));
            Some((style.val("name")?, residue::brief(own.collect()).into()))
        };
        Value::object(styles.filter_map(definition))
    }

    /// The name that the user sees for a paragraph's style.
    pub fn name(&self, id: Option<&'a str>) -> Option<String> {
        let name = self.all.get(id.or(self.usual)?)?.val("name")?;
        Some(name.strip_prefix("heading").map_or(name.to_owned(), |rest| format!("Heading{rest}")))
    }

    /// The style and its ancestors, the furthest first.
    pub fn lineage(&self, id: Option<&'a str>) -> Vec<Element<'a>> {
        let find = |id: Option<&'a str>| self.all.get(id?).copied();
        let mut all: Vec<_> =
            std::iter::successors(find(id), |style| find(style.val("basedOn"))).take(STYLE_DEPTH).collect();
        all.reverse();
        all
    }

    /// The effective formats of a paragraph with these `properties`, in a table of the style `table`.
    pub fn of_paragraph(&mut self, properties: Option<Element<'a>>, table: Option<&'a str>) -> Formats<'a> {
        let key = [table, properties.and_then(|own| own.val("pStyle")).or(self.usual)];
        if !self.resolved.contains_key(&key) {
            let mut formats = Formats::default();
            let defaults = self.root.into_iter().flat_map(|root| root.inside("docDefaults"));
            for holder in defaults.chain(key.into_iter().flat_map(|id| self.lineage(id))) {
                if holder.tag() == "style" && holder.find("name").is_none() {
                    formats.whole.keep_as("style", Some("without a name".into()));
                }
                holder.all("pPr").for_each(|own| self.apply_to_paragraph(own, &mut formats));
                holder.all("rPr").for_each(|own| self.apply_to_letters(own, &mut formats.letters));
            }
            self.resolved.insert(key, formats);
        }
        let mut formats = self.resolved[&key].clone();
        properties.into_iter().for_each(|own| self.apply_to_paragraph(own, &mut formats));
        formats
    }

    fn apply_list(&self, numbering: Element<'a>, formats: &mut Formats<'a>) {
        let level = numbering.find("ilvl").and_then(|own| own.number("val")).unwrap_or(formats.list.1).min(8);
        formats.list = (numbering.val("numId").or(formats.list.0), level);
        let format = &mut formats.whole;
        format.retain(|key| !key.starts_with("list") && key != "numbering");
        let known = formats.list.0.and_then(|id| self.lists.get(id));
        format.keep_as("numId", formats.list.0.filter(|id| known.is_none() && *id != "0").map(|_| "unknown".into()));
        let Some((list, scheme)) = known else { return };
        let at_level = |holder: Element<'a>, tag| holder.all(tag).find(|own| own.number("ilvl") == Some(level));
        let changed = at_level(*list, "lvlOverride");
        let Some(own) = changed.and_then(|own| own.find("lvl")).or(at_level(*scheme, "lvl")) else { return };
        let numbering = match own.val("numFmt").unwrap_or("decimal") {
            "none" => return,
            "decimal" => "1",
            "lowerLetter" => "a",
            "upperLetter" => "A",
            "lowerRoman" => "i",
            "upperRoman" => "I",
            other => other,
        };
        format.set("list", Some(if numbering == "bullet" { "bullet" } else { "number" }));
        format.set("list_level", Some(level + 1));
        format.set("list_marker", own.val("lvlText"));
        format.set_unless("numbering", Some(numbering), &["bullet"]);
        format.set_unless(
            "list_start",
            changed.and_then(|own| own.val("startOverride")).or(own.val("start")).or(Some("0")),
            &["1"],
        );
        format.set("list_id", formats.list.0.filter(|_| numbering != "bullet"));
        own.inside("pPr").filter(|own| own.tag() == "ind").for_each(|own| indents(own, format));
    }

    fn apply_to_paragraph(&self, properties: Element<'a>, formats: &mut Formats<'a>) {
        properties.all("numPr").for_each(|own| self.apply_list(own, formats));
        let format = &mut formats.whole;
        for own in properties.elements() {
            match own.tag() {
                "pStyle" | "numPr" | "sectPr" => {}
                // Of the mark that ends the paragraph, which is not shown.
                "rPr" => {}
                "jc" => {
                    let align = own.get("val").map(|own| own.replace("end", "right").replace("both", "justify"));
                    format.set_unless("align", align.as_deref(), &["left", "start"]);
                }
                "spacing" => {
                    format.measure("space_before", twips(own, "before"));
                    format.measure("space_after", twips(own, "after"));
                    let height = own.float("line").map(|line| match own.get("lineRule") {
                        Some("exact") => format!("{:.1}pt", line / 20.0),
                        Some("atLeast") => format!("at least {:.1}pt", line / 20.0),
                        _ => format!("{:.0}%", line / 2.4),
                    });
                    format.set_unless("line_height", height.as_deref(), &["100%"]);
                    let is_half_given = own.get("line").is_some() != own.get("lineRule").is_some();
                    format.keep_as(
                        "spacing",
                        residue::spelled(own, &["before", "after"]).or(Some("line".into())).filter(|_| is_half_given),
                    );
                    format.keep_attributes(own, &["before", "after", "line", "lineRule"]);
                }
                "ind" => indents(own, format),
                "outlineLvl" => {
                    format.set("heading_level", own.number("val").filter(|level| *level < 9).map(|level| level + 1))
                }
                "pageBreakBefore" => format.switch("page_break", Some(is_on(own))),
                "widowControl" => format.switch("allows_widows", Some(!is_on(own))),
                "keepNext" => format.switch("keep_with_next", Some(is_on(own))),
                "shd" => format.set("background", shading(own)),
                "pBdr" => borders(own, format),
                "tabs" => {
                    let set = own.elements().filter(|tab| !matches!(tab.get("val"), Some("clear" | "num")));
                    let stops: String = set.filter_map(|tab| residue::spelled(tab, &[])).collect();
                    format.set_unless("tab_stops", Some(&*stops).filter(|own| !own.is_empty()), &[]);
                }
                _ => format.keep(own),
            }
        }
    }

    pub fn apply_to_letters(&self, properties: Element<'a>, format: &mut Format) {
        for style in properties.all("rStyle").flat_map(|own| self.lineage(own.get("val"))) {
            style.inside("rPr").for_each(|own| self.apply_one(own, format));
        }
        properties.elements().for_each(|own| self.apply_one(own, format));
    }

    fn apply_one(&self, own: Element<'a>, format: &mut Format) {
        let value = own.get("val");
        let mut either = |key: &str, kind: &str| {
            if is_on(own) || format.text(key) == Some(kind) {
                format.set(key, is_on(own).then_some(kind));
            }
        };
        match own.tag() {
            "rStyle" => {}
            "strike" => either("strike", "single"),
            "dstrike" => either("strike", "double"),
            "caps" => either("capitals", "all"),
            "smallCaps" => either("capitals", "small"),
            "b" => format.switch("bold", Some(is_on(own))),
            "bCs" => format.switch("bold_complex", Some(is_on(own))),
            "i" => format.switch("italic", Some(is_on(own))),
            "iCs" => format.switch("italic_complex", Some(is_on(own))),
            "vanish" => format.switch("hidden", Some(is_on(own))),
            "u" => {
                format.set_unless("underline", value.or(Some("single")), &["none"]);
                format.keep_attributes(own, &["val"]);
            }
            "sz" => format.measure("size", own.float("val").map(|halves| halves / 2.0)),
            "szCs" => format.measure("size_complex", own.float("val").map(|halves| halves / 2.0)),
            "color" => format.set("color", color(value).filter(|own| own != BLACK)),
            "highlight" => {
                let hex = HIGHLIGHTS.split_whitespace().find_map(|own| own.strip_prefix(value?)?.strip_prefix('='));
                format.set("highlight", color(hex));
            }
            "shd" => shading(own).into_iter().for_each(|own| format.set("highlight", Some(own))),
            "vertAlign" => format.set_unless("position", value, &["baseline"]),
            "spacing" => format.measure("letter_spacing", twips(own, "val")),
            "lang" => format.set_unless("language", value.and_then(|own| own.split('-').next()), &[]),
            "rFonts" => {
                let themed = own.get("asciiTheme").map(|name| self.theme.font(name));
                format.set_unless("font", themed.or(own.get("ascii")).or(own.get("hAnsi")), &[]);
                format.set_unless("font_asian", own.get("eastAsia"), &[""]);
                format.set_unless("font_complex", own.get("cs"), &[""]);
            }
            _ => format.keep(own),
        }
    }
}

fn indents(own: Element<'_>, format: &mut Format) {
    format.measure("indent", twips(own, "left").or(twips(own, "start")));
    format.measure("right_indent", twips(own, "right").or(twips(own, "end")));
    format.measure("first_line_indent", twips(own, "hanging").map(|own| -own).or(twips(own, "firstLine")));
}
