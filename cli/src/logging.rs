//! The log that `DESKCAP_LOG` switches on.

use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

const VARIABLE: &str = "DESKCAP_LOG";

pub fn start() {
    let Some(word) = std::env::var(VARIABLE).ok().filter(|word| !word.is_empty()) else { return };
    let Ok(level) = word.parse::<LevelFilter>() else {
        return crate::output::progress(&format!("note: {VARIABLE} is {word:?}, and not a level such as debug."));
    };
    // Libraries log whole requests, with typed text and tokens, so only deskcap's own events are let through.
    let own = Targets::new().with_target("deskcap", level);
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
    // A program that has a subscriber of its own keeps it.
    let _ = tracing_subscriber::registry().with(lines).with(own).try_init();
}
