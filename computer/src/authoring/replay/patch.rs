//! The pixels around a recorded point, by which it is found again in an application that describes nothing.

use crate::image::Image;
use deskcap_core::demonstration::Bounds;

/// Half its width, and half its height.
const REACH: [i32; 2] = [36, 10];
/// Two shades that differ by less are the same. The pointer's highlight is mostly fainter.
const FAINT: u8 = 32;
/// With fewer pixels that stand out from its background, a patch would be found anywhere.
const TELLING_PIXELS: usize = 24;

pub struct Patch {
    /// Each pixel's place on the recorded screen, and its shade. Those that stand out come first, well mixed.
    pixels: Vec<([i32; 2], u8)>,
    telling: usize,
}

fn shade(image: &Image, [x, y]: [i32; 2]) -> Option<u8> {
    let (x, y) = (usize::try_from(x).ok().filter(|x| *x < image.width as usize)?, usize::try_from(y).ok()?);
    image.rgb.get((y * image.width as usize + x) * 3 + 1).copied()
}

impl Patch {
    pub fn around(screen: &Image, point: [u16; 2], [left, top, width, height]: Bounds) -> Self {
        let span = |axis: usize, start: i32, length: i32| {
            let middle = i32::from(point[axis]);
            (middle - REACH[axis]).max(start)..(middle + REACH[axis]).min(start.saturating_add(length))
        };
        let places = span(1, top, height).flat_map(|y| span(0, left, width).map(move |x| [x, y]));
        let mut pixels: Vec<_> = places.filter_map(|place| Some((place, shade(screen, place)?))).collect();
        pixels.sort_by_key(|own| own.1);
        let background = pixels.get(pixels.len() / 2).map_or(0, |own| own.1);
        let is_plain = |own: &([i32; 2], u8)| own.1.abs_diff(background) < 2 * FAINT;
        pixels.sort_by_key(|own| (is_plain(own), (own.0[0] * 7 + own.0[1] * 13) % 31));
        Self { telling: pixels.partition_point(|own| !is_plain(own)), pixels }
    }

    pub fn is_telling(&self) -> bool {
        self.telling >= TELLING_PIXELS
    }

    /// Whether `live` shows it, moved by `shift`. One pixel in twenty may differ, as under a text cursor.
    pub fn is_at(&self, live: &Image, shift: [i32; 2]) -> bool {
        let mut misses = 0;
        for (seen, ([x, y], own)) in self.pixels.iter().enumerate() {
            misses += usize::from(
                shade(live, [x + shift[0], y + shift[1]]).is_none_or(|other| other.abs_diff(*own) >= FAINT),
            );
            if misses > 1 + seen / 20 {
                return false;
            }
        }
        true
    }

    /// The shift that puts `point` inside `area` and is nearest to `likely`, of those at which `live` shows it.
    pub fn find(&self, live: &Image, point: [u16; 2], area: Bounds, likely: [i32; 2]) -> Option<[i32; 2]> {
        let ([left, top, width, height], [x, y]) = (area, point.map(i32::from));
        let shifts = (top..top + height).flat_map(|row| (left..left + width).map(move |column| [column - x, row - y]));
        let distance = |shift: &[i32; 2]| shift[0].abs_diff(likely[0]) + shift[1].abs_diff(likely[1]);
        shifts.filter(|shift| self.is_at(live, *shift)).min_by_key(distance)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A white screen with a mark of this many strokes at each place.
    fn screen(marks: &[([usize; 2], usize)]) -> Image {
        let mut rgb = vec![255; 300 * 100 * 3];
        for ([x, y], strokes) in marks {
            for (stroke, row) in (0..*strokes).flat_map(|stroke| (0..9).map(move |row| (stroke, row))) {
                rgb[((y + row) * 300 + x + stroke * 4) * 3 + 1] = 0;
            }
        }
        Image { width: 300, height: 100, rgb }
    }

    #[test]
    fn a_label_is_found_where_it_has_moved_to_and_a_shorter_one_is_not_taken_for_it() {
        let (recorded, whole) = (screen(&[([40, 20], 4)]), [0, 0, 300, 100]);
        let patch = Patch::around(&recorded, [46, 24], whole);
        let live = screen(&[([40, 20], 3), ([200, 70], 4)]);
        assert!(patch.is_telling() && !patch.is_at(&live, [0, 0]));
        assert_eq!(patch.find(&live, [46, 24], whole, [0, 0]), Some([160, 50]));
        assert!(!Patch::around(&recorded, [200, 70], whole).is_telling());
    }
}
