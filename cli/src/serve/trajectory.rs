//! An episode as ATIF, with its screens beside it. It is written when it is graded, and again when it ends.

use deskcap_computer::driver::Object;
use deskcap_computer::{Graded, json, random_token, write_json, write_whole};
use deskcap_core::error::{Error, OrLog, Result};
use deskcap_core::text::{sha256, slug};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

pub const TRAJECTORY_FILE: &str = "trajectory.json";

pub struct Trajectory {
    folder: PathBuf,
    steps: Vec<Value>,
    extra: Value,
    has_news: bool,
}

/// A picture's bytes, and their media type.
pub type Screen<'a> = (&'a [u8], &'a str);

fn now() -> String {
    humantime::format_rfc3339_millis(std::time::SystemTime::now()).to_string()
}

impl Trajectory {
    /// Nothing is written for an episode in which nothing happens.
    pub fn new(root: &Path, task: &str, prompt: &str) -> Result<Self> {
        let (began, name) = (now(), slug(task, 80));
        let folder =
            root.join(format!("{name}-{}-{}", began.replace(|c: char| !c.is_ascii_digit(), ""), random_token::<3>()?));
        let asked =
            json!({"step_id": 1, "timestamp": began, "source": "user", "message": [{"type": "text", "text": prompt}]});
        Ok(Self { folder, steps: vec![asked], extra: json!({ "task": task }), has_news: false })
    }

    fn make_folder(&self) -> Result<()> {
        std::fs::create_dir_all(&self.folder).map_err(|error| Error::io("make a folder for the trajectory", error))
    }

    /// Named by its content, so that a screen that recurs is kept once.
    fn keep(&mut self, (bytes, media_type): Screen<'_>) -> Result<Value> {
        let path = format!("{}.{}", &sha256(bytes)[..16], media_type.trim_start_matches("image/"));
        self.make_folder().and_then(|()| write_whole(&self.folder.join(&path), bytes))?;
        self.has_news = true;
        Ok(json!({"type": "image", "source": {"media_type": media_type, "path": path}}))
    }

    pub fn begin_with(&mut self, screen: Screen<'_>) -> Result<()> {
        let image = self.keep(screen)?;
        self.steps[0]["message"].as_array_mut().into_iter().for_each(|parts| parts.push(image.clone()));
        Ok(())
    }

    /// One step: each tool with its arguments and its result in words, and the screen after them.
    pub fn add(&mut self, calls: Vec<(String, Object, String)>, screen: Option<Screen<'_>>) -> Result<()> {
        let (number, image) = (self.steps.len() + 1, screen.map(|own| self.keep(own)).transpose()?);
        let (mut tool_calls, mut results) = (Vec::new(), Vec::new());
        for (at, (tool, arguments, words)) in calls.into_iter().enumerate() {
            let id = format!("call-{number}-{at}");
            tool_calls
                .push(json!({"tool_call_id": id, "function_name": format!("computer_{tool}"), "arguments": arguments}));
            results.push(json!({"source_call_id": id, "content": words}));
        }
        results.extend(image.map(|image| json!({ "content": [image] })));
        self.steps.push(json!({
            "step_id": number, "timestamp": now(), "source": "agent", "message": "",
            "tool_calls": tool_calls, "observation": {"results": results},
        }));
        self.has_news = true;
        Ok(())
    }

    pub fn end_with(&mut self, graded: &Result<Graded>) -> Result<()> {
        (self.extra["grade"], self.extra["fault"]) = match graded {
            Ok(graded) => (json(graded)?, Value::Null),
            Err(error) => (Value::Null, error.message.as_str().into()),
        };
        self.write()
    }

    fn write(&mut self) -> Result<()> {
        self.has_news = false;
        let agent = json!({"name": "deskcap-episode", "version": env!("CARGO_PKG_VERSION")});
        let whole = json!({"schema_version": "ATIF-v1.8", "agent": agent, "steps": self.steps, "extra": self.extra});
        self.make_folder().and_then(|()| write_json(&self.folder.join(TRAJECTORY_FILE), &whole))
    }
}

impl Drop for Trajectory {
    fn drop(&mut self) {
        if self.has_news {
            self.write().or_log("write a trajectory");
        }
    }
}
