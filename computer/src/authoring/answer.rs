//! How a task must be finished, as its author says it.

use deskcap_core::episode::Status;
use deskcap_core::error::Result;
use deskcap_core::task::Kind;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    /// `infeasible` for a task that cannot be done. Default: done, with `value` as the answer.
    pub status: Option<Status>,
    /// A number, a text, or a list of them.
    #[schemars(extend("anyOf" = [{"type": "number"}, {"type": "string"}, {"type": "array", "items": {"anyOf": [{"type": "number"}, {"type": "string"}]}}]))]
    #[serde(default)]
    pub value: Value,
    /// Other values that are right too.
    #[schemars(extend("items" = {"anyOf": [{"type": "number"}, {"type": "string"}]}))]
    #[serde(default)]
    pub alternatives: Vec<Value>,
    /// How far off each number may be.
    pub tolerance: Option<f64>,
    /// Whether a list must be in this order.
    #[serde(default)]
    pub ordered: bool,
}

impl Answer {
    pub fn as_check(&self) -> Result<Kind> {
        if self.status == Some(Status::Infeasible) {
            return Ok(Kind::Infeasible);
        }
        let mut check = json!({"id": "answer", "kind": "answer_is", "value": self.value, "alternatives": self.alternatives, "ordered": self.ordered});
        if let Some(tolerance) = self.tolerance {
            check["tolerance"] = tolerance.into();
        }
        let task = json!({"version": deskcap_core::task::VERSION, "name": "answer", "prompt": "-", "checks": [check]});
        let mut task = deskcap_readers::files::parse_task(task.to_string().as_bytes(), "of the answer")?;
        Ok(task.checks.remove(0).kind)
    }
}
