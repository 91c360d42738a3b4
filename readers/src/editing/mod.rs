//! Edits of a file's bytes that leave it valid, from which a proof makes wrong and right states. No view is used to
//! make one, so an edit can land where a reader is blind.

mod archive;
mod dconf;
mod elements;
mod lines;
mod markup;
mod numbers;
mod office;
mod pdf;
mod picture;
mod splices;
mod sqlite;

use crate::Input;
use crate::decode::Spelling;
use deskcap_core::reading::{Formats, Reading};

pub use numbers::renumbered;
pub use splices::mistyped;

/// Each edit is a whole copy, so a file above this size gets only [`FEW`].
const LARGE_BYTES: usize = 8 << 20;
const FEW: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    /// Takes one change back.
    Undo,
    /// Makes one change a little otherwise.
    Alter,
    /// Leaves a change, with an altered copy beside it.
    Double,
    /// Puts a change where it does not show.
    Hide,
    /// Alters something that was not changed.
    Harm,
    /// Stores the same content in other bytes.
    Recode,
    /// Spells each new formula otherwise, with the same result.
    Respell,
}

impl Way {
    fn most(self) -> usize {
        match self {
            Self::Undo => 24,
            Self::Alter => 6,
            Self::Harm => 3,
            Self::Double | Self::Hide => 2,
            Self::Recode | Self::Respell => 1,
        }
    }
}

pub struct Edited {
    /// Such as `line 3 removed`.
    pub what: String,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy)]
struct Wish {
    way: Way,
    most: usize,
}

impl Wish {
    fn for_size(self, bytes: usize) -> Self {
        Self { most: if bytes > LARGE_BYTES { self.most.min(FEW) } else { self.most }, ..self }
    }
}

/// At most `most` items, evenly from the first to the last. A single one is the last.
pub fn spread<T>(items: Vec<T>, most: usize) -> Vec<T> {
    let count = items.len();
    let places: Vec<usize> =
        (0..most).map(|at| count.saturating_sub(1) - at * count.saturating_sub(1) / (most - 1).max(1)).collect();
    items.into_iter().enumerate().filter(|(at, _)| places.contains(at)).map(|(_, item)| item).collect()
}

/// Copies of `after`, each edited once in this way. `before` is the file that it came from, if there was one. `None`
/// if nothing here can edit its format. A database comes back with its log folded in.
pub fn edits(way: Way, before: Option<Input<'_>>, after: Input<'_>) -> Option<Vec<Edited>> {
    let wish = Wish { way, most: way.most() }.for_size(after.bytes.len());
    let mut made = match after.bytes.starts_with(crate::formats::sqlite::MAGIC) {
        true => sqlite::edits(wish, before, after)?,
        false => of_bytes(wish, after.name, before.map(|own| own.bytes), after.bytes, 0)?,
    };
    // A check fails on a file that no longer opens, and that would show nothing of the check.
    let kind = |reading: Reading| (reading.format, reading.view_error.is_some());
    let original = std::cell::LazyCell::new(|| kind(after.read(Formats::Base)));
    let is_whole = |bytes: &[u8]| {
        picture::is_picture(bytes) || kind(Input::alone(after.name, bytes).read(Formats::Base)) == *original
    };
    made.retain(|own| own.bytes != after.bytes && is_whole(&own.bytes));
    Some(made)
}

fn of_bytes(wish: Wish, name: &str, before: Option<&[u8]>, after: &[u8], depth: usize) -> Option<Vec<Edited>> {
    match after {
        [b'P', b'K', 3, 4, ..] => archive::zip(wish, before, after, depth),
        [0x1f, 0x8b, ..] => archive::gzip(wish, name, before, after, depth),
        _ if after.starts_with(b"%PDF-") => pdf::edits(wish, after),
        _ if after.starts_with(b"GVariant") => dconf::edits(wish, before, after),
        _ if picture::is_picture(after) => picture::edits(wish, before, after),
        _ => {
            let (spelling, new) = (Spelling::of(after)?, decoded(after)?);
            let old = before.and_then(decoded).unwrap_or_default();
            let texts = markup::edits(wish, name, &old, &new).unwrap_or_else(|| lines::edits(wish, &old, &new));
            Some(texts.into_iter().map(|(what, text)| Edited { what, bytes: spelling.encode(&text, after) }).collect())
        }
    }
}

fn decoded(bytes: &[u8]) -> Option<String> {
    Some(Spelling::of(bytes)?.decode(bytes)?.into_owned())
}

/// All that a file holds as text, unpacked, and without the bookkeeping parts of an office document.
pub fn unpacked_text(bytes: &[u8]) -> String {
    let text = |bytes: &[u8]| decoded(bytes).unwrap_or_default();
    match (archive::members(bytes), archive::gunzipped(bytes)) {
        (Some(members), _) => {
            members.iter().filter(|own| !crate::is_bookkeeping_part(&own.0)).map(|own| text(&own.1) + "\n").collect()
        }
        (_, Some(inner)) => text(&inner),
        _ => text(bytes),
    }
}
