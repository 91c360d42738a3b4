//! The preferences of a Mozilla profile, as `prefs.js` and `user.js` hold them: one call on each line.

use crate::limits::{PAIR_COST, text_cost};
use deskcap_core::nature::Natures;
use deskcap_core::reader::{Claim, Descriptor, Driver, Reader, Source, ViewError};
use deskcap_core::reading::TEXT;
use deskcap_core::value::Value;

const CALL: &str = "user_pref(";

struct MozillaPrefs;
deskcap_core::register_reader!(MozillaPrefs);

fn statements(text: &str) -> impl Iterator<Item = &str> {
    let is_comment = |line: &str| ["//", "/*", "*", "#"].iter().any(|mark| line.starts_with(mark));
    super::lines(text).map(str::trim).filter(move |line| !line.is_empty() && !is_comment(line))
}

/// The name and the value, which are written as JSON writes them.
fn preference(line: &str) -> Option<(String, Value)> {
    let arguments = line.strip_prefix(CALL)?.rsplit_once(");")?.0;
    match super::json::parse(format!("[{arguments}]").as_bytes()).ok()?.items() {
        [Value::String(name), value] if !value.is_container() => Some((name.to_string(), value.clone())),
        _ => None,
    }
}

impl Reader for MozillaPrefs {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("mozilla_prefs", "The preferences of a Firefox or Thunderbird profile").refines(TEXT)
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        let first = statements(source.text.unwrap_or_default()).next();
        if first.is_some_and(|line| line.starts_with(CALL)) { Claim::Certain } else { Claim::No }
    }

    fn natures(&self) -> Natures {
        Natures::UNKNOWN.settings()
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let (mut preferences, mut others) = (Vec::new(), Vec::new());
        for line in statements(source.require_text()?) {
            driver.charge(3 * PAIR_COST + text_cost(line))?;
            match preference(line) {
                Some(pair) => preferences.push(pair),
                None => others.push(line),
            }
        }
        Ok(Value::object([("preferences", Value::object(preferences)), ("other_lines", Value::array(others))]))
    }
}
