use super::archive;
use crate::limits;
use deskcap_core::paths;
use deskcap_core::reader::{Claim, Descriptor, Driver, Edit, Reader, Rewritten, Shape, Source, ViewError};
use deskcap_core::value::Value;
use std::ops::Range;

const BLOCK: usize = 512;

struct Tar;
deskcap_core::register_reader!(Tar);

/// A regular file in the archive. Its header is the block before its content.
struct Member {
    name: String,
    content: Range<usize>,
}

fn members(bytes: &[u8]) -> Result<Vec<Member>, ViewError> {
    let damaged =
        |cause: &dyn std::fmt::Display| ViewError::Damaged(format!("the tar data is cut short or corrupt: {cause}"));
    let mut found = Vec::new();
    let mut archive = tar::Archive::new(std::io::Cursor::new(bytes));
    for entry in archive.entries_with_seek().map_err(|error| damaged(&error))? {
        let entry = entry.map_err(|error| damaged(&error))?;
        if entry.header().entry_type().is_file() {
            let name = paths::to_text(&*entry.path().map_err(|error| damaged(&error))?);
            let start = entry.raw_file_position() as usize;
            let end = start.checked_add(entry.size() as usize).filter(|&end| end <= bytes.len());
            found.push(Member {
                content: start..end.ok_or_else(|| damaged(&format_args!("it ends inside {name}")))?,
                name,
            });
            limits::check_members(found.len())?;
        }
    }
    Ok(found)
}

impl Reader for Tar {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("tar", "Tar archives, with a view of each regular file")
            .version(2)
            .rank(11)
            .shape(Shape::Archive)
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        if source.text.is_none() && source.bytes.get(257..262) == Some(b"ustar") { Claim::Certain } else { Claim::No }
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let entry = |Member { name, content }| {
            // `tar -c ./a` and `tar -c a` pack the same file.
            let name = if source.version > 1 { name.trim_start_matches("./") } else { &name };
            archive::entry(name, content.len() as u64, Ok(&source.bytes[content]), driver)
        };
        Ok(archive::view(members(source.bytes)?.into_iter().map(entry).collect::<Result<_, _>>()?))
    }

    fn rewrite(&self, source: &Source<'_>, edit: Edit<'_>, driver: &mut dyn Driver) -> Result<Rewritten, ViewError> {
        let (mut result, mut done) = (Vec::new(), 0);
        for Member { name, content } in members(source.bytes)? {
            let original = &source.bytes[content.clone()];
            let edited = archive::keep_damaged(driver.rewrite_member(&name, original, edit))?;
            let header_start = content.start - BLOCK;
            let mut header = tar::Header::from_byte_slice(&source.bytes[header_start..content.start]).clone();
            let owner = header.username().ok().flatten().and_then(edit);
            let group = header.groupname().ok().flatten().and_then(edit);
            if edited.is_none() && owner.is_none() && group.is_none() {
                continue;
            }
            if header.entry_size().ok() != Some(original.len() as u64) {
                return Err(ViewError::Unreadable(format!("the size of {name} is in a header that cannot be written")));
            }
            // A name that no longer fits is left out; the number beside it still says who is meant.
            let _ = owner.map(|owner| header.set_username(&owner).or_else(|_| header.set_username("")));
            let _ = group.map(|group| header.set_groupname(&group).or_else(|_| header.set_groupname("")));
            let edited = edited.as_deref().unwrap_or(original);
            header.set_size(edited.len() as u64);
            header.set_cksum();
            result.extend([&source.bytes[done..header_start], header.as_bytes(), edited].concat());
            result.resize(result.len().next_multiple_of(BLOCK), 0);
            done = content.end.next_multiple_of(BLOCK).min(source.bytes.len());
        }
        Ok(if done == 0 { Rewritten::Unchanged } else { Rewritten::Bytes([&result, &source.bytes[done..]].concat()) })
    }
}
