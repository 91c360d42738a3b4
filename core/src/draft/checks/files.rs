//! The goals of files that were moved, copied or deleted, and the guard of all that are held by their bytes.

use super::parts::whole_file;
use super::written::{Thing, Written};
use crate::draft::changes::{BULK, Happened};
use crate::draft::choices::{FilePlan, Plan};
use crate::draft::evidence::{Evidence, State};
use crate::draft::meaning::{File, Meaning, others_like};
use crate::draft::rules::Class;
use crate::files::folders_above;
use crate::paths::{self, file_name, parent};
use crate::task::kinds::*;
use crate::task::{Asset, Check, Target};
use crate::text::{counted, list_some};
use std::collections::{BTreeMap, BTreeSet};

/// A longer list that two checks share becomes an asset.
const LONGEST_REPEATED_LIST: usize = 8;

/// Files of one folder that the same thing happened to.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Group<'a> {
    Moved {
        from: &'a str,
        to: &'a str,
    },
    /// Each is a thing by itself, unless there are many.
    Renamed {
        from: &'a str,
        to: &'a str,
    },
    Made {
        folder: &'a str,
    },
    Deleted {
        folder: &'a str,
        trashed: Option<bool>,
    },
}

#[derive(Default)]
pub struct FileWriter<'a> {
    groups: BTreeMap<Group<'a>, Vec<&'a File>>,
    kept: Vec<&'a File>,
    sets: Vec<KeptFiles>,
}

fn listing(files: &[&File]) -> Listing {
    Listing(
        files
            .iter()
            .filter_map(|file| Some((file_name(&file.change.path).to_owned(), file.change.digest.clone()?)))
            .collect(),
    )
}

fn names(files: &[&File]) -> String {
    match files.len() {
        ..=4 => list_some(files.iter().map(|file| file_name(&file.change.path))),
        count => counted(count, "file"),
    }
}

fn shown(folder: &str) -> &str {
    if folder.is_empty() { "the home" } else { folder }
}

fn new_names(files: &[&File]) -> BTreeMap<String, HomePath> {
    let renamed = |file: &&File| match &file.change.happened {
        Happened::MovedTo(new) if file_name(new) != file_name(&file.change.path) => {
            Some((file_name(&file.change.path).to_owned(), HomePath(file_name(new).to_owned())))
        }
        _ => None,
    };
    files.iter().filter_map(renamed).collect()
}

impl<'a> FileWriter<'a> {
    pub fn add_goal(&mut self, file: &'a File, plan: &FilePlan, written: &mut Written) {
        let (path, folder) = (&file.change.path, parent(&file.change.path));
        let group = match &file.change.happened {
            Happened::Deleted if file.change.digest.is_none() => {
                let thing = whole_file(path, format!("delete {path}"));
                return written.goal(&thing, "file is gone", Check::new(file.target.clone(), None, Kind::FileAbsent));
            }
            _ if file.change.digest.is_none() => return,
            Happened::MovedTo(new) if file_name(new) == file_name(path) => {
                Group::Moved { from: folder, to: parent(new) }
            }
            Happened::MovedTo(new) => Group::Renamed { from: folder, to: parent(new) },
            Happened::Deleted | Happened::Trashed => Group::Deleted { folder, trashed: plan.trashed },
            _ => Group::Made { folder },
        };
        self.groups.entry(group).or_default().push(file);
    }

    /// Guards a file by its bytes.
    pub fn keep(&mut self, file: &'a File) {
        self.kept.push(file);
    }

    fn write_group(&mut self, group: &Group<'_>, files: &[&File], written: &mut Written) {
        let (listed, first) = (names(files), &files[0].change.path);
        let list = match listing(files) {
            short if short.0.len() <= LONGEST_REPEATED_LIST => FileList::Listed(short),
            long => FileList::Asset(written.asset(&format!("files of {}", parent(first)), Asset::Files(long))),
        };
        let kept = |folder: &str, optional| KeptFiles {
            folder: FolderPath::new(folder),
            files: list.clone(),
            to: None,
            renamed: BTreeMap::new(),
            optional,
        };
        let (folder, description, kind, set) = match *group {
            Group::Moved { from, to } | Group::Renamed { from, to } => {
                let (renamed, moved_to) = (new_names(files), (from != to).then(|| FolderPath::new(to)));
                let description = match renamed.values().next() {
                    Some(name) if files.len() == 1 => {
                        format!("rename {listed} to {}", paths::join(if from == to { "" } else { to }, name))
                    }
                    Some(_) => format!("rename {listed} of {}", shown(from)),
                    None => format!("move {listed} to {}", shown(to)),
                };
                let set = KeptFiles { to: moved_to.clone(), renamed: renamed.clone(), ..kept(from, false) };
                (from, description, Kind::FilesMoved(FilesMoved { files: list.clone(), to: moved_to, renamed }), set)
            }
            Group::Made { folder } => {
                let verb = if matches!(files[0].change.happened, Happened::CopiedFrom(_)) { "copy" } else { "put" };
                (
                    folder,
                    format!("{verb} {listed} into {}", shown(folder)),
                    Kind::FilesPresent(FilesPresent { files: list.clone() }),
                    kept(folder, true),
                )
            }
            Group::Deleted { folder, trashed } => (
                folder,
                format!("delete {listed} from {}", shown(folder)),
                Kind::FilesDeleted(FilesDeleted { files: list.clone(), trashed }),
                kept(folder, true),
            ),
        };
        let thing = match group {
            Group::Deleted { .. } if files.len() == 1 => whole_file(first, description),
            _ => Thing { key: format!("files {first}"), description },
        };
        written.goal(&thing, &thing.description, Check::new(Target::folder(folder), None, kind));
        self.sets.push(set);
    }

    pub fn write(mut self, evidence: &Evidence<'_>, meaning: &Meaning, plan: &Plan, written: &mut Written) {
        let groups = std::mem::take(&mut self.groups);
        for (group, files) in &groups {
            let size = if matches!(group, Group::Renamed { .. }) && files.len() <= BULK { 1 } else { files.len() };
            files.chunks(size).for_each(|files| self.write_group(group, files, written));
        }
        for (folders, kind, verb) in
            [(&plan.folders_made, Kind::FolderPresent, "make"), (&plan.folders_removed, Kind::FolderAbsent, "remove")]
        {
            for folder in folders {
                // A folder that goes with its files is no thing by itself.
                let inside = groups
                    .values()
                    .flatten()
                    .map(|file| &file.change.path)
                    .find(|path| matches!(kind, Kind::FolderAbsent) && paths::is_within(path, folder));
                let key = inside.map_or_else(|| format!("folder {folder}"), |first| format!("files {first}"));
                let thing = Thing { key, description: format!("{verb} the folder {folder}") };
                written.goal(&thing, &thing.description, Check::new(Target::folder(folder), None, kind.clone()));
            }
        }
        for files in self.kept.chunk_by(|a, b| parent(&a.change.path) == parent(&b.change.path)) {
            let folder = FolderPath::new(parent(&files[0].change.path));
            self.sets.push(KeptFiles {
                folder,
                files: FileList::Listed(listing(files)),
                to: None,
                renamed: BTreeMap::new(),
                optional: false,
            });
        }
        let touched = groups.values().flatten().flat_map(|file| match &file.change.happened {
            Happened::MovedTo(new) => vec![&file.change.path, new],
            _ => vec![&file.change.path],
        });
        let touched: Vec<&String> = touched.chain(&plan.unnamed).filter(|_| plan.forbids_other_files).collect();
        // The home itself is no task's to watch, so there only the files of the same type are.
        let loose = touched.iter().filter(|path| parent(path).is_empty()).filter_map(|path| paths::extension(path));
        for extension in loose.collect::<BTreeSet<_>>() {
            let known = evidence.seed.paths.union(&evidence.end.paths);
            let like = others_like(&format!("*.{extension}"), known);
            written.guard("no other file", Check::new(like, None, Kind::FileAbsent));
        }
        let tops: BTreeSet<&str> = touched.iter().filter_map(|path| paths::ancestors(path).next()).collect();
        let listed: foldhash::HashSet<&String> = groups
            .values()
            .flatten()
            .chain(&self.kept)
            .filter(|file| file.change.digest.is_some())
            .map(|file| &file.change.path)
            .collect();
        let except = allowed_files(evidence, meaning, plan)
            .filter(|path| !listed.contains(path) && tops.iter().any(|top| paths::is_within(path, top)));
        let except: BTreeSet<String> = except.collect();
        let is_watched = |path: &&String| !paths::is_hidden(path) && tops.iter().any(|top| paths::is_within(path, top));
        let [before, after] = [&evidence.seed, &evidence.end].map(State::known_folders);
        let only_folders = (!tops.is_empty()).then(|| before.union(after).filter(is_watched).cloned().collect());
        let filled = folders_above(evidence.seed.paths.iter());
        let kept_folders = before.intersection(after).filter(is_watched).filter(|path| !filled.contains(*path));
        let kept_folders = kept_folders.map(|path| FolderPath::new(path)).collect();
        if !self.sets.is_empty() || !tops.is_empty() {
            let own = FilesIntact {
                only_folders,
                kept_folders,
                sets: self.sets,
                nothing_else_in: tops.into_iter().map(FolderPath::new).collect(),
                others: except.into_iter().collect(),
            };
            written.guard("other files", Check::new(Target::folder(""), None, Kind::FilesIntact(own)));
        }
    }
}

/// The visible files that some right state has, and the patterns of those that an application names as it goes.
fn allowed_files(evidence: &Evidence<'_>, meaning: &Meaning, plan: &Plan) -> impl Iterator<Item = String> {
    let own = meaning.files().zip(&plan.files).flat_map(|((file, _), plan)| {
        let path = &file.change.path;
        let is_edited = file.content.is_some() && file.class.answer == Class::Document;
        let sidecars = ["~*", ".*", "#"].into_iter().filter(move |_| is_edited).map(move |end| format!("{path}{end}"));
        let pattern = matches!(plan.target, Target::Pattern { .. }).then(|| plan.target.spelling().replace("**/", ""));
        let messages = file.change.is_maildir.then(|| format!("{path}/*"));
        [path.clone()].into_iter().chain(sidecars).chain(pattern).chain(messages)
    });
    let is_known = |path: &&String| evidence.seed.paths.contains(*path) || evidence.end.paths.contains(*path);
    let is_copy = |path: &&String| crate::transient::is_backup(path) || crate::files::companion_owner(path).is_some();
    let others =
        evidence.other_ends.iter().flat_map(|other| &other.paths).filter(move |path| !is_known(path) && is_copy(path));
    let companions =
        evidence.seed.paths.union(&evidence.end.paths).filter(|path| crate::files::companion_owner(path).is_some());
    let logs = meaning
        .files()
        .filter(|(file, _)| file.content.as_deref().is_some_and(|own| own.versions.format == "sqlite"))
        .map(|(file, _)| format!("{}-*", file.change.path));
    own.chain(others.chain(companions).cloned()).chain(logs).filter(|path| !paths::is_hidden(path))
}
