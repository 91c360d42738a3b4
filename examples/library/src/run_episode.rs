//! Drafts a task, does it in the real Mousepad, and grades it before, after, and after a reset: run-episode FOLDER

use deskcap::{Application, Drafter, EpisodeOptions};
use std::path::PathBuf;

const LIST: &str = "Documents/todo.txt";
const SEED: &str = "water the plants\n";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    deskcap::init();
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: run-episode FOLDER")?);
    for (home, text) in [("seed", SEED.to_owned()), ("end", format!("{SEED}buy milk\n"))] {
        std::fs::create_dir_all(folder.join(home).join("Documents"))?;
        std::fs::write(folder.join(home).join(LIST), text)?;
    }
    let drafter = Drafter::from_homes(folder.join("seed"), folder.join("end"), ["mousepad"]);
    let task = drafter.prompt("Add \"buy milk\" at the end of todo.txt.").draft()?.task()?;

    let mousepad = Application::new("org.xfce.mousepad").file(LIST, SEED).argument(LIST);
    let mut episode = mousepad.start(&EpisodeOptions::default().screen(1024, 640))?;
    println!("before: {:?}", episode.grade(&task)?.reward());
    episode.press("ctrl+End")?;
    episode.type_text("buy milk")?;
    episode.press("ctrl+s")?;
    println!("after: {:?}", episode.grade(&task)?.reward());
    std::fs::write(folder.join("screen.png"), episode.screenshot()?)?;
    episode.reset()?;
    println!("reset: {:?}", episode.grade(&task)?.reward());
    Ok(())
}
