//! Finding what a step was aimed at on a screen that is not the recorded one.

use super::patch::Patch;
use crate::desktop::Desktop;
use crate::image::Image;
use crate::wire::Scene;
use deskcap_core::demonstration::{Bounds, Control, Step, Target, Window, contains};
use deskcap_core::error::Result;

const TREE_NODES: usize = 3000;

pub struct Sought<'a> {
    /// `None` after the last step.
    pub step: Option<&'a Step>,
    pub screen: Option<&'a Image>,
    pub answers: &'a [Step],
}

#[derive(Clone, Copy, Default)]
pub struct Found {
    /// From the recorded place to the present one.
    pub shift: [i32; 2],
    /// Whether the thing itself was seen, and not only the window that should hold it.
    pub is_sure: bool,
    /// Whether its window lies elsewhere or has another size, so that the recorded screen will never come.
    pub has_moved: bool,
}

pub enum Absence {
    /// The recorded window, and the one that has the focus now.
    Window(Window, Option<Window>),
    Covered(Window),
    Menu,
    /// A dialog that was answered before the seed. The answer is aimed at it as it lies now.
    Question(Box<Step>),
    /// Nothing but the screen was recorded.
    Screen,
}

impl std::fmt::Display for Absence {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Window(recorded, Some(live)) => write!(out, "it was made in {recorded}, but {live} is in front"),
            Self::Window(recorded, None) => write!(out, "{recorded} is not open"),
            Self::Covered(dialog) => write!(out, "{dialog} is open, which the demonstration did not meet"),
            Self::Menu => write!(out, "it was made with a menu open, and that menu is not open"),
            Self::Question(answer) => write!(out, "a question keeps coming back ({})", answer.words()),
            Self::Screen => write!(out, "the screen did not become the recorded one"),
        }
    }
}

/// A title changes with the document, and a size with the screen, so either may tell a window.
fn same_window<'a>(recorded: &Window, live: &'a [Window]) -> Option<&'a Window> {
    let alike = || live.iter().rev().filter(|own| own.class == recorded.class && own.is_dialog == recorded.is_dialog);
    let by_size = || alike().find(|own| !own.is_dialog || own.bounds[2..] == recorded.bounds[2..]);
    alike().find(|own| own.title == recorded.title).or_else(by_size)
}

fn corner_shift(from: Bounds, to: Bounds) -> [i32; 2] {
    [to[0].saturating_sub(from[0]), to[1].saturating_sub(from[1])]
}

/// A control keeps its distance to an edge or to the middle of its window.
fn anchored_shifts(from: Bounds, to: Bounds) -> impl Iterator<Item = [i32; 2]> {
    let ([x, y], wider, taller) =
        (corner_shift(from, to), to[2].saturating_sub(from[2]), to[3].saturating_sub(from[3]));
    [0, taller, taller / 2]
        .into_iter()
        .flat_map(move |down| [0, wider, wider / 2].map(|right| [x.saturating_add(right), y.saturating_add(down)]))
}

fn by_name(
    desktop: &Desktop,
    control: &Control,
    point: [u16; 2],
    area: Bounds,
    likely: [i32; 2],
) -> Result<Option<[i32; 2]>> {
    let nodes =
        desktop.tree(TREE_NODES)?.nodes.into_iter().filter(|own| own.role == control.role && own.name == control.name);
    // The point keeps its share of the control's width and height.
    let place = |bounds: Bounds| {
        let share = |axis: usize| {
            (f64::from(point[axis]) - f64::from(control.bounds[axis])) / f64::from(control.bounds[axis + 2].max(1))
        };
        [0, 1].map(|axis| (f64::from(bounds[axis]) + share(axis) * f64::from(bounds[axis + 2])) as u16)
    };
    let places = nodes.filter_map(|node| Some(place(node.bounds?.into()))).filter(|own| contains(area, *own));
    let shifts = places.map(|own| [0, 1].map(|axis| i32::from(own[axis]) - i32::from(point[axis])));
    Ok(shifts.min_by_key(|shift| u64::from(shift[0].abs_diff(likely[0])) + u64::from(shift[1].abs_diff(likely[1]))))
}

impl Sought<'_> {
    pub fn locate(&self, desktop: &Desktop, live: &Image) -> Result<Result<Found, Absence>> {
        let scene = desktop.scene()?;
        let (windows, focused) =
            (scene.shown().map(Window::from).collect::<Vec<_>>(), scene.focused().map(Window::from));
        let target = self.step.and_then(|step| step.target.as_ref());
        let recorded = target.and_then(|own| own.window.as_ref());
        let point = self.step.and_then(|step| step.action.point());
        let candidates = if point.is_some() { &windows[..] } else { focused.as_slice() };
        let window = recorded.and_then(|recorded| same_window(recorded, candidates));
        if let Some(dialog) = focused.clone().filter(|own| own.is_dialog && Some(own) != window) {
            let asked =
                |answer: &'_ Step| answer.dialog().filter(|own| own.title == dialog.title).map(|own| own.bounds);
            if let Some((answer, bounds)) = self.answers.iter().find_map(|own| Some((own, asked(own)?))) {
                let action =
                    answer.action.shifted(corner_shift(bounds, dialog.bounds), [live.width as u16, live.height as u16]);
                return Ok(Err(Absence::Question(Step { action, ..answer.clone() }.into())));
            }
            // A click may be meant for the window behind it, and the demonstration may have ended with one open.
            if self.step.is_none()
                || window.is_some()
                    && target.is_some_and(|own| own.menus.is_empty())
                    && !self.shows(live, dialog.bounds)
            {
                return Ok(if self.shows(live, dialog.bounds) {
                    Ok(Found::default())
                } else {
                    Err(Absence::Covered(dialog))
                });
            }
        }
        let whole = |image: &Image| [0, 0, image.width as i32, image.height as i32];
        let areas = match (recorded, window, self.screen) {
            (Some(recorded), None, _) => return Ok(Err(Absence::Window(recorded.clone(), focused))),
            (Some(recorded), Some(window), _) => (recorded.bounds, window.bounds),
            (None, _, screen) => (whole(screen.unwrap_or(live)), whole(live)),
        };
        if target.is_some_and(|own| own.menus.len() > scene.menus.len()) {
            return Ok(Err(Absence::Menu));
        }
        let has_moved = areas.0 != areas.1;
        let Some(point) = point else {
            let is_sure = recorded.zip(window).is_none_or(|(recorded, window)| recorded.title == window.title);
            let is_known = target.is_some() || self.step.is_none() || has_moved;
            return Ok(if is_known {
                Ok(Found { is_sure, has_moved, ..Found::default() })
            } else {
                Err(Absence::Screen)
            });
        };
        let (from, to) = menu_at(target, &scene, point).unwrap_or(areas);
        let shift = self.shift(desktop, live, point, from, to)?;
        let found = Found { shift: shift.unwrap_or(corner_shift(from, to)), is_sure: shift.is_some(), has_moved };
        Ok(if target.is_some() || found.is_sure { Ok(found) } else { Err(Absence::Screen) })
    }

    /// Whether the recorded screen has the top of this window too.
    fn shows(&self, live: &Image, [left, top, width, _]: Bounds) -> bool {
        let title_bar = [left + width / 2, top - 10].map(|own| own.max(0) as u16);
        self.screen
            .is_some_and(|screen| Patch::around(live, title_bar, [left, top - 20, width, 20]).is_at(screen, [0, 0]))
    }

    /// How far the point has moved, if its pixels or its control can be seen.
    fn shift(
        &self,
        desktop: &Desktop,
        live: &Image,
        point: [u16; 2],
        from: Bounds,
        to: Bounds,
    ) -> Result<Option<[i32; 2]>> {
        let patch = self.screen.map(|screen| Patch::around(screen, point, from));
        let control = self.step.and_then(|step| step.target.as_ref()?.control.as_ref());
        let anchored =
            || patch.as_ref().and_then(|own| anchored_shifts(from, to).find(|shift| own.is_at(live, *shift)));
        let (telling, likely) = (patch.as_ref().filter(|own| own.is_telling()), corner_shift(from, to));
        if let Some(shift) = telling.and_then(|_| anchored()) {
            return Ok(Some(shift));
        }
        let named = control.map(|own| by_name(desktop, own, point, to, likely)).transpose()?.flatten();
        Ok(named.or_else(|| telling.map_or_else(anchored, |own| own.find(live, point, to, likely))))
    }
}

/// The recorded menu that holds the point, and the one that has its place among those that are open now.
fn menu_at(target: Option<&Target>, scene: &Scene, point: [u16; 2]) -> Option<(Bounds, Bounds)> {
    let at = target?.menus.iter().rposition(|own| contains(*own, point))?;
    Some((target?.menus[at], (*scene.menus.get(at)?).into()))
}
