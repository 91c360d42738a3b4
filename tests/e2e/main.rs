//! End-to-end tests, through the `deskcap` binary. A tool that is missing fails a test; nothing is skipped.

mod capture;
mod compatibility;
mod computer;
mod containers;
mod export;
mod formats;
mod office;
mod proof;
mod state;
mod studio;
mod suites;
mod support;
mod tasks;
