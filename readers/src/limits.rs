//! The limits on reading one file, members included. `docs/formats.md` states them for users.

use deskcap_core::reader::ViewError;

const MIB: usize = 1 << 20;

/// A file, or one member once unpacked.
pub const FILE_BYTES: usize = 512 * MIB;
/// Everything unpacked from one file.
pub const UNPACKED_BYTES: usize = 1024 * MIB;
/// The bytes and the view together, chosen so that a read ends in an error, not an abort, in 2 GB of address space.
/// A fuzzer gets less, so that it spends no time on bombs and notices memory that was not charged.
pub const MEMORY_BYTES: usize = if cfg!(fuzzing) { 32 * MIB } else { 1600 * MIB };
/// Levels of elements, arrays or objects.
pub const NESTING: usize = 2_000;
/// Levels of elements in a part that is read by meaning, which takes far more stack for each.
pub const OFFICE_NESTING: usize = 1_024;
/// Containers and compressions inside each other.
pub const CONTAINERS: usize = 8;
/// Members of all the containers in one file.
pub const MEMBERS: usize = 100_000;

/// The pixels of a picture or a layer, and of all the layers of one file.
pub const PIXELS: u64 = 200_000_000;
pub const ALL_PIXELS: u64 = 5 * PIXELS;
pub const PAGES: usize = 5_000;
/// The length of all the sound in one file.
pub const SECONDS: f64 = 4.0 * 3_600.0;

/// The size of a value in an array, and of a key and value in an object.
pub const ITEM_COST: usize = 24;
pub const PAIR_COST: usize = 40;
/// What the allocator and the reference count add to each array, object or long string.
pub const BLOCK_COST: usize = 32;

/// The memory a string takes beyond its slot.
pub fn text_cost(text: &str) -> usize {
    if text.len() < 16 { 0 } else { text.len() + BLOCK_COST }
}

pub fn exceeded(what: &str, bytes: usize) -> ViewError {
    ViewError::TooLarge(format!("{what} more than the limit of {} MiB", bytes / MIB))
}

pub fn check_nesting(depth: usize) -> Result<(), ViewError> {
    if depth > NESTING {
        return Err(ViewError::TooLarge(format!("it nests deeper than the limit of {NESTING} levels")));
    }
    Ok(())
}

pub fn check_members(count: usize) -> Result<(), ViewError> {
    if count > MEMBERS {
        return Err(ViewError::TooLarge(format!("it holds more than the limit of {MEMBERS} entries")));
    }
    Ok(())
}
