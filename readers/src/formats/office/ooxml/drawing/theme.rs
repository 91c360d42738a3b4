//! A theme's colours and fonts, and the fills and lines that are made of them.

use crate::formats::office::model::color::Color;
use crate::formats::office::model::{Format, residue};
use crate::formats::office::ooxml::EMU;
use crate::formats::office::{Links, Markup};
use deskcap_core::value::Element;

pub const FILLS: [&str; 6] = ["noFill", "solidFill", "gradFill", "pattFill", "blipFill", "grpFill"];

#[derive(Clone, Copy, Default)]
pub struct Theme<'a> {
    elements: Option<Element<'a>>,
    /// Which of the theme's colours a slide master takes for its text and its background.
    pub map: Option<Element<'a>>,
}

impl<'a> Theme<'a> {
    pub fn of(links: &Links<'a, '_>) -> Self {
        Self { elements: links.part("theme").and_then(|root| root.find("themeElements")), map: None }
    }

    pub fn named(&self, name: &str) -> Option<Color> {
        let name = match self.map.and_then(|map| map.get(name)).unwrap_or(name) {
            "tx1" | "text1" | "dark1" => "dk1",
            "bg1" | "background1" | "light1" => "lt1",
            "tx2" | "text2" | "dark2" => "dk2",
            "bg2" | "background2" | "light2" => "lt2",
            other => other,
        };
        let own = self.elements?.inside("clrScheme").find(|own| own.tag() == name)?.elements().next()?;
        Color::parse(own.get("lastClr").or(own.get("val"))?)
    }

    /// The typeface that `name` stands for, if it is one such as `+mn-lt` or `minorHAnsi`.
    pub fn font(&self, name: &'a str) -> &'a str {
        let path = match name {
            "+mj-lt" | "majorHAnsi" | "majorAscii" => "fontScheme/majorFont/latin",
            "+mn-lt" | "minorHAnsi" | "minorAscii" => "fontScheme/minorFont/latin",
            _ => return name,
        };
        self.elements.and_then(|own| own.find(path)?.get("typeface")).unwrap_or(name)
    }

    /// The colour that is the child of `holder`.
    pub fn color(&self, holder: Element<'_>) -> Option<String> {
        let own = holder.elements().next()?;
        let plain = match own.tag() {
            "schemeClr" => own.get("val").and_then(|name| self.named(name)),
            _ => own.get("lastClr").or(own.get("val")).and_then(Color::parse),
        };
        let Some(mut color) = plain else { return residue::spelled(own, &[]) };
        let mut rest = String::new();
        for change in own.elements() {
            match (change.tag(), change.float("val").unwrap_or(0.0) / 100_000.0) {
                ("lumMod" | "shade", share) => color = color.with_lightness(|own| own * share),
                ("lumOff", share) => color = color.with_lightness(|own| own + share),
                ("tint", share) => color = color.tinted(1.0 - share),
                ("alpha", 1.0) => {}
                (tag, share) => rest.push_str(&format!(" {tag} {share}")),
            }
        }
        Some(format!("{color}{rest}"))
    }

    /// Sets `key` to the fill among the children of `holder`, if there is one.
    pub fn fill(&self, holder: Element<'a>, key: &str, links: &Links<'a, '_>, format: &mut Format) {
        let Some(fill) = holder.elements().find(|own| FILLS.contains(&own.tag())) else { return };
        let value = match fill.tag() {
            "noFill" => None,
            "solidFill" => self.color(fill),
            "blipFill" => links.picture(fill).and_then(|own| own.as_str().map(|digest| format!("picture {digest}"))),
            _ => residue::spelled(fill, &[]).map(residue::brief),
        };
        format.set(key, value);
    }

    /// The fill and the line of a shape's properties.
    pub fn paint(&self, properties: Element<'a>, links: &Links<'a, '_>, format: &mut Format) {
        self.fill(properties, "fill", links, format);
        if let Some(line) = properties.find("ln") {
            self.fill(line, "line", links, format);
            if format.get("line").is_some() {
                format.measure("line_width", line.float("w").map(|width| width / EMU));
                format.keep_rest(line, &[&FILLS[..], &["w"]].concat());
            }
        }
    }
}
