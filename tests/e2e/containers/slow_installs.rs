//! Each kind of install, of the application `pen`, which the test makes and serves on loopback.

use super::*;
use crate::support::apt::Apt;
use crate::support::desktop::Desktop;
use deskcap_core::text::sha256;

/// Lays the application out in `app/`. It writes a line as it starts, so that a capture has a change.
const APPLICATION: &str = r#"
    umask 022; mkdir app; cp "$CLIENT" app/client
    cat >app/pen <<'END'
#!/bin/sh
echo ink >>"$HOME/Documents/todo.txt"
exec "$(dirname "$(readlink -f "$0")")/client" 'open Pen NORMAL; stay'
END
    chmod +x app/pen"#;
/// `packages VERSION` builds `pen`, and `pen-data`, of which it needs that very version.
const PACKAGES: &str = r#"
    package() {
        mkdir -p "$1/DEBIAN"
        printf 'Package: %s\nVersion: %s\nArchitecture: %s\nMaintainer: Test\nDepends: %s\nDescription: test\n' \
            "$1" "$2" "$(dpkg --print-architecture)" "$3" >"$1/DEBIAN/control"
        dpkg-deb --root-owner-group -Zgzip -z1 --build "$1" "www/$1_$2.deb"
    }
    packages() {
        umask 022; mkdir -p pen/opt pen/usr/bin pen/usr/share/applications
        cp -rT app pen/opt/pen; ln -sf /opt/pen/pen pen/usr/bin/pen
        printf '[Desktop Entry]\nType=Application\nName=Pen\nExec=pen\n' >pen/usr/share/applications/pen.desktop
        package pen "$1" "${2:-pen-data (= $1)}"; package pen-data "$1" libc6
    }"#;

struct Vendor {
    apt: Apt,
    _desktop: Desktop,
    session: Session,
    /// Their installs name a port of this run, so no later run could use them.
    images: Vec<String>,
}

impl Vendor {
    fn new() -> Self {
        let (session, mut desktop) = (Session::start(), Desktop::start());
        let vendor = Self { apt: Apt::new(&mut desktop), _desktop: desktop, session, images: Vec::new() };
        vendor.sh(APPLICATION);
        vendor
    }

    fn sh(&self, script: &str) {
        let mut command = Command::new("sh");
        command.env("CLIENT", env!("CARGO_BIN_EXE_deskcap-test-client")).current_dir(&self.apt.root);
        tool(command.args(["-ec", &format!("{PACKAGES}\n{script}")]));
    }

    /// An install of a file that is served.
    fn download(&self, kind: &str, name: &str) -> Value {
        let digest = sha256(&std::fs::read(self.apt.root.join("www").join(name)).unwrap());
        let url = format!("{}/{name}", self.apt.url);
        json!({"kind": kind, "url": url, "sha256": digest, "architecture": self.apt.architecture})
    }

    /// Adds a version to the repository.
    fn publish(&self, version: &str) {
        self.sh(&format!(
            "packages {version}; cd www; rm -f InRelease; apt-ftparchive packages . >Packages
             apt-ftparchive -o APT::FTPArchive::Release::Suite=vendor release . >../Release"
        ));
        self.apt.gpg(&["--local-user", "vendor", "--clearsign", "--output", "www/InRelease", "Release"]);
    }

    fn repository(&self, key: &str) -> Value {
        let key_file = self.apt.key_file(&format!("{key}.asc"), &["--armor", key]);
        json!({"kind": "apt_repository", "package": "pen", "uri": self.apt.url, "suite": "./", "key_file": key_file})
    }

    fn source(install: &Value) -> Value {
        json!({"kind": "request", "desktop_entry": "pen", "install": install, "files": [{"path": LIST, "text": SEEDED}]})
    }

    fn start(&mut self, source: Value) -> Value {
        let computer = self.session.computer(source, "auto");
        self.images.push(computer["container"]["image"].as_str().unwrap().to_owned());
        computer
    }

    #[track_caller]
    fn assert_shows_window(&mut self, computer: &Value) {
        let windows = self.session.act(computer, json!({"action": "windows"}));
        assert_eq!(windows["windows"][0]["class"], "Pen", "{windows}");
    }

    /// Installs and captures the application.
    fn capture(&mut self, install: &Value) -> Value {
        let computer = self.start(Self::source(install));
        assert!(self.session.progress.iter().any(|line| line.contains("install.sh")), "{:?}", self.session.progress);
        self.session.on(&computer, "start_build_capture", json!({"state_paths": ["Documents"]}));
        self.assert_shows_window(&computer);
        self.session.on(&computer, "stop_build_capture", json!({}));
        computer
    }

    /// What a container of the capture's bundle has installed, once it shows its window.
    fn reinstall(&mut self, captured: &Value, pin: bool) -> Value {
        let checks = json!([{"id": "ink", "kind": "lines_present", "file": LIST, "lines": ["ink"]}]);
        let task = json!({"name": "ink", "prompt": "Add ink.", "checks": checks});
        let folder = self.session.path(if pin { "pinned" } else { "bundle" });
        let export = json!({"directory": folder, "task": task, "target": "harbor", "pin": pin});
        self.session.on(captured, "export_build_environment", export);
        let computer = self.start(bundle(&folder));
        self.assert_shows_window(&computer);
        computer["container"]["installed"].clone()
    }

    fn failure(&mut self, install: &Value) -> String {
        self.session.failed_start(json!({"source": Self::source(install)}), "image_build")
    }

    fn assert_digest_is_checked(&mut self, install: &Value) {
        let mut wrong = install.clone();
        wrong["sha256"] = "0".repeat(64).into();
        let cause = format!("has the SHA-256 {}, and not {}", install["sha256"].as_str().unwrap(), "0".repeat(64));
        let message = self.failure(&wrong);
        assert!(message.lines().next().unwrap().contains(&cause), "{message}");
    }
}

impl Drop for Vendor {
    fn drop(&mut self) {
        drop(self.session.mcp.process.0.stdin.take());
        let _ = self.session.mcp.process.0.wait();
        run(Command::new("docker").arg("rmi").args(&self.images));
    }
}

#[test]
fn a_vendors_repository_needs_its_key_and_a_pin_holds_the_version() {
    let mut vendor = Vendor::new();
    vendor.apt.key("vendor");
    vendor.apt.key("stranger");
    vendor.publish("1.0");
    let message = vendor.failure(&vendor.repository("stranger"));
    assert!(message.lines().next().unwrap().contains("not signed by the key that was given"), "{message}");
    assert!(message.contains(&vendor.apt.url), "the log names the repository: {message}");

    let captured = vendor.capture(&vendor.repository("vendor"));
    assert_eq!(captured["container"]["installed"], json!({"pen": "1.0"}));
    vendor.publish("2.0");
    assert_eq!(vendor.reinstall(&captured, true)["pen"], "1.0");
    assert_eq!(vendor.reinstall(&captured, false)["pen"], "2.0");
}

#[test]
fn a_package_file_brings_its_dependencies() {
    let mut vendor = Vendor::new();
    vendor.sh("packages 1.0 ed");
    let install = vendor.download("package_file", "pen_1.0.deb");
    vendor.assert_digest_is_checked(&install);
    let captured = vendor.capture(&install);
    assert_eq!(captured["container"]["installed"], json!({"pen": "1.0"}));
    let installed = vendor.reinstall(&captured, false);
    assert!(installed["pen"] == "1.0" && installed["ed"].is_string(), "{installed}");
}

#[test]
fn an_appimage_is_extracted() {
    let mut vendor = Vendor::new();
    // Its runtime is a script that extracts as an AppImage's does. The payload follows its three lines.
    vendor.sh(r#"ln -s pen app/AppRun; cat >www/pen.AppImage <<'END'
#!/bin/sh -e
[ "$1" = --appimage-extract ]; mkdir squashfs-root
tail -n +4 "$0" | tar -x -C squashfs-root; exit
END
        tar -c -C app . >>www/pen.AppImage"#);
    let install = vendor.download("appimage", "pen.AppImage");
    vendor.assert_digest_is_checked(&install);
    let captured = vendor.capture(&install);
    let digest = format!("sha256:{}", install["sha256"].as_str().unwrap());
    assert_eq!(vendor.reinstall(&captured, false), json!({"appimage": digest}));
}

#[test]
fn a_tarball_is_unpacked() {
    let mut vendor = Vendor::new();
    vendor.sh("tar -c app | xz -0 >www/pen.tar.xz");
    let mut install = vendor.download("tarball", "pen.tar.xz");
    install["program"] = "app/pencil".into();
    assert!(vendor.failure(&install).contains("does not hold the program"));
    install["program"] = "app/pen".into();
    vendor.assert_digest_is_checked(&install);
    let captured = vendor.capture(&install);
    assert_eq!(vendor.reinstall(&captured, false), captured["container"]["installed"]);
}
