//! What a page of a PDF shows: its text and what is drawn beside it, or with no text its picture.

use super::objects;
use crate::formats::media::{pixels, record, rounded};
use deskcap_core::office::hue_of;
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::text::collapse_whitespace;
use deskcap_core::value::Value;
use hayro::hayro_interpret::font::{Glyph, GlyphRun};
use hayro::hayro_interpret::hayro_cmap::BfString;
use hayro::hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, Paint, RenderContent, SoftMask, interpret_page,
};
use hayro::hayro_syntax::Pdf;
use hayro::hayro_syntax::page::{Page, Rotation};
use hayro::kurbo::{Affine, BezPath, Point, Rect, Shape, Size};
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings};
use std::collections::BTreeSet;

/// The longer side of a page's picture, in pixels.
const DRAWN_SIDE: f32 = 384.0;
/// A glyph is drawn in a square of this size.
const EM: f64 = 1_000.0;
/// A gap of more than this share of the font's size parts two words.
const SPACE: f64 = 0.15;
/// In points.
const LEAST_DRAWING: f64 = 12.0;

#[derive(Default)]
struct Ink {
    /// Each glyph's text, after a space if one stands before it, and where its middle is.
    letters: Vec<(String, Point)>,
    /// Where the next glyph of the same word would start.
    pen: Option<Point>,
    pictures: usize,
    /// The size of each filled shape that is more than a rule.
    drawings: Vec<Size>,
    hues: BTreeSet<&'static str>,
}

impl Ink {
    fn note(&mut self, paint: &Paint<'_>) {
        if let Paint::Color(color) = paint {
            let [red, green, blue, _] = color.to_rgba().to_rgba8();
            self.hues.extend(
                hue_of(&format!("#{red:02x}{green:02x}{blue:02x}").into())
                    .filter(|hue| !matches!(*hue, "black" | "white" | "grey")),
            );
        }
    }

    fn text(&self, is_wanted: impl Fn(Point) -> bool) -> String {
        collapse_whitespace(
            &self.letters.iter().filter(|own| is_wanted(own.1)).map(|own| own.0.as_str()).collect::<String>(),
        )
        .into_owned()
    }
}

impl<'a> Device<'a> for Ink {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        self.note(&props.paint);
        for glyph in run.glyphs() {
            let place = props.transform * glyph.transform();
            let width = if let Glyph::Outline(own) = &**glyph { own.advance_width().map(f64::from) } else { None };
            let (start, end) = (place * Point::ZERO, place * Point::new(width.unwrap_or(EM / 2.0), 0.0));
            let size = start.distance(place * Point::new(0.0, EM));
            let mut text =
                if self.pen.replace(end).is_some_and(|pen| pen.distance(start) > SPACE * size) { " " } else { "" }
                    .to_owned();
            match glyph.as_unicode() {
                Some(BfString::Char(own)) => text.push(own),
                Some(BfString::String(own)) => text.push_str(&own),
                None => text.push(char::REPLACEMENT_CHARACTER),
            }
            self.letters.push((text, start.midpoint(end) + (place * Point::new(0.0, EM / 3.0) - start)));
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        self.note(&props.paint);
        let size = props.transform.transform_rect_bbox(path.bounding_box()).size();
        let is_filled = matches!(mode, DrawMode::Fill(_) | DrawMode::FillAndStroke(..));
        self.drawings.extend(Some(size).filter(|own| is_filled && own.min_side() >= LEAST_DRAWING));
    }

    fn draw_image(&mut self, _: Image<'a, '_>, _: ImageDrawProps<'a>) {
        self.pictures += 1;
    }

    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode, _: bool, _: bool) {}
    fn pop_transparency_group(&mut self) {}
}

fn picture<'a>(page: &'a Page<'a>, cache: &RenderCache<'a>, settings: &InterpreterSettings) -> Option<String> {
    let (width, height) = page.render_dimensions();
    let scale = DRAWN_SIDE / width.max(height);
    (width.min(height) * scale >= 1.0).then_some(())?;
    let drawn = hayro::render(
        page,
        cache,
        settings,
        &RenderSettings::default(),
        &PixmapSettings { x_scale: scale, y_scale: scale, bg_color: WHITE },
    );
    let own =
        image::RgbaImage::from_raw(drawn.width().into(), drawn.height().into(), drawn.data_as_u8_slice().to_vec())?;
    Some(pixels::signature(own.into()).0)
}

pub fn all(pdf: &Pdf, driver: &mut dyn Driver) -> Result<Vec<Value>, ViewError> {
    let (cache, render_cache, mut pages) = (InterpreterCache::new(), RenderCache::new(), Vec::new());
    let settings = InterpreterSettings { render_content: RenderContent::PAGE, ..InterpreterSettings::default() };
    for page in pdf.pages().iter() {
        let (mut ink, shown) = (Ink::default(), page.intersected_crop_box());
        let shown = Rect::new(shown.x0, shown.y0, shown.x1, shown.y1);
        interpret_page(
            page,
            &mut Context::new(Affine::IDENTITY, shown, &cache, page.xref(), settings.clone()),
            &mut ink,
        );
        let text = ink.text(|place| shown.contains(place));
        let pixels = if text.is_empty() { picture(page, &render_cache, &settings) } else { None };
        driver.charge(1_000 + text.len() + pixels.as_ref().map_or(0, String::len))?;
        let rotation = [(Rotation::Horizontal, 90_u64), (Rotation::Flipped, 180), (Rotation::FlippedHorizontal, 270)];
        // Some writers paint the paper itself.
        let drawings = ink.drawings.iter().filter(|own| own.area() < 0.9 * shown.area()).count();
        let under = |[left, bottom, right, top]: [f64; 4]| {
            ink.text(|place| Rect::new(left, bottom, right, top).contains(place))
        };
        pages.push(record([
            ("type", "page".into()),
            ("width", rounded(shown.width(), 0)),
            ("height", rounded(shown.height(), 0)),
            (
                "rotation",
                rotation
                    .iter()
                    .find(|own| std::mem::discriminant(&own.0) == std::mem::discriminant(&page.rotation()))
                    .map(|own| own.1)
                    .into(),
            ),
            ("pictures", Some(ink.pictures).filter(|count| *count > 0 && pixels.is_none()).into()),
            ("drawings", Some(drawings).filter(|count| *count > 0 && pixels.is_none()).into()),
            (
                "marks",
                Some(Vec::from_iter(ink.hues.iter().copied()).join(", "))
                    .filter(|own| !own.is_empty() && pixels.is_none())
                    .into(),
            ),
            ("text", Some(text).filter(|own| !own.is_empty()).into()),
            ("pixels", pixels.into()),
            ("annotations", Value::array(objects::annotations(page.raw(), under))),
        ]));
    }
    Ok(pages)
}
