//! Finding and launching the application, the output folder, and the lines on stdin.

use super::*;
use crate::support::{run, write};
use std::fs;

#[test]
fn an_entry_runs_in_its_folder_with_its_own_path_and_xdg_folders() {
    let desktop = Desktop::start();
    let (work, config) = (desktop.root.join("work"), desktop.root.join("config"));
    let program = work.join("tools/quill");
    fs::create_dir_all(work.join("tools")).unwrap();
    fs::rename(desktop.script("quill", "printf '%s|' \"$PWD\" \"$@\" >&2"), &program).unwrap();
    let exec = format!("env PATH=tools XDG_CONFIG_HOME={} quill \"two words\" %F --last", config.display());
    let text = format!("[Desktop Entry]\nType=Application\nName=Fine Quill\nPath={}\nExec={exec}\n", work.display());
    let entry = write(desktop.root.join("store/entry.desktop"), text);
    fs::create_dir_all(desktop.home.join(".local/share/applications/kit")).unwrap();
    std::os::unix::fs::symlink(&entry, desktop.home.join(".local/share/applications/kit/org.example.Q.desktop"))
        .unwrap();

    let capture = record(&desktop.capture(&[&"--desktop-entry", &"kit-org.example.Q", &"--argument", &"-x"]).finish());
    assert_eq!(capture.session.stderr, format!("{}|two words|-x|--last|", work.display()));
    assert!(limitation(&capture, "no_window").is_some() && limitation(&capture, "no_package").is_some());
    let application = capture.application;
    assert_eq!((application.executable.path, application.program_index), (to_text(program), 3));
    assert_eq!(application.desktop_entry.unwrap().path, to_text(entry));
    for name in ["quill", "Fine Quill", "Q", "kit-org.example.Q"] {
        assert!(application.state_directories.iter().any(|folder| folder.path == to_text(config.join(name))), "{name}");
    }
}

#[test]
fn the_application_gets_a_token_and_neither_our_streams_nor_agentenv_variables() {
    let desktop = Desktop::start();
    desktop
        .script("pen", "env > ../environment; cat > ../input; echo noise; head -c 1000000 /dev/zero | tr '\\0' e >&2");
    let mut capturing = desktop.capture_with(&[&"--executable", &"../bin/pen"], |c| c.env("AGENTENV_TOKEN", "secret"));
    let capture = record(&capturing.finish());
    let environment = fs::read_to_string(desktop.root.join("environment")).unwrap();
    assert!(environment.contains("DESKCAP_RUN_TOKEN=") && !environment.contains("AGENTENV_"));
    assert_eq!(capture.session.stderr, "e".repeat(8192));
    assert_eq!(capture.application.command, [to_text(desktop.root.join("bin/pen"))]);
}

#[test]
fn lines_name_checkpoints_and_a_bad_name_does_not_end_the_capture() {
    let desktop = Desktop::start();
    let mut capturing = capture_script(&desktop, IDLE, &[]);
    let many: Vec<String> = (0..40).map(|n| format!("line {n}")).collect();
    capturing.send(&format!("checkpoint seed\nseed\nexit\ncheckpoint stop\n\ncheckpoint\n{}", many.join("\n")));
    let ran = capturing.stop();
    let capture = record(&ran);
    let names = checkpoint_names(&capture);
    assert_eq!((&names[..2], &names[44..]), (&["baseline", "seed"][..], &["stop", "exit"][..]));
    assert!(names[2] != names[3] && names[2..4].iter().all(|name| name.starts_with("checkpoint-")));
    assert_eq!(names[4..44], many);
    assert_eq!(ran.stderr.matches("refused the name").count(), 3);
}

#[test]
fn a_program_that_cannot_be_found_or_started_is_refused() {
    let desktop = Desktop::start();
    let refused = |flag: &str, name: &dyn AsRef<OsStr>, code| {
        let mut capturing = desktop.capture_with(&[&flag, name], |command| command.env("PATH", "/usr/bin:../bin"));
        let ran = capturing.finish();
        ran.refused(code);
        assert!(!capturing.folder.exists());
        ran.stderr
    };
    assert!(refused("--desktop-entry", &"mousepad", "desktop_entry_not_found").contains("org.xfce.mousepad"));
    refused(
        "--desktop-entry",
        &write(desktop.root.join("a.desktop"), b"[Desktop Entry]\n\xff"),
        "desktop_entry_invalid",
    );
    refused("--executable", &"no-such-program", "program_not_found");
    refused("--executable", &write(desktop.root.join("plain"), ""), "program_not_found");
    let pen = desktop.script("pen", "");
    refused("--executable", &"pen", "program_on_relative_path");
    write(desktop.home.join(".penrc"), "retained before the launch fails");
    refused("--executable", &write(pen, "#!/no/such/interpreter\n"), "launch_failed");
    for flag in ["--state-path", "--exclude", "--executable"] {
        assert!(refused(flag, &"", "usage").contains("empty"));
    }
}

#[test]
fn the_output_folder_must_be_new_or_empty_and_ones_own() {
    let desktop = Desktop::unprivileged();
    desktop.script("pen", IDLE);
    let command = |output: &Path| {
        let mut command = desktop.deskcap();
        command.args(["capture-desktop-application", "--executable", "pen", "--output"]).arg(output);
        command
    };
    let file = write(desktop.home.join("full/file"), "precious");
    run(&mut command(Path::new("full"))).refused("output_not_empty");
    run(&mut command(&file)).refused("output_path");
    run(&mut command(&desktop.home)).refused("output_path");
    run(&mut command(Path::new(""))).refused("usage");
    run(&mut command(Path::new("/usr"))).refused("output_not_owned");
    assert_eq!(fs::read_to_string(file).unwrap(), "precious");

    fs::create_dir(desktop.home.join("my capture")).unwrap();
    let ran = run(command(Path::new("my capture")).args(["--format", "text"]));
    assert!(ran.stdout.contains("deskcap state 'my capture'") && ran.stdout.contains("nothing"), "{ran:?}");
}
