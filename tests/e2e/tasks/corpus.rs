//! Scores the draft on real saves: every attempt that it was not shown must get its verdict.

use super::*;

fn misjudged(shown: &[(&str, &str)]) -> (usize, Vec<String>) {
    let scratch = tempfile::tempdir().unwrap();
    let task = scratch.path().join("task.json");
    let (mut attempts, mut wrong) = (0, Vec::new());
    for entry in std::fs::read_dir(project("fixtures/corpus")).unwrap().flatten().filter(|entry| entry.path().is_dir())
    {
        let name = entry.file_name().into_string().unwrap();
        let (folder, about) = case(&name);
        let apps = [&about["package"], &about["desktop_entry"], &about["window_class"], &about["command"][0]];
        let ran =
            draft(&folder, &apps.map(|app| app.as_str().unwrap()), about["prompt"].as_str().unwrap(), shown, &task);
        let report = ran.ok();
        assert!(ran.stdout.len() < 25_000, "{name}: a draft of {} bytes", ran.stdout.len());
        assert!(SCHEMA.is_valid(&read_json(&task)), "{name}");
        assert!(report["self_test"]["mutants"].as_u64() > Some(0), "{name}");
        wrong.extend(
            report["self_test"]["survivors"].as_array().unwrap().iter().map(|mutant| format!("{name}: {mutant}")),
        );
        for (state, attempt) in about["states"].as_object().unwrap() {
            attempts += 1;
            if attempt["verdict"] != verdict(&task, &folder.join(state)) {
                wrong.push(format!("{name}/{state} should {}", attempt["verdict"]));
            }
        }
    }
    (attempts, wrong)
}

#[test]
fn one_demonstration_judges_every_attempt() {
    let (attempts, wrong) = misjudged(&[]);
    assert!(attempts >= 28 * 9 && wrong.is_empty(), "{attempts} attempts: {wrong:#?}");
}

#[test]
fn a_calibrated_draft_judges_every_attempt() {
    let (attempts, wrong) = misjudged(&[("--end", "end-again"), ("--resave", "resave")]);
    assert!(attempts >= 28 * 9 && wrong.is_empty(), "{attempts} attempts: {wrong:#?}");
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
        assert!(failed("seed").iter().all(|check| check["kind"] != "unchanged"), "{name}");
        let [guard] = &failed("collateral")[..] else { panic!("{name}") };
        assert!(guard["kind"] == "unchanged" && guard["found"].as_str().unwrap().contains(place), "{guard}");
    }
}
