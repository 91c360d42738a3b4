//! The apt prober: which package installed the application, and where that package comes from.

mod apt;
mod dpkg;
mod electron;

pub use apt::package_lists_present;

use crate::supervisor::blocking;
use deskcap_core::capture::{Application, DebPackage, Limitation, Package, entry};
use deskcap_core::error::Result;
use kameo::Actor;
use kameo::message::{Context, Message};

#[derive(Actor, Clone)]
pub struct AptProber;

/// The application with what the prober added to it.
#[derive(Clone)]
pub struct Probed {
    pub application: Application,
    pub limitations: Vec<Limitation>,
}

/// Names the package. Quick, because the baseline waits for it: state directories are named after the package.
pub struct Identify(pub Application);

/// Fills in the rest of an identified application. Slow, so it is asked while the application runs.
pub struct Describe(pub Probed);

impl Message<Identify> for AptProber {
    type Reply = Result<Probed>;

    async fn handle(&mut self, Identify(mut application): Identify, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        blocking(move || {
            let mut limitations = Vec::new();
            match identify(&application) {
                Ok(package) => application.package = package,
                Err(limitation) => limitations.push(limitation),
            }
            Ok(Probed { application, limitations })
        })
        .await
    }
}

impl Message<Describe> for AptProber {
    type Reply = Result<Probed>;

    async fn handle(&mut self, Describe(mut probed): Describe, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        blocking(move || {
            probed.application.electron = electron::is_electron(&probed.application.executable.resolved);
            if let Package::Deb(package) = &mut probed.application.package {
                probed.limitations.extend(apt::add_sources(package));
            }
            Ok(probed)
        })
        .await
    }
}

fn identify(application: &Application) -> Result<Package, Limitation> {
    let program = &application.executable;
    let arguments = application.command.get(application.program_index + 1..).unwrap_or_default();
    if let Some(package) = entry::self_contained_package(&program.path, &program.resolved, arguments) {
        return Ok(package);
    }
    let unknown = |subject: &str, reason: String| {
        Limitation::new("package_lookup_failed", format!("The package of {subject} is unknown: {reason}."))
    };
    let owner = |path: &str| dpkg::owner(path).map_err(|reason| unknown(path, reason));
    let (of_entry, of_program) =
        rayon::join(|| application.desktop_entry.as_ref().map(|entry| owner(&entry.path)), || owner(&program.path));
    let (of_program, of_entry) = (of_program?, of_entry.transpose()?.flatten());
    let Some(owner) = of_entry.as_ref().or(of_program.as_ref()) else {
        let message = format!("No package owns {}, so a bundle cannot install it by name.", program.path);
        return Err(Limitation::new("no_package", message));
    };
    let mut package: DebPackage = dpkg::installed(owner).map_err(|reason| unknown(&program.path, reason))?;
    match of_program {
        Some(other) => {
            package.executable_package = Some(dpkg::bare_name(&other).to_owned()).filter(|o| *o != package.name)
        }
        None => package.executable_package_reason = Some(format!("no package owns the program {}", program.path)),
    }
    Ok(Package::Deb(Box::new(package)))
}
