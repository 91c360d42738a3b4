//! Tasks of format 2, written by hand: the score, the looser checks, assets and the versions of views.

use super::*;

struct Home(tempfile::TempDir);

impl Home {
    fn new(files: &[(&str, &[u8])]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("home")).unwrap();
        files.iter().for_each(|(path, bytes)| drop(write(folder.path().join("home").join(path), bytes)));
        Self(folder)
    }

    /// Grades a task that has `fields` beside its name and prompt.
    fn check(&self, mut fields: Value) -> Checked {
        (fields["name"], fields["prompt"]) = (json!("t"), json!("Do it."));
        fields["version"] = fields.get("version").cloned().unwrap_or(json!(2));
        let ran = check(&write(self.0.path().join("task.json"), fields.to_string()), &self.0.path().join("home"));
        assert!(ran.status == 2 || SCHEMA.is_valid(&fields), "{fields}");
        ran
    }

    fn passes(&self, check: Value) -> bool {
        let ran = self.check(json!({"checks": [check]}));
        assert!(ran.status <= 1, "{ran:?}");
        ran.status == 0
    }
}

#[test]
fn the_score_is_the_weight_of_the_parts_done_unless_a_guard_fails() {
    let line =
        |text: &str, key: &str, value: &str| json!({"kind": "lines_present", "file": "a", "lines": [text], key: value});
    let checks =
        [line("one", "part", "a"), line("two", "part", "a"), line("three", "part", "b"), line("old", "role", "guard")];
    let task = json!({"parts": [{"id": "a"}, {"id": "b", "weight": 3}], "checks": checks});
    for (text, expected) in [
        ("old", [0.0, 0.0, 0.0]),
        ("old\none", [0.0, 0.0, 1.0]),
        ("old\none\ntwo", [0.0, 0.25, 2.0]),
        ("old\nthree", [0.0, 0.75, 1.0]),
        ("one\ntwo\nthree", [0.0, 0.0, 3.0]),
        ("old\none\ntwo\nthree", [1.0, 1.0, 3.0]),
    ] {
        let grade = Home::new(&[("a", text.as_bytes())]).check(task.clone()).json();
        let [reward, score, share] = ["reward", "score", "checks_passed"].map(|key| grade[key].as_f64().unwrap());
        assert_eq!([reward, score, (3.0 * share).round()], expected, "{text}");
    }
}

#[test]
fn alternatives_patterns_and_tolerances_pass_what_they_say_and_no_more() {
    let home = Home::new(&[
        ("a.json", br#"{"sum": 10.04}"#),
        ("a.xml", b"<r><i>Tea  time</i><i n='2'>INV-204</i></r>"),
        ("a.csv", b"item,price\ntea,3.80\n"),
    ]);
    let near = |tolerance| json!({"kind": "value_equals", "file": "a.json", "pointer": "/sum", "value": 10, "tolerance": tolerance});
    let text =
        |pattern| json!({"kind": "text_matches", "file": "a.xml", "pointer": "/root/children/1", "pattern": pattern});
    let row = |price| json!({"kind": "row_present", "file": "a.csv", "format": "csv", "where": {"price": price}});
    let any = |last| json!({"kind": "any_of", "file": "a.json", "checks": [near(0.0), last]});
    let selected = |own: &str| json!({"kind": "value_equals", "file": "a.xml", "pointer": format!("/root/children/[>text()={own}]/name"), "value": "i"});
    for (right, wrong) in [
        (near(0.05), near(0.03)),
        (text(r"INV-\d+"), text("INV")),
        (row(json!({"near": 3.8, "tolerance": 0})), row(json!("3.8"))),
        (row(json!({"any_of": ["1", "3.80"]})), row(json!({"matches": "3"}))),
        (any(near(0.1)), any(near(0.01))),
        (selected("Tea time"), selected("Tea")),
    ] {
        assert!(home.passes(right.clone()) && !home.passes(wrong), "{right}");
    }
}

#[test]
fn an_asset_is_compared_by_its_bytes_and_a_missing_one_is_refused() {
    let task = |name| json!({"assets": {"logo": {"base64": "AAEC"}}, "checks": [{"kind": "same_as", "file": "a", "asset": name}]});
    assert_eq!([[0, 1, 2], [0, 1, 3]].map(|bytes| Home::new(&[("a", &bytes)]).check(task("logo")).status), [0, 1]);
    assert!(Home::new(&[]).check(task("icon")).refused("invalid_task").contains("icon"));
}

#[test]
fn a_task_gets_the_version_of_a_view_that_it_names() {
    let home = Home::new(&[("a.db", &sqlite("CREATE TABLE t (x);"))]);
    let checks = json!([{"kind": "value_equals", "file": "a.db", "pointer": "/schema/0/table", "value": "t"}]);
    let graded = |views| home.check(json!({"views": views, "checks": checks}));
    assert_eq!(graded(json!({"sqlite": 2})).status, 0);
    let earlier = graded(json!({})).json();
    assert!(earlier["result"] == "failed" && earlier["checks"][0]["found"].as_str().unwrap().contains("views"));
    graded(json!({"sqlite": 99})).refused("newer_format");
}

#[test]
fn only_format_2_folds_text_and_fails_a_document_that_is_too_large() {
    let home = Home::new(&[("a", "cre\u{300}me \n".as_bytes())]);
    std::fs::File::create(home.0.path().join("home/huge")).unwrap().set_len(3 << 30).unwrap();
    let status = |version, file| {
        home.check(json!({"version": version, "checks": [{"kind": "lines_present", "file": file, "lines": ["crème"]}]}))
            .status
    };
    assert_eq!([status(1, "a"), status(2, "a"), status(1, "huge"), status(2, "huge")], [1, 0, 3, 1]);
}

#[test]
fn a_malformed_task_is_refused_with_its_fault() {
    let goal = |part| json!([{"kind": "file_present", "file": "a", "part": part}]);
    for (task, named) in [
        (json!({"parts": [{"id": "a"}], "checks": goal("b")}), "\"b\""),
        (json!({"parts": [{"id": "a"}, {"id": "idle"}], "checks": goal("a")}), "idle"),
        (json!({"parts": [{"id": "a", "weight": 0}], "checks": goal("a")}), "weight"),
        (json!({"checks": [{"kind": "line_count", "file": "a", "matches": "(", "equals": 1}]}), "pattern"),
        (json!({"version": 1, "checks": [{"kind": "folder_present", "folder": "a"}]}), "2"),
    ] {
        let message = Home::new(&[]).check(task).refused("invalid_task");
        assert!(message.contains(named), "{message}");
    }
}
