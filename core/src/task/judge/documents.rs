//! The checks on an office document. All those of one asset share one comparison.

use super::Subject;
use crate::reader::ViewError;
use crate::reading::DOCUMENT;
use crate::task::found::{Found, Judgement};
use crate::task::{Asset, Assets};
use crate::value::Value;

impl Subject {
    /// Judges the `changes`, or with none whether anything else was changed.
    pub fn judge_document(&mut self, asset: &str, changes: &[String], assets: &Assets) -> Result<Judgement, ViewError> {
        let Some(Asset::Document(edit)) = assets.get(asset) else { return Ok(Judgement::of(false, Found::Nothing)) };
        if self.is_absent() {
            return Ok(Judgement::of(changes.is_empty() && edit.before.is_null(), Found::NoFile));
        }
        let outcome = match self.comparison.take_if(|(used, _)| used == asset) {
            Some((_, outcome)) => outcome,
            None => edit.judge(self.view()?.get(DOCUMENT).unwrap_or(&Value::Null)),
        };
        let (_, outcome) = self.comparison.insert((asset.to_owned(), outcome));
        if changes.is_empty() {
            return Ok(Judgement::unless(outcome.harm.clone(), Found::NoOtherChange));
        }
        let known: foldhash::HashSet<&String> = outcome.changes.iter().map(|change| &change.id).collect();
        let unknown =
            changes.iter().find(|id| !known.contains(id)).map(|id| format!("no change {id:?} in the asset {asset}"));
        let miss = changes.iter().find_map(|id| outcome.misses.get(id).cloned());
        Ok(Judgement::unless(miss.or(unknown), Found::AsExpected))
    }
}
