//! The tools that an agent gets from `deskcap serve`: one computer's screen and input, and nothing else.

use super::{answer, attend, identity, listed};
use deskcap_computer::driver::arguments::Space;
use deskcap_computer::driver::{Spaces, TOOLS};
use deskcap_computer::{Call, Computer};
use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use std::sync::Arc;

const PREFIX: &str = "computer_";

#[derive(Clone)]
pub struct AgentTools {
    pub computer: Computer,
    /// Kept beside the computer, so that listing the tools never waits for an action.
    pub spaces: Arc<Mutex<Spaces>>,
}

impl AgentTools {
    pub fn tools(&self) -> Vec<rmcp::model::Tool> {
        let note = match *self.spaces.lock() {
            Spaces { default_space: Space::Frame, .. } => " Points are pixels of the frame.".to_owned(),
            Spaces { default_norm_scale, .. } => {
                format!(" Points are on a grid from 0 to {default_norm_scale} over the frame.")
            }
        };
        let one = |tool: &deskcap_computer::driver::Tool| {
            let note = if tool.takes("space") { note.as_str() } else { "" };
            listed(format!("{PREFIX}{}", tool.name), format!("{}{note}", tool.description), tool)
        };
        TOOLS.iter().map(one).collect()
    }
}

impl ServerHandler for AgentTools {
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
        let (arguments, spaces) = (request.arguments.unwrap_or_default(), *self.spaces.lock());
        let drive = |call: Call| {
            self.computer.with(call, move |episode| {
                episode.driver.spaces = spaces;
                episode.drive(tool.name, arguments)
            })
        };
        let words = |facts: &Value| match facts["summary"].as_str() {
            Some(summary) if facts.get("windows").or(facts.get("nodes")).is_none() => summary.to_owned(),
            _ => facts.to_string(),
        };
        Ok(answer(attend(&context, drive).await, words).into())
    }
}
