//! What an ELF image asks of the dynamic loader. Only those parts are read, since a program may be huge.

use super::files;
use deskcap_core::paths::to_text;
use goblin::container::Ctx;
use goblin::elf::dynamic::{DT_NEEDED, DT_NULL, DT_RPATH, DT_RUNPATH, DT_SONAME, DT_STRTAB, Dynamic};
use goblin::elf::program_header::{PT_DYNAMIC, PT_LOAD};
use goblin::elf::{Elf, Header, ProgramHeader, header};
use std::error::Error;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::ffi::OsStrExt;

pub const MAX_LIBRARIES: usize = 512;
const MAX_TABLE_BYTES: u64 = 1 << 20;
const MAX_STRING_BYTES: u64 = 64 << 10;

/// The class, byte order and machine. The loader passes over a library that differs from the program in any.
pub type Kind = (u8, u8, u16);

#[derive(Default)]
pub struct Needs {
    pub soname: Option<String>,
    pub libraries: Vec<String>,
    pub rpath: Option<String>,
    pub runpath: Option<String>,
}

pub struct Image {
    file: File,
    header: Header,
}

impl Image {
    /// None if the file is no ELF image.
    pub fn open(path: &str) -> io::Result<Option<Self>> {
        let file = files::open(path)?;
        let header = Elf::parse_header(&part(&file, 0, 64)?).ok();
        Ok(header.filter(|header| header.e_ident.starts_with(header::ELFMAG)).map(|header| Self { file, header }))
    }

    pub fn kind(&self) -> Kind {
        (self.header.e_ident[header::EI_CLASS], self.header.e_ident[header::EI_DATA], self.header.e_machine)
    }

    pub fn needs(&self) -> Result<Needs, Box<dyn Error>> {
        let context = Ctx::new(self.header.container()?, self.header.endianness()?);
        let count = usize::from(self.header.e_phnum);
        let table = part(&self.file, self.header.e_phoff, (count * ProgramHeader::size(context)) as u64)?;
        let segments = ProgramHeader::parse(&table, 0, count, context)?;
        let Some(segment) = segments.iter().find(|segment| segment.p_type == PT_DYNAMIC) else {
            return Ok(Needs::default());
        };
        let bytes = part(&self.file, segment.p_offset, segment.p_filesz)?;
        let moved = ProgramHeader { p_offset: 0, p_filesz: bytes.len() as u64, ..segment.clone() };
        let entries = Dynamic::parse(&bytes, &[moved], context)?.map(|dynamic| dynamic.dyns).unwrap_or_default();
        let values = |tag| entries.iter().take_while(|e| e.d_tag != DT_NULL).filter(move |e| e.d_tag == tag);
        if values(DT_NEEDED).count() > MAX_LIBRARIES {
            return Err(format!("it names more than {MAX_LIBRARIES} libraries").into());
        }
        let strings = values(DT_STRTAB).next().and_then(|address| {
            segments.iter().filter(|segment| segment.p_type == PT_LOAD).find_map(|segment| {
                let inside = address.d_val.checked_sub(segment.p_vaddr).filter(|at| *at < segment.p_filesz)?;
                segment.p_offset.checked_add(inside)
            })
        });
        let text =
            |at: u64| self.string(strings.and_then(|start| start.checked_add(at)).ok_or("it has no string table")?);
        let single = |tag| values(tag).last().map(|entry| text(entry.d_val)).transpose();
        Ok(Needs {
            soname: single(DT_SONAME)?,
            libraries: values(DT_NEEDED).map(|entry| text(entry.d_val)).collect::<Result<_, _>>()?,
            rpath: single(DT_RPATH)?,
            runpath: single(DT_RUNPATH)?,
        })
    }

    fn string(&self, offset: u64) -> Result<String, Box<dyn Error>> {
        let (mut file, mut bytes) = (&self.file, Vec::new());
        file.seek(SeekFrom::Start(offset))?;
        BufReader::new(file.take(MAX_STRING_BYTES)).read_until(0, &mut bytes)?;
        Ok(to_text(OsStr::from_bytes(bytes.strip_suffix(&[0]).ok_or("a name in it has no end")?)))
    }
}

fn part(mut file: &File, offset: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset))?;
    file.take(length.min(MAX_TABLE_BYTES)).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::os::unix::fs::FileExt;

    #[test]
    fn damaged_headers_are_errors_and_never_a_crash() {
        let (copy, whole) = (tempfile::NamedTempFile::new().unwrap(), std::fs::read("/bin/sh").unwrap());
        std::fs::write(&copy, &whole).unwrap();
        let needs = || Image::open(&to_text(copy.path())).unwrap().and_then(|image| image.needs().ok());
        assert!(needs().unwrap().libraries.iter().any(|name| name.starts_with("libc.so")));
        let refused = (0..1024).step_by(8).filter(|&at| {
            copy.as_file().write_all_at(&[0xff; 8], at as u64).unwrap();
            let is_refused = needs().is_none();
            copy.as_file().write_all_at(&whole[at..at + 8], at as u64).unwrap();
            is_refused
        });
        assert!(refused.count() >= 3);
    }
}
