//! `deskcap report`, and the screenshots that a capture can take for it.

use super::*;
use crate::support::desktop::Desktop;
use crate::support::made::Made;
use crate::support::{deskcap, tool};
use deskcap_computer::image::Image;
use deskcap_core::capture::Limitation;
use serde_json::json;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, CreateWindowAux, WindowClass};

#[test]
fn the_page_shows_each_change_and_captured_text_stays_text() {
    let path = format!("Documents/{MARKUP}.txt");
    let made = Made::new().file(&path, "kept\nold line\n").file(".config/pen/rc", "[view]\nzoom=1\n");
    let made =
        made.checkpoint(MARKUP).file(&path, format!("kept\n{MARKUP}\n")).file(".config/pen/rc", "[view]\nzoom=2\n");
    let made = made.file("Documents/new.txt", "a new file\n").file(".cache/other", "not the application's");
    let made = made.with(|record| record.limitations.push(Limitation::new("any", MARKUP)));
    let check = json!({"kind": "lines_present", "file": path, "lines": [MARKUP]});
    write(
        made.path("task.json"),
        json!({"version": 1, "name": "edit", "prompt": MARKUP, "checks": [check]}).to_string(),
    );
    assert_eq!(made.deskcap(&["report", "capture", "--task", "task.json"]).ok(), json!({"report": "report.html"}));

    let page = Browser::open(&format!("file://{}", made.path("report.html").display()));
    for place in [".prompt", "#task li div", "#task code", "#timeline h3", "#changes code", "ins", "#limitations"] {
        assert_text_stayed_text(&page, place);
    }
    page.read("document.querySelectorAll('details').forEach((part) => part.open = true)");
    page.picture("plain-report");
    for (place, text) in [("del", "old line"), ("ins", "a new file"), ("tr", "zoom"), (".tag", "Application state")] {
        page.expect(place, text);
    }
    assert!(!page.texts("#changes .change").concat().contains("not the application's"));
    assert_eq!(page.read("[document.scripts.length, performance.getEntriesByType('resource').length]"), json!([0, 0]));
    assert_eq!(page.read("getComputedStyle(document.querySelector('main')).display"), "grid");

    made.deskcap(&["report", "absent"]).refused("not_a_capture");
    made.deskcap(&["report", "capture", "--proof", "task.json"]).refused("damaged_bundle");
    made.deskcap(&["report", "capture", "--output", "absent/report.html"]).refused("not_found");
}

#[test]
fn the_proof_of_another_captures_bundle_is_refused() {
    let [own, other] = ["one", "two"].map(|text| Made::new().file("Documents/a.txt", text));
    own.deskcap(&["export", "capture", "bundle"]).ok();
    let proof = json!({"format_version": 1, "verdict": "proven", "environment": "pen", "tasks": []}).to_string();
    let file = write(own.path("bundle/proof.json"), &proof);
    assert_eq!(own.deskcap(&["report", "capture", "--proof", "bundle/proof.json"]).stderr, "");
    assert!(own.path("report.html").exists());
    for named in [&file, &own.path("bundle")] {
        let ran = other.deskcap(&["report", "capture", "--proof", named.to_str().unwrap()]);
        assert!(ran.refused("invalid_argument").contains("another capture"));
    }
    assert!(!other.path("report.html").exists());

    write(own.path("copied.json"), proof);
    let ran = own.deskcap(&["report", "capture", "--proof", "copied.json"]);
    assert!(ran.status == 0 && ran.stderr.contains("lies in no bundle"), "{ran:?}");
}

#[test]
fn a_record_is_worded_without_namespace_prefixes() {
    let made = Made::new().file("Documents/a.xml", "<a/>");
    let field = |name: &str, value: &str| json!({"name": name, "value": value});
    let check = json!({
        "kind": "record_count", "file": "Documents/a.xml", "at_least": 2,
        "within": [{"name": "gnm:Sheet", "children": [field("gnm:Name", "Costs")]}],
        "record": {"name": "gnm:Cell", "children": [field("@table:formula", "of:SUM")]},
        "after": field("gnm:Cell", "Rent"),
    });
    write(made.path("task.json"), json!({"name": "edit", "prompt": "Add it.", "checks": [check]}).to_string());
    made.deskcap(&["report", "capture", "--task", "task.json"]).ok();
    let page = std::fs::read_to_string(made.path("report.html")).unwrap().replace("&quot;", "'");
    let words = page.lines().find(|line| line.contains("Has at least")).unwrap();
    assert!(words.contains("2 of Cell (formula=of:SUM) right after Cell 'Rent' in Sheet 'Costs'"), "{words}");
}

#[test]
fn screenshots_need_the_flag_and_hold_only_the_applications_window() {
    let desktop = Desktop::start();
    let document = write(desktop.home.join("Documents/notes.txt"), "first\n");
    let mut capturing =
        desktop.capture(&[&"--desktop-entry", &"org.xfce.mousepad", &"--argument", &document, &"--screenshots"]);
    capturing.wait_for_window();
    desktop.wait_for_title(|title| title.contains("notes.txt"));
    // Another program's red band, across the whole screen.
    let display = tool(desktop.command("printenv").arg("DISPLAY"));
    let (x, _) = x11rb::connect(Some(display.trim())).unwrap();
    let (screen, band) = (&x.setup().roots[0], x.generate_id().unwrap());
    let (width, middle) = (screen.width_in_pixels, screen.height_in_pixels as i16 / 2);
    let looks = CreateWindowAux::new().background_pixel(0xff0000).override_redirect(1);
    x.create_window(0, band, screen.root, 0, middle, width, 20, 0, WindowClass::INPUT_OUTPUT, 0, &looks).unwrap();
    x.map_window(band).unwrap().check().unwrap();
    capturing.checkpoint("covered");
    capturing.stop().ok();

    let image = Image::from_png(&std::fs::read(capturing.folder.join("screenshots/1.png")).unwrap()).unwrap();
    let rows_of = |colour: [u8; 3]| {
        image.rgb.chunks(image.width as usize * 3).filter(|row| row.chunks(3).all(|own| own == colour)).count()
    };
    assert!(image.width < u32::from(width));
    assert_eq!((rows_of([255, 0, 0]), rows_of([0x99; 3])), (0, 20));

    let [report, bundle] = ["report.html", "bundle"].map(|name| desktop.home.join(name));
    deskcap(&[&"report", &capturing.folder, &"--output", &report]).ok();
    assert_eq!(std::fs::read_to_string(report).unwrap().matches("data:image/png").count(), 2);
    let exported = deskcap(&[&"export", &capturing.folder, &bundle]).ok();
    assert!(!exported["written_files"].to_string().contains(".png"), "{exported}");

    let mut plain = desktop.capture(&[&"--desktop-entry", &"org.xfce.mousepad", &"--argument", &document]);
    plain.wait_for_window();
    plain.stop().ok();
    assert!(!plain.folder.join("screenshots").exists());
}
