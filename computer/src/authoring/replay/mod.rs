//! Doing a recorded demonstration again. Each step waits for the screen on which it was recorded.

mod tiles;
mod waiting;

use crate::driver::Outcome;
use crate::image::Image;
use crate::wire::Pointing;
use crate::{Episode, Source, Spec};
use deskcap_core::demonstration::{Action, Demonstration};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::text::{counted, shorten};
use deskcap_readers::recording::Recording;
use std::time::Duration;
use waiting::{Expected, await_screen};

/// How long a wrong screen may hold still. The demonstration's own pause is added, in case it waited for a timer.
const TIMEOUT: Duration = Duration::from_secs(8);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
/// After a deliberate change the recorded screen may never come, and stillness has to do.
const STILLNESS: Duration = Duration::from_millis(900);
/// Toolkits take two clicks within this time and distance for a double click.
const DOUBLE_CLICK: (Duration, u16) = (Duration::from_millis(500), 8);

/// A deliberate change to a replay. Steps are counted from 0.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Deviation {
    StopBefore(usize),
    Drop(usize),
    Mistype(usize, String),
}

impl Deviation {
    pub fn step(&self) -> usize {
        let (Self::StopBefore(at) | Self::Drop(at) | Self::Mistype(at, _)) = self;
        *at
    }
}

/// `spec` for another source, with the screen that the demonstration was made on.
pub(crate) fn spec_for(spec: &Spec, source: Source, shown: &Demonstration) -> Spec {
    let mut spec = Spec { source, ..spec.clone() };
    (spec.display.width, spec.display.height) = (shown.width, shown.height);
    spec
}

/// Completes "step 3, …".
pub(crate) fn describe(action: &Action) -> String {
    match action {
        Action::Click { x, y, .. } => format!("a click at ({x}, {y})"),
        Action::Drag { .. } => "a drag".into(),
        Action::Scroll { x, y, .. } => format!("a scroll at ({x}, {y})"),
        Action::Type { text } => format!("typing {:?}", shorten(text, 60)),
        Action::Key { keys, .. } => format!("pressing {}", keys.join("+")),
    }
}

fn diverged(shown: &Demonstration, at: usize, why: &str) -> Error {
    let (count, action) = (shown.steps.len(), describe(&shown.steps[at].action));
    let next_step = match at {
        _ if shown.gaps.iter().any(|gap| *gap <= at) => "Demonstrate again without pausing the recording.",
        0 => "Demonstrate again, and mark the seed while the application looks as it does when it has just started.",
        _ => "Demonstrate again. Let each step finish, and open menus by clicking, since hovering is not recorded.",
    };
    Error::new(Code::Diverged, format!("the replay diverged at step {} of {count}, {action}: {why}", at + 1), next_step)
}

fn recorded_screen(recording: &Recording, at: usize) -> Result<Option<Image>> {
    let shown = &recording.demonstration;
    let decode = |name: &str| {
        let image = Image::from_png(&recording.screen(name)?).ok();
        let fits = |image: &Image| (image.width, image.height) == (shown.width.into(), shown.height.into());
        image.filter(fits).ok_or_else(|| recording.unusable(name, "it is not a screenshot of the recorded size"))
    };
    shown.screen_before(at).map(decode).transpose()
}

fn aim(action: &Action) -> Option<[u16; 2]> {
    match action {
        Action::Click { x, y, .. } | Action::Scroll { x, y, .. } => Some([*x, *y]),
        Action::Drag { path, .. } => path.first().copied(),
        Action::Type { .. } | Action::Key { .. } => None,
    }
}

/// Does the demonstration of one of the bundle's tasks from the screen as it is, and says so in a sentence.
pub fn replay_task(episode: &mut Episode, name: Option<&str>) -> Result<String> {
    let no_bundle = || {
        let next_step = "Export, and start a computer from that folder.";
        Error::new(Code::OutOfOrder, "only a computer of a bundle has a demonstration to replay", next_step)
    };
    let bundle = episode.spec.source.bundle().ok_or_else(no_bundle)?;
    let recording = bundle.recording(&bundle.task(name)?.name)?;
    let Demonstration { width, height, steps, .. } = &recording.demonstration;
    if (*width, *height) != (episode.spec.display.width, episode.spec.display.height) {
        let message = format!("the demonstration was made on a screen of {width}x{height}");
        return Err(Error::new(Code::InvalidArgument, message, "Start a computer of that size."));
    }
    let ending = match replay(episode, &recording, None, |_, _| Ok(()))? {
        true => "",
        false => ", but the screen did not end as it was recorded",
    };
    Ok(format!("Replayed {}{ending}.", counted(steps.len(), "step")))
}

/// Fails with [`Code::Diverged`] at a step whose screen does not come, unless a `deviation` came before it.
/// `before_step` is called once it has come. Gives whether the last screen is the recorded one too.
pub(crate) fn replay(
    episode: &mut Episode,
    recording: &Recording,
    deviation: Option<&Deviation>,
    mut before_step: impl FnMut(&Episode, usize) -> Result<()>,
) -> Result<bool> {
    let shown = &recording.demonstration;
    let (mut next, mut earlier, mut last_aim) = (recorded_screen(recording, 0)?, None, None::<[u16; 2]>);
    for at in 0..=shown.steps.len() {
        let screen = std::mem::replace(&mut next, recorded_screen(recording, at + 1)?);
        let (step, has_deviated) = (shown.steps.get(at), deviation.is_some_and(|own| own.step() < at));
        let pause = step.zip(shown.steps[..at].last()).map(|(step, last)| step.at_ms.saturating_sub(last.at_ms));
        let pause = Duration::from_millis(pause.unwrap_or_default());
        let is_strict = !has_deviated && screen.is_some();
        let timeout = if is_strict { TIMEOUT + pause.min(LONGEST_PAUSE) } else { STILLNESS };
        let before = earlier.as_ref().map(|(recorded, live)| (recorded, live));
        let expected = Expected { screen: screen.as_ref(), next: next.as_ref(), earlier: before, timeout };
        let point = step.and_then(|step| aim(&step.action));
        let (live, is_reached) = match point.filter(|_| is_strict) {
            None => await_screen(episode, &expected)?,
            // A person's pointer was on its target already, with whatever that lights up or opens.
            Some([x, y]) => match await_screen(episode, &Expected { timeout: TIMEOUT / 2, ..expected })? {
                (_, false) => {
                    episode.desktop.point(Pointing::Move { x, y }).and_then(|()| await_screen(episode, &expected))?
                }
                reached => reached,
            },
        };
        let Some(step) = step else { return Ok(is_reached || screen.is_none()) };
        if is_strict && !is_reached {
            return Err(diverged(shown, at, "the screen did not become the one that was recorded before it"));
        }
        before_step(episode, at)?;
        let action = match deviation.filter(|own| own.step() == at) {
            Some(Deviation::StopBefore(_)) => break,
            Some(Deviation::Drop(_)) => continue,
            Some(Deviation::Mistype(_, text)) => Action::Type { text: text.clone() },
            None => step.action.clone(),
        };
        let (time, distance) = DOUBLE_CLICK;
        let is_near = |(one, other): ([u16; 2], [u16; 2])| (0..2).all(|i| one[i].abs_diff(other[i]) <= distance);
        if let Some(last) = episode.desktop.last_input.filter(|_| point.zip(last_aim).is_some_and(is_near)) {
            episode.desktop.call.sleep(pause.min(time).saturating_sub(last.elapsed()))?;
        }
        episode.desktop.call.report(&format!("replaying step {} of {}", at + 1, shown.steps.len()));
        match act_logged(episode, action) {
            // The change led to a desktop on which nothing takes keys, which is how that attempt ends.
            Err(error) if error.code == Code::TargetUnavailable && has_deviated => break,
            Err(error) if error.code == Code::TargetUnavailable => return Err(diverged(shown, at, &error.message)),
            acted => acted?,
        }
        (earlier, last_aim) = (screen.map(|screen| (screen, live)), point);
    }
    Ok(false)
}

/// In the log a replayed action is an input like any other, which the witness asks for.
fn act_logged(episode: &mut Episode, action: Action) -> Result<()> {
    let mut arguments = crate::json(&action)?.as_object().cloned().unwrap_or_default();
    let name = arguments.shift_remove("action").unwrap_or_default();
    let (started_at, sent) = (crate::timestamp(), episode.desktop.act(action));
    episode.driver.log.add(name.as_str().unwrap_or_default(), arguments, started_at, Outcome::of(sent.as_ref().err()));
    sent
}
