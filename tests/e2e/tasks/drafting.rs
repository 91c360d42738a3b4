//! How the draft weighs evidence, signs and the prompt, on small homes written here.

use super::*;
use crate::support::write;

/// Homes that each hold one version of `file`.
struct Homes {
    folder: tempfile::TempDir,
    file: &'static str,
}

impl Homes {
    fn new(file: &'static str, seed: &str, end: &str) -> Self {
        Self { folder: tempfile::tempdir().unwrap(), file }.with("seed", seed).with("end", end)
    }

    fn with(self, state: &str, content: &str) -> Self {
        write(self.folder.path().join(state).join(self.file), content);
        self
    }

    fn draft(&self, prompt: &str, shown: &[(&str, &str)]) -> Ran {
        draft(self.folder.path(), &["app"], prompt, shown, &self.folder.path().join("task.json"))
    }

    fn verdict(&self, content: &str) -> &'static str {
        let home = self.folder.path().join("attempt");
        write(home.join(self.file), content);
        verdict(&self.folder.path().join("task.json"), &home)
    }
}

fn note_codes(report: &Value) -> Vec<&str> {
    report["notes"].as_array().unwrap().iter().map(|note| note["code"].as_str().unwrap()).collect()
}

/// A document with a header field that no sign knows, and a zoom that one does.
fn list(mood: &str, zoom: u32, second: &str) -> String {
    format!(
        r#"<list mood="{mood}" zoom="{zoom}"><item name="Tea" qty="2"/><item name="Rice" qty="{second}"/><item name="Salt" qty="1"/></list>"#
    )
}

#[test]
fn what_differs_between_right_attempts_or_in_a_resave_is_noise() {
    let homes = Homes::new("a.xml", &list("calm", 1, "3"), &list("calm", 1, "40"))
        .with("other", &list("wild", 1, "40"))
        .with("resave", &list("odd", 1, "3"));
    for (shown, verdict) in [(&[][..], "fail"), (&[("--end", "other")], "pass"), (&[("--resave", "resave")], "pass")] {
        homes.draft("Set the quantity of Rice to 40.", shown).ok();
        assert_eq!(homes.verdict(&list("new", 9, "40")), verdict, "{shown:?}");
        assert_eq!(homes.verdict(&list("calm", 1, "41")), "fail");
    }
}

#[test]
fn a_task_still_passes_on_another_day_than_the_one_in_its_documents_header() {
    let dated = |day: &str, count| list("calm", 1, count).replace("mood=\"calm\"", &format!("date=\"{day}\""));
    for seed_day in ["2026-03-02", "2026-03-09"] {
        let homes = Homes::new("a.xml", &dated(seed_day, "3"), &dated("2026-03-09", "40"));
        write(homes.folder.path().join("end/.config/app/app.log"), "2026-03-09 10:41:07 started\n");
        homes.draft("Set the quantity of Rice to 40.", &[]).ok();
        assert_eq!(
            ["40", "41"].map(|count| homes.verdict(&dated("2026-04-01", count))),
            ["pass", "fail"],
            "{seed_day}"
        );
    }
}

#[test]
fn a_dated_backup_in_another_folder_is_no_part_of_the_task() {
    let homes = Homes::new("Documents/stock.xml", &list("calm", 1, "3"), &list("calm", 1, "40"));
    write(homes.folder.path().join("end/stock-20260309.bak"), list("calm", 1, "3"));
    homes.draft("Set the quantity of Rice to 40.", &[]).ok();
    write(homes.folder.path().join("attempt/stock-20260401.bak"), list("calm", 1, "3"));
    assert_eq!(["40", "41"].map(|count| homes.verdict(&list("calm", 1, count))), ["pass", "fail"]);
}

#[test]
fn a_wrong_state_overrules_a_sign_and_one_that_is_not_wrong_is_refused() {
    let homes =
        Homes::new("a.xml", &list("calm", 1, "3"), &list("calm", 1, "40")).with("zoomed", &list("calm", 5, "40"));
    homes.draft("Set the quantity of Rice to 40.", &[("--wrong", "zoomed")]).ok();
    assert_eq!([5, 1].map(|zoom| homes.verdict(&list("calm", zoom, "40"))), ["fail", "pass"]);
    homes.draft("Set the quantity of Rice to 40.", &[("--wrong", "end")]).refused("task_not_valid");
}

#[test]
fn the_prompt_can_ask_for_what_is_usually_noise() {
    let homes = Homes::new("a.xml", &list("calm", 1, "3"), &list("calm", 2, "3"));
    homes.draft("Zoom to 200%.", &[]).ok();
    assert_eq!([2, 3].map(|zoom| homes.verdict(&list("calm", zoom, "3"))), ["pass", "fail"]);
    homes.draft("Add some pepper.", &[]).refused("no_change");
}

#[test]
fn a_users_own_fields_are_guarded_whatever_they_are_called() {
    let stock = |count: u32, max: u32, saves: u32| {
        format!(
            r#"{{"save_count": {saves}, "parts": [{{"name": "Bolt", "count": {count}, "max": 9}}, {{"name": "Nut", "count": 5, "max": {max}}}]}}"#
        )
    };
    let homes = Homes::new("stock.json", &stock(1, 7, 3), &stock(12, 7, 4));
    let report = homes.draft("Set the count of Bolt to 12.", &[]).ok();
    assert_eq!(
        [stock(12, 7, 9), stock(12, 8, 4), stock(13, 7, 4)].map(|attempt| homes.verdict(&attempt)),
        ["pass", "fail", "fail"]
    );
    let values = report["files"][0]["values"].as_array().unwrap();
    assert_eq!((&values[0]["pointer"], &values[0]["noise"]), (&"/parts/[name=Bolt]/count".into(), &Value::Null));
    assert!(values[1]["pointer"] == "/save_count" && values[1]["noise"].as_str().unwrap().starts_with("counter: "));
}

#[test]
fn a_reference_is_followed_to_its_name_however_the_ids_are_numbered() {
    let book = |payees: [(u32, &str); 2], entry: &str| {
        let payees = payees.map(|(id, name)| format!(r#"<payee id="{id}" name="{name}"/>"#)).concat();
        format!(r#"<book>{payees}{entry}</book>"#)
    };
    let (first, swapped) = ([(1, "Baker"), (2, "Grocer")], [(2, "Baker"), (1, "Grocer")]);
    let homes = Homes::new("a.xml", &book(first, ""), &book(first, r#"<entry payee="2" sum="8.5"/>"#));
    homes.draft("Record 8.50 paid to Grocer.", &[]).ok();
    assert_eq!(homes.verdict(&book(swapped, r#"<entry payee="1" sum="8.5"/>"#)), "pass");
    assert_eq!(homes.verdict(&book(swapped, r#"<entry payee="2" sum="8.5"/>"#)), "fail");
}

#[test]
fn formatting_counts_and_the_splitting_of_runs_does_not() {
    let letter = |text: &str| format!(r#"<doc><p>Dear <span font="italic">all</span>,</p><p>{text}</p></doc>"#);
    let homes =
        Homes::new("a.xml", &letter("Come at noon today."), &letter(r#"Come <span font="bold">at noon</span> today."#));
    homes.draft("Make \"at noon\" bold.", &[]).ok();
    assert_eq!(
        homes.verdict(&letter(r#"<span>Come </span><span font="bold">at</span><span font="bold"> noon</span> today."#)),
        "pass"
    );
    assert_eq!(homes.verdict(&letter(r#"Come at <span font="bold">noon</span> today."#)), "fail");
}

#[test]
fn in_settings_the_siblings_of_an_edited_record_are_guarded_and_other_settings_are_not() {
    let hosts = |theme: &str, first: &str, more: &str| {
        format!("[look]\ntheme={theme}\n[home]\nhost={first}\nport=22\n[work]\nhost=w\nport=23\n{more}")
    };
    let added = "[lab]\nhost=lab.example\nport=2200\n";
    let homes = Homes::new(".config/app/hosts.conf", &hosts("dark", "h", ""), &hosts("dark", "h", added));
    homes.draft("Add the connection lab, to lab.example on port 2200.", &[]).ok();
    assert_eq!(
        [hosts("light", "h", added), hosts("dark", "x", added)].map(|attempt| homes.verdict(&attempt)),
        ["pass", "fail"]
    );
}

#[test]
fn other_settings_are_guarded_unless_the_author_frees_them() {
    let settings = |width: u32, wrap: bool| format!("[editor]\nwidth={width}\nwrap={wrap}\n");
    let homes = Homes::new(".config/app/app.conf", &settings(8, true), &settings(4, true));
    for (answers, verdict) in [(&[][..], "fail"), (&[("--free=other-settings", "")], "pass")] {
        homes.draft("Set the width to 4.", answers).ok();
        assert_eq!([true, false].map(|wrap| homes.verdict(&settings(4, wrap))), ["pass", verdict]);
    }
}

#[test]
fn both_halves_of_a_request_are_checked_even_if_one_goes_by_another_name() {
    let settings = |size: u32, scheme: u32| format!("[look]\nsize={size}\nscheme={scheme}\n");
    let homes = Homes::new(".config/app/app.conf", &settings(10, 0), &settings(14, 2));
    homes.draft("Set the font size to 14 and switch to dark mode.", &[]).ok();
    assert_eq!([2, 0].map(|scheme| homes.verdict(&settings(14, scheme))), ["pass", "fail"]);
}

#[test]
fn a_time_that_marks_a_record_is_checked_for_being_there() {
    let notes = |garden: &str, kitchen: &str| {
        format!(r#"[{{"title": "Garden", "deleted_at": {garden}}}, {{"title": "Kitchen", "deleted_at": {kitchen}}}]"#)
    };
    let homes = Homes::new("notes.json", &notes("null", "null"), &notes("1798198721", "null"));
    homes.draft("Move the note Garden to the trash.", &[]).ok();
    assert_eq!(
        [notes("1799000013", "null"), notes("null", "1799000013")].map(|attempt| homes.verdict(&attempt)),
        ["pass", "fail"]
    );
}

#[test]
fn new_files_are_found_under_any_generated_name_and_a_deleted_one_under_none() {
    let folder = tempfile::tempdir().unwrap();
    let states: [(&str, &[(&str, &str)]); 5] = [
        ("seed", &[("kept.txt", "keep"), ("old.txt", "old")]),
        ("end", &[("kept.txt", "keep"), ("n/3f9a1c7e52b84d06.txt", "Tulips"), ("n/b71e04c9d3a2f685.txt", "Onions")]),
        ("right", &[("kept.txt", "keep"), ("n/0a1b2c3d4e5f6a7b.txt", "Onions"), ("n/9f8e7d6c5b4a3f2e.txt", "Tulips")]),
        ("half", &[("kept.txt", "keep"), ("n/0a1b2c3d4e5f6a7b.txt", "Onions")]),
        (
            "renamed",
            &[
                ("kept.txt", "keep"),
                ("older.txt", "old"),
                ("n/0a1b2c3d4e5f6a7b.txt", "Onions"),
                ("n/9f8e7d6c5b4a3f2e.txt", "Tulips"),
            ],
        ),
    ];
    for (state, files) in states {
        files.iter().for_each(|(path, text)| drop(write(folder.path().join(state).join(path), text)));
    }
    let task = folder.path().join("task.json");
    draft(folder.path(), &["app"], "Delete old.txt, and add the notes \"Tulips\" and \"Onions\".", &[], &task).ok();
    assert_eq!(
        ["right", "half", "renamed"].map(|state| verdict(&task, &folder.path().join(state))),
        ["pass", "fail", "fail"]
    );
}

#[test]
fn fairness_notes_say_where_the_task_and_the_prompt_disagree() {
    let homes = Homes::new("a.txt", "one\n", "one\nCall the plumber\n");
    assert_eq!(note_codes(&homes.draft("End the list with \"Call the plumber\".", &[]).ok()), [""; 0]);
    let report = homes.draft("End the list with a reminder for 17 people.", &[]).ok();
    assert_eq!(note_codes(&report), ["unprompted_text", "unchecked_value"]);
}

#[test]
fn without_guards_the_self_test_names_the_mutants_that_survive() {
    let homes = Homes::new("a.xml", &list("calm", 1, "3"), &list("calm", 1, "40"));
    let guarded = homes.draft("Set Rice to 40.", &[]).ok();
    assert_eq!([&guarded["self_test"]["mutants"], &guarded["self_test"]["caught"]], [6, 6]);
    let bare = homes.draft("Set Rice to 40.", &[("--no-guards", "")]).ok();
    assert_eq!((&bare["guards"][0]["kind"], &bare["self_test"]["caught"]), (&"unchanged".into(), &4.into()));
    assert!(bare["self_test"]["survivors"][0].as_str().unwrap().contains("a sibling deleted"));
    assert_eq!(homes.verdict(&list("wild", 1, "40")), "pass");
}

#[test]
fn a_large_edit_is_held_whole_and_shown_cut() {
    let table = |factor: u32, last: u32| {
        let rows = (0..3_000)
            .map(|n| format!(r#"<row name="item {n}" price="{}"/>"#, if n == 2_999 { last } else { 7 + n * factor }));
        format!("<rows>{}</rows>", rows.collect::<String>())
    };
    let homes = Homes::new("a.xml", &table(1, 5), &table(2, 10));
    assert!(homes.draft("Double the steps between prices.", &[]).stdout.len() < 25_000);
    assert_eq!([10, 5].map(|last| homes.verdict(&table(2, last))), ["pass", "fail"]);
}

#[test]
fn the_guarded_settings_are_those_beside_the_edit_even_if_an_earlier_group_went_away() {
    let settings = |first: &str, width: u32, wrap: bool| format!("{first}[editor]\nwidth={width}\nwrap={wrap}\n");
    let homes = Homes::new(".config/app/app.conf", &settings("[advice]\ntip=7\n", 8, true), &settings("", 4, true));
    homes.draft("Set the width to 4, and keep the other settings.", &[]).ok();
    assert_eq!([true, false].map(|wrap| homes.verdict(&settings("", 4, wrap))), ["pass", "fail"]);
}

#[test]
fn an_apostrophe_does_not_hide_the_rest_of_the_prompt() {
    let list = |names: &[&str]| {
        format!("<list>{}</list>", names.iter().map(|name| format!(r#"<item name="{name}"/>"#)).collect::<String>())
    };
    let homes = Homes::new("a.xml", &list(&["Tea", "Rice"]), &list(&["Tea", "Rice", "the kids' shoes"]));
    for prompt in ["Add \"the kids' shoes\" at the end.", "Add the kids' shoes at the end."] {
        assert_eq!(note_codes(&homes.draft(prompt, &[]).ok()), [""; 0]);
        assert_eq!(homes.verdict(&list(&["the kids' shoes", "Tea", "Rice"])), "fail", "{prompt}");
    }
}
