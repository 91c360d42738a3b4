//! The servers that run beside the applications, on the computer's own loopback.

use super::children::{Process, Tail};
use super::poll;
use super::session::server;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::service::Service;
use rustix::process::Signal;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

const START_LIMIT: Duration = Duration::from_secs(60);
const PROBE_LIMIT: Duration = Duration::from_secs(5);
const END_GRACE: Duration = Duration::from_secs(5);

pub struct Running {
    pub name: String,
    /// `None` for pages, which a thread serves for as long as the computer runs.
    pub process: Option<Process>,
}

fn serve_pages(folder: PathBuf, port: u16) -> io::Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let pages = axum::Router::new().fallback_service(tower_http::services::ServeDir::new(folder));
    std::thread::spawn(move || {
        runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, pages).await })
    });
    Ok(())
}

fn is_ready(service: &Service) -> io::Result<bool> {
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, service.port))?;
    let Some(path) = &service.ready else { return Ok(true) };
    stream.set_read_timeout(Some(PROBE_LIMIT))?;
    write!(stream, "GET {path} HTTP/1.0\r\nHost: 127.0.0.1:{}\r\n\r\n", service.port)?;
    let mut start = [0; "HTTP/1.1 2".len()];
    stream.read_exact(&mut start).map(|()| matches!(start, [.., b' ', b'2' | b'3']))
}

impl Running {
    pub fn start(service: &Service) -> Result<Self> {
        let (name, folder) = (service.name.clone(), PathBuf::from("/").join(service.folder()));
        let failed = |what: String| {
            let next_step = "Mend its command, its port or its probe, and see that its packages are installed.";
            Error::new(Code::LaunchFailed, format!("the service {name} {what}"), next_step)
        };
        let unstarted = |error| failed(format!("could not start: {error}"));
        std::fs::create_dir_all(&folder).map_err(unstarted)?;
        let Some((program, arguments)) = service.command.split_first() else {
            return serve_pages(folder, service.port)
                .map_err(unstarted)
                .map(|()| Self { name: name.clone(), process: None });
        };
        let mut process = Process::spawn(server(program).args(arguments).current_dir(folder).stderr(Stdio::piped()))
            .map_err(unstarted)?;
        let stderr = Tail::of(process.child.stderr.take());
        let has_failed = || process.exit().is_some_and(|status| status.code != Some(0));
        let is_up =
            poll(START_LIMIT, || Ok(if has_failed() { Some(false) } else { is_ready(service).ok().filter(|is| *is) }))?;
        match is_up {
            Some(true) => Ok(Self { name, process: Some(process) }),
            Some(false) => Err(failed(format!("exited at its start: {}", stderr.last_words()))),
            None => Err(failed(format!(
                "was not ready on port {} in {} s: {}",
                service.port,
                START_LIMIT.as_secs(),
                stderr.text()
            ))),
        }
    }

    /// Gives whether it has ended, as pages never do.
    pub fn end(&self) -> bool {
        let Some(process) = &self.process else { return false };
        process.signal_group(Signal::TERM);
        // Whatever cut the wait short, the kill follows.
        let _ = poll(END_GRACE, || Ok((!process.signal_group(Signal::CONT)).then_some(())));
        process.signal_group(Signal::KILL);
        true
    }
}
