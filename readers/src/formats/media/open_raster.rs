use super::layers::{self, Allowance, Layer, MOST_GROUPS, number};
use deskcap_core::nature::Natures;
use deskcap_core::reader::{Claim, Descriptor, Driver, Reader, Source, ViewError};
use deskcap_core::value::{Element, Value};

const MIMETYPE: &str = "image/openraster";

struct OpenRaster;
deskcap_core::register_reader!(OpenRaster);

fn stack(
    holder: Element<'_>,
    zip: &[u8],
    depth: usize,
    allowance: &mut Allowance,
    driver: &mut dyn Driver,
) -> Result<Vec<Value>, ViewError> {
    if depth > MOST_GROUPS {
        return Err(ViewError::TooLarge(format!("its groups nest deeper than the limit of {MOST_GROUPS}")));
    }
    let layer = |element: Element<'_>| {
        let picture = element
            .attribute("src")
            .map(|name| super::picture::decoded(&layers::member(zip, name, driver)?, driver))
            .transpose()?;
        picture.iter().try_for_each(|own| allowance.take(own.width(), own.height()))?;
        let layer = Layer {
            name: element.attribute("name").unwrap_or_default().to_owned(),
            is_hidden: element.attribute("visibility") == Some("hidden"),
            opacity: number(element, "opacity").unwrap_or(1.0),
            mode: element
                .attribute("composite-op")
                .unwrap_or("src-over")
                .trim_start_matches("svg:")
                .replace("src-over", "normal"),
            offset: ["x", "y"].map(|name| number(element, name).unwrap_or(0.0) as i64),
            picture,
            members: stack(element, zip, depth + 1, allowance, driver)?,
            ..Layer::default()
        };
        Ok(layer.finish())
    };
    holder.elements().map(layer).collect()
}

impl Reader for OpenRaster {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("openraster", "The layers of an .ora picture").refines("zip")
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        layers::index(source.base, MIMETYPE, "stack.xml").map_or(Claim::No, |_| Claim::Certain)
    }

    fn natures(&self) -> Natures {
        super::NATURES
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let image = layers::index(source.base, MIMETYPE, "stack.xml")
            .ok_or_else(|| ViewError::damaged("it has no stack.xml"))?;
        let top = image.elements().next().ok_or_else(|| ViewError::damaged("it has no stack of layers"))?;
        let all = stack(top, source.bytes, 0, &mut Allowance::new(), driver)?;
        Ok(layers::view(["w", "h"].map(|name| number(image, name).unwrap_or(0.0) as u64), Vec::new(), all))
    }
}
