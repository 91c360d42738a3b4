//! Bundles under the real agentenv, with `tests/agentenv` standing in for the computer that it lacks.

use super::installs::{REQUEST, URL, from_download, from_file, from_vendor};
use super::launch::HOSTILE;
use super::withheld::{WINDOW, signed_in};
use super::*;
use crate::support::desktop::{Desktop, Owned};
use crate::support::wait_for;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

const LIST: &str = "Documents/todo.txt";
const DATA_OBJECTS: &str = "urn:agentenv:data-objects/v1";

/// Withheld state, dconf keys and a task, which between them use every part of the class.
fn with_task() -> (Made, Bundle) {
    let made = signed_in().checkpoint("set").file(".config/dconf/user", dconf("[org/pen]\nwrap=true\n"));
    let made = made.checkpoint("end").file(LIST, format!("water\nbuy milk\n{HOSTILE}\n"));
    let lines: Vec<&str> = ["buy milk"].into_iter().chain(HOSTILE.lines()).collect();
    let checks = json!([{"id": "milk", "kind": "lines_present", "file": LIST, "lines": lines}]);
    write(made.path("task.json"), json!({"name": "add-milk", "prompt": HOSTILE, "checks": checks}).to_string());
    let bundle = made.export(&[&WINDOW[2..], &["--seed-checkpoint", "set", "--task", "task.json"]].concat());
    (made, bundle)
}

/// The exported class, served on loopback.
struct Served {
    url: String,
    _server: Owned,
}

impl Served {
    fn start(bundle: &Bundle, desktop: &Desktop) -> Self {
        let mut command = python("serve.py", &desktop.home);
        command.envs(desktop.command("true").get_envs().filter_map(|(name, value)| Some((name, value?))));
        // "cookie" in base64.
        command.env("AGENTENV_APP_SETTINGS", json!({"pen": {"file_session": "Y29va2ll"}}).to_string());
        let mut server = Owned::spawn(command.arg(bundle.env("")).stdout(Stdio::piped()));
        let url = BufReader::new(server.0.stdout.take().unwrap()).lines().next().expect("the class did not start");
        Self { url: url.unwrap(), _server: server }
    }

    fn curl(&self, path: &str, options: &[&str]) -> Value {
        run(Command::new("curl").args(["-qsS", "--noproxy", "*"]).args(options).arg(format!("{}{path}", self.url))).ok()
    }

    #[track_caller]
    fn call(&self, method: &str, params: Value) -> Value {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string();
        let reply = self.curl("/svc/pen/agentenv", &["-H", "Content-Type: application/json", "--data-raw", &request]);
        reply.get("result").unwrap_or_else(|| panic!("{reply}")).clone()
    }

    fn add(&self, path: &str, content: impl AsRef<[u8]>) {
        let bytes = String::from_utf8(made_by("base64 -w0 in >out", content)).unwrap();
        let part = json!({"kind": "file", "file": {"bytes": bytes}, "metadata": {DATA_OBJECTS: {"path": path}}});
        self.call("data/add", json!({"parts": [part]}));
    }
}

#[test]
fn a_task_becomes_steps_a_verifier_and_an_eval_out_of_the_agents_reach() {
    let (_made, bundle) = with_task();
    let described = bundle.describe();
    let entries = ["artifacts/add-milk-check", "envs/pen", "evals/add-milk", "tasks/add-milk", "tasks/smoke"];
    assert_eq!(described["entries"], json!(entries));
    let step =
        |kind: &str| described["tasks"]["add-milk"].as_array().unwrap().iter().find(|s| s["type"] == kind).unwrap();
    assert_eq!(step("prompt_agent")["prompt"], HOSTILE);
    assert_eq!(step("env_outcome_verifier")["file_artifact_id"], "add-milk-check");
    assert_eq!(described["env"]["settings"], json!({"file_session": "env:DESKCAP_PEN_SESSION"}));
    // The binary holds the guide for agents, whose example has the same words.
    let mut holders = places_holding(&bundle.folder, &["buy milk"]);
    holders.retain(|path| !path.contains("/bin/deskcap-") && !path.starts_with("results/"));
    assert_eq!(holders, ["artifacts/add-milk-check/verify.py", "deskcap.json"]);
    assert_eq!(places_holding(&bundle.env(""), &["add-milk"]), [""; 0]);
}

#[test]
fn agent_env_run_scores_the_seed_0_and_the_edit_1_and_gives_no_score_when_undecided() {
    let ((made, bundle), desktop) = (with_task(), Desktop::without_window_manager());
    let served = Served::start(&bundle, &desktop);

    // This agentenv knows neither computers nor agents without Docker, so the task keeps its other steps.
    let steps: Vec<Value> = serde_json::from_str(&text(bundle.folder.join("tasks/add-milk.json"))).unwrap();
    let mut steps: Vec<Value> =
        steps.into_iter().filter(|step| step["id"] == "deploy" || step["id"] == "grade").collect();
    steps[1]["depends_on"] = json!(["deploy"]);
    write(made.path("attached/tasks/add-milk.json"), json!(steps).to_string());
    tool(made.command("cp").args(["-r", "bundle/artifacts", "bundle/evals", "attached"]));
    let config = write(made.path("config.toml"), "[envs]\nimpls = [\"attach:Attach\"]\n");
    let attached = |mut command: Command, arguments: &[&str]| {
        command.env("AGENT_ENV_CONFIG", &config).env("PYTHONPATH", project("tests/agentenv"));
        let ran = run(command.env("ATTACH_URL", &served.url).args(arguments));
        (ran.status, ran.stdout + &ran.stderr)
    };
    let stored = attached(python("attach.py", &made.path("")), &["pen"]);
    assert_eq!(stored.0, 0, "{}", stored.1);
    let assert_run = |status: i32, words: &str| {
        let ran = attached(from_venv("agent-env", &made.path("")), &["run", "./attached"]);
        assert!(ran.0 == status && ran.1.contains(words), "{words}: {ran:?}");
    };

    assert_run(0, "scored below 1 (grade: 0)");
    served.add(LIST, format!("water\nbuy milk\n{HOSTILE}\n"));
    assert_run(0, "1 of 1 passed");
    // Deeper than the reader's limit, so that the grader cannot tell.
    served.add(LIST, (0..10).fold(b"buy milk".to_vec(), |bytes, _| gzipped(bytes)));
    assert_run(1, "the task is undecided");
}

#[test]
fn the_class_seeds_serves_and_resets_the_home() {
    let ((_made, bundle), desktop) = (with_task(), Desktop::without_window_manager());
    let keys = |arguments: &[&str]| tool(desktop.command("dconf").args(arguments));
    keys(&["write", "/org/desk/theme", "'dark'"]);
    let served = Served::start(&bundle, &desktop);
    let (list, session) = (desktop.home.join(LIST), desktop.home.join(".pen/session"));
    assert_eq!((text(&session), mode(&session)), ("cookie".into(), 0o600));

    write(desktop.home.join(".pen/session-wal"), "cookie");
    let got = served.call("data/get", json!({}));
    let (views, files) = got["parts"].as_array().unwrap().split_last().unwrap();
    let paths: Vec<&Value> = files.iter().map(|part| &part["metadata"][DATA_OBJECTS]["path"]).collect();
    assert_eq!(paths, [".config/dconf/user", ".pen/first/session", LIST]);
    assert_eq!(
        views["data"]["state"].as_object().unwrap().keys().collect::<Vec<_>>(),
        [".config/dconf/user", ".pen/first/session", LIST]
    );
    assert_eq!(views["data"]["state"][LIST], deskcap(&[&"view", &list]).ok());

    served.add(LIST, "changed");
    served.add("Documents/new", "");
    fs::remove_file(&session).unwrap();
    keys(&["write", "/org/pen/zoom", "2"]);
    assert!(keys(&["dump", "/org/pen/"]).contains("wrap=true"));
    // A server that restarts must not undo the agent's work.
    drop(served);
    let served = Served::start(&bundle, &desktop);
    assert_eq!(text(&list), "changed");

    served.call("data/reset", json!({}));
    assert_eq!((text(&list), text(&session)), ("water\n".into(), "cookie".into()));
    assert_eq!(names(&desktop.home.join("Documents")), ["todo.txt"]);
    // The next write would bring back whatever the dconf service still remembered.
    keys(&["write", "/org/pen/later", "1"]);
    assert_eq!(keys(&["dump", "/"]), "[org/desk]\ntheme='dark'\n\n[org/pen]\nlater=1\nwrap=true\n");
}

#[test]
fn the_class_is_ready_only_with_a_main_window() {
    let class = "Pen \"é\"";
    let made = Made::new().with(|record| record.session.window_match.as_mut().unwrap().class = class.into());
    let desktop = Desktop::start();
    let served = Served::start(&made.export(&[]), &desktop);
    let _window = Owned::spawn(desktop.command("mousepad").stderr(Stdio::null()));
    desktop.wait_for_title(|title| title.contains("Mousepad"));
    let id = tool(desktop.command("xdotool").arg("getactivewindow"));
    let set = |name: &str, value: &str| {
        tool(desktop.command("xprop").args(["-id", id.trim(), "-f", name, "32a", "-set", name, value]));
    };
    let wait_until = |ready: bool| wait_for("the ready check", || (served.curl("/ready", &[]) == ready).then_some(()));
    wait_until(false);
    tool(desktop.command("xdotool").args(["set_window", "--classname", "pen", "--class", class, id.trim()]));
    wait_until(true);
    for (name, other, main) in [
        ("_NET_WM_STATE", "_NET_WM_STATE_SKIP_TASKBAR", "_NET_WM_STATE_ABOVE"),
        ("_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_SPLASH", "_NET_WM_WINDOW_TYPE_NORMAL"),
    ] {
        wait_until(true);
        set(name, other);
        wait_until(false);
        set(name, main);
    }
}

#[test]
fn the_verifier_waits_for_the_files_to_settle() {
    let (made, bundle) = with_task();
    let verifier = bundle.folder.join("artifacts/add-milk-check/verify.py");
    assert_eq!(tool(python("settling.py", &made.path("")).arg(verifier)), "6\n");
}

#[test]
fn every_kind_of_bundle_is_declared_soundly_and_passes_the_linters() {
    let (made, full) = with_task();
    let tarball = json!({"kind": "tarball", "program": "a'$b"});
    let others = [
        (from_vendor(&[&|_| ()]).file(LIST, ""), vec!["--name", "vendor"], "/sources/0/key", "apt-keys/pen.gpg"),
        (from_file(b"", "all"), vec!["--name", "deb", "--package-url", URL], "/run/0/script", "install-package.sh"),
        (
            from_download("/opt/rea-apps/pen", json!({})),
            [&REQUEST[..], &["--name", "image"]].concat(),
            "/downloads/0/to",
            "vendor/app.AppImage",
        ),
        (
            from_download("/opt/rea-apps/pen", tarball),
            [&REQUEST[..], &["--name", "tarball"]].concat(),
            "/downloads/0/arch",
            architecture(),
        ),
    ];
    let mut folders = vec![full.folder];
    for (made, flags, pointer, expected) in &others {
        let bundle = made.export(flags);
        assert_eq!(bundle.describe().pointer(pointer).unwrap(), expected);
        folders.push(bundle.folder);
    }
    let written = |ending: &str| -> Vec<String> {
        let found = tool(Command::new("find").args(&folders).args(["-name", &format!("*{ending}")]));
        found.lines().map(str::to_owned).collect()
    };
    let (modules, scripts) = (written(".py"), written(".sh"));
    assert_eq!((modules.len(), scripts.len()), (6, 3));
    tool(Command::new("shellcheck").args(scripts));
    tool(from_venv("ruff", &made.path("")).args(["check", "--isolated", "--no-cache"]).args(&modules));
    // agentenv ships no types.
    let untyped = ["--ignore-missing-imports", "--allow-subclassing-any", "--allow-untyped-decorators"];
    tool(from_venv("mypy", &made.path("")).arg("--strict").args(untyped).args(&modules));
}
