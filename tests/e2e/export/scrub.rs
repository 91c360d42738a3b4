//! The capture host's name, user and home are removed, and what remains of them is named.

use super::*;
use deskcap_core::capture::PREDICATE_TYPE;

const PRIVATE: &str = "ada@e81232be457d on e81232be457d has /home/ada/a";
const SCRUBBED: &str = "user@localhost on localhost has /home/user/a";

fn seeds(paths: &[&str]) -> Value {
    paths.iter().map(|path| format!("envs/pen/seed/{path}")).collect()
}

/// Exports each text as a file, and compares its seed with the second of its pair.
#[track_caller]
fn assert_scrubs(host: &str, cases: &[(&str, &str)]) {
    let made = with_files(cases.iter().enumerate().map(|(at, case)| (format!(".pen/{at}"), case.0)));
    let made = made.with(|record| record.host.hostname = Some(host.into()));
    let bundle = made.export(&[]);
    for (at, (_, expected)) in cases.iter().enumerate() {
        assert_eq!(text(bundle.env(&format!("seed/.pen/{at}"))), *expected);
    }
}

#[test]
fn each_text_format_keeps_its_syntax() {
    assert_scrubs(
        HOST,
        &[
            ("ada and /home/adam, /home/ada\r\n", "ada and /home/adam, /home/user\r\n"),
            ("[a]\nmail=ada@e81232be457d\n# /home/ada\n", "[a]\nmail=user@localhost\n# /home/user\n"),
            (
                r#"{ "a":"\u006581232be457d", "b":"\u00e9", "n":1.50 }"#,
                r#"{ "a":"localhost", "b":"\u00e9", "n":1.50 }"#,
            ),
            (r#"["\/home\/ada\/x"]"#, r#"["/home/user/x"]"#),
            (
                "<a b='&#101;81232be457d'><!--/home/ada--><![CDATA[/home/ada]]>&#233;</a>",
                "<a b='localhost'><!--/home/user--><![CDATA[/home/user]]>&#233;</a>",
            ),
            (r#"log: {"a": "\/home\/ada"}"#, r#"log: {"a": "\/home\/user"}"#),
            ("file:///home/ada/a%20b ?u=%2Fhome%2Fada%2Fa", "file:///home/user/a%20b ?u=%2Fhome%2Fuser%2Fa"),
        ],
    );
}

#[test]
fn a_host_with_an_ordinary_name_spoils_nothing() {
    assert_scrubs(
        "true",
        &[
            (r#"{"a": true, "b": "ada@true"}"#, r#"{"a": true, "b": "user@localhost"}"#),
            ("[a]\nwrap=true\n", "[a]\nwrap=true\n"),
        ],
    );
    assert_scrubs(
        "file",
        &[("<file file='file:///home/ada'>on file</file>", "<file file='file:///home/user'>on localhost</file>")],
    );
    assert_scrubs(
        "ubuntu",
        &[(
            r#"{"ubuntu": "ubuntu", "localhost": "ports.ubuntu.com/ubuntu-ports"}"#,
            r#"{"ubuntu": "localhost", "localhost": "ports.ubuntu.com/ubuntu-ports"}"#,
        )],
    );
    assert_scrubs("localhost", &[("ada@localhost on localhost", "user@localhost on localhost")]);
}

#[test]
fn dconf_strings_change_and_nothing_else_does() {
    let keys = "[org/pen]\nwrap=true\nlist=['ada@true', '/home/ada']\nmap={'/home/ada': '/home/ada'}\n";
    let made =
        Made::new().file(".config/dconf/user", dconf(keys)).with(|record| record.host.hostname = Some("true".into()));
    let bundle = made.export(&[]);
    let view = deskcap(&[&"view", &bundle.env("seed/.config/dconf/user")]).ok();
    let expected =
        json!({"list": "['user@localhost', '/home/user']", "map": "{'/home/ada': '/home/user'}", "wrap": "true"});
    assert_eq!(view["view"]["groups"]["org/pen"], expected);
}

#[test]
fn containers_are_scrubbed_inside_and_still_open() {
    let database = sqlite(&format!(
        "CREATE TABLE t(a); INSERT INTO t VALUES ('{PRIVATE}'), ('gone /home/ada'); PRAGMA secure_delete=0; DELETE FROM t WHERE rowid=2;"
    ));
    let files = [
        (".pen/a.db", database),
        (".pen/a.gz", gzipped(PRIVATE)),
        (".pen/a.json", utf16(&format!("\u{feff}\"{PRIVATE}\""))),
        (".pen/a.txt", utf16(&format!("\u{feff}\u{feff}{PRIVATE}"))),
        (".pen/a.zip", zipped("inner.zip", zipped("meta.xml", format!("<a>{PRIVATE}</a>")))),
    ];
    let made = with_files(files.clone());
    let bundle = made.export(&[]);
    assert_eq!(places_holding(&bundle.folder, &[HOST, HOME]), [""; 0]);
    assert_eq!(bundle.report["scrubbed_files"], seeds(&files.map(|file| file.0)));
    assert_eq!(bundle.report["unscrubbed_files"], json!([]));
    assert_eq!(bundle.seed(".pen/a.txt"), utf16(&format!("\u{feff}\u{feff}{SCRUBBED}")));
    let opened = |script, path| String::from_utf8(made_by(script, bundle.seed(path))).unwrap();
    assert_eq!(
        opened("sqlite3 in 'PRAGMA integrity_check; SELECT * FROM t' >out", ".pen/a.db"),
        format!("ok\n{SCRUBBED}\n")
    );
    assert_eq!(opened("gzip -dc <in >out", ".pen/a.gz"), SCRUBBED);
    let unzip = "python3 -m zipfile -e in .; python3 -m zipfile -e inner.zip .; mv meta.xml out";
    assert_eq!(opened(unzip, ".pen/a.zip"), format!("<a>{SCRUBBED}</a>"));
    let first = tree(&bundle.folder);
    assert!(first == tree(&made.export(&[]).folder));
}

#[test]
fn a_database_keeps_the_rows_in_its_log() {
    for (row, files) in [(PRIVATE, json!([".pen/db"])), ("/home/user", json!([".pen/db", ".pen/db-wal"]))] {
        let folder = tempfile::tempdir().unwrap();
        let script = format!(
            "CREATE TABLE t(a); INSERT INTO t VALUES ('/home/user'); PRAGMA journal_mode=WAL; INSERT INTO t VALUES ('{row}');"
        );
        tool(Command::new("sqlite3").args(["db", &script, ".shell mkdir .pen; cp db* .pen"]).current_dir(&folder));
        let made = with_files(tree(folder.path()).into_iter().filter(|(path, _)| path.starts_with(".pen")));
        let bundle = made.export(&[]);
        assert_eq!((&bundle.report["seed_files"], &bundle.report["unscrubbed_files"]), (&files, &json!([])));
        bundle.plant(&made.path("home")).ok();
        let query = "PRAGMA integrity_check; SELECT count(*) FROM t";
        assert_eq!(tool(made.command("sqlite3").args(["home/.pen/db", query])), "ok\n2\n");
    }
}

#[test]
fn a_file_that_is_only_named_like_a_log_is_seeded_and_opened() {
    let made = with_files([("Documents/work", HOME), ("Documents/work-journal", "Monday")]);
    let home = made.path("home");
    made.export(&[]).plant(&home).ok();
    assert_eq!(text(home.join("Documents/work-journal")), "Monday");
    assert_eq!(Path::new(&text(home.join("Documents/work"))), home);

    let alone = Made::new().file("Documents/work-journal", "Monday");
    assert_eq!(alone.export(&[]).manifest()["launch"]["command"], json!(["pen", "/home/user/Documents/work-journal"]));
}

#[test]
fn a_gzip_header_says_nothing_unless_it_is_an_index() {
    let named = made_by("mv in e81232be457d; gzip -c e81232be457d >out", "plain");
    let bare = made_by("gzip -nc in >out", "plain");
    let indexed = [&bare[..3], &[4], &bare[4..10], b"\x06\0BC\x02\0\x1b\0", &bare[10..]].concat();
    let cut = &gzipped("plain")[..16];
    let made = with_files([(".pen/named", &named[..]), (".pen/indexed", &indexed), (".pen/cut", cut)]);
    let bundle = made.export(&[]);
    assert_eq!(bundle.seed(".pen/named")[3..10], [0, 0, 0, 0, 0, 0, 255]);
    assert_eq!((bundle.seed(".pen/indexed"), bundle.seed(".pen/cut")), (indexed, cut.to_vec()));
    assert_eq!(bundle.report["recompressed_files"], seeds(&[".pen/named"]));
    assert_eq!((&bundle.report["scrubbed_files"], &bundle.report["unscrubbed_files"]), (&json!([]), &json!([])));
    let again = Made::new().file(".pen/named", bundle.seed(".pen/named"));
    assert_eq!(again.export(&[]).report["recompressed_files"], json!([]));
}

#[test]
fn what_cannot_be_scrubbed_is_listed() {
    let files = [
        (".pen/binary", b"\0\x01/home/ada/x\0".to_vec()),
        (".pen/domain", b"e81232be457d.local".to_vec()),
        (".pen/key.json", br#"{"\u006581232be457d": 1}"#.to_vec()),
        (".pen/wide", [&b"\0\x01\x02\x03\x04\x05\x06\x07"[..], &utf16(HOST)].concat()),
        (".pen/zip", zipped("binary", format!("\0\x01{}", HOST.repeat(9)))),
    ];
    let made = with_files(files.clone()).file(".pen/clean", "ada /home/adam");
    let bundle = made.export(&[]);
    assert_eq!(bundle.report["unscrubbed_files"], seeds(&files.clone().map(|file| file.0)));
    assert!(files.iter().all(|(path, bytes)| bundle.seed(path) == *bytes && bundle.readme().contains(path)));

    let listed =
        Made::new().file("Documents/e81232be457d-notes.txt", "").export(&[]).report["unscrubbed_files"].clone();
    let everywhere = [
        "deskcap.json",
        "envs/pen/pen_app.py",
        "envs/pen/seed.json",
        "envs/pen/seed/Documents/e81232be457d-notes.txt",
        "README.md",
    ];
    assert_eq!(listed, json!(everywhere));
}

#[test]
fn the_binary_is_searched_for_the_home_alone() {
    let (made, binary) = (Made::new(), format!("envs/pen/bin/deskcap-{}", architecture()));
    let source_path = format!("{HOME}/.cargo/registry/src/lib.rs");
    for (text, listed) in [(HOST, json!([])), (HOME, json!([binary])), (&source_path, json!([]))] {
        write(
            made.path("program"),
            made_by(
                "gcc -xc -o out in",
                format!("char a[] = \"{text}\", b[] = \"{PREDICATE_TYPE}\"; int main(void) {{}}"),
            ),
        );
        assert_eq!(
            made.export(&["--runtime", &format!("{}=program", architecture())]).report["unscrubbed_files"],
            listed
        );
    }
}

#[test]
fn a_capture_without_the_hosts_name_loses_only_its_home_in_both_spellings() {
    let made = Made::new().file(".pen/a", "e81232be457d /home/ada /home/link/x");
    let made = made.with(|record| (record.host.hostname, record.host.home) = (None, "/home/link".into()));
    let bundle = made.export(&[]);
    assert_eq!(bundle.seed(".pen/a"), b"e81232be457d /home/user /home/user/x");
    assert!(bundle.note("host_unknown").contains("only its home"));
}

#[test]
fn a_task_is_judged_on_the_scrubbed_seed_and_may_not_name_the_host() {
    let made =
        Made::new().file(".pen/a", "ada@file\n").checkpoint("end").file(".pen/a", "user@localhost\ndone\nfile.local\n");
    let made = made.with(|record| record.host.hostname = Some("file".into()));
    let asking_for = |line: &str| {
        let checks = json!([{"id": "file", "kind": "lines_present", "file": ".pen/a", "lines": [line]}]);
        write(made.path("task.json"), json!({"name": "edit", "prompt": "Edit it.", "checks": checks}).to_string());
        ["--task", "task.json"]
    };
    assert!(made.refusal("task_not_valid", &asking_for("user@localhost")).contains("no check fails on the seed"));
    assert!(made.refusal("task_not_valid", &asking_for("file.local")).contains("names the capture's host"));
    assert_eq!(made.export(&asking_for("done")).report["tasks"][0]["failing_on_seed"], json!(["file"]));
}

#[test]
fn a_pointer_into_xml_does_not_name_the_home_of_root() {
    let made = Made::new().file(".pen/a.xml", "<a n=\"1\"/>").checkpoint("end").file(".pen/a.xml", "<a n=\"2\"/>");
    let made = made.with(|record| record.host.home = "/root".into());
    let checks = json!([{"kind": "value_equals", "file": ".pen/a.xml", "pointer": "/root/attributes/n", "value": "2"}]);
    write(made.path("task.json"), json!({"name": "edit", "prompt": "Edit it.", "checks": checks}).to_string());
    assert_eq!(made.export(&["--task", "task.json"]).report["tasks"][0]["failing_on_seed"], json!(["check-1"]));
}
