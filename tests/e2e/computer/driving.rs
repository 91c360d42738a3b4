//! Input and screen, and the traps of driving a desktop.

use super::*;
use crate::support::wait_for;
use std::sync::atomic::{AtomicBool, Ordering};

/// 2,000 characters of nine scripts, with far more distinct ones than any keymap has keys.
fn mixed_text() -> String {
    let scripts =
        ['!'..='~', 'À'..='ÿ', 'α'..='ω', 'а'..='я', 'א'..='ת', 'ぁ'..='ゖ', '一'..='俿', '가'..='갯', '😀'..='🙏'];
    let scripts: Vec<Vec<char>> = scripts.into_iter().map(Iterator::collect).collect();
    let mut state = 7_usize;
    let mut next = |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) % bound
    };
    let pick = |at: usize| {
        let script = &scripts[next(scripts.len())];
        if at % 60 == 30 { '\n' } else { script[next(script.len())] }
    };
    (0..2000).map(pick).collect()
}

fn while_every_core_is_busy(work: impl FnOnce()) {
    struct Done<'a>(&'a AtomicBool);
    impl Drop for Done<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let _done = Done(&is_done);
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while !is_done.load(Ordering::Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        work();
    });
}

/// An empty desktop, on which `program` has opened an empty file.
fn editing(program: &str) -> Served {
    let served = Served::start(&[]);
    served.sh(&format!("touch note.txt; {program} note.txt &"));
    served.window(|title| title.contains("note.txt"));
    served.tool("wait_stable", json!({}));
    served
}

fn saved(served: &Served) -> String {
    served.window(|title| title.contains('*'));
    served.keys(&["Control", "s"]);
    served.window(|title| !title.contains('*'));
    wait_for("the save", || Some(served.sh("cat note.txt")).filter(|text| !text.is_empty()))
}

#[test]
fn slow_mixed_scripts_arrive_exactly_in_gtk_and_qt_on_a_busy_machine() {
    for program in ["mousepad", "featherpad"] {
        let (served, text) = (editing(program), mixed_text());
        while_every_core_is_busy(|| served.type_text(&text));
        assert_eq!(saved(&served).trim_end_matches('\n'), text, "{program}");
    }
}

#[test]
fn text_arrives_whatever_the_layout_and_the_locks() {
    let (served, line) = (editing("mousepad"), "--help buy milk é 日本 <>|@ zy 12 Qq ^`~\n");
    let layouts = ["us", "de", "fr", "ru", "us,ru -option grp:caps_toggle"];
    for layout in layouts {
        served.sh(&format!("setxkbmap -layout {layout}"));
        served.type_text(line);
        served.keys(&["CapsLock"]);
        served.type_text(line);
        served.keys(&["CapsLock"]);
        served.tool("wait_stable", json!({"quiet_ms": 50}));
    }
    assert_eq!(saved(&served), line.repeat(2 * layouts.len()));
}

#[test]
fn keys_are_refused_while_nothing_has_the_focus() {
    let served = Served::start(&[]);
    for (tool, arguments) in [("type", json!({"text": "lost"})), ("key", json!({"keys": ["Enter"]}))] {
        let error = served.try_tool(tool, arguments)["structuredContent"].take();
        assert_eq!((&error["code"], &error["applied"]), (&json!("target_unavailable"), &json!("no")));
    }
    let tree = served.tool("accessibility_tree", json!({}));
    assert!(tree["available"] == false && tree["reason"].as_str().unwrap().contains("No application"), "{tree}");
}

#[test]
fn text_whose_window_goes_away_midway_is_not_reported_as_typed() {
    let served = Exported::editor("quits").serve();
    let error = served.try_tool("type", json!({"text": "closes it\n".repeat(5000)}))["structuredContent"].take();
    assert_eq!((&error["code"], &error["applied"]), (&json!("device_unavailable"), &json!("unknown")));
}

#[test]
fn the_desktop_has_no_menu_and_no_key_that_starts_anything() {
    let served = editing("mousepad");
    let corner = || {
        served.tool("wait_stable", json!({"screenshot": true}));
        served.try_tool("screenshot", json!({"region": [0, 0, 300, 800]}))["content"][1]["data"].take()
    };
    let before = corner();
    for button in ["right", "middle"] {
        served.tool("screenshot", json!({}));
        served.tool("click", json!({"x": 20, "y": 20, "button": button}));
        assert_eq!(corner(), before, "{button}");
    }
    assert!(!served.sh("cat $XDG_RUNTIME_DIR/openbox.xml").contains("Execute"));
}

/// Waits for the first node that `fits`.
fn node(served: &Served, fits: impl Fn(&Value) -> bool) -> Value {
    wait_for("a node", || {
        let tree = served.tool("accessibility_tree", json!({"max_nodes": 5000}));
        tree["nodes"].as_array().unwrap().iter().find(|node| fits(node)).cloned()
    })
}

fn click_on(served: &Served, node: &Value) {
    let middle = |start: &str, length: &str| {
        node["bounds"][start].as_i64().unwrap() + node["bounds"][length].as_i64().unwrap() / 2
    };
    served.tool("click", json!({"x": middle("x", "width"), "y": middle("y", "height")}));
}

#[test]
fn the_tree_is_in_screen_pixels_for_gtk_4_and_at_a_scale_of_two() {
    let scaled = editing("GDK_SCALE=2 mousepad");
    click_on(&scaled, &node(&scaled, |node| node["name"].as_str().unwrap().trim() == "Help"));
    node(&scaled, |node| node["name"].as_str().unwrap().trim() == "About");

    let served = editing("GSK_RENDERER=cairo gnome-text-editor");
    let window = served.window(|title| title.contains("note.txt"))["bounds"].take();
    let text =
        node(&served, |node| node["role"] == "text box" && node["bounds"]["height"].as_u64() > Some(200))["bounds"]
            .take();
    assert!(["x", "y"].iter().all(|side| text[side].as_i64() >= window[side].as_i64()), "{text} in {window}");
    click_on(
        &served,
        &node(&served, |node| node["name"] == "Close" && node["bounds"]["y"].as_i64() < text["y"].as_i64()),
    );
    wait_for("the window to close", || (served.tool("windows", json!({}))["windows"] == json!([])).then_some(()));
}

#[test]
fn slow_the_tree_has_the_cells_of_a_sheet_that_are_showing() {
    let served = Served::start(&[]);
    let sheet = std::fs::read(project("fixtures/corpus/calc-formula-column/seed/Documents/market-stall.ods")).unwrap();
    served.add("sheet.ods", sheet);
    served.add(
        ".config/libreoffice/4/user/registrymodifications.xcu",
        include_str!("../../../scripts/proof/registrymodifications.xcu"),
    );
    served.sh("libreoffice --calc sheet.ods >/dev/null 2>&1 &");
    served.window(|title| title.contains("sheet.ods"));
    served.tool("wait_stable", json!({"quiet_ms": 1000}));
    let cell = node(&served, |node| node["name"] == "C2");
    assert_eq!((&cell["role"], &cell["text"]), (&json!("table cell"), &json!("1840")));
    // Calc adds its toolbars some time after the cells, which moves those.
    wait_for("a click to land in its cell", || {
        click_on(&served, &node(&served, |node| node["name"] == "D13"));
        served.tool("wait_stable", json!({"quiet_ms": 1000}));
        node(&served, |node| node["name"] == "D13")["states"].to_string().contains("focused").then_some(())
    });
}

#[test]
fn a_control_in_the_accessibility_tree_can_be_clicked_by_its_bounds() {
    for program in ["mousepad", "featherpad"] {
        let served = editing(program);
        let find = |name: &str| node(&served, |node| node["name"].as_str().unwrap().trim() == name);
        click_on(&served, &find("File"));
        assert_eq!(find("Quit")["role"], "menu item");
        let cut = served.tool("accessibility_tree", json!({"max_nodes": 3}));
        assert_eq!((cut["nodes"].as_array().unwrap().len(), &cut["truncated"]), (3, &json!(true)));
    }
}

#[test]
fn neither_a_modal_dialog_nor_a_frozen_application_hangs_a_call() {
    let served = editing("mousepad");
    served.keys(&["Control", "o"]);
    assert_eq!(served.window(|title| title.contains("Open"))["type"], "dialog");
    served.tool("click", json!({"x": 330, "y": 400, "screenshot": true}));
    served.signal_inside("mousepad", "STOP");
    served.type_text("nobody reads this");
    served.tool("accessibility_tree", json!({}));
    assert_eq!(served.tool("wait_stable", json!({"quiet_ms": 50, "timeout_ms": 400}))["stable"], false);
}

#[test]
fn slow_a_frozen_display_times_out_and_a_reset_mends_it() {
    let served = Served::start(&[]);
    served.sh("echo 1 >/tmp/.X0-lock");
    served.signal_inside("Xvfb", "STOP");
    let error = served.try_tool("screenshot", json!({}))["structuredContent"].take();
    assert_eq!((&error["code"], &error["applied"]), (&json!("timeout"), &json!("unknown")));
    served.post("/reset", json!({}));
    assert_eq!(served.tool("screenshot", json!({}))["width"], 1280, "the stale lock did not block the start");
}

#[test]
fn the_wait_tells_a_still_screen_from_a_moving_one() {
    let served = Served::start(&[&"--screen", &"640x480"]);
    assert_eq!(served.tool("wait_stable", json!({"screenshot": true}))["frame"]["width"], 640);
    let script = "import tkinter as tk\nr = tk.Tk()\nfor n in range(10**9):\n r['bg'] = f'#{n * 7919 % 2**24:06x}'; r.update()\n";
    served.add("moving.py", script);
    served.sh("python3 moving.py &");
    served.window(|_| true);
    assert_eq!(served.tool("wait_stable", json!({"quiet_ms": 2000, "timeout_ms": 4000}))["stable"], false);
}

#[test]
fn a_splash_screen_or_a_first_run_dialog_is_not_ready() {
    let served = Exported::editor("splash").serve();
    assert_eq!(served.tool("windows", json!({}))["windows"][0]["title"], "main");

    let served = Exported::editor("dialog").serve();
    assert!(served.facts["ready"] == false && served.facts["detail"].as_str().unwrap().contains("dialog"));
    let health = || served.request("none", "GET", "/health", &json!({})).0;
    assert_eq!(health(), 503);
    served.keys(&["Enter"]);
    wait_for("the main window", || (health() == 200).then_some(()));
}
