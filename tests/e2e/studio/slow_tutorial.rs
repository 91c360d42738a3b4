//! The tutorial, with its commands as they are written.

use super::browser::{CONTROL, END};
use super::*;
use crate::support::{project, tool};

const TUTORIAL: &str = include_str!("../../../docs/tutorial.md");

/// The texts of the tutorial's code blocks in this language.
fn blocks(language: &str) -> impl Iterator<Item = &str> {
    TUTORIAL.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

fn demonstrate(studio: &mut Studio) {
    let page = Browser::open(&studio.url);
    page.expect("h1", "Set up");
    page.upload("#upload", &studio.scratch.path().join("todo.txt"));
    page.expect("#files", "Documents/todo.txt");
    page.expect("#choose", "Upload files");
    await_picture(&page);
    mark_seed(&page);
    page.mouse(&[[512, 400]], 1);
    page.press(&[CONTROL, END]);
    page.type_text("buy milk");
    page.press(&[CONTROL, "s"]);
    page.expect("#steps", "Press Ctrl+S");
    page.click("#mark-end");
    page.expect("#survey", "buy milk");
    page.click("#prompt");
    page.type_text(blocks("text").next().unwrap().trim());
    page.click("#draft");
    page.expect("#validity", "the seed fails and your result passes");
    page.picture("tutorial-review");
    page.click("#export");
    page.expect(".verdict h2", "roven");
    page.picture("tutorial-proven");
    assert_eq!(studio.interrupt().status, 0, "{:?}", page.texts("#outcome"));
}

#[test]
fn every_command_of_the_tutorial_works() {
    let path = format!("{}:/usr/bin:/bin", std::path::Path::new(DESKCAP).parent().unwrap().display());
    let shell = |script: &str, folder: &tempfile::TempDir| {
        let mut command = Command::new("bash");
        command.args(["-ec", script]).env("PATH", &path).current_dir(folder);
        command
    };
    let (scratch, mut scripts) = (tempfile::tempdir().unwrap(), blocks("sh"));
    tool(&mut shell(scripts.next().unwrap(), &scratch));
    let mut studio = Studio::of(shell(&format!("exec {}", scripts.next().unwrap()), &scratch), scratch);
    demonstrate(&mut studio);
    let printed: String = scripts.map(|script| tool(&mut shell(script, &studio.scratch))).collect();
    assert!(printed.contains("The exit status is 1.") && printed.contains(r#""verdict":"proven""#), "{printed}");
    assert!(studio.scratch.path().join("report.html").is_file());
    for picture in TUTORIAL.split("](").filter_map(|rest| rest.split_once(".png)")) {
        assert!(project(&format!("docs/{}.png", picture.0)).is_file());
    }
}
