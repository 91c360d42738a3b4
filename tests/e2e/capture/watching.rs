//! Checkpoints that look only at what inotify names. The walker's own tests compare them with walks at random.

use super::piped::Piped;
use super::*;
use crate::support::write;
use ChangeKind::{Created, Deleted, Modified};
use deskcap_core::capture::Method::{Walk, Watch};

#[test]
fn each_checkpoint_says_how_it_looked_and_the_last_ones_walk() {
    for (switch, method, word) in [("on", Watch, "watched"), ("off", Walk, "walked")] {
        let desktop = Desktop::start();
        let [edited, removed] = ["a/edited", "b/removed"].map(|name| write(desktop.home.join(name), "old"));
        let mut capturing = capture_script(&desktop, IDLE, &[&"--watch", &switch]);
        write(edited, "new");
        std::fs::remove_file(removed).unwrap();
        write(desktop.home.join("c/new"), "new");
        capturing.checkpoint("one");
        let ran = capturing.stop();
        let capture = record(&ran);
        let line = format!("checkpoint one: 6 paths, 2 created, 1 modified, 1 deleted, 2 retained, {word}\n");
        assert!(ran.stderr.contains(&line), "{ran:?}");
        assert_eq!(
            changes(&capture, "one"),
            [("a/edited", Modified), ("b/removed", Deleted), ("c", Created), ("c/new", Created)]
        );
        let methods: Vec<_> = capture.state.checkpoints.iter().map(|taken| taken.method).collect();
        assert_eq!(methods, [Walk, method, Walk, Walk]);
    }
}

#[test]
fn writes_through_mmap_raise_no_event_and_are_seen_in_held_files_and_content_roots() {
    let desktop = Desktop::start();
    let [held, content] = ["data/mapped", ".pen/mapped"].map(|name| write(desktop.home.join(name), "0"));
    let steps =
        |file, done| client(&format!("map {file}; touch ../mapped-{done}; await ../go; poke 1; touch ../{done}; stay"));
    let stranger = format!("exec {}", steps(".pen/mapped", "stranger"));
    let _stranger = crate::support::desktop::Owned::spawn(desktop.command("sh").args(["-c", &stranger]));
    let mut capturing = capture_script(&desktop, &steps("data/mapped", "own"), &[]);
    ["mapped-own", "mapped-stranger"].iter().for_each(|name| wait_for_file(desktop.root.join(name)));
    capturing.checkpoint("before");
    write(desktop.root.join("go"), "");
    ["own", "stranger"].iter().for_each(|name| wait_for_file(desktop.root.join(name)));
    capturing.checkpoint("after");
    let capture = record(&capturing.stop());
    assert_eq!(at(&capture, "after").method, Watch);
    assert_eq!([held, content].map(|file| kept(&capturing, at(&capture, "after"), &file).unwrap()), ["1", "1"]);
}

#[test]
fn in_a_sandbox_a_home_in_memory_is_watched_and_a_new_mount_in_it_brings_a_walk() {
    let desktop = Desktop::start();
    let root = desktop.root.display();
    let wait = |name| format!("while [ ! -e {root}/{name} ]; do sleep 0.05; done");
    let (first, second) = (wait("first"), wait("second"));
    desktop.script(
        "pen",
        &format!(
            "cd; (setsid sleep 600 &); {first}; mkdir d; touch {root}/made; {second}; mount -t tmpfs none d; touch {root}/mounted; {IDLE}"
        ),
    );
    let sandbox = [
        "--unshare-pid",
        "--proc",
        "/proc",
        "--unshare-user",
        "--uid",
        "0",
        "--gid",
        "0",
        "--cap-add",
        "CAP_SYS_ADMIN",
        "--tmpfs",
        &to_text(&desktop.home),
    ];
    let mut capture = Piped::sandboxed(&desktop, &sandbox, "exec \"$0\" capture --executable pen --output ~/capture");
    capture.line("launched").unwrap();
    let mut after = |step: &str, done: &str| {
        write(desktop.root.join(step), "");
        wait_for_file(desktop.root.join(done));
        capture.checkpoint(done).unwrap()
    };
    assert_eq!(
        after("first", "made"),
        "checkpoint made: 2 paths, 1 created, 0 modified, 0 deleted, 0 retained, watched"
    );
    assert!(after("second", "mounted").ends_with(", walked (the mounts changed)"));
    capture.send("stop");
    capture.succeeds();
}

#[test]
fn a_truncated_walk_cannot_be_kept_up_by_events() {
    let desktop = Desktop::start();
    (0..20).for_each(|n| drop(write(desktop.home.join(n.to_string()), "")));
    let mut capturing = capture_script(&desktop, IDLE, &[&"--max-entries", &"10"]);
    capturing.checkpoint("one");
    assert!(
        capturing.stop().stderr.contains("0 deleted, 0 retained, truncated, walked (more paths than --max-entries)\n")
    );
}
