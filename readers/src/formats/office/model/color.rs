//! Colours, which a view gives as `#rrggbb` however they were chosen.

use std::fmt;

/// Red, green and blue, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(pub [f64; 3]);

/// Text has this colour unless it is given another.
pub const BLACK: &str = "#000000";

impl Color {
    /// From `rrggbb`, with or without an alpha or a `#` before it.
    pub fn parse(hex: &str) -> Option<Self> {
        let [_, channels @ ..] = u32::from_str_radix(hex.get(hex.len().checked_sub(6)?..)?, 16).ok()?.to_be_bytes();
        Some(Self(channels.map(|own| f64::from(own) / 255.0)))
    }

    /// The same hue and saturation with another lightness.
    pub fn with_lightness(self, change: impl Fn(f64) -> f64) -> Self {
        let (low, high) = self.0.iter().fold((1.0_f64, 0.0_f64), |(low, high), own| (low.min(*own), high.max(*own)));
        let (old, reach) = (f64::midpoint(low, high), |lightness: f64| 1.0 - (2.0 * lightness - 1.0).abs());
        let new = change(old).clamp(0.0, 1.0);
        let scale = if reach(old) > 0.0 { reach(new) / reach(old) } else { 0.0 };
        Self(self.0.map(|own| new + (own - old) * scale))
    }

    /// Darker for a negative `amount`, and lighter for a positive one.
    pub fn tinted(self, amount: f64) -> Self {
        self.with_lightness(|own| if amount < 0.0 { own * (1.0 + amount) } else { own * (1.0 - amount) + amount })
    }
}

impl fmt::Display for Color {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0.map(|own| (own * 255.0).round() as u8);
        write!(out, "#{red:02x}{green:02x}{blue:02x}")
    }
}

/// A border, as in `0.75pt solid #000000`.
pub fn border(width: f64, style: &str, color: Option<&str>) -> String {
    format!("{}pt {style} {}", (width * 4.0).round().max(1.0) / 4.0, color.unwrap_or(BLACK))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_tint_gives_the_colours_of_the_office_palette() {
        let accent = super::Color::parse("FF4472C4").unwrap();
        assert_eq!([0.4, -0.5].map(|tint| accent.tinted(tint).to_string()), ["#8faadc", "#203864"]);
    }
}
