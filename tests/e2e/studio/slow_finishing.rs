//! Finishing a job in the studio: mending steps, showing other ways, and coming back to it.

use super::browser::{CONTROL, END, ENTER};
use super::*;
use crate::support::project;
use serde_json::json;

const COLUMN_A: u16 = 100;
const COLUMN_C: u16 = 380;

fn calc(scratch: tempfile::TempDir) -> Studio {
    let mut command = Command::new(DESKCAP);
    command.args(["studio", "--desktop-entry", "libreoffice-calc", "--screen", "1024x640", "--output", "work"]);
    command.current_dir(&scratch);
    Studio::of(command, scratch)
}

/// Calc has a window some seconds before it takes keys. By then it has drawn its grid, and the screen holds still.
fn await_sheet(page: &Browser) {
    let pixels = "document.querySelector('#screen').getContext('2d').getImageData(100, 400, 800, 40).data";
    let (mut last, mut looks) = (Value::Null, 0);
    wait_for("the sheet", || {
        let has_grid = page.read(&format!(
            "((own) => own.includes(192) && own.filter((shade) => shade === 255).length > 100000)({pixels})"
        )) == true;
        let whole = page.read("document.querySelector('#screen').toDataURL().length");
        looks = if has_grid && std::mem::replace(&mut last, whole.clone()) == whole { looks + 1 } else { 0 };
        (looks > 40).then_some(())
    });
}

/// Clicks each cell, given by its column's place on the screen and its row, and enters its text.
fn enter(page: &Browser, cells: &[(u16, u16, &str)]) {
    for (x, row, text) in cells {
        page.mouse(&[[*x, 173 + 18 * row]], 1);
        page.type_text(&format!("{text}{ENTER}"));
    }
}

fn save_and_end(page: &Browser) {
    page.press(&[CONTROL, "s"]);
    page.expect("#steps", "Press Ctrl+S");
    page.click("#mark-end");
}

fn await_idle(page: &Browser) {
    wait_for("the studio", || (page.read("document.querySelector('#busy').hidden") == true).then_some(()));
    assert_eq!(page.texts("#error").concat(), "");
}

#[test]
fn a_calc_task_is_mended_taught_proven_reopened_and_joined_by_another() {
    let mut studio = calc(tempfile::tempdir().unwrap());
    let page = Browser::open(&studio.url);
    page.expect("h1", "Set up");
    page.read("document.querySelector('#folder').value = '.config/libreoffice/4/user'");
    page.upload("#upload", &project("scripts/proof/registrymodifications.xcu"));
    wait_for("the upload", || (page.read("document.querySelector('#upload').value") == "").then_some(()));
    page.read("document.querySelector('#folder').value = ''");
    page.upload("#upload-folder", &project("fixtures/corpus/calc-formula-column/seed/Documents"));
    page.expect("#files", "Documents/market-stall.ods");
    wait_for("the upload", || (page.read("document.querySelector('#upload-folder').value") == "").then_some(()));
    mark_seed(&page);
    await_idle(&page);
    await_sheet(&page);

    page.press(&["\u{e017}"]);
    enter(&page, &[(COLUMN_A, 14, "Total"), (COLUMN_C, 14, "=SUM(C2:C13)")]);
    page.expect("#steps", "SUM(C2:C13)");
    page.picture("7-slip");
    assert_eq!(page.texts("#steps li")[0], "Press Delete");
    page.click("#steps li .delete_step");
    wait_for("the slip to go", || (!page.texts("#steps li").concat().contains("Delete")).then_some(()));
    await_idle(&page);
    save_and_end(&page);
    page.expect("#survey", "Total");
    assert!(!page.texts("#survey").concat().contains("A1 "), "{:?}", page.texts("#survey"));
    page.click("#prompt");
    page.type_text("Below the weeks, add a row \"Total\" with the total of Sales, and save.");
    page.click("#draft");
    page.expect("#validity", "the seed fails and your result passes");
    page.picture("7-review");

    page.click("#show-right");
    page.expect("h1", "Show another right way");
    await_idle(&page);
    await_sheet(&page);
    enter(&page, &[(COLUMN_A, 15, "Total"), (COLUMN_C, 15, "=SUM(C2:C12)+C13")]);
    page.picture("7-another-way");
    save_and_end(&page);
    page.expect("#ways", "Another right way");
    await_idle(&page);
    let is_pinned = |id: &str| {
        studio.json("task.json")["choices"]
            .as_array()
            .unwrap()
            .iter()
            .find(|own| own["id"] == id)
            .map(|own| own["pinned"] == true)
    };
    assert_eq!(is_pinned("formula"), Some(true));
    page.click("#choice-formula");
    wait_for("the choice", || (is_pinned("formula") == Some(false)).then_some(()));
    await_idle(&page);
    page.picture("7-taught");
    page.click("#export");
    page.expect(".verdict h2", "roven");
    page.picture("7-proven");
    assert_eq!(page.texts(".verdict h2"), ["Proven"], "{:?}", page.texts("#outcome"));
    let (first, proof) = (studio.json("task.json"), studio.json("bundle/proof.json"));
    assert!(proof.to_string().contains("right way 1") && studio.folder.join("capture/capture.json").is_file());
    assert_eq!(studio.interrupt().status, 0);

    let studio = calc(studio.scratch);
    page.go(&studio.url);
    page.expect("#ways", "Another right way");
    page.click("#add-task");
    page.expect("h1", "Do the next task");
    await_idle(&page);
    await_sheet(&page);
    enter(&page, &[(COLUMN_C, 2, "2150")]);
    save_and_end(&page);
    page.expect("#survey", "2150");
    page.click("#prompt");
    page.type_text("Change the sales of the first week to 2150, and save.");
    page.click("#draft");
    page.expect("#asked", "2150");
    await_idle(&page);
    page.picture("7-second-task");
    assert_eq!((studio.json("task.json"), studio.json("bundle/proof.json")), (first.clone(), proof));
    assert_ne!(studio.json("task-2.json")["name"], first["name"]);
    assert_eq!(page.read("document.querySelector('#task').length"), 2);
}

#[test]
fn a_hover_is_a_step_and_a_task_is_tried_weighed_and_redone() {
    let studio = Studio::start();
    let page = studio.page_with("todo.txt", "eggs\n");
    mark_seed(&page);
    await_picture(&page);
    page.press(&[CONTROL, END]);
    page.type_text("milk");
    page.press(&["\u{e00a}", "d"]);
    // Down the menu, until the pointer has opened a submenu.
    let mut rows = (130..330).step_by(12).cycle();
    wait_for("a hover", || {
        page.hover([460, rows.next()?]);
        page.texts("#steps").concat().contains("Point at").then_some(())
    });
    page.click("#steps li:nth-child(3) .redo_from");
    wait_for("the redo", || (page.texts("#steps li").len() == 2).then_some(()));
    await_idle(&page);
    save_and_end(&page);
    page.expect("#survey", "milk");
    page.type_text("Add the line \"milk\" to todo.txt, and save.");
    page.click("#draft");
    page.expect("#checks", "milk");

    let set = |selector: &str, text: &str| {
        page.read(&format!(
            "((own) => (own.value = '{text}', own.onchange(), 0))(document.querySelector('{selector}'))"
        ));
    };
    set("#parts [type=number]", "2.5");
    wait_for("the weight", || (studio.json("task.json")["parts"][0]["weight"] == 2.5).then_some(()));
    set("#checks .setting input", "tea");
    page.expect("#validity", "does not pass");
    set("#checks .setting input", "milk");
    page.expect("#validity", "your result passes");

    page.click("#try");
    page.expect("h1", "Try the task");
    await_idle(&page);
    page.type_text(&format!("milk{ENTER}"));
    save_and_end(&page);
    page.expect("#trial", "Your try failed, with a score of 0");
    page.picture("7-tried");
    page.click("#trial button");
    page.expect("#ways", "Another right way");
    let task = studio.json("task.json");
    assert_eq!((&task["choices"][0]["pinned"], &task["parts"][0]["weight"]), (&Value::Null, &json!(2.5)), "{task}");
}
