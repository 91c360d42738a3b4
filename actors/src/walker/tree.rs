//! The table that a walk leaves: one compact listing for each folder.

use deskcap_core::capture::{FileFacts, FileType};
use deskcap_core::paths::to_text;
use rustix::fs::{self, AtFlags, Statx, StatxFlags, StatxTimestamp};
use std::ffi::OsStr;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;

/// What tells one version of a path from another. Packed, so that an [`Entry`] takes 40 bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, packed(4))]
pub struct Signature {
    pub size: u64,
    modified_ns: i64,
    pub changed_ns: i64,
    pub inode: u64,
    mode: u16,
    /// Whether it has another name too, through which it can change with no event at this one.
    pub is_linked: bool,
}

impl Signature {
    pub fn of(stat: &Statx) -> Self {
        let ns = |time: StatxTimestamp| time.tv_sec.saturating_mul(1_000_000_000).saturating_add(time.tv_nsec.into());
        Self {
            size: stat.stx_size,
            modified_ns: ns(stat.stx_mtime),
            changed_ns: ns(stat.stx_ctime),
            inode: stat.stx_ino,
            mode: stat.stx_mode,
            is_linked: stat.stx_nlink > 1 && !fs::FileType::from_raw_mode(stat.stx_mode.into()).is_dir(),
        }
    }

    pub fn of_open(file: impl AsFd) -> Option<Self> {
        fs::statx(file, c"", AtFlags::EMPTY_PATH, StatxFlags::BASIC_STATS).ok().map(|stat| Self::of(&stat))
    }

    pub fn file_type(self) -> FileType {
        match fs::FileType::from_raw_mode(self.mode.into()) {
            fs::FileType::RegularFile => FileType::File,
            fs::FileType::Directory => FileType::Directory,
            fs::FileType::Symlink => FileType::Symlink,
            _ => FileType::Other,
        }
    }

    pub fn permissions(self) -> u32 {
        u32::from(self.mode) & 0o7777
    }

    pub fn facts(self, sha256: Option<String>) -> FileFacts {
        let modified_ms = self.modified_ns.div_euclid(1_000_000);
        FileFacts { file_type: self.file_type(), size: self.size, mode: self.permissions(), modified_ms, sha256 }
    }
}

struct Entry {
    signature: Signature,
    /// Where its name ends in the listing's `names`. It starts where the one before ends.
    name_end: u32,
}

const _: () = assert!(size_of::<Entry>() == 40);

/// The entries of one folder, sorted by name. A root is a listing of at most one entry, named by its whole path.
#[derive(Default)]
pub struct Listing {
    names: Vec<u8>,
    entries: Vec<Entry>,
    /// The listing of each entry that is a folder, by the entry's position.
    folders: Vec<(usize, Listing)>,
    /// Whether a name that is not here is known not to exist.
    pub complete: bool,
    /// Set if this only amends the listing that is known: these names have gone, and those not mentioned are as before.
    pub gone: Option<Vec<Vec<u8>>>,
    /// The number of entries at any depth.
    pub total: usize,
}

/// One entry, with what is inside it if it is a folder.
pub struct Item<'a, L> {
    pub name: &'a [u8],
    pub signature: Signature,
    pub inside: Option<L>,
}

impl Listing {
    pub fn empty(complete: bool) -> Self {
        Self { complete, ..Self::default() }
    }

    /// An amendment that changes nothing.
    pub fn unchanged() -> Self {
        Self::amendment(Vec::new(), Vec::new())
    }

    /// Both must be sorted by name.
    pub fn amendment(items: Vec<Item<Listing>>, gone: Vec<Vec<u8>>) -> Self {
        Self { gone: Some(gone), ..Self::of(items, true) }
    }

    pub fn is_unchanged(&self) -> bool {
        self.entries.is_empty() && self.gone.as_ref().is_some_and(Vec::is_empty)
    }

    /// Whether a complete listing of `items` would say nothing new.
    pub fn is_same_as(&self, items: &[Item<Listing>]) -> bool {
        let is_same = |(at, item): (usize, &Item<Listing>)| {
            self.entries[at].signature == item.signature
                && self.name(at) == item.name
                && item.inside.as_ref().is_none_or(Listing::is_unchanged)
        };
        self.complete && self.entries.len() == items.len() && items.iter().enumerate().all(is_same)
    }

    /// `items` must be sorted by name.
    pub fn of(items: Vec<Item<Listing>>, complete: bool) -> Self {
        let mut listing = Self::empty(complete);
        listing.names.reserve_exact(items.iter().map(|item| item.name.len()).sum());
        listing.entries.reserve_exact(items.len());
        listing.folders.reserve_exact(items.iter().filter(|item| item.inside.is_some()).count());
        for Item { name, signature, inside } in items {
            let Ok(name_end) = u32::try_from(listing.names.len() + name.len()) else {
                return Self { complete: false, ..listing };
            };
            listing.total += 1 + inside.as_ref().map_or(0, |inside| inside.total);
            listing.folders.extend(inside.map(|inside| (listing.entries.len(), inside)));
            listing.names.extend(name);
            listing.entries.push(Entry { signature, name_end });
        }
        listing
    }

    fn name(&self, at: usize) -> &[u8] {
        let start = at.checked_sub(1).map_or(0, |before| self.entries[before].name_end);
        &self.names[start as usize..self.entries[at].name_end as usize]
    }

    fn item(&self, at: usize) -> Item<'_, &Listing> {
        let inside = self.folders.binary_search_by_key(&at, |(at, _)| *at).ok().map(|found| &self.folders[found].1);
        Item { name: self.name(at), signature: self.entries[at].signature, inside }
    }

    pub fn items(&self) -> impl Iterator<Item = Item<'_, &Listing>> {
        (0..self.entries.len()).map(|at| self.item(at))
    }

    /// The entries, each of which takes its folder's listing out of this one.
    pub fn take_items(&mut self) -> impl Iterator<Item = Item<'_, Listing>> {
        let mut folders = std::mem::take(&mut self.folders).into_iter().peekable();
        let listing = &*self;
        (0..listing.entries.len()).map(move |at| Item {
            name: listing.name(at),
            signature: listing.entries[at].signature,
            inside: folders.next_if(|(place, _)| *place == at).map(|(_, inside)| inside),
        })
    }

    pub fn find(&self, name: &[u8]) -> Option<Item<'_, &Listing>> {
        let (mut low, mut high) = (0, self.entries.len());
        while low < high {
            let middle = low.midpoint(high);
            match self.name(middle).cmp(name) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(self.item(middle)),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }

    /// Calls `each` with every `wanted` path in this listing of `folder`, at any depth.
    pub fn visit(&self, folder: &[u8], wanted: &impl Fn(Signature) -> bool, each: &mut impl FnMut(&[u8], Signature)) {
        let mut folders = self.folders.iter().peekable();
        for (at, Entry { signature, .. }) in self.entries.iter().enumerate() {
            if wanted(*signature) {
                each(&join(folder, self.name(at)), *signature);
            }
            if let Some((_, inside)) = folders.next_if(|(place, _)| *place == at) {
                inside.visit(&join(folder, self.name(at)), wanted, each);
            }
        }
    }
}

pub fn join(folder: &[u8], name: &[u8]) -> Vec<u8> {
    let slash: &[u8] = if folder.is_empty() || folder.ends_with(b"/") { b"" } else { b"/" };
    [folder, slash, name].concat()
}

/// What follows `folder` in `path`, if that is the folder or lies below it.
pub fn below<'a>(path: &'a [u8], folder: &[u8]) -> Option<&'a [u8]> {
    let rest = path.strip_prefix(folder.strip_suffix(b"/").unwrap_or(folder));
    rest.filter(|rest| rest.first().is_none_or(|byte| *byte == b'/'))
}

pub fn text(path: &[u8]) -> String {
    to_text(OsStr::from_bytes(path))
}
