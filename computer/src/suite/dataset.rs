//! A suite as one Harbor dataset. Its tasks share the binary and their common files through hard links.

use super::store::Store;
use super::{Dice, Entry, Suite};
use crate::authoring::prove::{self, Proof};
use crate::parallel::{cores, side_by_side};
use crate::{Bundle, Call};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::join;
use deskcap_core::text::slug;
use deskcap_exporters::image::Recipe;
use deskcap_exporters::{BundleFile, HarborTask, Reward, demonstration_files};
use deskcap_readers::files::Folder;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

pub struct Exporting<'a> {
    pub base_image: Option<&'a str>,
    pub reward: Reward,
    /// The share of the tasks that is for testing.
    pub split: Option<f64>,
    pub random_seed: u64,
}

#[derive(Serialize)]
pub struct Dataset {
    /// Their folders, from the dataset's.
    pub tasks: Vec<String>,
    /// Those among them that have no proof.
    pub unproven: Vec<String>,
    /// The tasks whose proofs failed.
    pub left_out: Vec<String>,
}

/// Whether each task is for testing. Those that share a demonstration, even through a chain, are on one side.
fn split(origins: &[&[String]], share: f64, random_seed: u64) -> Option<Vec<bool>> {
    let mut leaders: BTreeMap<&str, &str> = BTreeMap::new();
    fn leader<'a>(leaders: &BTreeMap<&'a str, &'a str>, own: &'a str) -> &'a str {
        std::iter::successors(Some(own), |own| leaders.get(own).copied()).last().unwrap_or(own)
    }
    for pair in origins.iter().flat_map(|own| own.windows(2)) {
        let [one, other] = [0, 1].map(|at| leader(&leaders, &pair[at]));
        leaders.extend((one != other).then(|| (one.max(other), one.min(other))));
    }
    let families: Vec<&str> =
        origins.iter().map(|own| leader(&leaders, own.first().map_or("", String::as_str))).collect();
    let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
    families.iter().for_each(|own| *sizes.entry(own).or_default() += 1);
    let (mut sizes, mut tested, mut count) = (Vec::from_iter(sizes), BTreeSet::new(), 0);
    Dice::new(random_seed, "split").shuffle(&mut sizes);
    for (family, size) in sizes.iter().skip(1) {
        if tested.is_empty() || (count + size / 2) as f64 <= share * origins.len() as f64 - 0.5 {
            tested.insert(family);
            count += size;
        }
    }
    (count > 0).then(|| families.iter().map(|own| tested.contains(own)).collect())
}

fn write(entry: &Entry, place: &str, store: &Store, how: &Exporting<'_>) -> Result<()> {
    let (bundle, staged) = (Bundle::without_seed(&entry.folder)?, store.stage()?);
    let (manifest, task) = (&bundle.manifest, bundle.task(Some(&entry.task))?);
    let recipe = Recipe::of_bundle(manifest, &Folder::open(&bundle.folder)?, how.base_image)?;
    let recording = (entry.steps > 0).then(|| bundle.recording(&task.name)).transpose()?;
    let solution = recording.as_ref().map(|own| &own.demonstration);
    let (files, twins) = HarborTask { manifest, recipe: &recipe, task, solution, reward: how.reward }.render()?;
    let shown = recording.iter().map(|own| demonstration_files(task, own)).collect::<Result<Vec<_>>>()?;
    let shown = shown.into_iter().flatten().map(|own| BundleFile { path: join("solution", &own.path), ..own });
    files.into_iter().chain(shown).try_for_each(|file| staged.write(&file))?;
    twins.iter().try_for_each(|own| staged.share_from(&bundle.folder, &own.original, &own.path))?;
    if let Some(mut proof) = Proof::read(&bundle.folder)?.filter(|_| entry.proof.is_some()) {
        proof.tasks.retain(|own| own.task == task.name);
        staged.write_json(prove::FILE, &Proof::of(&bundle, proof.tasks))?;
    }
    staged.publish(place).map(drop)
}

impl Suite {
    /// `out` must be new or empty.
    pub fn export(&self, out: &Path, how: &Exporting<'_>, call: &Call) -> Result<Dataset> {
        self.entry(None)?;
        let (failed, entries): (Vec<&Entry>, Vec<&Entry>) =
            self.entries.iter().partition(|own| own.proof.as_deref() == Some("failed"));
        let alone = || {
            Error::new(
                Code::Usage,
                "all the tasks come from one demonstration, or are chained to it, so there is nothing to split",
                "Add tasks of another demonstration, or leave out --split.",
            )
        };
        let origins: Vec<&[String]> = entries.iter().map(|own| &own.made_from[..]).collect();
        let sides = how.split.map(|share| split(&origins, share, how.random_seed).ok_or_else(alone)).transpose()?;
        let mut taken = HashSet::new();
        let place = |(at, entry): (usize, &&Entry)| {
            let name = slug(&entry.name, 120);
            let name = if taken.insert(name.clone()) { name } else { format!("{name}--{at}") };
            (at, join(sides.as_ref().map_or("", |own| if own[at] { "test" } else { "train" }), &name))
        };
        let places: Vec<(usize, String)> = entries.iter().enumerate().map(place).collect();
        deskcap_actors::vacant(out)?;
        let store = Store::open(out)?;
        side_by_side(&places, cores(), |(at, place)| {
            call.proceed().and_then(|()| write(entries[*at], place, &store, how))
        })?;
        store.close()?;
        let unproven =
            places.iter().filter(|own| !entries[own.0].proof.as_ref().is_some_and(|own| own.starts_with("proven")));
        Ok(Dataset {
            unproven: unproven.map(|own| own.1.clone()).collect(),
            tasks: places.into_iter().map(|own| own.1).collect(),
            left_out: failed.iter().map(|own| own.name.clone()).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_split_parts_no_demonstration_from_its_variants_or_its_chains() {
        let origins = ["a", "a", "b", "c", "b c", "d", "d", "e", "c f", "f"]
            .map(|own| Vec::from_iter(own.split(' ').map(String::from)));
        let origins: Vec<&[String]> = origins.iter().map(Vec::as_slice).collect();
        for seed in 0..20 {
            let sides = split(&origins, 0.3, seed).unwrap();
            assert!(sides.contains(&true) && sides.contains(&false));
            assert!(
                sides[0] == sides[1] && sides[5] == sides[6] && [3, 4, 8, 9].iter().all(|at| sides[*at] == sides[2])
            );
        }
        assert_eq!(split(&origins[2..5], 0.5, 0), None);
    }
}
