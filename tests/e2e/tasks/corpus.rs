//! Scores the draft on real saves: every attempt that it was not shown must get its verdict.

use super::*;

/// The demonstration put a file in the Trash, and this attempt deleted it for good. That is the choice `trash`.
const REFUSED_BY_A_DEFAULT: [&str; 1] = ["pcmanfm-tidy-fr/redo should \"pass\""];

fn draft_case(name: &str, shown: &[(&str, &str)], task: &Path) -> Ran {
    let (folder, about) = case(name);
    // An application that has no save has no `resave`.
    let shown: &Vec<_> =
        &shown.iter().copied().filter(|own| own.1 != "resave" || folder.join(own.1).exists()).collect();
    let applications = [&about].into_iter().chain(about["also"].as_array().into_iter().flatten());
    let names =
        applications.flat_map(|own| [&own["package"], &own["desktop_entry"], &own["window_class"], &own["command"][0]]);
    let apps: Vec<&str> = names.map(|name| name.as_str().unwrap()).collect();
    draft(&folder, &apps, about["prompt"].as_str().unwrap(), shown, task)
}

/// What a draft decided, a line for each change, check and choice, and its grade of every state.
fn digest(report: &Value, task: &Value, grades: &[(&String, Value)]) -> String {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let words = |value: &Value, keys: &[&str]| {
        let word = |key: &&str| match &value[*key] {
            Value::Null => None,
            Value::String(text) => Some(text.chars().take(120).collect()),
            other => Some(other.to_string()),
        };
        keys.iter().filter_map(word).filter(|word: &String| !word.is_empty()).collect::<Vec<_>>().join(" ")
    };
    let mut lines = Vec::new();
    for file in list(&report["files"]) {
        lines.push(format!("file {}", words(&file, &["path", "change", "rule"])));
        for value in list(&file["values"]) {
            let held = if value["noise"].is_null() { "checked" } else { "free" };
            lines.push(format!("  {held} {}", words(&value, &["rule", "change", "pointer"])));
        }
    }
    let sections = [
        ("part", list(&task["parts"]), &["description"][..]),
        ("check", list(&task["checks"]), &["role", "kind", "file", "file_pattern", "folder"]),
        ("choice", list(&task["choices"]), &["id", "pinned"]),
        ("note", list(&report["notes"]), &["code"]),
    ];
    for (lead, items, keys) in sections {
        lines.extend(items.iter().map(|item| format!("{lead} {}", words(item, keys))));
    }
    lines.extend(grades.iter().map(|(state, grade)| format!("state {state} {}", words(grade, &["result", "score"]))));
    lines.join("\n")
}

fn misjudged(mode: &str, shown: &[(&str, &str)]) -> (usize, Vec<String>) {
    let scratch = tempfile::tempdir().unwrap();
    let task = scratch.path().join("task.json");
    let (mut attempts, mut wrong) = (0, Vec::new());
    for entry in std::fs::read_dir(project("fixtures/corpus")).unwrap().flatten().filter(|entry| entry.path().is_dir())
    {
        let name = entry.file_name().into_string().unwrap();
        let ((folder, about), ran) = (case(&name), draft_case(&name, shown, &task));
        let (report, states) = (ran.ok(), about["states"].as_object().unwrap());
        assert!(ran.stdout.len() < 25_000, "{name}: a draft of {} bytes", ran.stdout.len());
        assert!(SCHEMA.is_valid(&read_json(&task)), "{name}");
        assert!(report["self_test"]["mutants"].as_u64() > Some(0), "{name}");
        let grades: Vec<_> = states.keys().map(|state| (state, check(&task, &folder.join(state)).json())).collect();
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(format!("{name}.{mode}"), digest(&report, &read_json(&task), &grades));
        });
        wrong.extend(
            report["self_test"]["survivors"].as_array().unwrap().iter().map(|mutant| format!("{name}: {mutant}")),
        );
        for (state, grade) in grades {
            attempts += 1;
            let (verdict, score) = (&states[state]["verdict"], grade["score"].as_f64().unwrap());
            let is_scored_right = match &**state {
                "seed" | "resave" | "collateral" => score == 0.0,
                "partial" if grade["parts"].as_array().unwrap().len() > 1 => 0.0 < score && score < 1.0,
                _ => (score == 1.0) == (verdict == "pass"),
            };
            if (verdict == "pass") != (grade["result"] == "passed") {
                wrong.push(format!("{name}/{state} should {verdict}"));
            } else if !is_scored_right {
                wrong.push(format!("{name}/{state} scores {score}"));
            }
        }
    }
    (attempts, wrong)
}

#[test]
fn one_demonstration_judges_every_attempt() {
    let (attempts, wrong) = misjudged("single", &[]);
    assert!(attempts >= 40 * 9 && wrong == REFUSED_BY_A_DEFAULT, "{attempts} attempts: {wrong:#?}");
}

#[test]
fn a_calibrated_draft_judges_every_attempt() {
    let (attempts, wrong) = misjudged("calibrated", &[("--end", "end-again"), ("--resave", "resave")]);
    assert!(attempts >= 40 * 9 && wrong == REFUSED_BY_A_DEFAULT, "{attempts} attempts: {wrong:#?}");
}

#[test]
fn a_failed_likeness_shows_what_was_expected_and_found() {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let scratch = tempfile::tempdir().unwrap();
    let task = scratch.path().join("task.json");
    for (name, state) in [("gimp-grayscale-jpeg", "near-scribble"), ("audacity-fade-mp3", "near")] {
        draft_case(name, &[], &task).ok();
        let checks = |state| check(&task, &case(name).0.join(state)).json()["checks"].as_array().unwrap().clone();
        assert!(checks("redo").iter().all(|check| check.get("pictures").is_none()));
        let pictures = checks(state).iter().find_map(|check| check.get("pictures").cloned()).unwrap();
        let [expected, found, difference] = ["expected", "found", "difference"].map(|key| {
            BASE64_STANDARD
                .decode(pictures[key].as_str().unwrap().strip_prefix("data:image/png;base64,").unwrap())
                .unwrap()
        });
        assert!(expected != found && [expected, found, difference].iter().all(|png| png.starts_with(b"\x89PNG")));
    }
}

#[test]
fn the_trash_is_freed_by_the_author_or_by_another_right_attempt() {
    let scratch = tempfile::tempdir().unwrap();
    let ((folder, about), task) = (case("pcmanfm-tidy-fr"), scratch.path().join("task.json"));
    for shown in [("--free=trash", ""), ("--end", "redo")] {
        draft_case("pcmanfm-tidy-fr", &[shown], &task).ok();
        for (state, attempt) in about["states"].as_object().unwrap() {
            assert_eq!(attempt["verdict"], verdict(&task, &folder.join(state)), "{state} with {shown:?}");
        }
    }
}

#[test]
fn without_a_prompt_a_new_note_a_setting_and_a_shuffled_list_are_still_judged() {
    let scratch = tempfile::tempdir().unwrap();
    let task = scratch.path().join("task.json");
    for name in ["gnote-note", "mousepad-setting", "poedit-translation", "ktimetracker-subtask"] {
        let (folder, about) = case(name);
        let report = draft(&folder, &[about["package"].as_str().unwrap()], "", &[], &task).ok();
        assert!(report["task"]["prompt"].as_str().unwrap().starts_with("REPLACE"));
        for (state, attempt) in about["states"].as_object().unwrap() {
            assert_eq!(attempt["verdict"], verdict(&task, &folder.join(state)), "{name}/{state}");
        }
    }
}

#[test]
fn a_guard_passes_on_the_seed_and_names_the_place_of_harm() {
    let scratch = tempfile::tempdir().unwrap();
    let task = scratch.path().join("task.json");
    for (name, place) in [
        ("calc-cell", "B9"),
        ("sqlitebrowser-row", "P-13540"),
        ("homebank-transaction", "Harbour Books"),
        ("gnote-note", "no such file"),
    ] {
        let (folder, about) = case(name);
        draft(&folder, &[about["package"].as_str().unwrap()], about["prompt"].as_str().unwrap(), &[], &task).ok();
        let failed = |state: &str| {
            let checks = check(&task, &folder.join(state)).json()["checks"].as_array().unwrap().clone();
            checks.into_iter().filter(|check| check["result"] != "passed").collect::<Vec<_>>()
        };
        assert!(failed("seed").iter().all(|check| check["role"] != "guard"), "{name}");
        let [guard] = &failed("collateral")[..] else { panic!("{name}") };
        assert!(guard["role"] == "guard" && guard["found"].as_str().unwrap().contains(place), "{guard}");
    }
}
