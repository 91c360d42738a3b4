#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| deskcap_fuzz::read_and_rewrite("prefs.js", bytes, "mozilla_prefs"));
