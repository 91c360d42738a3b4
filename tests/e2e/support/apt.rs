//! Packages, keys and repositories made for one test, and an apt and a dpkg database of its own to use them with.

use super::desktop::Desktop;
use super::{run, tool, write};
use deskcap_core::text::sha256;
use std::fs::{self, DirBuilder};
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const PASSWORD: &str = "hunter2";
/// `ada:hunter2`, which every path below `/private` asks for.
pub const AUTHORIZATION: &str = "YWRhOmh1bnRlcjI=";

pub struct Apt {
    /// The root of apt's and dpkg's files.
    pub root: PathBuf,
    /// Where the repositories are served.
    pub url: String,
    pub architecture: String,
}

impl Apt {
    /// From now on, the desktop's commands see this apt and dpkg instead of the machine's.
    pub fn new(desktop: &mut Desktop) -> Self {
        let root = desktop.root.join("apt");
        let settings =
            ["apt.conf.d", "preferences.d", "sources.list.d", "trusted.gpg.d"].map(|d| format!("etc/apt/{d}"));
        let state = ["var/lib/apt/lists/partial", "var/cache/apt", "var/lib/dpkg/updates", "www", "gnupg", "debs"];
        for folder in settings.iter().map(String::as_str).chain(state) {
            DirBuilder::new().recursive(true).mode(0o700).create(root.join(folder)).unwrap();
        }
        let status = write(root.join("var/lib/dpkg/status"), "");
        let config = format!("Dir {root:?};\nDir::State::status {status:?};\nAPT::Sandbox::User \"root\";\n");
        desktop.set_variable("APT_CONFIG", &write(root.join("apt.conf"), config));
        desktop.set_variable("DPKG_ADMINDIR", &root.join("var/lib/dpkg"));

        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (url, www) = (format!("http://{}", listener.local_addr().unwrap()), root.join("www"));
        std::thread::spawn(move || listener.incoming().flatten().for_each(|client| drop(answer(&client, &www))));
        let architecture = tool(Command::new("dpkg").arg("--print-architecture")).trim().to_owned();
        Self { root, url, architecture }
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", "/usr/bin:/bin:/usr/sbin:/sbin").current_dir(&self.root);
        command.env("GNUPGHOME", self.root.join("gnupg")).env("APT_CONFIG", self.root.join("apt.conf"));
        command
    }

    pub fn gpg(&self, arguments: &[&str]) -> Vec<u8> {
        let output = self.command("gpg").args(["--batch", "--yes", "--passphrase", ""]).args(arguments).output();
        let output = output.expect("gpg is needed; scripts/test installs the tools");
        assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    /// Makes a key that signs with a subkey, and gives its primary fingerprint.
    pub fn key(&self, name: &str) -> String {
        self.gpg(&["--quick-generate-key", name, "ed25519", "cert", "never"]);
        let listing = String::from_utf8(self.gpg(&["--with-colons", "--list-keys", &format!("={name}")])).unwrap();
        let fingerprint = listing.lines().find_map(|line| line.strip_prefix("fpr:")).unwrap().trim_matches(':');
        self.gpg(&["--quick-add-key", fingerprint, "ed25519", "sign", "never"]);
        fingerprint.to_owned()
    }

    /// Writes what `gpg --export` gives for `arguments` below `etc/apt`.
    pub fn key_file(&self, name: &str, arguments: &[&str]) -> PathBuf {
        write(self.root.join("etc/apt").join(name), self.gpg(&[&["--export"], arguments].concat()))
    }

    /// Builds a package that holds `files` at the paths where they are now.
    pub fn build(&self, name: &str, version: &str, more_fields: &str, files: &[&Path]) -> PathBuf {
        let tree = tempfile::tempdir_in(&self.root).unwrap();
        let fields = format!("Package: {name}\nVersion: {version}\nArchitecture: {}\n", self.architecture);
        write(
            tree.path().join("DEBIAN/control"),
            format!("{fields}Maintainer: Test\n{more_fields}Description: test\n"),
        );
        tool(Command::new("chmod").args(["-R", "755"]).arg(tree.path()));
        for file in files {
            write(tree.path().join(file.strip_prefix("/").unwrap()), fs::read(file).unwrap());
        }
        let deb = self.root.join(format!("debs/{name}_{version}.deb"));
        tool(self.command("dpkg-deb").args(["--root-owner-group", "-Zgzip", "--build"]).arg(tree.path()).arg(&deb));
        deb
    }

    /// Builds version 1.0 and installs it. dpkg unpacks it below the private root, and records the files' own paths.
    pub fn install(&self, name: &str, more_fields: &str, files: &[&Path]) -> PathBuf {
        let deb = self.build(name, "1.0", more_fields, files);
        let places = [format!("--root={}", self.root.display()), format!("--log={}/dpkg.log", self.root.display())];
        tool(self.command("dpkg").args(places).args(["--force-not-root", "--force-depends", "--install"]).arg(&deb));
        deb
    }

    /// Serves the release in the folder `place`, with `fields`, signed by each of `signers`. `lists` has the packages of
    /// each component, where the component `""` makes a flat repository.
    pub fn publish(&self, place: &str, fields: &str, lists: &[(&str, &[&Path])], signers: &[&str]) -> PathBuf {
        let folder = self.root.join("www").join(place);
        let mut release = format!("{fields}\nDate: Mon, 01 Jan 2024 00:00:00 UTC\nSHA256:\n");
        for (component, debs) in lists {
            let paragraph = |deb: &&Path| {
                let (control, bytes) = (tool(self.command("dpkg-deb").arg("--field").arg(deb)), fs::read(deb).unwrap());
                format!("{control}Filename: package.deb\nSize: {}\nSHA256: {}\n\n", bytes.len(), sha256(&bytes))
            };
            let list: String = debs.iter().map(paragraph).collect();
            let name = match *component {
                "" => "Packages".to_owned(),
                _ => format!("{component}/binary-{}/Packages", self.architecture),
            };
            release += &format!(" {} {} {name}\n", sha256(list.as_bytes()), list.len());
            write(folder.join(name), list);
        }
        let plain = write(folder.join("Release"), release).display().to_string();
        if !signers.is_empty() {
            let users: Vec<&str> = signers.iter().flat_map(|signer| ["--local-user", signer]).collect();
            for (name, mode) in [("InRelease", "--clearsign"), ("Release.gpg", "--detach-sign")] {
                write(folder.join(name), self.gpg(&[&users[..], &["--armor", "--output", "-", mode, &plain]].concat()));
            }
        }
        folder
    }

    /// Writes a sources file, in which `URL` stands for the server, and fetches every list.
    pub fn subscribe(&self, name: &str, entries: &str) -> PathBuf {
        let file = write(self.root.join("etc/apt/sources.list.d").join(name), entries.replace("URL", &self.url));
        tool(self.command("apt-get").args(["update", "--error-on=any"]));
        file
    }
}

impl Drop for Apt {
    fn drop(&mut self) {
        run(self.command("gpgconf").args(["--kill", "gpg-agent"]));
    }
}

fn answer(mut client: &TcpStream, www: &Path) -> io::Result<()> {
    let head: Vec<String> =
        BufReader::new(client).lines().map_while(Result::ok).take_while(|l| !l.is_empty()).collect();
    let path = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or("/").trim_start_matches('/');
    let is_admitted = !path.starts_with("private") || head.iter().any(|line| line.ends_with(AUTHORIZATION));
    let (status, body) = match fs::read(www.join(path)) {
        _ if !is_admitted => ("401 Unauthorized", Vec::new()),
        Ok(body) => ("200 OK", body),
        Err(_) => ("404 Not Found", Vec::new()),
    };
    write!(client, "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len())?;
    client.write_all(&body)
}
