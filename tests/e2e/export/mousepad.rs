//! The main job, end to end: capture, state, export.

use super::*;
use crate::state::of_path;
use crate::support::desktop::Desktop;

fn capture_and_export(desktop: &Desktop) -> Bundle {
    let keys = "[org/xfce/mousepad/preferences/view]\nword-wrap=true\n[org/mail]\naccount='private-account'\n";
    write(desktop.home.join(".config/dconf/user"), dconf(keys));
    let (mut capturing, document) = desktop.capture_todo_list();
    desktop.append_and_save(&document, "buy milk");
    capturing.checkpoint("saved");
    capturing.stop().ok();

    let state = run(desktop.deskcap().arg("state").arg(&capturing.folder)).ok();
    let (list, settings) = (of_path(&state, "Documents/todo.txt"), of_path(&state, ".config/dconf/user"));
    assert_eq!((&list["role"], &settings["role"]), (&json!("document"), &json!("application_state")));
    assert_eq!(list["versions"][1]["view"]["lines"], json!(["water the plants", "buy milk"]));
    assert_eq!((&list["changes"][0]["to"], &list["changes"][0]["kind"]), (&json!("saved"), &json!("lines")));
    assert_eq!(settings["versions"][0]["view"]["groups"]["org/xfce/mousepad/preferences/view"]["word-wrap"], "true");
    assert_eq!(settings["versions"][0]["view"]["other_groups"], json!(["org/mail"]));

    let export = |name: &str| {
        let folder = desktop.root.join(name);
        Bundle { report: run(desktop.deskcap().arg("export").arg(&capturing.folder).arg(&folder)).ok(), folder }
    };
    let (bundle, again) = (export("bundle"), export("elsewhere/deeper/bundle"));
    assert_eq!(bundle.seed("Documents/todo.txt"), b"water the plants\n");
    assert_eq!(bundle.manifest()["install"]["packages"], json!(["mousepad"]));
    assert_eq!(bundle.manifest()["launch"]["command"], json!(["mousepad", "/home/user/Documents/todo.txt"]));
    let private = [desktop.root.to_str().unwrap(), "private-account"];
    assert_eq!(places_holding(&bundle.folder, &private), [""; 0]);
    assert!(tree(&bundle.folder) == tree(&again.folder) && bundle.report == again.report);
    bundle
}

#[test]
fn the_seed_holds_the_document_as_it_was_and_agentenv_parses_the_bundle() {
    let desktop = Desktop::start();
    let described = capture_and_export(&desktop).describe();
    assert_eq!(described["entries"], json!(["envs/mousepad", "tasks/smoke"]));
    assert_eq!(described["tasks"]["smoke"], json!([{"id": "deploy", "type": "deploy_env", "env_id": "mousepad"}]));
    let env = json!({"type": "computer_app", "module": "mousepad_app.py:Mousepad", "computer": "ubuntu-24.04", "driver": "reference"});
    assert_eq!(described["env"], env);
    assert_eq!(described["paths"], json!([".config/Mousepad", ".config/dconf/user", "Documents"]));
}

#[test]
fn an_unprivileged_user_can_do_the_same() {
    capture_and_export(&Desktop::unprivileged());
}
