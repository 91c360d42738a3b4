use async_compression::futures::bufread::GzipDecoder;
use deskcap_core::reader::{Claim, Descriptor, Driver, Edit, Reader, Rewritten, Shape, Source, ViewError};
use deskcap_core::value::Value;
use futures_lite::io::BlockOn;
use std::io::Write;

const MAGIC: [u8; 3] = [0x1f, 0x8b, 8];
const HAS_EXTRA_FIELD: u8 = 4;

struct Gzip;
deskcap_core::register_reader!(Gzip);

impl Reader for Gzip {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("gzip", "Read as the file inside, all members joined").rank(10).shape(Shape::Compression)
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        if source.bytes.starts_with(&MAGIC) { Claim::Certain } else { Claim::No }
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let inner = self.decompress(source, driver)?;
        let reading = driver.read_member(source.name, &inner);
        reading.view.ok_or_else(|| reading.view_error.unwrap_or_else(|| ViewError::damaged("the content is binary")))
    }

    fn decompress(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Vec<u8>, ViewError> {
        let mut members = Members { decoder: Some(GzipDecoder::new(source.bytes)) };
        driver.unpack(&mut members).map_err(|error| match error {
            ViewError::Damaged(cause) => ViewError::Damaged(format!("the gzip data is cut short or corrupt: {cause}")),
            other => other,
        })
    }

    fn rewrite(&self, source: &Source<'_>, edit: Edit<'_>, driver: &mut dyn Driver) -> Result<Rewritten, ViewError> {
        let inner = self.decompress(source, driver)?;
        let edited = driver.rewrite_member(source.name, &inner, edit)?;
        // BGZF and dictzip index their blocks in the extra field, and a new stream would move those blocks.
        let is_indexed = source.bytes.get(3).is_some_and(|flags| flags & HAS_EXTRA_FIELD != 0);
        if edited.is_none() && is_indexed {
            return Ok(Rewritten::Unchanged);
        }
        // No name, no time, an unknown system: a header that says nothing about the host.
        let mut encoder =
            flate2::GzBuilder::new().operating_system(255).write(Vec::new(), flate2::Compression::default());
        let packed = encoder.write_all(edited.as_ref().unwrap_or(&inner)).and_then(|()| encoder.finish());
        let packed = packed.map_err(|error| ViewError::Unreadable(error.to_string()))?;
        Ok(if packed == source.bytes { Rewritten::Unchanged } else { Rewritten::Bytes(packed) })
    }
}

/// Reads member after member. Like `gzip` itself, it allows zeros after the last.
struct Members<'a> {
    decoder: Option<GzipDecoder<&'a [u8]>>,
}

impl std::io::Read for Members<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            let count = BlockOn::new(&mut *decoder).read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let rest = *decoder.get_ref();
            self.decoder = rest.iter().any(|&byte| byte != 0).then(|| GzipDecoder::new(rest));
        }
        Ok(0)
    }
}
