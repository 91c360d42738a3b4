use super::splice::Splice;
use crate::limits;
use deskcap_core::reader::{Claim, Descriptor, Driver, Edit, Reader, Rewritten, Source, ViewError};
use deskcap_core::value::{Number, Value};
use std::ops::Range;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// The parser holds every token and a tree of its own: about this many bytes for each byte of dense input.
const COST_PER_BYTE: usize = 100;

struct Toml;
deskcap_core::register_reader!(Toml);

impl Reader for Toml {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("toml", "TOML; dates, inf and nan are strings").rank(60)
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        super::claim_ambiguous(source, &["toml"], |text| {
            let first = super::lines(text).map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
            text.len() * COST_PER_BYTE < limits::FILE_BYTES
                && first.is_some_and(|l| l.starts_with('[') || l.contains('='))
        })
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let text = source.require_text()?;
        driver.charge(text.len() * COST_PER_BYTE)?;
        // The parser would keep CRLF inside a multi-line string.
        Ok(convert(&parse(&text.replace("\r\n", "\n"))?))
    }

    fn residue(&self, source: &Source<'_>) -> Vec<String> {
        super::comment_lines(source, &['#'])
    }

    fn rewrite(&self, source: &Source<'_>, edit: Edit<'_>, _: &mut dyn Driver) -> Result<Rewritten, ViewError> {
        let text = source.require_text()?;
        let mut edits = Vec::new();
        gather_edits(&parse(text)?, edit, &mut edits);
        edits.sort_by_key(|(stretch, _)| stretch.start);
        let (mut splice, mut done) = (Splice::new(text), 0);
        for (stretch, edited) in edits.into_iter().chain([(text.len()..text.len(), None)]) {
            // Outside keys and strings, every `#` starts a comment.
            let between = text.get(done..stretch.start).unwrap_or_default();
            for (_, comment) in between.lines().filter_map(|line| line.split_once('#')) {
                splice.replace_part(comment, edit(comment));
            }
            done = done.max(stretch.end);
            splice.replace(stretch, edited.map(|edited| toml::Value::from(edited).to_string()));
        }
        Ok(splice.finish())
    }
}

fn parse(text: &str) -> Result<Spanned<DeValue<'_>>, ViewError> {
    let table = DeTable::parse(text).map_err(|error| {
        let line = crate::decode::line_at(text, error.span().map_or(0, |span| span.start));
        ViewError::Damaged(format!("not valid TOML at {line}: {}", error.message()))
    })?;
    Ok(Spanned::new(table.span(), DeValue::Table(table.into_inner())))
}

fn convert(value: &Spanned<DeValue<'_>>) -> Value {
    let number = |text: &str| Number::parse(text.trim_start_matches('+')).map_or_else(|| text.into(), Value::from);
    match value.get_ref() {
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Integer(whole) => match i128::from_str_radix(whole.as_str(), whole.radix()) {
            Ok(decimal) => number(&decimal.to_string()),
            Err(_) => number(&whole.to_string()),
        },
        DeValue::Float(float) => number(float.as_str()),
        DeValue::Boolean(truth) => (*truth).into(),
        DeValue::Datetime(moment) => moment.to_string().into(),
        DeValue::Array(items) => Value::array(items.iter().map(convert)),
        DeValue::Table(table) => {
            Value::object(table.iter().map(|(key, value)| (key.get_ref().as_ref(), convert(value))))
        }
    }
}

/// The place of each key and string, with its replacement if it has one.
fn gather_edits(value: &Spanned<DeValue<'_>>, edit: Edit<'_>, edits: &mut Vec<(Range<usize>, Option<String>)>) {
    match value.get_ref() {
        DeValue::String(text) => edits.push((value.span(), edit(text))),
        DeValue::Array(items) => items.iter().for_each(|item| gather_edits(item, edit, edits)),
        DeValue::Table(table) => table.iter().for_each(|(key, item)| {
            edits.push((key.span(), None));
            gather_edits(item, edit, edits);
        }),
        _ => {}
    }
}
