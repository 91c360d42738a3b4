//! The widgets that hold a text or a state, and a browser's tabs.

use super::{ACCESSIBLE, Object, SHOWING};
use crate::resident::proceed;
use deskcap_core::episode::{Page, Widget};
use deskcap_core::error::{Code, Error, Result};
use std::time::{Duration, Instant};

const WALK_LIMIT: Duration = Duration::from_secs(40);
const MOST_OBJECTS: usize = 5000;
const WEB_PAGE: &str = "document web";
const HOLDERS: [&str; 9] = [
    "check box",
    "combo box",
    "entry",
    "list item",
    "page tab",
    "radio button",
    "spin button",
    "text",
    "toggle button",
];
/// What these hold is either not shown or not one widget.
const CLOSED: [&str; 6] = ["document spreadsheet", "document text", "menu", "menu bar", "table", "tree table"];
/// Between a browser's window and the pages of the tabs that are not in front.
const AROUND_PAGES: [&str; 3] = ["internal frame", "panel", "scroll pane"];

impl Object<'_> {
    async fn page(&self) -> Option<Page> {
        let attribute = async |name: &str| {
            self.call::<String>("org.a11y.atspi.Document", "GetAttributeValue", &(name,))
                .await
                .filter(|own| !own.is_empty())
        };
        // Firefox has the first name for it, and Chromium the second.
        let address = match attribute("DocURL").await {
            None => attribute("URI").await?,
            Some(address) => address,
        };
        let states: Vec<u32> = self.call(ACCESSIBLE, "GetState", &()).await?;
        let in_front = states.first().is_some_and(|bits| bits >> SHOWING & 1 == 1);
        // A browser draws parts of itself as pages.
        (!address.starts_with("chrome://") || !address.contains(".top-chrome")).then_some(Page {
            address,
            title: self.name().await,
            in_front,
        })
    }
}

/// `windows` are those of every application.
pub async fn walk(mut pending: Vec<Object<'_>>) -> Result<(Vec<Widget>, Vec<Page>)> {
    let (mut widgets, mut pages, started) = (Vec::new(), Vec::new(), Instant::now());
    pending.reverse();
    for _ in 0..MOST_OBJECTS {
        let Some(object) = pending.pop() else { break };
        proceed()?;
        if started.elapsed() >= WALK_LIMIT {
            return Err(Error::new(
                Code::Timeout,
                "the applications did not describe their widgets in time",
                "Ask again.",
            ));
        }
        let role = object.role().await.unwrap_or_default();
        if role == WEB_PAGE {
            pages.extend(object.page().await);
        }
        let node = if CLOSED.contains(&&*role) { None } else { object.describe(1).await };
        if node.is_some() || AROUND_PAGES.contains(&&*role) {
            pending.extend(object.children().await.into_iter().flatten().rev());
        }
        if let Some(node) = node.filter(|_| HOLDERS.contains(&&*role)) {
            let on = node.states.iter().any(|state| ["checked", "pressed", "selected"].contains(&&**state));
            widgets.push(Widget { role, name: node.name, text: node.text.unwrap_or_default(), on });
        }
    }
    Ok((widgets, pages))
}
