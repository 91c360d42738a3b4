//! A container of an image that installs what the request or the bundle declares, so the host needs only an engine.

mod build;
mod client;
mod owner;

use super::{Backend, RESIDENT, spawn_piped};
use crate::{Call, Source, Spec};
use client::Client;
use deskcap_core::error::{Code, Error, Result};
use deskcap_exporters::image::{self, Recipe};
use deskcap_readers::files::Folder;
use std::process::Child;

/// The engine would log stdout, which carries every screenshot and file. Chromium wants more than the usual `/dev/shm`.
const RUN: &str = "run --interactive --rm --pull never --network none --hostname localhost --log-driver none \
                   --user 1000:1000 --cap-drop ALL --security-opt no-new-privileges --shm-size 1g";

pub struct Docker {
    client: Client,
    image: String,
    processes: u64,
    /// The name of the container, until it is known to be gone.
    container: Option<String>,
}

impl Docker {
    /// Builds the image, unless the engine has it.
    pub fn prepare(spec: &Spec, call: &Call) -> Result<Self> {
        let (recipe, options) = (recipe(spec)?, spec.building.all_options()?);
        let client = Client::from_environment();
        remove_orphans(&client, call).map_err(|error| match error.code {
            Code::Interrupted => error,
            _ => {
                let name = spec.source.name();
                let message = format!("{name} is to run in a container, and no engine answers: {}", error.message);
                let next_step = "Start Docker, name another client in DESKCAP_DOCKER_COMMAND, or install the \
                                 application on this host and use the local backend.";
                Error::new(Code::NoEngine, message, next_step)
            }
        })?;
        let image = build::image(&client, spec.source.name(), &recipe, &options, call)?;
        Ok(Self { client, image, processes: spec.limits.processes, container: None })
    }
}

fn recipe(spec: &Spec) -> Result<Recipe> {
    let chosen = spec.building.chosen_base();
    let own_release = || image::base(chosen.as_deref(), &deskcap_actors::release());
    match &spec.source {
        Source::Empty => Ok(Recipe::desktop_alone(own_release()?)),
        Source::Application(request) => {
            let recipe = |id: &str, install: &Option<Box<image::Request>>| {
                let untold = || {
                    let next_step = r#"Give an install, such as {"kind": "archive", "package": "NAME"}."#;
                    Error::new(
                        Code::NotInstallable,
                        format!("a container must install {id}, and was not told how"),
                        next_step,
                    )
                };
                install.as_ref().ok_or_else(untold)?.recipe(id, own_release()?)
            };
            let others =
                request.also.iter().map(|own| recipe(&own.desktop_entry, &own.install)).collect::<Result<Vec<_>>>()?;
            let panel = (!others.is_empty()).then(|| image::PANEL.to_owned());
            let packages = request.services.iter().flat_map(|own| own.packages.clone()).chain(panel).collect();
            recipe(&request.desktop_entry, &request.install)?.with(others, packages)
        }
        Source::Bundle(bundle) => {
            Recipe::of_bundle(&bundle.manifest, &Folder::open(&bundle.folder)?, chosen.as_deref())
        }
    }
}

/// A container ends with its stdin, even when deskcap is killed. One that was then stopped or not yet started cannot.
fn remove_orphans(client: &Client, call: &Call) -> Result<()> {
    let (filter, format) =
        (format!("label={}", owner::LABEL), format!("{{{{.ID}}}} {{{{.Label {:?}}}}}", owner::LABEL));
    let listed = client.output(&["ps", "--all", "--filter", &filter, "--format", &format], call)?;
    for (id, _) in listed.lines().filter_map(|line| line.split_once(' ')).filter(|(_, own)| owner::has_died(own)) {
        // Another deskcap may be removing it too.
        let _ = client.output(&["rm", "--force", id], call);
    }
    Ok(())
}

impl Backend for Docker {
    fn name(&self) -> &'static str {
        "docker"
    }

    fn image(&self) -> Option<&str> {
        Some(&self.image)
    }

    fn start(&mut self, _: &Call) -> Result<Child> {
        let name = self.container.insert(format!("deskcap-{}", crate::random_token::<8>()?));
        let mut command = self.client.command();
        command.args(RUN.split_whitespace()).args(["--name", name, "--pids-limit", &self.processes.to_string()]);
        command.args(["--label", &format!("{}={}", owner::LABEL, owner::this_process()?)]);
        command.args([&self.image, "deskcap", RESIDENT]);
        spawn_piped(&mut command).map_err(|error| self.client.unstarted(error))
    }

    fn clean_up(&mut self) -> Result<()> {
        let Some(name) = &self.container else { return Ok(()) };
        let (call, filter) = (Call::default(), format!("name={name}"));
        let is_gone =
            || self.client.output(&["ps", "--all", "--quiet", "--filter", &filter], &call).map(|ids| ids.is_empty());
        let mut problem = String::new();
        // The engine refuses while its own removal is under way.
        for _ in 0..40 {
            match is_gone() {
                Ok(true) => {
                    self.container = None;
                    return Ok(());
                }
                Ok(false) => {
                    if let Err(error) = self.client.output(&["rm", "--force", name], &call) {
                        problem = error.message;
                        call.sleep(std::time::Duration::from_millis(250))?;
                    }
                }
                Err(error) => {
                    problem = error.message;
                    break;
                }
            }
        }
        let next_step = format!("Close the computer again, or run: {} rm --force {name}", self.client.name());
        Err(Error::new(Code::CleanupUnverified, format!("the container {name} may be left: {problem}"), next_step))
    }

    fn for_reader(&self) -> Box<dyn Backend> {
        Box::new(Self {
            client: Client::from_environment(),
            image: self.image.clone(),
            processes: self.processes,
            container: None,
        })
    }

    fn advice(&self) -> String {
        format!("Check that `{} run --rm {} deskcap --version` works.", self.client.name(), self.image)
    }
}
