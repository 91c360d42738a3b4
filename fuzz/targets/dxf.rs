#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(deskcap_fuzz::read(
    "file.dxf",
    String::from_utf8_lossy(bytes).as_bytes()
)));
