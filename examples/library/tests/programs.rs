use deskcap::Application;
use std::process::Command;

fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_program_drafts_runs_an_episode_and_grades() {
    let folder = tempfile::tempdir().unwrap();
    let lines = printed(Command::new(env!("CARGO_BIN_EXE_run-episode")).arg(folder.path()));
    assert_eq!(lines, "before: Some(0)\nafter: Some(1)\nreset: Some(0)\n");
    assert_eq!(
        deskcap::view(folder.path().join("screen.png")).unwrap().view.unwrap().field("width").to_string(),
        "1024"
    );

    let mut command = Command::new(env!("CARGO_BIN_EXE_grade-attempts"));
    let lines =
        printed(command.args(["mousepad", "Add \"buy milk\".", "seed", "end", "end", "seed"]).current_dir(&folder));
    assert!(lines.starts_with("end: 1\nseed: 0\n  Documents/todo.txt: expected"), "{lines}");
}

#[test]
fn a_program_that_has_not_called_init_is_told_to() {
    let error = Application::new("org.xfce.mousepad").start(&Default::default()).err().unwrap();
    assert!(error.next_step().contains("deskcap::init()"), "{error}");
}
