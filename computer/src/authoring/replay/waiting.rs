//! Waiting until the screen is as it was recorded, or shows a step's target all the same.

use super::locating::{Absence, Found, Sought};
use super::tiles::Tiles;
use crate::Episode;
use crate::image::Image;
use crate::wire::Stillness;
use deskcap_core::error::Result;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// One look at the screen waits for this much stillness. The timeout is counted in looks and not by the clock, so it
/// stretches with the load of the machine, and with an application that does not answer.
const LOOK: Duration = Duration::from_millis(150);
const LOOK_LIMIT: Duration = Duration::from_secs(2);
/// For a screen that is close, but where something small of the recording has not come.
const GRACE: Duration = Duration::from_millis(1500);
/// For a target that is seen on a screen which will never be the recorded one.
const FOLLOWING: Duration = Duration::from_millis(750);
/// For a screen that never holds still, or an application that never answers, in multiples of the timeout.
const RESTLESS: u32 = 6;
/// In tiles, of which 1280x800 has 4000: a clock; a tooltip; a status bar or a highlighted row.
const SPECK: usize = 12;
const SMALL: usize = 80;
const CLOSE: usize = 200;

pub struct Expected<'a> {
    pub screen: Option<&'a Image>,
    /// The recorded screen after this one, parts of which a recording made in haste had not yet seen.
    pub next: Option<&'a Image>,
    /// The screen before the last action, as it was recorded and as it was here.
    pub earlier: Option<(&'a Image, &'a Image)>,
    /// How long a screen that is not the expected one may hold still.
    pub timeout: Duration,
    /// Whether an earlier step was made on a screen that was not the recorded one, so that this one is unlikely to be.
    pub is_following: bool,
}

pub struct Arrival {
    /// The screen as it was last seen.
    pub live: Image,
    pub found: Result<Found, Absence>,
    pub is_as_recorded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Resemblance {
    Same,
    Close,
    /// Close enough only once it has stayed so.
    Doubtful,
    /// The last action changed the part of the screen that it did in the recording, but to other content. A list of
    /// files does that, and so does a dialog that was recorded before it was drawn.
    SamePlace,
    Other,
}

/// What one look adds to the time for which the screen has been calm. Something small that never rests, such as a
/// spinner, takes the whole look. A busy application may be about to draw, so its time does not count.
fn calm_in(look: Stillness) -> Duration {
    match look {
        Stillness::Still => LOOK,
        Stillness::Moving => LOOK_LIMIT,
        Stillness::Busy => Duration::ZERO,
    }
}

impl Expected<'_> {
    fn has_waited_enough(&self, resemblance: Resemblance, calm: Duration, elapsed: Duration) -> bool {
        let needed = match resemblance {
            Resemblance::Same => Duration::ZERO,
            Resemblance::Close => LOOK * 3,
            Resemblance::Doubtful => GRACE,
            Resemblance::SamePlace => GRACE * 3,
            Resemblance::Other => self.timeout,
        };
        self.has_been_calm(needed, calm, elapsed)
    }

    fn has_been_calm(&self, needed: Duration, calm: Duration, elapsed: Duration) -> bool {
        calm >= needed.min(self.timeout) || elapsed >= (needed + LOOK_LIMIT) * RESTLESS
    }

    /// How long a screen that is not the recorded one must hold still, with this on it. The application may be about to
    /// draw the rest.
    fn calm_needed(&self, found: &Result<Found, Absence>) -> Duration {
        match found {
            Err(Absence::Question(_)) => FOLLOWING,
            Err(_) => self.timeout,
            Ok(Found { is_sure: true, has_moved: true, .. }) if self.is_following => FOLLOWING,
            Ok(Found { is_sure: true, .. }) if self.is_following => GRACE,
            Ok(_) => self.timeout / 2,
        }
    }

    fn resemblance(&self, live: &Image) -> Resemblance {
        let Some(screen) = self.screen.filter(|own| (own.width, own.height) == (live.width, live.height)) else {
            return Resemblance::Other;
        };
        let differing = Tiles::differing(screen, live);
        if differing.count() <= SPECK {
            return if differing.count() == 0 { Resemblance::Same } else { Resemblance::Close };
        }
        let (was_recorded, was_live) = self.earlier.unwrap_or((screen, live));
        let (recorded_change, change) = (Tiles::differing(was_recorded, screen), Tiles::differing(was_live, live));
        let has_come = differing.and(&recorded_change).without(&change).count() <= SMALL;
        let unlike_next = || self.next.map_or(usize::MAX, |next| differing.and(&Tiles::differing(next, live)).count());
        let elsewhere = || differing.without(&recorded_change).and(&change).count();
        match differing.count() {
            ..=SMALL if change.count() > SPECK => Resemblance::Close,
            ..=CLOSE => Resemblance::Doubtful,
            _ if has_come && unlike_next() <= CLOSE => Resemblance::Doubtful,
            _ if has_come && self.earlier.is_some() && elsewhere() <= CLOSE => Resemblance::SamePlace,
            _ => Resemblance::Other,
        }
    }
}

pub(super) fn await_screen(episode: &mut Episode, expected: &Expected<'_>, sought: &Sought<'_>) -> Result<Arrival> {
    let (started, mut calm, mut located) = (Instant::now(), Duration::ZERO, None);
    let (mut png, mut live, mut resemblance) = (Arc::default(), Image::default(), Resemblance::Other);
    loop {
        calm += calm_in(episode.desktop.await_still(LOOK, LOOK_LIMIT)?);
        let latest = episode.desktop.screen()?;
        if !Arc::ptr_eq(&png, &latest) {
            let image = Image::from_png(&latest)?;
            if !live.rgb.is_empty() && Tiles::differing(&live, &image).count() > SPECK {
                (calm, located) = (LOOK, None);
            }
            (resemblance, png, live) = (expected.resemblance(&image), latest, image);
        }
        let is_alike =
            resemblance != Resemblance::Other && expected.has_waited_enough(resemblance, calm, started.elapsed());
        if is_alike && matches!(resemblance, Resemblance::Same | Resemblance::Close) {
            return Ok(Arrival { live, found: Ok(Found::default()), is_as_recorded: true });
        }
        if !expected.has_been_calm(FOLLOWING, calm, started.elapsed()) {
            continue;
        }
        let found = located.take().map_or_else(|| sought.locate(&episode.desktop, &live), Ok)?;
        match found {
            Err(Absence::Screen) if is_alike => {
                return Ok(Arrival { live, found: Ok(Found::default()), is_as_recorded: true });
            }
            Ok(_) if is_alike => return Ok(Arrival { live, found, is_as_recorded: true }),
            _ if expected.has_been_calm(expected.calm_needed(&found), calm, started.elapsed()) => {
                return Ok(Arrival { live, found, is_as_recorded: false });
            }
            _ => located = Some(found),
        }
    }
}

/// Goes on once the desktop is idle and still, and shows the step's target. The less that says, the longer it must hold still.
pub(super) fn await_target(episode: &mut Episode, expected: &Expected<'_>, sought: &Sought<'_>) -> Result<Arrival> {
    let (started, mut calm) = (Instant::now(), Duration::ZERO);
    let least_looks = if expected.earlier.is_some() { 2 } else { 4 };
    loop {
        episode.desktop.await_settled()?;
        let was_as_recorded = expected.screen.is_some()
            && expected.resemblance(&Image::from_png(&episode.desktop.screen()?)?) == Resemblance::Same;
        // An idle application may still have a timer running, as when it hands the focus on.
        let looks = if was_as_recorded {
            1
        } else if calm.is_zero() {
            least_looks
        } else {
            2
        };
        calm += calm_in(episode.desktop.await_still(LOOK * looks, LOOK_LIMIT)?) * looks;
        let live = Image::from_png(&episode.desktop.screen()?)?;
        let resemblance = expected.resemblance(&live);
        let is_alike = matches!(resemblance, Resemblance::Same | Resemblance::Close | Resemblance::Doubtful);
        let found = match sought.locate(&episode.desktop, &live)? {
            Err(Absence::Screen) if is_alike => Ok(Found::default()),
            found => found,
        };
        let needed = match &found {
            Ok(_) if resemblance == Resemblance::Same => LOOK,
            Ok(own) if own.is_sure || is_alike => LOOK * least_looks,
            Ok(_) => GRACE,
            Err(_) => expected.calm_needed(&found),
        };
        if expected.has_been_calm(needed, calm, started.elapsed()) {
            return Ok(Arrival { live, found, is_as_recorded: is_alike });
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
    fn a_busy_application_uses_up_no_patience_and_is_still_given_up() {
        let expected =
            Expected { screen: None, next: None, earlier: None, timeout: Duration::from_secs(8), is_following: false };
        let seconds_waited = |look, length: Duration| {
            let is_over =
                |looks: &u32| expected.has_waited_enough(Resemblance::Other, calm_in(look) * *looks, length * *looks);
            (length * (1..).find(is_over).unwrap()).as_secs()
        };
        assert_eq!(seconds_waited(Stillness::Still, LOOK), 8);
        assert_eq!(seconds_waited(Stillness::Moving, LOOK_LIMIT), 8);
        assert_eq!(seconds_waited(Stillness::Busy, LOOK_LIMIT), 60);
    }

    #[test]
    fn a_dialog_that_has_not_come_is_waited_for_even_if_the_next_step_closes_it() {
        let (plain, dialog) = (screen(0..0), screen(10..20));
        let expected = |screen, next| Expected {
            screen,
            next,
            earlier: Some((&plain, &plain)),
            timeout: GRACE,
            is_following: false,
        };
        let opening = expected(Some(&dialog), Some(&plain));
        assert_eq!(opening.resemblance(&plain), Resemblance::Other);
        assert_eq!(opening.resemblance(&dialog), Resemblance::Same);
        assert_eq!(opening.resemblance(&screen(10..21)), Resemblance::Close);
        let mut other_content = dialog.clone();
        other_content.rgb.iter_mut().for_each(|shade| *shade = (*shade).max(100));
        assert_eq!(opening.resemblance(&other_content), Resemblance::SamePlace);
        assert_eq!(opening.resemblance(&screen(10..30)), Resemblance::Other);
        // Recorded before the dialog had come.
        assert_eq!(expected(Some(&plain), Some(&dialog)).resemblance(&dialog), Resemblance::Doubtful);
        assert_eq!(expected(Some(&plain), Some(&plain)).resemblance(&dialog), Resemblance::Other);
    }
}
