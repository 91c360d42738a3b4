//! One computer over HTTP, as an agentenv driver, with routes to grade and to reset it.

mod card;
mod control;
mod data;

use crate::mcp::AgentTools;
use crate::web::{Refusal, no_such_method, with_tokens};
use axum::Router;
use axum::http::{StatusCode, Uri};
use axum::routing::{get, post};
use deskcap_computer::wire::Executed;
use deskcap_computer::{Computer, Readiness, Source};
use deskcap_core::error::{Code, Error};
use parking_lot::Mutex;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// Who may call what. A route whose token is `None` is open.
pub struct Access {
    pub token: Option<String>,
    pub agent_token: Option<String>,
    pub allows_exec: bool,
}

struct Served {
    agent: AgentTools,
    source: Source,
    allows_exec: bool,
    /// The latest commands, by the desktop that they ran on and their request's id.
    executed: Mutex<VecDeque<((u64, String), Executed)>>,
    /// As it was last seen.
    readiness: Mutex<Readiness>,
    is_looking: AtomicBool,
}

type Shared = axum::extract::State<Arc<Served>>;

pub fn router(computer: Computer, source: Source, readiness: Readiness, access: Access) -> Router {
    let agent = AgentTools { computer, spaces: Arc::default() };
    let served = Arc::new(Served {
        agent: agent.clone(),
        source,
        allows_exec: access.allows_exec,
        executed: Mutex::default(),
        readiness: Mutex::new(readiness),
        is_looking: AtomicBool::new(false),
    });

    // Without sessions nothing expires under an agent that thinks for long. The server checks Host for all routes.
    let config = StreamableHttpServerConfig::default().with_legacy_session_mode(false).with_json_response(true);
    let sessions = Arc::new(NeverSessionManager::default());
    let mcp = StreamableHttpService::new(move || Ok(agent.clone()), sessions, config.disable_allowed_hosts());
    let agent = Router::new().route_service("/mcp", mcp);
    let control = Router::new()
        .route("/.well-known/agent-env.json", get(card::card))
        .route(card::DATA, post(data::call))
        .route(card::READY, get(control::ready))
        .route(card::DISPLAY, get(control::display))
        .route(card::SPACES, get(control::spaces).post(control::set_spaces))
        .route(card::EXEC, post(control::exec))
        .route(card::GRADE, post(control::grade))
        .route("/reset", post(control::reset))
        .route("/launch", post(control::launch))
        .method_not_allowed_fallback(no_such_method)
        .with_state(served.clone());
    let guarded = |router, own: &Option<String>| match own {
        Some(own) => with_tokens(router, [own].into_iter().chain(&access.token).cloned().collect()),
        None => router,
    };
    let open = Router::new()
        .route("/health", get(control::health))
        .method_not_allowed_fallback(no_such_method)
        .with_state(served);
    guarded(agent, &access.agent_token).merge(guarded(control, &access.token)).merge(open).fallback(no_such_route)
}

async fn no_such_route(uri: Uri) -> (StatusCode, Refusal) {
    let next_step = "An agent uses POST /mcp, and its harness POST /grade and POST /reset. \
        GET /.well-known/agent-env.json lists the routes of agentenv's protocol.";
    (StatusCode::NOT_FOUND, Refusal(Error::new(Code::NotFound, format!("there is no route {}", uri.path()), next_step)))
}
