//! Each kind of check, on files written here.

use super::*;

fn home() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    write(at("todo.txt"), format!("milk\r\nmilk\r\n{}far down\r\n", "filler\r\n".repeat(6_000)));
    write(at("app.ini"), "[view]\nwrap=true\n");
    write(at("app.toml"), "top = 1\nlist = [\n  1,\n]\n");
    write(
        at("a.json"),
        r#"{"big": 9007199254740993, "ratio": 1.1, "none": null, "a/b": 1, "items": [{"id": "x", "at": {"city": "Oslo"}}, {"id": "y"}, {"id": "y"}]}"#,
    );
    write(
        at("a.xml"),
        r#"<doc><p id="1">Meet <b>at</b>  noon</p><p id="2"><t v="ab"/><t v="c"/></p><q size="5.00"><n> A  b </n></q></doc>"#,
    );
    write(at("half.xml"), "<?xml version=\"1.0\"?><doc><p>");
    write(at("notes/old.note"), "old\n");
    write(at("notes/9f3a.note"), "new\n");
    let rows = "CREATE TABLE t(id INTEGER PRIMARY KEY, name, qty); WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 900) INSERT INTO t SELECT i, 'n' || i, NULL FROM n";
    tool(Command::new("sqlite3").arg(at("a.db")).arg(rows));
    std::fs::copy(at("a.db"), at("busy.db")).unwrap();
    write(at("busy.db-journal"), [0xd9, 0xd5, 0x05, 0xf9, 0x20, 0xa1, 0x63, 0xd7, 0, 0, 0, 0]);
    write(at("keys/all"), "[org/example]\nwidth=uint32 4\n");
    std::fs::create_dir_all(at(".config/dconf")).unwrap();
    tool(Command::new("dconf").arg("compile").arg(at(".config/dconf/user")).arg(at("keys")));
    std::os::unix::fs::symlink(project("Cargo.toml"), at("outside")).unwrap();
    folder
}

fn grade(home: &Path, task: &Value) -> Checked {
    let file = tempfile::NamedTempFile::new().unwrap();
    check(&write(file.path(), task.to_string()), home)
}

fn task(checks: impl Into<Value>) -> Value {
    json!({"name": "t", "prompt": "p", "checks": checks.into()})
}

#[test]
fn every_kind_decides_by_its_own_rule() {
    let value = |file: &str, pointer: &str, value: Value| json!({"kind": "value_equals", "file": file, "pointer": pointer, "value": value});
    let absent = |file: &str, pointer: &str| json!({"kind": "value_absent", "file": file, "pointer": pointer});
    let with = |mut check: Value, key: &str, extra: Value| {
        check[key] = extra;
        check
    };
    let first = "/root/children/[name=p][@id=1]";
    let passing = [
        json!({"kind": "file_present", "file": "todo.txt"}),
        json!({"kind": "file_absent", "file": "outside"}),
        json!({"kind": "lines_present", "file": "todo.txt", "lines": ["milk", "far down"]}),
        json!({"kind": "lines_present", "file": "app.ini", "lines": ["wrap=true"]}),
        json!({"kind": "lines_absent", "file": "gone.txt", "lines": ["milk"]}),
        json!({"kind": "line_count", "file": "todo.txt", "exact": "milk", "equals": 2}),
        json!({"kind": "line_count", "file": "todo.txt", "contains": "ill", "at_least": 6000}),
        value("a.json", "/big", json!(9_007_199_254_740_993_u64)),
        value("a.json", "/none", Value::Null),
        value("a.json", "/a~1b", json!(1.0)),
        value("a.json", "/items/[>at~1city=Oslo]/id", json!("x")),
        value("app.toml", "/lines/0", json!("top = 1")),
        with(value("app.toml", "/top", json!(1)), "format", json!("toml")),
        with(value("a.json", "/ratio", json!(1)), "tolerance", json!(0.1)),
        with(value("a.xml", "/root/children/[>n=A b]/attributes/size", json!(5)), "tolerance", json!(0)),
        value("a.xml", "/root/children/[>t@v=c]/attributes/id", json!("2")),
        absent("a.json", "/items/[id=z]"),
        absent("gone.json", "/a"),
        json!({"kind": "text_equals", "file": "a.xml", "pointer": first, "value": "Meet at noon", "normalize_whitespace": true}),
        json!({"kind": "text_equals", "file": "a.xml", "pointer": "/root", "value": "abc", "text_attribute": "v"}),
        json!({"kind": "text_contains", "file": "a.xml", "pointer": first, "value": "et at"}),
        json!({"kind": "member_count", "file": "a.json", "pointer": "/items", "matching": "[id=y]", "equals": 2}),
        json!({"kind": "row_present", "file": "a.db", "table": "t", "where": {"id": 899, "qty": null}}),
        json!({"kind": "row_absent", "file": "a.db", "table": "t", "where": {"id": "899"}}),
        json!({"kind": "row_count", "file": "a.db", "table": "t", "equals": 900}),
        json!({"kind": "dconf_equals", "key": "/org/example/width", "value": "uint32 4"}),
        json!({"kind": "dconf_absent", "key": "/org/example/height"}),
        json!({"kind": "lines_present", "file_pattern": "notes/*.note", "except": ["old.note"], "lines": ["new"]}),
        json!({"kind": "record_count", "file": "a.xml", "within": [{"name": "doc"}], "record": {"name": "p", "value": "Meet at noon"}, "after": null, "equals": 1}),
        json!({"kind": "unchanged", "file": "notes/old.note", "expect": {"name": "file", "children": [{"name": "line", "value": "old"}, {"name": "line", "value": "x", "optional": true}]}}),
    ];
    let failing = [
        json!({"kind": "file_present", "file": "notes"}),
        json!({"kind": "lines_present", "file": "todo.txt", "lines": ["mil"]}),
        json!({"kind": "lines_absent", "file": "todo.txt", "lines": ["eggs", "far down"]}),
        json!({"kind": "lines_absent", "file": "a.db", "lines": ["x"]}),
        json!({"kind": "line_count", "file": "todo.txt", "exact": "milk", "at_most": 1}),
        value("a.json", "/big", json!(9_007_199_254_740_992_u64)),
        value("a.json", "/missing", Value::Null),
        value("a.json", "/items/[id=y]/id", json!("y")),
        value("app.ini", "/groups/view/wrap", json!(true)),
        value("app.toml", "/top", json!(1)),
        with(value("a.json", "/none", json!(0)), "tolerance", json!(1)),
        absent("a.json", "/none"),
        absent("a.json", "/items/[id=z]/id"),
        absent("half.xml", "/root/attributes/x"),
        json!({"kind": "text_equals", "file": "a.xml", "pointer": first, "value": "Meet at noon"}),
        json!({"kind": "member_count", "file": "a.json", "pointer": "/missing", "equals": 0}),
        json!({"kind": "row_absent", "file": "a.db", "table": "typo", "where": {"id": 1}}),
        json!({"kind": "row_absent", "file": "a.db", "table": "t", "where": {"typo": 1}}),
        json!({"kind": "dconf_equals", "key": "/org/example/width", "value": "4"}),
        json!({"kind": "lines_present", "file_pattern": "notes/*.note", "lines": ["new"]}),
        json!({"kind": "unchanged", "file": "notes/old.note", "expect": {"name": "file"}}),
    ];
    let home = home();
    for (checks, status, result) in [(&passing[..], 0, "passed"), (&failing[..], 1, "failed")] {
        assert!(SCHEMA.is_valid(&task(checks)));
        let ran = grade(home.path(), &task(checks));
        for (at, (graded, check)) in ran.json()["checks"].as_array().unwrap().iter().zip(checks).enumerate() {
            assert_eq!(
                (&graded["result"], &graded["id"]),
                (&json!(result), &json!(format!("check-{}", at + 1))),
                "{check}: {graded}"
            );
            assert!(graded["expected"].as_str() > Some("") && graded["found"].as_str() > Some(""));
        }
        assert_eq!((ran.status, ran.json()["checks"].as_array().unwrap().len()), (status, checks.len()));
    }
}

#[test]
fn what_cannot_be_read_is_undecided_unless_another_check_fails() {
    let home = home();
    let listing = || tool(Command::new("find").arg(home.path()).args(["-printf", "%p %s %T@ %C@\n"]));
    let before = listing();
    let busy = json!({"kind": "row_count", "file": "busy.db", "table": "t", "equals": 900});
    let ran = grade(home.path(), &task([busy.clone()]));
    assert_eq!((ran.status, &ran.json()["result"]), (3, &json!("undecided")));
    assert_eq!(grade(home.path(), &task([busy, json!({"kind": "file_absent", "file": "a.db"})])).status, 1);
    assert_eq!(listing(), before, "grading changed the home");
}

#[test]
fn a_bad_task_is_refused_with_the_check_the_field_and_the_nearest_name() {
    let home = tempfile::tempdir().unwrap();
    let cases = [
        (json!({"kind": "lines_presnt", "file": "a", "lines": ["x"]}), ["\"kind\"", "lines_present"]),
        (json!({"kind": "lines_present", "file": "a", "line": ["x"]}), ["\"line\"", "\"lines\""]),
        (json!({"knd": "file_present", "file": "a"}), ["\"knd\"", "\"kind\""]),
        (json!({"kind": "file_present", "file": "a/../b"}), ["\"file\"", ".."]),
        (
            json!({"kind": "row_count", "file": "a", "table": "t", "equals": 1, "at_most": 2}),
            ["exactly one", "at_least"],
        ),
        (json!({"kind": "line_count", "file": "a", "exact": "x", "equals": -1}), ["\"equals\"", "whole number"]),
        (json!({"kind": "value_absent", "file": "a", "pointer": "wrap"}), ["\"pointer\"", "start with /"]),
        (
            json!({"kind": "value_equals", "file": "a", "pointer": "/a", "value": "5", "tolerance": 1}),
            ["\"value\"", "number"],
        ),
        (
            json!({"kind": "unchanged", "file": "a", "expect": {"name": "file", "optionl": true}}),
            ["\"expect\"", "\"optional\""],
        ),
        (
            json!({"kind": "unchanged", "file": "a", "expect": {"name": "file"}, "rules": {"ignor": {}}}),
            ["\"rules\"", "ignore"],
        ),
    ];
    for (mut check, facts) in cases {
        check["id"] = json!("mine");
        assert!(!SCHEMA.is_valid(&task([check.clone()])), "{check}");
        let message = grade(home.path(), &task([check])).refused("invalid_task");
        assert!(facts.iter().chain(&["\"mine\""]).all(|fact| message.contains(fact)), "{message}");
    }
    let sound = json!({"id": "x", "kind": "file_present", "file": "a"});
    let changed = |key: &str, value: Value| {
        let mut task = task([sound.clone()]);
        task[key] = value;
        grade(home.path(), &task)
    };
    assert!(changed("name", json!("smoke")).refused("invalid_task").contains("smoke"));
    assert!(changed("checks", json!([sound, sound])).refused("invalid_task").contains("two checks"));
    assert!(
        changed("checks", json!([{"kind": "file_present", "file": "a", "format": "xlm"}]))
            .refused("invalid_task")
            .contains("\"xml\"")
    );
    changed("version", json!(3)).refused("newer_format");
    check(&write(home.path().join("cut.json"), "{\"name\":"), home.path()).refused("invalid_task");
}

#[test]
fn a_check_that_looks_in_the_wrong_way_is_told_so_and_keeps_its_verdict() {
    let home = home();
    for (check, result, found) in [
        (
            json!({"kind": "value_absent", "file": "app.toml", "pointer": "/top"}),
            "passed",
            r#"nothing; the pointer needs "format": "toml""#,
        ),
        (json!({"kind": "value_absent", "file": "app.toml", "pointer": "/bottom"}), "passed", "nothing"),
        (
            json!({"kind": "file_present", "file": "~/todo.txt"}),
            "failed",
            "no such file; a check's path starts at the home, so leave out the ~/",
        ),
        (
            json!({"kind": "dconf_absent", "file_pattern": "*.none", "key": "/org/example/width"}),
            "passed",
            "no such file",
        ),
    ] {
        let graded = &grade(home.path(), &task([check])).json()["checks"][0];
        assert_eq!([&graded["result"], &graded["found"]], [result, found]);
    }
}

#[test]
fn the_other_files_that_deskcap_writes_are_not_taken_for_a_task() {
    for (file, what) in [
        (json!({"operation": "describe", "predicate_type": "deskcap.desktop-application-task"}), "a command's result"),
        (json!([{"id": "deploy", "type": "deploy_env", "env_id": "pen"}]), "agentenv's steps"),
        (json!({"zzz": 1}), "the valid names are $schema, version"),
    ] {
        let message = grade(Path::new("/"), &file).refused("invalid_task");
        assert!(message.contains(what) && message.contains(".tmp"), "{message}");
    }
}
