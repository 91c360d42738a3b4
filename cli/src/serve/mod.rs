//! Computers over HTTP: one alone as an agentenv driver, or a pool of them. Each episode has the same routes.

mod card;
mod control;
mod data;
mod hosted;
mod pool;
mod spares;
mod stepping;
mod trajectory;

pub use hosted::{Hosted, Venue, Wish};
pub use pool::Pool;
pub use spares::Spares;
pub use trajectory::TRAJECTORY_FILE;

use crate::mcp::{AgentTools, Results};
use crate::web::{Refusal, no_such_method, with_tokens};
use axum::Router;
use axum::http::{StatusCode, Uri};
use axum::routing::{get, post};
use deskcap_core::error::{Code, Error};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use std::sync::Arc;

/// Who may call what. Routes with no token are open.
#[derive(Clone)]
pub struct Access {
    pub tokens: Vec<String>,
    pub agent_token: Option<String>,
}

type Shared = axum::extract::State<Arc<Hosted>>;

fn guarded(router: Router, tokens: Vec<String>) -> Router {
    if tokens.is_empty() { router } else { with_tokens(router, tokens) }
}

pub fn router(hosted: Arc<Hosted>, access: Access) -> Router {
    let mcp = |results| {
        // Without sessions nothing expires under an agent that thinks for long. The server checks Host for all routes.
        let config = StreamableHttpServerConfig::default().with_legacy_session_mode(false).with_json_response(true);
        let (hosted, sessions) = (hosted.clone(), Arc::new(NeverSessionManager::default()));
        StreamableHttpService::new(
            move || Ok(AgentTools(hosted.clone(), results)),
            sessions,
            config.disable_allowed_hosts(),
        )
    };
    // An ending tells nothing that the agent cannot see, and Harbor's collector has no other token.
    let agent = Router::new()
        .route("/ending", post(control::ending))
        .with_state(hosted.clone())
        .route_service("/mcp", mcp(Results::Structured))
        .route_service("/mcp/plain", mcp(Results::Plain));
    let control = Router::new()
        .route("/.well-known/agent-env.json", get(card::card))
        .route(card::DATA, post(data::call))
        .route(card::READY, get(control::ready))
        .route(card::DISPLAY, get(control::display))
        .route(card::SPACES, get(control::spaces).post(control::set_spaces))
        .route(card::EXEC, post(control::exec))
        .route(card::GRADE, post(control::grade))
        .route("/reset", post(stepping::reset))
        .route("/step", post(stepping::step))
        .route("/launch", post(control::launch))
        .method_not_allowed_fallback(no_such_method)
        .with_state(hosted.clone());
    let open = Router::new()
        .route("/health", get(control::health))
        .method_not_allowed_fallback(no_such_method)
        .with_state(hosted);
    let agents = access.agent_token.map(|own| [own].into_iter().chain(access.tokens.clone()).collect());
    guarded(agent, agents.unwrap_or_default())
        .merge(guarded(control, access.tokens))
        .merge(open)
        .fallback(no_such_route)
}

async fn no_such_route(uri: Uri) -> (StatusCode, Refusal) {
    let next_step = "An agent uses POST /mcp, and its harness POST /grade and POST /reset. \
        GET /.well-known/agent-env.json lists the routes of agentenv's protocol.";
    (StatusCode::NOT_FOUND, Refusal(Error::new(Code::NotFound, format!("there is no route {}", uri.path()), next_step)))
}
