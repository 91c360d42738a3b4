//! xz, bzip2, Zstandard and Mozilla's LZ4. Each is read as the file inside, as gzip is.

use crate::limits;
use deskcap_core::reader::{Claim, Descriptor, Driver, Edit, Reader, Rewritten, Shape, Source, ViewError};
use deskcap_core::value::Value;

type Unpack = fn(&[u8], &mut dyn Driver) -> Result<Vec<u8>, ViewError>;

struct Compression {
    name: &'static str,
    summary: &'static str,
    is_it: fn(&[u8]) -> bool,
    unpack: Unpack,
}

const MOZILLA: &[u8] = b"mozLz40\0";

deskcap_core::register_reader!(Compression {
    name: "xz",
    summary: "Read as the file inside",
    is_it: |bytes| bytes.starts_with(b"\xfd7zXZ\0"),
    unpack: |bytes, driver| driver.unpack(&mut lzma_rust2::XzReader::new_mem_limit(
        bytes,
        true,
        (limits::FILE_BYTES >> 10) as u32
    )),
});
deskcap_core::register_reader!(Compression {
    name: "bzip2",
    summary: "Read as the file inside",
    is_it: |bytes| matches!(
        bytes,
        [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, 0x59, ..] | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, ..]
    ),
    unpack: |bytes, driver| driver.unpack(&mut bzip2::bufread::MultiBzDecoder::new(bytes)),
});
deskcap_core::register_reader!(Compression {
    name: "zstd",
    summary: "Read as the file inside",
    is_it: |bytes| bytes.starts_with(b"\x28\xb5\x2f\xfd"),
    unpack: zstandard,
});
deskcap_core::register_reader!(Compression {
    name: "mozilla_lz4",
    summary: "Firefox's sessions and backups, read as the file inside",
    is_it: |bytes| bytes.starts_with(MOZILLA),
    unpack: mozilla,
});

fn zstandard(mut bytes: &[u8], driver: &mut dyn Driver) -> Result<Vec<u8>, ViewError> {
    let mut all = Vec::new();
    while !bytes.is_empty() {
        // A frame that is to be skipped gives only its length.
        if let [0x50..=0x5f, 0x2a, 0x4d, 0x18, a, b, c, d, rest @ ..] = bytes {
            bytes = rest.get(u32::from_le_bytes([*a, *b, *c, *d]) as usize..).unwrap_or_default();
            continue;
        }
        all.extend(
            driver.unpack(&mut ruzstd::decoding::StreamingDecoder::new(&mut bytes).map_err(ViewError::damaged)?)?,
        );
    }
    Ok(all)
}

fn mozilla(bytes: &[u8], driver: &mut dyn Driver) -> Result<Vec<u8>, ViewError> {
    let (size, block) =
        bytes[MOZILLA.len()..].split_first_chunk().ok_or_else(|| ViewError::damaged("it has no length"))?;
    // Paid for before it is unpacked, as its length is only a claim.
    let mut room = driver.unpack(&mut std::io::Read::take(std::io::repeat(0), u32::from_le_bytes(*size).into()))?;
    let length = lz4_flex::block::decompress_into(block, &mut room).map_err(ViewError::damaged)?;
    if length == room.len() { Ok(room) } else { Err(ViewError::damaged("it is shorter than it says")) }
}

impl Reader for Compression {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new(self.name, self.summary).rank(10).shape(Shape::Compression)
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        if (self.is_it)(source.bytes) { Claim::Certain } else { Claim::No }
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let inner = self.decompress(source, driver)?;
        let reading = driver.read_member(source.name, &inner);
        reading.view.ok_or_else(|| reading.view_error.unwrap_or_else(|| ViewError::damaged("the content is binary")))
    }

    fn decompress(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Vec<u8>, ViewError> {
        (self.unpack)(source.bytes, driver).map_err(|error| match error {
            ViewError::Damaged(_) => ViewError::Damaged(format!("the {} data is cut short or corrupt", self.name)),
            other => other,
        })
    }

    fn rewrite(&self, _: &Source<'_>, _: Edit<'_>, _: &mut dyn Driver) -> Result<Rewritten, ViewError> {
        Ok(Rewritten::Unchanged)
    }
}
