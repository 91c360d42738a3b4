//! Recognising an Electron application.

use super::files;
use deskcap_core::paths::from_text;
use std::io::Read;

/// The text that precedes the fuses in every Electron binary.
const FUSE_SENTINEL: &[u8] = b"dL7pKGdnNz796PbbjQWNKmHXBZaB9tsX";
const CHUNK_BYTES: u64 = 1 << 20;

pub fn is_electron(executable: &str) -> bool {
    from_text(executable).with_file_name("resources/app.asar").is_file()
        || files::open(executable).is_ok_and(holds_sentinel)
}

fn holds_sentinel(mut binary: impl Read) -> bool {
    let mut window = Vec::new();
    while binary.by_ref().take(CHUNK_BYTES).read_to_end(&mut window).is_ok_and(|count| count > 0) {
        if memchr::memmem::find(&window, FUSE_SENTINEL).is_some() {
            return true;
        }
        window.drain(..window.len().saturating_sub(FUSE_SENTINEL.len()));
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sentinel_is_found_across_two_reads() {
        let padding = vec![0; CHUNK_BYTES as usize - 5];
        assert!(holds_sentinel(padding.chain(FUSE_SENTINEL)));
        assert!(!holds_sentinel(padding.chain(&FUSE_SENTINEL[1..])));
    }
}
