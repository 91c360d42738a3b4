//! The supervised actors that capture an application and write a bundle.

pub mod capture;
pub mod doctor;
mod host;
mod interrupt;
mod prober;
mod sampler;
mod store;
pub mod supervisor;
mod tool;
mod walker;
mod writer;

pub use interrupt::Interrupt;
pub use writer::Export;
