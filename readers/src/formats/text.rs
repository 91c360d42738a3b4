use crate::limits::{ITEM_COST, text_cost};
use deskcap_core::nature::Natures;
use deskcap_core::reader::{Claim, Descriptor, Driver, Reader, Shape, Source, ViewError};
use deskcap_core::reading::TEXT;
use deskcap_core::value::Value;

struct Text;
deskcap_core::register_reader!(Text);

impl Reader for Text {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new(TEXT, "Any other text, as lines").rank(u8::MAX).shape(Shape::Lines)
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        if source.text.is_some() { Claim::Possible } else { Claim::No }
    }

    fn natures(&self) -> Natures {
        Natures::CONTENT
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let mut lines = super::lines(source.require_text()?);
        let mut count = 0_usize;
        for line in lines.clone() {
            driver.charge(ITEM_COST + text_cost(line))?;
            count += 1;
        }
        // Driven by a range, so that the array is allocated once, at its size.
        let lines = Value::array((0..count).map(|_| lines.next()));
        Ok(Value::object([("lines", lines), ("line_count", count.into()), ("truncated", false.into())]))
    }
}
