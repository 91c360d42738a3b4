//! Which package the application came in.

use super::*;
use crate::support::write;
use deskcap_core::capture::{DebPackage, Package};

/// Captures an application and stops at once.
fn glance(desktop: &Desktop, flag: &str, name: &str) -> Capture {
    record(&desktop.capture(&[&flag, &name]).stop())
}

#[track_caller]
fn deb(capture: Capture) -> DebPackage {
    let Package::Deb(package) = capture.application.package else { panic!("{:?}", capture.limitations) };
    *package
}

#[test]
fn an_owner_is_found_by_either_spelling_of_bin_and_through_alternatives() {
    let desktop = Desktop::start();
    desktop.script("apt-cache", "");
    for (program, package) in
        [("/bin/true", "coreutils"), ("/usr/bin/true", "coreutils"), ("/bin/id", "coreutils"), ("awk", "awk")]
    {
        let name = deb(glance(&desktop, "--executable", program)).name;
        assert!(name.contains(package), "{program}: {name}");
    }
}

#[test]
fn the_entrys_package_wins_and_its_programs_is_named_beside_it() {
    let desktop = Desktop::start();
    let shadow = desktop.script("mousepad", IDLE);
    let package = deb(glance(&desktop, "--desktop-entry", "org.xfce.mousepad"));
    assert_eq!((package.name.as_str(), package.executable_package), ("mousepad", None));
    assert!(package.executable_package_reason.unwrap().contains("no package owns"));
    assert!(package.package_lists_present, "run apt-get update");

    std::fs::remove_file(&shadow).unwrap();
    std::os::unix::fs::symlink("/usr/bin/xdotool", shadow).unwrap();
    let package = deb(glance(&desktop, "--desktop-entry", "org.xfce.mousepad"));
    assert_eq!((package.executable_package.as_deref(), package.executable_package_reason), (Some("xdotool"), None));
}

#[test]
fn a_failed_lookup_is_unknown_and_not_unowned() {
    let desktop = Desktop::start();
    let pen = desktop.script("pen", IDLE);
    desktop.script("dpkg-query", "echo database locked >&2; exit 2");
    let capture = glance(&desktop, "--executable", "pen");
    assert!(matches!(capture.application.package, Package::Unknown) && limitation(&capture, "no_package").is_none());
    let message = limitation(&capture, "package_lookup_failed").unwrap();
    assert!(message.contains(&to_text(pen)) && message.contains("database locked"), "{message}");
}

#[test]
fn the_lists_are_looked_for_where_apt_config_says() {
    let desktop = Desktop::start();
    pretend_installed(&desktop);
    let config = write(desktop.root.join("apt.conf"), format!("Dir::State::Lists \"{}\";", desktop.home.display()));
    let mut capturing = desktop.capture_with(&[&"--executable", &"pen"], |command| command.env("APT_CONFIG", config));
    let capture = record(&capturing.stop());
    assert!(capture.application.state_directories.iter().any(|folder| folder.path.ends_with(".config/pen-editor")));
    assert!(limitation(&capture, "package_lists_missing").is_some() && !deb(capture).package_lists_present);
}

#[test]
fn a_flatpak_goes_by_its_id_and_electron_by_its_archive() {
    let desktop = Desktop::start();
    desktop.script("flatpak", IDLE);
    write(desktop.root.join("bin/resources/app.asar"), "");
    let entry =
        write(desktop.root.join("e.desktop"), "[Desktop Entry]\nExec=flatpak run --branch stable org.example.Pen");
    let application = glance(&desktop, "--desktop-entry", entry.to_str().unwrap()).application;
    assert!(application.electron && matches!(&application.package, Package::Flatpak { id } if id == "org.example.Pen"));
    let has = |end: &str| application.state_directories.iter().any(|folder| folder.path.ends_with(end));
    assert!(has(".var/app/org.example.Pen") && !has("flatpak"));
}
