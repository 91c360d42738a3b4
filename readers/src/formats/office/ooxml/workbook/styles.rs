//! The formats of cells, and those that conditional formats lay over them.

use crate::formats::office::Markup;
use crate::formats::office::model::color::{BLACK, Color, border};
use crate::formats::office::model::{Format, numbers, residue};
use crate::formats::office::ooxml::drawing::Theme;
use crate::formats::office::ooxml::is_on;
use crate::limits::PAIR_COST;
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::{Element, Value};

/// The colours that are known by number, from 8 on. The first eight are also those from 0.
const PALETTE: &str = "000000 ffffff ff0000 00ff00 0000ff ffff00 ff00ff 00ffff 800000 008000 000080 808000 800080 008080 \
    c0c0c0 808080 9999ff 993366 ffffcc ccffff 660066 ff8080 0066cc ccccff 000080 ff00ff ffff00 00ffff 800080 800000 \
    008080 0000ff 00ccff ccffff ccffcc ffff99 99ccff ff99cc cc99ff ffcc99 3366ff 33cccc 99cc00 ffcc00 ff9900 ff6600 \
    666699 969696 003366 339966 003300 333300 993300 993366 333399 333333";
const THEMED: [&str; 12] =
    ["lt1", "dk1", "lt2", "dk2", "accent1", "accent2", "accent3", "accent4", "accent5", "accent6", "hlink", "folHlink"];

#[derive(Default)]
pub struct CellStyle {
    pub format: Value,
    /// What it has beyond the workbook's usual format.
    pub when_empty: Value,
    pub is_date: bool,
}

#[derive(Default)]
pub struct Styles<'a> {
    pub theme: Theme<'a>,
    pub of_cells: Vec<CellStyle>,
    /// The format of a cell that nobody has formatted.
    pub usual: Value,
    palette: Vec<Element<'a>>,
    of_rules: Vec<Element<'a>>,
}

impl<'a> Styles<'a> {
    pub fn new(root: Option<Element<'a>>, theme: Theme<'a>, driver: &mut dyn Driver) -> Result<Self, ViewError> {
        let list = |path| root.into_iter().flat_map(|root| root.inside(path)).collect::<Vec<_>>();
        let mut styles = Self {
            theme,
            of_cells: Vec::new(),
            usual: Value::Null,
            palette: list("colors/indexedColors"),
            of_rules: list("dxfs"),
        };
        let part = |own: Element<'a>| {
            let mut format = Format::default();
            styles.apply(own, false, &mut format);
            format
        };
        let parts = [("fontId", "fonts"), ("fillId", "fills"), ("borderId", "borders")]
            .map(|(name, path)| (name, list(path).into_iter().map(part).collect::<Vec<_>>()));
        let codes: foldhash::HashMap<_, _> = list("numFmts")
            .iter()
            .filter_map(|code| Some((code.number("numFmtId")?, code.get("formatCode")?)))
            .collect();
        let (mut of_cells, mut usual) = (Vec::new(), None);
        for style in list("cellXfs") {
            let mut format = Format::default();
            parts.iter().filter_map(|(name, all)| all.get(style.number(name)?)).for_each(|own| format.apply(own));
            style.elements().for_each(|own| styles.apply(own, false, &mut format));
            let id = style.number("numFmtId").unwrap_or(0);
            let code =
                numbers::normalized(&codes.get(&id).map_or_else(|| numbers::built_in(id), |own| (*own).to_owned()));
            let is_date = code.as_deref().is_some_and(numbers::is_date);
            format.set("number_format", code);
            driver.charge(2 * PAIR_COST * (2 + format.on().count()))?;
            let when_empty = format.beyond(usual.get_or_insert_with(|| format.clone())).to_value().into();
            of_cells.push(CellStyle { format: format.to_value().into(), when_empty, is_date });
        }
        (styles.of_cells, styles.usual) = (of_cells, usual.and_then(|own| own.to_value()).into());
        Ok(styles)
    }

    pub fn of_rule(&self, number: usize) -> Format {
        let mut format = Format::default();
        self.of_rules
            .get(number)
            .into_iter()
            .flat_map(|own| own.elements())
            .for_each(|own| self.apply(own, true, &mut format));
        format
    }

    pub fn color(&self, element: Element<'_>) -> Option<String> {
        let numbered = |at: usize| match self.palette.get(at) {
            Some(own) => own.get("rgb"),
            None => PALETTE.split_whitespace().nth(if at < 8 { at } else { at - 8 }),
        };
        let themed = || self.theme.named(THEMED.get(element.number("theme")?)?);
        let color = element
            .get("rgb")
            .or_else(|| numbered(element.number("indexed")?))
            .and_then(Color::parse)
            .or_else(themed)?;
        Some(color.tinted(element.float("tint").unwrap_or(0.0)).to_string())
    }

    fn apply_font(&self, font: Element<'a>, format: &mut Format) {
        for own in font.elements() {
            match own.tag() {
                "b" => format.switch("bold", Some(is_on(own))),
                "i" => format.switch("italic", Some(is_on(own))),
                "u" => format.set_unless("underline", own.get("val").or(Some("single")), &["none"]),
                "strike" => format.set("strike", is_on(own).then_some("single")),
                "vertAlign" => format.set_unless("position", own.get("val"), &["baseline"]),
                "name" => format.set("font", own.get("val")),
                "sz" => format.measure("size", own.float("val")),
                "color" => format.set_unless("color", self.color(own).as_deref(), &[BLACK]),
                "scheme" => format.set_unless("theme_font", own.get("val"), &["none"]),
                _ => format.keep(own),
            }
        }
    }

    fn apply_border(&self, sides: Element<'a>, format: &mut Format) {
        for side in sides.elements() {
            let Some(style) = side.get("style").filter(|style| *style != "none") else { continue };
            let (width, line) = match style {
                "hair" => (0.25, "solid"),
                "thin" => (0.75, "solid"),
                "medium" => (1.75, "solid"),
                "thick" => (2.5, "solid"),
                other => (0.75, other),
            };
            let color = side.find("color").and_then(|own| self.color(own));
            format.set(&format!("border_{}", side.tag()), Some(border(width, line, color.as_deref())));
        }
        format.keep_attributes(sides, &[]);
    }

    /// A rule keeps the colour of a plain fill where a cell keeps that behind its pattern.
    fn apply(&self, part: Element<'a>, is_of_rule: bool, format: &mut Format) {
        match (part.tag(), part.find("patternFill")) {
            ("font", _) => self.apply_font(part, format),
            ("border", _) => self.apply_border(part, format),
            ("fill", Some(fill)) => {
                let color = |tag| self.color(fill.find(tag)?);
                let value = match fill.get("patternType").unwrap_or(if is_of_rule { "solid" } else { "none" }) {
                    "none" => None,
                    "solid" if is_of_rule => color("bgColor").or(color("fgColor")),
                    "solid" => color("fgColor").or(Some(BLACK.into())),
                    _ => residue::spelled(fill, &[]),
                };
                format.set("background", value);
            }
            ("fill", None) => format.set("background", part.elements().find_map(|own| residue::spelled(own, &[]))),
            ("alignment", _) => {
                format.set_unless("align", part.get("horizontal"), &["general"]);
                format.set_unless("vertical_align", part.get("vertical"), &["bottom"]);
                format.switch("wrap", part.flag("wrapText"));
                format.measure("rotation", part.float("textRotation"));
                format.measure("indent", part.float("indent").map(|steps| 10.0 * steps));
                format.keep_attributes(part, &["horizontal", "vertical", "wrapText", "textRotation", "indent"]);
            }
            ("protection", _) => {
                format.switch("unlocked", part.flag("locked").map(|is_locked| !is_locked));
                format.keep_attributes(part, &["locked"]);
            }
            ("numFmt", _) => format.set("number_format", part.get("formatCode").and_then(numbers::normalized)),
            _ => format.keep(part),
        }
    }
}
