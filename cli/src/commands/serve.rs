use crate::output::{self, Status};
use crate::serve::{Access, router};
use crate::web::Server;
use deskcap_computer::wire::Display;
use deskcap_computer::{Building, Choice};
use deskcap_computer::{Bundle, Call, Computer, Request, Source, Spec, random_token};
use deskcap_core::error::{Code, Error, Result};
use deskcap_exporters::image;
use serde_json::json;
use std::io::Write;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(clap::Args)]
#[command(after_help = "Once the computer is ready, one line of JSON gives its `url`, `token` and `agent_token`.\n\
    DESKCAP_TOKEN and DESKCAP_AGENT_TOKEN set the tokens; otherwise they are random.")]
pub struct Arguments {
    /// The folder that `deskcap export` wrote [default: an empty desktop]
    bundle: Option<PathBuf>,
    #[command(flatten)]
    withheld: WithheldFlag,
    /// Run this application in an empty home, instead of a bundle
    #[arg(long, value_name = "ID", conflicts_with = "bundle")]
    desktop_entry: Option<String>,
    /// An argument for that application (repeatable)
    #[arg(long, value_name = "WORD", requires = "desktop_entry", allow_hyphen_values = true)]
    argument: Vec<String>,
    #[command(flatten)]
    application: InstallFlag,
    #[command(flatten)]
    computer: ComputerFlags,
    /// The address to listen on; port 0 takes a free one
    #[arg(long, value_name = "IP:PORT", default_value = "127.0.0.1:0")]
    listen: SocketAddr,
    /// A name under which clients reach this server, beside loopback's (repeatable)
    #[arg(long, value_name = "HOST")]
    allow_host: Vec<String>,
    /// Let holders of the token run commands on the computer
    #[arg(long)]
    allow_exec: bool,
    /// Open every route to anyone on this machine; only on loopback
    #[arg(long, conflicts_with = "allow_host")]
    no_token: bool,
    /// Let /mcp, which has only the screen and input, go without a token; for a private network
    #[arg(long)]
    open_mcp: bool,
}

/// What every command that starts a computer of an application takes.
#[derive(clap::Args)]
pub struct InstallFlag {
    /// How a container installs the application, as in {"kind": "archive", "package": "nedit"}
    #[arg(long, value_name = "JSON", requires = "desktop_entry", value_parser = install)]
    pub install: Option<Box<image::Request>>,
}

/// What every command that starts a computer of a bundle takes.
#[derive(clap::Args)]
pub struct WithheldFlag {
    /// The folder that the export's --withheld-copy wrote, to use in place of the withheld files' variables
    #[arg(long, value_name = "FOLDER", requires = "bundle")]
    pub withheld_copy: Option<PathBuf>,
}

/// What every command that starts a computer takes.
#[derive(clap::Args)]
pub struct ComputerFlags {
    /// Where the computer runs: local, docker, or auto, which is local if the application is installed
    #[arg(long, default_value = "auto", value_parser = backend)]
    backend: Choice,
    /// The screen's size
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "1280x800", value_parser = size)]
    screen: (u16, u16),
    /// Give the display software OpenGL, which costs about 50 MB
    #[arg(long)]
    gl: bool,
    /// For docker, the image to build on [default: DESKCAP_BASE_IMAGE, or the official one of the release]
    #[arg(long, value_name = "IMAGE")]
    base_image: Option<String>,
    /// For docker, one more argument of `docker build`, after those in DESKCAP_BUILD_OPTIONS (repeatable)
    #[arg(long, value_name = "WORD", allow_hyphen_values = true)]
    build_option: Vec<String>,
}

impl ComputerFlags {
    pub fn spec(&self, source: Source) -> Spec {
        Spec {
            source,
            display: Display { width: self.screen.0, height: self.screen.1, gl: self.gl },
            backend: self.backend,
            building: Building { base_image: self.base_image.clone(), options: self.build_option.clone() },
        }
    }
}

fn backend(name: &str) -> Result<Choice, &'static str> {
    if name == "here" {
        Ok(Choice::Here)
    } else {
        serde_json::from_value(name.into()).map_err(|_| "write auto, local or docker")
    }
}

fn install(text: &str) -> Result<Box<image::Request>, String> {
    serde_json::from_str(text).map_err(|error| {
        let cause = if text.trim_start().starts_with('{') { error.to_string() } else { "it is no JSON object".into() };
        format!(r#"{cause}; write it as '{{"kind": "archive", "package": "NAME"}}'"#)
    })
}

fn size(text: &str) -> Result<(u16, u16), &'static str> {
    let sides = text.split_once('x').and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
    sides.ok_or("write it as 1280x800")
}

fn access(arguments: &Arguments) -> Result<Access> {
    if arguments.no_token && !arguments.listen.ip().is_loopback() {
        let message =
            format!("--no-token would open the computer and its grader to all who reach {}", arguments.listen);
        return Err(Error::new(Code::Usage, message, "Listen on loopback, or leave --no-token out."));
    }
    let token = |variable: &str, is_open: bool| match std::env::var(variable).ok().filter(|token| !token.is_empty()) {
        _ if is_open || arguments.no_token => Ok(None),
        Some(token) => Ok(Some(token)),
        None => random_token::<32>().map(Some),
    };
    let (token, agent_token) = (token("DESKCAP_TOKEN", false)?, token("DESKCAP_AGENT_TOKEN", arguments.open_mcp)?);
    if token.is_some() && token == agent_token {
        let message = "the two tokens are the same, so the agent could reach the grader";
        return Err(Error::new(Code::Usage, message, "Give DESKCAP_AGENT_TOKEN a value of its own."));
    }
    Ok(Access { token, agent_token, allows_exec: arguments.allow_exec })
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let access = access(&arguments)?;
    let source = match (&arguments.bundle, arguments.desktop_entry) {
        (Some(path), _) => Source::Bundle(Arc::new(Bundle::open(path)?.with_copy(arguments.withheld.withheld_copy))),
        (_, Some(desktop_entry)) => Source::Application(Request {
            desktop_entry,
            arguments: arguments.argument,
            install: arguments.application.install,
            ..Request::default()
        }),
        (None, None) => Source::Empty,
    };
    super::serving(async {
        let (interrupt, server) =
            (crate::signals::interrupt()?, Server::bind(arguments.listen, &arguments.allow_host).await?);
        let computer =
            <Computer>::start(arguments.computer.spec(source.clone()), Call::new(interrupt.clone(), output::progress))
                .await?;
        let (backend, container, readiness) = computer
            .with(Call::default(), |episode| {
                Ok((episode.desktop.backend(), episode.desktop.container()?, episode.readiness.clone()))
            })
            .await?;
        let line = json!({
            "url": server.url,
            "token": access.token,
            "agent_token": access.agent_token,
            "name": source.name(),
            "backend": backend,
            "container": container,
            "ready": readiness.ready,
            "detail": readiness.detail,
            "tasks": source.bundle().map_or(Vec::new(), |bundle| {
                bundle.tasks.iter().map(|task| json!({"name": task.name, "prompt": task.prompt})).collect()
            }),
        });
        let served = async {
            writeln!(std::io::stdout(), "{line}").map_err(|error| Error::io("print the URL", error))?;
            server.run(router(computer.clone(), source, readiness, access)).await
        };
        let status = tokio::select! {
            served = served => served.map(|()| Status::Done),
            () = interrupt.raised() => Ok(Status::Interrupted),
        };
        computer.close().await.and(status)
    })
}
