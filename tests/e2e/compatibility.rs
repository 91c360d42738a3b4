//! What the first release wrote still opens whole, and the schemas describe both that and what is written today.

use crate::support::desktop::Desktop;
use crate::support::served::Served;
use crate::support::{deskcap, project, read_json, tool, write};
use deskcap_computer::prove::Proof;
use deskcap_core::capture::Capture;
use deskcap_exporters::manifest::Manifest;
use serde_json::{Value, json};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

fn old(relative: &str) -> PathBuf {
    project("fixtures/format-1").join(relative)
}

/// Fails unless `now` has all that `then` had. It may have more fields.
#[track_caller]
fn assert_keeps(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            for (key, then) in then {
                assert_keeps(
                    now.get(key).unwrap_or_else(|| panic!("{place}/{key} is lost")),
                    then,
                    &format!("{place}/{key}"),
                );
            }
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter()
                .zip(then)
                .enumerate()
                .for_each(|(at, (now, then))| assert_keeps(now, then, &format!("{place}/{at}")));
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

fn schema(stored: &str) -> Value {
    deskcap(&[&"schema", &stored]).ok()
}

fn faults(schema: &Value, instance: &Value) -> Vec<String> {
    let validator = jsonschema::validator_for(schema).unwrap();
    validator.iter_errors(instance).map(|fault| format!("{}: {fault}", fault.instance_path())).collect()
}

/// `schema` without its tolerance for fields that it does not name.
fn closed(mut schema: Value) -> Value {
    // A variant of an enum refers to its fields, and names only its `kind` itself.
    if schema.get("properties").is_some() && schema.get("$ref").is_none() {
        schema["additionalProperties"] = json!(false);
    }
    if let Some(package) = schema.pointer_mut("/$defs/DebPackage/properties") {
        package["kind"] = json!(true);
    }
    match schema {
        Value::Object(fields) => fields.into_iter().map(|(key, inner)| (key, closed(inner))).collect(),
        Value::Array(items) => items.into_iter().map(closed).collect(),
        other => other,
    }
}

#[test]
fn the_old_capture_loses_no_field_and_gives_the_same_state() {
    let stored = read_json(old("capture/capture.json"));
    assert_keeps(&json!(serde_json::from_value::<Capture>(stored.clone()).unwrap()), &stored, "");
    assert_keeps(&deskcap(&[&"state", &old("capture")]).ok(), &read_json(old("state-result.json")), "");
}

#[test]
fn the_old_capture_and_task_are_exported_with_the_same_seed() {
    let scratch = tempfile::tempdir().unwrap();
    let bundle = scratch.path().join("bundle");
    deskcap(&[&"export", &old("capture"), &bundle, &"--synthetic-seed", &"--task", &old("task.json")]).ok();
    let [now, then] = [bundle, old("bundle")].map(|bundle| read_json(bundle.join("deskcap.json")));
    for field in ["name", "capture_sha256", "release", "install", "launch", "owned_paths", "seed", "tasks"] {
        assert_keeps(&now[field], &then[field], field);
    }
}

#[test]
fn the_old_bundle_loses_no_field_and_its_seed_is_planted_and_graded() {
    let text = fs::read_to_string(old("bundle/deskcap.json")).unwrap();
    let manifest: Manifest = serde_json::from_str(&text).unwrap();
    assert_keeps(&json!(manifest), &serde_json::from_str(&text).unwrap(), "");

    let scratch = tempfile::tempdir().unwrap();
    let home = scratch.path().join("home");
    fs::create_dir(&home).unwrap();
    deskcap(&[&"plant-seed", &old("bundle").join(&manifest.files_root).join("seed.json"), &"--home", &home]).ok();
    let tasks = [old("task.json"), write(scratch.path().join("task.json"), manifest.tasks[0].get())];
    let statuses = || tasks.each_ref().map(|task| deskcap(&[&"check", task, &"--home", &home]).status);
    let (list, untouched) = (home.join("Documents/todo.txt"), statuses());
    write(&list, fs::read_to_string(&list).unwrap() + "buy milk\n");
    let done = statuses();
    write(&list, "buy milk\n");
    assert_eq!([untouched, done, statuses()], [[1, 1], [0, 0], [1, 1]]);
}

#[test]
fn the_old_bundle_is_served_and_its_task_can_be_done() {
    let served = Served::start(&[&old("bundle")]);
    served.window(|title| title.contains("todo.txt"));
    assert_eq!(served.grade_now()["reward"], 0);
    served.keys(&["Control", "End"]);
    served.type_text("buy milk");
    served.window(|title| title.starts_with('*'));
    served.keys(&["Control", "s"]);
    served.window(|title| !title.starts_with('*'));
    assert_eq!(served.post("/grade", json!({}))["reward"], 1);
}

#[test]
fn every_old_draft_gives_the_verdicts_that_it_gave() {
    let verdicts = read_json(old("drafts/verdicts.json"));
    assert_eq!(verdicts.as_object().unwrap().len(), old("drafts").read_dir().unwrap().count() - 1);
    let validator = jsonschema::validator_for(&schema("task")).unwrap();
    for (name, states) in verdicts.as_object().unwrap() {
        let (task, case) = (old("drafts").join(name), project("fixtures/corpus").join(name.split('.').next().unwrap()));
        assert!(validator.is_valid(&read_json(&task)), "{name}");
        for (state, verdict) in states.as_object().unwrap() {
            let grade = deskcap(&[&"check", &task, &"--home", &case.join(state)]).json();
            assert_eq!(&grade["result"], verdict, "{name} on {state}");
            assert_eq!(grade["score"].as_f64(), grade["reward"].as_f64(), "{name} on {state}");
        }
    }
}

#[test]
fn the_old_proof_and_demonstration_still_open_and_the_bundle_is_proven_again() {
    let scratch = tempfile::tempdir().unwrap();
    let bundle = scratch.path().join("bundle");
    tool(Command::new("cp").arg("-r").args([old("proven-bundle"), bundle.clone()]));
    let stored = read_json(bundle.join("proof.json"));
    assert_keeps(&json!(serde_json::from_value::<Proof>(stored.clone()).unwrap()), &stored, "");
    deskcap(&[&"prove", &bundle]).ok();
}

#[test]
fn the_published_schemas_are_those_of_the_types() {
    for stored in ["capture", "task", "bundle"] {
        let published = read_json(project(&format!("docs/schemas/{stored}.schema.json")));
        assert!(published == schema(stored), "write `deskcap schema {stored}` to docs/schemas");
    }
}

#[test]
fn the_schemas_accept_the_old_files_and_refuse_broken_ones() {
    for (stored, file, pointer) in [
        ("capture", "capture/capture.json", "/state/checkpoints/1/retained/0/sha256"),
        ("task", "task.json", "/name"),
        ("bundle", "bundle/deskcap.json", "/seed/files/0/mode"),
    ] {
        let (schema, mut instance) = (schema(stored), read_json(old(file)));
        assert!(jsonschema::meta::is_valid(&schema));
        assert_eq!(faults(&schema, &instance), [""; 0]);
        // A misspelt key in a task must be loud. The other two may come from a later release.
        instance["from_a_later_release"] = json!(true);
        assert_eq!(faults(&schema, &instance).is_empty(), stored != "task");
        *instance.pointer_mut(pointer).unwrap() = json!("broken!");
        assert!(faults(&schema, &instance).iter().any(|fault| fault.starts_with(pointer)), "{stored}");
    }
}

#[test]
fn the_schemas_describe_what_is_written_today() {
    let desktop = Desktop::start();
    let (mut capturing, document) = desktop.capture_todo_list();
    write(&document, "water the plants\nbuy milk\n");
    capturing.checkpoint("saved");
    assert_eq!(faults(&closed(schema("capture")), &capturing.stop().ok()), [""; 0]);

    let (task, bundle) = (desktop.root.join("task.json"), desktop.root.join("bundle"));
    deskcap(&[&"draft", &capturing.folder, &"--prompt", &"Add \"buy milk\".", &"--task-out", &task]).ok();
    assert_eq!(faults(&schema("task"), &read_json(&task)), [""; 0]);
    for target in ["agentenv", "harbor"] {
        let bundle = bundle.join(target);
        deskcap(&[&"export", &capturing.folder, &bundle, &"--task", &task, &"--target", &target]).ok();
        assert_eq!(faults(&schema("bundle"), &read_json(bundle.join("deskcap.json"))), [""; 0]);
    }
}

#[test]
fn version_1_of_the_office_views_is_as_it_was_released() {
    use deskcap_core::reading::{Formats, Views};
    for (name, released) in [
        ("costs.ods", "f99f14c136b49d6c"),
        ("costs.xlsx", "057b389f9c4bff5c"),
        ("letter.odt", "0dacdf37af766482"),
        ("letter.docx", "b8cdda6bfeda40e2"),
        ("talk.odp", "191da8e4d71d46fd"),
        ("talk.pptx", "1680426c267d585a"),
    ] {
        let bytes = fs::read(project("fixtures/office").join(name)).unwrap();
        let reading =
            deskcap_readers::Input::alone(name, &bytes).read_views(Formats::All, &Views::Named(Default::default()));
        assert_eq!(
            &deskcap_core::text::sha256(reading.document().unwrap().to_string().as_bytes())[..16],
            released,
            "{name}"
        );
    }
}
