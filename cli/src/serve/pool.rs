//! Many episodes in one server, each under `/episodes/ID` with tokens of its own.

use super::stepping::{Beginning, beginning};
use super::{Access, Hosted, Venue, guarded};
use crate::web::{Refusal, bears_token, no_such_method, parse_body};
use axum::body::Bytes;
use axum::extract::{Path, Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, delete, get, post};
use axum::{Json, Router};
use deskcap_actors::Interrupt;
use deskcap_computer::{Call, random_token};
use deskcap_core::error::{Code, Error, OrLog, Result};
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use tower_service::Service;

pub struct Pool {
    venue: Arc<Venue>,
    /// `None` leaves every route open.
    token: Option<String>,
    most_episodes: usize,
    lifetime: Duration,
    /// A call in progress holds a clone.
    seats: Mutex<HashMap<String, Arc<Seat>>>,
    /// Read-locked by each start, so that the end of the server can wait for them.
    starts: tokio::sync::RwLock<()>,
    ending: Interrupt,
}

struct Seat {
    hosted: Arc<Hosted>,
    router: Router,
    tokens: Vec<String>,
    last_used: Mutex<Instant>,
}

type Shared = State<Arc<Pool>>;

fn unknown(id: &str) -> Response {
    let next_step = "It was closed, or it expired. Start another with POST /episodes.";
    (
        StatusCode::NOT_FOUND,
        Refusal(Error::new(Code::UnknownComputer, format!("there is no episode {id:?}"), next_step)),
    )
        .into_response()
}

impl Pool {
    pub fn new(venue: Arc<Venue>, token: Option<String>, most_episodes: usize, lifetime: Duration) -> Arc<Self> {
        let (seats, starts, ending) = Default::default();
        Arc::new(Self { venue, token, most_episodes, lifetime, seats, starts, ending })
    }

    pub fn router(self: &Arc<Self>) -> Router {
        let own = Router::new().route("/tasks", get(tasks)).route("/pool", get(counts)).route("/episodes", post(open));
        let own = own.method_not_allowed_fallback(no_such_method).with_state(self.clone());
        let episodes =
            Router::new().route("/episodes/{id}", delete(close)).route("/episodes/{id}/{*rest}", any(forward));
        let open =
            Router::new().route("/health", get(async || StatusCode::OK)).merge(episodes.with_state(self.clone()));
        guarded(own, Vec::from_iter(self.token.clone())).merge(open).fallback(async || {
            let next_step =
                "This server is a pool. Start an episode with POST /episodes, and use the routes under its path.";
            (StatusCode::NOT_FOUND, Refusal(Error::new(Code::NotFound, "there is no such route", next_step)))
        })
    }

    async fn seat(&self, asked: Beginning) -> Result<Value> {
        let _starting = self.starts.read().await;
        let (id, token, agent_token) = (random_token::<8>()?, random_token::<32>()?, random_token::<32>()?);
        let hosted = Hosted::start(self.venue.clone(), &asked.wish(), Call::new(self.ending.clone(), |_| {})).await?;
        let mut facts = match beginning(&hosted, asked.observe).await {
            Ok(facts) => facts,
            Err(error) => return hosted.close().await.and(Err(error)),
        };
        let tokens: Vec<String> = self.token.iter().flat_map(|own| [own.clone(), token.clone()]).collect();
        let access = Access { tokens: tokens.clone(), agent_token: self.token.as_ref().map(|_| agent_token.clone()) };
        let seat = Seat {
            router: super::router(hosted.clone(), access),
            hosted,
            tokens,
            last_used: Mutex::new(Instant::now()),
        };
        self.seats.lock().insert(id.clone(), seat.into());
        (facts["path"], facts["token"], facts["agent_token"]) =
            (format!("/episodes/{id}").into(), token.into(), agent_token.into());
        facts["id"] = id.into();
        Ok(facts)
    }

    async fn vacate(&self, id: &str) -> Result<()> {
        let Some(seat) = self.seats.lock().remove(id) else { return Ok(()) };
        self.venue.episodes.fetch_sub(1, Ordering::Relaxed);
        self.venue.spares.trim(self.venue.most_spares());
        seat.hosted.close().await
    }

    /// Closes each episode that nobody has called for its lifetime. It never returns.
    pub async fn expire(&self) {
        loop {
            tokio::time::sleep((self.lifetime / 4).min(Duration::from_secs(10))).await;
            let is_abandoned =
                |seat: &Arc<Seat>| Arc::strong_count(seat) == 1 && seat.last_used.lock().elapsed() >= self.lifetime;
            let abandoned: Vec<String> =
                self.seats.lock().iter().filter(|own| is_abandoned(own.1)).map(|own| own.0.clone()).collect();
            for id in abandoned {
                self.vacate(&id).await.or_log("close an abandoned episode");
            }
        }
    }

    pub async fn close_all(&self) -> Result<()> {
        self.ending.raise();
        let _no_more = self.starts.write().await;
        let (ids, mut outcome) = (Vec::from_iter(self.seats.lock().keys().cloned()), Ok(()));
        for id in ids {
            outcome = outcome.and(self.vacate(&id).await);
        }
        outcome
    }
}

async fn tasks(pool: Shared) -> Json<Value> {
    Json(json!({"tasks": pool.venue.suite.as_ref().map_or(&[][..], |own| &own.entries)}))
}

async fn counts(pool: Shared) -> Json<Value> {
    Json(json!({"episodes": pool.seats.lock().len(), "spares": pool.venue.spares.ready()}))
}

async fn open(State(pool): Shared, body: Bytes) -> Result<Json<Value>, Refusal> {
    let (asked, most) = (parse_body(&body)?, pool.most_episodes);
    if pool
        .venue
        .episodes
        .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |count| (count < most).then_some(count + 1))
        .is_err()
    {
        let next_step = "Close one, or start deskcap serve with a higher --max-episodes.";
        return Err(Error::new(Code::OutOfOrder, format!("the pool has its {most} episodes"), next_step).into());
    }
    // It goes on if the caller leaves, and the episode then expires like any other.
    let seating = tokio::spawn(async move {
        pool.seat(asked).await.inspect_err(|_| {
            pool.venue.episodes.fetch_sub(1, Ordering::Relaxed);
        })
    });
    Ok(Json(seating.await.map_err(|error| Error::internal(error.to_string()))??))
}

async fn close(State(pool): Shared, Path(id): Path<String>, headers: HeaderMap) -> Result<Response, Refusal> {
    let Some(tokens) = pool.seats.lock().get(&id).map(|seat| seat.tokens.clone()) else { return Ok(unknown(&id)) };
    if !tokens.is_empty() && !bears_token(&headers, &tokens) {
        return Err(Error::new(
            Code::PermissionDenied,
            "the token is missing or wrong",
            "Send the episode's token, or the pool's.",
        )
        .into());
    }
    tokio::spawn(async move { pool.vacate(&id).await }).await.map_err(|error| Error::internal(error.to_string()))??;
    Ok(Json(json!({"closed": true})).into_response())
}

async fn forward(pool: Shared, Path((id, rest)): Path<(String, String)>, mut request: Request) -> Response {
    let (Some(seat), Ok(uri)) = (pool.seats.lock().get(&id).cloned(), format!("/{rest}").parse()) else {
        return unknown(&id);
    };
    *request.uri_mut() = uri;
    let Ok(response) = seat.router.clone().call(request).await;
    if response.status() != StatusCode::UNAUTHORIZED && rest != "health" {
        *seat.last_used.lock() = Instant::now();
    }
    response
}
