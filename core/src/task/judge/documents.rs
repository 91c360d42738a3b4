//! The checks on a document that is compared by what it shows. All those of one asset share one comparison.

use super::Subject;
use crate::likeness::likeness_of;
use crate::reader::ViewError;
use crate::reading::DOCUMENT;
use crate::task::found::{Found, Judgement, Pictures, Verdict};
use crate::task::{Asset, Assets};
use crate::value::Value;

/// A failure with pictures of what was wanted and found, if a likeness can draw them.
fn illustrated(judgement: Judgement, unlike: Option<&(String, [Value; 2])>) -> Judgement {
    let drawn = |(aspect, [wanted, found]): &(String, [Value; 2])| {
        likeness_of(aspect)?.illustrated(wanted.as_str()?, found.as_str()?)
    };
    match unlike.filter(|_| judgement.verdict == Verdict::Failed).and_then(drawn) {
        Some(pictures) => Judgement {
            found: Found::Illustrated(Box::new(judgement.found), Box::new(Pictures::new(pictures))),
            ..judgement
        },
        None => judgement,
    }
}

/// Judges the `changes`, or with none whether anything else was changed.
pub fn judge_document(
    subject: &mut Subject,
    asset: &str,
    changes: &[String],
    assets: &Assets,
) -> Result<Judgement, ViewError> {
    let Some(Asset::Document(edit)) = assets.get(asset) else { return Ok(Judgement::of(false, Found::Nothing)) };
    if subject.is_absent() {
        return Ok(Judgement::of(changes.is_empty() && edit.before.is_null(), Found::NoFile));
    }
    let outcome = match subject.comparison.take_if(|(used, _)| used == asset) {
        Some((_, outcome)) => outcome,
        None => subject.view().map(|view| edit.judge(view.get(DOCUMENT).unwrap_or(view)))?,
    };
    let (_, outcome) = subject.comparison.insert((asset.to_owned(), outcome));
    if changes.is_empty() {
        return Ok(illustrated(Judgement::unless(outcome.harm.clone(), Found::NoOtherChange), outcome.unlike.get("")));
    }
    let known: foldhash::HashSet<&String> = outcome.changes.iter().map(|change| &change.id).collect();
    let unknown =
        changes.iter().find(|id| !known.contains(id)).map(|id| format!("no change {id:?} in the asset {asset}"));
    let miss = changes.iter().find_map(|id| outcome.misses.get(id).cloned());
    Ok(illustrated(
        Judgement::unless(miss.or(unknown), Found::AsExpected),
        changes.iter().find_map(|id| outcome.unlike.get(id)),
    ))
}
