//! From an empty home to a proven bundle.

use super::browser::{CONTROL, END};
use super::*;
use crate::support::deskcap;
use serde_json::json;

const LIST: &str = "Saturday\n\nwater the tomatoes\nreturn the library books\nbook the train to Lyon\n";
const PROMPT: &str = "Add \"buy oat milk\" to the end of todo.txt, and save.";

#[test]
fn one_demonstration_becomes_a_proven_bundle() {
    let mut studio = Studio::start();
    let page = studio.page_with("todo.txt", LIST);
    page.upload("#upload", &write(studio.scratch.path().join("recipes.txt"), "porridge\n"));
    page.expect("#files", "Documents/recipes.txt");
    page.expect("#panel", "This is Mousepad on");
    await_picture(&page);
    page.picture("1-setup");

    mark_seed(&page);
    page.mouse(&[[512, 400]], 1);
    page.press(&[CONTROL, END]);
    page.type_text("buy oat milk");
    page.click("#mark-end");
    page.expect("#unsaved", "Did you save?");
    page.picture("2-unsaved");
    page.click("#paste");
    page.picture("2-paste");
    page.click("#ask-no");
    wait_for("the keyboard", || (page.read("document.activeElement.id") == "keys").then_some(()));
    page.press(&[CONTROL, "s"]);
    page.expect("#steps", "Press Ctrl+S");
    assert_eq!(page.texts("#steps li")[1..], ["Press Ctrl+End", "Type “buy oat milk”", "Press Ctrl+S"]);
    page.picture("2-demonstrate");
    page.click("#mark-end");

    page.expect("#survey", "buy oat milk");
    page.click("#draft");
    page.expect("#error", "The prompt is empty");
    page.click("#prompt");
    page.type_text(PROMPT);
    page.picture("3-prompt");
    page.click("#dismiss");
    wait_for("the error to go", || page.texts("#error").is_empty().then_some(()));
    page.click("#draft");

    page.expect("#checks", "buy oat milk");
    page.expect("#notes", "Calibrated");
    page.expect("#guards", "Documents/recipes.txt");
    page.picture("4-review");
    let drafted = studio.json("task.json");
    page.click("#checks input");
    page.expect("#validity", "An agent that does nothing would pass");
    assert_eq!(page.read("document.querySelector('#export').disabled"), true);
    page.picture("4-objection");
    page.click("#checks input");
    // The session holds the state, so a page can be loaded again.
    page.expect("#validity", "the seed fails and your result passes");
    page.go(&studio.url);
    page.click("#export");
    wait_for("progress", || page.texts("#busy-progress").concat().contains("replay").then_some(()));
    page.picture("5-proving");

    page.expect(".verdict h2", "roven");
    page.picture("5-proven");
    assert_eq!(page.texts(".verdict h2"), ["Proven"], "{:?}", page.texts("#outcome"));
    assert_eq!(page.complaints(), json!([]));
    let proof = studio.json("bundle/proof.json");
    let counts = &proof["tasks"][0]["counts"];
    assert_eq!((&proof["verdict"], &counts["replays_passed"]), (&json!("proven"), &json!(2)));
    assert!(counts["wrong_states_caught"].as_u64() >= Some(5), "{counts}");
    assert_eq!((&studio.json("bundle/deskcap.json")["tasks"], &drafted["prompt"]), (&json!([drafted]), &json!(PROMPT)));

    page.go(page.read("document.querySelector('#report').href").as_str().unwrap());
    page.expect("h1", "Proven");
    page.expect("#changes ins", "buy oat milk");
    assert_eq!(page.read("[...document.images].map((image) => image.naturalWidth)"), json!([1024, 1024]));
    page.picture("6-report");

    let ended = studio.interrupt();
    assert!(ended.status == 0 && ended.stderr.contains("The bundle, proven: "), "{ended:?}");
    let [capture, proof, other] = ["capture", "bundle/proof.json", "other.json"].map(|name| studio.folder.join(name));
    write(&other, drafted.to_string().replace("oat", "soy"));
    let refused = deskcap(&[&"report", &capture, &"--task", &other, &"--proof", &proof]).refused("invalid_argument");
    assert!(refused.contains("no proof of the task"), "{refused}");
}

#[test]
fn noise_that_is_switched_on_is_checked_and_captured_text_stays_text() {
    let studio = Studio::start();
    let page = studio.page_with(&format!("{MARKUP}.txt"), "first\n");
    assert_text_stayed_text(&page, "#files");
    mark_seed(&page);
    page.press(&[CONTROL, END]);
    page.type_text(MARKUP);
    page.press(&[CONTROL, "s"]);
    // Hiding the menu bar changes a setting, which the prompt does not ask for.
    page.press(&[CONTROL, "m"]);
    page.expect("#steps", "Press Ctrl+M");
    assert_text_stayed_text(&page, "#steps");
    page.click("#mark-end");
    assert_text_stayed_text(&page, "#survey ins");
    page.type_text(&format!("Add the line \"{MARKUP}\" and save."));
    page.click("#draft");
    for place in ["#checks p", "#checks code", "#asked"] {
        assert_text_stayed_text(&page, place);
    }

    let setting =
        "[...document.querySelectorAll('#noise label')].find((row) => row.textContent.includes('menubar-visible'))";
    page.read("document.querySelector('#noise').open = true");
    page.click(&format!("#{}", page.read(&format!("{setting}.control.id")).as_str().unwrap()));
    page.click("#guards input");
    let checks = wait_for("the task", || {
        let checks = studio.json("task.json")["checks"].as_array().unwrap().clone();
        checks.iter().all(|check| check["kind"] != "unchanged").then_some(checks)
    });
    page.expect("#validity", "the seed fails and your result passes");
    page.picture("4-noise");
    let added = checks.last().unwrap();
    assert_eq!((&added["kind"], &added["value"]), (&json!("value_equals"), &json!("false")), "{added}");
    assert!(added["pointer"].as_str().unwrap().ends_with("preferences~1window/menubar-visible"), "{added}");
}
