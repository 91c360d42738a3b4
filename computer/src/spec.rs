//! What a computer is started from.

use crate::building::Building;
use crate::bundle::Bundle;
use crate::wire::{Declared, Display, Furnishing, Launch};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::Files;
use deskcap_core::paths;
use deskcap_core::service::Service;
use deskcap_core::task::Task;
use deskcap_exporters::{Options, Target};
use deskcap_readers::files::Folder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;
use std::sync::Arc;

pub const DEFAULT_DISPLAY: Display = Display { width: 1280, height: 800, gl: false };
const SIDES: RangeInclusive<u16> = 200..=8192;

#[derive(Clone)]
pub struct Spec {
    pub source: Source,
    pub display: Display,
    pub backend: Choice,
    pub building: Building,
    pub limits: Limits,
}

/// What one computer may use.
#[derive(Clone, Copy, Serialize)]
pub struct Limits {
    pub memory_mb: u64,
    /// Threads count too.
    pub processes: u64,
    /// For each of the home, the temporary folders and the services' folder.
    pub disk_mb: u64,
}

impl Limits {
    pub const DEFAULT: Self = Self { memory_mb: 8192, processes: 4096, disk_mb: 4096 };
}

/// A further application of a desktop.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Also {
    pub desktop_entry: String,
    #[serde(default)]
    pub arguments: Vec<String>,
    /// How it is installed, if the host does not have it: from the archive, or from an apt repository.
    pub install: Option<Box<deskcap_exporters::image::Request>>,
    /// Whether it is open at the start. The panel starts it in any case. Default: false.
    #[serde(default)]
    pub open: bool,
}

impl From<&Also> for deskcap_actors::capture::Also {
    fn from(own: &Also) -> Self {
        Self { desktop_entry: own.desktop_entry.clone(), arguments: own.arguments.clone(), open: own.open }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    /// `local` if the application is installed on the host, and otherwise `docker`.
    #[default]
    Auto,
    /// A bubblewrap sandbox that runs the host's own applications.
    Local,
    /// A container that installs what the request or the bundle declares.
    Docker,
    /// No sandbox of its own, for a container that is the computer.
    #[serde(skip)]
    Here,
}

#[derive(Clone)]
pub enum Source {
    /// A desktop with no application.
    Empty,
    Application(Request),
    Bundle(Arc<Bundle>),
}

#[derive(Clone, Default)]
pub struct Request {
    pub desktop_entry: String,
    pub arguments: Vec<String>,
    /// Without one, any main window shows that the application is ready.
    pub window_class: Option<String>,
    /// How the application is installed, for a backend that installs it.
    pub install: Option<Box<deskcap_exporters::image::Request>>,
    pub also: Vec<Also>,
    pub services: Vec<Service>,
    /// What the home starts with, by path from it.
    pub files: Vec<(String, Vec<u8>)>,
    /// Whether the application waits to be launched by a capture. Such a computer also sees where packages come from.
    pub for_capture: bool,
}

impl Request {
    /// Adds the files of a folder of the host, below a path of the computer.
    pub fn copy_in(&mut self, from: &std::path::Path, to: &str) -> Result<()> {
        let folder = Folder::open(from)?;
        for path in folder.paths() {
            let unread = |error| {
                Error::new(
                    Code::Io,
                    format!("{} is {error}", paths::to_text(from.join(&path))),
                    "Mend it, or leave it out.",
                )
            };
            self.files.extend(folder.bytes(&path).map_err(unread)?.map(|bytes| (paths::join(to, &path), bytes)));
        }
        Ok(())
    }

    /// Reads the folders that its services start from, and spells out `~/` in arguments, as no shell will.
    pub fn completed(mut self) -> Result<Self> {
        Service::check_all(&self.services)?;
        let sources: Vec<_> =
            self.services.iter_mut().filter_map(|own| Some((own.from.take()?, own.folder()))).collect();
        sources.iter().try_for_each(|(from, to)| self.copy_in(from, to))?;
        let words = self.also.iter_mut().flat_map(|own| &mut own.arguments).chain(&mut self.arguments);
        words.filter(|word| word.starts_with("~/")).for_each(|word| word.replace_range(..1, crate::HOME));
        Ok(self)
    }
}

impl Spec {
    pub fn of(source: Source) -> Self {
        Self {
            source,
            display: DEFAULT_DISPLAY,
            backend: Choice::Auto,
            building: Building::default(),
            limits: Limits::DEFAULT,
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        Service::check_all(&self.source.furnishing().services)?;
        check_screen(self.display.width, self.display.height)
    }

    /// Adds what a capture on such a computer cannot tell its export. Only a container has run the request's install.
    pub fn inform(&self, is_container: bool, options: &mut Options) {
        if let Source::Application(Request { install, desktop_entry, also, .. }) = &self.source {
            install.iter().filter(|_| is_container).for_each(|own| own.inform(desktop_entry, options));
            // A host may have had them already, and the demonstration depends on them all the same.
            let installs = install.iter().filter(|_| !is_container).chain(also.iter().flat_map(|own| &own.install));
            options.extra_packages.extend(installs.flat_map(|own| own.dependencies()).cloned());
        }
        if options.target == Target::Harbor {
            options.base_image = options.base_image.take().or_else(|| self.building.chosen_base());
        }
    }
}

pub(crate) fn check_screen(width: u16, height: u16) -> Result<()> {
    if SIDES.contains(&width) && SIDES.contains(&height) {
        return Ok(());
    }
    let next_step = format!("Give sides from {} to {} pixels.", SIDES.start(), SIDES.end());
    Err(Error::new(Code::InvalidArgument, format!("a screen cannot be {width}x{height}"), next_step))
}

impl Source {
    pub fn name(&self) -> &str {
        match self {
            Self::Empty => "desktop",
            Self::Application(request) => &request.desktop_entry,
            Self::Bundle(bundle) => &bundle.manifest.name,
        }
    }

    pub fn bundle(&self) -> Option<&Arc<Bundle>> {
        if let Self::Bundle(bundle) = self { Some(bundle) } else { None }
    }

    /// The bundle's task of that name, or without one, its only task.
    pub fn task(&self, name: Option<&str>) -> Result<&Task> {
        let named = name.map(|name| format!(" {name:?}")).unwrap_or_default();
        let next_step = "Draft one by stopping a capture, or send the task itself.";
        let none = || Error::new(Code::InvalidArgument, format!("this computer has no task{named}"), next_step);
        self.bundle().ok_or_else(none)?.task(name)
    }

    pub fn is_for_capture(&self) -> bool {
        matches!(self, Self::Application(Request { for_capture: true, .. }))
    }

    pub(crate) fn launch(&self) -> Option<Launch> {
        match self {
            Self::Empty => None,
            Self::Application(request) => {
                Some(Launch::DesktopEntry { id: request.desktop_entry.clone(), arguments: request.arguments.clone() })
            }
            Self::Bundle(bundle) => Some((&bundle.manifest.launch).into()),
        }
    }

    pub(crate) fn furnishing(&self) -> Furnishing {
        let declared = |id: &String, arguments: &Vec<String>, open| {
            let launch = Launch::DesktopEntry { id: id.clone(), arguments: arguments.clone() };
            Declared { desktop_entry: Some(id.clone()), name: None, launch, open }
        };
        match self {
            Self::Empty => Furnishing::default(),
            Self::Application(Request { desktop_entry, arguments, also, services, .. }) => {
                let others = also.iter().map(|own| declared(&own.desktop_entry, &own.arguments, own.open));
                let applications = [declared(desktop_entry, arguments, true)].into_iter().chain(others).collect();
                Furnishing { applications, services: services.clone() }
            }
            Self::Bundle(bundle) => {
                let own = &bundle.manifest;
                Furnishing::shipped(&own.application, &own.launch, &own.also, &own.services)
            }
        }
    }

    pub(crate) fn window_class(&self) -> Option<String> {
        match self {
            Self::Empty => None,
            Self::Application(request) => request.window_class.clone(),
            Self::Bundle(bundle) => Some(bundle.manifest.launch.window.class.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_export_learns_the_declared_dependencies_and_for_harbor_the_base() {
        let install =
            serde_json::from_str(r#"{"kind": "archive", "package": "pen", "dependencies": ["ink"]}"#).unwrap();
        let spec = Spec {
            building: Building { base_image: Some("own".into()), options: Vec::new() },
            ..Spec::of(Source::Application(Request { install: Some(install), ..Request::default() }))
        };
        let informed = |is_container, target| {
            let mut options = Options { target, ..Options::default() };
            spec.inform(is_container, &mut options);
            (options.extra_packages, options.base_image)
        };
        assert_eq!(informed(true, Target::Harbor), (vec!["ink".into()], Some("own".into())));
        assert_eq!(informed(false, Target::Agentenv), (vec!["ink".into()], None));
    }
}
