//! The text of a shape, with the formatting that it inherits from placeholders and masters.

use super::{Canvas, FILLS};
use crate::formats::office::Markup;
use crate::formats::office::model::color::BLACK;
use crate::formats::office::model::{Format, Paragraph};
use crate::formats::office::ooxml::EMU;
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::{Element, Value};

impl<'a> Canvas<'a, '_> {
    fn apply_to_letters(&self, properties: Element<'a>, format: &mut Format) {
        format.switch("bold", properties.flag("b"));
        format.switch("italic", properties.flag("i"));
        let single = |own: &'a str| {
            if own.starts_with("sng") {
                "single"
            } else if own.starts_with("dbl") {
                "double"
            } else {
                own
            }
        };
        format.set_unless("underline", properties.get("u").map(single), &["none"]);
        format.set_unless("strike", properties.get("strike").map(single), &["noStrike"]);
        format.set_unless("capitals", properties.get("cap"), &["none"]);
        format.set_unless("language", properties.get("lang").and_then(|own| own.split('-').next()), &[]);
        format.measure("size", properties.float("sz").map(|size| size / 100.0));
        format.measure("letter_spacing", properties.float("spc").map(|own| own / 100.0));
        let raised = properties.float("baseline").map(|own| {
            if own > 0.0 {
                "superscript"
            } else if own < 0.0 {
                "subscript"
            } else {
                ""
            }
        });
        format.set_unless("position", raised, &[""]);
        for (tag, key) in [("latin", "font"), ("ea", "font_asian"), ("cs", "font_complex")] {
            format.set_unless(
                key,
                properties.find(tag).and_then(|own| own.get("typeface")).map(|own| self.theme.font(own)),
                &[""],
            );
        }
        self.theme.fill(properties, "color", self.links, format);
        if format.text("color") == Some(BLACK) {
            format.take("color");
        }
        format.set_unless(
            "highlight",
            properties.find("highlight").and_then(|own| self.theme.color(own)).as_deref(),
            &[],
        );
        format.set_unless("link", properties.find("hlinkClick").and_then(|own| self.link(own)), &[]);
        let known = [
            "b",
            "i",
            "u",
            "strike",
            "cap",
            "lang",
            "sz",
            "spc",
            "baseline",
            "latin",
            "ea",
            "cs",
            "highlight",
            "hlinkClick",
            "uFillTx",
        ];
        format.keep_rest(properties, &[&known[..], &FILLS].concat());
    }

    fn apply_to_paragraph(&self, properties: Element<'a>, format: &mut Format) {
        let align = properties.get("algn").map(|own| match own {
            "ctr" => "center",
            "r" => "right",
            "just" => "justify",
            other => other,
        });
        format.set_unless("align", align, &["l"]);
        format.measure("indent", properties.float("marL").map(|own| own / EMU));
        format.measure("first_line_indent", properties.float("indent").map(|own| own / EMU));
        for child in properties.elements() {
            let amount = || {
                let own = child.elements().next()?;
                let size = own.float("val")?;
                Some(if own.tag() == "spcPct" {
                    format!("{:.0}%", size / 1000.0)
                } else {
                    format!("{:.1}pt", size / 100.0)
                })
            };
            match child.tag() {
                "lnSpc" => format.set_unless("line_height", amount().as_deref(), &["100%"]),
                "spcBef" => format.set_unless("space_before", amount().as_deref(), &["0%", "0.0pt"]),
                "spcAft" => format.set_unless("space_after", amount().as_deref(), &["0%", "0.0pt"]),
                "buNone" | "buChar" | "buBlip" | "buAutoNum" => {
                    let kind = if child.tag() == "buAutoNum" { "number" } else { "bullet" };
                    format.set("list", Some(kind).filter(|_| child.tag() != "buNone"));
                    format.set("list_marker", child.get("char"));
                    format.set("numbering", child.get("type"));
                    format.set("list_start", child.number("startAt").filter(|start| *start != 1));
                }
                "defRPr" => {}
                // LibreOffice writes a stop at the margin, where none has an effect.
                "tabLst" if child.elements().all(|own| own.float("pos") == Some(0.0)) => format.keep_as("tabLst", None),
                _ => format.keep(child),
            }
        }
        format.keep_attributes(properties, &["algn", "marL", "indent", "lvl"]);
    }

    /// `lists` hold the formats of each level, from the weakest to the strongest.
    pub(super) fn paragraphs(
        &self,
        body: Element<'a>,
        lists: &[Element<'a>],
        driver: &mut dyn Driver,
    ) -> Result<Vec<Value>, ViewError> {
        let paragraph = |element: Element<'a>| {
            let own = element.find("pPr");
            let level = own.and_then(|own| own.number("lvl")).unwrap_or(0).min(8) + 1;
            let (tag, mut whole, mut letters) = (format!("lvl{level}pPr"), Format::default(), Format::default());
            let lists = lists.iter().copied().chain(body.find("lstStyle"));
            for properties in lists.filter_map(|list| list.elements().find(|own| own.tag() == tag)).chain(own) {
                self.apply_to_paragraph(properties, &mut whole);
                properties.all("defRPr").for_each(|own| self.apply_to_letters(own, &mut letters));
            }
            for key in ["space_before", "space_after"] {
                let number =
                    |value: Option<&Value>, unit: &str| value?.spelling()?.strip_suffix(unit)?.parse::<f64>().ok();
                let of_line = number(whole.get(key), "%")
                    .zip(number(letters.get("size"), ""))
                    .map(|(share, size)| share * size / 100.0);
                whole.measure(key, of_line.or(number(whole.get(key), "pt")));
            }
            if whole.get("list").is_none() {
                whole.retain(|key| !key.starts_with("residue:bu"));
            }
            whole.set("list_level", Some(level).filter(|_| level > 1 || whole.get("list").is_some()));
            let mut paragraph = Paragraph::new(None, whole);
            for run in element.elements() {
                let mut format = letters.clone();
                run.all("rPr").for_each(|own| self.apply_to_letters(own, &mut format));
                match (run.tag(), run.get("type")) {
                    ("pPr" | "endParaRPr", _) => {}
                    ("br", _) => paragraph.push("\n", &format),
                    ("fld", Some("slidenum")) => paragraph.push("{page-number}", &format),
                    ("fld", Some(kind)) if kind.starts_with("datetime") => paragraph.push("{date}", &format),
                    ("r" | "fld", _) => paragraph.push(&run.find("t").map(Element::text).unwrap_or_default(), &format),
                    _ => paragraph.format.keep(run),
                }
            }
            paragraph.finish(driver)
        };
        body.all("p").map(paragraph).collect()
    }
}
