//! What a check of a picture or a sound wants, shown beside something that it refuses.

use super::check::Check;
use super::found::Pictures;
use super::{Asset, Task};
use crate::likeness::likeness_of;
use crate::office::Change;

#[derive(Clone, serde::Serialize)]
pub struct Illustration {
    /// What stands in for the found picture, such as "the file as it was".
    pub refused: &'static str,
    #[serde(flatten)]
    pub pictures: Pictures,
}

fn of_change(change: &Change) -> Option<Illustration> {
    let (likeness, wanted) = (likeness_of(&change.aspect)?, change.after.as_str()?);
    let undone = change.before.as_str().map(|own| ("the file as it was", own.to_owned()));
    let (refused, found) = undone.or_else(|| likeness.spoiled(wanted).into_iter().next())?;
    Some(Illustration { refused, pictures: Pictures::new(likeness.illustrated(wanted, &found)?) })
}

impl Illustration {
    pub fn of(task: &Task, check: &Check) -> Option<Self> {
        let (asset, asked) = check.kind.document_edit()?;
        let is_shown = crate::reader::reader_named(check.format.as_deref()?)?.natures().is_shown();
        let Asset::Document(edit) = task.assets.get(asset).filter(|_| is_shown)? else { return None };
        edit.judge(&edit.after).changes.iter().filter(|change| asked.contains(&change.id)).find_map(of_change)
    }
}
