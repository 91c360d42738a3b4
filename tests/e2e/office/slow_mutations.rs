//! A view cannot show its own blind spot, so the raw XML is changed. Each change must fail the guard, or be to
//! bookkeeping, or leave the pages that LibreOffice draws as they were.
//!
//! Each kind of attribute and element is tried once, in a place that `DESKCAP_TEST_SEED` picks.

use super::*;
use deskcap_core::text::sha256;
use deskcap_readers::{is_bookkeeping, is_bookkeeping_part};
use quick_xml::events::{BytesStart, Event};
use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};
use std::ops::Range;

type Parts = Vec<(String, Vec<u8>)>;

struct Mutation {
    file: usize,
    part: usize,
    bytes: Range<usize>,
    replacement: String,
    is_bookkeeping: bool,
}

fn unpacked(path: &Path) -> Parts {
    let mut archive = zip::ZipArchive::new(std::fs::File::open(path).unwrap()).unwrap();
    let count = archive.len();
    let part = |at| {
        let (mut entry, mut bytes) = (archive.by_index(at).unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        (entry.name().unwrap().into_owned(), bytes)
    };
    (0..count).map(part).filter(|(name, _)| !name.ends_with('/')).collect()
}

fn packed(parts: &Parts, mutation: &Mutation) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (at, (name, bytes)) in parts.iter().enumerate() {
        let mut bytes = bytes.clone();
        if at == mutation.part {
            bytes.splice(mutation.bytes.clone(), mutation.replacement.bytes());
        }
        writer
            .start_file(
                name.as_str(),
                zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored),
            )
            .unwrap();
        writer.write_all(&bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Another value of the same sort.
fn other(value: &str) -> String {
    let digits = value.find(|c: char| !c.is_ascii_digit() && !"-.".contains(c)).unwrap_or(value.len());
    match (value, value[..digits].parse::<f64>()) {
        ("true", _) => "false".into(),
        ("1", _) => "0".into(),
        ("false", _) => "true".into(),
        ("0", _) => "1".into(),
        _ if value.len() >= 6
            && value.bytes().skip(1).all(|own| own.is_ascii_hexdigit())
            && value.contains(|c: char| !c.is_ascii_digit()) =>
        {
            format!("{}3a7f55", &value[..value.len() - 6])
        }
        (_, Ok(number)) if digits == value.len() && number.abs() > 10_000.0 => format!("{}", number + 300_000.0),
        (_, Ok(number)) => format!("{}{}", 2.0 * number + 3.0, &value[digits..]),
        _ => format!("{value}x"),
    }
}

fn local(name: &str) -> &str {
    name.rsplit(':').next().unwrap()
}

/// Offers a change or a removal of each attribute, and the removal of each element, with the name of its kind.
fn mutations(file: usize, part: usize, name: &str, text: &str, offer: &mut impl FnMut(String, Mutation)) {
    let (mut reader, kind) = (quick_xml::Reader::from_str(text), name.replace(|c: char| c.is_ascii_digit(), ""));
    let mut open: Vec<(String, usize, bool)> = Vec::new();
    loop {
        let start = reader.buffer_position() as usize;
        let (event, end) = (reader.read_event().unwrap(), reader.buffer_position() as usize);
        let mut enter = |tag: &BytesStart<'_>, open: &mut Vec<(String, usize, bool)>| {
            let own = local(tag.name().0).to_owned();
            let is_kept = open.last().map_or(is_bookkeeping_part(name), |outer| outer.2) || is_bookkeeping(&own, None);
            for attribute in tag.attributes().flatten().filter(|own| !own.key.0.starts_with("xmlns")) {
                let (key, value) = (attribute.key.0, &*attribute.value);
                let spelled = format!(" {key}=\"{value}\"");
                let Some(at) = text[start..end].find(&spelled) else { continue };
                for replacement in [String::new(), format!(" {key}=\"{}\"", other(value))] {
                    let (bytes, is_bookkeeping) =
                        (start + at..start + at + spelled.len(), is_kept || is_bookkeeping(&own, Some(local(key))));
                    offer(
                        format!("{kind} {own}@{}", local(key)),
                        Mutation { file, part, bytes, replacement, is_bookkeeping },
                    );
                }
            }
            open.push((own, start, is_kept));
        };
        match &event {
            Event::Start(tag) | Event::Empty(tag) => enter(tag, &mut open),
            Event::Eof => return,
            _ => {}
        }
        if let (Event::End(_) | Event::Empty(_), [.., outer, (own, start, is_bookkeeping)]) = (&event, &open[..]) {
            let mutation = Mutation {
                file,
                part,
                bytes: *start..end,
                replacement: String::new(),
                is_bookkeeping: *is_bookkeeping,
            };
            offer(format!("{kind} {}/{own}", outer.0), mutation);
        }
        if let Event::End(_) | Event::Empty(_) = event {
            open.pop();
        }
    }
}

/// The streams of a PDF, which hold its pages, fonts and pictures, and none of its dates. They come in no set order.
fn drawn(path: &Path) -> Option<Vec<String>> {
    let text: String = std::fs::read(path).ok()?.into_iter().map(char::from).collect();
    let streams = text.split("\nstream\n").skip(1).filter_map(|rest| rest.split("\nendstream").next());
    let mut digests: Vec<_> =
        streams.filter(|own| !own.contains("xpacket")).map(|own| sha256(own.as_bytes())).collect();
    digests.sort();
    Some(digests)
}

fn assert_nothing_is_unseen(extension: &str) {
    let (paths, scratch) = (fixtures(extension), tempfile::tempdir().unwrap());
    let files: Vec<Parts> = paths.iter().map(|path| unpacked(path)).collect();
    let seed = std::env::var("DESKCAP_TEST_SEED").unwrap_or_default();
    let mut chosen: BTreeMap<String, (String, Mutation)> = BTreeMap::new();
    let mut offer = |kind: String, mutation: Mutation| {
        let lot = sha256(
            format!("{seed} {} {} {:?} {}", mutation.file, mutation.part, mutation.bytes, mutation.replacement)
                .as_bytes(),
        );
        if chosen.get(&kind).is_none_or(|(best, _)| lot < *best) {
            chosen.insert(kind, (lot, mutation));
        }
    };
    for (file, parts) in files.iter().enumerate() {
        for (part, (name, bytes)) in
            parts.iter().enumerate().filter(|(_, own)| own.0.ends_with(".xml") || own.0.ends_with(".rels"))
        {
            mutations(file, part, name, str::from_utf8(bytes).unwrap(), &mut offer);
        }
    }

    let views: Vec<Value> = paths.iter().map(|path| document(&std::fs::read(path).unwrap()).unwrap()).collect();
    let (mut guarded, mut bookkeeping, mut survivors) = (0, 0, Vec::new());
    for (kind, (_, mutation)) in &chosen {
        let bytes = packed(&files[mutation.file], mutation);
        if harm(&views[mutation.file], &bytes).is_some() {
            guarded += 1;
        } else if mutation.is_bookkeeping {
            bookkeeping += 1;
        } else {
            survivors.push((kind, mutation, bytes));
        }
    }
    // Two runs of LibreOffice may store the same page otherwise, so each run draws the originals too.
    let mut pages = Vec::new();
    for some in survivors.chunks(MOST_CONVERTED - paths.len()) {
        let originals: Vec<_> = paths.iter().map(|path| std::fs::read(path).unwrap()).collect();
        let contents = originals.iter().chain(some.iter().map(|own| &own.2)).zip(pages.len() * 2..);
        let written: Vec<_> =
            contents.map(|(bytes, at)| write(scratch.path().join(format!("{at}.{extension}")), bytes)).collect();
        convert(&written, "pdf", scratch.path());
        let drawn: Vec<_> = written.iter().map(|path| drawn(&path.with_extension("pdf"))).collect();
        pages.extend(
            some.iter().zip(&drawn[paths.len()..]).map(|(own, changed)| [drawn[own.1.file].clone(), changed.clone()]),
        );
    }
    let mut unseen = Vec::new();
    for ((kind, mutation, _), [original, changed]) in survivors.iter().zip(pages) {
        assert!(original.as_ref().is_some_and(|own| !own.is_empty()));
        let was: String = str::from_utf8(&files[mutation.file][mutation.part].1[mutation.bytes.clone()])
            .unwrap()
            .chars()
            .take(100)
            .collect();
        let words = format!(
            "{kind} in {}: {was} → {}",
            paths[mutation.file].file_name().unwrap().display(),
            mutation.replacement
        );
        if original == changed { println!("same: {words}") } else { unseen.push(words) }
    }
    println!(
        "{extension}: {guarded} fail the guard, {bookkeeping} are bookkeeping, {} show the same",
        survivors.len() - unseen.len()
    );
    assert!(unseen.is_empty() && guarded > 50, "{guarded} guarded, and unseen: {unseen:#?}");
}

macro_rules! formats {
    ($($extension:ident),*) => {$(
        #[test]
        fn $extension() {
            assert_nothing_is_unseen(stringify!($extension));
        }
    )*};
}

formats!(ods, xlsx, odt, docx, odp, pptx);
