//! One module for each command: its flags, the library call, and its wording on a terminal.

mod build;
mod capture;
mod check;
mod collect;
mod diff;
mod doctor;
mod draft;
mod export;
mod flags;
mod list;
mod manuals;
mod mcp;
mod plant_seed;
mod prove;
mod readers;
mod recover;
mod report;
mod reward;
mod schema;
mod serve;
mod slots;
mod state;
mod studio;
mod vary;
mod view;

use crate::output::{Output, Status};
use deskcap_computer::Call;
use deskcap_core::error::{Code, Error, Result};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Demonstrate a task once in your browser, and get a proven bundle
    Studio(studio::Arguments),
    /// Launch an application, and record its windows and what it does to your files
    #[command(alias = "capture-desktop-application")]
    Capture(capture::Arguments),
    /// Finish a capture whose process died, and end what it left running
    Recover(recover::Arguments),
    /// Show a capture's files: their roles, versions and changes
    #[command(alias = "inspect-desktop-application-state")]
    State(state::Arguments),
    /// Write one HTML page about a capture, a suite, or a folder of trajectories
    Report(Box<report::Arguments>),
    /// Draft a task from a capture, or from copies of a home directory
    #[command(alias = "describe-desktop-application-task")]
    Draft(Box<draft::Arguments>),
    /// Grade a home directory against a task; nothing in it changes
    Check(check::Arguments),
    /// Write a bundle that runs the captured application as an environment, or a suite as a Harbor dataset
    #[command(alias = "export-desktop-application")]
    Export(Box<export::Arguments>),
    /// Test a bundle's tasks in the real application: replays must pass, and wrong attempts fail
    Prove(prove::Arguments),
    /// Make proven bundles from the sources of tasks, such as those of the starter suite
    Build(build::Arguments),
    /// Make many proven tasks from one, by replaying it with other values
    Vary(vary::Arguments),
    /// Show or change what varies between a task's variants
    Slots(slots::Arguments),
    /// Join tasks of one environment into longer ones, with a part for each
    Chain(vary::ChainArguments),
    /// List the tasks of a bundle or a suite
    List(list::Arguments),
    /// Lay a bundle's seed into a home; a bundle runs this on its own computer
    #[command(hide = true)]
    PlantSeed(plant_seed::Arguments),
    /// Pack a bundle's files once they have settled; a Harbor task runs this on its desktop
    #[command(hide = true)]
    Collect(collect::Arguments),
    /// Grade collected files, and write Harbor's reward; a Harbor task runs this in its verifier
    #[command(hide = true)]
    Reward(reward::Arguments),
    /// Run one private desktop or a pool of them, and serve screen, input, grader and reset over HTTP
    Serve(serve::Arguments),
    /// Serve the tools that build and witness an environment, over MCP on stdio
    Mcp(mcp::Arguments),
    /// Show one file as a typed view
    View(view::Arguments),
    /// Compare two files or two folders by their views
    Diff(diff::Arguments),
    /// List the file formats that this build reads
    Readers,
    /// Print the JSON Schema of a stored format
    Schema {
        /// The kind of file
        stored: schema::Stored,
    },
    /// Write the man pages and the shell completions
    Manuals(manuals::Arguments),
    /// Say what this machine lacks, and the command that mends it
    Doctor,
}

impl Command {
    pub fn run(self, output: &Output) -> Result<Status> {
        match self {
            Self::Studio(arguments) => studio::run(arguments, output),
            Self::Capture(arguments) => capture::run(arguments, output),
            Self::Recover(arguments) => recover::run(arguments, output),
            Self::Manuals(arguments) => manuals::run(arguments, output),
            Self::Doctor => doctor::run(output),
            Self::State(arguments) => state::run(arguments, output),
            Self::Report(arguments) => report::run(*arguments, output),
            Self::View(arguments) => view::run(arguments, output),
            Self::Diff(arguments) => diff::run(arguments, output),
            Self::Export(arguments) => export::run(*arguments, output),
            Self::Prove(arguments) => prove::run(arguments, output),
            Self::PlantSeed(arguments) => plant_seed::run(arguments, output),
            Self::Collect(arguments) => collect::run(arguments, output),
            Self::Reward(arguments) => reward::run(arguments, output),
            Self::Check(arguments) => check::run(arguments, output),
            Self::Draft(arguments) => draft::run(*arguments, output),
            Self::Schema { stored } => schema::run(stored, output),
            Self::Readers => readers::run(output),
            Self::Serve(arguments) => serve::run(arguments),
            Self::Mcp(arguments) => mcp::run(arguments),
            Self::Build(arguments) => build::run(arguments, output),
            Self::Vary(arguments) => vary::run(arguments, output),
            Self::Slots(arguments) => slots::run(arguments, output),
            Self::Chain(arguments) => vary::run_chain(arguments, output),
            Self::List(arguments) => list::run(arguments, output),
        }
    }
}

/// The runtime for a command that has actors. Its stacks are large because views and folder trees are recursive.
fn runtime() -> Result<tokio::runtime::Runtime> {
    finish(tokio::runtime::Builder::new_multi_thread())
}

/// Runs a front end of computers. On one thread, requests reach a computer's mailbox in the order in which they came.
fn serving<T>(front_end: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = finish(tokio::runtime::Builder::new_current_thread())?;
    let status = runtime.block_on(front_end);
    // A read of stdin may never return.
    runtime.shutdown_background();
    status
}

/// Runs long blocking work that Ctrl-C cancels, and whose progress goes to stderr.
fn interruptibly<T: Send + 'static>(work: impl FnOnce(&Call) -> Result<T> + Send + 'static) -> Result<T> {
    serving(async {
        let call = Call::new(crate::signals::interrupt()?, crate::output::progress);
        let done = deskcap_actors::supervisor::blocking(move || work(&call)).await;
        done.map_err(|error| match error.code {
            Code::Interrupted => {
                Error::new(error.code, "interrupted; what was finished is kept", "Run the command again to go on.")
            }
            _ => error,
        })
    })
}

fn finish(mut builder: tokio::runtime::Builder) -> Result<tokio::runtime::Runtime> {
    builder.enable_all().thread_stack_size(16 << 20).build().map_err(|error| Error::io("start the runtime", error))
}
