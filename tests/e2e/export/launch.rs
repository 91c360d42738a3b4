//! The command that a bundle starts, and captured text staying text.

use super::*;

fn with_command(made: Made, command: &[&str]) -> Made {
    made.with(|record| record.application.command = command.iter().map(|word| word.to_string()).collect())
}

/// The launch command, and why no document is opened.
fn launch(made: Made) -> (Value, String) {
    let bundle = made.export(&[]);
    (bundle.manifest()["launch"]["command"].clone(), bundle.note("document_not_opened").into())
}

fn one_document() -> Made {
    Made::new().file("Documents/a b.txt", "").file("Documents/a b.txt~", "").file(".config/pen/rc", "")
}

#[test]
fn the_only_document_is_opened_unless_the_command_names_it() {
    let document = "/home/user/Documents/a b.txt";
    assert_eq!(launch(one_document()), (json!(["pen", document]), String::new()));
    let settings = with_command(one_document(), &["pen", "--rc=/home/ada/.config/pen/rc"]);
    assert_eq!(launch(settings).0, json!(["pen", "--rc=/home/user/.config/pen/rc", document]));
    for word in ["/home/ada/Documents/a b.txt", "./Documents/a b.txt", "file:///home/ada/Documents/a%20b.txt"] {
        assert_eq!(launch(with_command(one_document(), &["pen", word])).0, json!(["pen", word.replace("ada", "user")]));
    }
}

#[test]
fn a_limitation_says_why_no_document_is_opened() {
    for (made, why) in [
        (one_document().file("Documents/b.txt", ""), "several"),
        (one_document().with(|record| record.application.desktop_entry = None), "no desktop entry"),
        (
            one_document().with(|r| r.application.desktop_entry.as_mut().unwrap().exec = "pen 5%%f".into()),
            "takes no file",
        ),
    ] {
        let (command, note) = launch(made);
        assert!(command == json!(["pen"]) && note.contains(why), "{command} {note}");
    }
    assert_eq!(launch(Made::new()), (json!(["pen"]), String::new()));
}

#[test]
fn electron_starts_without_its_sandbox() {
    for (command, expected) in [
        (["env", "A=1", "pen", "-x"], json!(["env", "A=1", "pen", "--no-sandbox", "-x"])),
        (["env", "A=1", "pen", "--no-sandbox"], json!(["env", "A=1", "pen", "--no-sandbox"])),
    ] {
        let made = with_command(Made::new(), &command)
            .with(|r| (r.application.electron, r.application.program_index) = (true, 2));
        let bundle = made.export(&[]);
        assert_eq!(bundle.manifest()["launch"]["command"], expected);
        assert!(bundle.readme().contains("sandbox is off"));
    }
}

#[test]
fn a_capture_that_saw_no_window_is_refused() {
    Made::new().with(|record| record.session.window_match = None).refusal("no_window", &[]);
}

/// Text that would end a string, or run, in Python, shell, TOML, YAML, Markdown or a template.
pub const HOSTILE: &str = "a'b\"c\"\"\" $(touch ran) `touch ran` {{ 7*7 }} <img src=x> [l](u) é😀\u{2028}\n---\n# h";

#[test]
fn slow_hostile_text_stays_text() {
    let arguments = [HOSTILE, "", "-\\", "caf\0e9", HOME, "--in=/home/ada/x y", "/home/adam", "$HOME"];
    let script = r#"pwd >"$HOME/seen"; printf '%s\0' "$@" >>"$HOME/seen""#;
    let made = with_command(Made::new(), &[&["sh", "-c", script, "sh"], &arguments[..]].concat());
    let made = made.file(&format!("{HOSTILE}/list"), "").too_large(&format!("{HOSTILE}/{HOSTILE}")).titled("list");
    let made = made.with(|record| {
        let entry = record.application.desktop_entry.as_mut().unwrap();
        (entry.name, entry.exec) = (Some(HOSTILE.into()), "pen".into());
        record.application.working_directory = format!("{HOME}/{HOSTILE}");
        record.session.window_match.as_mut().unwrap().class = HOSTILE.into();
    });
    let bundle = made.export(&[]);
    let described = bundle.describe();
    assert_eq!((&described["paths"], &described["launch"]["window"]["class"]), (&json!([HOSTILE]), &json!(HOSTILE)));
    assert!(described["skill"]["description"].as_str().unwrap().contains("$(touch ran) `touch ran` {{ 7*7 }}"));
    for page in [bundle.readme(), text(bundle.env("SKILL.md"))] {
        assert!(!page.contains("\n# h") && !page.contains('\u{2028}'), "{page}");
        let title = page.lines().find(|line| line.starts_with("# ")).unwrap();
        assert!(title.contains(r"\`touch ran\` {{ 7\*7 }} \<img src=x\> \[l\](u)"), "{title}");
        assert!(page.lines().any(|line| line.starts_with("- `` ") && line.ends_with("# h ``")), "{page}");
    }

    let home = made.path("a home");
    let command: Vec<String> = serde_json::from_value(described["launch"]["command"].clone()).unwrap();
    let seen_from = |folder: &Path| {
        tool(made.command(&command[0]).args(&command[1..]).env("HOME", &home));
        let words = arguments
            .map(|word| if word == "/home/adam" { word.into() } else { word.replace(HOME, home.to_str().unwrap()) });
        let mut expected = format!("{}\n", folder.display()).into_bytes();
        for word in words {
            expected.extend(deskcap_core::paths::from_text(&word).as_os_str().as_encoded_bytes().iter().chain(&[0]));
        }
        assert_eq!(fs::read(home.join("seen")).unwrap(), expected);
    };
    // The application starts even if its folder is missing.
    fs::create_dir(&home).unwrap();
    seen_from(&home);
    bundle.plant(&home).ok();
    seen_from(&home.join(HOSTILE));
    assert!(tree(&made.path("")).keys().all(|path| !path.ends_with("/ran") && path != "ran"));
}
