use crate::mcp::{Builder, Results};
use crate::output::Status;
use deskcap_core::error::{Code, Error, OrLog, Result};
use rmcp::ServiceExt;

#[derive(clap::Args)]
pub struct Arguments {
    /// Send no structuredContent, for a client such as Codex that would show it in place of a screenshot
    #[arg(long)]
    plain: bool,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    super::serving(async {
        let (builder, interrupt) = (
            Builder::new(if arguments.plain { Results::Plain } else { Results::Structured }),
            crate::signals::interrupt()?,
        );
        let serve = async {
            let running = builder.clone().serve(rmcp::transport::io::stdio_pipes()).await.map_err(|error| {
                let next_step = "Name `deskcap mcp` as a server's command in an MCP client, which speaks on its stdin.";
                Error::new(Code::Usage, format!("no MCP client began a session: {error}"), next_step)
            })?;
            running.waiting().await.or_log("serve the session");
            Ok(Status::Done)
        };
        let status = tokio::select! {
            served = serve => served,
            () = interrupt.raised() => Ok(Status::Interrupted),
        };
        builder.close_all().await.and(status)
    })
}
