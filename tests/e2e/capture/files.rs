//! What the checkpoints say about files.

use super::*;
use crate::support::{tool, write};
use ChangeKind::{Created, Deleted, Modified, TypeChanged};
use deskcap_core::capture::{FileType, Omission};
use std::fs::{self, File, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};

#[test]
fn odd_names_fifos_sockets_and_link_loops_are_recorded_and_not_opened() {
    let desktop = Desktop::start();
    let folder = desktop.home.join(".config/pen");
    let odd = write(folder.join(OsStr::from_bytes(b"caf\xe9\nx")), "one");
    let mut capturing = capture_script(&desktop, IDLE, &[&"--argument", &odd]);
    write(&odd, "two");
    tool(desktop.command("mkfifo").arg(folder.join("fifo")));
    let _socket = std::os::unix::net::UnixListener::bind(folder.join("socket")).unwrap();
    symlink("loop", folder.join("loop")).unwrap();
    symlink("..", folder.join("up")).unwrap();
    let capture = record(&capturing.stop());
    let stop = at(&capture, "stop");
    let found: Vec<_> =
        stop.changes.iter().map(|c| (paths::file_name(&c.path), c.after.as_ref().unwrap().file_type)).collect();
    use FileType::{File, Other, Symlink};
    assert_eq!(found, [("caf\0e9\nx", File), ("fifo", Other), ("loop", Symlink), ("socket", Other), ("up", Symlink)]);
    assert!(stop.changes.iter().all(|change| change.in_state_directory));
    assert_eq!(kept(&capturing, at(&capture, "baseline"), &odd).unwrap(), "one");
    assert_eq!(
        (kept(&capturing, stop, &odd).unwrap().as_str(), stop.retained.len(), stop.omitted.len()),
        ("two", 1, 0)
    );
}

#[test]
fn every_way_of_changing_a_file_is_seen() {
    let desktop = Desktop::start();
    let home = |name: &str| desktop.home.join(name);
    for name in ["d/disguised", "d/renamed", "d/untouched", "gone/inner", "kind/inner", "left-out/file", "mode"] {
        write(home(name), "old");
    }
    write(desktop.root.join("outside/deep/file"), "moved");
    let mut capturing = capture_script(&desktop, IDLE, &[&"--state-path", &"d", &"--exclude", &"left-out"]);
    let modified = home("d/disguised").metadata().unwrap().modified().unwrap();
    File::open(write(home("d/disguised"), "new")).unwrap().set_modified(modified).unwrap();
    fs::rename(write(home("d/temporary"), "new"), home("d/renamed")).unwrap();
    fs::rename(desktop.root.join("outside"), home("moved")).unwrap();
    fs::remove_dir_all(home("gone")).unwrap();
    fs::remove_dir_all(home("kind")).unwrap();
    write(home("kind"), "a file now");
    write(home("left-out/file"), "new");
    fs::set_permissions(home("mode"), Permissions::from_mode(0o700)).unwrap();
    let capture = record(&capturing.stop());
    let expected = [
        ("d/disguised", Modified),
        ("d/renamed", Modified),
        ("gone", Deleted),
        ("gone/inner", Deleted),
        ("kind", TypeChanged),
        ("kind/inner", Deleted),
        ("mode", Modified),
        ("moved", Created),
        ("moved/deep", Created),
        ("moved/deep/file", Created),
    ];
    assert_eq!((changes(&capture, "stop"), changes(&capture, "exit")), (expected.to_vec(), vec![]));
    assert_eq!(kept(&capturing, at(&capture, "stop"), &home("moved/deep/file")).unwrap(), "moved");
    let disguised = &at(&capture, "stop").changes[0];
    let digests = [&disguised.before, &disguised.after].map(|facts| facts.as_ref().unwrap().sha256.clone().unwrap());
    assert_eq!(digests, [b"old", b"new"].map(|content| deskcap_core::text::sha256(content)));
    assert_eq!(at(&capture, "baseline").folders[0].path, to_text(home("d")));
}

#[test]
fn a_second_write_through_mmap_is_seen() {
    let desktop = Desktop::start();
    let file = write(desktop.home.join("data/mapped"), "0");
    let steps = "map data/mapped; poke 1; touch ../first; await ../again; poke 2; touch ../second; stay";
    let mut capturing = capture_script(&desktop, &client(steps), &[]);
    wait_for_file(desktop.root.join("first"));
    // A file that changed in the last two seconds is hashed again anyway, which would hide a fault here.
    wait_for("the write to age", || {
        file.metadata().unwrap().modified().unwrap().elapsed().ok().filter(|age| age.as_secs() >= 3)
    });
    capturing.checkpoint("one");
    write(desktop.root.join("again"), "");
    wait_for_file(desktop.root.join("second"));
    let capture = record(&capturing.stop());
    assert_eq!(["one", "stop"].map(|name| kept(&capturing, at(&capture, name), &file).unwrap()), ["1", "2"]);
    assert!(at(&capture, "stop").changes[0].held_open);
    assert_eq!(capture.state.unretained_open_directories, [to_text(desktop.home.join("data"))]);
}

#[test]
fn a_folder_that_cannot_be_listed_proves_no_deletion() {
    let desktop = Desktop::unprivileged();
    let home = |name: &str| desktop.home.join(name);
    let chmod = |name, mode| fs::set_permissions(home(name), Permissions::from_mode(mode)).unwrap();
    for name in ["closes/stays", "closes/goes", "opens/was-there", ".config/pen/secret"] {
        write(home(name), "text");
    }
    chmod("opens", 0);
    chmod(".config/pen/secret", 0);
    let mut capturing = capture_script(&desktop, IDLE, &[]);
    fs::remove_file(home("closes/goes")).unwrap();
    chmod("closes", 0);
    chmod("opens", 0o700);
    capturing.checkpoint("blind");
    chmod("closes", 0o700);
    let capture = record(&capturing.stop());
    assert_eq!(at(&capture, "baseline").gaps, [to_text(home("opens"))]);
    assert_eq!(at(&capture, "baseline").omitted[0].reason, Omission::Unreadable);
    assert_eq!(changes(&capture, "blind"), [("closes", Modified), ("opens", Modified)]);
    assert_eq!((at(&capture, "blind").unconfirmed_changes, at(&capture, "blind").unchecked_paths), (3, 1));
    assert_eq!(changes(&capture, "stop"), [("closes", Modified), ("closes/goes", Deleted)]);
    assert!(limitation(&capture, "paths_unreadable").unwrap().contains("closes"));
}

#[test]
fn a_symlinked_home_and_state_folder_are_walked_by_their_real_paths() {
    let desktop = Desktop::start();
    let (link, settings) = (desktop.root.join("link"), write(desktop.root.join("dotfiles/pen/rc"), "old"));
    symlink(&desktop.home, &link).unwrap();
    write(desktop.home.join(".config/dconf/user"), "database");
    symlink(settings.parent().unwrap(), desktop.home.join(".config/Pen")).unwrap();
    desktop.script("pen", "echo new > ~/.config/Pen/rc; echo new > ~/document");
    let mut capturing = desktop.capture_with(&[&"--executable", &"pen"], |command| command.env("HOME", &link));
    let capture = record(&capturing.finish());
    assert_eq!((&capture.host.home, &capture.host.physical_home), (&to_text(&link), &to_text(&desktop.home)));
    assert_eq!(capture.state.roots, [to_text(&desktop.home), to_text(settings.parent().unwrap())]);
    assert_eq!(changes(&capture, "exit"), [(&*to_text(&settings), Modified), ("document", Created)]);
    assert_eq!(capture.home_spelling(&to_text(&settings)), ".config/Pen/rc");
    assert_eq!(kept(&capturing, at(&capture, "baseline"), &settings).unwrap(), "old");
    assert!(kept(&capturing, at(&capture, "baseline"), &desktop.home.join(".config/dconf/user")).is_some());
}

#[test]
fn arguments_select_files_and_a_database_brings_its_log() {
    let desktop = Desktop::start();
    let files = ["books.db", "books.db-wal", "a b.txt", "not-named"].map(|name| write(desktop.home.join(name), name));
    let (url, future) = (format!("file://{}/a%20b.txt", desktop.home.display()), desktop.root.join("future.txt"));
    let words: [&dyn AsRef<OsStr>; 6] = [&"books.db", &url, &future, &"--flag", &desktop.home, &"/"];
    let arguments: Vec<&dyn AsRef<OsStr>> = words.into_iter().flat_map(|word| [&"--argument", word]).collect();
    let mut capturing = capture_script(&desktop, IDLE, &arguments);
    write(&future, "made later");
    let capture = record(&capturing.stop());
    let retained = files.each_ref().map(|file| kept(&capturing, at(&capture, "baseline"), file).is_some());
    assert_eq!(retained, [true, true, true, false]);
    let selected: Vec<&str> = capture.state.selected_paths.iter().map(|place| paths::file_name(&place.path)).collect();
    assert_eq!(selected, ["books.db", "a b.txt", "future.txt"]);
    assert_eq!(changes(&capture, "stop"), [(&*to_text(&future), Created)]);
    assert_eq!(capture.limitations.iter().filter(|found| found.code == "content_root_too_broad").count(), 2);
}

#[test]
fn the_budgets_omit_files_by_reason_and_a_duplicate_is_free() {
    let desktop = Desktop::start();
    for (name, content) in [("a", "123456"), ("b-same", "123456"), ("c-other", "abcdef"), ("d-large", "123456789")] {
        write(desktop.home.join(".pen").join(name), content);
    }
    let mut capturing = capture_script(&desktop, IDLE, &[&"--max-file-bytes", &"8", &"--max-content-bytes", &"10"]);
    let capture = record(&capturing.stop());
    let baseline = at(&capture, "baseline");
    let omitted: Vec<_> = baseline.omitted.iter().map(|file| (paths::file_name(&file.path), file.reason)).collect();
    assert_eq!(omitted, [("c-other", Omission::OverContentBudget), ("d-large", Omission::TooLarge)]);
    assert_eq!((baseline.retained.len(), fs::read_dir(capturing.folder.join("content")).unwrap().count()), (2, 1));
}

#[test]
fn a_truncated_walk_serves_the_content_roots_first_and_invents_no_change() {
    let desktop = Desktop::start();
    let settings = write(desktop.home.join(".config/pen/rc"), "old");
    (0..100).for_each(|n| drop(write(desktop.home.join(format!("many/{}/{n}", n % 10)), "")));
    let mut capturing = capture_script(&desktop, IDLE, &[&"--max-entries", &"30"]);
    write(&settings, "new");
    // These use up entries, so the second walk gets less far into the home than the first.
    (0..5).for_each(|n| drop(write(settings.with_file_name(n.to_string()), "")));
    let capture = record(&capturing.stop());
    let stop = at(&capture, "stop");
    assert_eq!((stop.path_count, stop.truncated, stop.changes.len()), (30, true, 6), "{:?}", stop.changes);
    assert!(stop.unconfirmed_changes >= 5 && stop.changes.iter().all(|change| change.in_state_directory));
    assert!(limitation(&capture, "walk_truncated").is_some());
}
