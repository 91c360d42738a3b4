//! Waiting until the screen is as it was recorded.

use super::tiles::Tiles;
use crate::Machine;
use crate::image::Image;
use deskcap_core::error::Result;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// One look at the screen waits for this much stillness. Patience is counted in looks and not by the clock, so it
/// stretches with the load of the machine, and with an application that does not answer.
const LOOK: Duration = Duration::from_millis(150);
const LOOK_LIMIT: Duration = Duration::from_secs(2);
/// For a screen that is close, but where something small of the recording has not come.
const GRACE: Duration = Duration::from_millis(1500);
/// For a screen that never holds still, in multiples of the patience.
const RESTLESS: u32 = 6;
/// In tiles, of which 1280x800 has 4000: a clock; a tooltip; a status bar or a highlighted row.
const SPECK: usize = 12;
const SMALL: usize = 80;
const CLOSE: usize = 200;

pub struct Expected<'a> {
    pub screen: Option<&'a Image>,
    /// The recorded screen after this one, parts of which a recording made in haste had not yet seen.
    pub next: Option<&'a Image>,
    /// The live screen before the last action.
    pub earlier: Option<&'a Image>,
    /// How long a screen that is not the expected one may hold still.
    pub patience: Duration,
}

#[derive(Debug, PartialEq)]
enum Likeness {
    Same,
    Close,
    /// Close enough only once it has stayed so.
    Doubtful,
    Other,
}

impl Expected<'_> {
    fn likeness(&self, live: &Image) -> Likeness {
        let Some(screen) = self.screen else { return Likeness::Other };
        let differing = Tiles::differing(screen, live);
        // Where the screen is not as recorded and the last action has changed nothing yet.
        let pending = self.earlier.map_or(0, |earlier| differing.without(&Tiles::differing(earlier, live)).count());
        let has_moved = self.earlier.is_none_or(|earlier| Tiles::differing(earlier, live).count() > SPECK);
        let unexplained = || self.next.map_or(usize::MAX, |next| differing.and(&Tiles::differing(next, live)).count());
        match differing.count() {
            0 => Likeness::Same,
            ..=SPECK => Likeness::Close,
            ..=SMALL if has_moved => Likeness::Close,
            ..=CLOSE => Likeness::Doubtful,
            _ if pending <= SMALL && unexplained() <= CLOSE => Likeness::Doubtful,
            _ => Likeness::Other,
        }
    }
}

impl Machine {
    /// Gives the screen as it was last seen, and whether it is the expected one.
    pub(super) fn await_screen(&mut self, expected: &Expected<'_>) -> Result<(Image, bool)> {
        let (started, mut calm) = (Instant::now(), Duration::ZERO);
        let (mut png, mut live, mut likeness) = (Arc::default(), Image::default(), Likeness::Other);
        loop {
            let was_still = self.await_still(LOOK, LOOK_LIMIT)?;
            calm += if was_still { LOOK } else { LOOK_LIMIT };
            let latest = self.screen()?;
            if !Arc::ptr_eq(&png, &latest) {
                let image = Image::from_png(&latest)?;
                if !live.rgb.is_empty() && Tiles::differing(&live, &image).count() > SPECK {
                    calm = LOOK;
                }
                (likeness, png, live) = (expected.likeness(&image), latest, image);
            }
            let needed = match likeness {
                Likeness::Same => Duration::ZERO,
                Likeness::Close => LOOK * 3,
                Likeness::Doubtful => GRACE,
                Likeness::Other => expected.patience,
            };
            if calm >= needed.min(expected.patience) || started.elapsed() >= (needed + LOOK_LIMIT) * RESTLESS {
                return Ok((live, likeness != Likeness::Other));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A screen on which these rows of 50 tiles are dark.
    fn screen(dark: std::ops::Range<usize>) -> Image {
        let mut rgb = vec![255; 800 * 640 * 3];
        rgb[dark.start * 16 * 800 * 3..dark.end * 16 * 800 * 3].fill(0);
        Image { width: 800, height: 640, rgb }
    }

    #[test]
    fn a_dialog_that_has_not_come_is_waited_for_even_if_the_next_step_closes_it() {
        let (plain, dialog) = (screen(0..0), screen(10..20));
        let expected = |screen, next| Expected { screen, next, earlier: Some(&plain), patience: GRACE };
        let opening = expected(Some(&dialog), Some(&plain));
        assert_eq!(opening.likeness(&plain), Likeness::Other);
        assert_eq!(opening.likeness(&dialog), Likeness::Same);
        assert_eq!(opening.likeness(&screen(10..21)), Likeness::Close);
        // Recorded before the dialog was drawn.
        assert_eq!(expected(Some(&plain), Some(&dialog)).likeness(&dialog), Likeness::Doubtful);
        assert_eq!(expected(Some(&plain), Some(&plain)).likeness(&dialog), Likeness::Other);
    }
}
