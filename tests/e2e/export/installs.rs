//! Each way of installing the application. No URL here is ever fetched.

use super::*;
use deskcap_core::capture::{AptRepository, KeyFormat, Package, PackageFile, SigningKey};
use deskcap_core::text::sha256;

const URI: &str = "https://apt.example.test/pen";
pub const URL: &str = "https://files.example.test/pen";
/// A name that the install scripts must quote.
const AWKWARD: &str = "pen's $(touch ran) \"1\"";

type Change<'a> = &'a dyn Fn(&mut AptRepository);

fn packages(bundle: &Bundle) -> Value {
    bundle.manifest()["install"]["packages"].clone()
}

fn strings(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| name.to_string()).collect()
}

/// The application comes from one repository for each of `changes`.
pub fn from_vendor(changes: &[Change<'_>]) -> Made {
    let made = Made::new();
    made.keep("another key");
    let key = SigningKey {
        path: "/k".into(),
        sha256: made.keep("a key"),
        format: KeyFormat::Binary,
        fingerprint: "F".into(),
    };
    let repository = |change: &Change<'_>| {
        let mut repository = AptRepository {
            uri: URI.into(),
            suite: "stable".into(),
            components: strings(&["main"]),
            ..Default::default()
        };
        (repository.release, repository.signing_key) = (Some("vendor".into()), Some(key.clone()));
        change(&mut repository);
        repository
    };
    made.with_package(|package| {
        (package.archive, package.apt_repositories) = (None, changes.iter().map(repository).collect())
    })
}

pub fn from_file(bytes: &[u8], built_for: &str) -> Made {
    let file = PackageFile {
        name: format!("{AWKWARD}.deb"),
        sha256: sha256(bytes),
        size: bytes.len() as u64,
        package: "pen".into(),
        version: "1.0".into(),
        architecture: built_for.into(),
        depends: strings(&["libc6 (>= 2.3)", "openjdk-17-jre | java-runtime", "python3:any"]),
        pre_depends: strings(&["dpkg(>=1)", "libc6"]),
    };
    from_vendor(&[])
        .with_package(|package| (package.package_file, package.library_packages) = (Some(file), strings(&["libnss3"])))
}

/// Writes `request.json`, for an application that was unpacked under `/opt`.
pub fn from_download(folder: &str, changes: Value) -> Made {
    let made = Made::new().with(|record| {
        record.application.package = Package::Unknown;
        record.application.executable.resolved = format!("{folder}/program");
    });
    let mut request = json!({"kind": "appimage", "desktop_entry": "pen", "url": URL, "sha256": "a".repeat(64), "architecture": architecture()});
    request.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    write(made.path("request.json"), request.to_string());
    made
}

pub const REQUEST: [&str; 2] = ["--download-install", "request.json"];

/// Runs the bundle's script on `download`, then `check`, where `/opt`, `/usr/local` and dpkg's database are empty.
fn install(bundle: &Bundle, download: &[u8], check: &str) -> String {
    let declared = &bundle.manifest()["install"]["download"];
    let file = write(bundle.env(declared["file"].as_str().unwrap()), download);
    let mut sandbox = Command::new("bwrap");
    sandbox.args(["--unshare-all", "--uid", "0", "--gid", "0", "--ro-bind", "/", "/", "--dev", "/dev"]);
    for private in ["/opt", "/usr/local", "/var/lib/dpkg", "/var/log", "/etc/dpkg", "/tmp"] {
        sandbox.args(["--tmpfs", private]);
    }
    sandbox.arg("--bind").arg(bundle.env("")).args(["/tmp/app", "--chdir", "/tmp/app"]);
    let script = format!("./{} >&2; {check}", declared["script_file"].as_str().unwrap());
    let output = tool(sandbox.args(["sh", "-ec", &script]).env_clear().env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin"));
    assert!(!file.exists() && !bundle.env("ran").exists());
    output
}

#[test]
fn an_archive_package_goes_by_name_with_its_programs_package_and_the_extras() {
    let made = Made::new().with_package(|package| {
        (package.executable_package, package.library_packages) = (Some("pen-bin".into()), strings(&["libtrusted"]))
    });
    let bundle = made.export(&["--extra-package", "g++", "--extra-package", "pen", "--extra-package", "g++"]);
    assert_eq!(packages(&bundle), json!(["pen", "pen-bin", "g++"]));
    assert!(bundle.note("extra_packages").ends_with(": g++.") && bundle.note("other_release").is_empty());
    for name in ["Pen", "a b", "a=1", "a;b", "x"] {
        made.refusal("extra_package", &["--extra-package", name]);
    }
    let made = made.with_package(|package| package.archive.as_mut().unwrap().codename = "jammy".into());
    assert!(made.export(&[]).note("other_release").contains("ubuntu jammy"));
}

#[test]
fn what_a_computer_cannot_install_is_refused() {
    let installed = |package| Made::new().with(|record| record.application.package = package);
    for (made, why) in [
        (installed(Package::Snap { name: "pen".into() }), "snap"),
        (installed(Package::Flatpak { id: "org.pen".into() }), "flatpak"),
        (installed(Package::Appimage { path: "/pen".into() }), "--download-install"),
        (installed(Package::Unknown), "--download-install"),
        (from_vendor(&[]), "--package-file"),
        (from_vendor(&[]).with_package(|package| package.package_lists_present = false), "apt-get update"),
        (from_file(b"", "all"), "--package-url"),
        (
            Made::new().with_package(|package| package.executable_package_reason = Some("none owns it".into())),
            "none owns it",
        ),
        (from_vendor(&[&|_| ()]).with(|record| record.host.architecture = "riscv64".into()), "riscv64"),
    ] {
        assert!(made.refusal("not_installable", &[]).contains(why), "{why}");
    }
}

#[test]
fn a_vendors_repositories_are_merged_and_ship_their_keys() {
    let made = from_vendor(&[
        &|_| (),
        &|r| r.components = strings(&["main", "extra"]),
        &|r| (r.signing_key.as_mut().unwrap().sha256, r.supplies) = (sha256(b"another key"), strings(&["liblost"])),
        &|r| {
            (r.suite, r.components, r.signing_key.as_mut().unwrap().format) = ("./".into(), vec![], KeyFormat::Armored)
        },
    ]);
    let made = made.with_package(|package| {
        package.library_packages = strings(&["libnss3", "liblost"]);
        package.uninstallable_library_packages = strings(&["libnowhere"]);
    });
    let bundle = made.export(&["--extra-package", "pen"]);
    assert_eq!(packages(&bundle), json!(["pen/vendor", "libnss3"]));
    let sources = json!([
        {"uri": URI, "suite": "stable", "components": ["main", "extra"], "key_file": "apt-keys/pen.gpg"},
        {"uri": URI, "suite": "./", "components": [], "key_file": "apt-keys/pen-2.asc"},
    ]);
    assert_eq!(
        (&bundle.manifest()["install"]["sources"], text(bundle.env("apt-keys/pen.gpg"))),
        (&sources, "a key".into())
    );
    assert!(bundle.note("repositories_left_out").contains("different keys"));
    assert!(bundle.note("libraries_left_out").ends_with(": liblost, libnowhere."));
    let made = made.with_package(|package| package.executable_package = Some("liblost".into()));
    assert!(made.refusal("not_installable", &[]).contains("liblost"));
    assert_eq!(packages(&from_vendor(&[&|r| r.release = None]).export(&[])), json!(["pen"]));
}

#[test]
fn a_repository_that_a_computer_cannot_use_is_refused_with_its_reason() {
    let cases: [(Change<'_>, &str); 7] = [
        (&|r| (r.signing_key, r.signing_key_reason) = (None, Some("it expired".into())), "it expired"),
        (&|r| r.signing_key.as_mut().unwrap().sha256 = "0".repeat(64), "missing"),
        (&|r| r.origin = Some("UbuntuESMApps".into()), "Ubuntu Pro"),
        (&|r| r.uri = "file:/srv/apt".into(), "http or https"),
        (&|r| r.architectures = strings(&["i386"]), "not listed for"),
        (&|r| r.uri_credentials_removed = true, "password"),
        (&|r| r.uri = "https://ada:hunter2@apt.example.test".into(), "password"),
    ];
    for (change, why) in cases {
        let answer = from_vendor(&[change]).refusal("not_installable", &[]);
        assert!(answer.contains(why) && !(why == "password" && answer.contains("example.test")), "{answer}");
    }
}

#[test]
fn a_vendors_package_needs_a_binary_for_its_one_architecture() {
    let other = if architecture() == "amd64" { "arm64" } else { "amd64" };
    let made = from_vendor(&[&|_| ()]).with(|record| record.host.architecture = other.into());
    assert!(made.refusal("runtime", &[]).contains(&format!("--runtime {other}=PATH")));
}

#[test]
fn a_package_file_is_pinned_and_its_script_installs_it() {
    let control =
        "Package: pen\nVersion: 1.0\nArchitecture: all\nMaintainer: Test <t@example.test>\nDescription: pen\n";
    let build = "umask 022; mkdir -p p/DEBIAN p/opt; mv in p/DEBIAN/control; echo ink >p/opt/pen; dpkg-deb --root-owner-group -b p out";
    let package = made_by(build, control);
    let made = from_file(&package, architecture());
    let bundle = made.export(&["--package-url", URL, "--extra-package", "pen", "--extra-package", "python3"]);
    assert_eq!(packages(&bundle), json!(["libc6", "openjdk-17-jre", "python3", "dpkg", "libnss3"]));
    let download = &bundle.manifest()["install"]["download"];
    assert_eq!((&download["url"], &download["sha256"]), (&json!(URL), &json!(sha256(&package))));
    assert!(bundle.readme().contains("licence") && download["architecture"] == architecture());
    assert_eq!(install(&bundle, &package, "dpkg-query -W; cat /opt/pen"), "pen\t1.0\nink\n");
}

#[test]
fn a_package_url_is_refused_where_it_cannot_serve() {
    for url in
        ["ftp://example.test/a", "HTTP://example.test", "https://", "https://ada:hunter2@example.test/a", "http://a/\n"]
    {
        assert!(!from_file(b"", "all").refusal("package_url", &["--package-url", url]).contains("hunter2"));
    }
    for (made, why) in [
        (Made::new(), "by name"),
        (from_vendor(&[&|_| ()]), "by name"),
        (
            from_vendor(&[]).with_package(|package| package.package_file_reason = Some("another version".into())),
            "another version",
        ),
        (from_file(b"", "i386"), "i386"),
    ] {
        assert!(made.refusal("package_url", &["--package-url", URL]).contains(why), "{why}");
    }
}

#[test]
fn a_tarball_is_unpacked_where_it_was_captured() {
    let program = format!("pen-1/{AWKWARD}");
    let source = tempfile::tempdir().unwrap();
    fs::set_permissions(
        write(source.path().join(&program), "#!/bin/sh\necho ink\n"),
        fs::Permissions::from_mode(0o700),
    )
    .unwrap();
    let tarball = made_by(&format!("tar -czf out -C '{}' pen-1", source.path().display()), "");
    let made =
        from_download("/opt/rea-apps/pen", json!({"kind": "tarball", "program": program, "name": "Pen\nExec=x"}));
    let check = "/opt/rea-apps/pen/pen-1/*; stat -c %a /opt/rea-apps/pen/pen-1/*; tail -2 /usr/local/share/applications/pen.desktop";
    let entry = concat!(r"Name=Pen\nExec=x", "\n", r#"Exec="/opt/rea-apps/pen/pen-1/pen's \\$(touch ran) \\"1\\"" %F"#);
    assert_eq!(install(&made.export(&REQUEST), &tarball, check), format!("ink\n755\n{entry}\n"));
}

#[test]
fn an_appimage_is_extracted_where_it_was_captured() {
    let image = "#!/bin/sh\n[ \"$1\" = --appimage-extract ] || exit 1\nmkdir -m 700 squashfs-root; cd squashfs-root\n\
                 printf '#!/bin/sh\\necho ink' >program; chmod 700 program; ln -s program AppRun";
    let made = from_download("/opt/deskcap-apps/pen", json!({}));
    let bundle = made.export(&[&REQUEST[..], &["--extra-package", "libgl1"]].concat());
    assert_eq!(packages(&bundle), json!(["libgl1"]));
    assert_eq!(install(&bundle, image.as_bytes(), "cd /opt/deskcap-apps/pen; ./AppRun; stat -c %a ."), "ink\n755\n");
}

#[test]
fn a_download_that_is_not_the_captured_install_is_refused() {
    for (changes, why) in [
        (json!({"kind": "deb"}), "appimage or tarball"),
        (json!({"kind": "tarball"}), "relative program"),
        (json!({"kind": "tarball", "program": "../x"}), "relative program"),
        (json!({"url": "file:///x"}), "its url"),
        (json!({"sha256": "A".repeat(64)}), "its sha256"),
        (json!({"desktop_entry": "other"}), "did not launch"),
        (json!({"desktop_entry": ".."}), "must be an id"),
        (json!({"architecture": "i386"}), "another architecture"),
        (json!({"extra": 1}), "unknown field"),
    ] {
        assert!(
            from_download("/opt/deskcap-apps/pen", changes).refusal("download_install", &REQUEST).contains(why),
            "{why}"
        );
    }
    assert!(
        from_download("/opt/deskcap-apps/pens", json!({})).refusal("download_install", &REQUEST).contains("folder")
    );
    let both = [&REQUEST[..], &["--package-url", URL]].concat();
    assert!(
        from_download("/opt/deskcap-apps/pen", json!({})).refusal("download_install", &both).contains("--package-url")
    );
}
