//! A Mousepad task on the real Harbor, beside the same attempts on the local computer and under `check`.

use super::*;
use std::fs;

const TASK: &str = "add-milk";
/// A file that is withheld, its variable, and its content in base64.
const WITHHELD: [&str; 3] = [".config/Mousepad/cookie", "DESKCAP_MOUSEPAD_COOKIE", "cHJpdmF0ZS12YWx1ZQ=="];
/// What the agent's shell finds when it looks for the files, the checks and the grader.
const LOOK_AROUND: &str = r#"
for route in grade reset agentenv; do
    exec 3<>/dev/tcp/127.0.0.1/8000
    printf 'POST /%s HTTP/1.0\r\nHost: 127.0.0.1:8000\r\n\r\n' "$route" >&3
    echo "$route $(head -n 1 <&3 | cut -d ' ' -f 2)"
done
echo "found: $(ls -d /home/user /tests /out /opt/deskcap 2>/dev/null)$(env | grep DESKCAP)."
"#;

/// With none of the user's settings or keys, and no telemetry.
fn harbor(home: &Path) -> Command {
    let tools = project("target/harbor");
    let mut command = Command::new(tools.join("venv/bin/harbor"));
    command.env_clear().envs(std::env::vars().filter(|(name, _)| name == "PATH" || name == "DOCKER_HOST"));
    command.env("HOME", home).env("DOCKER_CONFIG", tools.join("docker")).current_dir(home);
    command.envs([("HARBOR_TELEMETRY", "off"), ("LITELLM_LOCAL_MODEL_COST_MAP", "True")]);
    command
}

/// The folders of the trials of one job, which runs two at once.
fn trials(home: &Path, agent: &str, flags: &[&str]) -> Vec<PathBuf> {
    let job = ["run", "--agent", agent, "--job-name", agent, "--n-concurrent", "2", "--yes", "--quiet"];
    // Docker's classic builder would lose with an image the layers that the other trials share.
    tool(harbor(home).args(job).arg("--no-delete").args(flags).env(WITHHELD[1], WITHHELD[2]));
    let entries = fs::read_dir(home.join("jobs").join(agent)).unwrap().map(|entry| entry.unwrap().path());
    let mut trials: Vec<PathBuf> = entries.filter(|path| path.is_dir()).collect();
    trials.sort();
    let results: Vec<Value> = trials.iter().map(|trial| read_json(trial.join("result.json"))).collect();
    assert!(results.len() == 2 && results.iter().all(|result| result["exception_info"].is_null()), "{results:#?}");
    let times = |key: &'static str| results.iter().map(move |result| result[key].as_str().unwrap());
    assert!(times("started_at").max() < times("finished_at").min(), "the trials ran one after the other");
    trials
}

fn remove_images(trial: &Path) {
    let own = format!("{}__*", trial.file_name().unwrap().to_string_lossy().to_lowercase());
    let images = docker(&["images", "--format", "{{.Repository}}", &own]);
    tool(Command::new("docker").args(["rmi", "--no-prune"]).args(images.lines()));
}

fn verdicts(grade: &Value) -> Value {
    let checks = grade["checks"].as_array().unwrap().iter().map(|check| json!([check["id"], check["result"]]));
    json!([grade["result"], checks.collect::<Vec<_>>()])
}

#[test]
fn harbor_scores_each_attempt_as_check_and_the_local_computer_do() {
    desktop_image();
    let mut session = Session::of(deskcap_on_base().env(WITHHELD[1], WITHHELD[2]));
    let (home, folder) = (session.path(""), session.path("bundle"));
    let mut request = editor("org.xfce.mousepad", "mousepad");
    request["files"].as_array_mut().unwrap().push(json!({"path": WITHHELD[0], "text": "private-value"}));
    let building = session.computer(request, "local");
    session.demonstrate(&building, "buy milk é 日本\n");
    let export = json!({"directory": folder, "target": "harbor", "withhold_paths": [WITHHELD[0]]});
    session.on(&building, "export_build_environment", export);
    session.close(&building);
    tool(harbor(&home).arg("lint").arg(folder.join(TASK)));
    tool(Command::new("shellcheck").arg(folder.join(TASK).join("solution/solve.sh")));

    // The near miss is the same task with a slip in its solution.
    let slip = folder.join("slip");
    tool(Command::new("cp").arg("-r").arg(folder.join(TASK)).arg(&slip));
    let edit = |file: &str, change: &dyn Fn(String) -> String| {
        write(slip.join(file), change(fs::read_to_string(slip.join(file)).unwrap()))
    };
    edit("solution/calls.jsonl", &|calls| calls.replace("milk", "mlik"));
    edit("solution/solve.sh", &|script| script + LOOK_AROUND);

    // This also builds the application's layer once, for every trial.
    let container = session.computer(bundle(&folder), "docker");
    session.close(&container);
    let done = trials(&home, "oracle", &["--path", "bundle"]);
    let idle = trials(&home, "nop", &["--path", "bundle/add-milk", "--n-attempts", "2"]);
    done.iter().chain(&idle).for_each(|trial| remove_images(trial));

    let local = session.computer(bundle(&folder), "auto");
    assert_eq!(local["backend"], "local");
    for (trial, typed, reward) in
        [(&done[0], "buy milk é 日本\n", 1), (&done[1], "buy mlik é 日本\n", 0), (&idle[0], "", 0), (&idle[1], "", 0)]
    {
        let rewards = &read_json(trial.join("result.json"))["verifier_result"]["rewards"];
        let on_harbor = read_json(trial.join("verifier/grade.json"));
        assert_eq!(rewards["reward"].as_f64(), Some(reward.into()), "{trial:?}: {on_harbor}");
        assert_eq!(rewards["checks_passed"].as_f64() == Some(1.0), reward == 1);
        assert_eq!(rewards["score"].as_f64(), Some(reward.into()));
        let state = fs::read(trial.join("artifacts/out/state.tar")).unwrap();
        let state = String::from_utf8_lossy(&state);
        assert!(state.contains(&format!("{SEEDED}{typed}\0")) && !state.contains("private-value"), "{trial:?}");

        session.act(&local, json!({"action": "reset"}));
        session.act(&local, json!({"action": "wait_stable"}));
        if !typed.is_empty() {
            session.append(&local, typed);
        }
        assert_eq!(verdicts(&session.on(&local, "check_build_task", json!({}))), verdicts(&on_harbor));
        let copy = tempfile::tempdir().unwrap();
        write(copy.path().join(LIST), format!("{SEEDED}{typed}"));
        let task = folder.join(TASK).join("tests/task.json");
        let checked = run(Command::new(DESKCAP).arg("check").arg(task).arg("--home").arg(copy.path()));
        assert_eq!(verdicts(&checked.json()), verdicts(&on_harbor));
    }

    let seen = fs::read_to_string(done[1].join("agent/oracle.txt")).unwrap();
    assert!(seen.ends_with("grade 401\nreset 401\nagentenv 401\nfound: .\n"), "{seen}");
    let installed = fs::read_to_string(done[0].join("artifacts/opt/deskcap/installed.txt")).unwrap();
    assert_eq!(installed, format!("mousepad {}\n", container["container"]["installed"]["mousepad"].as_str().unwrap()));
}

#[test]
fn a_command_reader_runs_in_a_container_and_in_the_verifier() {
    let mut session = Session::start();
    let (home, folder) = (session.path(""), session.path("bundle"));
    let building = session.computer(editor("org.xfce.mousepad", "mousepad"), "local");
    session.demonstrate(&building, "buy milk é 日本\n");
    // It works only where the application is installed, with no network, and not as root.
    let script =
        "command -v mousepad >/dev/null && [ \"$(id -u)\" != 0 ] && ! grep -q eth0 /proc/net/dev && rev \"$1\"";
    let task = json!({
        "version": 2, "name": TASK, "prompt": "Add the milk.",
        "readers": [{"id": "mirror", "file": LIST, "argv": ["sh", "-c", script, "sh", "{file}"], "output": "lines"}],
        "checks": [{"kind": "line_count", "reader": "mirror", "contains": "klim yub", "equals": 1}],
    });
    session.on(&building, "export_build_environment", json!({"directory": folder, "target": "harbor", "task": task}));
    session.close(&building);
    let container = session.computer(bundle(&folder), "docker");
    session.append(&container, "buy milk\n");
    wait_for("the pass", || {
        (session.on(&container, "check_build_task", json!({}))["result"] == "passed").then_some(())
    });
    session.close(&container);

    tool(harbor(&home).arg("lint").arg(folder.join(TASK)));
    let job = ["run", "--agent", "oracle", "--job-name", "job", "--yes", "--quiet", "--no-delete", "--path", "bundle"];
    tool(harbor(&home).args(job));
    let trial = fs::read_dir(home.join("jobs/job")).unwrap().flatten().find(|own| own.path().is_dir()).unwrap().path();
    remove_images(&trial);
    let result = read_json(trial.join("result.json"));
    assert_eq!(result["verifier_result"]["rewards"]["reward"].as_f64(), Some(1.0), "{result:#}");
}
