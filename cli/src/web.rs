//! What every HTTP front end needs: who may connect, who holds a token, and how an error is answered.

use axum::Json;
use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri, header, uri::Authority};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use deskcap_core::error::{Blame, Code, Error, Result};
use deskcap_core::text::sha256;
use serde_json::json;
use std::net::SocketAddr;
use std::sync::Arc;
use tokio::net::TcpListener;

/// The largest request, which bounds an upload.
pub const MAX_BODY_BYTES: usize = 1 << 30;

/// An error as a response.
pub struct Refusal(pub Error);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = match (self.0.code, self.0.blame()) {
            (Code::PermissionDenied, _) => StatusCode::FORBIDDEN,
            (Code::Timeout, _) => StatusCode::GATEWAY_TIMEOUT,
            (Code::DeviceUnavailable | Code::LaunchFailed, _) | (_, Blame::Interrupted) => {
                StatusCode::SERVICE_UNAVAILABLE
            }
            (_, Blame::Input) => StatusCode::BAD_REQUEST,
            (_, Blame::Machine) => StatusCode::INTERNAL_SERVER_ERROR,
        };
        (status, Json(json!({"ok": false, "error": crate::mcp::error_facts(&self.0)}))).into_response()
    }
}

/// A request's JSON, whatever its content type says. No body is an empty object.
pub fn parse_body<T: serde::de::DeserializeOwned>(body: &[u8]) -> Result<T> {
    let wrong = |cause: String| {
        let next_step = "Send one JSON object, with the fields that this route takes.";
        Error::new(Code::InvalidArgument, format!("the request's JSON is wrong: {cause}"), next_step)
    };
    let mut text = serde_json::Deserializer::from_slice(if body.is_empty() { b"{}" } else { body });
    let parsed = serde_path_to_error::deserialize(&mut text).map_err(|error| wrong(error.to_string()))?;
    text.end().map(|()| parsed).map_err(|error| wrong(error.to_string()))
}

pub async fn no_such_method(method: Method, uri: Uri) -> (StatusCode, Refusal) {
    let message = format!("{} takes no {method}", uri.path());
    let next_step = "Send it with a method that the header Allow of this answer names.";
    (StatusCode::METHOD_NOT_ALLOWED, Refusal(Error::new(Code::InvalidArgument, message, next_step)))
}

/// By their digests, so that the time taken tells nothing of a token.
pub fn is_token(given: &str, token: &str) -> bool {
    sha256(given.as_bytes()) == sha256(token.as_bytes())
}

pub fn bears_token(headers: &HeaderMap, tokens: &[String]) -> bool {
    let given = text(headers, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
    let given = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    given.is_some_and(|(_, given)| tokens.iter().any(|token| is_token(given, token)))
}

/// Lets through only requests that bear one of `tokens`.
pub fn with_tokens(router: Router, tokens: Vec<String>) -> Router {
    async fn check(State(tokens): State<Arc<Vec<String>>>, request: Request, next: Next) -> Response {
        if bears_token(request.headers(), &tokens) {
            return next.run(request).await;
        }
        let next_step = "Send `Authorization: Bearer TOKEN`, with the token that deskcap printed for this route.";
        let refusal = Refusal(Error::new(Code::PermissionDenied, "the token is missing or wrong", next_step));
        (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response()
    }
    router.layer(middleware::from_fn_with_state(Arc::new(tokens), check))
}

fn text(headers: &HeaderMap, name: header::HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// A web page can reach loopback under a name of its own, or from its own origin. Both show in the headers.
async fn check_host(State(hosts): State<Arc<Vec<String>>>, request: Request, next: Next) -> Result<Response, Refusal> {
    let host = text(request.headers(), header::HOST).unwrap_or_default();
    let is_allowed = |named: Authority| {
        hosts.iter().any(|own| [named.host(), named.as_str()].iter().any(|name| own.eq_ignore_ascii_case(name)))
    };
    if !host.parse().is_ok_and(is_allowed) {
        let next_step = "Use the URL that deskcap printed, or start it with --allow-host for this name.";
        return Err(Error::new(Code::PermissionDenied, format!("the host {host:?} is not allowed"), next_step).into());
    }
    let is_own = |origin: &str| origin.split_once("://").is_some_and(|(_, rest)| rest.eq_ignore_ascii_case(host));
    if let Some(origin) = text(request.headers(), header::ORIGIN).filter(|origin| !is_own(origin)) {
        let message = format!("a page of {origin:?} may not call this server");
        return Err(Error::new(Code::PermissionDenied, message, "Call it from a program, not from a web page.").into());
    }
    Ok(next.run(request).await)
}

pub struct Server {
    listener: TcpListener,
    hosts: Vec<String>,
    pub url: String,
}

impl Server {
    /// Answers to the names of loopback, the address itself, and `allowed_hosts`.
    pub async fn bind(address: SocketAddr, allowed_hosts: &[String]) -> Result<Self> {
        let failed = |error| {
            Error::new(Code::Usage, format!("could not listen on {address}: {error}"), "Name another address or port.")
        };
        let listener = TcpListener::bind(address).await.map_err(failed)?;
        let mut own = listener.local_addr().map_err(failed)?;
        if own.ip().is_unspecified() {
            own.set_ip(if own.is_ipv4() {
                std::net::Ipv4Addr::LOCALHOST.into()
            } else {
                std::net::Ipv6Addr::LOCALHOST.into()
            });
        }
        let hosts = ["localhost", "127.0.0.1", "[::1]", &own.to_string()].map(str::to_owned);
        Ok(Self { listener, hosts: [&hosts, allowed_hosts].concat(), url: format!("http://{own}") })
    }

    /// Serves until it is dropped.
    pub async fn run(self, router: Router) -> Result<()> {
        let router = router.layer(axum::extract::DefaultBodyLimit::max(MAX_BODY_BYTES));
        let router = router.layer(middleware::from_fn_with_state(Arc::new(self.hosts), check_host));
        let listener = self.listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        axum::serve(listener, router).await.map_err(|error| Error::io("serve", error))
    }
}
