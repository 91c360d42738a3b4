//! What a person's mouse and keys become, and what is kept when things go otherwise than planned.

use super::browser::{BACKSPACE, CONTROL, END, ENTER, SHIFT};
use super::*;
use crate::support::{deskcap, run};
use serde_json::json;

#[test]
fn gestures_merge_into_steps_and_ctrl_c_keeps_them() {
    let mut studio = Studio::start();
    let page = studio.page_with("notes.txt", "");
    mark_seed(&page);
    page.type_text("Crème 日本xyz");
    page.type_text(&BACKSPACE.repeat(3));
    page.press(&[ENTER]);
    page.expect("#steps", "Enter");
    // On a busy machine the second press can come too late for the application, and is then a click of its own.
    let mut places = [[400, 400], [440, 400]].into_iter().cycle();
    wait_for("a double click", || {
        let before = page.texts("#steps li").len();
        page.mouse(&[places.next()?], 2);
        let made = wait_for("two clicks", || {
            let made = page.texts("#steps li").split_off(before);
            (made.len() == 2 || made.concat().contains("Double")).then_some(made)
        });
        (made.len() == 1).then_some(())
    });
    page.mouse(&[[500, 420], [560, 420], [560, 460]], 1);
    page.wheel([500, 400], 3);
    page.press(&[CONTROL, END]);
    // Text from the page's own clipboard.
    page.click("#paste");
    page.type_text("pasted text");
    page.press(&[CONTROL, "a"]);
    page.press(&[CONTROL, "c"]);
    page.click("#ask-no");
    wait_for("the keyboard", || (page.read("document.activeElement.id") == "keys").then_some(()));
    page.press(&[CONTROL, SHIFT, "v"]);
    page.click("#shortcut");
    page.type_text(&format!("ctrl+s{ENTER}"));
    page.expect("#steps", "Press Ctrl+S");
    page.click("#pause");
    page.expect("#status", "Paused");
    page.picture("2-paused");
    page.type_text("hunter2");
    page.click("#resume");
    page.expect("#status", "Recording");

    let ended = studio.interrupt();
    let capture = studio.folder.join("capture");
    assert!(ended.status == 130 && ended.stderr.contains(&format!("kept in {}", capture.display())), "{ended:?}");
    assert!(ended.stderr.contains("--withhold-from sign-in --withhold-to signed-in"), "{ended:?}");
    page.expect("#busy", "The studio has ended");
    let shown = studio.json("capture/demonstration.json");
    let mut steps = shown["steps"].as_array().unwrap().clone();
    assert_eq!(shown["gaps"], json!([steps.len()]));
    steps.retain(|step| step["count"] != 1);
    let brief = |step: &Value| {
        let telling = ["text", "repeat", "count", "amount", "button"].into_iter().find_map(|key| step.get(key));
        json!([step["action"], telling])
    };
    let expected = json!([
        ["type", "Crème 日本xyz"],
        ["key", 3],
        ["key", 1],
        ["click", 2],
        ["drag", "left"],
        ["scroll", 3],
        ["key", 1],
        ["type", "pasted text"],
        ["key", 1],
    ]);
    assert_eq!(steps.iter().map(brief).collect::<Value>(), expected);
    let path: Vec<[u16; 2]> = serde_json::from_value(steps[4]["path"].clone()).unwrap();
    let is_near = |[x, y]: [u16; 2], [to_x, to_y]: [u16; 2]| x.abs_diff(to_x) <= 1 && y.abs_diff(to_y) <= 1;
    assert!(is_near(path[0], [500, 420]) && is_near(path[path.len() - 1], [560, 460]), "{path:?}");
    assert!(steps.iter().all(|step| capture.join(step["screen"].as_str().unwrap()).is_file()));
    let state = deskcap(&[&"state", &capture]).ok();
    let versions = crate::state::of_path(&state, "Documents/notes.txt")["versions"].as_array().unwrap();
    assert_eq!(versions.last().unwrap()["view"]["lines"], json!(["Crème 日本", "pasted text"]));
}

#[test]
fn a_killed_studio_leaves_its_steps_and_the_next_start_says_so() {
    let mut studio = Studio::start();
    let page = studio.page_with("notes.txt", "");
    mark_seed(&page);
    page.type_text("ab");
    page.expect("#steps", "b”");
    let start_again = |folder: &PathBuf| {
        let ran = deskcap(&[&"studio", &"--desktop-entry", &"org.xfce.mousepad", &"--output", folder]);
        ran.refused("output_not_empty");
        ran.stderr
    };
    assert!(!start_again(&studio.folder).contains("cut off"), "it is still under way");

    studio.process.signal(rustix::process::Signal::KILL);
    studio.process.0.wait().unwrap();
    let shown = studio.json("capture/demonstration.json");
    let typed: String = shown["steps"].as_array().unwrap().iter().map(|step| step["text"].as_str().unwrap()).collect();
    assert_eq!(typed, "ab");
    assert!(start_again(&studio.folder).contains("capture was cut off"));
}

#[test]
fn a_sign_in_stays_out_of_the_bundle_and_a_task_can_start_over() {
    let studio = Studio::start();
    let page = studio.page_with("account.txt", "");
    mark_seed(&page);
    page.type_text("a false start");
    page.press(&[CONTROL, "s"]);
    page.expect("#steps", "Press Ctrl+S");
    page.click("#start-over");
    page.click("#ask-yes");
    page.expect("#files", "account.txt");
    assert_eq!(studio.json("capture/demonstration.json")["steps"][0]["text"], "a false start");

    // The stand-in for a sign-in: a secret is saved into a file of the seed.
    mark_seed(&page);
    page.click("#pause");
    page.expect("#status", "Paused");
    page.type_text("hunter2");
    page.press(&[CONTROL, "s"]);
    page.click("#resume");
    page.expect("#status", "Recording");
    page.press(&[CONTROL, "m"]);
    page.click("#mark-end");
    page.expect("h1", "Write the prompt");
    page.type_text("Hide the menubar, so that it is not visible.");
    page.click("#draft");
    page.expect("#checks", "menubar-visible");
    page.click("#export");
    page.expect(".verdict h2", "roven");
    assert_eq!(page.texts(".verdict h2"), ["Proven"], "{:?}", page.texts("#outcome"));
    page.expect("#command", " --withheld-copy ");

    assert_eq!(std::fs::read_to_string(studio.folder.join("sign-in/Documents/account.txt")).unwrap(), "hunter2");
    let shared = ["bundle", "report.html", "task.json", "capture-2/demonstration.json"];
    let found = run(Command::new("grep").args(["-rl", "hunter2"]).args(shared).current_dir(&studio.folder));
    assert_eq!(found.status, 1, "{found:?}");
}
