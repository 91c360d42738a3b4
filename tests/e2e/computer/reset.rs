//! A reset puts back the seed, and leaves nothing else.

use super::*;
use crate::support::DESKCAP;
use std::process::Command;

const LISTING: &str =
    "find . -printf '%p %y %m\\n' | sort; find . -type f -exec sha256sum {} + | sort; ls -A /tmp /dev/shm";
const TAB_WIDTH: &str = "/org/xfce/mousepad/preferences/view/tab-width";

#[test]
fn nothing_leaks_through_a_reset() {
    let exported = Exported::mousepad();
    let served = exported.serve();
    let leaks = format!(
        "dconf read {TAB_WIDTH}; xclip -o -selection clipboard; ls /tmp/left /dev/shm/left ~/.left; setxkbmap -query | grep layout;
         grep -lx sleep /proc/[0-9]*/comm; tail -n +2 /proc/sysvipc/sem; xprop -root LEFT; true"
    );
    let fresh = served.sh(&leaks);
    assert!(fresh.starts_with("3\n"), "the seed's dconf keys are there: {fresh}");

    served.type_text("never saved");
    served.sh(&format!(
        "dconf write {TAB_WIDTH} 9; echo copied | xclip -selection clipboard >/dev/null; mkdir ~/.left; chmod 0 ~/.left;
         touch /tmp/left /dev/shm/left; setxkbmap de; setsid sleep 1000 & ipcmk -S 1; xprop -root -f LEFT 8s -set LEFT x;
         xdotool keydown Shift key Caps_Lock mousedown 1"
    ));
    assert_eq!(served.sh(&leaks).lines().count(), fresh.lines().count() + 6, "each leak was made");
    let frame = served.tool("screenshot", json!({}))["frame_id"].take();
    let once = json!({"argv": ["touch", "made"], "request_id": "setup"});
    served.post("/exec", once.clone());
    let before = served.processes();

    assert_eq!(served.post("/reset", json!({}))["ready"], true);
    assert_eq!(served.sh(&leaks), fresh);
    assert!(!before.iter().any(is_running));
    served.post("/exec", once);
    served.sh("test -e made");
    assert_eq!(
        served.try_tool("click", json!({"x": 1, "y": 1, "frame_id": frame}))["structuredContent"]["code"],
        "stale_frame"
    );
    assert_eq!(served.tool("windows", json!({}))["windows"].as_array().unwrap().len(), 1, "nothing offers a recovery");
    served.keys(&["Control", "End"]);
    served.keys(&["a"]);
    served.append_and_save("b");
    assert_eq!(served.sh("cat Documents/todo.txt"), "milk\nab", "no key is held or locked");
}

#[test]
fn slow_a_hundred_episodes_leak_nothing() {
    let (exported, scratch) = (Exported::mousepad(), tempfile::tempdir().unwrap());
    let mut command = Command::new(DESKCAP);
    let served =
        Served::spawn(command.args(["serve", "--allow-exec"]).arg(exported.folder()).env("TMPDIR", scratch.path()));
    // Sockets are left out, since a connection of this test may be closing.
    let descriptors = || {
        let entries = std::fs::read_dir(format!("/proc/{}/fd", served.process.0.id())).unwrap();
        let targets = entries.filter_map(|entry| entry.ok()?.path().read_link().ok());
        targets.filter(|target| !target.to_string_lossy().starts_with("socket:")).count()
    };
    let seed = exported.folder().join("envs/mousepad/seed");
    let seed = crate::support::tool(
        Command::new("sh").args(["-c", "find . -type f -exec sha256sum {} + | sort"]).current_dir(seed),
    );
    let mut first = None;
    for episode in 0..100 {
        let earlier = served.processes();
        served.post("/reset", json!({"launch": false}));
        assert!(!earlier.iter().any(is_running), "episode {episode}");
        let now = (served.sh(LISTING), served.processes().len(), std::fs::read_dir(&scratch).unwrap().count());
        assert!(now.0.contains(&seed), "{} lacks {seed}", now.0);
        let (expected, open) = first.get_or_insert_with(|| (now.clone(), descriptors()));
        assert_eq!(now, *expected, "episode {episode}");
        crate::support::wait_for("the old pipes to close", || (descriptors() <= *open).then_some(()));

        served.post("/launch", json!({}));
        let is_right = episode % 2 == 0;
        served.append_and_save(if is_right { WANTED } else { "buy quinoa" });
        assert_eq!(served.grade_now()["reward"], u8::from(is_right), "episode {episode}");
    }
}
