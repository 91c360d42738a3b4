use super::flags::{ApplicationFlags, ComputerFlags, WithheldFlag};
use crate::output::{self, Status};
use crate::serve::{Access, Hosted, Pool, Spares, Venue, Wish, router};
use crate::web::Server;
use deskcap_actors::Interrupt;
use deskcap_computer::suite::{Suite, is_bundle};
use deskcap_computer::{Bundle, Call, Source, random_token, unenforced_limits};
use deskcap_core::error::{Code, Error, Result};
use serde_json::{Value, json};
use std::io::Write;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

#[derive(clap::Args)]
#[command(after_help = "Once the computer is ready, one line of JSON gives its `url`, `token` and `agent_token`.\n\
    DESKCAP_TOKEN and DESKCAP_AGENT_TOKEN set the tokens; otherwise they are random.")]
pub struct Arguments {
    /// The folder that `deskcap export` wrote. Several, or a folder of them, make a pool [default: an empty desktop]
    bundle: Vec<PathBuf>,
    #[command(flatten)]
    withheld: WithheldFlag,
    /// Run this application in an empty home, instead of a bundle
    #[arg(long, value_name = "ID", conflicts_with = "bundle")]
    desktop_entry: Option<String>,
    /// An argument for that application (repeatable)
    #[arg(long, value_name = "WORD", requires = "desktop_entry", allow_hyphen_values = true)]
    argument: Vec<String>,
    #[command(flatten)]
    application: ApplicationFlags,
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
    /// Start no computer until POST /episodes asks for one, and hold many
    #[arg(long, requires = "bundle", conflicts_with = "open_mcp")]
    pool: bool,
    /// How many computers are kept ready for the next resets [default: 0, or in a pool, one for each episode]
    #[arg(long, value_name = "N")]
    spares: Option<usize>,
    /// The most episodes that a pool holds at once
    #[arg(long, value_name = "N", default_value_t = 256)]
    max_episodes: usize,
    /// A pool closes an episode that nobody has called for this long
    #[arg(long, value_name = "S", default_value_t = 1800, value_parser = clap::value_parser!(u64).range(1..))]
    expire_seconds: u64,
    /// Keep each episode in this folder, as ATIF with its screens and its grade
    #[arg(long, value_name = "DIR")]
    trajectories: Option<PathBuf>,
    /// End when standard input closes, as when the program that started this one dies
    #[arg(long)]
    until_stdin_closes: bool,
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
    Ok(Access { tokens: Vec::from_iter(token), agent_token })
}

fn announce(mut line: Value, venue: &Venue) -> Result<()> {
    line["limits"] = json!(venue.spec.limits);
    line["limits"]["not_enforced"] = json!(unenforced_limits(venue.spec.backend));
    writeln!(std::io::stdout(), "{line}").map_err(|error| Error::io("print the URL", error))
}

async fn serve_one(venue: Arc<Venue>, server: Server, access: Access, interrupt: Interrupt) -> Result<Status> {
    let hosted = Hosted::start(venue.clone(), &Wish::default(), Call::new(interrupt.clone(), output::progress)).await?;
    let served = async {
        let facts = hosted.with(Call::default(), |episode, _| {
            Ok((episode.desktop.backend(), episode.desktop.container()?, episode.readiness.clone()))
        });
        let ((backend, container, readiness), source) = (facts.await?, &venue.spec.source);
        let tasks = source
            .bundle()
            .iter()
            .flat_map(|own| &own.tasks)
            .map(|task| json!({"name": task.name, "prompt": task.prompt}))
            .collect::<Vec<_>>();
        let line = json!({
            "url": server.url,
            "token": access.tokens.first(),
            "agent_token": access.agent_token,
            "name": source.name(),
            "backend": backend,
            "container": container,
            "ready": readiness.ready,
            "detail": readiness.detail,
            "tasks": tasks,
        });
        announce(line, &venue)?;
        server.run(router(hosted.clone(), access)).await
    };
    let status = tokio::select! {
        served = served => served.map(|()| Status::Done),
        () = interrupt.raised() => Ok(Status::Interrupted),
    };
    hosted.close().await.and(status)
}

async fn serve_pool(pool: Arc<Pool>, server: Server, interrupt: Interrupt) -> Result<Status> {
    let status = tokio::select! {
        served = server.run(pool.router()) => served.map(|()| Status::Done),
        () = pool.expire() => Ok(Status::Done),
        () = interrupt.raised() => Ok(Status::Interrupted),
    };
    pool.close_all().await.and(status)
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let (access, withheld_copy) = (access(&arguments)?, arguments.withheld.withheld_copy);
    let is_pool = arguments.pool || arguments.bundle.len() > 1 || arguments.bundle.iter().any(|path| !is_bundle(path));
    if is_pool && arguments.open_mcp {
        return Err(Error::new(
            Code::Usage,
            "a pool gives each episode its own token",
            "Leave out --open-mcp, or serve one bundle.",
        ));
    }
    let suite = is_pool.then(|| Suite::open(&arguments.bundle)).transpose()?;
    let source = match (arguments.bundle.first().filter(|_| !is_pool), arguments.desktop_entry) {
        (Some(path), _) => Source::Bundle(Arc::new(Bundle::open(path)?.with_copy(withheld_copy.clone()))),
        (_, Some(desktop_entry)) => {
            Source::Application(arguments.application.request(desktop_entry, arguments.argument)?)
        }
        (None, None) => Source::Empty,
    };
    let venue = Arc::new(Venue {
        spec: arguments.computer.spec(source),
        suite,
        has_one_screen: arguments.computer.screen.is_some(),
        withheld_copy,
        allows_exec: arguments.allow_exec,
        trajectories: arguments.trajectories,
        spares: Spares::default(),
        most_spares: arguments.spares.or((!is_pool).then_some(0)),
        episodes: 0.into(),
    });
    super::serving(async {
        let (interrupt, server) =
            (crate::signals::interrupt()?, Server::bind(arguments.listen, &arguments.allow_host).await?);
        if arguments.until_stdin_closes {
            let interrupt = interrupt.clone();
            std::thread::spawn(move || (std::io::copy(&mut std::io::stdin(), &mut std::io::sink()), interrupt.raise()));
        }
        let status = match &venue.suite {
            Some(suite) => {
                let token = access.tokens.first().cloned();
                announce(json!({"url": server.url, "token": token, "task_count": suite.entries.len()}), &venue)?;
                let lifetime = Duration::from_secs(arguments.expire_seconds);
                serve_pool(Pool::new(venue.clone(), token, arguments.max_episodes, lifetime), server, interrupt).await
            }
            None => serve_one(venue.clone(), server, access, interrupt).await,
        };
        venue.spares.close_all().await;
        status
    })
}
