//! The apt prober: which package installed the application, and where that package comes from.

mod apt;
mod deb822;
mod dpkg;
mod electron;
mod elf;
mod files;
mod loader;
mod origin;
mod package_file;
mod programs;
mod sign_ins;
mod signing;
mod sources;
mod supply;
mod vendors;

use crate::retry::{Restartable, Retrying};
use crate::store::{ContentStore, RetainBytes};
use crate::supervisor::blocking;
use crate::tool::Tools;
use crate::{Interrupt, fault};
use deskcap_core::capture::{Application, Capture, DebPackage, Limitation, Package, entry};
use deskcap_core::error::{Error, Result};
use deskcap_readers::capture_folder::CaptureFolder;
use kameo::Actor;
use kameo::message::{Context, Message};
use serde::{Deserialize, Serialize};

#[derive(Actor, Clone)]
pub struct AptProber;

impl Restartable for AptProber {
    const NAME: &str = "apt prober";
    const COST: &str = "It was asked again; if it never answered, another limitation says so.";
}

/// The application with what the prober added to it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Probed {
    pub application: Application,
    pub limitations: Vec<Limitation>,
}

/// Names the package. Quick, because the baseline waits for it: state directories are named after the package.
#[derive(Clone)]
struct Identify(Application, Interrupt);

/// Fills in the rest of an identified application. Slow, so it is asked while the application runs.
#[derive(Clone)]
pub struct Describe {
    pub identified: Probed,
    /// The absolute path of the `.deb` file that it was installed from.
    pub package_file: Option<String>,
    /// Once raised, whatever is still open is recorded as unknown.
    pub abandon: Interrupt,
}

/// A description whose signing keys are not stored yet.
#[derive(Clone, Serialize, Deserialize)]
pub struct Described {
    probed: Probed,
    keys: Vec<Option<Vec<u8>>>,
    #[serde(skip)]
    pub cleanup_fault: Option<Error>,
}

pub fn package_lists_present() -> bool {
    apt::Places::find(&Tools::default()).has_lists()
}

/// Adds the programs that a bundle would have to install beside the applications. It blocks.
pub fn with_other_programs(mut capture: Capture, interrupt: Interrupt) -> Capture {
    match programs::others(&Tools(interrupt), &capture) {
        Ok(found) => capture.other_programs = found,
        Err(why) => {
            let message = format!("It is not known whether a bundle would have all the programs that ran: {why}.");
            capture.limitations.push(Limitation::new("programs_unknown", message));
        }
    }
    capture
}

/// If apt did not answer during the capture, asks it now. The answer is kept in memory, and the folder stays as it is.
pub fn ask_again(capture: &mut CaptureFolder, interrupt: &Interrupt) -> Result<()> {
    let is_unanswered = |limitations: &[Limitation]| {
        limitations.iter().find(|own| own.code == deskcap_core::capture::ORIGIN_UNKNOWN).cloned()
    };
    if is_unanswered(&capture.record.limitations).is_none() {
        return Ok(());
    }
    let mut asked = Probed { application: capture.record.application.clone(), limitations: Vec::new() };
    if let Package::Deb(package) = &mut asked.application.package {
        // These only say that apt did not answer.
        package.library_packages_reason = None;
        package.executable_package_reason.take_if(|_| package.executable_package.is_some());
    }
    let Described { probed, keys, .. } = describe(&Tools(interrupt.clone()), asked, None);
    interrupt.check()?;
    if let (Package::Deb(package), Package::Deb(known)) =
        (probed.application.package, &mut capture.record.application.package)
        && is_unanswered(&probed.limitations).is_none()
    {
        let (package_file, package_file_reason) = (known.package_file.take(), known.package_file_reason.take());
        **known = DebPackage { package_file, package_file_reason, ..*package };
        capture.record.limitations.retain(|own| own.code != deskcap_core::capture::ORIGIN_UNKNOWN);
        capture.late_content.extend(keys.into_iter().flatten().map(|key| (deskcap_core::text::sha256(&key), key)));
    }
    Ok(())
}

/// A prober that keeps failing leaves the package unknown, and the capture goes on.
impl Retrying<AptProber> {
    pub async fn identify(&self, application: Application, interrupt: Interrupt) -> Probed {
        self.ask(Identify(application.clone(), interrupt)).await.unwrap_or_else(|error| {
            let message = format!("The package of {} is unknown: {error}.", application.executable.path);
            Probed { application, limitations: vec![Limitation::new("package_lookup_failed", message)] }
        })
    }

    pub async fn describe(&self, message: Describe) -> Described {
        let mut probed = message.identified.clone();
        self.ask(message).await.unwrap_or_else(|error| {
            if let Package::Deb(package) = &mut probed.application.package {
                probed.limitations.push(origin::unknown(package, &error.message));
            }
            Described { probed, keys: Vec::new(), cleanup_fault: None }
        })
    }
}

impl Message<Identify> for AptProber {
    type Reply = Result<Probed>;

    async fn handle(&mut self, message: Identify, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        let Identify(mut application, interrupt) = message;
        blocking(move || {
            fault::point("prober");
            let mut limitations = Vec::new();
            match identify(&Tools(interrupt), &application) {
                Ok(package) => application.package = package,
                Err(limitation) => limitations.push(limitation),
            }
            Ok(Probed { application, limitations })
        })
        .await
    }
}

impl Message<Describe> for AptProber {
    type Reply = Result<Described>;

    async fn handle(&mut self, message: Describe, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        let Describe { identified, package_file, abandon } = message;
        blocking(move || Ok(describe(&Tools(abandon), identified, package_file.as_deref()))).await
    }
}

fn identify(tools: &Tools, application: &Application) -> Result<Package, Limitation> {
    let program = &application.executable;
    let arguments = application.command.get(application.program_index + 1..).unwrap_or_default();
    if let Some(package) = entry::self_contained_package(&program.path, &program.resolved, arguments) {
        return Ok(package);
    }
    let unknown = |subject: &str, reason: String| {
        Limitation::new("package_lookup_failed", format!("The package of {subject} is unknown: {reason}."))
    };
    let owner = |path: &String| match dpkg::owners(tools, std::slice::from_ref(path)) {
        Ok(mut owners) => Ok(owners.pop().flatten()),
        Err(reason) => Err(unknown(path, reason)),
    };
    let (of_entry, of_program) =
        beside(|| application.desktop_entry.as_ref().map(|entry| owner(&entry.path)), || owner(&program.path));
    let (of_program, of_entry) = (of_program?, of_entry.transpose()?.flatten());
    let Some(owner) = of_entry.as_ref().or(of_program.as_ref()) else {
        let message = format!("No package owns {}, so a bundle cannot install it by name.", program.path);
        return Err(Limitation::new("no_package", message));
    };
    let mut package: DebPackage = dpkg::installed(tools, owner).map_err(|reason| unknown(&program.path, reason))?;
    match of_program {
        Some(other) => {
            package.executable_package = Some(dpkg::bare_name(&other).to_owned()).filter(|o| *o != package.name)
        }
        None => package.executable_package_reason = Some(format!("no package owns the program {}", program.path)),
    }
    Ok(Package::Deb(Box::new(package)))
}

fn describe(tools: &Tools, mut probed: Probed, package_file: Option<&str>) -> Described {
    let Probed { application, limitations } = &mut probed;
    fault::point("prober-describing");
    application.electron = electron::is_electron(&application.executable.resolved);
    let mut traced = origin::Traced::default();
    let mut file_fault = package_file.map(|_| "no Debian package is known to own the application".to_owned());
    if let Package::Deb(package) = &mut application.package {
        let start = loader::Start {
            program: &application.executable.resolved,
            working_directory: &application.working_directory,
            library_path: entry::assigned(&application.command, "LD_LIBRARY_PATH"),
        };
        let installed = package.clone();
        let file = || package_file.map(|path| package_file::describe(tools, path, &installed));
        let (file, found) = beside(file, || origin::trace(tools, package, &start));
        (traced, file_fault) = (found, file.clone().and_then(Result::err));
        (package.package_file, package.package_file_reason) = (file.and_then(Result::ok), file_fault.clone());
    }
    limitations.extend(traced.limitations);
    let unused = |fault| Limitation::new("package_file_unused", format!("--package-file was not recorded: {fault}."));
    limitations.extend(file_fault.map(unused));
    Described { probed, keys: traced.keys, cleanup_fault: traced.cleanup_fault }
}

impl Described {
    /// Stores the signing keys, and forgets each that the budgets have no room for.
    pub async fn retain_keys(mut self, store: &Retrying<ContentStore>) -> Result<Probed> {
        let Package::Deb(package) = &mut self.probed.application.package else { return Ok(self.probed) };
        for (repository, key) in package.apt_repositories.iter_mut().zip(self.keys) {
            if let Some(key) = key
                && let Err(omission) = store.ask(RetainBytes(key)).await?
            {
                repository.signing_key = None;
                repository.signing_key_reason =
                    Some(format!("its key was not kept, because {}", omission.explanation()));
            }
        }
        self.probed.limitations.extend(gaps(package));
        Ok(self.probed)
    }
}

/// What will be missing from a bundle's install. That of an archive package needs none of it.
fn gaps(package: &DebPackage) -> Vec<Limitation> {
    let keyless = package.apt_repositories.iter().filter_map(|repository| {
        let message = format!("A bundle cannot use {}: {}.", repository.uri, repository.signing_key_reason.as_ref()?);
        Some(Limitation::new("repository_key_unknown", message))
    });
    let incomplete = package.library_packages_reason.iter().map(|reason| {
        Limitation::new(
            "libraries_incomplete",
            format!("The application may load more libraries than are listed: {reason}."),
        )
    });
    keyless.chain(incomplete).filter(|_| package.archive.is_none()).collect()
}

/// Runs both at once. They wait for tools, so they stay out of the thread pool that checkpoints need.
fn beside<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let (first, second) = (scope.spawn(first), second());
        (first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), second)
    })
}
