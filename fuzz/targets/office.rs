//! The input is a package's parts, each after a line `== NAME`. They are zipped here, so no checksum is in the way.
#![no_main]

use std::io::{Cursor, Write};
use zip::write::SimpleFileOptions;

libfuzzer_sys::fuzz_target!(|parts: &str| {
    let mut package = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, content) in parts.split("== ").filter_map(|part| part.split_once('\n')) {
        if name.len() < 100 && package.start_file(name, stored).is_ok() {
            package.write_all(content.as_bytes()).unwrap();
        }
    }
    deskcap_fuzz::read("file", package.finish().unwrap().get_ref());
});
