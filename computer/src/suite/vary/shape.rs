//! The shape of a change, by which a variant that did its task is told from one that went astray.

use super::plan::Plan;
use super::swaps::shows;
use super::tables::gather;
use deskcap_core::draft::{Input, Sort};
use deskcap_core::episode::{FILES, is_own};
use deskcap_core::paths::is_within;
use deskcap_core::roles::Role;
use deskcap_core::task::Task;
use deskcap_core::value::Value;

struct FileChange {
    path: String,
    change: &'static str,
    moved_to: Option<String>,
    values: Vec<(Sort, String)>,
    /// All that went, and all that came.
    texts: [String; 2],
}

pub struct Shape {
    files: Vec<FileChange>,
    goals: Vec<&'static str>,
    /// The goals on the answer and on the screen, as they are stored.
    ending: String,
}

fn text_of<'a>(values: impl Iterator<Item = &'a Value>) -> String {
    let mut text = String::new();
    values.for_each(|own| gather(own, &mut text));
    text
}

impl Shape {
    /// `task` was drafted from `input`.
    pub fn of(input: &Input<'_>, task: &Task) -> Self {
        let places: Vec<String> = task.goals().flat_map(|own| task.places(own)).filter(|own| !own.is_empty()).collect();
        let is_read = |path: &str| places.iter().any(|own| is_within(path, own));
        let on_files = places.iter().any(|own| !FILES.contains(&own.as_str()));
        let all = if on_files { input.contrast(is_read) } else { Vec::new() };
        let telling = all.into_iter().filter(|own| {
            own.noise.is_none() && !is_own(&own.path) && (own.role == Role::Document || is_read(&own.path))
        });
        let files = telling.map(|file| {
            let values = || file.values.iter().filter(|own| own.noise.is_none());
            let text = |is_new: bool| {
                let sides = values().filter_map(|own| if is_new { own.after.as_ref() } else { own.before.as_ref() });
                text_of(sides)
            };
            let (texts, values) =
                ([text(false), text(true)], values().map(|own| (own.change, own.pointer.clone())).collect());
            FileChange { path: file.path, change: file.change, moved_to: file.moved_to, values, texts }
        });
        let mut goals: Vec<&str> = task.goals().map(|own| own.kind.name()).collect();
        goals.sort_unstable();
        let ending = text_of(task.goals().filter(|own| own.kind.episode_file().is_some()).map(|own| &own.source));
        Self { files: files.collect(), goals, ending }
    }

    pub fn shows(&self, value: &str) -> bool {
        let texts = self.files.iter().flat_map(|own| own.texts.iter().chain([&own.path]).chain(&own.moved_to));
        texts.chain([&self.ending]).any(|own| shows(own, value))
    }

    /// Whether the result holds it, and not only what the change took away.
    pub fn leaves(&self, value: &str) -> bool {
        let texts = self.files.iter().flat_map(|own| [&own.texts[1], &own.path].into_iter().chain(&own.moved_to));
        texts.chain([&self.ending]).any(|own| shows(own, value))
    }

    /// How a variant's shape departs from this one, its original's.
    pub fn objection(&self, variant: &Self, plan: &Plan) -> Option<String> {
        let swaps = &plan.swaps;
        if self.files.len() != variant.files.len() {
            return Some(format!("it changed {} files, and the original {}", variant.files.len(), self.files.len()));
        }
        for old in &self.files {
            let (path, moved_to) = (swaps.apply(&old.path), old.moved_to.as_ref().map(|own| swaps.apply(own)));
            let is_it = |own: &&FileChange| {
                (own.path == path || own.path == plan.path(&old.path))
                    && own.change == old.change
                    && own.moved_to == moved_to
            };
            let Some(new) = variant.files.iter().find(is_it) else {
                return Some(format!("{path} was not {}", old.change));
            };
            // Whether a line counts as changed or as replaced depends on how alike its two versions are.
            let places = |values: &[(Sort, String)], sort: Sort| {
                values.iter().filter(|own| own.0 == sort || own.0 == Sort::Changed).count()
            };
            let is_placed_alike = |(old, new): (&(Sort, String), &(Sort, String))| {
                old.0 != new.0 || plan.target.is_some() || swaps.apply(&old.1) == new.1 || old.1 == new.1
            };
            let has_other_count = [Sort::Added, Sort::Removed]
                .into_iter()
                .any(|sort| places(&old.values, sort) != places(&new.values, sort));
            if has_other_count
                || old.values.len() == new.values.len() && !old.values.iter().zip(&new.values).all(is_placed_alike)
            {
                tracing::debug!(path, old = ?old.values.len(), new = ?new.values.len(), "the shapes differ");
                return Some(format!("{path} changed in other places than in the original"));
            }
            let sides = old.texts.iter().zip(&new.texts);
            let mut lost = sides
                .flat_map(|(old, new)| swaps.0.iter().filter(move |own| shows(old, &own.0) && !shows(new, &own.1)));
            if let Some((_, value)) = lost.next() {
                return Some(format!("the change of {path} lacks {value:?}"));
            }
        }
        let mut lost = swaps.0.iter().filter(|own| shows(&self.ending, &own.0) && !shows(&variant.ending, &own.1));
        let kinds =
            || format!("its goals are {}, and the original's {}", variant.goals.join(", "), self.goals.join(", "));
        lost.next().map(|own| format!("it ended without {:?}", own.1)).or((self.goals != variant.goals).then(kinds))
    }
}
