//! Runs the small demonstrations in `examples/`: one for each rule of the drafter, and some for each kind of fault.
//!
//! A state maps paths to texts. `false` removes a file, `hex:` leads bytes, `sh:` leads a script that writes the file
//! `out`, a database is given as its SQL, and a path
//! that ends in `/` is a folder. `end` and `resave` are laid over `seed`, and every other state over `end`.

use super::office_notation::made;
use super::*;
use deskcap_core::draft::Wording;
use deskcap_core::files::Files;
use deskcap_core::roles::Ownership;
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};

type State = BTreeMap<String, toml::Value>;

#[derive(Deserialize)]
#[serde(untagged)]
enum States {
    Many(Vec<State>),
    One(State),
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Example {
    prompt: String,
    app: Option<String>,
    pin: Vec<String>,
    free: Vec<String>,
    /// The code of a note that the draft must have.
    note: Option<String>,
    seed: State,
    end: State,
    // What the draft is also shown.
    resave: Option<State>,
    again: Option<State>,
    wrong: Option<State>,
    // Attempts that it is not shown.
    passes: Option<States>,
    fails: Option<States>,
    partial: Option<States>,
    harms: Option<States>,
}

/// What the script writes, with the functions of `media.sh`. Most files stand in many states, so each is made once.
fn scripted(script: &str) -> Vec<u8> {
    static MADE: std::sync::Mutex<BTreeMap<String, Vec<u8>>> = std::sync::Mutex::new(BTreeMap::new());
    let make = || made_by(&format!(". ./in; {script}"), include_str!("examples/media.sh"));
    MADE.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).entry(script.to_owned()).or_insert_with(make).clone()
}

fn lay_out(home: &Path, layers: &[&State], today: &str) {
    std::fs::create_dir_all(home).unwrap();
    let files: BTreeMap<_, _> = layers.iter().copied().flatten().collect();
    for (path, text) in files.into_iter().filter_map(|(path, text)| Some((path, text.as_str()?))) {
        let text = text.replace("{today}", today);
        let byte = |pair: &[u8]| u8::from_str_radix(str::from_utf8(pair).unwrap(), 16).unwrap();
        let bytes = match text.strip_prefix("hex:") {
            _ if path.ends_with('/') => {
                std::fs::create_dir_all(home.join(path)).unwrap();
                continue;
            }
            Some(hex) => hex.split_whitespace().collect::<String>().as_bytes().chunks(2).map(byte).collect(),
            None if text.starts_with("sh:") => scripted(&text[3..]),
            None if path.ends_with(".db") || path.ends_with(".sqlite") => sqlite(&text),
            None if path.ends_with(".ods") || path.ends_with(".odt") => made(&path[path.len() - 3..], &text),
            None => text.into_bytes(),
        };
        write(home.join(path), bytes);
    }
}

/// Drafts `example`, holds every attempt to its grade, and returns the rules that had a say.
fn rules_of(name: &str, example: &Example) -> BTreeSet<String> {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, task) = (scratch.path(), scratch.path().join("task.json"));
    let today = &humantime::format_rfc3339(std::time::SystemTime::now()).to_string()[..10];
    let (seed, end) = (&example.seed, &example.end);
    lay_out(&folder.join("seed"), &[seed], today);
    lay_out(&folder.join("end"), &[seed, end], today);
    let shown = |state: &str, below: &State, own: &Option<State>| {
        own.iter().for_each(|own| lay_out(&folder.join(state), &[seed, below, own], today));
        Folder::open(&folder.join(state)).ok()
    };
    let [before, after] = ["seed", "end"].map(|state| Folder::open(&folder.join(state)).unwrap());
    let others = [
        shown("resave", seed, &example.resave),
        shown("again", end, &example.again),
        shown("wrong", end, &example.wrong),
    ];
    let [resaves, again, wrongs] = others.each_ref().map(|own| Vec::from_iter(own.iter().map(|own| own as &dyn Files)));
    let application = example.app.clone().unwrap_or("editor".into());
    let input = deskcap_core::draft::Input {
        seed: &before,
        ends: [vec![&after as &dyn Files], again].concat(),
        resaves,
        wrongs,
        ownership: &Ownership::of_names(std::slice::from_ref(&application)),
        application: application.clone(),
        times: None,
        wording: Wording {
            prompt: Some(&example.prompt),
            guards: true,
            pinned: &example.pin,
            freed: &example.free,
            ..Default::default()
        },
    };
    let mut draft = input.draft().unwrap_or_else(|error| panic!("{name}: {error}"));
    draft.explain();
    let (report, drafted) = (printed(&draft), draft.task.as_ref().unwrap_or_else(|| panic!("{name} has no task")));
    write(&task, drafted.file_text());
    assert!(SCHEMA.is_valid(&printed(&drafted.source)), "{name}");
    let has_note = |code: &String| report["notes"].as_array().unwrap().iter().any(|note| note["code"] == **code);
    assert!(example.note.iter().all(has_note), "{name}: {}", report["notes"]);

    let score = |state: &str| check(&task, &folder.join(state)).json()["score"].as_f64().unwrap();
    assert_eq!([score("seed"), score("end")], [0.0, 1.0], "{name}");
    let mut attempts = 0;
    for (sort, states, scores) in [
        ("passes", &example.passes, 1.0..=1.0),
        ("fails", &example.fails, 0.0..=0.999),
        ("partial", &example.partial, 0.001..=0.999),
        ("harms", &example.harms, 0.0..=0.0),
    ] {
        let states = match states {
            Some(States::Many(all)) => &all[..],
            Some(States::One(own)) => std::slice::from_ref(own),
            None => &[],
        };
        for (at, own) in states.iter().enumerate() {
            let state = format!("{sort}-{at}");
            lay_out(&folder.join(&state), &[seed, end, own], today);
            assert!(scores.contains(&score(&state)), "{name}, {state}: {}", check(&task, &folder.join(&state)).json());
            attempts += 1;
        }
    }
    assert!(attempts > 0 || example.note.is_some(), "{name} shows no effect");
    report["rules"].as_object().unwrap().keys().cloned().collect()
}

fn examples(file: &str) -> BTreeMap<String, Example> {
    let text = std::fs::read_to_string(project(&format!("readers/src/tests/examples/{file}.toml"))).unwrap();
    toml::from_str(&text).unwrap()
}

macro_rules! questions {
    ($($file:ident),*) => {
        $(#[test]
        fn $file() {
            for (rule, example) in examples(stringify!($file)) {
                assert!(rules_of(&rule, &example).contains(&rule), "{rule} had no say in its own example");
            }
        })*

        #[test]
        fn every_rule_has_one() {
            let shown: BTreeSet<String> = [$(stringify!($file)),*].into_iter().flat_map(|file| examples(file).into_keys()).collect();
            assert_eq!(shown, deskcap_core::draft::RULES.iter().map(|rule| rule.name.to_owned()).collect());
        }
    };
}

questions!(files, fields, lists, values, office, media, scope);

#[test]
fn kinds() {
    examples("kinds").iter().for_each(|(name, example)| drop(rules_of(name, example)));
}

#[test]
fn media_kinds() {
    examples("media_kinds").iter().for_each(|(name, example)| drop(rules_of(name, example)));
}

#[test]
fn office_kinds() {
    examples("office_kinds").iter().for_each(|(name, example)| drop(rules_of(name, example)));
}
