use super::archive;
use crate::limits;
use deskcap_core::reader::{Claim, Descriptor, Driver, Reader, Shape, Source, ViewError};
use deskcap_core::value::Value;
use sevenz_rust2::{ArchiveReader, Error, Password};

struct SevenZip;
deskcap_core::register_reader!(SevenZip);

fn refusal(error: Error) -> ViewError {
    match error {
        Error::PasswordRequired => ViewError::Unreadable("the archive is encrypted".into()),
        Error::UnsupportedCompressionMethod(method) if method.contains("AES") => refusal(Error::PasswordRequired),
        Error::UnsupportedCompressionMethod(method) => {
            ViewError::Unreadable(format!("it is packed with {method}, which deskcap does not know"))
        }
        _ => ViewError::damaged("the 7z data is cut short or corrupt"),
    }
}

impl Reader for SevenZip {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("7z", "7z archives, with a view of each entry").rank(10).shape(Shape::Archive)
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        if source.bytes.starts_with(b"7z\xbc\xaf\x27\x1c") { Claim::Certain } else { Claim::No }
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let content = std::io::Cursor::new(source.bytes);
        let mut reader = ArchiveReader::new_with_memory_limit(content, Password::empty(), limits::FILE_BYTES >> 10)
            .map_err(refusal)?;
        limits::check_members(reader.archive().files.len())?;
        reader.set_thread_count(1);
        let (mut entries, mut failure) = (Vec::new(), None);
        // Entries are packed together, so one that cannot be unpacked ends the reading.
        let read = reader.for_each_entries(|entry, content| {
            if !entry.is_directory() {
                let own = driver
                    .unpack(content)
                    .and_then(|bytes| archive::entry(entry.name(), entry.size(), Ok(&bytes), driver));
                own.map_or_else(|error| failure = Some(error), |own| entries.push(own));
            }
            Ok(failure.is_none())
        });
        failure.map_or(read.map_err(refusal), Err)?;
        Ok(archive::view(entries))
    }
}
