//! Version 1 of both views. Tasks that name it must keep their verdicts, so nothing here may change what it gives.

mod model;
pub mod ooxml;
pub mod opendocument;
