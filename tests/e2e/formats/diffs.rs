//! `diff` on files and folders, as JSON and on a terminal.

use super::Scratch;
use crate::support::{DESKCAP, deskcap, project, tool};
use serde_json::{Value, json};
use std::process::Command;

#[test]
fn a_changed_cell_is_one_coloured_line_on_a_terminal() {
    let scratch = Scratch::new();
    let source = std::fs::read_to_string(project("fixtures/office/costs.fods")).unwrap();
    scratch.file("after.fods", source.replace("office:value=\"2\"", "office:value=\"35\""));
    scratch.file("before.fods", source);
    let profile = format!("-env:UserInstallation=file://{}", scratch.path("profile").display());
    let convert = [&profile, "--headless", "--convert-to", "ods", "before.fods", "after.fods"];
    tool(Command::new("soffice").args(convert).current_dir(scratch.path("")));

    let mut terminal = Command::new("script");
    terminal.args(["-qec", "\"$BINARY\" diff before.ods after.ods", "/dev/null"]).current_dir(scratch.path(""));
    let shown =
        tool(terminal.env("BINARY", DESKCAP).env("TERM", "xterm").env_remove("NO_COLOR").env_remove("CLICOLOR"));
    let cell = "  \x1b[33m~\x1b[0m Costs › B2 › value: \x1b[31m2\x1b[0m → \x1b[32m35\x1b[0m";
    assert_eq!(shown.lines().collect::<Vec<_>>(), ["\x1b[1mafter.ods\x1b[0m", cell]);
}

#[test]
fn folders_are_compared_file_by_file_and_damage_spares_the_rest() {
    let scratch = Scratch::new();
    for (name, before, after) in [
        ("binary", Some("\0\x01"), Some("\0\x02")),
        ("created", None, Some("a")),
        ("damaged.zip", Some("[1]"), Some("PK\x03\x04")),
        ("deleted", Some("a"), None),
        ("in/keys", Some("[a/b]\nc/d=1\n"), Some("[a/b]\nc/d=2\n")),
        ("lines.txt", Some("a\nb\n"), Some("a\n\x1b[2J\nb\n")),
        ("nul", Some("nearly text\0"), Some("nearly text, too\0")),
        ("respelled", Some("{\"a\": 1, \"b\": 2}"), Some("{\"b\":2.0,\"a\":1}")),
        ("torn", Some("{\"a\": 1}"), Some("{\"a\": ")),
    ] {
        for (side, content) in [("before", before), ("after", after)] {
            content.map(|content| scratch.file(&format!("{side}/{name}"), content));
        }
    }
    let (before, after) = (scratch.path("before"), scratch.path("after"));
    let files = &deskcap(&[&"diff", &before, &after]).ok()["files"];
    let kinds: Value =
        files.as_array().unwrap().iter().map(|f| (f["path"].as_str().unwrap(), f["kind"].clone())).collect();
    let expected = json!({
        "binary": "content", "created": "created", "damaged.zip": "unreadable", "deleted": "deleted",
        "in/keys": "keys", "lines.txt": "lines", "nul": "content", "torn": "format",
    });
    assert_eq!(kinds, expected);
    assert_eq!(
        files[4]["changed"],
        json!([{"pointer": "/groups/a~1b/c~1d", "key": "a/b/c/d", "before": "1", "after": "2"}])
    );

    let text = deskcap(&[&"diff", &"--format=text", &before, &after]).stdout;
    assert!(text.contains("+ line 2: \"\\u001b[2J\"") && !text.contains('\x1b'), "{text}");
    deskcap(&[&"diff", &before, &after.join("torn")]).refused("usage");
}

#[test]
fn a_hundred_differences_are_listed_and_all_are_counted() {
    let scratch = Scratch::new();
    let (before, after) = (scratch.file("a", "[]"), scratch.file("b", json!((0..250).collect::<Vec<_>>()).to_string()));
    let change = &deskcap(&[&"diff", &before, &after]).ok()["files"][0];
    assert_eq!((change["added"].as_array().unwrap().len(), &change["counts"]["added"]), (100, &json!(250)));
    assert!(deskcap(&[&"diff", &"--format=text", &before, &after]).stdout.ends_with("and 150 more\n"));
}

#[test]
fn rows_pair_by_primary_key_and_show_the_column_that_changed() {
    let scratch = Scratch::new();
    let database = |name, columns: &str, rows: &str| {
        let script = format!("CREATE TABLE stock ({columns}); INSERT INTO stock VALUES {rows}");
        tool(Command::new("sqlite3").arg(scratch.path(name)).arg(script));
        scratch.path(name)
    };
    let before = database("a", "code PRIMARY KEY, count", "('x', 1), ('y', 2)");
    let after = database("b", "code PRIMARY KEY, count", "('y', 5), ('x', 1)");
    let text = deskcap(&[&"diff", &"--format=text", &before, &after]).stdout;
    assert_eq!(text.lines().skip(1).collect::<Vec<_>>(), ["  ~ stock:[\"y\"] count: 2 → 5"]);
    let unkeyed = database("c", "code, count", "('x', 1), ('y', 2)");
    assert_eq!(deskcap(&[&"diff", &before, &unkeyed]).ok()["files"][0]["changed"][0]["key"], "stock: primary_key");
}

#[test]
fn a_dropped_view_and_a_changed_column_are_differences_of_two_databases() {
    let scratch = Scratch::new();
    let database = |name, sql| scratch.file(name, crate::support::made::sqlite(sql));
    let before = database("a.db", "CREATE TABLE t (a); CREATE VIEW v AS SELECT a FROM t;");
    let after = database("b.db", "CREATE TABLE t (a NOT NULL);");
    let counts = &deskcap(&[&"diff", &before, &after]).ok()["files"][0]["counts"];
    assert_eq!([&counts["removed"], &counts["changed"], &counts["added"]], [1, 1, 0], "{counts}");
}
