//! What must hold for any bytes. `libfuzzer-sys` aborts in the panic hook, before the driver can catch the panic.

use deskcap_core::reading::Formats;
use deskcap_core::{Reading, diff};
use deskcap_readers::Input;

/// The replacement needs escaping in every format that has escapes.
pub fn edit(text: &str) -> Option<String> {
    text.contains("alice").then(|| text.replace("alice", "b<&\"'--]]>*/\\b"))
}

/// The view can be cut and printed, and does not differ from itself.
pub fn read(name: &str, bytes: &[u8]) -> Reading {
    let reading = Input::alone(name, bytes).read(Formats::All);
    if let Some(view) = reading.cut().view {
        assert!(!view.to_string().is_empty());
        assert!(diff::between(Some(&reading), Some(&reading)).is_none());
    }
    reading
}

/// A file that reads as `format` is untouched by an empty edit, and still reads as `format` after a real one.
pub fn read_and_rewrite(name: &str, bytes: &[u8], format: &str) {
    // Guessing an encoding would take most of the time, and the `any` target covers it.
    let text = String::from_utf8_lossy(bytes);
    let (input, reading) = (Input::alone(name, text.as_bytes()), read(name, text.as_bytes()));
    if reading.format != Some(format) || reading.view.is_none() {
        return;
    }
    assert_eq!(input.rewrite(&|_| None), Ok(None));
    if let Some(edited) = input.rewrite(&edit).unwrap() {
        let again = read(name, &edited);
        assert_eq!((again.format, again.view.is_some()), (Some(format), true), "{:?}", again.view_error);
    }
}
