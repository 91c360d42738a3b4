//! The tools that an agent gets from `deskcap serve`: one computer's screen and input, and nothing else.

use super::{Results, answer, attend, identity, listed};
use deskcap_computer::Call;
use deskcap_computer::driver::arguments::Space;
use deskcap_computer::driver::{Object, Reply, Spaces, TOOLS};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;

const PREFIX: &str = "computer_";

/// The computer that the tools work on.
pub trait Drive: Send + Sync + 'static {
    /// Known beside the computer, so that listing the tools never waits for an action.
    fn spaces(&self) -> Spaces;

    fn drive(
        &self,
        call: Call,
        tool: &'static str,
        arguments: Object,
    ) -> impl Future<Output = deskcap_core::error::Result<Reply>> + Send;
}

pub struct AgentTools<D>(pub std::sync::Arc<D>, pub Results);

impl<D: Drive> AgentTools<D> {
    pub fn tools(&self) -> Vec<rmcp::model::Tool> {
        let note = match self.0.spaces() {
            Spaces { default_space: Space::Frame, .. } => " Points are pixels of the frame.".to_owned(),
            Spaces { default_norm_scale, .. } => {
                format!(" Points are on a grid from 0 to {default_norm_scale} over the frame.")
            }
        };
        let one = |tool: &deskcap_computer::driver::Tool| {
            let note = if tool.takes("space") { note.as_str() } else { "" };
            listed(format!("{PREFIX}{}", tool.name), format!("{}{note}", tool.description), tool, self.1)
        };
        TOOLS.iter().map(one).collect()
    }
}

impl<D: Drive> ServerHandler for AgentTools<D> {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build()).with_server_info(identity())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let unknown = || ErrorData::invalid_params(format!("there is no tool {:?}", request.name), None);
        let tool =
            TOOLS.iter().find(|tool| request.name.strip_prefix(PREFIX) == Some(tool.name)).ok_or_else(unknown)?;
        let drive = |call: Call| self.0.drive(call, tool.name, request.arguments.unwrap_or_default());
        let words = |facts: &Value| match facts["summary"].as_str() {
            Some(summary) if facts.get("windows").or(facts.get("nodes")).is_none() => summary.to_owned(),
            _ => facts.to_string(),
        };
        Ok(self.1.of(answer(attend(&context, drive).await, words)).into())
    }
}
