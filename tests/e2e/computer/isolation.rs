//! What a program inside a computer cannot reach.

use super::*;
use crate::support::{DESKCAP, tool, wait_for};
use rustix::process::{Signal, geteuid};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::process::Command;

const MARKER: &str = "marker-of-the-host";

/// As root if the tests are, and as an ordinary user.
fn as_each_user(test: impl Fn(Command, &Exported)) {
    let exported = Exported::mousepad();
    test(Command::new(DESKCAP), &exported);
    if geteuid().is_root() {
        tool(Command::new("cp").arg(DESKCAP).arg(exported.0.path("deskcap")));
        tool(Command::new("chown").args(["-R", "4242:4242"]).arg(exported.0.path("")));
        let mut command = Command::new(exported.0.path("deskcap"));
        command.uid(4242).gid(4242);
        test(command, &exported);
    }
}

#[test]
fn nothing_of_the_host_is_in_reach() {
    as_each_user(|mut command, exported| {
        let home = exported.0.path("home");
        let marker = write(home.join("marker.txt"), MARKER);
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let sockets = tempfile::tempdir().unwrap();
        let _socket = UnixListener::bind(sockets.path().join("bus")).unwrap();
        command.args(["serve", "--allow-exec"]).arg(exported.folder()).env("HOME", &home).env("HOST_SECRET", MARKER);
        let served = Served::spawn(command.env("DESKCAP_TOKEN", format!("token-{MARKER}")));

        assert_eq!(served.sh("echo $(id -un) $HOME $(hostname) $(ls /home)"), "user /home/user localhost user\n");
        for path in [marker, exported.folder(), sockets.path().join("bus"), "/root".into(), "/run/dbus".into()] {
            served.sh(&format!("! test -e '{}'", path.display()));
        }
        served.add(
            "Documents/reach.py",
            "import socket, sys\nprint(socket.socket().connect_ex(('127.0.0.1', int(sys.argv[1]))))",
        );
        let refused = served.sh(&format!("python3 Documents/reach.py {}", listener.local_addr().unwrap().port()));
        assert_eq!(refused, "111\n");
        assert_eq!(
            served.sh("tail -n +3 /proc/net/dev | awk '$2 > 0 && $1 != \"lo:\"'; tail -n +2 /proc/net/route"),
            ""
        );
        served.sh("! touch /usr/x /etc/x /x 2>/dev/null; ! test -e /usr/x -o -e /etc/x -o -e /x");
        served.sh("! cat /proc/1/environ && ! echo >/proc/1/fd/1 && ! chmod 755 /run/deskcap");

        // The task is graded first, so that it has had its chance to leak. The brackets keep the search from finding itself.
        assert_eq!(served.grade_now()["reward"], 0);
        let places = "/home /tmp /run /var/lib /dev/shm /proc/[0-9]*/environ /proc/[0-9]*/cmdline";
        assert_eq!(
            served
                .sh(&format!("grep -rlsa -e 'marker-of-the-hos[t]' -e 'buy quinc[e]' -e 'add-lin[e]' {places}; true")),
            ""
        );
        assert_ne!(served.sh(&format!("grep -rlsa 'mil[k]' {places}; true")), "", "the search works");

        let owners = served
            .processes()
            .into_iter()
            .filter_map(|(pid, _)| std::fs::read_to_string(format!("/proc/{pid}/status")).ok());
        assert!(owners.into_iter().all(|status| !status.contains("Uid:\t0\t")), "a process runs as root");
    });
}

#[test]
fn neither_a_descriptor_nor_a_key_of_the_caller_is_inherited() {
    let (folder, mut command) = (tempfile::tempdir().unwrap(), Command::new("keyctl"));
    let script = r#"keyctl add user marker secret @s >&2 && exec "$0" serve --allow-exec 40<"$1""#;
    command.args(["session", "-", "bash", "-c", script, DESKCAP]).arg(write(folder.path().join("open"), MARKER));
    let served = Served::spawn(&mut command);
    assert_eq!(served.sh("keyctl rlist @s; ls /proc/self/fd | xargs"), "\n0 1 2 3\n");
}

#[test]
fn no_link_leads_the_host_out_of_the_home() {
    let exported = Exported::mousepad();
    let outside = write(exported.0.path("outside/todo.txt"), format!("{WANTED}\n"));
    let (folder, before) = (outside.parent().unwrap().display().to_string(), outside.metadata().unwrap().ino());
    let served = exported.serve();
    // The same path exists inside too, with a file that would pass.
    served.sh(&format!(
        "mkdir -p {folder}; echo '{WANTED}' >{folder}/todo.txt; rm -r Documents; ln -s {folder} Documents"
    ));
    assert_eq!(served.grade_now()["reward"], 0);
    assert!(!served.data("data/get", json!({})).to_string().contains("quince"));
    assert!(served.add(LIST, "written")["error"]["message"].as_str().unwrap().contains("does not stay in the home"));
    assert!(served.add("Documents/../../x", "written")["error"].is_object());
    served.post("/reset", json!({}));
    assert_eq!(served.sh("cat Documents/todo.txt"), "milk\n");
    assert_eq!(
        (std::fs::read_to_string(&outside).unwrap(), outside.metadata().unwrap().ino()),
        (format!("{WANTED}\n"), before)
    );
}

#[test]
fn two_computers_share_nothing() {
    let exported = Exported::mousepad();
    let (first, second) = (exported.serve(), exported.serve());
    first.append_and_save(WANTED);
    first.sh("echo copied | xclip -selection clipboard >/dev/null; touch /tmp/left /dev/shm/left; dconf write /a/b 1");
    assert_eq!((&first.grade_now()["reward"], &second.grade_now()["reward"]), (&json!(1), &json!(0)));
    assert_eq!(second.sh("xclip -o -selection clipboard; ls /tmp/left /dev/shm/left; dconf read /a/b"), "");
    assert_eq!(second.sh("cat /proc/[0-9]*/comm | grep -c -e xclip -e mousepad"), "1\n");
}

#[test]
fn killing_deskcap_ends_everything_in_its_computer() {
    as_each_user(|mut command, exported| {
        let mut served = Served::spawn(command.args(["serve", "--allow-exec"]).arg(exported.folder()));
        served.sh("(trap '' TERM HUP; setsid sleep 1000 &) &");
        let processes = served.processes();
        assert!(processes.len() > 6, "{processes:?}");
        served.process.signal(Signal::KILL);
        served.process.0.wait().unwrap();
        wait_for("the computer's processes to end", || (!processes.iter().any(is_running)).then_some(()));
    });
}
