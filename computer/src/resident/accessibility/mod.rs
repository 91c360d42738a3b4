//! The accessibility tree, asked of AT-SPI over its own bus.

mod live;
mod walk;

use crate::wire::{Area, Node, Scene, Tree};
use deskcap_core::episode::{Page, Widget};
use deskcap_core::error::{Error, Result};
use deskcap_core::text::shorten;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::time::Duration;
use zbus::wire::DynamicType;
use zbus::{Connection, OwnedObjectPath, OwnedVariant, Type};

const ACCESSIBLE: &str = "org.a11y.atspi.Accessible";
const COMPONENT: &str = "org.a11y.atspi.Component";
const TEXT: &str = "org.a11y.atspi.Text";
const CALL_LIMIT: Duration = Duration::from_secs(2);
/// A person's click waits for it.
const CONTROL_LIMIT: Duration = Duration::from_millis(400);
const MAX_TEXT: usize = 2000;
/// A sheet of a spreadsheet claims millions.
const MAX_CHILDREN: i32 = 1000;
const FOCUSED: u32 = 12;
const SHOWING: u32 = 25;
/// GTK 4 sets these in place of showing and enabled.
const VISIBLE: u32 = 30;
const SENSITIVE: u32 = 24;
const ENABLED: u32 = 8;
/// The states that say something to an agent, by their bits in AT-SPI's set.
const STATES: [(u32, &str); 8] = [
    (4, "checked"),
    (7, "editable"),
    (ENABLED, "enabled"),
    (10, "expanded"),
    (FOCUSED, "focused"),
    (16, "modal"),
    (20, "pressed"),
    (23, "selected"),
];

fn runtime() -> Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|error| Error::io("start a runtime", error))
}

/// Has the bus started now, beside the display. Otherwise the application would wait for it.
pub fn warm_up(session_bus: String) {
    std::thread::spawn(move || {
        runtime().map(|runtime| runtime.block_on(async { connect(&session_bus).await.is_ok() }))
    });
}

pub fn tree(session_bus: &str, scene: &Scene, max_nodes: usize) -> Result<Tree> {
    runtime()?.block_on(async {
        match connect(session_bus).await {
            Ok(bus) => walk::tree(&bus, scene, max_nodes).await,
            Err(error) => {
                let reason =
                    format!("The accessibility bus did not start ({error}); it needs the package at-spi2-core.");
                Ok(Tree { reason: Some(reason), ..Tree::default() })
            }
        }
    })
}

/// With no bus, no application can have described anything.
/// `None` without an accessibility bus.
pub fn live(session_bus: &str) -> Result<Option<(Vec<Widget>, Vec<Page>)>> {
    runtime()?.block_on(async {
        let Ok(bus) = connect(session_bus).await else { return Ok(None) };
        live::walk(walk::all_windows(&bus, &Scene::default()).await).await.map(Some)
    })
}

pub fn control(session_bus: &str, scene: &Scene, surface: Area, point: [u16; 2]) -> Result<Option<Node>> {
    let find = async { walk::control(&connect(session_bus).await.ok()?, scene, surface, point).await };
    Ok(runtime()?.block_on(async { tokio::time::timeout(CONTROL_LIMIT, find).await.ok().flatten() }))
}

async fn connect(session_bus: &str) -> zbus::Result<Connection> {
    let open =
        async |address: &str| zbus::connection::Builder::address(address).method_timeout(CALL_LIMIT).build().await;
    let session = open(session_bus).await?;
    let address =
        session.call_method(Some("org.a11y.Bus"), "/org/a11y/bus", Some("org.a11y.Bus"), "GetAddress", &()).await?;
    open(&address.body().deserialize::<String>()?).await
}

/// How the pixels that a toolkit counts in lie on the screen.
#[derive(Clone, Copy)]
struct Placement {
    scale: u32,
    origin: [i32; 2],
    is_gtk_4: bool,
    /// Where its window really is.
    window: Option<Area>,
}

impl Default for Placement {
    fn default() -> Self {
        Self { scale: 1, origin: [0, 0], is_gtk_4: false, window: None }
    }
}

impl Placement {
    /// AT-SPI's number for counting from the screen's corner, or from the window's.
    fn coordinates(self) -> u32 {
        self.is_gtk_4.into()
    }
}

struct Object<'a> {
    bus: &'a Connection,
    owner: String,
    path: String,
    placement: Placement,
}

impl Object<'_> {
    /// `None` if the object is gone, lacks the interface, or is too slow.
    async fn call<T: DeserializeOwned + Type>(
        &self,
        interface: &str,
        method: &str,
        arguments: &(impl Serialize + DynamicType),
    ) -> Option<T> {
        let reply = self.bus.call_method(Some(&*self.owner), &*self.path, Some(interface), method, arguments).await;
        reply.ok()?.body().deserialize().ok()
    }

    async fn property<T: TryFrom<OwnedVariant>>(&self, interface: &str, name: &str) -> Option<T> {
        self.call::<OwnedVariant>("org.freedesktop.DBus.Properties", "Get", &(interface, name)).await?.try_into().ok()
    }

    /// `None` if there are too many to list.
    async fn children(&self) -> Option<Vec<Self>> {
        if self.property::<i32>(ACCESSIBLE, "ChildCount").await.is_some_and(|count| count > MAX_CHILDREN) {
            return None;
        }
        let listed: Vec<(String, OwnedObjectPath)> =
            self.call(ACCESSIBLE, "GetChildren", &()).await.unwrap_or_default();
        Some(listed.into_iter().map(|own| self.child(own)).collect())
    }

    fn child(&self, (owner, path): (String, OwnedObjectPath)) -> Self {
        Self { bus: self.bus, owner, path: path.to_string(), placement: self.placement }
    }

    async fn child_at(&self, point: [i32; 2]) -> Option<Self> {
        let [x, y] = [0, 1].map(|axis| (point[axis] - self.placement.origin[axis]) / self.placement.scale as i32);
        let child =
            self.child(self.call(COMPONENT, "GetAccessibleAtPoint", &(x, y, self.placement.coordinates())).await?);
        Some(child).filter(|own| !own.path.ends_with("/null") && own.path != self.path)
    }

    async fn role(&self) -> Option<String> {
        self.call(ACCESSIBLE, "GetRoleName", &()).await
    }

    /// Until the pointer has moved over it, LibreOffice's root pane claims to begin where the menu bar does.
    async fn place_below_menu_bar(&mut self) {
        if let Some((own, window)) = self.bounds().await.zip(self.placement.window)
            && (own.y, own.width) == (window.y, window.width)
        {
            self.placement.origin[1] += window.height.saturating_sub(own.height) as i32;
        }
    }

    async fn name(&self) -> String {
        self.property(ACCESSIBLE, "Name").await.unwrap_or_default()
    }

    /// In pixels of the screen.
    async fn bounds(&self) -> Option<Area> {
        let Placement { scale, origin, .. } = self.placement;
        let (x, y, width, height) =
            self.call::<(i32, i32, i32, i32)>(COMPONENT, "GetExtents", &self.placement.coordinates()).await?;
        let [x, y] = [x, y].map(|own| i16::try_from(own).map(|own| i32::from(own) * scale as i32));
        let [width, height] =
            [width, height].map(|own| u32::try_from(own).ok().filter(|own| (1..1 << 24).contains(own)));
        Some(Area {
            x: x.ok()? + origin[0],
            y: y.ok()? + origin[1],
            width: width?.checked_mul(scale)?,
            height: height?.checked_mul(scale)?,
        })
    }

    async fn states(&self) -> Option<u32> {
        self.call::<Vec<u32>>(ACCESSIBLE, "GetState", &()).await?.first().copied()
    }

    /// Whether it is more than an empty cell.
    async fn says_something(&self) -> bool {
        self.property::<i32>(TEXT, "CharacterCount").await != Some(0)
            || self.states().await.is_some_and(|bits| bits >> FOCUSED & 1 == 1)
    }

    /// `None` if it is not on the screen. An application itself never is, and counts all the same.
    async fn describe(&self, depth: usize) -> Option<Node> {
        let (mut bits, is_gtk_4) = (self.states().await?, self.placement.is_gtk_4);
        bits |= (u32::from(is_gtk_4) & bits >> SENSITIVE) << ENABLED;
        if depth > 0 && bits >> if is_gtk_4 { VISIBLE } else { SHOWING } & 1 == 0 {
            return None;
        }
        let role = self.role().await?;
        let name = self.name().await;
        let interfaces: Vec<String> = self.call(ACCESSIBLE, "GetInterfaces", &()).await.unwrap_or_default();
        let has = |interface: &str| interfaces.iter().any(|own| own == interface);
        let (mut text, mut bounds) = (None::<String>, None);
        if has(TEXT) && role != "password text" {
            let end = self.property::<i32>(TEXT, "CharacterCount").await.unwrap_or(0).min(MAX_TEXT as i32 + 1);
            text = self.call(TEXT, "GetText", &(0, end)).await;
        }
        if depth > 0 && has(COMPONENT) {
            bounds = self.bounds().await;
            // There, what is on a page that does not show is visible too, and has no size.
            bounds.map(drop).or((!is_gtk_4).then_some(()))?;
        }
        Some(Node {
            text: text.filter(|text| !text.is_empty() && *text != name).map(|text| shorten(&text, MAX_TEXT).into()),
            name: shorten(&name, MAX_TEXT).into(),
            states: STATES.iter().filter(|(bit, _)| bits >> bit & 1 == 1).map(|(_, name)| (*name).into()).collect(),
            depth,
            role,
            bounds,
        })
    }
}
