//! ASCII DXF drawings by meaning: layers, blocks and entities. Handles, viewports and the header's current settings
//! are the editor's bookkeeping, and stay in the lines alone.

use crate::limits::{PAIR_COST, text_cost};
use deskcap_core::nature::Natures;
use deskcap_core::reader::{Claim, Descriptor, Driver, Reader, Source, ViewError};
use deskcap_core::value::{Number, Value};

/// Group codes of handles, subclass marks and comments.
const BOOKKEEPING: [u16; 8] = [5, 100, 102, 105, 330, 360, 390, 999];
const NAMES: [(u16, &str); 18] = [
    (1, "text"),
    (2, "name"),
    (6, "line_type"),
    (7, "text_style"),
    (8, "layer"),
    (10, "x"),
    (20, "y"),
    (30, "z"),
    (11, "x2"),
    (21, "y2"),
    (31, "z2"),
    (40, "size"),
    (41, "scale"),
    (50, "angle"),
    (51, "end_angle"),
    (62, "color"),
    (70, "flags"),
    (370, "line_weight"),
];

struct Dxf;
deskcap_core::register_reader!(Dxf);

/// What stands between two groups of code 0. A code that recurs, as a polyline's points do, has a list.
fn record(kind: &str, groups: &[(u16, &str)]) -> Value {
    let mut fields: std::collections::BTreeMap<u16, Vec<Value>> = Default::default();
    for &(code, text) in groups.iter().filter(|(code, _)| !BOOKKEEPING.contains(code)) {
        let number = (code >= 10).then(|| Number::from_f64(text.parse().ok()?)).flatten();
        fields.entry(code).or_default().push(number.map_or_else(|| text.into(), Value::from));
    }
    let field = |(code, mut values): (u16, Vec<Value>)| {
        let name = NAMES
            .iter()
            .find(|known| known.0 == code)
            .map_or_else(|| format!("group_{code}"), |known| known.1.to_owned());
        (name, if values.len() == 1 { values.remove(0) } else { Value::array(values) })
    };
    Value::object([("type".to_owned(), kind.into())].into_iter().chain(fields.into_iter().map(field)))
}

impl Reader for Dxf {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("dxf", "Layers, blocks and entities of an ASCII DXF drawing").refines("text")
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        let lines: Vec<&str> = super::lines(source.text.unwrap_or_default()).take(40).map(str::trim).collect();
        let first = lines.chunks_exact(2).find(|group| group[0] != "999");
        if first == Some(&["0", "SECTION"]) { Claim::Certain } else { Claim::No }
    }

    fn natures(&self) -> Natures {
        Natures::CONTENT.unordered(&["entities", "layers"])
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let invalid = |problem: String| ViewError::Damaged(format!("not valid DXF: {problem}"));
        let (mut layers, mut blocks, mut entities) = (Vec::new(), Vec::new(), Vec::new());
        let (mut section, mut kind, mut groups) = ("", "", Vec::new());
        let mut lines = super::lines(source.require_text()?).map(str::trim).enumerate();
        while kind != "EOF" {
            let ((number, code), (_, text)) =
                lines.next().zip(lines.next()).ok_or_else(|| invalid("it ends before EOF".into()))?;
            driver.charge(3 * PAIR_COST + text_cost(text))?;
            let code: u16 = code.parse().map_err(|_| invalid(format!("line {} is not a group code", number + 1)))?;
            if code != 0 {
                groups.push((code, text));
                continue;
            }
            match (section, kind) {
                (_, "SECTION") => section = groups.first().map_or("", |name| name.1),
                (_, "ENDSEC") => section = "",
                ("TABLES", "LAYER") => layers.push(record(kind, &groups)),
                ("BLOCKS", _) => blocks.push(record(kind, &groups)),
                ("ENTITIES", _) => entities.push(record(kind, &groups)),
                _ => {}
            }
            kind = text;
            groups.clear();
        }
        let lists = [("layers", layers), ("blocks", blocks), ("entities", entities)];
        Ok(Value::object(lists.map(|(name, records)| (name, Value::array(records)))))
    }
}
