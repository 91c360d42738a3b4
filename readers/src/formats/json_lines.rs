use super::json::{Tokens, rewrite_strings};
use crate::limits::ITEM_COST;
use deskcap_core::reader::{Claim, Descriptor, Driver, Edit, Reader, Rewritten, Source, ViewError};
use deskcap_core::value::Value;

const EXTENSIONS: [&str; 2] = ["jsonl", "ndjson"];

struct JsonLines;
deskcap_core::register_reader!(JsonLines);

impl Reader for JsonLines {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("jsonl", "JSON Lines: one JSON value on each line").rank(30)
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        let Some(text) = source.text else { return Claim::No };
        if !text.trim_start().starts_with(['{', '[']) && !source.has_extension(&EXTENSIONS) {
            return Claim::No;
        }
        let mut lines = super::lines(text).map(str::trim).filter(|line| !line.is_empty());
        let is_whole =
            |line: &str| [('{', '}'), ('[', ']')].iter().any(|&(a, z)| line.starts_with(a) && line.ends_with(z));
        match (lines.next(), lines.next()) {
            (Some(_), _) if source.has_extension(&EXTENSIONS) => Claim::Likely,
            (Some(first), Some(second)) if is_whole(first) && first.starts_with("{\"") && second.starts_with('{') => {
                Claim::Likely
            }
            (Some(first), Some(second)) if is_whole(first) && is_whole(second) => Claim::Possible,
            _ => Claim::No,
        }
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let mut tokens = Tokens::new(source.require_text()?);
        let mut records = Vec::new();
        while let Some(token) = tokens.next()? {
            driver.charge(3 * ITEM_COST)?;
            records.push(tokens.value(token, 1, &mut |bytes| driver.charge(bytes))?);
        }
        Ok(Value::object([("records", Value::array(records))]))
    }

    fn rewrite(&self, source: &Source<'_>, edit: Edit<'_>, _: &mut dyn Driver) -> Result<Rewritten, ViewError> {
        rewrite_strings(source.require_text()?, edit)
    }
}
