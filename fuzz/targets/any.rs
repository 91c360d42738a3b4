//! Detection, and the readers whose parser is a library's.
#![no_main]

use deskcap_readers::Input;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let name = ["file", "file.yaml", "file.toml", "file.csv"][bytes.len() % 4];
    if deskcap_fuzz::read(name, bytes).is_read() {
        let _ = Input::alone(name, bytes).rewrite(&deskcap_fuzz::edit);
    }
});
