//! Where command readers run: each time in a resident of its own, which boots no desktop and ends with the command.

use crate::Call;
use crate::backend::{self, Backend};
use crate::desktop::{LONG_TIMEOUT, Link};
use crate::wire::{ReaderRun, Request};
use deskcap_core::error::Result;
use deskcap_core::task::commands::{CommandReader, Failure, Sandbox, UsualSandbox};
use std::sync::Arc;
use std::time::Duration;

/// Makes the backend of one run.
struct Fresh<F>(F);

deskcap_core::inventory::submit! { UsualSandbox(&Fresh(backend::sandbox)) }

/// On fresh computers like the one of `backend`.
pub(crate) fn like(backend: Box<dyn Backend>) -> Arc<dyn Sandbox> {
    Arc::new(Fresh(move || backend.for_reader()))
}

/// For a container that is itself the sandbox, such as Harbor's verifier.
pub fn readers_unsandboxed() -> Arc<dyn Sandbox> {
    Arc::new(Fresh(backend::unsandboxed))
}

fn ask(backend: &mut dyn Backend, run: ReaderRun, bytes: &[u8]) -> Result<Result<String, Failure>> {
    let (call, limit) = (Call::default(), Duration::from_secs(run.seconds) + LONG_TIMEOUT);
    crate::resident::check_hosted()?;
    let link = Link::new(backend.start(&call)?, Default::default())?;
    Ok(link.call(Request::RunReader(run), vec![bytes.to_vec()], limit, &call)?.0)
}

impl<F: Fn() -> Box<dyn Backend> + Send + Sync> Sandbox for Fresh<F> {
    fn run(&self, reader: &CommandReader, name: &str, bytes: &[u8]) -> Result<String, Failure> {
        let run = ReaderRun {
            argv: reader.argv.clone(),
            stdin: reader.stdin.clone().unwrap_or_default(),
            name: name.to_owned(),
            seconds: reader.seconds(),
            display: reader.display,
        };
        let mut backend = self.0();
        let answer = ask(&mut *backend, run, bytes);
        backend.clean_up().and(answer).unwrap_or_else(|error| {
            Err(Failure::NotRun(format!("has no sandbox, as {} {}", error.message, backend.advice())))
        })
    }
}
