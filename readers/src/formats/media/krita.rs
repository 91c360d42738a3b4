//! Krita's `.kra`: a zip with an index of layers, and each layer's pixels in packed tiles.

use super::layers::{self, Allowance, Layer, MOST_GROUPS, number};
use deskcap_core::nature::Natures;
use deskcap_core::reader::{Claim, Descriptor, Driver, Reader, Source, ViewError};
use deskcap_core::text::sha256;
use deskcap_core::value::{Element, Value};
use image::{Rgba, RgbaImage};

const MIMETYPE: &str = "application/x-krita";
const TILE: usize = 64;
/// What the view gives in its own fields, and what only says how the list of layers looked.
const READ: &str =
    "name visible opacity compositeop x y filename uuid selected collapsed intimeline onionskin colorlabel";

struct Krita;
deskcap_core::register_reader!(Krita);

/// LZF: runs of literal bytes, and copies of earlier ones.
fn unpacked(mut packed: &[u8], size: usize) -> Option<Vec<u8>> {
    let mut plain = Vec::with_capacity(size);
    while let Some(&control) = packed.split_off_first().filter(|_| plain.len() < size) {
        if control < 32 {
            plain.extend(packed.split_off(..usize::from(control) + 1)?);
            continue;
        }
        let length =
            usize::from(control >> 5) + if control >> 5 == 7 { usize::from(*packed.split_off_first()?) } else { 0 };
        let start =
            plain.len().checked_sub((usize::from(control & 31) << 8) + usize::from(*packed.split_off_first()?) + 1)?;
        (start..start + length + 2).for_each(|at| plain.push(plain[at]));
    }
    Some(plain).filter(|own| own.len() == size)
}

/// Draws tiles of 8-bit blue, green, red and alpha on `canvas`.
fn draw(mut data: &[u8], offset: [i64; 2], canvas: &mut RgbaImage) -> Option<()> {
    fn line<'a>(data: &mut &'a [u8]) -> Option<&'a str> {
        Some(str::from_utf8(data.split_off(..=data.iter().position(|byte| *byte == b'\n')?)?).ok()?.trim_end())
    }
    (["VERSION 2", "TILEWIDTH 64", "TILEHEIGHT 64", "PIXELSIZE 4"].iter().all(|own| line(&mut data) == Some(own)))
        .then_some(())?;
    for _ in 0..line(&mut data)?.strip_prefix("DATA ")?.parse::<u32>().ok()? {
        let [left, top, _, length] = line(&mut data)?.split(',').collect::<Vec<_>>()[..] else { return None };
        let (corner, (is_packed, bytes)) =
            ([left.parse::<i32>().ok()?, top.parse().ok()?], data.split_off(..length.parse().ok()?)?.split_first()?);
        // A packed tile has each channel by itself.
        let (tile, steps) = if *is_packed == 1 {
            (unpacked(bytes, 4 * TILE * TILE)?, (1, TILE * TILE))
        } else {
            (bytes.get(..4 * TILE * TILE)?.to_vec(), (4, 1))
        };
        for at in 0..TILE * TILE {
            let place = |axis: usize, inside: usize| {
                u32::try_from(offset[axis].saturating_add(i64::from(corner[axis]) + inside as i64)).ok()
            };
            if let Some(pixel) =
                place(0, at % TILE).zip(place(1, at / TILE)).and_then(|(x, y)| canvas.get_pixel_mut_checked(x, y))
            {
                *pixel = Rgba([2, 1, 0, 3].map(|channel| tile[at * steps.0 + channel * steps.1]));
            }
        }
    }
    Some(())
}

struct Reading<'a> {
    zip: &'a [u8],
    folder: String,
    size: [u32; 2],
    allowance: Allowance,
    driver: &'a mut dyn Driver,
}

impl Reading<'_> {
    fn layer(&mut self, element: Element<'_>, depth: usize) -> Result<Value, ViewError> {
        let rest = element.attributes().filter(|(name, _)| !READ.split(' ').any(|own| own == *name));
        let mut layer = Layer {
            name: element.attribute("name").unwrap_or_default().to_owned(),
            is_hidden: element.attribute("visible") == Some("0"),
            opacity: number(element, "opacity").unwrap_or(255.0) / 255.0,
            mode: element.attribute("compositeop").unwrap_or("normal").to_owned(),
            offset: ["x", "y"].map(|name| number(element, name).unwrap_or(0.0) as i64),
            format: rest.map(|(name, value)| (format!("residue:{name}"), value.clone())).collect(),
            members: self.layers(element, depth + 1)?,
            ..Layer::default()
        };
        let name = format!("{}/{}", self.folder, element.attribute("filename").unwrap_or_default());
        if element.attribute("nodetype") == Some("paintlayer") {
            self.allowance.take(self.size[0], self.size[1])?;
            let (data, usual) = (
                layers::member(self.zip, &name, self.driver)?,
                layers::member(self.zip, &format!("{name}.defaultpixel"), self.driver),
            );
            let usual = if let Ok([blue, green, red, alpha]) = usual.as_deref() {
                [*red, *green, *blue, *alpha]
            } else {
                [0; 4]
            };
            let mut canvas = RgbaImage::from_pixel(self.size[0], self.size[1], Rgba(usual));
            match draw(&data, layer.offset, &mut canvas) {
                Some(()) => layer.picture = Some(canvas.into()),
                None => layer.format.push(("residue:tiles".into(), sha256(&data).into())),
            }
        }
        for kept in [".shapelayer/content.svg", ".filterconfig", ".pixelselection"] {
            let digest = layers::member(self.zip, &format!("{name}{kept}"), self.driver).ok().map(|own| sha256(&own));
            layer.format.extend(digest.map(|own| (format!("residue:{kept}"), own.into())));
        }
        Ok(layer.finish())
    }

    fn layers(&mut self, holder: Element<'_>, depth: usize) -> Result<Vec<Value>, ViewError> {
        if depth > MOST_GROUPS {
            return Err(ViewError::TooLarge(format!("its groups nest deeper than the limit of {MOST_GROUPS}")));
        }
        let lists = holder.elements().filter(|own| matches!(own.name, "layers" | "masks"));
        lists.flat_map(Element::elements).map(|own| self.layer(own, depth)).collect()
    }
}

impl Reader for Krita {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("krita", "The layers of a .kra picture").refines("zip")
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        layers::index(source.base, MIMETYPE, "maindoc.xml").map_or(Claim::No, |_| Claim::Certain)
    }

    fn natures(&self) -> Natures {
        super::NATURES
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let image = layers::index(source.base, MIMETYPE, "maindoc.xml")
            .and_then(|root| root.elements().find(|own| own.name == "IMAGE"));
        let image = image.ok_or_else(|| ViewError::damaged("its maindoc.xml has no image"))?;
        let (size, folder) = (
            ["width", "height"].map(|name| number(image, name).unwrap_or(0.0) as u32),
            format!("{}/layers", image.attribute("name").unwrap_or_default()),
        );
        let all = Reading { zip: source.bytes, folder, size, allowance: Allowance::new(), driver }.layers(image, 0)?;
        Ok(layers::view(
            size.map(u64::from),
            vec![("color_space".into(), image.attribute("colorspacename").into())],
            all,
        ))
    }
}
