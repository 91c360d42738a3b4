//! Command readers, under `draft`, `check` and `serve`.

use super::*;
use crate::support::made::made_by;
use crate::support::mcp::{Mcp, mousepad_request};
use crate::support::served::Served;
use crate::support::{tool, wait_for, write};
use serde_json::json;

/// A task whose one check wants the line `ok` from a shell script that is given the file `a.bin`.
fn scripted(script: &str, more: Value) -> Value {
    let mut reader =
        json!({"id": "own", "file": "a.bin", "argv": ["sh", "-c", script, "sh", "{file}"], "output": "lines"});
    reader.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    json!({"version": 2, "name": "t", "prompt": "Do.", "readers": [reader], "assets": {"seed": {"base64": "c2VlZA=="}},
           "checks": [{"kind": "lines_present", "reader": "own", "lines": ["ok"]}]})
}

/// On a home whose `a.bin` holds `attempt`, which must stay as it is.
fn checked(task: &Value) -> Ran {
    let scratch = tempfile::tempdir().unwrap();
    let file = write(scratch.path().join("home/a.bin"), "attempt");
    let ran = check(&write(scratch.path().join("task.json"), task.to_string()), file.parent().unwrap());
    assert_eq!(std::fs::read(file).unwrap(), b"attempt");
    ran
}

#[test]
fn a_command_gets_a_copy_its_input_and_a_display_and_nothing_of_the_host() {
    let outside = tempfile::NamedTempFile::new().unwrap();
    for (script, more) in [
        ("grep -q attempt \"$1\" && echo spoiled >\"$1\" && echo ok", json!({})),
        ("cat", json!({"stdin": "ok\n"})),
        ("echo chatter; echo 'REA ok'", json!({})),
        ("xprop -root >/dev/null && echo ok", json!({"display": true})),
        ("[ -z \"$DISPLAY\" ] && [ \"$(grep -c : /proc/net/dev)\" = 1 ] && echo ok", json!({})),
        (&format!("[ ! -e {} ] && [ \"$(ulimit -d)\" != unlimited ] && echo ok", outside.path().display()), json!({})),
    ] {
        let task = scripted(script, more);
        assert!(SCHEMA.is_valid(&task));
        checked(&task).ok();
    }
    assert_eq!(checked(&scripted("echo ok; echo 'REA other'", json!({}))).status, 1);
}

#[test]
fn a_failure_is_the_attempts_unless_the_seeds_file_fails_too() {
    let sample = || json!({"sample": "seed", "timeout_s": 5});
    for (script, more, result, found) in [
        ("grep seed \"$1\" || { echo bad header >&2; exit 4; }", sample(), "failed", "exited with 4: bad header"),
        ("grep seed \"$1\" || sleep 600", sample(), "failed", "took more than its 5 s"),
        ("echo '{'", json!({"output": "json"}), "failed", "printed JSON that is damaged"),
        ("head -c 20000000 /dev/zero", json!({}), "failed", "more than the limit of 16 MiB"),
        ("exit 4", sample(), "undecided", "fails on the seed's file too"),
        ("no-such-program", json!({}), "undecided", "exited with 127"),
        ("", json!({"argv": ["no-such-program"]}), "undecided", "could not start \"no-such-program\""),
    ] {
        let grade = checked(&scripted(script, more)).json();
        assert!(grade["result"] == result && grade["checks"][0]["found"].as_str().unwrap().contains(found), "{grade}");
    }
}

#[test]
fn a_wrong_declaration_is_refused_by_name() {
    for (more, cause) in [
        (json!({"timeout_s": 301}), "from 1 to 300"),
        (json!({"argv": []}), "a program and its arguments"),
        (json!({"output": "xml"}), "json or lines"),
        (json!({"id": "owl"}), "the nearest valid name is \"owl\""),
        (json!({"sample": "none"}), "no \"base64\" asset"),
    ] {
        assert!(checked(&scripted("true", more)).refused("invalid_task").contains(cause), "{cause}");
    }
    let mut task = scripted("true", json!({}));
    task["readers"] = vec![task["readers"][0].clone(); 9].into();
    assert!(checked(&task).refused("invalid_task").contains("the limit is 8"));
}

#[test]
fn a_keepassxc_vault_is_drafted_and_graded_through_its_own_program() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, task) = (scratch.path(), scratch.path().join("task.json"));
    let run = |words: &str| format!("echo orchard | HOME=$PWD keepassxc-cli {words};");
    let create = "printf 'orchard\\norchard\\n' | HOME=$PWD keepassxc-cli db-create -q -p -t 100 out;";
    let seed = made_by(&[create, &run("add -q out Mail -u post"), &run("add -q out Wiki -u editor")].concat(), "");
    for (state, edits) in [
        ("seed", &[][..]),
        ("end", &["Wiki -u librarian"]),
        ("redo", &["Wiki -u other", "Wiki -u librarian"]),
        ("near", &["Wiki -u librarain"]),
        ("collateral", &["Wiki -u librarian", "Mail -u lost"]),
    ] {
        let edits: String = edits.iter().map(|edit| run(&format!("edit -q out {edit}"))).collect();
        write(folder.join(state).join("team.kdbx"), made_by(&format!("cp in out; {edits}"), &seed));
    }
    write(folder.join("damaged/team.kdbx"), &seed[..300]);
    let script = "all=$(keepassxc-cli export -q -f csv \"$1\") && echo \"$all\" | cut -d, -f1-6";
    let mut reader = json!({"id": "vault", "file": "team.kdbx", "argv": ["sh", "-c", script, "sh", "{file}"],
                            "stdin": "orchard\n", "output": "lines"});
    let drafted = |reader: &Value| {
        write(folder.join("readers.json"), json!([reader]).to_string());
        let prompt = "Change the user name of Wiki to \"librarian\".";
        draft(folder, &["keepassxc"], prompt, &[("--readers", "readers.json")], &task)
    };
    assert_eq!(drafted(&reader).ok()["self_test"]["survivors"], json!([]));
    assert!(SCHEMA.is_valid(&read_json(&task)));
    let states = ["seed", "end", "redo", "near", "collateral", "damaged"];
    assert_eq!(
        states.map(|state| verdict(&task, &folder.join(state))),
        ["fail", "pass", "pass", "fail", "fail", "fail"]
    );
    reader["stdin"] = "wrong\n".into();
    assert!(drafted(&reader).refused("invalid_task").contains("the reader vault exited with 1"));
}

#[test]
fn a_reader_goes_from_the_demonstration_into_both_bundles_and_grades_a_served_one() {
    let scratch = tempfile::tempdir().unwrap();
    let [bundle, harbor] = ["bundle", "harbor"].map(|name| scratch.path().join(name));
    let mut mcp = Mcp::start();
    let mut computer = mcp.computer(mousepad_request());
    computer.call("start_build_capture", json!({}));
    computer.mark("seed");
    computer.append_and_save("buy milk");
    computer.mark("end");
    let script = "import sys; print(open(sys.argv[1]).read().upper())";
    let reader = json!({"id": "loud", "file": "Documents/todo.txt", "argv": ["python3", "-c", script, "{file}"], "output": "lines"});
    computer.call("stop_build_capture", json!({"name": "milk", "prompt": "Add \"buy milk\".", "readers": [reader]}));
    computer.call("export_build_environment", json!({"directory": bundle}));
    computer.call("export_build_environment", json!({"directory": harbor, "target": "harbor"}));

    let text = |path: std::path::PathBuf| std::fs::read_to_string(path).unwrap();
    assert!(text(bundle.join("README.md")).contains("run there after the episode"));
    assert!(text(bundle.join("envs/mousepad/mousepad_app.py")).contains("--readers-unsandboxed"));
    tool(Command::new(project("target/venv/bin/ruff")).args(["check", "--no-cache"]).arg(&bundle));
    assert!(text(harbor.join("milk/tests/install/install.sh")).contains("python3"));

    let served = Served::start(&[&bundle]);
    assert_eq!(served.grade_now()["reward"], 0);
    served.keys(&["Control", "End"]);
    served.type_text("Buy MILK");
    served.keys(&["Control", "s"]);
    wait_for("the reward", || (served.grade_now()["reward"] == 1).then_some(()));
}
