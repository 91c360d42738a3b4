//! How near to the demonstration's a picture or a sound must be.

use super::context::Context;
use crate::files::Files;
use crate::likeness::likeness_of;
use crate::office::{Change, document_of};
use crate::paths::{is_hidden, parent};
use crate::reading::Formats;
use crate::value::Value;

/// So many files of the seed are tried as wrong results.
const TRIED_FILES: usize = 24;
/// A limit needs this much room above what encoding does, and below the nearest wrong result.
const MARGIN: f64 = 1.2;

pub struct Room {
    pub limit: f64,
    /// The result differs from what was there no more than encoding it again would make it.
    pub is_saved_again: bool,
    /// The nearest wrong result, if encoding can change the right one as much.
    pub too_near: Option<String>,
}

fn gather<'a>(thing: &'a Value, aspect: &str, found: &mut Vec<&'a str>) {
    found.extend(thing.field(aspect).as_str());
    thing.members().flat_map(|own| own.1.items()).for_each(|own| gather(own, aspect, found));
}

impl Room {
    /// `None` for a change of anything else.
    pub fn new(context: Context<'_>, change: &Change) -> Option<Self> {
        let (likeness, result) = (likeness_of(&change.aspect)?, change.after.as_str()?);
        let distance = |other: &str| likeness.distance(result, other);
        let noise =
            likeness.encoded_again(result).iter().map(|own| distance(own)).fold(likeness.usual_limit() / 4.0, f64::max);
        let mut wrongs: Vec<(String, f64)> =
            likeness.spoiled(result).iter().map(|(what, own)| ((*what).to_owned(), distance(own))).collect();
        // An export of a file of the seed that was not edited first. One that is just like the result was only converted.
        let seed = &context.evidence.seed;
        let others =
            seed.paths.iter().filter(|path| change.before.is_null() && !is_hidden(path) && *path != context.path);
        let (named, rest): (Vec<_>, Vec<_>) = others.partition(|path| context.evidence.prompt.names_file(path));
        let beside = rest.into_iter().filter(|path| parent(path) == parent(context.path));
        for path in named.into_iter().chain(beside).take(TRIED_FILES) {
            let (reading, mut found) = (seed.read(path, Formats::All), Vec::new());
            reading.as_ref().and_then(document_of).into_iter().for_each(|own| gather(own, &change.aspect, &mut found));
            wrongs.extend(
                found
                    .into_iter()
                    .map(distance)
                    .filter(|own| *own > (noise * MARGIN).min(likeness.usual_limit() / 2.0))
                    .map(|own| (format!("{path} as it is"), own)),
            );
        }
        let undone = change.before.as_str().map(distance);
        wrongs.extend(undone.map(|own| ("the file as it was".to_owned(), own)));
        let (what, nearest) = wrongs.into_iter().min_by(|one, other| one.1.total_cmp(&other.1)).unwrap_or_default();
        let nearest = if nearest.is_finite() && !what.is_empty() { nearest } else { 2.0 * likeness.usual_limit() };
        // Another interpolation moves a result more than encoding does, and cannot be derived from a signature.
        let limit = (noise.max(0.4 * likeness.usual_limit()) * nearest).sqrt().min(nearest / MARGIN);
        Some(Self {
            limit: (limit * 10.0).floor() / 10.0,
            is_saved_again: undone.is_some_and(|own| own <= noise),
            too_near: (limit < noise * MARGIN).then_some(what),
        })
    }
}
