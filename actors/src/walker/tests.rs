//! Whatever happens to the files, a table that watches says the same as one that walks.

use super::table::{Coverage, Extent, Table};
use super::{Differences, watcher};
use crate::{Interrupt, Stage};
use deskcap_core::capture::Method;
use deskcap_core::paths::to_text;
use rustix::thread::{CapabilitySet, capabilities, set_capabilities};
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

/// A home with a content root and an excluded folder, and two tables of it.
struct Twins {
    watching: Table,
    walking: Table,
    home: PathBuf,
    outside: PathBuf,
    _folder: tempfile::TempDir,
}

fn table(home: &Path, max_watches: Option<usize>) -> (Table, Coverage) {
    let (content_roots, excluded) = (&[to_text(home.join("a/kept"))], &[to_text(home.join("b/left-out"))]);
    let extent = Extent { content_roots, home: &to_text(home), excluded, max_entries: 100_000, max_watches };
    let mut table = Table::new(&extent, |_, _| Stage::default()).unwrap();
    let (coverage, _) = table.baseline(&Interrupt::default());
    (table, coverage)
}

/// All that a checkpoint would record, one fact to a line.
fn facts((coverage, differences): &(Coverage, Differences)) -> Vec<String> {
    let changes = differences.changes.iter().map(|c| format!("{} {:?} {:?} {:?}", c.path, c.kind, c.before, c.after));
    let mut lines: Vec<String> = changes.chain(coverage.unreadable.iter().map(|gap| format!("gap {gap}"))).collect();
    lines.sort();
    lines.push(format!("{} paths, {} unconfirmed", coverage.path_count, differences.unconfirmed));
    lines
}

impl Twins {
    fn new(max_watches: usize) -> Self {
        // Memory, where there is any, so that thousands of operations do not wait for a disk.
        let folder = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
        Self::within(folder, max_watches)
    }

    fn within(folder: tempfile::TempDir, max_watches: usize) -> Self {
        let [home, outside] = ["home", "outside"].map(|name| folder.path().canonicalize().unwrap().join(name));
        for path in [home.join("a/kept"), home.join("b/left-out"), home.join("c/a"), outside.clone()] {
            fs::create_dir_all(path).unwrap();
        }
        let [watching, walking] = [Some(max_watches), None].map(|watches| table(&home, watches).0);
        Self { watching, walking, home, outside, _folder: folder }
    }

    /// What the watching table finds, once the other has agreed.
    #[track_caller]
    fn checkpoint(&mut self, story: &str) -> (Coverage, Differences) {
        let (watched, walked) = (self.watching.update(&[]), self.walking.update(&[]));
        assert_eq!(facts(&watched), facts(&walked), "{story}");
        watched
    }
}

/// Opens every folder again, so that the temporary one can be removed.
impl Drop for Twins {
    fn drop(&mut self) {
        // If this fails, so does the removal of the folder, which is only untidy.
        let _ = std::process::Command::new("chmod").args(["-R", "u+rwx"]).arg(&self.home).arg(&self.outside).status();
    }
}

/// SplitMix64, so that a seed means the same on every machine.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e3779b97f4a7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58476d1ce4e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d049bb133111eb);
        (mixed ^ (mixed >> 31)) as usize % bound
    }

    /// One of few paths, so that operations meet.
    fn path(&mut self, base: &Path) -> PathBuf {
        const NAMES: [&str; 8] = ["a", "a", "b", "b", "c", "kept", "left-out", "new\nline"];
        (0..=self.below(3)).fold(base.to_owned(), |path, _| path.join(NAMES[self.below(NAMES.len())]))
    }
}

/// Tries one operation, which the state of the tree may well forbid, and describes it.
fn operate(random: &mut Random, Twins { home, outside, .. }: &Twins, open: &mut Vec<File>) -> String {
    let (path, other, away) = (random.path(home), random.path(home), outside.join(random.below(3).to_string()));
    let text = "x".repeat(random.below(4));
    let (name, result): (&str, io::Result<()>) = match random.below(20) {
        0..=3 => ("write", fs::write(&path, text)),
        4..=6 => ("make folders", fs::create_dir_all(&path)),
        7 => ("remove", fs::remove_file(&path).or_else(|_| fs::remove_dir(&path))),
        8 => ("remove the tree", fs::remove_dir_all(&path)),
        9 | 10 => ("rename", fs::rename(&path, &other)),
        11 => ("move out", fs::rename(&path, &away)),
        12 => ("move in", fs::rename(&away, &path)),
        13 => ("grow outside", fs::create_dir_all(random.path(&away))),
        14 => ("link", symlink("nowhere/at/all", &path)),
        15 => (
            "chmod",
            fs::set_permissions(&path, Permissions::from_mode([0, 0o400, 0o100, 0o700, 0o755][random.below(5)])),
        ),
        16 => ("backdate", File::open(&path).and_then(|file| file.set_modified(std::time::UNIX_EPOCH))),
        17 => ("open", File::options().append(true).open(&path).map(|file| open.push(file))),
        18 => ("write to open files", open.iter_mut().try_for_each(|file| file.write_all(b"more"))),
        _ => {
            use rustix::fs::{CWD, RenameFlags, renameat_with};
            ("exchange", renameat_with(CWD, &path, CWD, &other, RenameFlags::EXCHANGE).map_err(Into::into))
        }
    };
    format!("{name} {path:?} {other:?} {away:?}: {result:?}\n")
}

#[test]
fn random_operations_give_the_same_changes_with_the_watcher_as_with_a_walk() {
    // Permissions bind root too without these, here and in the threads that are started from here.
    let mut own = capabilities(None).unwrap();
    own.effective -= CapabilitySet::DAC_OVERRIDE | CapabilitySet::DAC_READ_SEARCH;
    set_capabilities(None, own).unwrap();
    let (mut changes, mut gaps, mut watched) = (0, 0, 0);
    for seed in 0..200 {
        let mut twins =
            if seed % 4 == 0 { Twins::within(tempfile::tempdir().unwrap(), 1000) } else { Twins::new(1000) };
        let (mut random, mut story, mut open) = (Random(seed), format!("seed {seed}\n"), Vec::new());
        for _ in 0..20 {
            for _ in 0..random.below(25) {
                story += &operate(&mut random, &twins, &mut open);
            }
            let (coverage, differences) = twins.checkpoint(&story);
            (changes, gaps) = (changes + differences.changes.len(), gaps + coverage.unreadable.len());
            watched += usize::from(coverage.method == Method::Watch);
            story += "checkpoint\n";
        }
    }
    assert!(watched == 4000 && changes > 10_000 && gaps > 100, "{watched} watched, {changes} changes, {gaps} gaps");
}

#[test]
fn a_change_through_one_hard_link_is_seen_at_the_others() {
    let mut twins = Twins::new(1000);
    let [first, second, kept] = ["c/a/first", "b/second", "a/kept/third"].map(|name| twins.home.join(name));
    let steps: [(&dyn Fn() -> io::Result<()>, usize); 7] = [
        (&|| fs::write(&first, "1"), 1),
        (&|| fs::hard_link(&first, &second), 2),
        (&|| fs::write(&second, "22"), 2),
        (&|| fs::write(&second, "333").and_then(|()| fs::remove_file(&second)), 2),
        (&|| fs::hard_link(&first, &kept), 2),
        (&|| fs::write(&kept, "4444"), 2),
        (&|| fs::remove_file(&kept), 2),
    ];
    for (at, (step, changes)) in steps.into_iter().enumerate() {
        step().unwrap();
        assert_eq!(twins.checkpoint(&format!("step {at}")).1.changes.len(), changes);
    }
}

#[test]
fn an_overflow_of_the_queue_is_one_walk_and_then_it_watches_again() {
    let mut twins = Twins::new(1000);
    let queue: usize = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap().trim().parse().unwrap();
    // The kernel merges an event only with the one just before.
    let mut files = ["one", "two"].map(|name| File::create(twins.home.join(name)).unwrap());
    twins.watching.watcher.as_ref().unwrap().stalled(|| {
        (0..=queue).for_each(|n| files[n % 2].write_all(b"x").unwrap());
        fs::create_dir(twins.home.join("unheard")).unwrap();
    });
    let (coverage, differences) = twins.checkpoint("overflow");
    assert_eq!((coverage.method, coverage.walk_reason), (Method::Walk, Some(watcher::OVERFLOW)));
    assert_eq!(differences.changes.len(), 3);
    fs::write(twins.home.join("unheard/heard"), "").unwrap();
    assert_eq!(twins.checkpoint("afterwards").0.method, Method::Watch);
}

#[test]
fn short_lived_names_cannot_pile_up_between_checkpoints() {
    let mut twins = Twins::new(1000);
    for path in (0..=watcher::MAX_DIRTY).map(|n| twins.home.join(n.to_string())) {
        symlink("brief", &path).and_then(|()| fs::remove_file(&path)).unwrap();
    }
    assert_eq!(twins.checkpoint("churn").0.walk_reason, Some(watcher::OVERFLOW));
}

#[test]
fn past_the_watch_limit_it_walks_and_gives_the_watches_back() {
    let mut twins = Twins::new(8);
    fs::create_dir_all(twins.home.join("1/2/3/4/5/6")).unwrap();
    twins.checkpoint("the folders are found, and some not watched");
    fs::write(twins.home.join("1/2/3/4/5/6/file"), "").unwrap();
    let (coverage, differences) = twins.checkpoint("past the limit");
    assert_eq!((coverage.walk_reason, differences.changes.len()), (Some(watcher::WATCH_LIMIT), 1));
    assert!(twins.watching.watcher.is_err());
}

#[test]
fn a_folder_that_moves_out_of_the_home_is_no_longer_watched() {
    let mut twins = Twins::new(1000);
    let watches = |twins: &Twins| twins.watching.watcher.as_ref().unwrap().watch_count();
    assert_eq!(watches(&twins), 5);
    fs::rename(twins.home.join("c"), twins.outside.join("c")).unwrap();
    twins.checkpoint("moved out");
    assert_eq!(watches(&twins), 3);
}

#[test]
fn a_file_system_that_changes_behind_the_kernel_is_walked() {
    let (_, coverage) = table(Path::new("/proc/sys/fs/inotify"), Some(1000));
    assert_eq!(coverage.walk_reason, Some(watcher::FILE_SYSTEM));
}
