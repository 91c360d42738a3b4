//! The chunks, segments, tags and pages of pictures. Their pixels are a library's to decode.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(deskcap_fuzz::read("file", bytes)));
