//! One capture from start to finish: it hires the actors and tells them what to do, in order.

mod findings;
mod lookup;
mod recorder;
mod scope;
mod session;

use crate::prober::{AptProber, Describe, Identify, Probed};
use crate::sampler::{CheckNotRunning, End, Launch, ListHeld, Sampler, WindowWatch};
use crate::store::{ContentStore, Discard, Publish};
use crate::supervisor::{Supervisor, ask, blocking};
use crate::walker::Walker;
use crate::{Interrupt, host};
use deskcap_core::capture::{self as record, Capture, EndReason, Host};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::{self, from_text, to_text};
use kameo::actor::ActorRef;
use recorder::Recorder;
use session::Session;
use std::io::{BufRead, BufReader, Read};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};
use tokio::sync::mpsc;

const WAITING_LINES: usize = 16;
const MAX_LINE_BYTES: u64 = 4096;

#[derive(Clone)]
pub enum Target {
    /// An id, or an absolute path.
    DesktopEntry(String),
    Executable(String),
}

/// Paths and arguments are spelled as [`deskcap_core::paths`] describes. A relative path starts at the current folder.
#[derive(Clone)]
pub struct Options {
    pub target: Target,
    pub arguments: Vec<String>,
    pub output: String,
    pub state_paths: Vec<String>,
    pub excluded: Vec<String>,
    /// The `.deb` file that the application was installed from.
    pub package_file: Option<String>,
    pub max_duration: Duration,
    pub max_entries: usize,
    pub max_file_bytes: u64,
    pub max_content_bytes: u64,
}

/// How a front end steers a capture and hears from it.
pub struct Controls<'a> {
    /// Lines of the capture's protocol. Closing the channel stops the capture.
    pub lines: mpsc::Receiver<String>,
    pub interrupt: Interrupt,
    pub progress: &'a (dyn Fn(&str) + Sync),
}

/// The lines of `input`, read on a thread that pauses while too many wait. A very long line is cut.
pub fn lines_of(input: impl Read + Send + 'static) -> mpsc::Receiver<String> {
    let (sender, receiver) = mpsc::channel(WAITING_LINES);
    std::thread::spawn(move || {
        let (mut input, mut line) = (BufReader::new(input), Vec::new());
        while input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|count| count > 0) {
            if line.len() as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
                let _ = input.skip_until(b'\n');
            }
            if sender.blocking_send(String::from_utf8_lossy(&line).into_owned()).is_err() {
                return;
            }
            line.clear();
        }
    });
    receiver
}

/// Captures an application, and writes the record that it returns. A failure leaves nothing behind, except that an
/// unverified cleanup is reported after the record is written.
pub async fn run(options: Options, controls: Controls<'_>) -> Result<Capture> {
    let supervisor = Supervisor::start();
    let outcome = async {
        let (mut job, session) = prepare(&supervisor, options, controls).await?;
        match job.record(session).await {
            Ok(capture) => job.cleanup.map(|()| capture).map_err(|error| also("the capture is written, but", error)),
            Err(mut error) => {
                for left in [job.cleanup, ask(&job.store, Discard).await].into_iter().filter_map(Result::err) {
                    error = also(&format!("{error}\nand"), left);
                }
                Err(error)
            }
        }
    }
    .await;
    supervisor.stop().await;
    outcome
}

fn also(before: &str, error: Error) -> Error {
    Error { message: format!("{before} {error}"), ..error }
}

/// A capture that has passed every refusal, and has its folder.
struct Job {
    host: Host,
    identified: Probed,
    launcher: String,
    package_file: Option<String>,
    max_duration: Duration,
    prober: ActorRef<AptProber>,
    store: ActorRef<ContentStore>,
    cleanup: Result<()>,
}

async fn prepare<'a>(supervisor: &Supervisor, options: Options, controls: Controls<'a>) -> Result<(Job, Session<'a>)> {
    let (target, arguments) = (options.target.clone(), options.arguments.clone());
    let (host, here, (application, launcher), windows) = blocking(move || -> Result<_> {
        let host = host::describe()?;
        let here = to_text(std::env::current_dir().map_err(|error| Error::io("find the current folder", error))?);
        let found = lookup::find(&target, &arguments, &host.home, &here)?;
        Ok((host, here, found, WindowWatch::start()?))
    })
    .await?;
    let prober = supervisor.hire::<AptProber>(AptProber).await;
    let mut identified = ask(&prober, Identify(application, controls.interrupt.clone())).await?;
    controls.interrupt.check()?;
    let window_opened = windows.opened.clone();
    let sampler = supervisor.hire::<Sampler>(Sampler::new(windows, identified.application.clone())).await;
    ask(&sampler, CheckNotRunning).await?;
    controls.interrupt.check()?;

    let max_duration = options.max_duration;
    let package_file = options.package_file.as_ref().map(|path| host::absolute(path, &here));
    let (host, identified, state, walker, store) = blocking(move || -> Result<_> {
        let state = scope::decide(&mut identified.application, &host, &options, &here, &mut identified.limitations);
        let output = host::physical(&host::absolute(&options.output, &here));
        if paths::is_within(&host.physical_home, &output) {
            let message = format!("the output folder {output} would hold the home itself");
            return Err(Error::new(Code::OutputPath, message, "Give --output a new folder."));
        }
        let walker =
            Walker::new(&state.content_roots, &host.physical_home, &state.excluded_paths, options.max_entries)?;
        let store = ContentStore::create(&from_text(&output), options.max_file_bytes, options.max_content_bytes)?;
        Ok((host, identified, state, walker, store))
    })
    .await?;
    let store = supervisor.hire::<ContentStore>(store).await;
    let recorder = Recorder::new(supervisor.hire::<Walker>(walker).await, store.clone(), state);
    let session = Session { sampler, recorder, controls, window_opened, started: Instant::now(), announced: None };
    Ok((Job { host, identified, launcher, package_file, max_duration, prober, store, cleanup: Ok(()) }, session))
}

impl Job {
    async fn record(&mut self, mut session: Session<'_>) -> Result<Capture> {
        let started_at_ms = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
        let (interrupt, progress) = (session.controls.interrupt.clone(), session.controls.progress);
        progress(&findings::checkpoint_line(session.recorder.baseline(&interrupt).await?));
        interrupt.check()?;
        let state = &session.recorder.state;
        let (launcher, roots, excluded) = (self.launcher.clone(), state.roots.clone(), state.excluded_paths.clone());
        ask(&session.sampler, Launch { launcher, roots, excluded }).await?;
        let name = self.identified.application.display_name();
        progress(&format!("launched {name}; send a name to take a checkpoint, or `stop` to finish"));

        let watched = async {
            let reason = session.watch(self.max_duration).await;
            let observed = ask(&session.sampler, End(session.started)).await?;
            self.cleanup = observed.ending.cleanup.clone();
            let reason = reason.map(|reason| if interrupt.is_raised() { EndReason::Cancelled } else { reason })?;
            if reason != EndReason::Cancelled {
                session.checkpoint(record::EXIT).await?;
            }
            Ok::<_, Error>((reason, observed, session.elapsed_ms()))
        };
        // Neither an interruption nor a failure waits for apt.
        let abandon = Interrupt::default();
        let watched = async { watched.await.inspect_err(|_| abandon.raise()) };
        let (identified, package_file) = (self.identified.clone(), self.package_file.clone());
        let described = ask(&self.prober, Describe { identified, package_file, abandon: abandon.clone() });
        let relay = async {
            interrupt.raised().await;
            abandon.raise();
            std::future::pending().await
        };
        let (watched, described) = tokio::select! {
            both = async { tokio::join!(watched, described) } => both,
            never = relay => never,
        };
        let ((end_reason, observed, duration_ms), mut described) = (watched?, described?);
        if let Some(fault) = described.cleanup_fault.take() {
            self.cleanup = Err(match &self.cleanup {
                Ok(()) => fault,
                Err(earlier) => also(&format!("{fault}, and"), earlier.clone()),
            });
        }
        // The keys come last, so that the budgets go to the same files however long apt took.
        let Probed { application, mut limitations } = described.retain_keys(&self.store).await?;

        let open = ask(&session.sampler, ListHeld).await?.open;
        let Recorder { mut state, mount_points, .. } = session.recorder;
        state.unretained_open_directories = findings::unretained_open_directories(&open, &state);
        limitations.extend(findings::session_limitations(&observed));
        limitations.extend(findings::state_limitations(&state, &mount_points));
        let own_windows = observed.windows.iter().filter(|window| window.belongs_to_application);
        let session = record::Session {
            started_at_ms,
            duration_ms,
            end_reason,
            exit_status: observed.ending.exit_status,
            first_window_ms: own_windows.map(|window| window.first_seen_ms).min(),
            window_match: findings::window_match(&observed.windows),
            processes: observed.processes,
            windows: observed.windows,
            open_files: open.into_iter().collect(),
            stderr: observed.ending.stderr,
            cleanup_verified: self.cleanup.is_ok(),
        };
        let capture = Capture {
            format_version: record::FORMAT_VERSION,
            operation: record::OPERATION.to_owned(),
            predicate_type: record::PREDICATE_TYPE.to_owned(),
            host: self.host.clone(),
            application,
            session,
            state,
            limitations,
        };
        Ok(*ask(&self.store, Publish(Box::new(capture))).await?)
    }
}
