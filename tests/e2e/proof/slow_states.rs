//! The part of a proof that is made on files, with the corpus's graders as they are drafted, weakened and tightened.

use super::*;
use deskcap_computer::Call;
use deskcap_computer::authoring::Saved;
use deskcap_computer::authoring::prove::{Attempt, Results, States};
use deskcap_core::draft::{Input, Wording};
use deskcap_core::roles::Ownership;
use deskcap_readers::files::{Folder, parse_task};

/// One or more of each kind of file that can be edited.
const CASES: [&str; 12] = [
    "calc-formula-column",
    "calc-xlsx-row",
    "gimp-scale-export",
    "gimp-grayscale-jpeg",
    "homebank-transaction",
    "mousepad-line",
    "pdfarranger-pages",
    "sqlitebrowser-schema-de",
    "thunar-sort-files",
    "treeline-book",
    "writer-docx-bold",
    "writer-list-font",
];

/// A case's homes, and the task that is drafted from them.
fn drafted(name: &str) -> (Results, Value) {
    let folder = project("fixtures/corpus").join(name);
    let about = read_json(folder.join("case.json"));
    let home = |state: &str| Saved::of(&Folder::open(&folder.join(state)).unwrap()).unwrap();
    let applications = [&about].into_iter().chain(about["also"].as_array().into_iter().flatten());
    let names =
        applications.flat_map(|own| [&own["package"], &own["desktop_entry"], &own["window_class"], &own["command"][0]]);
    let ownership = Ownership::of_names(&names.map(|own| own.as_str().unwrap().to_owned()).collect::<Vec<_>>());
    let results = Results {
        seed: home("seed"),
        ends: vec![home("end")],
        rights: Vec::new(),
        wrongs: Vec::new(),
        ownership,
        times: None,
    };
    let input = Input {
        seed: &results.seed,
        ends: vec![&results.ends[0]],
        resaves: Vec::new(),
        wrongs: Vec::new(),
        ownership: &results.ownership,
        application: name.into(),
        times: None,
        wording: Wording { prompt: about["prompt"].as_str(), guards: true, ..Wording::default() },
    };
    let task = serde_json::from_str(&input.draft().unwrap().task.unwrap().file_text()).unwrap();
    (results, task)
}

fn tried(task: &Value, results: &Results) -> States {
    States::of(&parse_task(task.to_string().as_bytes(), "of the test").unwrap(), results, &Call::default()).unwrap()
}

fn reasons(states: &States) -> Vec<String> {
    states.attempts.iter().filter_map(Attempt::reason).collect()
}

/// Each way of spoiling `task` that applies to it, with the words in which the proof must refuse it.
fn spoiled(task: &Value, results: &Results) -> Vec<(&'static str, Value, &'static str)> {
    let checks = task["checks"].as_array().unwrap();
    let with = |checks: Vec<Value>| {
        let mut parts = task["parts"].as_array().unwrap().clone();
        parts.retain(|part| checks.iter().any(|check| check["part"] == part["id"]));
        let mut task = task.clone();
        (task["checks"], task["parts"]) = (checks.into(), parts.into());
        task
    };
    let only = |keeps: &dyn Fn(&Value) -> bool| with(checks.iter().filter(|check| keeps(check)).cloned().collect());
    let (seed, end) = (&results.seed.files, &results.ends[0].files);
    let changed =
        || end.iter().filter(|(path, bytes)| !deskcap_core::paths::is_hidden(path) && seed.get(*path) != Some(bytes));
    let (file, bytes) = changed().next().unwrap();
    let mut spoiled = vec![
        ("only file_present", with(vec![json!({"kind": "file_present", "file": file})]), "too weak"),
        ("no guard", only(&|check| check["part"].is_string()), "too weak"),
    ];
    // Files cannot be moved into a folder without its being there.
    let is_implied =
        |part: &Value| checks.iter().any(|check| check["part"] == part["id"] && check["kind"] == "folder_present");
    let parts = task["parts"].as_array().unwrap();
    for part in parts.iter().filter(|part| parts.len() > 1 && !is_implied(part)) {
        spoiled.push(("a part removed", only(&|check| check["part"] != part["id"]), "too weak"));
    }
    let mut loose = task.clone();
    for asset in loose.get_mut("assets").and_then(Value::as_object_mut).into_iter().flat_map(|own| own.values_mut()) {
        let holds = asset.pointer_mut("/document/holds").and_then(Value::as_object_mut);
        holds
            .into_iter()
            .flat_map(|own| own.values_mut())
            .filter(|own| own.is_number())
            .for_each(|own| *own = 100_000.into());
    }
    spoiled.extend((loose != *task).then_some(("a huge tolerance", loose, "too weak")));

    let and = |check: Value| with([&checks[..], &[check]].concat());
    let part = &task["parts"][0]["id"];
    if !file.ends_with(".txt") && !seed.values().any(|own| own == bytes) {
        let sha256 = deskcap_core::text::sha256(bytes);
        let pin = json!({"kind": "files_present", "part": part, "folder": ".", "files": {file: sha256}});
        spoiled.push(("the bytes pinned", and(pin), "too strict"));
    }
    if file.ends_with("market-stall.ods") {
        let pointer = "/document/sheets/0/cells/E2/formula";
        let pin = json!({"kind": "value_equals", "part": part, "file": file, "format": "opendocument", "pointer": pointer, "value": "=C2-D2"});
        spoiled.push(("a formula pinned", and(pin), "formula spelled otherwise"));
    }
    spoiled
}

#[test]
fn a_grader_that_is_weakened_or_tightened_is_refused_with_its_reason() {
    let (mut ways, mut faults) = (std::collections::BTreeMap::<_, usize>::new(), Vec::new());
    for name in CASES {
        let (results, task) = drafted(name);
        for (way, task, words) in spoiled(&task, &results) {
            let reasons = reasons(&tried(&task, &results));
            println!("{name}, {way}: {:?}", reasons.first());
            assert!(!reasons.concat().contains("the demonstration's result"), "{name}, {way}: {reasons:?}");
            faults.extend(
                (!reasons.iter().any(|own| own.contains(words))).then(|| format!("{name}, {way}: {reasons:?}")),
            );
            *ways.entry(way).or_default() += 1;
        }
    }
    println!("{ways:?}");
    assert!(faults.is_empty() && ways.len() == 6, "{ways:?} {faults:#?}");
}

#[test]
fn every_drafted_grader_of_the_corpus_is_proven_on_its_files() {
    let folders =
        std::fs::read_dir(project("fixtures/corpus")).unwrap().flatten().filter(|entry| entry.path().is_dir());
    let (mut outcomes, mut faults) = (std::collections::BTreeMap::<_, usize>::new(), Vec::new());
    for name in folders.map(|entry| entry.file_name().into_string().unwrap()) {
        let (results, task) = drafted(&name);
        let states = tried(&task, &results);
        faults.extend(reasons(&states).into_iter().map(|reason| format!("{name}: {reason}")));
        for state in &states.attempts {
            *outcomes.entry(state.result()).or_default() += 1;
            println!("{name}: {}: {}", state.result(), state.description);
        }
    }
    println!("{outcomes:?}");
    assert!(faults.is_empty() && outcomes["failed, as it should"] > 500, "{faults:#?}");
}
