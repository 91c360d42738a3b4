//! Chooses a reader for each file and member, runs it, and keeps the budgets.

use crate::decode::{self, Spelling};
use crate::limits;
use deskcap_core::reader::{Claim, Companion, Driver, Edit, Reader, Rewritten, Shape, Source, ViewError};
use deskcap_core::reader::{reader_named, readers};
use deskcap_core::reading::{BINARY, DOCUMENT, Formats, Reading, Views};
use deskcap_core::text::sha256;
use deskcap_core::value::Value;
use std::io::{ErrorKind, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

pub fn no_companions(_suffix: &str) -> Companion {
    Companion::Absent
}

/// A file's bytes, with its name and the files beside it.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
    pub companion: &'a dyn Fn(&str) -> Companion,
}

impl<'a> Input<'a> {
    pub fn alone(name: &'a str, bytes: &'a [u8]) -> Self {
        Self { name, bytes, companion: &no_companions }
    }

    pub fn read(self, formats: Formats<'_>) -> Reading {
        self.read_views(formats, &Views::Latest)
    }

    pub fn read_views(self, formats: Formats<'_>, views: &Views) -> Reading {
        Run { views, ..Run::new(self, formats) }.read(self, formats)
    }

    /// The file with every string passed through `edit`, at any depth; `None` if that changes nothing.
    /// A database comes back whole, with its log folded in.
    pub fn rewrite(self, edit: Edit<'_>) -> Result<Option<Vec<u8>>, ViewError> {
        Run::new(self, Formats::All).rewrite(self, edit)
    }

    /// Shows `visit` the bytes of the file and of everything packed in it, and the text where they are text.
    pub fn read_visiting(self, visit: Visit<'_>) -> Reading {
        Run { visit: Some(visit), ..Run::new(self, Formats::All) }.read(self, Formats::All)
    }
}

pub type Visit<'a> = &'a mut dyn FnMut(&[u8], Option<&str>, &Reading);

/// The reading of one file and all that it holds.
struct Run<'a> {
    member_formats: Formats<'static>,
    views: &'a Views,
    memory: usize,
    unpacked: usize,
    members: usize,
    depth: usize,
    /// How many of those levels are members of a container, and no mere compression.
    members_open: usize,
    visit: Option<Visit<'a>>,
}

/// A reader that panics costs one view.
fn guarded<T>(reader: &dyn Reader, work: impl FnOnce() -> Result<T, ViewError>) -> Result<T, ViewError> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(ViewError::Fault(format!("the {} reader failed", reader.descriptor().name))))
}

/// The readers that claim `source`, in the order they are tried: by claim, then by rank, then by name.
fn claimants(
    source: &Source<'_>,
    formats: Formats<'_>,
    views: &Views,
    refines: Option<&str>,
) -> Vec<(Claim, &'static dyn Reader)> {
    let claim = |reader: &'static dyn Reader| {
        let descriptor = reader.descriptor();
        let detected = || guarded(reader, || Ok(reader.detect(source))).unwrap_or(Claim::No);
        let is_forced = |name: &str| {
            name == descriptor.name
                || reader_named(name).is_some_and(|r| r.descriptor().refines == Some(descriptor.name))
        };
        match formats {
            _ if descriptor.refines != refines => Claim::No,
            Formats::Forced(BINARY) => Claim::No,
            Formats::Forced(name) if descriptor.shape != Shape::Compression => {
                if is_forced(name) {
                    Claim::Likely
                } else {
                    Claim::No
                }
            }
            // A task that was written before a compression had a reader keeps its verdicts.
            Formats::Forced(_) if views.names(descriptor.name) => detected(),
            Formats::Base | Formats::Forced(_) if !Formats::BASE.contains(&descriptor.name) => Claim::No,
            _ => detected(),
        }
    };
    let mut found: Vec<_> = readers().iter().map(|&reader| (claim(reader), reader)).collect();
    found.retain(|(claim, _)| *claim != Claim::No);
    found.sort_by_key(|(claim, _)| std::cmp::Reverse(*claim));
    found
}

/// The name of the file inside a compressed one.
fn inner_name(name: &str) -> &str {
    [".gz", ".xz", ".bz2", ".zst", "lz4"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name)
}

impl Run<'_> {
    fn new(input: Input<'_>, formats: Formats<'_>) -> Self {
        let member_formats = if formats == Formats::All { Formats::All } else { Formats::Base };
        Self {
            member_formats,
            views: &Views::Latest,
            memory: input.bytes.len(),
            unpacked: 0,
            members: 0,
            depth: 0,
            members_open: 0,
            visit: None,
        }
    }

    /// Runs `work` on unpacked bytes, one level down. They count as memory only until it returns.
    fn nested<T>(&mut self, bytes: &[u8], work: impl FnOnce(&mut Self) -> T) -> Result<T, ViewError> {
        if self.depth == limits::CONTAINERS {
            let limit = limits::CONTAINERS;
            return Err(ViewError::TooLarge(format!("it lies deeper than the limit of {limit} containers")));
        }
        self.members += 1;
        limits::check_members(self.members)?;
        self.memory += bytes.len();
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        self.memory -= bytes.len();
        Ok(result)
    }

    fn with_source<T>(
        &mut self,
        input: Input<'_>,
        work: impl FnOnce(&mut Self, &Source<'_>, Option<Spelling>) -> T,
    ) -> Result<T, ViewError> {
        if input.bytes.len() > limits::FILE_BYTES {
            return Err(limits::exceeded("the file is", limits::FILE_BYTES));
        }
        let spelling = Spelling::of(input.bytes);
        self.charge(spelling.map_or(0, |spelling| spelling.cost(input.bytes)))?;
        let text = spelling.and_then(|spelling| spelling.decode(input.bytes));
        // A parser grows a string by doubling and then copies it, all before its reader can charge for it.
        let passing = text.as_ref().map_or(0, |text| 3 * text.len());
        self.charge(passing)?;
        self.memory -= passing;
        let mut source = Source::new(input.name, input.bytes, input.companion);
        source.text = text.as_deref();
        Ok(work(self, &source, spelling.filter(|_| text.is_some())))
    }

    fn read(&mut self, input: Input<'_>, formats: Formats<'_>) -> Reading {
        let read = self.with_source(input, |run, source, spelling| {
            let mut reading = run.read_source(source, formats);
            // A PDF can be all letters, and still is no text.
            let spelling = spelling.filter(|_| !reading.natures().is_shown());
            reading.guessed_encoding = reading.guessed_encoding.or(spelling.and_then(Spelling::guess));
            // A member's form and residue have no place in its container's view.
            if let (Some((spelling, text)), 0) = (spelling.zip(source.text), run.members_open) {
                let reader = reading.format.and_then(reader_named);
                let asked =
                    |reader: &dyn Reader| guarded(reader, || Ok((reader.separator(source), reader.residue(source))));
                let (separator, residue) = reader.and_then(|reader| asked(reader).ok()).unwrap_or_default();
                (reading.form, reading.residue) = (Some(spelling.form(text, separator)), Value::array(residue));
            }
            if let Some(visit) = &mut run.visit {
                visit(source.bytes, source.text, &reading);
            }
            reading
        });
        read.unwrap_or_else(|error| Reading::failed(None, error))
    }

    fn read_source(&mut self, source: &Source<'_>, formats: Formats<'_>) -> Reading {
        let mut damage: Option<Reading> = None;
        for (claim, reader) in claimants(source, formats, self.views, None) {
            let descriptor = reader.descriptor();
            if let Err(error) = self.visit_packed_texts(reader, source) {
                return Reading::failed(Some(descriptor.name), error);
            }
            // Decoding every picture and sound in a container would cost far more than its digest tells.
            if self.members_open > 0 && reader.natures().is_shown() && self.visit.is_none() {
                continue;
            }
            if descriptor.shape == Shape::Compression {
                let inner = guarded(reader, || reader.decompress(source, self)).and_then(|bytes| {
                    self.nested(&bytes, |run| run.read(Input::alone(inner_name(source.name), &bytes), formats))
                });
                let mut reading = inner.unwrap_or_else(|error| Reading::failed(Some(descriptor.name), error));
                reading.compression = Some(descriptor.name);
                return reading;
            }
            let (memory, depth) = (self.memory, self.depth);
            match self.view(reader, *source) {
                Ok(view) => {
                    let mut reading = Reading::of(descriptor.name, view);
                    reading.view_error = damage.and_then(|damaged| damaged.view_error);
                    self.refine(source, formats, &mut reading);
                    return reading;
                }
                Err(error) => {
                    (self.memory, self.depth) = (memory, depth);
                    match error {
                        ViewError::Damaged(_) if claim == Claim::Possible => {}
                        ViewError::Damaged(_) if claim == Claim::Likely => {
                            damage.get_or_insert(Reading::failed(Some(descriptor.name), error));
                        }
                        error => return Reading::failed(Some(descriptor.name), error),
                    }
                }
            }
        }
        damage.unwrap_or_else(|| {
            let mut reading = Reading::default();
            (reading.format, reading.digest) = (Some(BINARY), Some(sha256(source.bytes)));
            reading.view_error = decode::flaw(source.bytes).filter(|_| source.text.is_none()).map(ViewError::Damaged);
            reading
        })
    }

    fn visit_packed_texts(&mut self, reader: &dyn Reader, source: &Source<'_>) -> Result<(), ViewError> {
        let texts =
            if self.visit.is_some() { guarded(reader, || reader.packed_texts(source, self))? } else { Vec::new() };
        if let Some(visit) = &mut self.visit {
            texts.iter().for_each(|text| visit(text, None, &Reading::default()));
        }
        Ok(())
    }

    fn view(&mut self, reader: &dyn Reader, mut source: Source<'_>) -> Result<Value, ViewError> {
        source.version = self.views.version_of(&reader.descriptor());
        guarded(reader, || reader.read(&source, self))
    }

    /// Adds the view of the first reader that interprets this format.
    fn refine(&mut self, source: &Source<'_>, formats: Formats<'_>, reading: &mut Reading) {
        let mut source = *source;
        source.base = reading.view.as_ref();
        let Some(&(_, reader)) = claimants(&source, formats, self.views, reading.format).first() else { return };
        let memory = self.memory;
        match self.view(reader, source) {
            Ok(document) => {
                reading.view = reading.view.as_ref().map(|view| view.with(DOCUMENT, document));
                reading.document_format = Some(reader.descriptor().name);
            }
            Err(error) => (self.memory, reading.view_error) = (memory, Some(error)),
        }
    }

    fn rewrite(&mut self, input: Input<'_>, edit: Edit<'_>) -> Result<Option<Vec<u8>>, ViewError> {
        self.with_source(input, |run, source, spelling| {
            for (claim, reader) in claimants(source, Formats::All, &Views::Latest, None) {
                let memory = run.memory;
                let rewritten = guarded(reader, || {
                    // The reader that rewrites text is the one that would read it.
                    if source.text.is_some() && claim != Claim::Certain {
                        reader.read(source, run)?;
                        run.memory = memory;
                    }
                    reader.rewrite(source, edit, run)
                });
                run.memory = memory;
                return match rewritten {
                    Ok(Rewritten::Unchanged) => Ok(None),
                    Ok(Rewritten::Bytes(bytes)) => Ok(Some(bytes)),
                    Ok(Rewritten::Text(text)) => Ok(Some(match spelling {
                        Some(spelling) => spelling.encode(&text, source.bytes),
                        None => text.into_bytes(),
                    })),
                    Err(ViewError::Damaged(_)) if claim != Claim::Certain => continue,
                    Err(error) => Err(error),
                };
            }
            Ok(None)
        })?
    }
}

impl Driver for Run<'_> {
    fn charge(&mut self, bytes: usize) -> Result<(), ViewError> {
        match self.memory.checked_add(bytes).filter(|&memory| memory <= limits::MEMORY_BYTES) {
            Some(memory) => self.memory = memory,
            None => return Err(limits::exceeded("its view needs", limits::MEMORY_BYTES)),
        }
        Ok(())
    }

    fn unpack(&mut self, content: &mut dyn Read) -> Result<Vec<u8>, ViewError> {
        let rooms = [
            (limits::FILE_BYTES, "it unpacks to", limits::FILE_BYTES),
            (limits::UNPACKED_BYTES.saturating_sub(self.unpacked), "the file unpacks to", limits::UNPACKED_BYTES),
            (limits::MEMORY_BYTES.saturating_sub(self.memory), "its view needs", limits::MEMORY_BYTES),
        ];
        let (room, what, limit) = rooms.into_iter().min().unwrap_or(rooms[0]);
        let mut bytes = Vec::new();
        loop {
            // Grown by a quarter at a time, since doubling could overshoot the address space.
            let step = (bytes.len() / 4).max(1 << 16).min(room + 1 - bytes.len());
            bytes.reserve_exact(step);
            let before = bytes.len();
            let read = (&mut *content).take(step as u64).read_to_end(&mut bytes);
            self.unpacked += bytes.len() - before;
            let refusal = |error: std::io::Error| match error.kind() {
                ErrorKind::Unsupported => ViewError::Unreadable(error.to_string()),
                _ => ViewError::damaged(error),
            };
            match read.map_err(refusal)? {
                _ if bytes.len() > room => return Err(limits::exceeded(what, limit)),
                count if count < step => break,
                _ => {}
            }
        }
        bytes.shrink_to_fit();
        Ok(bytes)
    }

    fn read_member(&mut self, name: &str, bytes: &[u8]) -> Reading {
        self.members_open += 1;
        let read = self.nested(bytes, |run| run.read(Input::alone(name, bytes), run.member_formats));
        self.members_open -= 1;
        read.unwrap_or_else(|error| Reading::failed(None, error))
    }

    fn rewrite_member(&mut self, name: &str, bytes: &[u8], edit: Edit<'_>) -> Result<Option<Vec<u8>>, ViewError> {
        self.nested(bytes, |run| run.rewrite(Input::alone(inner_name(name), bytes), edit))?
    }
}
