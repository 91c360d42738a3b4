//! One demonstration, and many tasks from it.

use super::*;
use crate::support::{read_json, write};
use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;

fn prompts(suite: &Path) -> BTreeSet<String> {
    listed(suite).iter().map(|own| own["prompt"].as_str().unwrap().to_owned()).collect()
}

fn quoted(task: &Value) -> &str {
    task["prompt"].as_str().unwrap().split('"').nth(1).unwrap()
}

#[test]
fn variants_differ_come_again_for_the_same_seed_and_pay_only_for_their_own_values() {
    let work = tempfile::tempdir().unwrap();
    let at = |name: &str| work.path().join(name);
    let bundle = build(&starter("mousepad-add-line"), &at("built"), &[]);
    let slots = deskcap(&[&"slots", &bundle]).ok();
    assert_eq!(slots["slots"], json!([{"text": "buy milk", "kind": "phrase"}, {"text": "todo.txt", "kind": "file"}]));

    let vary = |out: &str, count: &str, jobs: &str| {
        deskcap(&[&"vary", &bundle, &at(out), &"--count", &count, &"--jobs", &jobs]).ok()
    };
    let first = vary("suite/variants", "2", "1");
    let proof = at("suite/variants").join(first["kept"][0].as_str().unwrap()).join("proof.json");
    let written = proof.metadata().unwrap().ino();
    assert_eq!(vary("suite/variants", "3", "2")["kept"], vary("again", "3", "3")["kept"]);
    let proven = deskcap(&[&"prove", &at("suite/variants")]).ok();
    assert_eq!((proof.metadata().unwrap().ino(), &proven["tasks"][2]["outcome"]), (written, &json!("proven")));
    assert_eq!((prompts(&at("again")).len(), prompts(&at("again"))), (3, prompts(&at("suite"))));

    let tasks = listed(&at("suite"));
    let served = Served::start(&[&tasks[1]["bundle"].as_str().unwrap(), &"--trajectories", &at("episodes")]);
    for (text, reward) in [(quoted(&tasks[1]), 1), (quoted(&tasks[0]), 0), ("buy milk", 0)] {
        let grade = grade_of(&served, &[key("ctrl+End"), typing(text), key("ctrl+s"), done()]);
        assert_eq!(grade["reward"], reward, "{text}: {grade}");
    }
    for (folder, words) in
        [("episodes", ["1 of 3", "33%", "The check "]), ("suite", ["3 tasks", "3 of 3 proven", quoted(&tasks[2])])]
    {
        deskcap(&[&"report", &at(folder), &"--output", &at("page.html")]).ok();
        let page = std::fs::read_to_string(at("page.html")).unwrap();
        words.iter().for_each(|own| assert!(page.contains(own), "{folder}: {own}"));
    }

    let values = write(at("values.csv"), "\u{feff}buy milk\r\n\"thé, \"\"vert\"\" & <co>\"\r\n");
    let set =
        |variation: Value| deskcap(&[&"slots", &bundle, &"--set", &write(at("slots.json"), variation.to_string())]);
    assert!(
        set(json!({"prompts": ["Add a line."]})).refused("invalid_argument").contains("missing from a further wording")
    );
    set(json!({"slots": [{"text": "buy milk", "kind": "phrase"}]})).ok();
    deskcap(&[&"vary", &bundle, &at("own"), &"--count", &"1", &"--values", &values]).ok();
    assert!(
        prompts(&at("own"))
            .first()
            .unwrap()
            .contains("\"thé, \"vert\" & <co>\" as the last line of Documents/todo.txt")
    );
    let too_many = deskcap(&[&"vary", &bundle, &at("own"), &"--count", &"2", &"--values", &values]);
    assert!(too_many.status == 1 && too_many.stdout.contains("no more that differ"), "{too_many:?}");

    deskcap(&[&"export", &at("suite"), &at("dataset"), &"--split", &"0.3"]).refused("usage");
    build(&starter("mousepad-impossible"), &at("suite/other"), &["--no-proof"]);
    let dataset = deskcap(&[&"export", &at("suite"), &at("dataset"), &"--split", &"0.3"]).ok();
    let folders: Vec<&str> = dataset["tasks"].as_array().unwrap().iter().map(|own| own.as_str().unwrap()).collect();
    let sides: Vec<bool> = folders.iter().map(|own| own.starts_with("test/")).collect();
    assert!(sides[1..].iter().all(|own| *own != sides[0]) && dataset["unproven"] == json!([folders[0]]), "{dataset}");
    assert_eq!(read_json(at("dataset").join(folders[1]).join("proof.json"))["verdict"], "proven");
    let binary = format!("tests/bin/deskcap-{}", crate::support::made::architecture());
    assert_eq!(at("dataset").join(folders[0]).join(binary).metadata().unwrap().nlink(), 8);
}

#[test]
fn a_chain_pays_for_each_part_and_a_variant_that_goes_astray_is_dropped() {
    let work = tempfile::tempdir().unwrap();
    let at = |name: &str| work.path().join(name);
    let deleting = build(&starter("mousepad-delete-line"), &at("built"), &[]);
    deskcap(&[&"chain", &at("built"), &at("chains")]).refused("invalid_argument");
    build(&starter("mousepad-change-details"), &at("built"), &[]);
    deskcap(&[&"chain", &at("built"), &at("chains"), &"--count", &"1"]).ok();
    let chain = &listed(&at("chains"))[0];
    let served = Served::start(&[&chain["bundle"].as_str().unwrap()]);
    assert_eq!((&chain["parts"], &chain["proof"]), (&json!(["part-1", "part-2"]), &json!("proven")));
    let down = json!({"action": "key", "keys": ["Down"], "repeat": 8});
    let delete = [key("ctrl+Home"), down, key("shift+Down"), key("Delete"), key("ctrl+s"), done()];
    let grade = grade_of(&served, &delete);
    assert_eq!((&grade["reward"], &grade["score"]), (&json!(0), &json!(0.5)), "{grade}");

    let varied = deskcap(&[&"vary", &deleting, &at("targets"), &"--count", &"2"]).ok();
    let seed = std::fs::read_to_string(starter("mousepad-delete-line/seed/Documents/fair.txt")).unwrap();
    for task in listed(&at("targets")) {
        assert!(seed.lines().any(|own| own == quoted(&task)) && !quoted(&task).contains("raffle"), "{varied}");
    }
    // The search now finds a piece of an earlier line, so the steps save something that the prompt does not ask for.
    let astray = json!({"slots": [{"text": "Print the raffle tickets", "kind": "phrase", "values": ["tables from"]}]});
    deskcap(&[&"slots", &deleting, &"--set", &write(at("slots.json"), astray.to_string())]).ok();
    let dropped = deskcap(&[&"vary", &deleting, &at("astray"), &"--count", &"1"]).json();
    assert_eq!((&dropped["kept"], &dropped["reasons"]), (&json!([]), &json!({"other_shape": 1})), "{dropped}");
}

#[test]
fn a_looked_up_answer_follows_its_row_in_a_sheet_that_calc_has_recalculated() {
    let work = tempfile::tempdir().unwrap();
    let bundle = build(&starter("calc-stock-question"), &work.path().join("built"), &[]);
    deskcap(&[&"vary", &bundle, &work.path().join("variants"), &"--count", &"1"]).ok();
    let variant = &listed(&work.path().join("variants"))[0];
    let folder = Path::new(variant["bundle"].as_str().unwrap());
    let manifest = read_json(folder.join("deskcap.json"));
    let sheet = manifest["seed"]["files"]
        .as_array()
        .unwrap()
        .iter()
        .find(|own| own["path"].as_str().unwrap().ends_with(".ods"));
    let cells =
        |file: &Path| deskcap(&[&"view", &"--full", &file]).ok()["view"]["document"]["sheets"][0]["cells"].take();
    let new = cells(&folder.join("files").join(sheet.unwrap()["file"].as_str().unwrap()));
    let old = cells(&starter("calc-stock-question/seed/Documents/stock.ods"));
    let is_named = |row: &usize| {
        new[format!("A{row}")]["value"].as_str().is_some_and(|own| variant["prompt"].as_str().unwrap().contains(own))
    };
    let row = (2..20).find(is_named).unwrap();
    let [count, price, worth] = ["C", "D", "E"].map(|column| new[format!("{column}{row}")]["value"].as_f64().unwrap());
    let answer =
        manifest["tasks"][0]["checks"].as_array().unwrap().iter().find(|own| own["kind"] == "answer_is").unwrap();
    assert!(
        (count * price - worth).abs() < 1e-6 && (answer["value"].as_f64().unwrap() - worth).abs() < 1e-6,
        "{answer}"
    );
    assert!(row != 4 && Some(count) != old[format!("C{row}")]["value"].as_f64());
}
