//! What every registered reader owes. Its sample is the file in `fixtures/samples` that is named after it.

use super::{made_by, project};
use crate::Input;
use deskcap_core::Reading;
use deskcap_core::reader::readers;
use deskcap_core::reader::{Claim, Descriptor, Driver, Reader, Source, ViewError};
use deskcap_core::reading::Formats;
use deskcap_core::value::Value;

/// A Maildir is a folder, which no one file stands for. `examples` reads some.
const UNSAMPLED: [&str; 2] = ["panicking", "maildir"];

/// The scrub leaves these as they are, since it could not write them back whole.
const NEVER_REWRITTEN: [&str; 11] =
    ["picture", "xcf", "openraster", "krita", "pdf", "recording", "xz", "bzip2", "zstd", "mozilla_lz4", "7z"];

struct Sample {
    reader: &'static str,
    name: String,
    bytes: Vec<u8>,
}

fn samples() -> Vec<Sample> {
    let files: Vec<_> = project("fixtures/samples").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    let office = |names: [&str; 2]| names.map(|name| project("fixtures/office").join(name)).to_vec();
    let mut samples = Vec::new();
    for reader in readers().iter().map(|reader| reader.descriptor().name).filter(|name| !UNSAMPLED.contains(name)) {
        let paths = match reader {
            "opendocument" => office(["costs.ods", "letter.odt"]),
            "ooxml" => office(["costs.xlsx", "letter.docx"]),
            "gnumeric" => vec![project("fixtures/office/costs.gnumeric")],
            _ => files.iter().filter(|path| path.file_stem().unwrap() == reader).cloned().collect(),
        };
        assert!(!paths.is_empty(), "the {reader} reader has no sample in fixtures/samples");
        for path in paths {
            let name = path.file_name().unwrap().to_str().unwrap().to_owned();
            samples.push(Sample { reader, name, bytes: std::fs::read(path).unwrap() });
        }
    }
    samples
}

fn rewritable() -> impl Iterator<Item = Sample> {
    samples().into_iter().filter(|sample| !NEVER_REWRITTEN.contains(&sample.reader))
}

fn read(name: &str, bytes: &[u8]) -> Reading {
    Input::alone(name, bytes).read(Formats::All)
}

fn is_by(reading: &Reading, reader: &str) -> bool {
    [reading.format, reading.compression, reading.document_format].contains(&Some(reader))
}

/// Every string of a view, in order, but for digests, which follow from the rest.
fn strings(value: &Value) -> Vec<String> {
    let members = value.members().filter(|(key, _)| *key != "sha256").map(|(_, member)| member);
    value.as_str().map(str::to_owned).into_iter().chain(members.chain(value.items()).flat_map(strings)).collect()
}

fn replacing(new: &str) -> impl Fn(&str) -> Option<String> {
    move |text| text.contains("alice").then(|| text.replace("alice", new))
}

#[test]
fn each_sample_is_detected_by_its_content_and_reads_the_same_twice() {
    for Sample { reader, name, bytes } in samples() {
        let reading = read(&name, &bytes);
        assert!(
            is_by(&reading, reader) && reading.view.is_some() && reading.view_error.is_none(),
            "{name}: {reading:?}"
        );
        assert_eq!(reading.view.unwrap().to_string(), read(&name, &bytes).view.unwrap().to_string(), "{name}");
        assert!(is_by(&read("unnamed", &bytes), reader), "{name} is known only by its extension");
    }
}

#[test]
fn no_truncation_makes_a_reader_panic() {
    for Sample { name, bytes, .. } in samples() {
        for length in 0..bytes.len() {
            let input = Input::alone(&name, &bytes[..length]);
            for error in [input.read(Formats::All).view_error, input.rewrite(&replacing("user")).err()].iter().flatten()
            {
                assert!(!error.to_string().contains("reader failed"), "{name} cut to {length} bytes: {error}");
            }
        }
    }
}

#[test]
fn a_half_saved_file_names_its_damage() {
    // Half of any other format is a shorter file of that format.
    let formats = [
        "sqlite",
        "dconf",
        "zip",
        "gzip",
        "json",
        "jsonl",
        "xml",
        "icalendar",
        "opendocument",
        "ooxml",
        "xz",
        "bzip2",
        "zstd",
        "mozilla_lz4",
        "7z",
        "xcf",
    ];
    for Sample { name, bytes, .. } in samples().iter().filter(|sample| formats.contains(&sample.reader)) {
        let error = read(name, &bytes[..bytes.len() / 2]).view_error;
        assert!(error.as_ref().is_some_and(ViewError::is_damage), "{name}: {error:?}");
    }
}

#[test]
fn a_rewrite_without_an_edit_keeps_the_view() {
    for Sample { reader, name, bytes } in samples() {
        // Only gzip is written again, to clear its header.
        if let Some(rewritten) = Input::alone(&name, &bytes).rewrite(&|_| None).unwrap() {
            assert_eq!((reader, read(&name, &rewritten).view), ("gzip", read(&name, &bytes).view));
        }
    }
}

#[test]
fn a_rewrite_changes_each_edited_string_and_no_other() {
    for Sample { reader, name, bytes } in rewritable() {
        let before = strings(&read(&name, &bytes).view.unwrap());
        assert!(before.iter().any(|text| text.contains("alice")), "{name} has nothing to edit");
        // A CSV cell and a preference are edited in place, and dconf's view adds escapes of its own.
        let awkward = if matches!(reader, "csv" | "mozilla_prefs" | "dconf") { "zoë&co" } else { "z<&ë\"' #: o" };
        for new in ["u", awkward] {
            let rewrite = || Input::alone(&name, &bytes).rewrite(&replacing(new)).unwrap().unwrap();
            let rewritten = rewrite();
            assert!(rewritten == rewrite(), "{name} is rewritten differently each time");
            let reading = read(&name, &rewritten);
            assert!(is_by(&reading, reader) && reading.view_error.is_none(), "{name}: {reading:?}");
            let expected = before.iter().map(|text| match reader {
                // Dictionary keys and byte strings stay, and so does a parameter that would gain a quote.
                "dconf" if text.starts_with("b'") => text.clone(),
                "dconf" => text.replace("alice", new).replace(&format!("{new}/a.txt':"), "alice/a.txt':"),
                "icalendar" if text.ends_with("alice") && new.contains('"') => text.clone(),
                _ => text.replace("alice", new),
            });
            assert_eq!(strings(&reading.view.unwrap()), expected.collect::<Vec<_>>(), "{name}");
        }
    }
}

#[test]
fn a_rewrite_also_reaches_comments_owners_and_deleted_rows() {
    // What stays is a member name, a processing instruction or a byte string.
    let staying = [("json", 1), ("toml", 1), ("yaml", 1), ("xml", 1), ("gzip", 1), ("zip", 1), ("dconf", 2)];
    for Sample { reader, name, bytes } in rewritable() {
        let rewritten = Input::alone(&name, &bytes).rewrite(&replacing("user")).unwrap().unwrap();
        let mut left = 0;
        Input::alone(&name, &rewritten).read_visiting(&mut |bytes, _, _| {
            left += bytes.windows(5).filter(|window| window == b"alice").count();
        });
        assert_eq!(left, staying.iter().find(|kept| kept.0 == reader).map_or(0, |kept| kept.1), "{name}");
    }
}

#[test]
fn the_formats_with_layers_give_one_picture_one_view() {
    let layers = |reader: &str| {
        let sample = samples().into_iter().find(|sample| sample.reader == reader).unwrap();
        let reading = read(&sample.name, &sample.bytes);
        let view = reading.document().or(reading.view.as_ref()).unwrap().clone();
        let fields = ["name", "hidden", "opacity", "mode", "x", "y", "width", "height", "pixels"];
        Vec::from_iter(view.field("layers").items().iter().map(|own| fields.map(|key| own.field(key).to_string())))
    };
    assert_eq!(layers("xcf")[0][..8], ["\"Glow\"", "true", "50.0", "\"multiply\"", "2", "3", "4", "4"]);
    assert_eq!(layers("openraster"), layers("xcf"));
    // A layer of Krita's has the size of its picture.
    assert_eq!((&layers("krita")[0][..6], &layers("krita")[1]), (&layers("xcf")[0][..6], &layers("xcf")[1]));
}

#[test]
fn a_rewrite_keeps_the_encoding_and_its_mark() {
    fn utf16(unit: fn(u16) -> [u8; 2], text: &str) -> Vec<u8> {
        text.encode_utf16().flat_map(unit).collect()
    }
    let spellings: [fn(&str) -> Vec<u8>; 5] = [
        |text| format!("\u{feff}{text}").into_bytes(),
        |text| utf16(u16::to_le_bytes, &format!("\u{feff}{text}")),
        |text| utf16(u16::to_be_bytes, &format!("\u{feff}{text}")),
        |text| utf16(u16::to_le_bytes, text),
        |text| text.chars().map(|c| u8::try_from(c).unwrap()).collect(),
    ];
    for text in ["{\"café\": \"alice\"}\r\n", "<a b='alice'>café</a>", "[café]\r\nby=alice\r\n", "the café of alice"]
    {
        for spell in spellings {
            let rewritten = Input::alone("file", &spell(text)).rewrite(&replacing("user"));
            assert_eq!(rewritten, Ok(Some(spell(&text.replace("alice", "user")))), "{text}");
        }
    }
}

struct Panicking;
deskcap_core::register_reader!(Panicking);

impl Reader for Panicking {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("panicking", "Panics on the file that it claims")
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        assert_ne!(source.name, "panic-in-detect");
        if source.name == "panic-in-read" { Claim::Certain } else { Claim::No }
    }

    fn read(&self, _: &Source<'_>, _: &mut dyn Driver) -> Result<Value, ViewError> {
        panic!("as it was made to")
    }
}

#[test]
fn a_reader_that_panics_costs_one_view() {
    let script =
        "echo [1] >panic-in-read; echo [2] >panic-in-detect; echo [3] >other; tar -cf out *-read *-detect other";
    let view = read("archive", &made_by(script, "")).view.unwrap();
    let field = |key| Value::array(view.field("entries").items().iter().map(|e| e.field(key).clone())).to_string();
    assert_eq!(field("view"), "[null,[2],[3]]");
    assert_eq!(field("view_error"), r#"["unreadable: the panicking reader failed",null,null]"#);
}
