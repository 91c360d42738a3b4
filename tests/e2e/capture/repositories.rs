//! Where a package comes from and how a bundle installs it, with real apt, dpkg and gpgv.

use super::*;
use crate::support::apt::{AUTHORIZATION, Apt, PASSWORD};
use crate::support::{run, tool, write};
use deskcap_core::capture::{AptRepository, DebPackage, KeyFormat, Package};
use deskcap_core::text::sha256;
use serde_json::{Value, json};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

const VENDOR: &str = "Origin: Pens, Inc\nSuite: stable\nCodename: quill";
const NOBLE: &str = "Origin: Ubuntu\nSuite: noble\nCodename: noble";

/// A desktop with a private apt, a vendor's key, and an entry for the program `opt/pen/pen`.
struct Machine {
    apt: Apt,
    desktop: Desktop,
    key: String,
    entry: PathBuf,
    program: PathBuf,
}

struct Captured {
    folder: PathBuf,
    ran: Ran,
    capture: Capture,
    package: DebPackage,
}

fn window() -> String {
    format!("exec {}", client("open pen NORMAL; stay"))
}

impl Machine {
    fn new() -> Self {
        let mut desktop = Desktop::start();
        let (apt, program) = (Apt::new(&mut desktop), desktop.root.join("opt/pen/pen"));
        let entry = format!("[Desktop Entry]\nName=Pen\nExec={}\n", program.display());
        let entry = write(desktop.root.join("opt/pen.desktop"), entry);
        let machine = Self { key: apt.key("vendor"), apt, desktop, entry, program };
        machine.link_program(&[]);
        machine
    }

    /// Runs gcc in `opt`. Every library that is named is needed, whether or not it is used.
    fn compile(&self, output: &str, source: &str, options: &[&str]) -> PathBuf {
        let (opt, source) = (self.desktop.root.join("opt"), write(self.desktop.root.join("source.c"), source));
        let output = write(opt.join(output), "");
        let mut gcc = Command::new("gcc");
        tool(gcc.current_dir(opt).arg(source).arg("-o").arg(&output).arg("-Wl,--no-as-needed").args(options));
        output
    }

    fn link_program(&self, options: &[&str]) {
        let source = format!("#include <stdlib.h>\nint main(void) {{ return system({:?}); }}", window());
        self.compile("pen/pen", &source, options);
    }

    fn library(&self, path: &str, options: &[&str]) -> PathBuf {
        let soname = format!("-Wl,-soname,{}", paths::file_name(path));
        self.compile(path, "int unused;", &[&["-shared", "-nostdlib", &soname], options].concat())
    }

    fn install_pen(&self) -> PathBuf {
        self.apt.install("pen", "", &[&self.entry, &self.program])
    }

    /// Installs `pen`, and serves it as the release `stable` of the repository `name`.
    fn publish_pen(&self, name: &str, fields: &str) {
        self.apt.publish(&format!("{name}/dists/stable"), fields, &[("main", &[&self.install_pen()])], &[&self.key]);
    }

    fn trust_vendor(&self) -> PathBuf {
        self.apt.key_file("trusted.gpg.d/vendor.gpg", &[&self.key])
    }

    fn start(&self, arguments: &[&dyn AsRef<OsStr>]) -> Capturing {
        let mut capturing =
            self.desktop.capture(&[&[&"--desktop-entry" as &dyn AsRef<OsStr>, &self.entry], arguments].concat());
        capturing.wait_for_window();
        capturing
    }

    fn capture(&self, arguments: &[&dyn AsRef<OsStr>]) -> Captured {
        let mut capturing = self.start(arguments);
        let ran = capturing.stop();
        Captured::new(capturing.folder, record(&ran), ran)
    }

    /// Makes the real apt-cache wait until the file `answer` exists.
    fn hold_apt(&self) {
        let body = "touch ../asked; while [ ! -e ../answer ]; do sleep 0.05; done; exec /usr/bin/apt-cache \"$@\"";
        self.desktop.script("apt-cache", &format!("echo $$ > ../apt-pid; {body}"));
    }
}

impl Captured {
    fn new(folder: PathBuf, capture: Capture, ran: Ran) -> Self {
        let Package::Deb(package) = capture.application.package.clone() else { panic!("{:?}", capture.limitations) };
        Self { folder, ran, capture, package: *package }
    }

    #[track_caller]
    fn repository(&self) -> &AptRepository {
        assert_eq!(self.package.apt_repositories.len(), 1, "{:?} {:?}", self.package, self.capture.limitations);
        &self.package.apt_repositories[0]
    }

    /// The signing key's path, format, fingerprint and retained bytes.
    #[track_caller]
    fn key(&self) -> (PathBuf, KeyFormat, String, Vec<u8>) {
        let key = self.repository().signing_key.clone().unwrap_or_else(|| panic!("{:?}", self.repository()));
        (key.path.into(), key.format, key.fingerprint, fs::read(self.folder.join("content").join(key.sha256)).unwrap())
    }

    #[track_caller]
    fn assert_no_key(&self, cause: &str) {
        let AptRepository { signing_key, signing_key_reason, .. } = self.repository();
        assert!(
            signing_key.is_none() && signing_key_reason.as_ref().unwrap().contains(cause),
            "{signing_key_reason:?}"
        );
        assert!(limitation(&self.capture, "repository_key_unknown").unwrap().contains(cause));
    }

    fn bundle(&self) -> PathBuf {
        self.folder.with_file_name("bundle")
    }

    /// As if `pen` drew its window by itself, and not through a client that no package installs.
    fn export(&self, options: &[&str]) -> Ran {
        let mut record = crate::support::read_json(self.folder.join("capture.json"));
        record.as_object_mut().unwrap().shift_remove("other_programs");
        write(self.folder.join("capture.json"), record.to_string());
        self.export_as_captured(options)
    }

    fn export_as_captured(&self, options: &[&str]) -> Ran {
        run(Command::new(crate::support::DESKCAP).arg("export").arg(&self.folder).arg(self.bundle()).args(options))
    }

    /// Why the export is refused. Neither it nor the capture may have told the login.
    #[track_caller]
    fn refusal_without_credentials(&self) -> String {
        let refusal = self.export(&[]);
        let said = format!("{:?}{refusal:?}", self.ran);
        assert!(!said.contains(PASSWORD) && !said.contains("ada:") && !self.bundle().exists(), "{said}");
        let search = run(Command::new("grep").args(["-r", "-e", PASSWORD, "-e", AUTHORIZATION]).arg(&self.folder));
        assert_eq!(search.status, 1, "{search:?}");
        refusal.refused("not_installable")
    }

    /// The manifest of an export that must succeed.
    #[track_caller]
    fn exported(&self, options: &[&str]) -> Value {
        self.export(options).ok();
        serde_json::from_slice(&fs::read(self.bundle().join("deskcap.json")).unwrap()).unwrap()
    }

    fn shipped_key(&self, manifest: &Value) -> Vec<u8> {
        let parts = [&manifest["files_root"], &manifest["install"]["sources"][0]["key_file"]];
        fs::read(parts.iter().fold(self.bundle(), |path, part| path.join(part.as_str().unwrap()))).unwrap()
    }
}

#[test]
fn a_vendors_repository_is_declared_with_the_key_that_verifies() {
    let machine @ Machine { apt, key, .. } = &Machine::new();
    // The release has a second signer whom the machine does not know, and the first keyring did not sign.
    let (decoy, stranger, pen) = (apt.key("decoy"), apt.key("stranger"), machine.install_pen());
    apt.publish("my_pens/dists/stable", VENDOR, &[("main", &[&pen]), ("extra", &[&pen])], &[&stranger, key]);
    let (decoy, ring) = (apt.key_file("a.gpg", &[&decoy]), apt.key_file("b.asc", &["--armor", key]));
    let options = format!("arch={} signed-by={},{}", apt.architecture, decoy.display(), ring.display());
    let file = apt.subscribe("pens.list", &format!("# Pens\ndeb [ {options} ] URL/my_pens stable main extra # ours\n"));

    let captured = machine.capture(&[]);
    let (repository, uri) = (captured.repository(), format!("{}/my_pens", apt.url));
    assert_eq!(captured.package.source_origins, vec![Some("Pens, Inc".to_owned()); 2]);
    assert_eq!((repository.sources_file.clone(), repository.uri_credentials_removed), (Some(to_text(file)), false));
    assert_eq!(repository.architectures, [apt.architecture.as_str()]);
    assert_eq!(captured.key(), (ring.clone(), KeyFormat::Armored, key.clone(), fs::read(&ring).unwrap()));
    let manifest = captured.exported(&[]);
    let source =
        json!({"uri": uri, "suite": "stable", "components": ["main", "extra"], "key_file": "apt-keys/pen.asc"});
    assert_eq!(manifest["install"]["sources"], json!([source]));
    assert_eq!(manifest["install"]["packages"], json!(["pen/stable"]));
    assert_eq!(captured.shipped_key(&manifest), fs::read(ring).unwrap());
}

#[test]
fn a_flat_repository_keeps_one_key_of_the_legacy_ring() {
    let machine @ Machine { apt, key, .. } = &Machine::new();
    let folder = apt.publish("flat", "Codename: quill", &[("", &[&machine.install_pen()])], &[key]);
    fs::remove_file(folder.join("InRelease")).unwrap();
    let (other, ring) = (apt.key("other"), apt.root.join("etc/apt/trusted.gpg"));
    apt.key_file("trusted.gpg.d/other.asc", &["--armor", &other]);
    write(apt.root.join("etc/apt/trusted.gpg.d/empty.gpg"), "");
    // As apt-key left it: GnuPG's own keyring, with its trust packets.
    let both = write(apt.root.join("both"), [apt.gpg(&["--export", &other]), apt.gpg(&["--export", key])].concat());
    apt.gpg(&[
        "--no-default-keyring",
        "--keyring",
        &format!("gnupg-ring:{}", ring.display()),
        "--import",
        &to_text(both),
    ]);

    for suite in ["./", "/"] {
        apt.subscribe("flat.list", &format!("deb URL/flat {suite}\n"));
        let captured = machine.capture(&[]);
        let (path, format, fingerprint, bytes) = captured.key();
        assert_eq!((&path, format, &fingerprint), (&ring, KeyFormat::Binary, key));
        assert!(captured.export_as_captured(&[]).refused("not_installable").contains("which no package installs"));
        let manifest = captured.exported(&[]);
        let shipped = write(apt.root.join("shipped"), captured.shipped_key(&manifest));
        let shown = String::from_utf8(apt.gpg(&["--with-colons", "--show-keys", &to_text(&shipped)])).unwrap();
        assert!(shown.contains(key) && !shown.contains(&other) && bytes == fs::read(shipped).unwrap(), "{shown}");
        let source = &manifest["install"]["sources"][0];
        assert_eq!((&source["suite"], &source["components"]), (&json!(suite), &json!([])));
        assert_eq!(manifest["install"]["packages"], json!(["pen/quill"]));
    }
}

#[test]
fn a_key_inside_a_deb822_entry_counts() {
    let machine @ Machine { apt, key, .. } = &Machine::new();
    machine.publish_pen("pens", VENDOR);
    let armored = apt.gpg(&["--export", "--armor", key]);
    let folded = String::from_utf8_lossy(&armored).replace("\n\n", "\n.\n").replace('\n', "\n ");
    let entry = "Types: deb\nURIs: URL/pens/\nSuites: stable\nComponents: main\n";
    let text = format!("# Old\n\n{entry}Enabled: no\nSigned-By: /gone.gpg\n\n{entry}Signed-By:\n {}\n", folded.trim());
    let file = apt.root.join("etc/apt/sources.list.d/pens.sources");
    assert_eq!(apt.subscribe("pens.sources", &text), file);
    let captured = machine.capture(&[]);
    assert_eq!(captured.key(), (file, KeyFormat::Armored, key.clone(), armored.clone()));
    assert_eq!(captured.shipped_key(&captured.exported(&[])), armored);
}

#[test]
fn credentials_reach_nothing_and_their_repository_is_refused() {
    let machine @ Machine { apt, .. } = &Machine::new();
    machine.publish_pen("private", VENDOR);
    machine.trust_vendor();
    let uri = format!("{}/private", apt.url.replace("://", &format!("://ada:{PASSWORD}@")));
    let deb822 = format!("Types: deb\nURIs: {uri}\nSuites: stable\nComponents: main\n");
    for (name, text) in [("a.list", format!("deb {uri} stable main\n")), ("a.sources", deb822)] {
        let file = apt.subscribe(name, &text);
        let captured = machine.capture(&[]);
        let repository = captured.repository();
        assert_eq!((&repository.uri, repository.uri_credentials_removed), (&format!("{}/private", apt.url), true));
        assert!(captured.refusal_without_credentials().contains("password"));
        fs::remove_file(file).unwrap();
    }

    // apt quotes a line that it cannot read.
    write(apt.root.join("etc/apt/sources.list"), format!("{uri} stable main\n"));
    let captured = machine.capture(&[]);
    assert!(limitation(&captured.capture, "package_sources_unknown").unwrap().contains(&apt.url));
    captured.refusal_without_credentials();
}

#[test]
fn a_repository_that_signs_in_through_auth_conf_is_refused() {
    let machine @ Machine { apt, .. } = &Machine::new();
    machine.publish_pen("private", VENDOR);
    machine.trust_vendor();
    let login = |path: &str| format!("machine {}/{path}\nlogin ada\npassword {PASSWORD}\n", apt.url);
    let setting = |name: &str| apt.root.join("etc/apt").join(name);
    for name in ["auth.conf", "auth.conf.d/pens.conf", "auth.conf.d/90pens"] {
        let file = write(setting(name), login("private"));
        apt.subscribe("a.list", "deb URL/private stable main\n");
        let refusal = machine.capture(&[]).refusal_without_credentials();
        assert!(refusal.contains("password") && !refusal.contains(&apt.url), "{name}: {refusal}");
        fs::remove_file(file).unwrap();
    }

    // Another repository's login, a file that apt passes over, and one that cannot be read.
    write(setting("auth.conf.d/other.conf"), login("other"));
    write(setting("auth.conf.d/pens.conf.bak"), login("private"));
    fs::create_dir(setting("auth.conf")).unwrap();
    let captured = machine.capture(&[]);
    assert!(!captured.repository().uri_credentials_removed);
    assert!(
        limitation(&captured.capture, "repository_sign_in_unknown").unwrap().contains("auth.conf could not be read")
    );
}

#[test]
fn ubuntu_noble_is_installed_by_name_and_does_not_delay_the_launch() {
    let machine @ Machine { apt, desktop, .. } = &Machine::new();
    machine.publish_pen("ubuntu", NOBLE);
    machine.trust_vendor();
    apt.subscribe("ubuntu.list", "deb URL/ubuntu stable main\n");
    machine.hold_apt();
    let mut capturing = machine.start(&[]);
    wait_for_file(desktop.root.join("asked"));
    capturing.checkpoint("while-apt-thinks");
    capturing.send("stop");
    capturing.wait_for_progress("checkpoint exit: ");
    write(desktop.root.join("answer"), "");
    let ran = capturing.finish();
    let captured = Captured::new(capturing.folder, record(&ran), ran);

    let (package, waiter) = (&captured.package, fs::read_to_string(desktop.root.join("apt-pid")).unwrap());
    assert!(captured.capture.session.processes.iter().all(|process| process.pid.to_string() != waiter.trim()));
    assert_eq!(json!(package.archive), json!({"distribution": "ubuntu", "codename": "noble"}));
    assert_eq!(package.sources, [format!("{}/ubuntu stable/main {} Packages", apt.url, apt.architecture)]);
    assert!(package.apt_repositories.is_empty() && package.unpackaged_libraries.is_empty(), "{package:?}");
    let manifest = captured.exported(&[]);
    assert_eq!(
        manifest["install"],
        json!({"packages": ["pen"], "captured_version": "1.0", "sources": [], "download": null})
    );
    assert!(!manifest["limitations"].to_string().contains("other_release"));
}

#[test]
fn ctrl_c_ends_the_wait_for_apt() {
    let machine @ Machine { desktop, .. } = &Machine::new();
    machine.install_pen();
    machine.hold_apt();
    let mut capturing = machine.start(&[]);
    wait_for_file(desktop.root.join("asked"));
    capturing.process.signal(rustix::process::Signal::INT);
    let ran = capturing.finish();
    assert_eq!(ran.status, 130, "{ran:?}");
    let capture: Capture = serde_json::from_value(ran.json()).unwrap();
    assert!(limitation(&capture, "package_sources_unknown").unwrap().contains("apt-cache was interrupted"));
    assert!(!is_running(fs::read_to_string(desktop.root.join("apt-pid")).unwrap().trim()));
}

#[test]
fn a_key_that_cannot_be_vouched_for_is_left_out_with_its_reason() {
    let machine @ Machine { apt, key, .. } = &Machine::new();
    machine.publish_pen("pens", VENDOR);
    machine.trust_vendor();
    apt.subscribe("pens.list", "deb URL/pens stable main\n");
    for budget in ["--max-file-bytes", "--max-content-bytes"] {
        let captured = machine.capture(&[&budget, &"100"]);
        captured.assert_no_key(budget);
        assert_eq!(fs::read_dir(captured.folder.join("content")).unwrap().count(), 0);
        assert!(captured.export(&[]).refused("not_installable").contains(budget));
    }

    let lists = fs::read_dir(apt.root.join("var/lib/apt/lists")).unwrap().map(|entry| entry.unwrap().path());
    let release = lists.into_iter().find(|path| to_text(path).ends_with("_InRelease")).unwrap();
    let signed = fs::read_to_string(&release).unwrap();
    write(&release, signed.replace("quill", "quack"));
    machine.capture(&[]).assert_no_key("does not fit");
    write(&release, signed);

    let revocation = fs::read_to_string(apt.root.join(format!("gnupg/openpgp-revocs.d/{key}.rev"))).unwrap();
    apt.gpg(&["--import", &to_text(write(apt.root.join("revocation"), revocation.replace(":-----", "-----")))]);
    machine.trust_vendor();
    machine.capture(&[]).assert_no_key("is revoked");

    apt.key_file("trusted.gpg.d/vendor.gpg", &[&apt.key("another")]);
    machine.capture(&[]).assert_no_key("signed by no key");

    apt.publish("bare", VENDOR, &[("", &[&machine.install_pen()])], &[]);
    apt.subscribe("pens.list", "deb [trusted=yes] URL/bare ./\n");
    machine.capture(&[]).assert_no_key("no signed release");
}

#[test]
fn a_temporary_keyring_that_cannot_be_removed_is_named() {
    let machine @ Machine { apt, desktop, .. } = &Machine::new();
    machine.publish_pen("pens", VENDOR);
    machine.trust_vendor();
    apt.subscribe("pens.list", "deb URL/pens stable main\n");
    // This gpgv leaves a file in place of its home folder.
    desktop.script("gpgv", "/usr/bin/gpgv \"$@\"; rm -r \"$2\"; touch \"$2\"");
    let mut capturing = desktop.capture_with(&[&"--desktop-entry", &machine.entry], |c| c.env("TMPDIR", &desktop.root));
    unverified(&capturing.stop(), &capturing.folder, "could not be removed");
}

#[test]
fn ubuntu_pro_is_not_checked() {
    let machine @ Machine { apt, .. } = &Machine::new();
    machine.publish_pen("esm", "Origin: UbuntuESMApps\nSuite: stable\nCodename: noble");
    machine.trust_vendor();
    apt.subscribe("esm.list", "deb URL/esm stable main\n");
    let captured = machine.capture(&[]);
    captured.assert_no_key("Ubuntu Pro");
    assert!(captured.export(&[]).refused("not_installable").contains("Ubuntu Pro"));
}

#[test]
fn libraries_are_found_as_the_loader_finds_them_and_sorted_by_who_offers_them() {
    let machine @ Machine { apt, key, desktop, .. } = &Machine::new();
    // `ink` has an RPATH, which `nib` inherits to find `cap`. The program's RUNPATH is not inherited, so `hidden` is
    // missing, though it lies in a folder that the program searches.
    let cap = machine.library("deep/libcap0.so", &[]);
    let nib = machine.library("deep/libnib.so", &["deep/libcap0.so"]);
    let ink = machine.library("lib/libink.so", &["deep/libnib.so", "-Wl,--disable-new-dtags,-rpath,${ORIGIN}/../deep"]);
    let (loose, hidden) = (machine.library("lib/libloose.so", &[]), machine.library("lib/libhidden.so", &[]));
    machine.library("pen/private/libown.so", &["lib/libhidden.so"]);
    // The same name for another machine, earlier on the path.
    let mut foreign = fs::read(&ink).unwrap();
    foreign[18] ^= 1;
    write(desktop.root.join("opt/pen/private/libink.so"), foreign);
    let runpath = "-Wl,--enable-new-dtags,-rpath,$ORIGIN/private:$ORIGIN/../lib,-rpath-link,lib:deep";
    machine.link_program(&["pen/private/libown.so", "lib/libink.so", "lib/libloose.so", runpath]);
    let traced = tool(Command::new("ldd").arg(&machine.program));
    assert!(traced.contains("libhidden.so => not found") && traced.contains("deep/libcap0.so"), "{traced}");

    let (pen, program) = (apt.install("pen", "", &[&machine.entry]), apt.install("pen-bin", "", &[&machine.program]));
    let (ink, nib) = (apt.install("libink", "Multi-Arch: same\n", &[&ink]), apt.install("libnib", "", &[&nib]));
    apt.install("libcap0", "", &[&cap]);
    apt.publish("pens/dists/stable", VENDOR, &[("main", &[&pen, &ink]), ("extra", &[&nib, &program])], &[key]);
    apt.publish("ubuntu/dists/noble", NOBLE, &[("main", &[&ink])], &[key]);
    machine.trust_vendor();
    apt.subscribe("all.list", "deb URL/pens stable main extra\ndeb URL/ubuntu noble main\n");

    // The program cannot start without `hidden`, so it is preloaded from outside the command.
    let mut capturing = desktop.capture_with(&[&"--desktop-entry", &machine.entry], |c| c.env("LD_PRELOAD", hidden));
    capturing.wait_for_window();
    let ran = capturing.stop();
    let captured = Captured::new(capturing.folder, record(&ran), ran);
    let package = &captured.package;
    assert_eq!((&package.library_packages_reason, &package.executable_package_reason), (&None, &None));
    assert_eq!(package.library_packages, ["libink", "libnib"]);
    assert_eq!(package.uninstallable_library_packages, ["libcap0"]);
    assert_eq!(package.missing_libraries, ["libhidden.so"]);
    assert_eq!(captured.repository().supplies, ["pen-bin", "libnib"]);
    // The private database owns nothing of the machine's, which the loader's cache leads to.
    let (made, system): (Vec<_>, Vec<_>) = package.unpackaged_libraries.iter().partition(|path| path.contains("/opt/"));
    assert_eq!(made, [&to_text(loose)]);
    assert!(system.iter().any(|path| path.ends_with("/libc.so.6")), "{system:?}");
    let manifest = captured.exported(&[]);
    assert_eq!(manifest["install"]["packages"], json!(["pen/stable", "pen-bin", "libink", "libnib"]));
    assert!(manifest["limitations"].to_string().contains("libcap0"));
}

#[test]
fn a_program_that_no_source_offers_is_refused_and_a_script_has_no_libraries() {
    let machine @ Machine { apt, key, .. } = &Machine::new();
    write(&machine.program, format!("#!/bin/sh\n{}\n", window()));
    apt.install("pen-bin", "", &[&machine.program]);
    apt.publish("pens", VENDOR, &[("", &[&apt.install("pen", "", &[&machine.entry])])], &[key]);
    machine.trust_vendor();
    apt.subscribe("pens.list", "deb URL/pens ./\n");
    let captured = machine.capture(&[]);
    assert!(limitation(&captured.capture, "libraries_incomplete").unwrap().contains("not an ELF program"));
    assert!(captured.export(&[]).refused("not_installable").contains("offers pen-bin"));
}

#[test]
fn a_package_file_is_described_and_becomes_a_download() {
    let machine @ Machine { apt, desktop, .. } = &Machine::new();
    let relations = "Pre-Depends: dpkg (>= 1.0)\nDepends: libink (>= 2) | libquill,\n paper:any\n";
    let deb = apt.install("pen", relations, &[&machine.entry, &machine.program]);
    let (bytes, url) = (fs::read(&deb).unwrap(), format!("{}/pen.deb", apt.url));
    let captured = machine.capture(&[&"--package-file", &"../apt/debs/pen_1.0.deb"]);
    let facts = json!({
        "name": "pen_1.0.deb", "sha256": sha256(&bytes), "size": bytes.len(), "package": "pen", "version": "1.0",
        "architecture": apt.architecture, "depends": ["libink (>= 2) | libquill", "paper:any"],
        "pre_depends": ["dpkg (>= 1.0)"],
    });
    assert_eq!(json!(captured.package.package_file), facts);
    assert!(!captured.folder.join("content").join(sha256(&bytes)).exists());
    assert!(captured.export(&[]).refused("not_installable").contains("pen 1.0"));
    let install = &captured.exported(&["--package-url", &url])["install"];
    assert_eq!(install["packages"], json!(["libink", "paper", "dpkg"]));
    assert_eq!((&install["download"]["url"], &install["download"]["sha256"]), (&json!(url), &facts["sha256"]));

    let refusal = |file: &Path| {
        let captured = machine.capture(&[&"--package-file", &file]);
        assert!(
            captured.package.package_file.is_none() && limitation(&captured.capture, "package_file_unused").is_some()
        );
        captured.export(&["--package-url", &url]).refused("package_url")
    };
    assert!(refusal(&apt.build("pen", "2.0", "", &[])).contains("holds pen 2.0"));
    assert!(refusal(&machine.entry).contains("dpkg-deb failed"));
    assert!(refusal(&desktop.root).contains("not a regular file"));
    desktop.script("dpkg-deb", "/usr/bin/dpkg-deb \"$@\" && echo >> \"$2\"");
    assert!(refusal(&deb).contains("changed while it was read"));
}
