//! The text of the user's files in the seed. A value that stands there was looked up or copied, and not made up.

use super::state::State;
use crate::files::Files;
use crate::paths;
use crate::roles::is_shared_place;
use crate::transient::is_backup;
use crate::value::Value;

const SEARCHED_FILES: usize = 500;
const SEARCHED_BYTES: usize = 32 << 20;

pub struct Lookups(Vec<(String, String)>);

fn gather(value: &Value, text: &mut String) {
    if let Some(own) = value.spelling() {
        text.extend([own, "\n"]);
    }
    value.members().map(|(_, member)| member).chain(value.items()).for_each(|inner| gather(inner, text));
}

impl Lookups {
    pub fn new(seed: &State<'_>) -> Self {
        // The visible files come first, and then the records that applications keep.
        let (hidden, visible): (Vec<&String>, Vec<&String>) =
            seed.paths.iter().partition(|path| paths::is_hidden(path));
        let hidden = hidden.into_iter().filter(|path| !is_shared_place(path) && !is_backup(path));
        let (mut texts, mut room) = (Vec::new(), SEARCHED_BYTES);
        for path in visible.into_iter().chain(hidden).take(SEARCHED_FILES) {
            let Some(bytes) = seed.bytes(path).ok().flatten().filter(|bytes| bytes.len() <= room) else { continue };
            room -= bytes.len();
            let is_plain = |text: &String| !text.contains('\0') && !text.starts_with("From ");
            let text = String::from_utf8(bytes).ok().filter(is_plain).unwrap_or_else(|| {
                let (reading, mut text) = (seed.read_once(path).unwrap_or_default(), String::new());
                reading.document().or(reading.view.as_ref()).into_iter().for_each(|view| gather(view, &mut text));
                text
            });
            texts.push((path.clone(), text));
        }
        Self(texts)
    }

    /// The files that hold `value`. A date and its time of day may stand apart.
    pub fn holders<'a>(&'a self, value: &'a str) -> impl Iterator<Item = &'a str> {
        let value = value.trim();
        let day_and_time = value.get(..10).zip(value.get(11..19)).filter(|(_, time)| time.matches(':').count() == 2);
        let holds = move |text: &str| {
            crate::text::contains_whole(text, value, |c| c.is_ascii_alphanumeric())
                || day_and_time.is_some_and(|(day, time)| text.contains(time) && text.contains(day))
        };
        self.0.iter().filter(move |(_, text)| holds(text)).map(|(path, _)| path.as_str())
    }
}
