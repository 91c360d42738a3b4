//! The routes of a rollout: a reset that may name another task, and a step that ends with a settled screen.

use super::hosted::Run;
use super::{Hosted, Shared, Wish};
use crate::mcp::error_facts;
use crate::web::{Refusal, parse_body};
use axum::Json;
use axum::body::Bytes;
use base64::prelude::{BASE64_STANDARD, Engine};
use deskcap_computer::driver::{Object, Reply};
use deskcap_computer::{Call, Episode, Graded, Observation, Stepped};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::task::Task;
use serde::Deserialize;
use serde_json::{Value, json};
use std::time::Duration;

const PNG: &str = "image/png";

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Observe {
    #[serde(default)]
    tree: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Beginning {
    launch: Option<bool>,
    task: Option<String>,
    next: Option<String>,
    max_steps: Option<usize>,
    pub observe: Option<Observe>,
}

impl Beginning {
    pub fn wish(&self) -> Wish {
        Wish {
            task: self.task.clone(),
            next: self.next.clone(),
            max_steps: self.max_steps,
            is_unlaunched: self.launch == Some(false),
        }
    }
}

fn shown(Observation { png, size: [width, height], tree }: &Observation) -> Value {
    let mut shown = json!({"screenshot": BASE64_STANDARD.encode(&**png), "width": width, "height": height});
    if let Some(tree) = tree {
        shown["tree"] = json!(tree);
    }
    shown
}

/// How an episode stands at its start.
pub async fn beginning(hosted: &Hosted, observe: Option<Observe>) -> Result<Value> {
    let describe = move |episode: &mut Episode, run: &Run| {
        let mut facts = json!(episode.readiness);
        if let Some((name, own)) = &run.task {
            (facts["task"], facts["prompt"]) = (json!(name), json!(run.source.task(Some(own))?.prompt));
            facts["screen"] = json!([episode.desktop.display.width, episode.desktop.display.height]);
        }
        if let Some(observation) = observe.map(|own| episode.observe(own.tree)).transpose()? {
            run.progress.lock().trajectory.as_mut().map(|own| own.begin_with((&observation.png, PNG))).transpose()?;
            facts["observation"] = shown(&observation);
        }
        Ok(facts)
    };
    hosted.with(Call::default(), describe).await
}

pub async fn reset(hosted: Shared, body: Bytes) -> Result<Json<Value>, Refusal> {
    let asked: Beginning = parse_body(&body)?;
    hosted.0.clone().reset(asked.wish()).await?;
    Ok(Json(beginning(&hosted, asked.observe).await?))
}

/// Without `quiet`, it waits only as long as the task's application needs.
pub fn grade(episode: &Episode, run: &Run, task: &Task, quiet: Option<Duration>) -> Result<Graded> {
    let graded = quiet.map_or_else(|| episode.grade_promptly(task), |quiet| episode.grade(task, quiet));
    episode.desktop.call.proceed()?;
    run.progress.lock().trajectory.as_mut().map(|own| own.end_with(&graded)).transpose()?;
    graded
}

fn take_step(episode: &mut Episode, run: &Run, actions: Vec<Object>, observe: Option<Observe>) -> Result<Value> {
    if run.progress.lock().is_over {
        return Err(Error::new(Code::OutOfOrder, "the episode is over", "Reset it."));
    }
    let Stepped { replies, refusal } = episode.step(actions.clone())?;
    let observation = observe.map(|own| episode.observe(own.tree)).transpose()?;
    let (terminated, mut progress) = (episode.desktop.finish.is_some(), run.progress.lock());
    progress.steps += 1;
    let truncated = !terminated && progress.max_steps.is_some_and(|most| progress.steps >= most);
    progress.is_over = terminated || truncated;
    if let Some(trajectory) = &mut progress.trajectory {
        let words = replies
            .iter()
            .map(|own| own.structured["summary"].as_str().unwrap_or_default())
            .chain(refusal.iter().map(|own| &*own.message));
        let call = |(mut action, words): (Object, &str)| {
            (
                action.shift_remove("action").and_then(|own| own.as_str().map(str::to_owned)).unwrap_or_default(),
                action,
                words.to_owned(),
            )
        };
        trajectory.add(
            actions.into_iter().zip(words).map(call).collect(),
            observation.as_ref().map(|own| (&own.png[..], PNG)),
        )?;
    }
    drop(progress);
    let task =
        run.task.as_ref().filter(|_| terminated || truncated).map(|own| run.source.task(Some(&own.1))).transpose()?;
    let result = |Reply { mut structured, picture }: Reply| {
        // A frame is what the observation shows.
        if let Some(picture) = picture.filter(|own| own.facts.frame_id.is_empty()) {
            structured["image"] = BASE64_STANDARD.encode(&*picture.bytes).into();
        }
        structured
    };
    Ok(json!({
        "results": replies.into_iter().map(result).collect::<Vec<_>>(),
        "refusal": refusal.as_ref().map(error_facts),
        "terminated": terminated,
        "truncated": truncated,
        "grade": task.map(|task| grade(episode, run, task, None)).transpose()?,
        "observation": observation.as_ref().map(shown),
    }))
}

pub async fn step(hosted: Shared, body: Bytes) -> Result<Json<Value>, Refusal> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Asked {
        actions: Vec<Object>,
        observe: Option<Observe>,
    }
    let Asked { actions, observe } = parse_body(&body)?;
    Ok(Json(hosted.with(Call::default(), move |episode, run| take_step(episode, run, actions, observe)).await?))
}
