//! A view as an outline, before anything is left out.

use super::{LINE_NODE, Node, RESIDUE_NODE, Rules, SCHEMA_NODE, TEXT_NODE};
use crate::pointer::Step;
use crate::reader::Shape;
use crate::reading::{DOCUMENT, Reading, shape_of};
use crate::text::sha256;
use crate::value::{Element, Number, Text, Value};
use ecow::eco_format;

const ROOT: &str = "file";
/// A longer blob is known by its digest.
const LONGEST_BLOB: usize = 80;

/// Where a node came from, counted from its parent's place in the view.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Origin {
    #[default]
    Same,
    Under(&'static str),
    Item(u32),
    Member(u32),
    ItemOf(&'static str, u32),
    MemberOf(&'static str, u32),
    Table(u32),
    Entry(u32),
    /// It is not in the view.
    Nowhere,
}

/// The steps in `view` to the last of `nodes`, which is a chain from the root, and the value there.
pub(crate) fn follow<'a, 'n>(view: &'a Value, nodes: impl IntoIterator<Item = &'n Node>) -> (Vec<Step<'a>>, &'a Value) {
    let (mut steps, mut here) = (Vec::new(), view);
    for node in nodes {
        let member = |holder: &'a Value, at: u32| {
            holder.as_object().filter(|o| o.len() > at as usize).map(|o| Step::Key(o.at(at as usize).0))
        };
        let own: [Option<Step<'a>>; 3] = match node.origin {
            Origin::Same => [None; 3],
            Origin::Nowhere => [Some(Step::Key(RESIDUE_NODE)), None, None],
            Origin::Under(key) => [Some(Step::Key(key)), None, None],
            Origin::Item(at) => [Some(Step::Index(at as usize)), None, None],
            Origin::Member(at) => [member(here, at), None, None],
            Origin::ItemOf(key, at) => [Some(Step::Key(key)), Some(Step::Index(at as usize)), None],
            Origin::MemberOf(key, at) => [Some(Step::Key(key)), member(here.field(key), at), None],
            Origin::Table(at) => [Some(Step::Key("tables")), member(here.field("tables"), at), Some(Step::Key("rows"))],
            Origin::Entry(at) => [Some(Step::Key("entries")), Some(Step::Index(at as usize)), Some(Step::Key("view"))],
        };
        for step in own.into_iter().flatten() {
            here = match step {
                Step::Key(key) => here.field(key),
                Step::Index(at) => here.items().get(at).unwrap_or(&Value::Null),
            };
            steps.push(step);
        }
    }
    (steps, here)
}

fn numbered<T>(items: impl IntoIterator<Item = T>) -> impl Iterator<Item = (u32, T)> {
    (0..).zip(items)
}

fn at(origin: Origin, node: Node) -> Node {
    Node { origin, ..node }
}

/// An empty field is the same as none.
fn field(name: impl FnOnce() -> Text, value: &Value, origin: Origin) -> Option<Node> {
    (!value.is_null() && value.as_str() != Some("")).then(|| at(origin, Node::new(name(), scalar(value), Vec::new())))
}

/// Floats lose the digits that only tell how they were printed.
fn scalar(value: &Value) -> Value {
    let rounded = |text: &str| {
        let is_long =
            text.len() > 14 && text.contains('.') && text.bytes().all(|b| b.is_ascii_digit() || b"-.".contains(&b));
        is_long.then(|| format!("{:.11e}", text.parse::<f64>().ok()?).parse::<f64>().ok()).flatten()
    };
    match (value, value.spelling().and_then(rounded)) {
        (Value::String(_), Some(number)) => number.to_string().into(),
        (Value::Number(_), Some(number)) => Number::from_f64(number).into(),
        (Value::String(text), _)
            if matches!(text.len(), 7 | 9)
                && text.strip_prefix('#').is_some_and(|hex| hex.bytes().all(|b| b.is_ascii_hexdigit())) =>
        {
            text.to_ascii_lowercase().into()
        }
        (Value::Object(_), _) => match value.to_string() {
            tagged if tagged.len() > LONGEST_BLOB => format!("sha256:{}", sha256(tagged.as_bytes())).into(),
            tagged => tagged.into(),
        },
        _ => value.clone(),
    }
}

/// `b:1; a:2` and `a:2;b:1` say the same.
fn sorted_declarations(text: &str) -> Option<Value> {
    let is_property = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    let parts = text.contains(';').then(|| text.split(';').map(str::trim).filter(|part| !part.is_empty()))?;
    let mut parts: Vec<&str> = parts
        .map(|part| part.split_once(':').filter(|(name, _)| is_property(name)).map(|_| part))
        .collect::<Option<_>>()?;
    parts.sort_unstable();
    Some(parts.join(";").into())
}

fn by_name(mut children: Vec<Node>) -> Vec<Node> {
    children.sort_by(|a, b| (!a.is_field(), &a.name).cmp(&(!b.is_field(), &b.name)));
    children
}

impl Rules {
    /// The outline of everything in `reading`: of its document, if a reader found one.
    pub fn whole_outline(&self, reading: &Reading) -> Node {
        let mut root = match (&reading.view, reading.document()) {
            (_, Some(document)) => at(Origin::Under(DOCUMENT), self.value(ROOT, document)),
            (Some(view), _) => self.view(ROOT, reading.shape(), view),
            (None, _) => {
                Node::new(ROOT, reading.digest.as_ref().map(|digest| format!("sha256:{digest}")).into(), Vec::new())
            }
        };
        if self.residue {
            let line = |line: &Value| at(Origin::Nowhere, Node::new(RESIDUE_NODE, line.clone(), Vec::new()));
            root.children.extend(reading.residue.items().iter().map(line));
        }
        root
    }

    fn view(&self, name: &str, shape: Option<Shape>, view: &Value) -> Node {
        let children = match shape {
            Some(Shape::Lines) => {
                let line = |(n, line): (u32, &Value)| {
                    at(
                        Origin::ItemOf("lines", n),
                        Node::new(LINE_NODE, line.as_str().map(str::trim_end).into(), Vec::new()),
                    )
                };
                let mut lines: Vec<Node> = numbered(view.field("lines").items()).map(line).collect();
                lines.truncate(lines.iter().rposition(|line| !line.text().is_empty()).map_or(0, |last| last + 1));
                lines
            }
            Some(Shape::Keys) => {
                let groups = numbered(view.field("groups").members());
                by_name(
                    groups
                        .map(|(n, (group, keys))| at(Origin::MemberOf("groups", n), self.value(group, keys)))
                        .collect(),
                )
            }
            Some(Shape::Tables) => {
                let tables = numbered(view.field("tables").members());
                let schema = view.get("schema").map(|own| at(Origin::Under("schema"), self.value(SCHEMA_NODE, own)));
                tables.map(|(n, (name, t))| at(Origin::Table(n), table(name, t))).chain(schema).collect()
            }
            Some(Shape::Tree) => Vec::from_iter(
                view.field("root").as_element().map(|root| at(Origin::Under("root"), self.element(root))),
            ),
            Some(Shape::Archive) => by_name(
                numbered(view.field("entries").items()).map(|(n, e)| at(Origin::Entry(n), self.entry(e))).collect(),
            ),
            _ => return self.value(name, view),
        };
        Node::new(name, Value::Null, children)
    }

    fn entry(&self, entry: &Value) -> Node {
        let name = entry.field("name").as_str().unwrap_or_default();
        match entry.field("view") {
            Value::Null => {
                let digest = entry.field("sha256").as_str().map(|digest| format!("sha256:{digest}"));
                let checksum =
                    || entry.field("crc32").as_str().map(|sum| format!("crc32:{sum}, {} bytes", entry.field("size")));
                Node::new(name, digest.or_else(checksum).into(), Vec::new())
            }
            view => self.view(name, shape_of(entry.field("format").as_str()), view),
        }
    }

    fn value(&self, name: &str, value: &Value) -> Node {
        let item = || eco_format!("{name}[]");
        let children = match value {
            Value::Array(items) => {
                let item = item();
                numbered(items.iter())
                    .map(|(n, value)| at(Origin::Item(n), Node { name: item.clone(), ..self.value(&item, value) }))
                    .collect()
            }
            Value::Object(object) if self.keyed.contains(name) => {
                let record = |(n, (key, value)): (u32, (&str, &Value))| {
                    let mut record = at(Origin::Member(n), self.value(&item(), value));
                    record.children.insert(0, Node::new("@key", key.into(), Vec::new()));
                    record
                };
                numbered(object.iter()).map(record).collect()
            }
            Value::Object(object) => {
                let member = |(n, (key, value)): (u32, (&str, &Value))| match value.is_container() {
                    // It would only be built to be dropped, and the cells of a sheet can be millions.
                    true if key == super::CELLS && self.ignore.contains(name, key) => None,
                    true => Some(at(Origin::Member(n), self.value(key, value))),
                    false => field(|| eco_format!("@{key}"), value, Origin::Member(n)),
                };
                by_name(numbered(object.iter()).filter_map(member).collect())
            }
            _ => return Node::new(name, scalar(value), Vec::new()),
        };
        Node::new(name, Value::Null, children)
    }

    fn element(&self, element: Element<'_>) -> Node {
        let naming = self.named_by.get(element.name).and_then(|key| Some((key.as_str(), element.attribute(key)?)));
        let is_own =
            |name: &str| !name.starts_with("xmlns") && name != "xml:space" && naming.is_none_or(|(key, _)| key != name);
        let attribute = |(n, (name, value)): (u32, (&str, &Value))| {
            let sorted = value.as_str().and_then(sorted_declarations);
            field(|| eco_format!("@{name}"), sorted.as_ref().unwrap_or(value), Origin::MemberOf("attributes", n))
        };
        let mut children = by_name(
            numbered(element.attributes()).filter(|(_, (name, _))| is_own(name)).filter_map(attribute).collect(),
        );
        let name = naming.map_or_else(|| element.name.into(), |(_, own)| eco_format!("{}[{own}]", element.name));
        if element.elements().next().is_none() {
            return Node::new(
                name,
                Some(element.text()).filter(|text| !text.is_empty()).map_or(Value::Null, |text| scalar(&text.into())),
                children,
            );
        }
        let is_spaced = element.content.len() != element.children.len();
        let mut place = 0;
        for child in element.content {
            let node = child
                .as_element()
                .map_or_else(|| Node::new(TEXT_NODE, child.clone(), Vec::new()), |inner| self.element(inner));
            children.push(at(Origin::ItemOf("children", place), node));
            place += u32::from(!is_spaced || child.is_container());
        }
        Node::new(name, Value::Null, children)
    }
}

fn table(name: &str, table: &Value) -> Node {
    let columns =
        table.field("columns").items().iter().map(|column| eco_format!("@{}", column.as_str().unwrap_or_default()));
    let mut columns: Vec<(u32, Text)> = numbered(columns).collect();
    columns.sort_by(|a, b| a.1.cmp(&b.1));
    let row_name = eco_format!("{name}[]");
    let row = |(n, row): (u32, &Value)| {
        let cells = columns
            .iter()
            .filter_map(|(at, name)| field(|| name.clone(), row.items().get(*at as usize)?, Origin::Item(*at)));
        at(Origin::Item(n), Node::new(row_name.clone(), Value::Null, cells.collect()))
    };
    Node::new(name, table.field("error").clone(), numbered(table.field("rows").items()).map(row).collect())
}
