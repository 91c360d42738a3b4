//! Going through the windows that the applications describe: to list all that shows, or to find what is at a point.

use super::{Object, Placement};
use crate::resident::proceed;
use crate::wire::{Area, Node, Scene, Tree};
use deskcap_core::demonstration::contains;
use deskcap_core::error::Result;
use std::time::{Duration, Instant};
use zbus::Connection;

const WALK_LIMIT: Duration = Duration::from_secs(10);
const ROOT_PANE: &str = "root pane";
const FRAME_PIXELS: u32 = 100;
const DEEPEST: usize = 60;
/// Past this many cells on the screen, the rest of a table is left out.
const MAX_CELLS: usize = 5000;
/// How far a point is moved on when nothing is there.
const PROBE_PIXELS: i32 = 8;

async fn applications(bus: &Connection) -> Vec<Object<'_>> {
    let (owner, path) = ("org.a11y.atspi.Registry".into(), "/org/a11y/atspi/accessible/root".into());
    Object { bus, owner, path, placement: Placement::default() }.children().await.unwrap_or_default()
}

/// An application's windows, each knowing how its own pixels lie on the screen.
async fn windows<'a>(application: &Object<'a>, scene: &Scene) -> Vec<Object<'a>> {
    let about =
        async |name| application.property::<String>("org.a11y.atspi.Application", name).await.unwrap_or_default();
    let is_gtk_4 = about("ToolkitName").await.eq_ignore_ascii_case("gtk") && about("Version").await.starts_with('4');
    let (mut found, mut scale) = (application.children().await.unwrap_or_default(), 1);
    for window in &mut found {
        let (name, extents) = (window.name().await, window.bounds().await);
        let titled: Vec<_> = scene.windows.iter().filter(|own| own.title == name).collect();
        let times = |own: &Area, extents: Area| ((own.width + extents.width / 2) / extents.width).max(1);
        let misfit = |own: &&Area| extents.map_or(0, |extents| own.width.abs_diff(extents.width * times(own, extents)));
        let others = scene.windows.iter().filter(|_| is_gtk_4 && titled.is_empty());
        let real = titled.iter().copied().chain(others).map(|own| &own.bounds).min_by_key(misfit);
        // A menu has no title, and is drawn at the scale of the window before it.
        scale = real.zip(extents).map_or(scale, |(real, extents)| times(real, extents));
        // GTK 4 counts from a window's own corner, inside whatever border it draws.
        let border = |real: &Area| extents.map_or(0, |own| real.width.saturating_sub(own.width * scale) as i32 / 2);
        let origin = real.filter(|_| is_gtk_4).map_or([0, 0], |real| [real.x + border(real), real.y + border(real)]);
        window.placement = Placement { scale, origin, is_gtk_4, window: real.copied() };
    }
    found
}

pub(super) async fn all_windows<'a>(bus: &'a Connection, scene: &Scene) -> Vec<Object<'a>> {
    let mut found = Vec::new();
    for application in applications(bus).await {
        found.extend(windows(&application, scene).await);
    }
    found
}

/// The children of something that has too many to list, such as a sheet: those on the screen, row by row.
async fn on_screen<'a>(holder: &Object<'a>, area: Area, started: Instant) -> Vec<Object<'a>> {
    let (mut found, mut y) = (Vec::new(), area.y + 2);
    while y < area.y + area.height as i32 && found.len() < MAX_CELLS && started.elapsed() < WALK_LIMIT {
        let (mut x, mut next_y) = (area.x + 2, None::<i32>);
        while x < area.x + area.width as i32 {
            let Some(cell) = holder.child_at([x, y]).await else { break };
            let Some(bounds) = cell.bounds().await else { break };
            let (right, bottom) = (bounds.x + bounds.width as i32 + 2, bounds.y + bounds.height as i32 + 2);
            (x, next_y) = (right.max(x + PROBE_PIXELS), Some(next_y.map_or(bottom, |own| own.min(bottom))));
            if found.iter().rev().take(100).all(|own: &Object<'_>| own.path != cell.path) && cell.says_something().await
            {
                found.push(cell);
            }
        }
        y = next_y.unwrap_or(y).max(y + PROBE_PIXELS);
    }
    found
}

pub async fn tree(bus: &Connection, scene: &Scene, max_nodes: usize) -> Result<Tree> {
    let mut pending: Vec<(usize, Object<'_>)> = applications(bus).await.into_iter().rev().map(|own| (0, own)).collect();
    let (mut tree, started) = (Tree::default(), Instant::now());
    while let Some((depth, mut object)) = pending.pop() {
        proceed()?;
        if tree.nodes.len() >= max_nodes || started.elapsed() >= WALK_LIMIT {
            tree.truncated = true;
            break;
        }
        let Some(mut node) = object.describe(depth).await else { continue };
        if node.role == ROOT_PANE {
            object.place_below_menu_bar().await;
            node.bounds = object.bounds().await;
        }
        // Boxes that only hold other things would fill the bound.
        let is_layout = matches!(&*node.role, "filler" | "panel") && node.name.is_empty() && node.text.is_none();
        let listed = if depth == 0 { Some(windows(&object, scene).await) } else { object.children().await };
        let children = match (listed, node.bounds) {
            (Some(children), _) => children,
            (None, Some(area)) => on_screen(&object, area, started).await,
            (None, None) => Vec::new(),
        };
        tree.truncated |= children.len() >= MAX_CELLS;
        pending.extend(children.into_iter().rev().map(|child| (depth + usize::from(!is_layout), child)));
        tree.nodes.extend((!is_layout).then_some(node));
    }
    tree.available = tree.truncated || tree.nodes.iter().any(|node| node.depth > 0);
    if !tree.available {
        tree.reason = Some("No application on the screen offers an accessibility tree. Use screenshots.".into());
    }
    Ok(tree)
}

/// A menu of a menu bar is listed there, and not as a window.
async fn menu_item(bus: &Connection, scene: &Scene, menu: Area, point: [u16; 2]) -> Option<Node> {
    let mut pending = all_windows(bus, scene).await;
    while let Some(object) = pending.pop() {
        let Some(node) = object.describe(1).await else { continue };
        let is_inside =
            |own: Area| contains(own.into(), point) && own.x >= menu.x && own.y >= menu.y && own.width <= menu.width;
        if node.role.contains("menu") && !node.name.is_empty() && node.bounds.is_some_and(is_inside) {
            return Some(node);
        }
        if matches!(&*node.role, "frame" | "filler" | "panel" | "scroll pane" | "viewport" | "menu bar" | "menu") {
            pending.extend(object.children().await.into_iter().flatten().rev());
        }
    }
    None
}

/// The innermost thing with a name at a point of the window or menu that lies at `surface`.
pub async fn control(bus: &Connection, scene: &Scene, surface: Area, point: [u16; 2]) -> Option<Node> {
    let mut shown = Vec::new();
    for application in applications(bus).await {
        for window in windows(&application, scene).await {
            let bounds = window.bounds().await.filter(|own| contains((*own).into(), point));
            shown.extend(
                bounds.map(|own| (own.width.abs_diff(surface.width) + own.height.abs_diff(surface.height), window)),
            );
        }
    }
    if scene.menus.contains(&surface) && shown.iter().all(|own| own.0 >= FRAME_PIXELS) {
        return menu_item(bus, scene, surface, point).await;
    }
    // A frame adds a title bar. A window that differs by more is another one, which lies below.
    let (_, mut object) = shown.into_iter().filter(|own| own.0 < FRAME_PIXELS).min_by_key(|own| own.0)?;
    let mut chain = Vec::new();
    while let Some(child) = object.child_at(point.map(i32::from)).await.filter(|_| chain.len() < DEEPEST) {
        chain.push(std::mem::replace(&mut object, child));
        if object.role().await.is_some_and(|role| role == ROOT_PANE) {
            object.place_below_menu_bar().await;
        }
    }
    chain.push(object);
    // A button may hold a picture or a label, but a name further up is that of a whole pane.
    for object in chain.iter().skip(1).rev().take(2) {
        if let Some(node) = object.describe(1).await.filter(|own| !own.name.trim().is_empty()) {
            return Some(node)
                .filter(|own| own.bounds.is_some_and(|area| area.height < surface.height / 2 || area.height < 100));
        }
    }
    None
}
