//! YAML 1.2's core schema, from parser events: `no` stays a string, and so does `010`, whose base is in doubt.

use super::splice::Splice;
use crate::limits::{self, PAIR_COST, text_cost};
use deskcap_core::reader::{Claim, Descriptor, Driver, Edit, Reader, Rewritten, Source, ViewError};
use deskcap_core::value::{Number, Text, Value};
use granit_parser::{Event, Options, Parser, Span};

/// A key that is a collection is named by its JSON, whose escapes double at each level of such keys.
const LONGEST_COLLECTION_KEY: usize = 1_024;

struct Yaml;
deskcap_core::register_reader!(Yaml);

/// A list or mapping that is still open.
#[derive(Default)]
struct Open {
    anchor: usize,
    is_mapping: bool,
    items: Vec<Value>,
    /// What had been charged when it opened.
    charged: usize,
    /// The levels of its deepest member.
    depth: usize,
}

impl Reader for Yaml {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("yaml", "YAML 1.2; several documents are an array").rank(70)
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        super::claim_ambiguous(source, &["yaml", "yml"], |text| {
            let lines = super::lines(text).filter(|line| !line.trim().is_empty() && !line.starts_with('#')).take(50);
            let is_key = |line: &str| {
                let key = line.split_once(": ").map(|(key, _)| key).or(line.strip_suffix(':'));
                key.is_some_and(|key| key.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)))
            };
            let fits = |line: &str| is_key(line) || line.starts_with([' ', '-', '%']);
            lines.clone().filter(|line| is_key(line)).count() >= 2 && lines.clone().all(fits)
        })
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let mut open = vec![Open::default()];
        // An alias is shared, but whoever walks the view pays for each use, so each is charged in full.
        let mut anchors: foldhash::HashMap<usize, (Value, usize, usize)> = Default::default();
        let mut charged = 0;
        for event in events(source.require_text()?) {
            let (anchor, value, cost, start, depth) = match event?.0 {
                Event::Scalar { value, style, anchor_id, tag, .. } => {
                    let is_string = !style.is_plain() || tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                    let scalar = if is_string { value.as_ref().into() } else { plain_scalar(&value) };
                    (anchor_id, scalar, 3 * PAIR_COST + text_cost(&value), charged, 0)
                }
                Event::Alias { anchor_id, .. } => {
                    let (value, cost, depth) =
                        anchors.get(&anchor_id).ok_or_else(|| invalid("an alias names itself"))?;
                    (0, value.clone(), *cost, charged, *depth)
                }
                event @ (Event::SequenceStart { .. } | Event::MappingStart { .. }) => {
                    let is_mapping = matches!(event, Event::MappingStart { .. });
                    open.push(Open { anchor: event.anchor_id().unwrap_or(0), is_mapping, charged, ..Open::default() });
                    limits::check_nesting(open.len() - 1)?;
                    continue;
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                    let done = open.pop().unwrap_or_default();
                    let value = if done.is_mapping { mapping(&done.items)? } else { Value::array(done.items) };
                    (done.anchor, value, 3 * PAIR_COST, done.charged, done.depth + 1)
                }
                _ => continue,
            };
            limits::check_nesting(depth)?;
            driver.charge(cost)?;
            charged += cost;
            if anchor != 0 {
                anchors.insert(anchor, (value.clone(), charged - start, depth));
            }
            let parent = open.last_mut().ok_or_else(|| invalid("a collection ends twice"))?;
            parent.items.push(value);
            parent.depth = parent.depth.max(depth);
        }
        let mut documents = open.swap_remove(0).items;
        Ok(if documents.len() > 1 { Value::array(documents) } else { documents.pop().unwrap_or_default() })
    }

    fn residue(&self, source: &Source<'_>) -> Vec<String> {
        super::comment_lines(source, &['#'])
    }

    fn rewrite(&self, source: &Source<'_>, edit: Edit<'_>, _: &mut dyn Driver) -> Result<Rewritten, ViewError> {
        let text = source.require_text()?;
        let mut edits = Vec::new();
        for event in events(text) {
            let (event, span) = event?;
            let Some(stretch) = span.byte_range() else { continue };
            if let Event::Comment { value, .. } = &event {
                edits.extend(edit(value).map(|edited| (stretch, format!("#{edited}"))));
                continue;
            }
            let Some((value, style)) = event.scalar() else { continue };
            let is_key = text[stretch.end..].trim_start_matches(' ').starts_with(':');
            if is_key || style.is_plain() && plain_scalar(value).as_str().is_none() {
                continue;
            }
            let edited = if style.is_plain() || style.is_double_quoted() || style.is_single_quoted() {
                edit(value).map(|edited| spelled(edited, style.is_plain()))
            } else {
                edit(&text[stretch.clone()])
            };
            edits.extend(edited.map(|edited| (stretch, edited)));
        }
        // A comment can be reported after the scalar that follows it.
        edits.sort_by_key(|(stretch, _)| stretch.start);
        let mut splice = Splice::new(text);
        edits.into_iter().for_each(|(stretch, edited)| splice.replace(stretch, Some(edited)));
        Ok(splice.finish())
    }
}

/// A string in quotes, unless it had none and surely needs none.
fn spelled(text: String, was_plain: bool) -> String {
    let is_safe = text.starts_with(|c: char| c.is_alphabetic() || c == '/')
        && text.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c))
        && plain_scalar(&text).as_str().is_some();
    if was_plain && is_safe { text } else { Value::from(text).to_string() }
}

fn invalid(problem: impl std::fmt::Display) -> ViewError {
    ViewError::Damaged(format!("not valid YAML: {problem}"))
}

fn events(text: &str) -> impl Iterator<Item = Result<(Event<'_>, Span), ViewError>> {
    let mut options = Options::default();
    // Above our own limit, which then gives the error that names it.
    (options.flow_nesting_limit, options.block_nesting_limit) = (2 * limits::NESTING, 2 * limits::NESTING);
    Parser::new_from_str_with_options(text, options).map(|event| event.map_err(invalid))
}

/// YAML also writes `+1`, `.5` and `5.`.
fn number(text: &str) -> Option<Number> {
    let (sign, unsigned) =
        text.strip_prefix('-').map_or(("", text.strip_prefix('+').unwrap_or(text)), |rest| ("-", rest));
    let (mantissa, exponent) = unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let (before, after) =
        (if mantissa.starts_with('.') { "0" } else { "" }, if mantissa.ends_with('.') { "0" } else { "" });
    let is_numeric = mantissa != "." && mantissa.starts_with(|c: char| c == '.' || c.is_ascii_digit());
    is_numeric.then(|| Number::parse(&[sign, before, mantissa, after, exponent].concat()))?
}

fn plain_scalar(text: &str) -> Value {
    let in_base = |prefix, radix| text.strip_prefix(prefix).and_then(|digits| u64::from_str_radix(digits, radix).ok());
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ => (in_base("0x", 16).or(in_base("0o", 8)).map(Value::from))
            .or_else(|| number(text).map(Value::from))
            .unwrap_or_else(|| text.into()),
    }
}

/// `items` alternates keys and values. Merged (`<<`) keys come first, so that the mapping's own win.
fn mapping(items: &[Value]) -> Result<Value, ViewError> {
    let is_merge = |pair: &&[Value]| pair[0].as_str() == Some("<<") && pair[1].is_container();
    let merged = items.chunks_exact(2).filter(is_merge).flat_map(|pair| pair[1].items().iter().rev().chain([&pair[1]]));
    let inherited = merged.flat_map(Value::members).map(|(key, value)| (Text::from(key), value.clone()));
    let key = |key: &Value| match key.spelling() {
        Some(spelling) => Ok(Text::from(spelling)),
        None => {
            let mut room = std::io::Cursor::new([0; LONGEST_COLLECTION_KEY]);
            serde_json::to_writer(&mut room, key).map(|()| key.to_string().into()).map_err(|_| {
                ViewError::TooLarge(format!("a key is a collection of more than {LONGEST_COLLECTION_KEY} bytes"))
            })
        }
    };
    let own = items.chunks_exact(2).filter(|pair| !is_merge(pair)).map(|pair| Ok((key(&pair[0])?, pair[1].clone())));
    inherited.map(Ok).chain(own).collect::<Result<_, _>>().map(Value::Object)
}
