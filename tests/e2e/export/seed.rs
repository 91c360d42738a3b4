//! What a bundle owns and seeds, and the home that the seed gives.

use super::*;
use crate::support::made::absolute;

fn empty_files(paths: &[&str]) -> Made {
    with_files(paths.iter().map(|path| (path, "")))
}

#[test]
fn state_directories_and_the_folders_of_documents_are_owned_but_never_a_shared_folder() {
    let made = empty_files(&[
        ".config/PEN/2/rc",
        ".pen-3.1/a/b",
        "Documents/a",
        "Documents/in/b",
        "top.txt",
        ".config/penrc",
        ".other/c",
    ]);
    let made = made.titled("top.txt").with(|record| record.session.open_files.push(absolute(".config/penrc")));
    let bundle = made.export(&[]);
    assert_eq!(
        bundle.report["owned_paths"],
        json!([".config/PEN", ".config/penrc", ".pen-3.1", "Documents", "top.txt"])
    );
    assert!(!bundle.env("seed/Music").exists());
}

#[test]
fn an_application_with_no_state_has_no_paths_and_no_hooks() {
    let made = Made::new();
    let bundle = made.export(&[]);
    let class = text(bundle.env("pen_app.py"));
    assert!(bundle.report["owned_paths"] == json!([]) && !class.contains("get_data") && !class.contains("paths="));
}

#[test]
fn the_seed_is_the_state_at_the_named_checkpoint() {
    let made =
        Made::new().file("Documents/old", "0").checkpoint("seed").deleted("Documents/old").file("Documents/new", "1");
    let made =
        made.checkpoint("end").file("Documents/new", "2").checkpoint("twice").checkpoint("twice").checkpoint("last");
    let report = made.export(&[]).report;
    assert_eq!(report["seed_files"], json!(["Documents/old"]));
    assert_eq!(report["checkpoints"], json!({"seed": "baseline", "end": "last"}));
    let bundle = made.export(&["--seed-checkpoint", "seed", "--end-checkpoint", "end"]);
    assert_eq!((&bundle.report["seed_files"], bundle.seed("Documents/new")), (&json!(["Documents/new"]), b"1".into()));
    assert!(made.refusal("unknown_checkpoint", &["--seed-checkpoint", "sed"]).contains("baseline, seed, end"));
    made.refusal("unknown_checkpoint", &["--end-checkpoint", "twice"]);
    made.refusal("checkpoint_order", &["--seed-checkpoint", "end", "--end-checkpoint", "seed"]);
}

#[test]
fn a_seed_is_real_data_unless_the_caller_says_otherwise() {
    let made = empty_files(&["Documents/a"]);
    assert!(made.export(&[]).readme().contains("do not publish"));
    let bundle = made.export(&["--synthetic-seed"]);
    assert!(bundle.report["synthetic_seed"] == true && bundle.readme().contains("made for the task"));
    assert!(!bundle.readme().contains("do not publish"));
}

#[test]
fn locks_are_left_out_and_a_projects_own_lock_files_are_not() {
    let locks = [
        ".config/pen/4/.lock",
        ".config/pen/x.lck",
        "Documents/.h.gsb.lock",
        "Documents/.~lock.h.gsb#",
        "Documents/h.gsb.LCK",
    ];
    let kept = [
        ".config/pen/log.1",
        ".config/pen/src/yarn.lock",
        "Documents/Gemfile",
        "Documents/Gemfile.lock",
        "Documents/h.gsb",
        "Documents/lock",
        "Documents/notes.lck",
    ];
    let made = empty_files(&[&locks[..], &kept].concat()).checkpoint("open").file("pen.lock", "");
    let made = made.with(|record| {
        record.state.selected_paths.push(spelling("Documents/lock", "Documents/lock"));
        record.session.open_files.push(absolute("pen.lock"));
    });
    let bundle = made.export(&["--seed-checkpoint", "open"]);
    assert_eq!(bundle.report["seed_files"], json!(kept));
    assert_eq!(bundle.report["owned_paths"], json!([".config/pen", "Documents"]));
    assert!(bundle.note("lock_files").ends_with(&format!(": {}.", locks.join(", "))));
    assert_eq!(bundle.note("unowned_changes"), "");
}

#[test]
fn whatever_is_not_seeded_is_named() {
    let made = empty_files(&[
        "Documents/a",
        ".local/share/Trash/files/gone.txt",
        "/srv/far.txt",
        ".pen/QtWebEngine/a/b",
        ".pen/GPUCache/c",
    ]);
    let made = made.too_large("Documents/film.mkv").titled("gone.txt far.txt").checkpoint("end");
    let changed =
        [".config/Vendor/a/rc", ".local/x/y", ".other/z/w", "Music/new/a", ".cache/thumb", ".config/gtk-3.0/x"];
    let made = changed.iter().fold(made, |made, path| made.file(path, ""));
    let made = made.with(|record| record.state.unretained_open_directories = [".db", "Documents"].map(absolute).into());
    let bundle = made.export(&[]);
    assert_eq!(bundle.report["owned_paths"], json!([".pen", "Documents", "Music/new"]));
    assert_eq!(bundle.report["unseeded_files"], json!(["Documents/film.mkv"]));
    for (code, ending) in [
        ("unseeded_files", "--max-file-bytes)."),
        ("trash", ": .local/share/Trash/files/gone.txt."),
        ("outside_home", ": /srv/far.txt."),
        ("unowned_changes", ": ~/.config/Vendor, ~/.local/x, ~/.other."),
        ("unretained_open_folders", ": ~/.db (seeded: nothing), ~/Documents (seeded: Documents/a)."),
        ("runtime_files", ": .pen/GPUCache, .pen/QtWebEngine."),
    ] {
        assert!(bundle.note(code).ends_with(ending), "{code}: {}", bundle.note(code));
    }
    assert!(bundle.readme().contains("`Documents/film.mkv`") && bundle.readme().contains("/.config/Vendor"));
}

#[test]
fn modes_empty_folders_and_names_that_a_store_would_lose_reach_the_home() {
    let awkward = [
        "Documents/A",
        "Documents/a",
        "Documents/Thumbs.db",
        "Documents/e\u{301}",
        "Documents/caf\0e9",
        "Documents/a\nb",
    ];
    let made = with_files(awkward.map(|path| (path, format!("{path:?}"))));
    let made =
        made.file_with_mode(".pen/private", "", 0o600).file_with_mode(".pen/run", "", 0o4755).folder(".pen", 0o700);
    let made = made.folder(".pen/empty", 0o750).folder(".pen/gone", 0o755).folder("Music", 0o755);
    let made = made.checkpoint("seed").deleted(".pen/gone").folder(".pen/new", 0o755);
    let (bundle, home) = (made.export(&["--seed-checkpoint", "seed"]), made.path("home"));
    assert_eq!(names(&bundle.env("seed/Documents")), ["A"]);
    bundle.plant(&home).ok();
    assert_eq!(names(&home), [".pen", "Documents"]);
    assert_eq!(names(&home.join(".pen")), ["empty", "new", "private", "run"]);
    assert_eq!(
        [".pen", ".pen/empty", ".pen/private", ".pen/run"].map(|path| mode(home.join(path))),
        [0o700, 0o750, 0o600, 0o755]
    );
    let planted = tree(&home);
    assert!(awkward.iter().all(|path| planted[*path] == format!("{path:?}").as_bytes()));
}

#[test]
fn a_linked_state_directory_is_seeded_under_its_own_name_and_its_alias_restored() {
    let made = Made::new().file("/data/pen/rc", "first").checkpoint("end").file(".config/pen/rc", "second");
    let made = made.with(|record| {
        record.state.state_directories = vec![spelling(".config/pen", "/data/pen")];
        record.state.selected_paths = vec![spelling("alias", "/data/pen")];
    });
    let (bundle, home) = (made.export(&[]), made.path("home"));
    assert_eq!(bundle.report["seed_files"], json!([".config/pen/rc"]));
    assert!(bundle.note("shadowed_files").contains(".config/pen/rc"));
    bundle.plant(&home).ok();
    bundle.plant(&home).ok();
    assert!(home.join("alias").is_symlink() && text(home.join("alias/rc")) == "first");
    let taken = write(made.path("other/alias"), "mine");
    bundle.plant(&made.path("other")).refused("output_not_empty");
    assert_eq!(text(taken), "mine");
}

#[test]
fn only_the_recovery_list_is_cut_from_a_libreoffice_profile() {
    let list = "/org.openoffice.Office.Recovery/RecoveryList";
    let head = format!("<?xml version='1.0'?>\n<items xmlns:oor='o'><!-- <item oor:path=\"{list}\"/> -->\n");
    let tail = "\n<item oor:path=\"/other\"><![CDATA[<item>]]></item></items>";
    let whole = format!("{head}<item\n oor:path = '{list}' ><item/></item ><item oor:path=\"{list}\"/>{tail}");
    let (sound, broken) = (".pen/a/registrymodifications.xcu", ".pen/b/registrymodifications.xcu");
    let made = with_files([(sound, &whole[..]), (broken, &whole[..whole.len() - 8])]);
    let bundle = made.export(&[]);
    assert_eq!(bundle.seed(sound), (head + tail).as_bytes());
    assert_eq!(bundle.seed(broken), whole.as_bytes()[..whole.len() - 8]);
    assert!(bundle.note("recovery_list").ends_with(&format!(": {sound}.")));
}

#[test]
fn the_applications_dconf_keys_join_those_of_the_computer() {
    let keys = format!("[org/pen]\nwrap=true\nlast='{HOME}/a'\n[org/mail]\naccount='private'\n");
    let made = Made::new().file(".config/dconf/user", dconf(&keys));
    let (bundle, home) = (made.export(&[]), made.path("home"));
    let database =
        write(home.join(".config/dconf/user"), dconf("[org/pen]\nwrap=false\nzoom=2\n[org/desk]\ntheme='dark'\n"));
    bundle.plant(&home).ok();
    let profile = write(made.path("profile"), format!("file-db:{}\n", database.display()));
    let dump = tool(Command::new("dconf").args(["dump", "/"]).env("DCONF_PROFILE", profile));
    assert_eq!(
        dump,
        format!("[org/desk]\ntheme='dark'\n\n[org/pen]\nlast='{}/a'\nwrap=true\nzoom=2\n", home.display())
    );
}

#[test]
fn a_dconf_database_that_cannot_be_read_is_named() {
    let made = Made::new().file(".config/dconf/user", &dconf("[org/pen]\nwrap=true\n")[..30]);
    let bundle = made.export(&[]);
    assert!(bundle.note("dconf_unreadable").contains(".config/dconf/user is damaged"), "{}", bundle.report);
    assert_eq!(bundle.report["seed_files"], json!([]));
}

#[test]
fn a_seed_that_was_tampered_with_is_not_planted() {
    let made = Made::new().file("Documents/a", "a");
    let (bundle, home) = (made.export(&[]), made.path("home"));
    write(bundle.env("seed/Documents/a"), "b");
    assert!(bundle.plant(&home).refused("damaged_bundle").contains("SHA-256"));
    write(bundle.env("seed/Documents/a"), "a");
    write(bundle.env("seed.json"), text(bundle.env("seed.json")).replace("\"Documents/a\"", "\"../out\""));
    bundle.plant(&home).refused("damaged_bundle");
    assert!(!made.path("out").exists());
}
