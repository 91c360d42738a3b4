//! The flags that the commands which start computers share.

use deskcap_computer::wire::Display;
use deskcap_computer::{Also, Building, Choice, DEFAULT_DISPLAY, Limits, Request, Source, Spec};
use deskcap_core::error::Result;
use deskcap_core::service::Service;
use deskcap_exporters::image;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct AlsoFlag {
    /// A further application: its id, or as in {"desktop_entry": "thunar", "arguments": [], "open": true} (repeatable)
    #[arg(long, value_name = "ID|JSON", value_parser = also)]
    pub also: Vec<Also>,
}

#[derive(clap::Args)]
pub struct JobsFlag {
    /// How many tasks are worked on at once [default: enough for every core]
    #[arg(long, value_name = "N")]
    jobs: Option<std::num::NonZeroUsize>,
}

impl JobsFlag {
    /// `per_core` is how many of them it takes to keep one core busy.
    pub fn or_cores(&self, per_core: usize) -> usize {
        self.jobs.map_or(deskcap_computer::parallel::cores() * per_core, usize::from)
    }
}

fn also(text: &str) -> Result<Also, serde_json::Error> {
    if text.trim_start().starts_with('{') {
        return serde_json::from_str(text);
    }
    Ok(Also { desktop_entry: text.into(), arguments: Vec::new(), install: None, open: true })
}

/// What every command that starts a computer of an application takes.
#[derive(clap::Args)]
pub struct ApplicationFlags {
    /// How a container installs the application, as in {"kind": "archive", "package": "nedit"}
    #[arg(long, value_name = "JSON", requires = "desktop_entry", value_parser = install)]
    install: Option<Box<image::Request>>,
    #[command(flatten)]
    also: AlsoFlag,
    /// A server on the computer's loopback, as in {"name": "site", "port": 8080, "from": "pages"} (repeatable)
    #[arg(long, value_name = "JSON", requires = "desktop_entry", value_parser = |text: &str| serde_json::from_str::<Service>(text))]
    service: Vec<Service>,
}

impl ApplicationFlags {
    pub fn request(self, desktop_entry: String, arguments: Vec<String>) -> Result<Request> {
        Request {
            desktop_entry,
            arguments,
            install: self.install,
            also: self.also.also,
            services: self.service,
            ..Request::default()
        }
        .completed()
    }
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
    /// The screen's size [default: 1280x800, or in a pool, that of each task's demonstration]
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = size)]
    pub screen: Option<(u16, u16)>,
    /// Give the display software OpenGL, which costs about 50 MB
    #[arg(long)]
    gl: bool,
    /// For docker, the image to build on [default: DESKCAP_BASE_IMAGE, or the official one of the release]
    #[arg(long, value_name = "IMAGE")]
    base_image: Option<String>,
    /// For docker, one more argument of `docker build`, after those in DESKCAP_BUILD_OPTIONS (repeatable)
    #[arg(long, value_name = "WORD", allow_hyphen_values = true)]
    build_option: Vec<String>,
    /// The most memory that a computer's processes may hold; beyond it, the largest is ended
    #[arg(long, value_name = "MB", default_value_t = Limits::DEFAULT.memory_mb, value_parser = clap::value_parser!(u64).range(64..))]
    memory_mb: u64,
    /// The most processes and threads on a computer
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.processes, value_parser = clap::value_parser!(u64).range(64..))]
    processes: u64,
    /// The most that a computer's home may hold, and each of its temporary folders
    #[arg(long, value_name = "MB", default_value_t = Limits::DEFAULT.disk_mb, value_parser = clap::value_parser!(u64).range(1..))]
    disk_mb: u64,
}

impl ComputerFlags {
    pub fn spec(&self, source: Source) -> Spec {
        let (width, height) = self.screen.unwrap_or((DEFAULT_DISPLAY.width, DEFAULT_DISPLAY.height));
        Spec {
            source,
            limits: Limits { memory_mb: self.memory_mb, processes: self.processes, disk_mb: self.disk_mb },
            display: Display { width, height, gl: self.gl },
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
