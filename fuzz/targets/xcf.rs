#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(deskcap_fuzz::read("file.xcf", &[b"gimp xcf ", bytes.get(9..).unwrap_or_default()].concat())));
