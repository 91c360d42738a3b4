//! The card by which agentenv learns what this computer can do.

use super::Shared;
use super::control::MAX_EXEC_SECONDS;
use crate::mcp::{AgentTools, Results};
use axum::Json;
use deskcap_computer::driver::arguments::*;
use deskcap_computer::{keys, resident};
use serde_json::{Value, json};

pub const DATA: &str = "/agentenv";
pub const READY: &str = "/ready";
pub const DISPLAY: &str = "/display";
pub const SPACES: &str = "/spaces";
pub const EXEC: &str = "/exec";
pub const GRADE: &str = "/grade";

fn extension(name: &str, params: Value) -> Value {
    json!({"uri": format!("urn:agentenv:{name}/v1"), "params": params})
}

fn get(endpoint: &str) -> Value {
    json!({"method": "GET", "endpoint": endpoint})
}

fn post(endpoint: &str) -> Value {
    json!({"method": "POST", "endpoint": endpoint})
}

pub async fn card(served: Shared) -> Json<Value> {
    let limits = json!({
        "buttons": ["left", "middle", "right"],
        "keys": "all",
        "named_keys": keys::names().collect::<Vec<_>>(),
        "delivery": "foreground",
        "max_click_count": MAX_CLICK_COUNT,
        "max_drag_points": MAX_DRAG_POINTS,
        "max_duration_ms": MAX_DURATION_MS,
        "max_key_repeat": MAX_KEY_REPEAT,
        "max_scroll_amount": MAX_SCROLL_AMOUNT,
        "max_text_length": MAX_TEXT_LENGTH,
        "max_wait_ms": MAX_WAIT_MS,
    });
    let files = json!([{"part": "file", "format": "file-tree"}]);
    let mut extensions = vec![
        extension("computer", limits),
        extension("computer-ready", json!({"methods": {"status": get(READY)}})),
        extension("computer-display", json!({"methods": {"get": get(DISPLAY)}})),
        extension(
            "computer-spaces",
            json!({"spaces": ["frame", "norm"], "methods": {"get": get(SPACES), "set": post(SPACES)}}),
        ),
        extension("intake", json!({"add": files, "get": files})),
        json!({"uri": "urn:deskcap:grade/v1", "params": {"methods": {"grade": post(GRADE)}}}),
    ];
    let exec = json!({
        "max_output_bytes": resident::MAX_OUTPUT_BYTES,
        "max_timeout_s": MAX_EXEC_SECONDS,
        "methods": {"run": post(EXEC)},
    });
    extensions.extend(served.venue.allows_exec.then(|| extension("computer-exec", exec)));
    let tools = AgentTools(served.0.clone(), Results::Structured).tools().into_iter();
    let tools =
        tools.map(|tool| json!({"name": tool.name, "description": tool.description, "inputSchema": tool.input_schema}));
    Json(json!({
        "name": served.run().await.source.name(),
        "protocolVersion": "1.0",
        "url": DATA,
        "preferredTransport": "JSONRPC",
        "additionalInterfaces": [{"transport": "mcp", "url": "/mcp"}],
        "capabilities": {
            "extensions": extensions,
            "tools": tools.collect::<Vec<_>>(),
            "operations": ["data/get", "data/add", "data/reset"],
        },
        "children_environments": [],
    }))
}
