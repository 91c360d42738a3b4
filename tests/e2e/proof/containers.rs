//! Needs Harbor, which `scripts/test` installs with the container tools.

use super::*;
use crate::support::run;
use std::process::Command;

#[test]
fn slow_harbor_accepts_the_trajectory_of_either_target() {
    let (mut mcp, folder) = (Mcp::start(), tempfile::tempdir().unwrap());
    let at = |path: &str| folder.path().join(path);
    let mut computer = capturing(&mut mcp, mousepad_request(), folder.path());
    computer.act("click", json!({"x": 640, "y": 400}));
    computer.act("drag", json!({"path": [[640, 400], [660, 400]]}));
    computer.act("scroll", json!({"x": 640, "y": 400, "direction": "down"}));
    computer.append_and_save("buy quince");
    drafted(&mut computer, PROMPT);
    exported(&mut computer, at("agentenv"), None);
    let task = at("capture/task.json");
    deskcap(&[
        &"export",
        &at("capture"),
        &at("harbor"),
        &"--target=harbor",
        &"--seed-checkpoint=seed",
        &"--task",
        &task,
    ])
    .ok();

    let validate = |trajectory: &Path| {
        let mut python = Command::new(project("target/harbor/venv/bin/python"));
        python.env_clear().env("HOME", folder.path());
        python.envs([("HARBOR_TELEMETRY", "off"), ("LITELLM_LOCAL_MODEL_COST_MAP", "True")]);
        run(python.args(["-m", "harbor.utils.trajectory_validator"]).arg(trajectory))
    };
    for trajectory in ["agentenv/demonstrations/add/trajectory.json", "harbor/add/solution/trajectory.json"].map(at) {
        let validated = validate(&trajectory);
        assert_eq!(validated.status, 0, "{validated:?}");
        assert_eq!(read_json(&trajectory)["steps"][5]["tool_calls"][0]["arguments"], json!({"text": "buy quince"}));
    }
    std::fs::remove_dir_all(at("harbor/add/solution/screens")).unwrap();
    assert_ne!(validate(&at("harbor/add/solution/trajectory.json")).status, 0, "the validator looks at the images");
}
