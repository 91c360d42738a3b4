//! GIMP's XCF: properties, and a tree of layers whose pixels are in tiles.

use super::layers::{self, Allowance, Layer, MOST_GROUPS};
use deskcap_core::nature::Natures;
use deskcap_core::reader::{Claim, Descriptor, Driver, Reader, Source, ViewError};
use deskcap_core::text::sha256;
use deskcap_core::value::Value;
use image::{DynamicImage, RgbaImage};
use std::io::Read;

const MAGIC: &[u8] = b"gimp xcf ";
const TILE: u32 = 64;
// The properties that are read.
const COLOR_MAP: u32 = 1;
const OPACITY: u32 = 6;
const MODE: u32 = 7;
const VISIBLE: u32 = 8;
const OFFSETS: u32 = 15;
const COMPRESSION: u32 = 17;
const RESOLUTION: u32 = 19;
const PARASITES: u32 = 21;
const GROUP: u32 = 29;
const ITEM_PATH: u32 = 30;
const FLOAT_OPACITY: u32 = 33;
/// What is active, selected, being edited or unfolded, and the ids that GIMP hands out.
const BOOKKEEPING: [u32; 8] = [2, 3, 4, 12, 20, 22, 31, 43];
/// By their numbers: first as GIMP 2.8 had them, and from 23 on as later versions do.
const MODES: &str = "normal dissolve behind multiply screen overlay difference addition subtract darken-only lighten-only hue \
    saturation color value divide dodge burn hard-light soft-light grain-extract grain-merge color-erase overlay lch-hue \
    lch-chroma lch-color lch-lightness normal behind multiply screen difference addition subtract darken-only lighten-only \
    hue saturation color value divide dodge burn hard-light soft-light grain-extract grain-merge vivid-light pin-light \
    linear-light hard-mix exclusion linear-burn luma-darken-only luma-lighten-only luminance color-erase erase merge split \
    pass-through";

struct Xcf;
deskcap_core::register_reader!(Xcf);

type Properties<'a> = Vec<(u32, &'a [u8])>;

fn cut_short() -> ViewError {
    ViewError::damaged("the XCF data is cut short or corrupt")
}

fn take<'a>(rest: &mut &'a [u8], count: usize) -> Result<&'a [u8], ViewError> {
    rest.split_off(..count).ok_or_else(cut_short)
}

fn word(rest: &mut &[u8]) -> Result<u32, ViewError> {
    Ok(take(rest, 4)?.iter().fold(0, |sum, byte| sum << 8 | u32::from(*byte)))
}

fn counted<'a>(rest: &mut &'a [u8]) -> Result<&'a [u8], ViewError> {
    let count = word(rest)?;
    take(rest, count as usize)
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\0').to_owned()
}

fn properties<'a>(rest: &mut &'a [u8]) -> Result<Properties<'a>, ViewError> {
    std::iter::from_fn(|| {
        word(rest).and_then(|kind| Ok((kind, counted(rest)?))).map(|own| (own.0 != 0).then_some(own)).transpose()
    })
    .collect()
}

fn first_word(all: &Properties<'_>, kind: u32) -> Option<u32> {
    let mut data = all.iter().find(|own| own.0 == kind)?.1;
    word(&mut data).ok()
}

/// The properties that have no field of their own. One that is all zeros is off.
fn rest_of(all: &Properties<'_>) -> Result<Vec<(String, Value)>, ViewError> {
    let mut kept = Vec::new();
    for (kind, mut data) in
        all.iter().copied().filter(|own| !BOOKKEEPING.contains(&own.0) && own.1.iter().any(|byte| *byte != 0))
    {
        match kind {
            COLOR_MAP | OPACITY | MODE | VISIBLE | OFFSETS | COMPRESSION | ITEM_PATH | FLOAT_OPACITY => {}
            RESOLUTION => {
                kept.push(("resolution".to_owned(), super::rounded(f32::from_bits(word(&mut data)?).into(), 0)))
            }
            PARASITES => {
                while !data.is_empty() {
                    let (name, _flags, content) =
                        (text(counted(&mut data)?), word(&mut data)?, text(counted(&mut data)?));
                    match &*name {
                        "gimp-text-layer" => kept.push(("lettering".to_owned(), content.trim().into())),
                        "gimp-comment" if !content.starts_with("Created with ") => {
                            kept.push(("tag of comment".to_owned(), content.into()))
                        }
                        // The others are the options of dialogs, the grid, and metadata with the time of the save.
                        _ => {}
                    }
                }
            }
            // The colour spaces of a mode are negative while they are those that the mode has by itself.
            35..=37 if data.first().is_some_and(|byte| *byte >= 0x80) => {}
            _ => kept.push((format!("residue:property {kind}"), sha256(data)[..16].into())),
        }
    }
    Ok(kept)
}

/// Each byte of the pixels is a plane of runs.
fn from_runs(mut packed: &[u8], pixels: usize, depth: usize) -> Result<Vec<u8>, ViewError> {
    let mut plain = vec![0; pixels * depth];
    for plane in 0..depth {
        let mut targets = plain.iter_mut().skip(plane).step_by(depth);
        while targets.len() > 0 {
            let code = usize::from(take(&mut packed, 1)?[0]);
            let count = match code {
                127 | 128 => take(&mut packed, 2)?.iter().fold(0, |sum, byte| sum << 8 | usize::from(*byte)),
                0..127 => code + 1,
                _ => 256 - code,
            };
            let source = take(&mut packed, if code < 128 { 1 } else { count })?;
            source.iter().cycle().take(count).zip(&mut targets).for_each(|(own, target)| *target = *own);
        }
    }
    Ok(plain)
}

struct File<'a> {
    bytes: &'a [u8],
    version: u32,
    is_float: bool,
    compression: u8,
    color_map: &'a [u8],
    allowance: Allowance,
}

impl<'a> File<'a> {
    /// What an offset in the file leads to; `None` for zero.
    fn follow(&self, rest: &mut &[u8]) -> Result<Option<&'a [u8]>, ViewError> {
        let at =
            take(rest, if self.version >= 11 { 8 } else { 4 })?.iter().fold(0, |sum, byte| sum << 8 | u64::from(*byte));
        (at != 0).then(|| self.bytes.get(usize::try_from(at).unwrap_or(usize::MAX)..).ok_or_else(cut_short)).transpose()
    }

    fn level(&self, sample: &[u8]) -> u8 {
        let share = match (self.is_float, sample) {
            (true, [high, low]) => {
                f64::from(1024 + (u16::from(high & 3) << 8 | u16::from(*low)))
                    * 2_f64.powi(i32::from(high >> 2 & 31) - 25)
            }
            (true, [a, b, c, d]) => f32::from_be_bytes([*a, *b, *c, *d]).into(),
            (true, _) => sample.try_into().map_or(0.0, f64::from_be_bytes),
            (false, _) => return sample[0],
        };
        (share * 255.0).round() as u8
    }

    /// `kind` is that of a layer: colours, greys or a palette, each without and then with alpha.
    fn pixels(&mut self, mut hierarchy: &[u8], kind: u32) -> Result<DynamicImage, ViewError> {
        let [width, height, depth] = [word(&mut hierarchy)?, word(&mut hierarchy)?, word(&mut hierarchy)?];
        let (channels, depth) = (*[3, 4, 1, 2, 1, 2].get(kind as usize).ok_or_else(cut_short)?, depth as usize);
        self.allowance.take(width, height)?;
        let mut tiles = self
            .follow(&mut hierarchy)?
            .and_then(|level| level.get(8..))
            .filter(|_| depth % channels == 0 && (1..=8).contains(&(depth / channels)))
            .ok_or_else(cut_short)?;
        let mut picture = RgbaImage::new(width, height);
        for (top, left) in (0..height)
            .step_by(TILE as usize)
            .flat_map(|top| (0..width).step_by(TILE as usize).map(move |left| (top, left)))
        {
            let (across, packed) = (TILE.min(width - left), self.follow(&mut tiles)?.ok_or_else(cut_short)?);
            let count = (across * TILE.min(height - top)) as usize;
            let mut tile = vec![0; count * depth];
            match self.compression {
                0 => { packed }.read_exact(&mut tile).map_err(|_| cut_short())?,
                1 => tile = from_runs(packed, count, depth)?,
                _ => flate2::bufread::ZlibDecoder::new(packed).read_exact(&mut tile).map_err(|_| cut_short())?,
            }
            for (at, pixel) in (0..).zip(tile.chunks_exact(depth)) {
                let level =
                    |channel: usize| self.level(&pixel[channel * depth / channels..(channel + 1) * depth / channels]);
                let color = |channel: usize| match kind {
                    0 | 1 => level(channel),
                    2 | 3 => level(0),
                    _ => self.color_map.get(3 * usize::from(pixel[0]) + channel).copied().unwrap_or(0),
                };
                picture[(left + at % across, top + at / across)].0 =
                    [color(0), color(1), color(2), if kind % 2 == 1 { level(channels - 1) } else { u8::MAX }];
            }
        }
        Ok(picture.into())
    }

    /// A mask or a channel: its name, and its greys.
    fn channel(&mut self, mut rest: &[u8]) -> Result<(String, DynamicImage), ViewError> {
        take(&mut rest, 8)?;
        let (name, _) = (text(counted(&mut rest)?), properties(&mut rest)?);
        let hierarchy = self.follow(&mut rest)?.ok_or_else(cut_short)?;
        Ok((name, self.pixels(hierarchy, 2)?))
    }

    /// With how many groups it is in.
    fn layer(&mut self, mut rest: &[u8]) -> Result<(usize, Layer), ViewError> {
        take(&mut rest, 8)?;
        let (kind, name, all) = (word(&mut rest)?, text(counted(&mut rest)?), properties(&mut rest)?);
        let (hierarchy, mask) = (self.follow(&mut rest)?, self.follow(&mut rest)?);
        let data = |kind: u32| all.iter().find(|own| own.0 == kind).map(|own| own.1);
        let (mode, mut offsets) = (first_word(&all, MODE).unwrap_or(0), data(OFFSETS).unwrap_or(&[0; 8]));
        let opacity = first_word(&all, OPACITY).map_or(1.0, |own| f64::from(own) / 255.0);
        let layer = Layer {
            name,
            is_hidden: first_word(&all, VISIBLE) == Some(0),
            opacity: first_word(&all, FLOAT_OPACITY).map_or(opacity, |own| f32::from_bits(own).into()),
            mode: MODES.split_whitespace().nth(mode as usize).map_or_else(|| mode.to_string(), str::to_owned),
            offset: [word(&mut offsets)?, word(&mut offsets)?].map(|own| own.cast_signed().into()),
            // The pixels of a group are only those of its members.
            picture: hierarchy.filter(|_| data(GROUP).is_none()).map(|own| self.pixels(own, kind)).transpose()?,
            mask: mask.map(|own| self.channel(own)).transpose()?.map(|own| own.1),
            format: rest_of(&all)?,
            members: Vec::new(),
        };
        Ok((data(ITEM_PATH).map_or(0, |path| (path.len() / 4).saturating_sub(1)).min(MOST_GROUPS), layer))
    }
}

/// Finishes the `open` layers from `depth` on, each into the group before it.
fn close(open: &mut Vec<Layer>, depth: usize) {
    while open.len() > depth.max(1) {
        let own = open.pop().map(Layer::finish);
        open.iter_mut().rev().take(1).for_each(|group| group.members.extend(own.clone()));
    }
}

impl Reader for Xcf {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("xcf", "The layers of a GIMP picture").rank(10)
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        if source.bytes.starts_with(MAGIC) && source.text.is_none() { Claim::Certain } else { Claim::No }
    }

    fn natures(&self) -> Natures {
        super::NATURES
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let mut rest = source.bytes.strip_prefix(MAGIC).ok_or_else(|| ViewError::damaged("it is not XCF"))?;
        let version = text(take(&mut rest, 5)?).trim_start_matches('v').parse().unwrap_or(0);
        let [width, height, colors] = [word(&mut rest)?, word(&mut rest)?, word(&mut rest)?];
        let (precision, all) = (if version >= 4 { word(&mut rest)? } else { 0 }, properties(&mut rest)?);
        let data = |kind: u32| all.iter().find(|own| own.0 == kind).map_or(&[][..], |own| own.1);
        let (compression, color_map) =
            (data(COMPRESSION).first().copied().unwrap_or(0), data(COLOR_MAP).get(4..).unwrap_or_default());
        let mut file = File {
            bytes: source.bytes,
            version,
            is_float: precision >= 500,
            compression,
            color_map,
            allowance: Allowance::new(),
        };
        let mut open = vec![Layer::default()];
        while let Some(layer) = file.follow(&mut rest)? {
            driver.charge(1 << 16)?;
            let (depth, layer) = file.layer(layer)?;
            close(&mut open, depth + 1);
            open.push(layer);
        }
        close(&mut open, 1);
        let mut channels = Vec::new();
        while let Some(channel) = file.follow(&mut rest)? {
            let (name, greys) = file.channel(channel)?;
            let own = [
                ("type", "channel".into()),
                ("name", name.as_str().into()),
                ("pixels", super::pixels::signature(greys).0.into()),
            ];
            channels.extend((name != "Selection Mask").then(|| super::record(own)));
        }
        let mut format = rest_of(&all)?;
        format.push(("color_space".into(), ["colors", "greys", "palette"].get(colors as usize).copied().into()));
        let view = layers::view([width, height].map(u64::from), format, open.remove(0).members);
        Ok(if channels.is_empty() { view } else { view.with("channels", Value::array(channels)) })
    }
}
