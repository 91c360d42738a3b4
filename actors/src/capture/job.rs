//! One capture from start to finish: it hires the actors and tells them what to do, in order.

use super::journal::{Beginning, Ended, Entry, Journal};
use super::ledger::Ledger;
use super::recorder::Recorder;
use super::session::Session;
use super::{Also, Controls, Options, Target, lookup, scope, written};
use crate::prober::{AptProber, Describe, with_other_programs};
use crate::retry::{Failures, Retrying};
use crate::sampler::{CheckNotRunning, Launch, Sampler, WindowWatch};
use crate::store::{Budgets, Content, ContentStore, Discard, Folder};
use crate::supervisor::{Supervisor, blocking};
use crate::walker::{Extent, Walker, watch_allowance};
use crate::{Interrupt, host};
use deskcap_core::capture::{self as record, Application, Capture, EndReason, Further};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::{self, from_text, to_text};
use deskcap_readers::capture_folder::recover_command;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

pub async fn run(supervisor: &Supervisor, options: Options, controls: Controls<'_>) -> Result<Capture> {
    let recovery = recover_command(&from_text(&options.output));
    let (mut job, mut session) = prepare(supervisor, options, controls).await?;
    if let Err(error) = job.launch(&mut session).await {
        return Err(with_aftermath(error, job.store.ask(Discard).await));
    }
    match job.record(session).await {
        Ok(capture) => written(capture, job.cleanup),
        Err(error) => {
            let mut error = with_aftermath(error, job.cleanup);
            error.next_step += &format!(" `{recovery}` then gives a capture of the checkpoints so far.");
            Err(error)
        }
    }
}

/// Both causes, if tidying up after `error` failed too. What was left behind then decides the code and the next step.
fn with_aftermath(error: Error, aftermath: Result<()>) -> Error {
    match aftermath {
        Ok(()) => error,
        Err(later) => later.clone().with_message(format!("{error}\nand {later}")),
    }
}

/// A capture that has passed every refusal, and has its folder.
struct Job {
    beginning: Beginning,
    launcher: String,
    /// The other applications that it starts itself.
    further: Vec<(Application, String)>,
    max_duration: Duration,
    prober: Retrying<AptProber>,
    store: Retrying<ContentStore>,
    cleanup: Result<()>,
}

async fn prepare<'a>(supervisor: &Supervisor, options: Options, controls: Controls<'a>) -> Result<(Job, Session<'a>)> {
    let (started, since_1970) = (Instant::now(), SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default());
    let (target, arguments, also) = (options.target.clone(), options.arguments.clone(), options.also.clone());
    let (host, here, (application, launcher), others, windows) = blocking(move || -> Result<_> {
        let host = host::describe()?;
        let here = to_text(std::env::current_dir().map_err(|error| Error::io("find the current folder", error))?);
        let found = lookup::find(&target, &arguments, &host.home, &here).map_err(|mut error| {
            if error.code == Code::DesktopEntryNotFound {
                error.next_step += " Or name the program with --executable.";
            }
            error
        })?;
        let other = |own: &Also| {
            lookup::find(&Target::DesktopEntry(own.desktop_entry.clone()), &own.arguments, &host.home, &here)
        };
        let others = also.iter().map(other).collect::<Result<Vec<_>>>()?;
        Ok((host, here, found, others, WindowWatch::start()?))
    })
    .await?;
    let failures = Failures::since(started);
    let prober = failures.spawn::<AptProber>(supervisor, AptProber).await;
    let mut identified = prober.identify(application, controls.interrupt.clone()).await;
    let (mut probed, mut further) = (Vec::new(), Vec::new());
    for ((application, launcher), asked) in others.into_iter().zip(&options.also) {
        further.extend((asked.open && options.hosting.is_none()).then(|| (application.clone(), launcher)));
        probed.push(prober.identify(application, controls.interrupt.clone()).await);
    }
    controls.interrupt.check()?;
    let window_opened = windows.opened.clone();
    let others: Vec<&Application> = probed.iter().map(|own| &own.application).collect();
    let sampler =
        failures.spawn::<Sampler>(supervisor, Sampler::new(windows, identified.application.clone(), &others)).await;
    sampler.ask(CheckNotRunning).await?;
    controls.interrupt.check()?;

    // Said now, while a slip of the pen has not yet cost a demonstration.
    let named = options.state_paths.iter().chain(&options.package_file);
    for path in named.filter(|path| !host::exists(&host::absolute(path, &here))) {
        (controls.progress)(&format!("note: {path} does not exist"));
    }

    let pictures = options.screenshots.then(|| from_text(&options.output));
    let (max_duration, meter) = (options.max_duration, controls.meter);
    let are_open: Vec<bool> = options.also.iter().map(|own| own.open).collect();
    let outlives_applications = options.hosting.as_ref().is_some_and(|own| !own.also.is_empty());
    let (mut beginning, probed, walker, folder) = blocking(move || -> Result<_> {
        let others = probed.iter_mut().map(|own| &mut own.application);
        let mut all: Vec<&mut Application> = [&mut identified.application].into_iter().chain(others).collect();
        let state = scope::decide(&mut all, &host, &options, &here, &mut identified.limitations);
        let output = host::physical(&host::absolute(&options.output, &here));
        if paths::is_within(&host.physical_home, &output) {
            let message = format!("the output folder {output} would hold the home itself");
            return Err(Error::new(Code::OutputPath, message, "Give --output a new folder."));
        }
        let extent = Extent {
            content_roots: &state.content_roots,
            home: &host.physical_home,
            excluded: &state.excluded_paths,
            max_entries: options.max_entries,
            max_watches: options.watch.then(watch_allowance),
        };
        let walker = Walker::new(&extent, meter)?;
        let beginning = Beginning {
            format_version: record::FORMAT_VERSION,
            started_at_ms: since_1970.as_millis() as u64,
            boot_id: host::boot_id(),
            token: options.hosting.as_ref().map_or_else(host::random_token::<16>, |own| Ok(own.token.clone()))?,
            also: Vec::new(),
            services: options.hosting.map(|own| own.services).unwrap_or_default(),
            budgets: Budgets { max_file_bytes: options.max_file_bytes, max_content_bytes: options.max_content_bytes },
            package_file: options.package_file.as_ref().map(|path| host::absolute(path, &here)),
            host,
            identified,
            state,
        };
        Ok((beginning, probed, walker, Arc::new(Folder::create(&from_text(&output))?)))
    })
    .await?;
    let content = Content::new(folder.content(), beginning.budgets);
    let store = failures.spawn::<ContentStore>(supervisor, ContentStore::new(folder.clone(), content, meter)).await;
    for (identified, open) in probed.into_iter().zip(are_open) {
        let asked = Describe { identified, package_file: None, abandon: controls.interrupt.clone() };
        let described = prober.describe(asked).await.retain_keys(&store).await?;
        beginning.identified.limitations.extend(described.limitations);
        beginning.also.push(Further { application: described.application, open });
    }
    let walker = failures.spawn::<Walker>(supervisor, walker).await;
    let recorder = Recorder::new(walker, store.clone(), beginning.state.state_directories.clone());
    let (journal, (announced, names, observed)) = (Journal::new(folder, store.clone(), failures), Default::default());
    let session = Session {
        sampler,
        recorder,
        journal,
        controls,
        window_opened,
        started,
        announced,
        names,
        observed,
        pictures,
        outlives_applications,
    };
    Ok((Job { beginning, launcher, further, max_duration, prober, store, cleanup: Ok(()) }, session))
}

impl Job {
    async fn launch(&self, session: &mut Session<'_>) -> Result<()> {
        let Beginning { token, state, identified, .. } = self.beginning.clone();
        session.journal.begin(&self.beginning).await?;
        session.baseline().await?;
        session.controls.interrupt.check()?;
        let launch = Launch {
            launcher: self.launcher.clone(),
            further: self.further.clone(),
            token,
            roots: state.roots,
            excluded: state.excluded_paths,
        };
        session.sampler.ask(launch).await?;
        let name = identified.application.display_name();
        (session.controls.progress)(&format!("launched {name}; send a name to take a checkpoint, or `stop` to finish"));
        Ok(())
    }

    async fn record(&mut self, mut session: Session<'_>) -> Result<Capture> {
        let (interrupt, journal) = (session.controls.interrupt.clone(), session.journal.clone());
        let watched = async {
            let reason = session.watch(self.max_duration).await;
            let ending = session.end(self.beginning.token.clone()).await;
            self.cleanup = ending.cleanup.clone();
            let reason = reason.map(|reason| if interrupt.is_raised() { EndReason::Cancelled } else { reason })?;
            if reason != EndReason::Cancelled {
                session.checkpoint(record::EXIT).await?;
            }
            let ended = Ended::new(reason, session.elapsed_ms(), ending);
            journal
                .write(session.observe().await.into_iter().chain([Entry::Ended(ended.clone())]))
                .await
                .map(|()| ended)
        };
        // Neither an interruption nor a failure waits for apt.
        let abandon = Interrupt::default();
        let watched = async { watched.await.inspect_err(|_| abandon.raise()) };
        let described = async {
            let (identified, package_file) = (self.beginning.identified.clone(), self.beginning.package_file.clone());
            let described = self.prober.describe(Describe { identified, package_file, abandon: abandon.clone() }).await;
            if !abandon.is_raised() {
                // Without this entry, a recovery asks apt itself.
                let _ = journal.write([Entry::Described(Box::new(described.clone()))]).await;
            }
            described
        };
        let relay = async {
            interrupt.raised().await;
            abandon.raise();
            std::future::pending().await
        };
        let (watched, mut described) = tokio::select! {
            both = async { tokio::join!(watched, described) } => both,
            never = relay => never,
        };
        let mut ended = watched?;
        if let Some(fault) = described.cleanup_fault.take() {
            self.cleanup = Err(with_aftermath(fault, self.cleanup.clone()));
        }
        ended.cleanup_fault = self.cleanup.clone().err().map(|error| error.message);
        // The keys come last, so that the budgets go to the same files however long apt took.
        let probed = described.retain_keys(&self.store).await?;
        let (folder, failures) = journal.close();
        let mut ledger = blocking(move || Ledger::replay(&folder)).await?;
        ledger.failures = failures;
        let capture = ledger.into_capture(probed, ended);
        self.store.publish(blocking(move || with_other_programs(capture, interrupt)).await).await
    }
}
