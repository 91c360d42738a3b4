//! Where two screens differ, in tiles, leaving out what a caret or a faint hover changes.

use crate::image::Image;

const SIDE: usize = 16;
/// A channel that moves by less is shading, as under the pointer.
const FAINT: u8 = 13;
/// A change in no more columns of a tile is a text cursor.
const CARET_COLUMNS: u32 = 2;

/// One flag for each tile of the screen.
pub struct Tiles(Vec<bool>);

impl Tiles {
    /// The screens have one size.
    pub fn differing(one: &Image, other: &Image) -> Self {
        let (width, across) = (one.width as usize, (one.width as usize).div_ceil(SIDE));
        let mut columns = vec![0u16; across * (one.height as usize).div_ceil(SIDE)];
        let rows = one.rgb.chunks(width * 3).zip(other.rgb.chunks(width * 3));
        for (y, (old, new)) in rows.enumerate().filter(|(_, (old, new))| old != new) {
            let pieces = old.chunks(SIDE * 3).zip(new.chunks(SIDE * 3));
            for (changed, (old, new)) in columns[y / SIDE * across..].iter_mut().zip(pieces) {
                if changed.count_ones() <= CARET_COLUMNS && old != new {
                    let strong = (0..old.len()).filter(|at| old[*at].abs_diff(new[*at]) >= FAINT);
                    strong.for_each(|at| *changed |= 1 << (at / 3));
                }
            }
        }
        Self(columns.into_iter().map(|changed| changed.count_ones() > CARET_COLUMNS).collect())
    }

    pub fn and(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(own, other)| *own && *other).collect())
    }

    pub fn without(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(own, other)| *own && !*other).collect())
    }

    pub fn count(&self) -> usize {
        self.0.iter().filter(|differs| **differs).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caret_and_a_faint_hover_are_no_difference() {
        let blank = Image { width: 40, height: 20, rgb: vec![200; 40 * 20 * 3] };
        let count = |columns: std::ops::Range<usize>, shade: u8| {
            let mut painted = blank.clone();
            painted.rgb.chunks_mut(40 * 3).for_each(|row| row[columns.start * 3..columns.end * 3].fill(shade));
            Tiles::differing(&blank, &painted).count()
        };
        assert_eq!((count(5..7, 0), count(0..40, 190)), (0, 0));
        assert_eq!((count(5..9, 0), count(0..40, 0)), (2, 6));
    }
}
