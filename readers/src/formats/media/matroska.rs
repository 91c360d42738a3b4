//! The title of a Matroska file and the names of its tracks, which the demuxer reads and does not give out.

const SEGMENT: u64 = 0x1853_8067;
const INFO: u64 = 0x1549_a966;
const TITLE: u64 = 0x7ba9;
const TRACKS: u64 = 0x1654_ae6b;
const TRACK: u64 = 0xae;
const NUMBER: u64 = 0xd7;
const NAME: u64 = 0x536e;

fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, byte| number << 8 | u64::from(*byte))
}

/// A number whose leading zeros say how many more bytes it has.
fn counted<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = rest.first().filter(|first| **first != 0)?.leading_zeros() as usize + 1;
    rest.split_off(..length)
}

/// The contents of the elements that have this id. One of unknown size runs to the end.
fn children(mut rest: &[u8], wanted: u64) -> impl Iterator<Item = &[u8]> {
    let next = move || {
        let (id, size) = (big_endian(counted(&mut rest)?), counted(&mut rest)?);
        let size = big_endian(size) & ((1 << (7 * size.len())) - 1);
        Some((id, rest.split_off(..size.min(rest.len() as u64) as usize)?))
    };
    std::iter::from_fn(next).filter(move |own| own.0 == wanted).map(|own| own.1)
}

/// Each as a tag `title`, with the number of its track if it is not the file's.
pub fn titles(file: &[u8]) -> Vec<(Option<u64>, (String, String))> {
    let tag = |text: &[u8]| ("title".to_owned(), String::from_utf8_lossy(text).into_owned());
    let within = |id| children(file, SEGMENT).flat_map(move |segment| children(segment, id));
    let named = |track| Some((Some(big_endian(children(track, NUMBER).next()?)), tag(children(track, NAME).next()?)));
    let own = within(INFO).flat_map(|info| children(info, TITLE)).map(|title| (None, tag(title)));
    own.chain(within(TRACKS).flat_map(|tracks| children(tracks, TRACK)).filter_map(named)).collect()
}
