//! What people write about a picture. EXIF, XMP, IPTC and PNG's own texts say the same things under other names.

use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::{Element, Value};
use exif::{Context, In, Tag};
use memchr::memmem;
use std::io::Cursor;

type Tags = Vec<(String, String)>;

/// The other tags tell of the camera's settings and the encoding.
const EXIF: [(Tag, &str); 8] = [
    (Tag::ImageDescription, "description"),
    (Tag::Artist, "author"),
    (Tag::Copyright, "copyright"),
    (Tag::Make, "make"),
    (Tag::Model, "model"),
    (Tag::DateTimeOriginal, "date taken"),
    (Tag::UserComment, "comment"),
    (Tag(Context::Tiff, 0x4746), "rating"),
];
const XMP: [(&str, &str); 8] = [
    ("dc:title", "title"),
    ("dc:description", "description"),
    ("dc:subject", "keywords"),
    ("dc:creator", "author"),
    ("dc:rights", "copyright"),
    ("xmp:Rating", "rating"),
    ("exif:GPSLatitude", "gpslatitude"),
    ("exif:GPSLongitude", "gpslongitude"),
];
/// By their numbers in IPTC's second record.
const IPTC: [(u8, &str); 5] =
    [(5, "title"), (25, "keywords"), (80, "author"), (116, "copyright"), (120, "description")];
const PNG: [&str; 7] = ["Title", "Author", "Description", "Copyright", "Comment", "Disclaimer", "Warning"];

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// The kind and the data of each chunk of a PNG.
pub fn chunks(bytes: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut rest = bytes.strip_prefix(b"\x89PNG\r\n\x1a\n").unwrap_or_default();
    std::iter::from_fn(move || {
        let length = u32::from_be_bytes(rest.split_off(..4)?.try_into().ok()?);
        Some((rest.split_off(..4)?, rest.split_off(..length as usize + 4)?.split_last_chunk::<4>()?.0))
    })
}

/// The marker and the data of each segment of a JPEG, up to its pixels.
pub fn segments(bytes: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    let mut rest = bytes.strip_prefix(b"\xff\xd8").unwrap_or_default();
    std::iter::from_fn(move || {
        let [0xff, marker @ (0xc0..=0xd9 | 0xdb..), high, low] = *rest.split_off(..4)? else { return None };
        Some((marker, rest.split_off(..usize::from(u16::from_be_bytes([high, low]).checked_sub(2)?))?))
    })
}

/// The keyword and the text of each text chunk of a PNG, and its colour profile.
pub fn png_texts(bytes: &[u8], driver: &mut dyn Driver) -> Result<Vec<(String, Vec<u8>)>, ViewError> {
    let mut texts = Vec::new();
    for (kind, data) in chunks(bytes) {
        let mut fields = data.splitn(2, |byte| *byte == 0);
        let (keyword, body) = (fields.next().unwrap_or_default(), fields.next().unwrap_or_default());
        let (is_packed, own) = match (kind, body) {
            (b"tEXt", own) => (false, own),
            (b"zTXt" | b"iCCP", [_, own @ ..]) => (true, own),
            (b"iTXt", [flag, _, rest @ ..]) => {
                (*flag == 1, rest.splitn(3, |byte| *byte == 0).last().unwrap_or_default())
            }
            _ => continue,
        };
        let own = if is_packed { driver.unpack(&mut flate2::bufread::ZlibDecoder::new(own))? } else { own.to_vec() };
        // Some programs keep EXIF and IPTC in a PNG as lines of hexadecimal digits.
        let digits = own.splitn(4, |byte| *byte == b'\n').last().filter(|_| keyword.starts_with(b"Raw profile"));
        texts.push((text(keyword), digits.map(crate::formats::media::pdf::from_hex).unwrap_or(own)));
    }
    Ok(texts)
}

pub fn exif(bytes: &[u8]) -> Option<exif::Exif> {
    exif::Reader::new().read_from_container(&mut Cursor::new(bytes)).ok()
}

fn of_exif(exif: &exif::Exif) -> impl Iterator<Item = (String, String)> {
    exif.fields().filter(|own| own.ifd_num == In::PRIMARY).filter_map(|field| {
        let is_place = field.tag.context() == Context::Gps && field.tag != Tag::GPSVersionID;
        let known = EXIF.iter().find(|own| own.0 == field.tag).map(|own| own.1.to_owned());
        let value = match &field.value {
            exif::Value::Ascii(lines) => text(&lines.concat()),
            exif::Value::Undefined(bytes, _) if field.tag == Tag::UserComment => {
                text(bytes.get(8..)?).replace('\0', "")
            }
            _ => field.display_value().to_string(),
        };
        Some((known.or(is_place.then(|| field.tag.to_string().to_lowercase()))?, value))
    })
}

/// A property is an attribute, or an element with a text or a list of them.
fn gather(element: Element<'_>, inside: Option<&str>, found: &mut Tags) {
    let named = |name: &str| XMP.iter().find(|own| own.0 == name).map(|own| own.1);
    let attribute = |(name, value): (&str, &Value)| Some((named(name)?.to_owned(), value.as_str()?.to_owned()));
    found.extend(element.attributes().filter_map(attribute));
    let inside = named(element.name).or(inside);
    found.extend(inside.filter(|_| element.elements().next().is_none()).map(|name| (name.to_owned(), element.text())));
    element.elements().for_each(|own| gather(own, inside, found));
}

fn of_xmp(holder: &[u8], driver: &mut dyn Driver) -> Option<Tags> {
    const END: &str = "</rdf:RDF>";
    let packet = &holder[memmem::find(holder, b"<rdf:RDF")?..];
    let view = driver.read_member("tags.xml", &packet[..memmem::find(packet, END.as_bytes())? + END.len()]).view?;
    let mut found = Vec::new();
    gather(view.field("root").as_element()?, None, &mut found);
    Some(found)
}

/// From the resource of Photoshop's in which a JPEG keeps them.
fn of_iptc(holder: &[u8]) -> Tags {
    let start = memmem::find(holder, b"8BIM\x04\x04\0\0").and_then(|at| holder.get(at + 12..));
    let (mut rest, mut found) = (start.unwrap_or_default(), Vec::new());
    while let Some(&[0x1c, record, number, high, low]) = rest.split_off(..5) {
        let value = rest.split_off(..usize::from(u16::from_be_bytes([high, low]))).unwrap_or_default();
        found.extend(IPTC.iter().find(|own| (2, own.0) == (record, number)).map(|own| (own.1.to_owned(), text(value))));
    }
    found
}

pub fn all(bytes: &[u8], exif: Option<&exif::Exif>, driver: &mut dyn Driver) -> Result<Tags, ViewError> {
    let texts = png_texts(bytes, driver)?;
    let mut found: Tags = exif.into_iter().flat_map(of_exif).collect();
    // XMP spells a place in another way, so it counts only where EXIF has none.
    let has_place = found.iter().any(|own| own.0.starts_with("gps"));
    for holder in texts.iter().map(|own| &own.1[..]).chain(texts.is_empty().then_some(bytes)) {
        found.extend(
            of_xmp(holder, driver).into_iter().flatten().filter(|own| !(has_place && own.0.starts_with("gps"))),
        );
        found.extend(of_iptc(holder));
    }
    found.extend(texts.iter().filter(|own| PNG.contains(&&*own.0)).map(|own| (own.0.to_lowercase(), text(&own.1))));
    found.extend(segments(bytes).filter(|own| own.0 == 0xfe).map(|own| ("comment".to_owned(), text(own.1))));
    let is_signed = |value: &str| ["Created with ", "Lavc", "CREATOR: "].iter().any(|own| value.starts_with(own));
    found.retain(|(name, value)| !is_signed(value) && (name != "rating" || value != "0"));
    found.sort();
    Ok(found)
}
