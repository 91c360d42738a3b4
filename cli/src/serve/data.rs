//! agentenv's data plane: `data/get`, `data/add` and `data/reset`, over JSON-RPC.

use super::{Shared, Wish};
use axum::Json;
use axum::body::Bytes;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use deskcap_computer::{Call, Episode};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::Files;
use deskcap_core::paths;
use deskcap_core::reading::{Formats, Reading};
use deskcap_readers::files::with_input;
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;

const DATA_OBJECTS: &str = "urn:agentenv:data-objects/v1";
const PARSE_ERROR: i32 = -32700;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const HOOK_FAILED: i32 = -32000;

/// Not a `serde_json::Value`, which would round the large numbers in a view.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Part {
    File { file: Value, metadata: Value },
    Data { data: BTreeMap<&'static str, BTreeMap<String, Reading>> },
}

#[derive(Default, Serialize)]
struct Outcome {
    #[serde(skip_serializing_if = "Option::is_none")]
    parts: Option<Vec<Part>>,
}

#[derive(Serialize)]
struct Success {
    jsonrpc: &'static str,
    id: Value,
    result: Outcome,
}

fn failure(id: &Value, code: i32, message: &str, data: Value) -> Response {
    Json(json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message, "data": data}})).into_response()
}

fn get(episode: &Episode) -> Result<Outcome> {
    let (mut parts, mut views) = (Vec::new(), BTreeMap::new());
    for path in episode.state_paths()? {
        let unread = |error| Error::new(Code::Io, format!("~/{path} is {error}"), "Ask again, or reset the computer.");
        // The application is running, so a file may be gone by now.
        let Some(bytes) = episode.desktop.bytes(&path).map_err(unread)? else { continue };
        let file = json!({"bytes": BASE64_STANDARD.encode(&bytes), "name": paths::file_name(&path)});
        parts.push(Part::File { file, metadata: json!({ DATA_OBJECTS: {"path": path} }) });
        let view = with_input(&episode.desktop, &path, &bytes, |input| input.read(Formats::All)).cut();
        views.insert(path, view);
    }
    parts.push(Part::Data { data: [("state", views)].into() });
    Ok(Outcome { parts: Some(parts) })
}

fn files_to_add(params: &Value) -> Option<Vec<(String, Vec<u8>)>> {
    let file = |part: &Value| {
        let bytes = BASE64_STANDARD.decode(part["file"]["bytes"].as_str().filter(|_| part["kind"] == "file")?).ok()?;
        Some((part["metadata"][DATA_OBJECTS]["path"].as_str()?.to_owned(), bytes))
    };
    params["parts"].as_array().filter(|parts| !parts.is_empty())?.iter().map(file).collect()
}

pub async fn call(served: Shared, body: Bytes) -> Response {
    let request: Value = match serde_json::from_slice(&body) {
        Ok(request) => request,
        Err(error) => return failure(&Value::Null, PARSE_ERROR, &error.to_string(), Value::Null),
    };
    let (id, method) = (&request["id"], request["method"].as_str().unwrap_or_default());
    let done = match method {
        "data/get" => served.with(Call::default(), |episode, _| get(episode)).await,
        "data/reset" => served.0.clone().reset(Wish::default()).await.map(|_| Outcome::default()),
        "data/add" => match files_to_add(&request["params"]) {
            Some(files) => {
                served.with(Call::default(), |episode, _| episode.add(files)).await.map(|()| Outcome::default())
            }
            None => {
                let message = format!(
                    "give one or more file parts, each with `bytes` in base64 and a `path` under {DATA_OBJECTS}"
                );
                return failure(id, INVALID_PARAMS, &message, Value::Null);
            }
        },
        _ => return failure(id, METHOD_NOT_FOUND, "the methods are data/get, data/add and data/reset", Value::Null),
    };
    match done {
        Ok(result) => Json(Success { jsonrpc: "2.0", id: id.clone(), result }).into_response(),
        Err(error) => {
            let code = format!("{}_failed", method.trim_start_matches("data/"));
            failure(id, HOOK_FAILED, &error.message, json!({"code": code, "hint": error.next_step}))
        }
    }
}
