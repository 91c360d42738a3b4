//! Taking an OpenPGP key file apart into its keys. Only the framing of packets is read; gpgv judges their content.

use base64::prelude::{BASE64_STANDARD, Engine};
use deskcap_core::capture::KeyFormat;

pub const ARMOR_START: &str = "-----BEGIN PGP PUBLIC KEY BLOCK-----";
const ARMOR_END: &str = "-----END PGP PUBLIC KEY BLOCK-----";

const SECRET_KEY: u8 = 5;
const PUBLIC_KEY: u8 = 6;
const SECRET_SUBKEY: u8 = 7;
/// GnuPG's private notes in a keyring, which are no part of a key.
const TRUST: u8 = 12;

pub struct Keyring {
    /// Each transferable public key, in binary.
    pub keys: Vec<Vec<u8>>,
    /// The file's format, if it holds nothing but public keys.
    pub wholly_public: Option<KeyFormat>,
}

impl Keyring {
    /// The file's format, if it holds one public key and no other key, so that it may be kept as it is.
    pub fn alone(&self) -> Option<KeyFormat> {
        self.wholly_public.filter(|_| self.keys.len() == 1)
    }
}

pub fn read(file: &[u8]) -> Option<Keyring> {
    // The first byte of a packet has its top bit set; so has that of a byte order mark.
    let is_binary = file.first()? & 0x80 != 0 && !file.starts_with("\u{feff}".as_bytes());
    let (keys, format, blocks_are_public) = if is_binary {
        (split(file)?, KeyFormat::Binary, true)
    } else {
        let text = String::from_utf8_lossy(file);
        let blocks_are_public = text.matches("-----BEGIN").count() == text.matches(ARMOR_START).count();
        (split(&dearmor(&text)?)?, KeyFormat::Armored, blocks_are_public)
    };
    (!keys.is_empty()).then_some(Keyring { keys, wholly_public: blocks_are_public.then_some(format) })
}

fn dearmor(text: &str) -> Option<Vec<u8>> {
    let mut binary = Vec::new();
    for block in text.split(ARMOR_START).skip(1) {
        let lines = block.split_once(ARMOR_END)?.0.lines().map(str::trim);
        // Headers have a colon, and the checksum is `=` and four characters.
        let is_data = |line: &&str| !(line.contains(':') || line.starts_with('=') && line.len() == 5);
        binary.extend(BASE64_STANDARD.decode(lines.filter(is_data).collect::<String>()).ok()?);
    }
    Some(binary)
}

fn split(mut rest: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut keys: Vec<Vec<u8>> = Vec::new();
    while !rest.is_empty() {
        let (tag, length) = frame(rest)?;
        let (packet, after) = rest.split_at_checked(length)?;
        match (tag, keys.last_mut()) {
            (SECRET_KEY | SECRET_SUBKEY, _) => return None,
            (PUBLIC_KEY, _) => keys.push(packet.to_vec()),
            (TRUST, _) | (_, None) => {}
            (_, Some(key)) => key.extend(packet),
        }
        rest = after;
    }
    Some(keys)
}

/// The tag of the first packet, and its length with its header. A key has no packet of open length.
fn frame(bytes: &[u8]) -> Option<(u8, usize)> {
    let counted = |at: usize, width: usize| {
        let body = bytes.get(at..at + width)?.iter().fold(0, |sum: usize, byte| sum << 8 | usize::from(*byte));
        body.checked_add(at + width)
    };
    let (&first, &second) = (bytes.first()?, bytes.get(1)?);
    match (first >> 6, second) {
        (0b10, _) if first & 3 != 3 => Some((first >> 2 & 0xf, counted(1, 1 << (first & 3))?)),
        (0b11, ..192) => Some((first & 0x3f, counted(1, 1)?)),
        (0b11, 192..224) => Some((first & 0x3f, counted(1, 2)? - (192 << 8) + 192)),
        (0b11, 255) => Some((first & 0x3f, counted(2, 4)?)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_length_is_followed_and_trust_packets_go() {
        let first = [&[0x99, 0, 1, 7][..], &[0xb4, 1, 7], &[0xc2, 192, 1], &[7; 193]].concat();
        let second = [0xc6, 255, 0, 0, 0, 1, 7, 0xcd, 0];
        let file = [&first[..], &[0xb0, 2, 0, 0], &second].concat();
        let ring = read(&file).unwrap();
        assert_eq!((ring.alone(), ring.keys), (None, vec![first, second.to_vec()]));
        assert_eq!((0..file.len()).filter(|end| read(&file[..*end]).is_some()).count(), 5, "only whole packets");
    }

    #[test]
    fn a_secret_key_is_never_kept() {
        assert!(read(&[0xc6, 1, 7, 0xc7, 1, 7]).is_none());
        let public = format!("{ARMOR_START}\r\nComment: c\r\n\r\nxgEH\r\n=AAAA\r\n{ARMOR_END}\r\n");
        assert_eq!(read(public.as_bytes()).unwrap().alone(), Some(KeyFormat::Armored));
        let both = read(format!("{public}{}", public.replace("PUBLIC", "PRIVATE")).as_bytes()).unwrap();
        assert_eq!((both.keys, both.wholly_public), (vec![vec![0xc6, 1, 7]], None));
    }
}
