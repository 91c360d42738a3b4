//! The supervised actors that capture an application, and the writing of a bundle.

pub mod capture;
pub mod doctor;
mod fault;
mod host;
mod interrupt;
mod meter;
mod prober;
mod retry;
mod sampler;
pub mod screenshot;
mod store;
pub mod supervisor;
mod tool;
mod walker;
mod writer;

pub use host::{random_token, release};
pub use interrupt::Interrupt;
pub use meter::{Meter, Stage};
pub use writer::{Export, vacant};
