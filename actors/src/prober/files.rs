//! Opening files that somebody else named, which may be huge, or FIFOs that nobody writes.

use deskcap_core::paths::from_text;
use rustix::fs::{Mode, OFlags};
use std::fs::File;
use std::io::{self, Read};

/// Debian's whole keyring of developers is half of this.
const MAX_BYTES: u64 = 64 << 20;

pub fn open(path: &str) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(from_text(path), flags, Mode::empty())?);
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("it is not a regular file")) }
}

pub fn read(path: &str) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    match open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
        Ok(count) if count as u64 > MAX_BYTES => Err(format!("{path} is larger than {} MiB", MAX_BYTES >> 20)),
        Ok(_) => Ok(bytes),
        Err(error) => Err(format!("{path} could not be read: {error}")),
    }
}
