//! The panel of a desktop with several applications: a button that starts each, and one for each open window.

use super::RUNTIME;
use super::children::Process;
use super::session::Session;
use super::{confinement, poll, windows};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::text::printable;
use deskcap_exporters::image::PANEL;
use deskcap_exporters::shell_word;
use std::time::Duration;

const START_LIMIT: Duration = Duration::from_secs(30);

pub struct Button {
    pub name: String,
    pub command: Vec<String>,
    pub folder: String,
}

/// Commands stand in scripts, since a line of the panel's settings has no quoting.
fn write_settings(buttons: &[Button]) -> std::io::Result<String> {
    let mut settings =
        format!("{}panel_items = {}T\n", include_str!("../../config/tint2rc"), "P".repeat(buttons.len()));
    for (number, Button { name, command, folder }) in buttons.iter().enumerate() {
        let (script, words) =
            (format!("{RUNTIME}/start-{number}"), command.iter().map(|word| shell_word(word)).collect::<Vec<_>>());
        std::fs::write(&script, format!("cd {} || cd\nexec {}\n", shell_word(folder), words.join(" ")))?;
        settings += &include_str!("../../config/tint2rc-button")
            .replace("{script}", &script)
            .replace("{name}", &printable(name));
    }
    let file = format!("{RUNTIME}/tint2rc");
    std::fs::write(&file, settings).map(|()| file)
}

/// Returns once it shows, so that every window is placed above it.
pub fn start(session: &Session, buttons: &[Button]) -> Result<Process> {
    let failed = |cause: String| {
        let message = format!("the panel of a desktop with several applications did not start: {cause}");
        Error::new(Code::DeviceUnavailable, message, format!("Install it: sudo apt-get install {PANEL}"))
    };
    let mut command = session.command(PANEL);
    command.args(["-c", &write_settings(buttons).map_err(|error| Error::io("write the panel's settings", error))?]);
    let process = confinement::spawn(command).map_err(|error| failed(error.to_string()))?;
    let shown = poll(START_LIMIT, || {
        session.x.catch_up_window_manager()?;
        let is_shown = windows::scene(&session.x)?.shown().any(|own| own.is_panel());
        Ok(process.exit().map(|_| false).or(is_shown.then_some(true)))
    });
    if shown? == Some(true) { Ok(process) } else { Err(failed("it showed no window".into())) }
}
