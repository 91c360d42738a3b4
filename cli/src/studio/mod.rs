//! The studio: a page with a live computer in it, which leads from a demonstration to a proven bundle.
//!
//! The session holds all state, and pushes it whole over one socket, so a page can be reloaded at any time.

mod attempting;
mod demonstrating;
mod drafting;
mod ending;
mod finishing;
mod folders;
mod protocol;
mod review;
mod session;
mod setting_up;
mod socket;
mod state;
mod work;

pub use folders::output_folder;
pub use session::Session;
pub use state::Settings;

use crate::web::{Refusal, is_token};
use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, Query, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use deskcap_core::error::{Code, Error};
use protocol::{Order, Page};
use std::sync::Arc;

const HTML: &str = "text/html; charset=utf-8";
const CSS: &str = "text/css; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";
const ASSETS: [(&str, &str, &str); 10] = [
    ("", HTML, include_str!("page/index.html")),
    ("theme.css", CSS, crate::report::THEME),
    ("studio.css", CSS, include_str!("page/studio.css")),
    ("studio.js", SCRIPT, include_str!("page/studio.js")),
    ("dom.js", SCRIPT, include_str!("page/dom.js")),
    ("screen.js", SCRIPT, include_str!("page/screen.js")),
    ("review.js", SCRIPT, include_str!("page/review.js")),
    ("outcome.js", SCRIPT, include_str!("page/outcome.js")),
    ("slots.js", SCRIPT, include_str!("page/slots.js")),
    ("icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
];
/// With trusted types and no policy for them, no script can turn text into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";
/// The report holds the rest of its policy itself.
const REPORT_POLICY: &str = "script-src 'none'; frame-ancestors 'none'";
const REFUSED: &str = "This address lacks the studio's token, or has that of an earlier run.\n\
    Open the whole address that `deskcap studio` printed.\n";

/// A page that only leads to `url`, which holds nothing but loopback's address and hex digits.
pub fn redirect_page(url: &str) -> String {
    include_str!("page/doorway.html").replace("{url}", url)
}

/// Every route lies below the token. A cookie would also go to every other port of loopback.
pub fn router(page: Page, token: String) -> Router {
    let mut router = Router::new()
        .route("/{token}", get(async |Path(token): Path<String>| Redirect::temporary(&format!("/{token}/"))))
        .route("/{token}/socket", get(socket::connect))
        .route("/{token}/upload", post(upload))
        .route("/{token}/end.png", get(end_screen))
        .route("/{token}/report.html", get(report));
    for (name, kind, text) in ASSETS {
        router = router.route(&format!("/{{token}}/{name}"), get(async move || ([(header::CONTENT_TYPE, kind)], text)));
    }
    router.with_state(page).layer(middleware::from_fn_with_state(Arc::new(token), guard))
}

async fn guard(State(token): State<Arc<String>>, request: Request, next: Next) -> Response {
    let is_allowed = request.uri().path().split('/').nth(1).is_some_and(|given| is_token(given, &token));
    let mut response =
        if is_allowed { next.run(request).await } else { (StatusCode::UNAUTHORIZED, REFUSED).into_response() };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

#[derive(serde::Deserialize)]
struct Destination {
    path: String,
}

async fn upload(State(page): State<Page>, Query(to): Query<Destination>, bytes: Bytes) -> Result<(), Refusal> {
    let (done, answer) = tokio::sync::oneshot::channel();
    // A session that has ended drops `done`, which the next line reports.
    let _ = page.orders.send(Order::Upload { path: to.path, bytes: bytes.into(), done }).await;
    Ok(answer.await.unwrap_or_else(|_| Err(Error::interrupted()))?)
}

async fn end_screen(State(page): State<Page>) -> Response {
    let png = page.view.borrow().end_screen.clone();
    png.map_or(StatusCode::NOT_FOUND.into_response(), |png| {
        ([(header::CONTENT_TYPE, "image/png")], png.to_vec()).into_response()
    })
}

async fn report(State(page): State<Page>) -> Response {
    let file = page.view.borrow().outcome.as_ref().map(|outcome| deskcap_core::paths::from_text(&outcome.report));
    match deskcap_actors::supervisor::blocking(|| std::fs::read(file?).ok()).await {
        Some(text) => {
            ([(header::CONTENT_TYPE, HTML), (header::CONTENT_SECURITY_POLICY, REPORT_POLICY)], text).into_response()
        }
        None => (StatusCode::NOT_FOUND, "There is no report yet. An export writes it.\n").into_response(),
    }
}

fn out_of_turn() -> Error {
    Error::new(Code::OutOfOrder, "the studio has moved on to another step", "Go on from the step that the page shows.")
}
