//! The accessibility tree, asked of AT-SPI over its own bus.

use super::proceed;
use crate::wire::{Area, Node, Tree};
use deskcap_core::error::{Error, Result};
use deskcap_core::text::shorten;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::time::{Duration, Instant};
use zbus::wire::DynamicType;
use zbus::{Connection, OwnedObjectPath, OwnedVariant, Type};

const ACCESSIBLE: &str = "org.a11y.atspi.Accessible";
const TEXT: &str = "org.a11y.atspi.Text";
const CALL_LIMIT: Duration = Duration::from_secs(2);
const WALK_LIMIT: Duration = Duration::from_secs(10);
const MAX_TEXT: usize = 2000;
/// A sheet of a spreadsheet claims millions.
const MAX_CHILDREN: i32 = 1000;
const SHOWING: u32 = 25;
/// The states that say something to an agent, by their bits in AT-SPI's set.
const STATES: [(u32, &str); 8] = [
    (4, "checked"),
    (7, "editable"),
    (8, "enabled"),
    (10, "expanded"),
    (12, "focused"),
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

pub fn tree(session_bus: &str, max_nodes: usize) -> Result<Tree> {
    runtime()?.block_on(async {
        match connect(session_bus).await {
            Ok(bus) => walk(&bus, max_nodes).await,
            Err(error) => {
                let reason =
                    format!("The accessibility bus did not start ({error}); it needs the package at-spi2-core.");
                Ok(Tree { reason: Some(reason), ..Tree::default() })
            }
        }
    })
}

async fn connect(session_bus: &str) -> zbus::Result<Connection> {
    let open =
        async |address: &str| zbus::connection::Builder::address(address).method_timeout(CALL_LIMIT).build().await;
    let session = open(session_bus).await?;
    let address =
        session.call_method(Some("org.a11y.Bus"), "/org/a11y/bus", Some("org.a11y.Bus"), "GetAddress", &()).await?;
    open(&address.body().deserialize::<String>()?).await
}

struct Object<'a> {
    bus: &'a Connection,
    owner: String,
    path: String,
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
        Some(listed.into_iter().map(|(owner, path)| Self { bus: self.bus, owner, path: path.to_string() }).collect())
    }

    /// `None` if it is not on the screen. An application itself never is, and counts all the same.
    async fn describe(&self, depth: usize) -> Option<Node> {
        let bits = *self.call::<Vec<u32>>(ACCESSIBLE, "GetState", &()).await?.first()?;
        if depth > 0 && bits >> SHOWING & 1 == 0 {
            return None;
        }
        let role: String = self.call(ACCESSIBLE, "GetRoleName", &()).await?;
        let name: String = self.property(ACCESSIBLE, "Name").await.unwrap_or_default();
        let interfaces: Vec<String> = self.call(ACCESSIBLE, "GetInterfaces", &()).await.unwrap_or_default();
        let has = |interface: &str| interfaces.iter().any(|own| own == interface);
        let (mut text, mut bounds) = (None::<String>, None);
        if has(TEXT) && role != "password text" {
            let end = self.property::<i32>(TEXT, "CharacterCount").await.unwrap_or(0).min(MAX_TEXT as i32 + 1);
            text = self.call(TEXT, "GetText", &(0, end)).await;
        }
        if depth > 0 && has("org.a11y.atspi.Component") {
            let on_screen = self.call::<(i32, i32, i32, i32)>("org.a11y.atspi.Component", "GetExtents", &0_u32).await;
            let on_screen = on_screen.filter(|(x, _, width, height)| *x != i32::MIN && *width > 0 && *height > 0);
            bounds = on_screen.map(|(x, y, width, height)| Area { x, y, width: width as u32, height: height as u32 });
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

async fn walk(bus: &Connection, max_nodes: usize) -> Result<Tree> {
    let root = Object { bus, owner: "org.a11y.atspi.Registry".into(), path: "/org/a11y/atspi/accessible/root".into() };
    let applications = root.children().await.unwrap_or_default();
    let mut pending: Vec<(usize, Object<'_>)> = applications.into_iter().rev().map(|object| (0, object)).collect();
    let (mut tree, started) = (Tree::default(), Instant::now());
    while let Some((depth, object)) = pending.pop() {
        proceed()?;
        if tree.nodes.len() >= max_nodes || started.elapsed() >= WALK_LIMIT {
            tree.truncated = true;
            break;
        }
        let Some(node) = object.describe(depth).await else { continue };
        // Boxes that only hold other things would fill the bound.
        let is_layout = matches!(&*node.role, "filler" | "panel") && node.name.is_empty() && node.text.is_none();
        let children = object.children().await;
        tree.truncated |= children.is_none();
        pending.extend(children.into_iter().flatten().rev().map(|child| (depth + usize::from(!is_layout), child)));
        tree.nodes.extend((!is_layout).then_some(node));
    }
    tree.available = tree.truncated || tree.nodes.iter().any(|node| node.depth > 0);
    if !tree.available {
        tree.reason = Some("No application on the screen offers an accessibility tree. Use screenshots.".into());
    }
    Ok(tree)
}
