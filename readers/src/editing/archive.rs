//! Zip and gzip: what is inside is edited, and packed again.

use super::{Edited, Way, Wish, of_bytes, spread};
use crate::{is_bookkeeping_part, limits};
use std::io::{Cursor, Read, Write};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

const DEEPEST: usize = 2;
/// In an office document, what it says is in parts of these names. They are tried first.
const MAIN_PARTS: [&str; 5] =
    ["content.xml", "word/document", "xl/worksheets/sheet", "xl/sharedStrings", "ppt/slides/slide"];

type Member = (String, Vec<u8>);

fn read_within(source: impl Read, room: &mut usize) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(*room as u64 + 1).read_to_end(&mut bytes).ok()?;
    *room = room.checked_sub(bytes.len())?;
    Some(bytes)
}

pub fn members(bytes: &[u8]) -> Option<Vec<Member>> {
    bytes.starts_with(b"PK").then_some(())?;
    let (mut archive, mut room) = (ZipArchive::new(Cursor::new(bytes)).ok()?, limits::FILE_BYTES);
    let member = |at| {
        let file = archive.by_index(at).ok()?;
        Some((file.name().ok()?.into_owned(), read_within(file, &mut room)?))
    };
    (0..ZipArchive::new(Cursor::new(bytes)).ok()?.len()).map(member).collect()
}

/// Nothing is compressed, which every reader of zip accepts.
pub fn packed<'a>(members: impl Iterator<Item = (&'a str, &'a [u8])>) -> Option<Vec<u8>> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        writer.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).ok()?;
        writer.write_all(bytes).ok()?;
    }
    Some(writer.finish().ok()?.into_inner())
}

pub fn zip(wish: Wish, before: Option<&[u8]>, after: &[u8], depth: usize) -> Option<Vec<Edited>> {
    let (old, new) = (before.and_then(members).unwrap_or_default(), members(after).filter(|_| depth < DEEPEST)?);
    let wish = wish.for_size(new.iter().map(|own| own.1.len()).sum());
    let with = |name: &str, content: Option<&[u8]>| {
        let others = new.iter().filter(|own| own.0 != name).map(|own| (own.0.as_str(), own.1.as_slice()));
        packed(others.chain(content.map(|bytes| (name, bytes))))
    };
    if wish.way == Way::Recode {
        return Some(vec![Edited { what: "its members packed without compression".into(), bytes: with("", None)? }]);
    }
    let is_main = |name: &str| MAIN_PARTS.iter().any(|start| name.starts_with(start));
    let is_office = new.iter().any(|own| is_main(&own.0));
    let is_content = |own: &&Member| !(own.0.ends_with('/') || is_office && is_bookkeeping_part(&own.0));
    let earlier = |name: &str| old.iter().find(|own| own.0 == name).map(|own| own.1.as_slice());
    // Each edit: the member, what was done, and its content.
    let (mut main, mut others) = (Vec::new(), Vec::new());
    let is_tried = |own: &&Member| match wish.way {
        Way::Harm => !is_office || is_main(&own.0),
        _ => earlier(&own.0) != Some(&own.1),
    };
    for (name, bytes) in spread(new.iter().filter(is_content).filter(is_tried).collect(), 4 * wish.most.max(4)) {
        let edits = if is_main(name) { &mut main } else { &mut others };
        let inner = match (wish.way, earlier(name)) {
            (Way::Undo, None) => None,
            _ => of_bytes(wish, name, earlier(name), bytes, depth + 1),
        };
        match inner {
            Some(inner) => {
                edits.extend(inner.into_iter().map(|own| (name, format!("{} in {name}", own.what), Some(own.bytes))))
            }
            None if wish.way == Way::Undo && earlier(name).is_some() => {
                edits.push((name, format!("{name} as it was"), earlier(name).map(<[u8]>::to_vec)));
            }
            None if matches!(wish.way, Way::Undo | Way::Harm) => edits.push((name, format!("{name} left out"), None)),
            None => {}
        }
    }
    let removed =
        old.iter().filter(is_content).filter(|own| wish.way == Way::Undo && new.iter().all(|other| other.0 != own.0));
    others.extend(removed.map(|(name, bytes)| (name, format!("{name} kept"), Some(bytes.clone()))));
    let room = if wish.way == Way::Undo { wish.most } else { wish.most.saturating_sub(main.len()) };
    let chosen = spread(main, wish.most).into_iter().chain(spread(others, room));
    chosen.map(|(name, what, content)| Some(Edited { what, bytes: with(name, content.as_deref())? })).collect()
}

pub fn gunzipped(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut room = limits::FILE_BYTES;
    read_within(flate2::read::MultiGzDecoder::new(bytes), &mut room).filter(|inner| !inner.is_empty())
}

pub fn gzipped(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    encoder.write_all(bytes).ok()?;
    encoder.finish().ok()
}

pub fn gzip(wish: Wish, name: &str, before: Option<&[u8]>, after: &[u8], depth: usize) -> Option<Vec<Edited>> {
    let inner = gunzipped(after).filter(|_| depth < DEEPEST)?;
    let wish = wish.for_size(inner.len());
    let edited = match wish.way {
        Way::Recode => vec![Edited { what: "its content packed without compression".into(), bytes: inner }],
        _ => of_bytes(wish, name, before.and_then(gunzipped).as_deref().or(before), &inner, depth + 1)?,
    };
    let pack = |own: Edited| Some(Edited { bytes: gzipped(&own.bytes)?, ..own });
    edited.into_iter().map(pack).collect()
}
