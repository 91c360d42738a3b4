//! The plain HTTP routes: readiness, the display, commands and grading.

use super::Shared;
use super::hosted::Run;
use crate::web::{Refusal, parse_body};
use axum::Json;
use axum::body::Bytes;
use axum::http::StatusCode;
use deskcap_computer::driver::arguments::{MAX_NORM_SCALE, MAX_WAIT_MS, Space, within};
use deskcap_computer::driver::{DisplayFacts, Spaces};
use deskcap_computer::wire::{Exec, Executed};
use deskcap_computer::{Call, Episode, Readiness};
use deskcap_core::error::{Code, Error, Result};
use deskcap_readers::files::parse_task;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::time::Duration;

pub const MAX_EXEC_SECONDS: f64 = 3600.0;
const REMEMBERED_COMMANDS: usize = 64;
const LOOK_TIMEOUT: Duration = Duration::from_secs(1);

type Answer<T> = Result<Json<T>, Refusal>;

async fn on<T: Send + 'static>(
    served: &Shared,
    work: impl FnOnce(&mut Episode, &Run) -> Result<T> + Send + 'static,
) -> Answer<T> {
    Ok(Json(served.with(Call::default(), work).await?))
}

/// A look waits its turn like any call. While the computer is busy with a long one, the answer is the last look's.
async fn readiness(served: &Shared) -> Readiness {
    if !served.is_looking.swap(true, Ordering::Relaxed) {
        let served = served.clone();
        let look = tokio::spawn(async move {
            let looked = served.with(Call::default(), |episode, _| episode.look_ready()).await;
            *served.readiness.lock() = looked.unwrap_or_else(|error| Readiness { ready: false, detail: error.message });
            served.is_looking.store(false, Ordering::Relaxed);
        });
        // A look that takes longer goes on, and serves the next request.
        let _ = tokio::time::timeout(LOOK_TIMEOUT, look).await;
    }
    served.readiness.lock().clone()
}

pub async fn ready(served: Shared) -> Json<Value> {
    let Readiness { ready, detail } = readiness(&served).await;
    Json(json!({"ready": ready, "checks": [{"name": "window", "ok": ready, "detail": detail}]}))
}

/// It needs no token, so it tells nothing but its status.
pub async fn health(served: Shared) -> StatusCode {
    if readiness(&served).await.ready { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE }
}

pub async fn display(served: Shared) -> Answer<DisplayFacts> {
    on(&served, |episode, _| Ok(episode.desktop.display.into())).await
}

pub async fn spaces(served: Shared) -> Json<Spaces> {
    Json(*served.spaces.lock())
}

pub async fn set_spaces(served: Shared, body: Bytes) -> Answer<Spaces> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Asked {
        default_space: Option<Space>,
        default_norm_scale: Option<u32>,
    }
    let (asked, mut spaces) = (parse_body::<Asked>(&body)?, served.spaces.lock());
    let scale = asked.default_norm_scale.unwrap_or(spaces.default_norm_scale);
    spaces.default_norm_scale = within("default_norm_scale", scale, 1..=MAX_NORM_SCALE)?;
    spaces.default_space = asked.default_space.unwrap_or(spaces.default_space);
    Ok(Json(*spaces))
}

pub async fn exec(served: Shared, body: Bytes) -> Answer<Executed> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Asked {
        argv: Vec<String>,
        request_id: Option<String>,
        cwd: Option<String>,
        env: Option<BTreeMap<String, String>>,
        timeout_s: Option<f64>,
    }
    if !served.venue.allows_exec {
        let next_step = "Start deskcap serve with --allow-exec.";
        return Err(Error::new(Code::PermissionDenied, "this computer runs no commands", next_step).into());
    }
    let Asked { argv, request_id, cwd, env, timeout_s } = parse_body(&body)?;
    let timeout_ms = (within("timeout_s", timeout_s.unwrap_or(60.0), 0.0..=MAX_EXEC_SECONDS)? * 1000.0) as u64;
    // Looked up in the computer's turn, so that a repeat of a command that still runs waits for its result.
    on(&served, move |episode, run| {
        if let Some((_, result)) = run.progress.lock().executed.iter().find(|(id, _)| Some(id) == request_id.as_ref()) {
            return Ok(result.clone());
        }
        let result = episode.desktop.exec(Exec { argv, cwd, env: env.unwrap_or_default(), timeout_ms })?;
        if let Some(id) = request_id {
            let executed = &mut run.progress.lock().executed;
            executed.push_front((id, result.clone()));
            executed.truncate(REMEMBERED_COMMANDS);
        }
        Ok(result)
    })
    .await
}

pub async fn grade(served: Shared, body: Bytes) -> Answer<Value> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Asked {
        task: Option<String>,
        /// The task, or a string that holds it. Unparsed, so that its numbers stay exact.
        task_json: Option<Box<RawValue>>,
        settle_ms: Option<u32>,
    }
    let asked: Asked = parse_body(&body)?;
    let quiet = asked.settle_ms.map(|ms| within("settle_ms", ms, 0..=MAX_WAIT_MS)).transpose()?;
    let quiet = quiet.map(|ms| Duration::from_millis(ms.into()));
    on(&served, move |episode, run| {
        let task = match asked.task_json {
            Some(sent) => {
                let quoted = serde_json::from_str::<String>(sent.get());
                parse_task(quoted.as_deref().unwrap_or(sent.get()).as_bytes(), "that was sent")?
            }
            None => {
                let own = run.task.as_ref().filter(|own| asked.task.as_ref().is_none_or(|name| *name == own.0));
                run.source.task(own.map(|own| &own.1).or(asked.task.as_ref()).map(String::as_str))?.clone()
            }
        };
        deskcap_computer::json(&super::stepping::grade(episode, run, &task, quiet)?)
    })
    .await
}

/// An agent that has been stopped may have left calls waiting.
pub async fn ending(served: Shared) -> Answer<deskcap_exporters::Ending> {
    served.cancel_calls();
    on(&served, |episode, _| episode.ending()).await
}

pub async fn launch(served: Shared) -> Answer<Readiness> {
    on(&served, |episode, _| episode.launch().map(|()| episode.readiness.clone())).await
}
