use super::archive;
use crate::limits;
use deskcap_core::reader::{Claim, Descriptor, Driver, Edit, Reader, Rewritten, Shape, Source, ViewError};
use deskcap_core::value::Value;
use std::io::{Cursor, Write};
use zip::read::{Config, ZipFileEntry};
use zip::result::ZipError;
use zip::unstable::read::ZipIterable;
use zip::{ZipArchive, ZipReadOptions, ZipWriter};

struct Zip;
deskcap_core::register_reader!(Zip);

fn refusal(error: ZipError) -> ViewError {
    match error {
        ZipError::UnsupportedArchive(_) | ZipError::InvalidPassword | ZipError::CompressionMethodNotSupported(_) => {
            ViewError::Unreadable(error.to_string())
        }
        _ => ViewError::Damaged(format!("the zip data is cut short or corrupt: {error}")),
    }
}

/// The directory is read a record at a time: the crate's index would drop duplicate names, and has no bound.
fn directory(bytes: &[u8]) -> Result<ZipIterable<Cursor<&[u8]>>, ViewError> {
    let directory = ZipIterable::try_new(Cursor::new(bytes), Config::default()).map_err(refusal)?;
    limits::check_members(directory.len())?;
    Ok(directory)
}

fn is_folder(entry: &ZipFileEntry<'_>) -> bool {
    entry.is_dir() || entry.unix_mode().is_some_and(|mode| mode & 0o170_000 == 0o040_000)
}

fn name_of(entry: &ZipFileEntry<'_>) -> String {
    entry.name().unwrap_or_else(|_| String::from_utf8_lossy(entry.name_raw())).into_owned()
}

fn content(entry: ZipFileEntry<'_>, bytes: &[u8], driver: &mut dyn Driver) -> Result<Vec<u8>, ViewError> {
    if entry.encrypted() {
        return Err(ViewError::Unreadable("the entry is encrypted".into()));
    }
    if entry.size() > limits::FILE_BYTES as u64 {
        return Err(limits::exceeded("it unpacks to", limits::FILE_BYTES));
    }
    let (mut cursor, declared) = (Cursor::new(bytes), entry.size());
    let content = driver.unpack(&mut entry.with_reader(&mut cursor, ZipReadOptions::new()).map_err(refusal)?)?;
    if content.len() as u64 != declared {
        return Err(ViewError::Damaged(format!("it holds {} bytes and declares {declared}", content.len())));
    }
    Ok(content)
}

impl Reader for Zip {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("zip", "Zip archives, with a view of each entry").version(2).rank(10).shape(Shape::Archive)
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        let is_zip = [b"PK\x03\x04", b"PK\x05\x06"].iter().any(|magic| source.bytes.starts_with(*magic));
        if is_zip { Claim::Certain } else { Claim::No }
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let mut entries = Vec::new();
        for entry in directory(source.bytes)?.files().map_err(refusal)? {
            let entry = entry.map_err(refusal)?;
            if !is_folder(&entry) {
                let (name, size, checksum) = (name_of(&entry), entry.size(), entry.crc32());
                let content = content(entry, source.bytes, driver);
                let view = archive::entry(&name, size, content.as_deref().map_err(Clone::clone), driver)?;
                // It is all that is known of the content, and so all that a guard can hold.
                let has_checksum = content.is_err() && source.version > 1;
                entries.push(if has_checksum { view.with("crc32", format!("{checksum:08x}")) } else { view });
            }
        }
        Ok(archive::view(entries))
    }

    fn rewrite(&self, source: &Source<'_>, edit: Edit<'_>, driver: &mut dyn Driver) -> Result<Rewritten, ViewError> {
        let count = directory(source.bytes)?.len();
        let mut original = ZipArchive::new(Cursor::new(source.bytes)).map_err(refusal)?;
        if original.len() != count {
            return Err(ViewError::Unreadable("two entries have one name, so it cannot be written again".into()));
        }
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        let mut changed = false;
        for index in 0..count {
            let file = original.by_index_raw(index).map_err(refusal)?;
            let entry = file.entry();
            let name = name_of(&entry);
            let edited = match content(entry, source.bytes, driver) {
                Ok(bytes) => archive::keep_damaged(driver.rewrite_member(&name, &bytes, edit))?,
                Err(error @ ViewError::TooLarge(_)) => return Err(error),
                Err(_) => None,
            };
            match edited {
                // The entry's own time and method are kept, so that the same input gives the same bytes.
                Some(bytes) => {
                    writer.start_file(name, file.options()).map_err(refusal)?;
                    writer.write_all(&bytes).map_err(ViewError::damaged)?;
                    changed = true;
                }
                None => writer.raw_copy_file(file).map_err(refusal)?,
            }
        }
        Ok(if changed {
            Rewritten::Bytes(writer.finish().map_err(refusal)?.into_inner())
        } else {
            Rewritten::Unchanged
        })
    }
}
