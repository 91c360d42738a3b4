//! What the page about a folder of trajectories shows: how each task went, and each episode step by step.

use crate::serve::TRAJECTORY_FILE;
use base64::prelude::{BASE64_STANDARD, Engine};
use deskcap_computer::suite::find_folders;
use deskcap_core::error::Result;
use deskcap_core::files::Files;
use deskcap_core::paths::to_text;
use deskcap_core::text::{counted, shorten};
use deskcap_readers::files::Folder;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The screens of further episodes are left out, so that a browser can open the page. Failed ones come first.
const SCREEN_BYTES: usize = 96 << 20;
const DEEPEST: usize = 4;

struct Episode {
    folder: PathBuf,
    trajectory: Value,
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

impl Episode {
    fn grade(&self) -> &Value {
        &self.trajectory["extra"]["grade"]
    }

    /// `None` for a fault, which is no score.
    fn reward(&self) -> Option<f64> {
        self.grade()["reward"].as_f64()
    }

    fn screen(&self, step: &Value, room: &mut usize) -> Option<String> {
        let results = items(&step["observation"]["results"]).iter().flat_map(|own| items(&own["content"]));
        let source = &items(&step["message"]).iter().chain(results).rfind(|own| own["type"] == "image")?["source"];
        let kind =
            source["media_type"].as_str().filter(|own| matches!(*own, "image/png" | "image/jpeg") && *room > 0)?;
        let bytes = Folder::open(&self.folder).ok()?.bytes(source["path"].as_str()?).ok()??;
        *room = room.saturating_sub(bytes.len());
        Some(format!("data:{kind};base64,{}", BASE64_STANDARD.encode(bytes)))
    }

    fn shown(&self, room: &mut usize) -> Value {
        let call = |own: &Value| {
            let name = own["function_name"].as_str().unwrap_or_default().trim_start_matches("computer_");
            format!("{name} {}", shorten(&own["arguments"].to_string(), 400))
        };
        let step = |own: &Value| json!({"calls": items(&own["tool_calls"]).iter().map(call).collect::<Vec<_>>(), "screen": self.screen(own, room)});
        let failed: Vec<&Value> =
            items(&self.grade()["checks"]).iter().filter(|own| own["result"] != "passed").collect();
        json!({
            "name": self.folder.file_name().map(to_text), "reward": self.reward(), "score": self.grade()["score"],
            "fault": self.trajectory["extra"]["fault"], "failed": failed,
            "steps": items(&self.trajectory["steps"]).iter().map(step).collect::<Vec<_>>(),
        })
    }
}

/// `None` if the folder holds no trajectory.
pub fn of(folder: &Path) -> Result<Option<Value>> {
    let folders = find_folders(folder, |own| own.join(TRAJECTORY_FILE).exists(), DEEPEST).unwrap_or_default();
    let (mut episodes, mut unread) = (Vec::new(), Vec::new());
    for folder in &folders {
        let bytes = Folder::open(folder)?.bytes(TRAJECTORY_FILE).ok().flatten().unwrap_or_default();
        match serde_json::from_slice::<Value>(&bytes).ok().filter(|own| own["steps"].is_array()) {
            Some(trajectory) => episodes.push(Episode { folder: folder.clone(), trajectory }),
            None => unread.push(to_text(folder)),
        }
    }
    episodes.sort_by_key(|own| own.reward() == Some(1.0));
    let (mut room, mut tasks) = (SCREEN_BYTES, BTreeMap::<&str, Vec<(&Episode, Value)>>::new());
    for own in &episodes {
        tasks
            .entry(own.trajectory["extra"]["task"].as_str().unwrap_or("no task"))
            .or_default()
            .push((own, own.shown(&mut room)));
    }
    let task = |(name, all): (&str, Vec<(&Episode, Value)>)| {
        let scores: Vec<f64> = all.iter().filter_map(|own| own.0.grade()["score"].as_f64()).collect();
        let (graded, passed) = (scores.len(), all.iter().filter(|own| own.0.reward() == Some(1.0)).count());
        let share = |sum: f64| (graded > 0).then(|| sum / graded as f64);
        json!({
            "name": name, "prompt": all[0].0.trajectory["steps"][0]["message"][0]["text"], "graded": graded, "passed": passed,
            "rate": share(passed as f64).map(|own| format!("{:.0}%", own * 100.0)),
            "score": share(scores.iter().sum()).map(|own| format!("{own:.2}")),
            "episodes": all.into_iter().map(|own| own.1).collect::<Vec<_>>(),
        })
    };
    let tasks: Vec<Value> = tasks.into_iter().map(task).collect();
    let title = format!("{} of {}", counted(episodes.len(), "episode"), counted(tasks.len(), "task"));
    Ok((!folders.is_empty()).then(|| json!({"title": title, "tasks": tasks, "unread": unread, "is_cut": room == 0})))
}
