//! Long work shows a bar on a terminal, and nothing but lines in a pipe.

use super::*;
use crate::support::desktop::Owned;
use crate::support::made::Made;
use crate::support::{DESKCAP, tool};
use std::fs;
use std::process::{Command, Stdio};

#[test]
fn a_long_export_draws_a_bar_on_a_terminal_and_wipes_it() {
    let made = Made::new().file("Documents/notes.txt", "text");
    assert_eq!(made.deskcap(&["export", "capture", "quick"]).stderr, "");
    // The export lasts for as long as its runtime is awaited on this FIFO.
    tool(Command::new("mkfifo").arg(made.path("runtime")));
    let export = format!("'{DESKCAP}' export capture slow --runtime amd64=runtime > result");
    let mut terminal = Command::new("script");
    terminal.args(["-qfc", &export, "screen"]).env("TERM", "xterm").current_dir(made.path(""));
    let mut terminal = Owned::spawn(terminal.stdin(Stdio::piped()).stdout(Stdio::null()));
    let screen = || String::from_utf8_lossy(&fs::read(made.path("screen")).unwrap_or_default()).into_owned();
    wait_for("the bar", || screen().contains("planning the bundle").then_some(()));
    fs::write(made.path("runtime"), "no program").unwrap();
    terminal.0.wait().unwrap();
    let screen = screen();
    let after_bar = screen.rsplit("planning the bundle").next().unwrap();
    assert!(after_bar.split_once("error:").unwrap().0.contains("\x1b[2K"), "{screen:?}");
}
