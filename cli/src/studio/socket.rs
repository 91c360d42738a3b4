//! One page's socket: orders come in, in their order, and the view and the screen go out.

use super::protocol::{Order, Page};
use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;

pub async fn connect(State(page): State<Page>, upgrade: WebSocketUpgrade) -> Response {
    upgrade.on_upgrade(async |socket| attend(socket, page).await.unwrap_or_default())
}

/// Returns when the page or the session has gone.
async fn attend(mut socket: WebSocket, Page { orders, mut view, patches }: Page) -> Option<()> {
    let mut patches = patches.subscribe();
    view.mark_changed();
    orders.send(Order::Redraw).await.ok()?;
    loop {
        let outgoing = tokio::select! {
            biased;
            incoming = socket.recv() => {
                let Message::Text(text) = incoming?.ok()? else { continue };
                // What is clicked or typed behind a busy page must not land in the next phase.
                match serde_json::from_str(&text).ok()? {
                    _ if view.borrow().busy.is_some() => {}
                    order => orders.send(order).await.ok()?,
                }
                continue;
            }
            changed = view.changed() => {
                changed.ok()?;
                Message::text(serde_json::to_string(&*view.borrow_and_update()).ok()?)
            }
            patch = patches.recv() => match patch {
                Ok(patch) => Message::Binary(patch),
                // A slow link skips ahead to the screen as it is now.
                Err(_) => {
                    patches = patches.resubscribe();
                    orders.send(Order::Redraw).await.ok()?;
                    continue;
                }
            },
        };
        socket.send(outgoing).await.ok()?;
    }
}
