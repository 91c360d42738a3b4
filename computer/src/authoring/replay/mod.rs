//! Doing a recorded demonstration again. Each step waits for what it was aimed at, and goes where that is now.

mod locating;
mod patch;
mod tiles;
mod waiting;

use crate::driver::Outcome;
use crate::image::Image;
use crate::{Episode, Source, Spec};
use deskcap_core::demonstration::{Action, Demonstration, Step};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::text::counted;
use deskcap_readers::recording::Recording;
use locating::{Absence, Sought};
use std::time::Duration;
use waiting::{Arrival, Expected, await_screen, await_target};

/// How long a wrong screen may hold still. The demonstration's own pause is added, in case it waited for a timer.
const TIMEOUT: Duration = Duration::from_secs(8);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
/// After a deliberate change the recorded screen may never come, and stillness has to do.
const STILLNESS: Duration = Duration::from_millis(900);
/// Toolkits take two clicks within this time and distance for a double click.
const DOUBLE_CLICK: (Duration, u16) = (Duration::from_millis(500), 8);

/// `spec` for another source, with the screen that the demonstration was made on.
pub(crate) fn spec_for(spec: &Spec, source: Source, shown: &Demonstration) -> Spec {
    let mut spec = Spec { source, ..spec.clone() };
    (spec.display.width, spec.display.height) = (shown.width, shown.height);
    spec
}

/// Does the demonstration of one of the bundle's tasks from the screen as it is, and says so in a sentence.
pub fn replay_task(episode: &mut Episode, name: Option<&str>) -> Result<String> {
    let no_bundle = || {
        let next_step = "Export, and start a computer from that folder.";
        Error::new(Code::OutOfOrder, "only a computer of a bundle has a demonstration to replay", next_step)
    };
    let bundle = episode.spec.source.bundle().ok_or_else(no_bundle)?;
    let recording = bundle.recording(&bundle.task(name)?.name)?;
    let mut player = Player::new(&recording);
    player.play(episode)?;
    let remarks: String = player.remarks.iter().map(|remark| format!("; {remark}")).collect();
    Ok(format!("Replayed {}{remarks}.", counted(recording.demonstration.steps.len(), "step")))
}

/// A replay under way. Steps are counted from 0.
pub(crate) struct Player<'a> {
    recording: &'a Recording,
    /// Set it once a step was changed or left out on purpose. No step is then refused.
    pub has_deviated: bool,
    /// What went otherwise than recorded, and was no reason to stop.
    pub remarks: Vec<String>,
    /// The step that it came to last.
    pub at: usize,
    /// Whether a step has been found on a screen that was not the recorded one.
    is_following: bool,
    /// The screen before the last step, as it was recorded and as it was here.
    earlier: Option<(Image, Image)>,
    last_point: Option<[u16; 2]>,
    is_brisk: bool,
}

impl<'a> Player<'a> {
    pub fn new(recording: &'a Recording) -> Self {
        let (has_deviated, remarks, at, is_following, earlier, last_point) = Default::default();
        Self { recording, has_deviated, remarks, at, is_following, earlier, last_point, is_brisk: false }
    }

    /// For steps with other values or on another seed, whose screens will be like the recorded ones at best.
    pub fn brisk(recording: &'a Recording) -> Self {
        Self { is_brisk: true, ..Self::new(recording) }
    }

    /// Fails with [`Code::Diverged`] at a step whose target does not come.
    pub fn play(&mut self, episode: &mut Episode) -> Result<()> {
        self.play_with(episode, |_, action| vec![action])
    }

    /// `revise` gives what is to be done in a step's place.
    pub fn play_with(&mut self, episode: &mut Episode, revise: impl Fn(usize, Action) -> Vec<Action>) -> Result<()> {
        self.play_watching(episode, revise, |_, _| Ok(()))
    }

    /// `after` is called as soon as a step has been made.
    pub fn play_watching(
        &mut self,
        episode: &mut Episode,
        revise: impl Fn(usize, Action) -> Vec<Action>,
        mut after: impl FnMut(&Episode, usize) -> Result<()>,
    ) -> Result<()> {
        for at in 0..self.recording.demonstration.steps.len() {
            let Some(action) = self.reach(episode, at)? else { continue };
            let actions = revise(at, action.clone());
            self.has_deviated |= actions != [action];
            match actions.into_iter().try_for_each(|action| act_logged(episode, action)) {
                // The change led to a desktop on which nothing takes keys, which is how that attempt ends.
                Err(error) if error.code == Code::TargetUnavailable && self.has_deviated => return Ok(()),
                Err(error) if error.code == Code::TargetUnavailable => return Err(self.diverged(&error.message)),
                acted => acted?,
            }
            after(episode, at)?;
        }
        self.reach(episode, self.recording.demonstration.steps.len()).map(drop)
    }

    pub fn recorded_screen(&self, at: usize) -> Result<Option<Image>> {
        let (recording, shown) = (self.recording, &self.recording.demonstration);
        let decode = |name: &str| {
            let image = Image::from_png(&recording.screen(name)?).ok();
            let fits = |image: &Image| (image.width, image.height) == (shown.width.into(), shown.height.into());
            image.filter(fits).ok_or_else(|| recording.unusable(name, "it is not a screenshot of the recorded size"))
        };
        shown.screen_before(at).map(decode).transpose()
    }

    /// Waits until a step can be made, and gives its action as it has to be here. `None` if there is none to make, as
    /// after the last step.
    pub fn reach(&mut self, episode: &mut Episode, at: usize) -> Result<Option<Action>> {
        self.at = at;
        let shown = &self.recording.demonstration;
        // The screen after it is the one before it, which is waited for at the end.
        if let Some(finish) = shown.steps.get(at).and_then(Step::finish) {
            return Ok(Some(Action::Finish(finish.clone())));
        }
        let (screen, next, step) = (self.recorded_screen(at)?, self.recorded_screen(at + 1)?, shown.steps.get(at));
        let pause = step.zip(shown.steps[..at].last()).map(|(step, last)| step.at_ms.saturating_sub(last.at_ms));
        let pause = Duration::from_millis(pause.unwrap_or_default());
        let is_strict = !self.has_deviated && (screen.is_some() || step.is_some_and(|own| own.target.is_some()));
        let timeout = if is_strict { TIMEOUT + pause.min(LONGEST_PAUSE) } else { STILLNESS };
        let sought = Sought { step, screen: screen.as_ref(), answers: &shown.answers };
        let earlier = self.earlier.take();
        let expected = Expected {
            screen: screen.as_ref(),
            next: next.as_ref(),
            earlier: earlier.as_ref().map(|(recorded, live)| (recorded, live)),
            timeout,
            is_following: self.is_following,
        };
        // A demonstration with no screens at all was made so, and is replayed so.
        let is_brisk = self.is_brisk
            || shown.steps.iter().all(|own| own.screen.is_none() && (own.target.is_some() || own.finish().is_some()));
        let await_screen = if is_brisk { await_target } else { await_screen };
        let mut arrival = await_screen(episode, &expected, &sought)?;
        for _ in &shown.answers {
            let Err(Absence::Question(answer)) = &arrival.found else { break };
            self.remarks.push(format!("a question was answered as it was before the seed ({})", answer.words()));
            act_logged(episode, answer.action.clone())?;
            arrival = await_screen(episode, &expected, &sought)?;
        }
        let Arrival { live, found, is_as_recorded } = arrival;
        self.is_following |= !is_as_recorded;
        self.earlier = screen.map(|screen| (screen, live));
        let (Some(step), shift) = (step, found.as_ref().map_or([0, 0], |own| own.shift)) else {
            self.remarks.extend(found.err().filter(|_| is_strict).map(|absence| format!("at the end, {absence}")));
            return Ok(None);
        };
        match found {
            Err(Absence::Window(..)) if is_strict && shown.is_answer(at) => {
                self.remarks.push(format!("step {} was left out, as its question was not asked", at + 1));
                return Ok(None);
            }
            Err(absence) if is_strict => return Err(self.diverged(&absence.to_string())),
            _ => {}
        }
        let display = episode.desktop.display;
        let action = step.action.shifted(shift, [display.width, display.height]);
        let (time, distance) = DOUBLE_CLICK;
        let is_near = |(one, other): ([u16; 2], [u16; 2])| (0..2).all(|i| one[i].abs_diff(other[i]) <= distance);
        if let Some(last) =
            episode.desktop.last_input.filter(|_| action.point().zip(self.last_point).is_some_and(is_near))
        {
            episode.desktop.call.sleep(pause.min(time).saturating_sub(last.elapsed()))?;
        }
        episode.desktop.call.report(&format!("replaying step {} of {}", at + 1, shown.steps.len()));
        self.last_point = action.point();
        Ok(Some(action))
    }

    fn diverged(&self, why: &str) -> Error {
        let (shown, at) = (&self.recording.demonstration, self.at);
        let (count, words) = (shown.steps.len(), shown.steps.get(at).map(Step::words).unwrap_or_default());
        let next_step = match at {
            _ if shown.gaps.iter().any(|gap| *gap <= at) => "Demonstrate again without pausing the recording.",
            0 => {
                "Demonstrate again, and mark the seed while the application looks as it does when it has just started."
            }
            _ => "Compare the two screens, and redo the demonstration from the step that led elsewhere.",
        };
        Error::new(
            Code::Diverged,
            format!("the replay diverged at step {} of {count} ({words}): {why}", at + 1),
            next_step,
        )
    }
}

/// In the log a replayed action is an input like any other, which the witness asks for.
pub(crate) fn act_logged(episode: &mut Episode, action: Action) -> Result<()> {
    let mut arguments = crate::json(&action)?.as_object().cloned().unwrap_or_default();
    let name = arguments.shift_remove("action").unwrap_or_default();
    let (started_at, sent) = (crate::timestamp(), episode.desktop.act(action));
    episode.driver.log.add(name.as_str().unwrap_or_default(), arguments, started_at, Outcome::of(sent.as_ref().err()));
    sent
}
