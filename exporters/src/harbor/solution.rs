//! A task's `solution/`: the recorded actions as MCP requests, and the script that sends them.

use crate::demonstration::tool_call;
use crate::{BundleFile, templates};
use deskcap_core::demonstration::Step;
use deskcap_core::error::Result;
use serde_json::{Value, json};

/// Before an action, the screen must be still for as long as the demonstration paused, within these bounds.
const QUIET_MS: (u64, u64) = (500, 2000);
const TIMEOUT_MS: u64 = 10_000;

pub fn files(steps: &[Step]) -> Result<[BundleFile; 2]> {
    let wait = |pause: u64| json!({"action": "wait_stable", "quiet_ms": pause.clamp(QUIET_MS.0, QUIET_MS.1), "timeout_ms": TIMEOUT_MS});
    let pauses = steps.windows(2).map(|pair| pair[1].at_ms.saturating_sub(pair[0].at_ms));
    let pauses = [u64::MAX].into_iter().chain(pauses);
    let actions = steps.iter().zip(pauses).flat_map(|(step, pause)| [wait(pause), json!(step.action)]);
    let calls: String =
        actions.chain([wait(0)]).zip(1..).map(|(action, id)| format!("{}\n", call(id, action))).collect();
    Ok([
        BundleFile::new("solution/solve.sh", templates::render("harbor/solve.sh", &())?),
        BundleFile::new("solution/calls.jsonl", calls),
    ])
}

fn call(id: u64, action: Value) -> Value {
    let (name, arguments) = tool_call(action);
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": name, "arguments": arguments}})
}
