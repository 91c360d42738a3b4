//! A task's demonstration in a bundle: its steps, their screenshots and an ATIF trajectory; and its proof in the README.

use crate::{BundleFile, Target, templates};
use deskcap_core::demonstration::{self, Demonstration, Step};
use deskcap_core::error::Result;
use deskcap_core::task::Task;
use deskcap_readers::recording::Recording;
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeSet;

const TRAJECTORY: &str = "trajectory.json";
/// The lines of the README between which the proof stands. Captured text cannot make a whole line of either.
const PROOF_MARKS: [&str; 2] = ["\n<!-- proof -->\n", "\n<!-- /proof -->\n"];

/// A place that the target never copies to the agent's computer.
pub fn folder(target: Target, task: &str) -> String {
    match target {
        Target::Agentenv => format!("demonstrations/{task}"),
        Target::Harbor => format!("{task}/solution"),
    }
}

/// The same for the files that an attempt saved.
pub fn result_folder(target: Target, task: &str, number: usize) -> String {
    match target {
        Target::Agentenv => format!("results/{task}/{number}"),
        Target::Harbor => format!("{task}/results/{number}"),
    }
}

pub fn files(task: &Task, recording: &Recording) -> Result<Vec<BundleFile>> {
    let shown = &recording.demonstration;
    let screens: BTreeSet<&str> = (0..=shown.steps.len()).filter_map(|at| shown.screen_before(at)).collect();
    let screens = screens.into_iter().map(|name| Ok(BundleFile::new(name, recording.screen(name)?)));
    screens
        .chain([BundleFile::json(demonstration::FILE, shown), BundleFile::json(TRAJECTORY, &trajectory(task, shown))])
        .collect()
}

/// The desktop's MCP tool that makes this action, and its arguments.
pub fn tool_call(mut action: Value) -> (String, Value) {
    let name = action.as_object_mut().and_then(|members| members.shift_remove("action")).unwrap_or_default();
    // A recorded capital was pressed with Shift, and the tool takes one after Control for the plain letter.
    if let Some(keys) = action.get_mut("keys").and_then(Value::as_array_mut).filter(|keys| keys.len() > 1)
        && let Some(at) =
            keys.iter().position(|key| key.as_str().and_then(|own| own.parse().ok()).is_some_and(char::is_uppercase))
        && !keys.contains(&"Shift".into())
    {
        keys.insert(at, "Shift".into());
    }
    (format!("computer_{}", name.as_str().unwrap_or_default()), action)
}

fn trajectory(task: &Task, shown: &Demonstration) -> Value {
    let image = |at: usize| {
        shown
            .screen_before(at)
            .map(|path| json!({"type": "image", "source": {"media_type": "image/png", "path": path}}))
    };
    let asked: Vec<Value> = [json!({"type": "text", "text": task.prompt})].into_iter().chain(image(0)).collect();
    let acted = |(at, step): (usize, &Step)| {
        let (id, (name, arguments)) = (format!("step-{}", at + 1), tool_call(json!(step.action)));
        json!({
            "step_id": at + 2,
            "source": "agent",
            "message": step.words(),
            "tool_calls": [{"tool_call_id": id, "function_name": name, "arguments": arguments}],
            "observation": {"results": [{"source_call_id": id, "content": image(at + 1).map(|image| [image])}]},
        })
    };
    let actions = shown.steps.iter().enumerate().map(acted);
    json!({
        "schema_version": "ATIF-v1.8",
        "agent": {"name": "deskcap-demonstration", "version": env!("CARGO_PKG_VERSION")},
        "steps": Vec::from_iter([json!({"step_id": 1, "source": "user", "message": asked})].into_iter().chain(actions)),
        "extra": {"task": task.name, "screen": {"width": shown.width, "height": shown.height}},
    })
}

/// A bundle's README, with the counts of `proof` in place of what it said of a proof before.
pub fn readme_with_proof(readme: &str, proof: &impl Serialize) -> Result<String> {
    let [open, close] = PROOF_MARKS;
    let around = readme.split_once(open).and_then(|(before, rest)| Some((before, rest.split_once(close)?.1)));
    let (before, after) = around.unwrap_or((readme, ""));
    Ok(format!("{before}{open}{}{close}{after}", templates::render("proof.md", proof)?.trim_end()))
}
