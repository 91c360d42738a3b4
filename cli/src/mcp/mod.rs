//! What the two MCP servers share: how tools are listed, and how results, errors, progress and cancellation travel.

mod agent_tools;
mod build_calls;
mod build_tools;
mod builder;
mod parameters;

pub use agent_tools::{AgentTools, Drive};
pub use builder::Builder;

use base64::prelude::{BASE64_STANDARD, Engine};
use deskcap_actors::Interrupt;
use deskcap_computer::Call;
use deskcap_computer::driver::{Outcome, Reply, Tool};
use deskcap_core::error::{Code, Error, OrLog, Result};
use rmcp::RoleServer;
use rmcp::model::{self, CallToolResult, ContentBlock, Implementation, ProgressNotificationParam};
use rmcp::service::RequestContext;
use serde_json::{Value, json};
use std::time::Duration;
use tokio::sync::watch;

/// A client that restarts its timeout on progress then keeps waiting.
const HEARTBEAT: Duration = Duration::from_secs(5);
/// In base64. Models refuse larger images.
const MAX_IMAGE_BYTES: usize = 5 << 20;

fn identity() -> Implementation {
    Implementation::new("deskcap", env!("CARGO_PKG_VERSION"))
}

/// Some clients show their model nothing but a result's `structuredContent` if it has any, and so no screenshot.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Results {
    #[default]
    Structured,
    Plain,
}

/// Some clients hold an error against the schema too, so it admits either.
fn listed(name: String, description: String, tool: &Tool, results: Results) -> model::Tool {
    let (listed, mut output) = (model::Tool::new(name, description, tool.input.clone()), tool.output.clone());
    if let Some(required) = output.shift_remove("required") {
        output.insert(
            "anyOf".into(),
            json!([{"required": required}, {"required": ["code", "message", "retryable", "applied"]}]),
        );
    }
    if results == Results::Plain { listed } else { listed.with_raw_output_schema(output.into()) }
}

impl Results {
    fn of(self, mut result: CallToolResult) -> CallToolResult {
        result.structured_content.take_if(|_| self == Self::Plain);
        result
    }
}

/// An error as agentenv's protocol has it, which the build tools use too.
pub fn error_facts(error: &Error) -> Value {
    json!({
        "code": error.code,
        "message": error.message,
        "retryable": matches!(error.code, Code::StaleFrame | Code::DeviceUnavailable),
        "applied": if Outcome::of(Some(error)) == Outcome::Refused { "no" } else { "unknown" },
        "hint": error.next_step,
    })
}

fn failure(error: &Error, done: Option<Value>) -> CallToolResult {
    let mut result = CallToolResult::error(vec![ContentBlock::text(format!(
        "{}. {}",
        error.message.trim_end_matches('.'),
        error.next_step
    ))]);
    let mut facts = error_facts(error);
    if let Some(done) = done {
        (facts["applied"], facts["details"]) = ("yes".into(), json!({ "result": done }));
    }
    result.structured_content = Some(facts);
    result
}

/// `words` gives the text block, which is all that some clients show their model.
fn answer(reply: Result<Reply>, words: impl FnOnce(&Value) -> String) -> CallToolResult {
    let Reply { structured, picture } = match reply {
        Ok(reply) => reply,
        Err(error) => return failure(&error, None),
    };
    let mut content = vec![ContentBlock::text(words(&structured))];
    if let Some(picture) = picture {
        let data = BASE64_STANDARD.encode(&*picture.bytes);
        if data.len() > MAX_IMAGE_BYTES {
            let message = format!("it was done, but its image is larger than {} MiB", MAX_IMAGE_BYTES >> 20);
            let next_step = "Ask for a screenshot of a region, or as jpeg with a lower quality.";
            return failure(&Error::new(Code::InvalidArgument, message, next_step), Some(structured));
        }
        content.push(ContentBlock::image(data, picture.mime_type));
    }
    let mut result = CallToolResult::success(content);
    result.structured_content = Some(structured);
    result
}

/// Runs `work` to its end, telling it if the client cancels, and telling the client how it goes if it asked.
async fn attend<T, F: Future<Output = T>>(context: &RequestContext<RoleServer>, work: impl FnOnce(Call) -> F) -> T {
    let (interrupt, (lines, mut latest)) =
        (Interrupt::default(), watch::channel("waiting for the computer".to_owned()));
    let work = work(Call::new(interrupt.clone(), move |line| drop(lines.send_replace(line.to_owned()))));
    let cancel = async {
        context.ct.cancelled().await;
        interrupt.raise();
        std::future::pending().await
    };
    let report = async {
        let Some(token) = context.meta.get_progress_token() else { return std::future::pending().await };
        for count in 1_u32.. {
            tokio::select! {
                Ok(()) = latest.changed() => {}
                () = tokio::time::sleep(HEARTBEAT) => {}
            }
            let note =
                ProgressNotificationParam::new(token.clone(), count.into()).with_message(latest.borrow().clone());
            context.peer.notify_progress(note).await.or_log("send progress");
        }
        std::future::pending().await
    };
    tokio::select! {
        biased;
        done = work => done,
        never = cancel => never,
        never = report => never,
    }
}
