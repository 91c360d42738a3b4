//! Real applications: captured, drafted and exported, then started again from the scrubbed seed.

use super::*;
use crate::support::desktop::{Desktop, Owned};
use crate::support::wait_for;
use std::process::Stdio;
use std::time::{Duration, Instant};

struct Application {
    entry: &'static str,
    document: &'static str,
    /// Turns the CSV file `in` into the document `out`.
    conversion: &'static str,
    /// What is typed, in turn, at the start of the document: first to make the seed, and then as the task.
    edits: [&'static str; 2],
}

impl Application {
    fn type_and_save(&self, desktop: &Desktop, edit: &str) {
        desktop.wait_for_title(|title| title.contains(self.document));
        // Calc drops keys while it loads or saves, so it is asked again. Without Return it stays in the first cell.
        let is_calc = self.entry == "libreoffice-calc";
        let file = desktop.home.join("Documents").join(self.document);
        let mut asked: Option<Instant> = None;
        wait_for("the save", || {
            if deskcap(&[&"view", &"--full", &file]).stdout.contains(edit) {
                return Some(());
            }
            if asked.is_none_or(|at| is_calc && at.elapsed() > Duration::from_secs(15)) {
                desktop.press("ctrl+Home");
                desktop.type_text(edit);
                if !is_calc {
                    desktop.press("Return");
                }
                desktop.press("ctrl+s");
                asked = Some(Instant::now());
            }
            None
        });
    }

    /// `settings` are files of the home that spare the application its first-run dialogs.
    fn prove(&self, settings: &[(&str, &str)]) -> Bundle {
        let mut desktop = Desktop::start();
        desktop.hostname = Some(HOST);
        let home = desktop.home.to_str().unwrap();
        let table = format!("item,where\nreport,{home}/report\nserver,{HOST}\n");
        let document = write(desktop.home.join("Documents").join(self.document), made_by(self.conversion, table));
        for (path, content) in settings {
            write(desktop.home.join(path), content);
        }
        let mut capturing = desktop.capture(&[&"--desktop-entry", &self.entry, &"--argument", &document]);
        capturing.wait_for_window();
        for (edit, checkpoint) in self.edits.iter().zip(["seed", "end"]) {
            self.type_and_save(&desktop, edit);
            capturing.checkpoint(checkpoint);
        }
        assert_eq!(capturing.stop().ok()["host"]["hostname"], HOST);

        let (task, folder) = (desktop.root.join("task.json"), desktop.root.join("bundle"));
        let between = |command: &str| {
            let mut deskcap = desktop.deskcap();
            deskcap.arg(command).arg(&capturing.folder).args(["--seed-checkpoint", "seed", "--end-checkpoint", "end"]);
            deskcap
        };
        let prompt = format!("Type {} at the start of {}, and save.", self.edits[1], self.document);
        run(between("draft").args(["--name", "edit", "--prompt", &prompt, "--task-out"]).arg(&task)).ok();
        let bundle = Bundle { report: run(between("export").arg(&folder).arg("--task").arg(&task)).ok(), folder };
        assert!(!places_holding(&capturing.folder.join("content"), &[HOST]).is_empty());
        assert_eq!(places_holding(&bundle.folder, &[HOST, home]), [""; 0]);
        assert_eq!(bundle.report["unscrubbed_files"], json!([]));
        assert!(bundle.report["scrubbed_files"].to_string().contains(self.document));
        self.replay(&bundle, &task);
        bundle
    }

    /// Seeds a new desktop whose home is where a computer has it, and does the task there.
    fn replay(&self, bundle: &Bundle, task: &Path) {
        let desktop = Desktop::start();
        let as_user = || {
            let mut command = desktop.command("bwrap");
            command.args(["--dev-bind", "/", "/", "--unshare-pid", "--die-with-parent", "--proc", "/proc"]);
            command.args(["--tmpfs", "/home", "--bind"]).arg(&desktop.home).arg("/home/user");
            command.env("HOME", "/home/user");
            command
        };
        let binary = bundle.env(&format!("bin/deskcap-{}", architecture()));
        run(as_user().arg(binary).args(["plant-seed", "--home", "/home/user"]).arg(bundle.env("seed.json"))).ok();
        let check = || deskcap(&[&"check", &task, &"--home", &desktop.home]);
        assert_eq!(check().status, 1);
        let command: Vec<String> = serde_json::from_value(bundle.describe()["launch"]["command"].clone()).unwrap();
        let _running = Owned::spawn(as_user().args(command).stdout(Stdio::null()).stderr(Stdio::null()));
        self.type_and_save(&desktop, self.edits[1]);
        check().ok();
    }
}

#[test]
fn mousepad() {
    let edits = ["seeded", "buy milk"];
    Application { entry: "org.xfce.mousepad", document: "list.txt", conversion: "cp in out", edits }.prove(&[]);
}

#[test]
fn gnumeric() {
    let conversion = "mv in a.csv; HOME=$PWD GSETTINGS_BACKEND=memory ssconvert a.csv a.gnumeric; mv a.gnumeric out";
    let edits = ["seeded", "quince"];
    Application { entry: "gnumeric", document: "list.gnumeric", conversion, edits }.prove(&[]);
}

#[test]
fn libreoffice_calc() {
    let conversion = "mv in a.csv; HOME=$PWD GSETTINGS_BACKEND=memory ssconvert a.csv a.ods; mv a.ods out";
    let no_tips = r#"<oor:items xmlns:oor="http://openoffice.org/2001/registry">
        <item oor:path="/org.openoffice.Office.Common/Misc">
        <prop oor:name="ShowTipOfTheDay" oor:op="fuse"><value>false</value></prop></item></oor:items>"#;
    let calc = Application { entry: "libreoffice-calc", document: "list.ods", conversion, edits: ["Seeded", "Quince"] };
    let bundle = calc.prove(&[(".config/libreoffice/4/user/registrymodifications.xcu", no_tips)]);
    assert!(bundle.note("lock_files").contains(".config/libreoffice/4/.lock"));
}
