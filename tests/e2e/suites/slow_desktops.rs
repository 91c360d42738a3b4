//! Tasks that end in no saved document, and desktops with more than one application.

use super::*;
use crate::support::{wait_for, write};

fn serve(source: &Path) -> (tempfile::TempDir, Served) {
    let work = tempfile::tempdir().unwrap();
    let served = Served::start(&[&build(source, work.path(), &["--no-proof"])]);
    (work, served)
}

fn infeasible() -> Value {
    json!({"action": "finish", "status": "infeasible"})
}

#[test]
fn an_answer_passes_however_it_is_spelled_and_never_among_others() {
    let (_work, served) = serve(&starter("mousepad-log-question"));
    let answer = |text: &str| json!({"action": "finish", "answer": text});
    for (finish, reward) in
        [(answer(" selma  VARGA"), 1), (answer("Selma Varga or Mira Okonde"), 0), (done(), 0), (infeasible(), 0)]
    {
        assert_eq!(grade_of(&served, std::slice::from_ref(&finish))["reward"], reward, "{finish}");
    }
}

#[test]
fn an_impossible_task_is_given_up_with_nothing_harmed() {
    let (_work, served) = serve(&starter("mousepad-impossible"));
    let rewards = [vec![infeasible()], vec![done()], vec![typing("<b>"), key("ctrl+s"), infeasible()]];
    assert_eq!(rewards.map(|actions| grade_of(&served, &actions)["reward"].clone()), [1, 0, 0]);
}

#[test]
fn a_new_file_in_the_home_itself_is_proven_and_may_have_no_twin() {
    let work = tempfile::tempdir().unwrap();
    let dialog = json!({"action": "await_window", "title": "Save"});
    let source = json!({
        "prompt": "Write \"call Ines\" and save it in the home folder.",
        "desktop_entry": "org.xfce.mousepad",
        "install": {"kind": "archive", "package": "mousepad"},
        "steps": [typing("call Ines"), key("ctrl+s"), dialog, typing("note.txt"), key("Return")],
    });
    write(work.path().join("note/source.json"), source.to_string());
    // The steps began with no document open, so the bundle must not open this one.
    write(work.path().join("note/seed/Documents/todo.txt"), "tea\n");
    let bundle = build(&work.path().join("note"), &work.path().join("built"), &[]);
    assert_eq!(listed(&bundle)[0]["proof"], "proven");

    let served = Served::start(&[&bundle]);
    for (names, reward) in [("note.txt", 1), ("ntoe.txt", 0), ("note.txt ntoe.txt", 0)] {
        served.post("/reset", json!({}));
        served.post("/exec", json!({"argv": ["sh", "-c", format!("cd && printf 'call Ines' | tee {names}")]}));
        assert_eq!(served.post("/grade", json!({}))["reward"], reward, "{names}");
    }
}

#[test]
fn the_clipboard_is_graded_and_a_held_key_selects_until_a_reset() {
    let (_work, served) = serve(&starter("mousepad-clipboard"));
    let (hold, down) =
        (json!({"action": "key_down", "keys": ["Shift"]}), json!({"action": "key", "keys": ["Down"], "repeat": 4}));
    let release = json!({"action": "key_up", "keys": ["Shift"]});
    let copy = [key("ctrl+Home"), down, hold.clone(), key("End"), release, key("ctrl+c"), done()];
    assert_eq!(grade_of(&served, &[hold, done()])["reward"], 0);
    assert_eq!(grade_of(&served, &copy)["reward"], 1);
    assert_eq!(grade_of(&served, &[key("ctrl+A"), key("ctrl+c"), done()])["reward"], 0);
}

#[test]
fn a_second_application_starts_from_the_panel_and_a_service_is_reset_and_out_of_reach() {
    let source = tempfile::tempdir().unwrap();
    let folder = source.path().join("two-editors");
    write(folder.join("seed/Documents/todo.txt"), "milk\n");
    write(folder.join("site/index.html"), "opening hours");
    let described = json!({
        "prompt": "In FeatherPad, add \"buy quince\" at the end of Documents/todo.txt and save.",
        "desktop_entry": "org.xfce.mousepad",
        "also": [{"desktop_entry": "featherpad", "arguments": ["Documents/todo.txt"], "open": false}],
        "services": [{"name": "site", "port": 8123, "from": "site"}],
        "steps": [
            {"action": "click", "x": 140, "y": 785}, {"action": "await_window", "title": "todo.txt"},
            key("ctrl+End"), typing("buy quince"), key("ctrl+s"),
        ],
    });
    write(folder.join("source.json"), described.to_string());
    let (work, served) = serve(&folder);
    let installed = &crate::support::read_json(work.path().join("two-editors/deskcap.json"))["install"]["packages"];
    assert!(
        ["mousepad", "featherpad", "tint2"].iter().all(|own| installed.as_array().unwrap().contains(&json!(own))),
        "{installed}"
    );
    assert_eq!(served.sh("curl -s http://127.0.0.1:8123/"), "opening hours");

    served.keys(&["Control", "o"]);
    served.window(|title| title.contains("Open"));
    served.post("/step", json!({"actions": [typing("/@services/site/index.html"), key("Return")]}));
    served.tool("wait_stable", json!({"quiet_ms": 1000}));
    assert!(!served.tool("accessibility_tree", json!({})).to_string().contains("opening hours"));

    served.post("/reset", json!({"observe": {}}));
    served.tool("click", json!({"x": 140, "y": 785}));
    served.window(|title| title.contains("todo.txt"));
    served.post("/step", json!({"actions": [key("ctrl+End"), typing("buy quince"), key("ctrl+s")]}));
    wait_for("the save", || (served.grade_now()["reward"] == 1).then_some(()));
}
