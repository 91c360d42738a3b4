use super::flags::{ApplicationFlags, ComputerFlags};
use crate::output::{self, BOLD, Output, Status};
use crate::studio::{self, Session, Settings};
use crate::web::Server;
use deskcap_computer::{Request, Source, random_token};
use deskcap_core::error::Result;
use deskcap_core::paths::to_text;
use deskcap_core::text::printable;
use serde_json::json;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::process::{Command, Stdio};

#[derive(clap::Args)]
#[command(after_help = "Over SSH, choose a --port and forward it: ssh -L PORT:127.0.0.1:PORT HOST.\n\
    Ctrl-C ends the studio, and keeps in the output folder whatever has been demonstrated.")]
pub struct Arguments {
    /// The application, such as org.xfce.mousepad
    #[arg(long, value_name = "ID")]
    desktop_entry: String,
    /// An argument for the application (repeatable)
    #[arg(long, value_name = "WORD", allow_hyphen_values = true)]
    argument: Vec<String>,
    #[command(flatten)]
    application: ApplicationFlags,
    /// A hidden file or folder of the computer's home that belongs to the seed too (repeatable)
    #[arg(long, value_name = "PATH")]
    state_path: Vec<String>,
    /// The folder for the capture, task, bundle and report; new, empty, or with earlier work to go on with [default: ./NAME-task]
    #[arg(long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    computer: ComputerFlags,
    /// The port on loopback; 0 takes a free one
    #[arg(long, default_value_t = 0)]
    port: u16,
    /// Only print the address, and open no browser
    #[arg(long)]
    no_open: bool,
}

/// Through a private file that leads to the address, since any user can read a command line.
fn open_browser(url: &str) -> Option<tempfile::NamedTempFile> {
    ["DISPLAY", "WAYLAND_DISPLAY"].iter().find_map(std::env::var_os)?;
    let page = tempfile::Builder::new().prefix("deskcap-studio-").suffix(".html").tempfile().ok()?;
    std::fs::write(&page, studio::redirect_page(url)).ok()?;
    let mut opener = Command::new("xdg-open");
    // In a group of its own, so that Ctrl-C does not close the browser.
    std::os::unix::process::CommandExt::process_group(&mut opener, 0);
    let mut opened =
        opener.arg(page.path()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?;
    std::thread::spawn(move || opened.wait());
    Some(page)
}

pub fn run(arguments: Arguments, output: &Output) -> Result<Status> {
    let (folder, token) = (studio::output_folder(arguments.output, &arguments.desktop_entry)?, random_token::<16>()?);
    let request =
        Request { for_capture: true, ..arguments.application.request(arguments.desktop_entry, arguments.argument)? };
    let spec = arguments.computer.spec(Source::Application(request));
    let settings = Settings { spec, state_paths: arguments.state_path, folder: folder.clone() };
    super::serving(async {
        let interrupt = crate::signals::interrupt()?;
        let server = Server::bind(SocketAddr::from((Ipv4Addr::LOCALHOST, arguments.port)), &[]).await?;
        let (session, page) = Session::start(settings, interrupt).await?;
        let (url, kept) = (format!("{}/{token}/", server.url), to_text(&folder));
        output.result(&json!({"url": url, "folder": kept}), |out| {
            writeln!(out, "\nThe studio is open at {BOLD}{url}{BOLD:#}")?;
            writeln!(out, "Your work goes to {}. Ctrl-C ends the studio and keeps it.", printable(&kept))
        })?;
        let _doorway = (output.is_text() && !arguments.no_open).then(|| open_browser(&url));
        let serving = tokio::spawn(server.run(studio::router(page, token)));
        let ending = session.run().await;
        serving.abort();
        let ending = ending?;
        ending.lines.iter().for_each(|line| output::progress(line));
        Ok(if ending.is_proven { Status::Done } else { Status::Interrupted })
    })
}
