//! The input is the tiles of a layer. They are zipped here, so no checksum is in the way.
#![no_main]

use std::io::{Cursor, Write};
use zip::write::SimpleFileOptions;

const INDEX: &str = r#"<DOC><IMAGE name="a" width="64" height="64"><layers>
    <layer nodetype="paintlayer" filename="b" colorspacename="RGBA"/></layers></IMAGE></DOC>"#;

libfuzzer_sys::fuzz_target!(|tiles: &[u8]| {
    let mut package = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, content) in [("mimetype", &b"application/x-krita"[..]), ("maindoc.xml", INDEX.as_bytes()), ("a/layers/b", tiles)] {
        package.start_file(name, stored).unwrap();
        package.write_all(content).unwrap();
    }
    deskcap_fuzz::read("file.kra", package.finish().unwrap().get_ref());
});
